import { describe, expect, test } from "bun:test";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { writeConfig } from "../../src/cli/setup/config-writer.ts";
import { isInstalled, MCP_HOSTS } from "../../src/cli/setup/hosts.ts";
import { createApprovalSettings } from "../../src/cli/setup/server-entry.ts";
import { createFileTree, createTempDirectory } from "../support/temp-directory.ts";

const [CLAUDE_DESKTOP, , CODEX, CURSOR] = MCP_HOSTS;
const CONNECTION = { command: "C:\\users\\nguyễn\\ผู้ใช้ $&\\jev-bridge.exe", args: ["--plugins", "rules"] };
const STDIO_ENTRY = { connection: CONNECTION, defaults: {} };
const CODEX_ENTRY = { connection: CONNECTION, defaults: createApprovalSettings(["jev_workflow_run"]) };

function createConfigFile(contents) {
  const directory = createTempDirectory();
  const path = join(directory.path, "config");
  writeFileSync(path, contents);
  return {
    ...directory,
    path,
    readText: () => readFileSync(path, "utf8"),
    readOtherFiles: () =>
      readdirSync(directory.path).flatMap((name) =>
        name === "config" ? [] : readFileSync(join(directory.path, name)),
      ),
  };
}

/** Whether `text` can be made from `original` by insertions alone. */
function isSupersequence(text, original) {
  let matchCount = 0;
  for (const character of text) if (character === original[matchCount]) matchCount++;
  return matchCount === original.length;
}

test.each([
  [CURSOR, ""],
  [CURSOR, "// nothing yet"],
  [CURSOR, "{}"],
  [CURSOR, '{"theme":"ไทย","id":12345678901234567890}'],
  [CURSOR, '{\r\n\t// servers\r\n\t"mcpServers": {\r\n\t\t"other": { "url": "http://a//b" }, // keep\r\n\t},\r\n}\r\n'],
  [CURSOR, '{\n    "mcpServers": {\n        // "jev": {}\n    },\n    "projects": { "a": { "mcpServers": {} } }\n}'],
  [CODEX, ""],
  [CODEX, 'model = "x" # keep\nratio = 1.0\nid = 9007199254740993\nday = 2027-01-08'],
  [
    CODEX,
    "[mcp_servers.other] # keep\r\ncommand = 'C:\\new'\r\n\r\n[projects.'C:\\a']\r\ntrust_level = \"trusted\"\r\n",
  ],
  [CODEX, '[mcp_servers]\nother = { command = "a" }\n'],
  [CODEX, 'mcp_servers = { other = { command = "a" } } # keep\n'],
  [CODEX, 'notes = """\n[mcp_servers.jev]\n"""\n# [mcp_servers.jev]\n'],
])("a new entry only inserts text, once, after a backup: %#", (host, original) => {
  using file = createConfigFile(original);
  const entry = host === CODEX ? CODEX_ENTRY : STDIO_ENTRY;
  writeConfig(host, file.path, entry);
  const text = file.readText();
  const document = host === CODEX ? Bun.TOML.parse(text.replace(/^id = .*/m, "")) : Bun.JSONC.parse(text);
  expect(document[host.serversKey].jev).toEqual({ ...entry.connection, ...entry.defaults });
  expect(isSupersequence(text, original)).toBe(true);
  expect(text).not.toMatch(original.includes("\r\n") ? /[^\r]\n/ : /\r/);

  expect(writeConfig(host, file.path, entry)[0]).toContain("already up to date");
  expect(file.readText()).toBe(text);
  expect(file.readOtherFiles().map(String)).toEqual([original]);
});

test("an existing JSON entry keeps its key and comments, and the report mentions its dropped arguments", () => {
  using file = createConfigFile(
    '{ "mcpServers": { "jev": {\n"command": "old", // path\n"args": ["--headless"],\n"env": { "KEY": "k" } // key\n} } }',
  );
  expect(writeConfig(CURSOR, file.path, STDIO_ENTRY).join()).toContain("had other arguments");
  expect(Bun.JSONC.parse(file.readText()).mcpServers.jev).toEqual({ ...CONNECTION, env: { KEY: "k" } });
  expect(file.readText()).toMatch(/\/\/ path[\s\S]*\/\/ key/);
});

test.each([
  `[mcp_servers.jev] # keep\ncommand = 'old'\ndefault_tools_approval_mode = "prompt"\n[mcp_servers.jev.env]\nKEY = "k"\n[z]\n`,
  `[mcp_servers."jev"] # keep\nurl = "http://a/mcp"\nhttp_headers.A = "b"\ndefault_tools_approval_mode = "prompt"\nenv.KEY = "k"`,
  `[mcp_servers] # keep\njev = { command = "old", default_tools_approval_mode = "prompt", env = { KEY = "k" } }\n`,
])("an existing Codex entry keeps its key, comment and stricter approval mode: %#", (original) => {
  using file = createConfigFile(original);
  writeConfig(CODEX, file.path, CODEX_ENTRY);
  expect(Bun.TOML.parse(file.readText()).mcp_servers.jev).toEqual({
    ...CONNECTION,
    ...CODEX_ENTRY.defaults,
    default_tools_approval_mode: "prompt",
    env: { KEY: "k" },
  });
  expect(file.readText()).toContain("# keep");
});

