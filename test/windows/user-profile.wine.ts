/** The default home directory and the hosts' files, in a temporary Windows user profile. */
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { toWindowsPath, writeLauncher } from "../../scripts/windows/wine.ts";
import { startFakeGemLogin } from "../fakes/gemlogin.ts";
import { BINARY, connectBridge, createIsolatedEnv } from "../support/bridge.ts";
import { createLegacyRow, REDIRECTED_HOME, SHARED_HOME, writeLegacyList } from "../support/legacy-home.ts";
import { createFileTree } from "../support/temp-directory.ts";

/** Wine replaces these variables with its own, so they are set from inside. */
const BATCH_SCRIPT = `@set "USERPROFILE=%TEST_PROFILE%"
@set "APPDATA=%TEST_PROFILE%\\AppData\\Roaming"
@set "LOCALAPPDATA=%TEST_PROFILE%\\AppData\\Local"
@set JEV_BRIDGE_HOME=
@"%TEST_EXECUTABLE%" %*
`.replaceAll("\n", "\r\n");

async function createUserProfile(files) {
  const scripts = createFileTree({ "run.cmd": BATCH_SCRIPT });
  const directory = createFileTree(files, "ผู้ใช้ Nguyễn ");
  const binary = join(scripts.path, "run");
  await writeLauncher(binary, ["cmd", "/c", toWindowsPath(join(scripts.path, "run.cmd"))], {
    TEST_PROFILE: toWindowsPath(directory.path),
    TEST_EXECUTABLE: toWindowsPath(`${BINARY}.exe`),
  });
  return {
    path: directory.path,
    binary,
    readText: (path) => readFileSync(join(directory.path, path), "utf8"),
    runCommand: (...args) =>
      Bun.spawn([binary, ...args], { cwd: scripts.path, env: createIsolatedEnv(scripts.path) }).stdout.text(),
    [Symbol.dispose]() {
      for (const resource of [scripts, directory]) resource[Symbol.dispose]();
    },
  };
}

const createRows = (firstId, count) => Array.from({ length: count }, (_, index) => createLegacyRow(firstId + index));

test("four bridges that start at once migrate both earlier homes, and a release then lasts", async () => {
  using profile = await createUserProfile({
    [`${SHARED_HOME}/jev-bridge.toml`]: "# older",
    [`${REDIRECTED_HOME}/jev-bridge.toml`]: 'plugins = ["quarantine", "guards/custom.ts"]',
    [`${REDIRECTED_HOME}/guards/custom.ts`]: 'export default { name: "custom", setup: () => ({}) };',
  });
  utimesSync(join(profile.path, SHARED_HOME, "jev-bridge.toml"), 1, 1);
  writeLegacyList(join(profile.path, SHARED_HOME), createRows(1, 300));
  writeLegacyList(join(profile.path, REDIRECTED_HOME), createRows(201, 300));
  await using gemLogin = startFakeGemLogin([
    { id: 1, name: "A" },
    { id: 500, name: "B" },
  ]);
  const options = { binary: profile.binary, env: gemLogin.env };
  await using stack = new AsyncDisposableStack();
  const bridges = await Promise.all([1, 2, 3, 4].map(async () => stack.use(await connectBridge(options))));
  for (const bridge of bridges) {
    const { results } = await bridge.call("jev_gemlogin_task", { profile_ids: [1, 500], objective: "Open About" });
    expect(results).toMatchObject([{ kind: "quarantined" }, { kind: "quarantined" }]);
  }
  await bridges[0].call("jev_gemlogin_quarantine_release", { profile_id: 1 });

  expect(await profile.runCommand("doctor")).toMatch(/Home directory: ~\\.jev-bridge\n.*custom[\s\S]*499 profiles/);
  const configNames = readdirSync(join(profile.path, ".jev-bridge")).filter((name) => name.includes("toml"));
  expect(configNames.sort().map((name) => profile.readText(`.jev-bridge/${name}`))).toEqual([
    profile.readText(`${REDIRECTED_HOME}/jev-bridge.toml`),
    "# older",
  ]);
});

test("setup --write finds the hosts, and changes the file that the packaged Claude Desktop reads", async () => {
  const [sharedPath, redirectedPath] = [SHARED_HOME, REDIRECTED_HOME].map((home) =>
    join(home, "../Claude/claude_desktop_config.json"),
  );
  using profile = await createUserProfile({
    [sharedPath]: "{}",
    [redirectedPath]: '\ufeff{\r\n  "mcpServers": { "other": { "command": "C:\\\\other.exe" } }\r\n}',
    ".codex/config.toml": "# ของฉัน\r\n",
  });
  expect(await profile.runCommand("setup", "--write")).toContain("Quit Claude Desktop and Codex");
  const entry = { command: toWindowsPath(`${BINARY}.exe`), args: [] };
  expect(JSON.parse(profile.readText(redirectedPath)).mcpServers).toEqual({
    other: { command: "C:\\other.exe" },
    jev: entry,
  });
  expect(profile.readText(sharedPath)).toBe("{}");
  expect(Bun.TOML.parse(profile.readText(".codex/config.toml")).mcp_servers.jev).toMatchObject(entry);
  expect((await profile.runCommand("setup", "--write")).match(/already up to date/g)).toHaveLength(2);
});
