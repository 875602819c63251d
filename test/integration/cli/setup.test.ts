import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { BINARY, connectBridge, createIsolatedEnv, createTempDirectory, runCli } from "../../support/bridge.ts";
import { createFileTree } from "../../support/temp-directory.ts";

test.each([
  ["claude-desktop", (text) => JSON.parse(text).mcpServers.jev],
  ["Claude Code", (text) => JSON.parse(text).mcpServers.jev],
  ["codex", (text) => Bun.TOML.parse(text).mcp_servers.jev],
  ["cursor", (text) => JSON.parse(text).mcpServers.jev],
  ["vs-code", (text) => JSON.parse(text).servers.jev],
])(
  "the setup output for %s starts the bridge from any directory, and contains no key",
  async (host, parseServerEntry) => {
    using directory = createTempDirectory('ที่ "ว่าง" ');
    await Bun.write(join(directory.path, "custom.toml"), 'plugins = ["jev"]');
    const { stdout } = await runCli(["setup", host, "--config", "custom.toml"], {
      cwd: directory.path,
      env: { TYPESAFE_API_KEY: "Secret-Key-12345" },
    });
    const { command, args } = parseServerEntry(stdout);
    await using bridge = await connectBridge({ binary: command, args });
    expect((await bridge.client.listTools()).tools.map(({ name }) => name)).toEqual(["jev_decide"]);
    expect(stdout).not.toContain("Secret-Key");
  },
);

const readServers = (home, path) => Bun.file(join(home.path, path)).json();
const listFiles = (home) => readdirSync(home.path, { recursive: true }).sort();

test("setup codex --write approves every tool but those of workflows and quarantine, and says so", async () => {
  using home = createFileTree({ "codex/config.toml": '# keep\nmodel = "x"\n' });
  const env = { CODEX_HOME: join(home.path, "codex") };
  const { stdout, code } = await runCli(["setup", "codex", "--write", "--plugins", "browse"], { env });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Backup: .*in parallel and without asking.*still asks/s)]);
  const prompt = { approval_mode: "prompt" };
  expect(Bun.TOML.parse(await Bun.file(join(env.CODEX_HOME, "config.toml")).text()).mcp_servers.jev).toEqual({
    command: BINARY,
    args: ["--plugins", "browse"],
    env: { JEV_BRIDGE_HOME: expect.any(String) },
    supports_parallel_tool_calls: true,
    default_tools_approval_mode: "approve",
    tools: {
      jev_workflow_run: prompt,
      jev_workflow_stop: prompt,
      jev_gemlogin_quarantine_apply: prompt,
      jev_gemlogin_quarantine_release: prompt,
    },
  });
});

test("setup codex keeps a prompt for the Playwright tools that can write", async () => {
  const { tools } = Bun.TOML.parse((await runCli(["setup", "codex", "--jev-mode", "off"])).stdout).mcp_servers.jev;
  expect(Object.keys(tools)).toContain("browser_click");
  expect(Object.keys(tools)).not.toContain("browser_snapshot");
});

test("piped, setup alone changes nothing, and the command that it offers leaves out the absent systems", async () => {
  using home = createFileTree({ ".cursor/mcp.json": "{}", ".claude.json": "{", ".config/Code/User/settings.json": "" });
  await using profiles = startFakeGemLogin();
  const env = { HOME: home.path, ...profiles.env };
  const files = listFiles(home);
  const { stdout } = await runCli(["setup"], { env });
  expect(stdout.match(/(?<=Found ).*(?= \()/g)).toEqual(["Claude Code", "Cursor", "VS Code"]);
  expect(listFiles(home)).toEqual(files);

  const [, plugins] = /setup --write --plugins "(.*)"/.exec(stdout);
  const result = await runCli(["setup", "--write", "--plugins", plugins], { env });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(".claude.json was not changed: line 1") });
  const { args } = (await readServers(home, ".cursor/mcp.json")).mcpServers.jev;
  expect((await readServers(home, ".config/Code/User/mcp.json")).servers.jev).toMatchObject({ type: "stdio", args });
  const listToolNames = async (options) => {
    await using bridge = await connectBridge(options);
    return (await bridge.client.listTools()).tools.map(({ name }) => name);
  };
  expect(await listToolNames({ args })).toEqual(
    (await listToolNames()).filter((name) => !name.startsWith("jev_phone")),
  );
});

test("on a terminal, setup asks for each host and each absent system", async () => {
  using home = createFileTree({ ".cursor/mcp.json": "{}", ".codex/config.toml": "" });
  const answers = {
    "to Codex?": "n",
    "to Cursor?": "",
    "leave out gemlogin, quarantine, workflow": "y",
    "out phone?": "",
  };
  let output = "";
  function answerQuestion(terminal, chunk) {
    output += Buffer.from(chunk);
    if (!/\] $/.test(output)) return;
    terminal.write(`${Object.entries(answers).find(([question]) => output.includes(question))?.[1] ?? "n"}\n`);
    output = "";
  }
  const child = Bun.spawn([BINARY, "setup"], { env: createIsolatedEnv(home.path), terminal: { data: answerQuestion } });
  expect(await child.exited).toBe(0);
  child.terminal.close();
  const plugins = (await readServers(home, ".cursor/mcp.json")).mcpServers.jev.args[1].split(",");
  expect(["gemlogin", "quarantine", "workflow", "phone", "browse"].filter((name) => plugins.includes(name))).toEqual([
    "phone",
    "browse",
  ]);
  expect(await Bun.file(join(home.path, ".codex/config.toml")).text()).toBe("");
});

test.each([
  [["setup"], "No MCP host was found"],
  [["doctor", "--write"], "--write is a flag of setup"],
  [["setup", "curser"], "Did you mean cursor?"],
  [["docter"], "Did you mean doctor?"],
  [["--pluginz", "rules"], "Did you mean --plugins?"],
])("a mistyped command line gets a suggestion: %j", async (args, suggestion) => {
  expect(await runCli(args)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(suggestion) });
});