test("a change of transport removes the other transport's keys, and a file with a token is private", () => {
  using file = createConfigFile('{"mcpServers":{"jev":{"type":"stdio","command":"old","args":[],"timeout":9}}}');
  const connection = { type: "http", url: "http://a/mcp", headers: { Authorization: "Bearer t" } };
  writeConfig(CURSOR, file.path, { connection, defaults: {} });
  expect(JSON.parse(file.readText()).mcpServers.jev).toEqual({ ...connection, timeout: 9 });
  expect(statSync(file.path).mode & 0o777).toBe(0o600);
  writeConfig(CURSOR, file.path, STDIO_ENTRY);
  expect(JSON.parse(file.readText()).mcpServers.jev).toEqual({ ...CONNECTION, timeout: 9 });
});

test.each([
  ["UTF-8 with a byte-order mark", Buffer.from('\ufeff{"name":"ไทย","mcpServers":null}')],
  ["UTF-16", Buffer.from('\ufeff{"name":"ไทย"}', "utf16le")],
])("a file in %s becomes plain UTF-8", (_encoding, bytes) => {
  using file = createConfigFile(bytes);
  writeConfig(CLAUDE_DESKTOP, file.path, STDIO_ENTRY);
  expect(JSON.parse(file.readText())).toEqual({ name: "ไทย", mcpServers: { jev: CONNECTION } });
});

test("a symbolic link and the file's mode are kept", () => {
  using file = createConfigFile("{}");
  chmodSync(file.path, 0o664);
  symlinkSync(file.path, `${file.path}-link`);
  writeConfig(CURSOR, `${file.path}-link`, STDIO_ENTRY);
  expect(lstatSync(`${file.path}-link`).isSymbolicLink()).toBe(true);
  expect([file.readText(), statSync(file.path).mode & 0o777]).toEqual([expect.stringContaining("jev"), 0o664]);
});

test.each([
  [CURSOR, '{\n"a": "Secret"\n"b": 1}', "line 3: comma expected."],
  [CURSOR, '{"a": "C:\\Secret"}', "Write each backslash of a path twice."],
  [CURSOR, "{}\n{}", "line 2: end of file expected."],
  [CURSOR, "[]", "its top level is not an object."],
  [CURSOR, '{"mcpServers": []}', '"mcpServers" is not a table'],
  [CURSOR, '{"mcpServers": {"a": {}}, "mcpServers": {"b": {}}}', '"mcpServers" appears twice'],
  [CURSOR, Buffer.from('{"a": "\xe4\xb7\xc2"}', "latin1"), "Save it as UTF-8"],
  [CODEX, 'a = 1\nkey = "Secret', "line 2:"],
  [CODEX, "[[mcp_servers]]", '"mcp_servers" is not a table'],
])("a malformed file is left untouched, and the error quotes none of it: %#", (host, contents, expectedMessage) => {
  using file = createConfigFile(contents);
  const writeEntry = () => writeConfig(host, file.path, STDIO_ENTRY);
  expect(writeEntry).toThrow(expectedMessage);
  expect(writeEntry).toThrow(/^(?!.*Secret).*config was not changed/s);
  expect([readFileSync(file.path), ...file.readOtherFiles()]).toEqual([Buffer.from(contents)]);
});

describe("Claude Desktop's file on Windows", () => {
  const PACKAGE = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc";
  const REDIRECTED = `${PACKAGE}/LocalCache/Roaming/Claude/claude_desktop_config.json`;
  const SHARED = "AppData/Roaming/Claude/claude_desktop_config.json";

  test.each([
    ["not installed", ["AppData/Local/Packages/Other_1/file"], [SHARED], false],
    ["unpackaged", [SHARED], [SHARED], true],
    ["packaged and never opened", [`${PACKAGE}/file`], [REDIRECTED], true],
    ["packaged, after Edit Config created the shared file", [REDIRECTED, SHARED], [REDIRECTED], true],
    ["packaged, upgraded from the unpackaged version", [`${PACKAGE}/file`, SHARED], [SHARED], true],
    ["installed both ways", [REDIRECTED, "AppData/Local/AnthropicClaude/claude.exe"], [REDIRECTED, SHARED], true],
  ])("%s", (_name, files, expectedPaths, expectedInstalled) => {
    using profile = createFileTree(Object.fromEntries(files.map((path) => [path, "{}"])));
    const env = { USERPROFILE: profile.path };
    const paths = CLAUDE_DESKTOP.findConfigPaths(env, "win32");
    expect(paths.map((path) => relative(profile.path, path))).toEqual(expectedPaths);
    expect(isInstalled(CLAUDE_DESKTOP, env, "win32")).toBe(expectedInstalled);
  });
});
