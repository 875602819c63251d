import { afterAll, expect, test } from "bun:test";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { $ } from "bun";
import { startFakeGemLogin } from "../fakes/gemlogin.ts";
import { BINARY, connectBridge, createTempDirectory } from "../support/bridge.ts";
import { startSite } from "../support/site.ts";

const ROOT = resolve(import.meta.dir, "../..");
const directory = createTempDirectory();
const site = startSite({ "/": "<a href=/guide>Guide</a><a href=/inbox>Inbox</a>", "/guide": "<h1>The guide</h1>" });
const profiles = startFakeGemLogin();
afterAll(async () => {
  await profiles[Symbol.asyncDispose]();
  for (const resource of [site, directory]) resource[Symbol.dispose]();
});

/** Packs the existing build. A rebuild would delete dist/library while other tests use it. */
async function packTarball() {
  const name = await $`npm pack --silent --ignore-scripts --pack-destination ${directory.path}`.cwd(ROOT).text();
  return join(directory.path, name.trim());
}

/** Commits the working tree, uncommitted changes included, to a temporary repository. */
async function createGitUrl() {
  const repository = join(directory.path, "repository");
  const flags = [
    `--git-dir=${repository}`,
    `--work-tree=${ROOT}`,
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.invalid",
  ];
  await $`git init -q --bare ${repository} && git ${flags} add -A && git ${flags} commit -qm test`.cwd(ROOT);
  return `git+${pathToFileURL(repository)}`;
}

test.each([
  ["npm pack, with no scripts", packTarball, ["--ignore-scripts"]],
  ["a git URL", createGitUrl, []],
])(
  "installed from %s, it runs a task on a profile",
  async (name, createSource, flags) => {
    const prefix = join(directory.path, name.replace(/\W/g, ""));
    await $`npm install --global --prefix ${prefix} --prefer-offline --no-audit --no-fund --loglevel=error ${flags} ${await createSource()}`.quiet();
    const example = join(prefix, "lib/node_modules/jev-bridge/examples/no-inbox.ts");
    const binary = join(prefix, "bin/jev-bridge");
    await using bridge = await connectBridge({ binary, env: profiles.env, config: `plugins = ['${example}']` });
    const runTask = async (objective) =>
      (await bridge.call("jev_gemlogin_task", { profile_ids: [1], objective, start_url: site.url })).results[0];
    expect(await runTask("Open Guide")).toMatchObject({ status: "done", url: `${site.url}/guide` });
    expect(await runTask("Open Inbox")).toMatchObject({ status: "blocked", kind: "private" });

    await Bun.write(join(prefix, ".env"), "JEV_PROVIDER=broken");
    await Bun.write(join(prefix, "bunfig.toml"), 'preload = ["./missing.js"]');
    const { command, args } = (await $`${binary} setup cursor --jev-mode off --isolated`.cwd(prefix).quiet().json())
      .mcpServers.jev;
    await using upstreamBridge = await connectBridge({ binary: command, args });
    expect((await upstreamBridge.callUpstream("navigate", { url: site.url })).file).toContain("Guide");
  },
  240_000,
);

test("the smoke test for releases passes on this machine's build", async () => {
  expect(await $`node ${join(ROOT, "scripts/smoke.mjs")} ${BINARY}`.text()).toContain("works");
});
