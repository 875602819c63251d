import { expect, test } from "bun:test";
import { join, resolve } from "node:path";
import { connectBridge, createTempDirectory, runCli } from "../../support/bridge.ts";
import { startSite } from "../../support/site.ts";

const EXAMPLE = resolve(import.meta.dir, "../../../examples/no-inbox.ts");

test("the example guard loads from outside any project, reads its settings, and blocks private pages", async () => {
  using directory = createTempDirectory();
  await Bun.write(join(directory.path, "no-inbox.ts"), Bun.file(EXAMPLE));
  await Bun.write(join(directory.path, "bridge.toml"), 'plugins = ["no-inbox.ts"]\n[no-inbox]\npaths = ["/mail"]');
  using site = startSite({
    "/": `<a href=/mail/1>Letters</a><button onclick="history.pushState(0, '', '/mail'); this.after('Dear Ann')">Peek</button>`,
  });
  await using bridge = await connectBridge({ args: ["--config", join(directory.path, "bridge.toml")] });
  await using tab = await bridge.open(site.url);
  expect([(await tab.click("Letters")).kind, (await tab.click("Peek")).kind]).toEqual(["private", "private"]);
  expect([site.getRequests("/mail/1"), bridge.output.join().includes("Dear Ann")]).toEqual([[], false]);
});

test("a plugin file can add a command, whose split results are printed whole", async () => {
  using directory = createTempDirectory();
  const path = join(directory.path, "pages.js");
  await Bun.write(
    path,
    `import { definePlugin, defineTool } from "jev-bridge";
    import * as v from "valibot";
    const createResult = (text, fields) => ({ ...fields, evidence: { pages: [{ url: "a:1", text }] } });
    const run = async ({ cursor, word }) => ({
      data: cursor
        ? { columns: ["c"], results: [createResult("end", { continued: true }), createResult("next")] }
        : { columns: ["c"], results: [createResult(word)], left_out: { results: 1 }, cursor: "2" },
    });
    const input = v.strictObject({ word: v.optional(v.string()), cursor: v.optional(v.string()) });
    export default definePlugin({
      name: "pages",
      commands: [{ name: "list", operands: ["<word>"], help: "List pages", flags: { format: { help: "Uppercase" } },
        createCall: ({ operands: [word], hasFlag }) => ({ tool: "list", input: { word: hasFlag("format") ? word.toUpperCase() : word } }) }],
      setup: () => ({ tools: [defineTool({ name: "list", description: "", readOnly: true, input, run })] }),
    });`,
  );
  const { stdout } = await runCli(["list", "--format", "--plugins", path, "--", "-start-"]);
  const results = ["-START-end", "next"].map((text) => ({ evidence: { pages: [{ url: "a:1", text }] } }));
  expect(JSON.parse(stdout)).toEqual({ columns: ["c"], results });
  expect((await runCli(["list", "--help", "--plugins", path])).stdout).toMatch(
    /list <word> +List pages[\s\S]*--format +Uppercase/,
  );
});

test("a plugin file can add tools, flags, checks, needs and packages, and cannot corrupt stdout", async () => {
  using directory = createTempDirectory();
  const files = {
    "node_modules/loud/package.json": '{ "name": "loud", "main": "lib.js" }',
    "node_modules/loud/lib.js": "exports.loud = (text) => text.toUpperCase();",
    "greet.js": `import { definePlugin, defineTool, gemlogin } from "jev-bridge";
      import * as v from "valibot";
      import { loud } from "loud";
      console.log("noise");
      export default definePlugin({
        name: "greet", config: v.strictObject({ word: v.string() }), needs: { gemlogin }, hidesNeeds: true,
        flags: { word: { sets: "greet.word", value: "WORD", help: "" } },
        setup: (host, { word }, needs) => ({
          check: async () => [{ level: "ok", subject: "Greeting", detail: word }],
          tools: [defineTool({ name: "greet", description: "", readOnly: true, input: v.strictObject({ who: v.string() }),
            run: async ({ who }) => ({ data: { greeting: loud(word + " " + who), open: needs.gemlogin.profileManager.sessions.length } }) })],
        }),
      });`,
  };
  for (const [name, text] of Object.entries(files)) await Bun.write(join(directory.path, name), text);
  const args = ["--plugins", `rules,${join(directory.path, "greet.js")}`, "--word", "chào"];
  await using bridge = await connectBridge({ args });
  expect(await bridge.call("greet", { who: "An" })).toEqual({ greeting: "CHÀO AN", open: 0 });
  expect((await bridge.call("greet")).code).toBe("invalid_arguments");
  expect((await runCli(["doctor", ...args])).stdout).toMatch(/^jev-bridge[\s\S]*ok +Greeting: chào/);
});

test.each([
  ["\nexport default {", /did not load \(line 2\)/],
  ["export const nothing = 1", /exports no plugin/],
  ["export default { name: 'readonly', setup: () => ({}) }", /Two plugins are named "readonly"/],
])("an invalid plugin fails startup: %j", async (source, message) => {
  using directory = createTempDirectory();
  await Bun.write(join(directory.path, "custom.ts"), source);
  const outcome = await runCli(["--plugins", "custom.ts"], { cwd: directory.path });
  expect(outcome).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});
