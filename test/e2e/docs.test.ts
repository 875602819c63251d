import { afterAll, expect, test } from "bun:test";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { startFakeGemLogin } from "../fakes/gemlogin.ts";
import { connectBridge, createIsolatedEnv, createTempDirectory, runCli } from "../support/bridge.ts";
import { startPythonDocs, startSite } from "../support/site.ts";

const ROOT = join(import.meta.dir, "../..");
const readProjectFile = (path) => readFileSync(join(ROOT, path), "utf8");
const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];
const findCodeBlocks = (language) =>
  PAGES.flatMap((page) =>
    [...readProjectFile(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, text]) => [
      page,
      text,
    ]),
  );

// Loopback fakes replace the sites and profiles that the examples name.
const docs = startPythonDocs();
const news = startSite({ "*": "<h1>ข่าวน้ำท่วมล่าสุด</h1>" });
const searchEngine = startSite({ "*": `<h3><a href=${news.crossSiteUrl}/>ข่าวน้ำท่วมล่าสุด</a></h3>` });
const profiles = startFakeGemLogin([
  { id: 12, name: "Main" },
  { id: 13, name: "news-profile" },
]);
const env = { ...profiles.env, JEV_BRIDGE_SEARCH_URL: `${searchEngine.url}/search?q={query}` };
const replaceDocsUrl = (text) => text.replaceAll("https://docs.python.org/3/", `${docs.url}/`);
afterAll(async () => {
  for (const site of [docs, news, searchEngine]) site[Symbol.dispose]();
  await profiles[Symbol.asyncDispose]();
});

const EXAMPLE_CONFIG = readProjectFile("examples/jev-bridge.toml");

test.each([
  ...findCodeBlocks("toml"),
  ["the example", EXAMPLE_CONFIG],
  ["the example, uncommented", EXAMPLE_CONFIG.replace(/^#(?=\S)/gm, "")],
])("the configuration in %s starts the bridge", async (_, text) => {
  using directory = createTempDirectory();
  cpSync(join(ROOT, "examples"), directory.path, { recursive: true });
  await Bun.write(join(directory.path, "jev-bridge.toml"), text);
  expect(await runCli(["--config", join(directory.path, "jev-bridge.toml")])).toMatchObject({ code: 0, stderr: "" });
});

const commands = findCodeBlocks("sh").flatMap(([, text]) => text.match(/^jev-bridge .*?(?= +#|$)/gm) ?? []);
const jsonExamples = findCodeBlocks("json").map(([, text]) => JSON.parse(text));
const hostEntries = jsonExamples.flatMap(({ mcpServers = {} }) => Object.values(mcpServers));

test("the examples of steps are valid", async () => {
  const steps = jsonExamples.filter(({ mcpServers }) => !mcpServers).flat();
  expect(steps.length).toBeGreaterThan(0);
  await using bridge = await connectBridge({ env });
  // Steps are validated before the session is looked up.
  expect((await bridge.call("jev_act", { session_id: "s_none", steps })).code).toBe("not_found");
});

test.each([...new Set(commands), ...hostEntries.map(({ args }) => `jev-bridge ${args.join(" ")}`)])(
  "%s",
  async (line) => {
    const [, ...args] = [...replaceDocsUrl(line).matchAll(/"([^"]*)"|\S+/g)].map(([token, quoted]) => quoted ?? token);
    if (args[0].startsWith("--")) {
      await using bridge = await connectBridge({ args, env, http: args.includes("--http") });
      expect((await bridge.client.listTools()).tools.length).toBeGreaterThan(4);
      return;
    }
    const { stdout } = await runCli(args, { env });
    if (args[0] === "doctor") return expect(stdout).toMatch(/^ok +GemLogin/m);
    if (args[0] === "setup") return expect(stdout).toMatch(args.includes("--write") ? /Created / : /command/);
    const reply = JSON.parse(stdout);
    if (args[0] === "profiles" || args[0] === "tasks") return expect(reply[args[0]]).toBeArray();
    for (const { status } of reply.results ?? [reply]) expect(status).toBe("done");
  },
);

/** A block that is an object literal shows what a plugin's `setup` returns. */
const { fragments = [], programs = [] } = Object.groupBy(findCodeBlocks("ts"), ([, text]) =>
  text.startsWith("{") ? "fragments" : "programs",
);

/** Biome formats such a literal as a block statement, and adds a semicolon before the last brace. */
const toExpression = (fragment) => fragment.replace(/;(?=\s*}\s*$)/, "");

test("the plugin fragments type-check against the source", async () => {
  using project = createTempDirectory();
  symlinkSync(join(ROOT, "node_modules"), join(project.path, "node_modules"));
  const source = `import * as v from "valibot";
    import { definePlugin, defineTool, METADATA_ONLY, SessionId } from "${ROOT}/src/runtime/index.ts";
    ${fragments.map(([, text]) => `definePlugin({ name: "fragment", setup: (host) => (${toExpression(text)}) });`).join("\n")}`;
  const tsconfig = {
    extends: join(ROOT, "tsconfig.json"),
    compilerOptions: { noUnusedParameters: false },
    include: ["fragments.ts"],
  };
  await Bun.write(join(project.path, "fragments.ts"), source);
  await Bun.write(join(project.path, "tsconfig.json"), JSON.stringify(tsconfig));
  const tsc = Bun.spawn([join(ROOT, "node_modules/.bin/tsc")], { cwd: project.path });
  expect([await tsc.stdout.text(), await tsc.exited]).toEqual(["", 0]);
});

test.each(programs)("the code in %s runs", async (_, text) => {
  // test/integration/cli/plugin-files.test.ts runs this example.
  if (text.includes("definePlugin")) return expect(text).toBe(readProjectFile("examples/no-inbox.ts"));
  using project = createTempDirectory();
  mkdirSync(join(project.path, "node_modules"));
  symlinkSync(ROOT, join(project.path, "node_modules/jev-bridge"));
  await Bun.write(join(project.path, "use.ts"), `${replaceDocsUrl(text)}\nconsole.log(status, data.profiles.length);`);
  const child = Bun.spawn([process.execPath, "use.ts"], {
    cwd: project.path,
    env: createIsolatedEnv(project.path, env),
  });
  expect(await child.stdout.text()).toBe("done 2\n");
});

test("every relative link resolves to a file and a heading", () => {
  const createSlug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .trim()
      .replaceAll(" ", "-");
  const brokenLinks = PAGES.flatMap((page) =>
    [...readProjectFile(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, anchor]) => {
      const path = file ? join(dirname(page), file) : page;
      const isResolved =
        existsSync(join(ROOT, path)) &&
        (!anchor ||
          readProjectFile(path)
            .match(/^#+ .*/gm)
            .map(createSlug)
            .includes(anchor));
      return isResolved ? [] : `${page}: ${link}`;
    }),
  );
  expect(brokenLinks).toEqual([]);
});
