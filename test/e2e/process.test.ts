import { afterAll, expect, test } from "bun:test";
import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { startFakeGemLogin } from "../fakes/gemlogin.ts";
import { createScriptedAnswers, startFakeJev } from "../fakes/jev.ts";
import { BINARY, connectBridge, createIsolatedEnv, createTempDirectory } from "../support/bridge.ts";
import { startSampleDocs } from "../support/sample-docs.ts";
import { startSite, waitUntil } from "../support/site.ts";

const GOAL = "Search for the json module and open its page";
const JEV_ANSWERS = createScriptedAnswers({ action: /^search_/, text: /json/ }, /link "json\b/);

const directory = createTempDirectory("โฟลเดอร์ ว่าง ");
const binary = join(directory.path, "jev-bridge");
copyFileSync(BINARY, binary);
const docs = startSampleDocs();
const profiles = startFakeGemLogin();
afterAll(async () => {
  await profiles[Symbol.asyncDispose]();
  for (const resource of [docs, directory]) resource[Symbol.dispose]();
});

test.each([
  ["stdio", "rules"],
  ["stdio", "jev"],
  ["HTTP", "rules"],
  ["HTTP", "jev"],
])("a standalone copy of the binary completes a task over %s with the %s decider", async (transport, decider) => {
  using jev = startFakeJev(JEV_ANSWERS);
  const env = { ...profiles.env, ...(decider === "jev" && jev.env), PATH: "" };
  await using bridge = await connectBridge({
    binary,
    env,
    http: transport === "HTTP",
    args: ["--plugins", `gemlogin,${decider}`],
  });
  const progress = [];
  const input = { profile_ids: [1], objective: GOAL, start_url: docs.url };
  const { results, bytes } = await bridge.call("jev_gemlogin_task", input, {
    onprogress: ({ message }) => progress.push(message),
  });

  expect(results).toMatchObject([
    { profile_id: "1", status: "done", url: expect.stringContaining("/library/json.html") },
  ]);
  expect(results[0].steps.map(({ by }) => by)).toEqual([decider, decider, decider]);
  expect(results[0].evidence.pages.at(-1).text).toContain("JSON");
  expect(progress[0]).toContain('type "json"');
  expect(jev.requests).toHaveLength(decider === "jev" ? 3 : 0);
  expect(bytes).toBeLessThan(10_240);
});

test("the binary contains no path of the build machine", async () => {
  expect(Buffer.from(await Bun.file(BINARY).bytes()).includes(join(import.meta.dir, "../../node_modules"))).toBe(false);
});

const formatToolCall = (id, name, input) =>
  `${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: input } })}\n`;

function isProcessAlive(pid) {
  const state = Bun.spawnSync(["ps", "-o", "stat=", "-p", String(pid)]).stdout.toString();
  return state !== "" && !state.startsWith("Z");
}

test.each(["stdin closes", "the parent process is killed"])(
  "when %s, the bridge exits and removes its temporary files, and the profile stays open",
  async (trigger) => {
    using home = createTempDirectory();
    const tempPath = join(home.path, "tmp");
    mkdirSync(tempPath);
    using site = startSite({ "/": "<script>console.log('noise')</script>Hello" });
    const env = createIsolatedEnv(home.path, { ...profiles.env, TMPDIR: tempPath });
    const parent = Bun.spawn(["sh", "-c", 'exec 3<&0; "$0" <&3 & echo $! >&2; wait', BINARY], {
      env,
      stdin: "pipe",
      stderr: "pipe",
    });
    const pid = Number(new TextDecoder().decode((await parent.stderr.getReader().read()).value).split("\n")[0]);
    let stdout = "";
    const stdoutClosed = parent.stdout.pipeTo(
      new WritableStream({
        write: (chunk) => {
          stdout += Buffer.from(chunk);
        },
      }),
    );
    parent.stdin.write("not json\n");
    parent.stdin.write(formatToolCall(1, "jev_gemlogin_navigate", { profile_id: 1, url: site.url }));
    parent.stdin.write(formatToolCall(2, "jev_act", { steps: [{ action: "navigate", url: site.url }] }));
    parent.stdin.write(formatToolCall(3, "no_such_tool", {}));
    await waitUntil(() => stdout.split("\n").length === 4);

    if (trigger === "stdin closes") parent.stdin.end();
    else parent.kill("SIGKILL");
    await waitUntil(() => !isProcessAlive(pid));
    await stdoutClosed;
    expect(
      stdout
        .trim()
        .split("\n")
        .map((text) => JSON.parse(text).id)
        .sort(),
    ).toEqual([1, 2, 3]);
    expect(readdirSync(tempPath).filter((name) => name.startsWith("jev-bridge"))).toEqual([]);
    expect(await profiles.isOpen(1)).toBe(true);
  },
);

test("the launched browser restarts after a crash, and exits when the bridge is killed", async () => {
  using site = startSite({ "/": "Hello" });
  using tempDirectory = createTempDirectory();
  await using bridge = await connectBridge({ env: { TMPDIR: tempDirectory.path } });
  // Without a match this is NaN, which process.kill rejects. Zero would signal this process group.
  const getBrowserPid = () => Number.parseInt(Bun.spawnSync(["pgrep", "-P", String(bridge.pid)]).stdout.toString(), 10);
  const tab = await bridge.open(site.url);
  process.kill(getBrowserPid(), "SIGKILL");
  await waitUntil(async () => (await tab.read()).code === "disconnected");
  expect((await bridge.open(site.url)).first.text).toBe("Hello");
  const browserPid = getBrowserPid();
  process.kill(bridge.pid, "SIGKILL");
  await waitUntil(() => !isProcessAlive(browserPid));
});
