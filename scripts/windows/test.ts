/**
 * Runs end-to-end tests against the Windows executable under Wine. Arguments replace the list of test files, and go to
 * `bun test`.
 */
import { mkdtempDisposableSync } from "node:fs";
import { join } from "node:path";
import { findBrowser } from "../../plugins/chromium/index.ts";
import { startBrowserRelay } from "../../test/windows/browser-relay.ts";
import { compileTarget, fetchRuntime } from "../release/targets.ts";
import { DRIVE_C, startWine, toWindowsPath, writeLauncher } from "./wine.ts";

const TEST_FILES = [
  "windows/executable.wine.ts",
  "windows/user-profile.wine.ts",
  "e2e/process.test.ts",
  "e2e/many-profiles.test.ts",
  "e2e/reply-timeout.test.ts",
  "integration/cli/plugin-files.test.ts",
  "integration/cli/settings.test.ts",
  "integration/plugins/collect.test.ts",
  "integration/plugins/gemlogin-documents.test.ts",
  "integration/plugins/history.test.ts",
  "integration/plugins/quarantine-store.test.ts",
  "integration/server/http.test.ts",
];
/** These inspect Linux's file modes, processes or temporary directory, or read the launcher in place of the executable. */
const LINUX_ONLY_TITLES = [
  "path of the build machine",
  "removes its temporary files",
  "restarts after a crash",
  "a private token",
];
const CHROME_PATH = "Program Files/Google/Chrome/Application/chrome.exe";

async function runTests(args: string[]): Promise<number> {
  await using _wine = await startWine();
  // Wine sees no other temporary directory.
  using directory = mkdtempDisposableSync("/tmp/jev-bridge-wine ผู้ใช้ ");
  const executablePath = join(directory.path, "jev-bridge.exe");
  await compileTarget("windows-x64", executablePath);
  await Bun.build({
    entrypoints: ["test/windows/chrome-stub.ts"],
    compile: { ...(await fetchRuntime("windows-x64")), outfile: join(DRIVE_C, CHROME_PATH) },
  });
  using relay = await startBrowserRelay(process.env.JEV_BRIDGE_BROWSER ?? findBrowser(process.env));
  const launcherPath = join(directory.path, "jev-bridge");
  await writeLauncher(launcherPath, [toWindowsPath(executablePath)], { TEST_BROWSER_RELAY_PORT: String(relay.port) });
  const command = [
    process.execPath,
    "test",
    "--timeout=120000",
    `--test-name-pattern=^(?!.*(?:${LINUX_ONLY_TITLES.join("|")}))`,
    ...args,
  ];
  const env = { ...process.env, TMPDIR: "/tmp", TEST_WINDOWS_LAUNCHER: launcherPath };
  return await Bun.spawn(command, { env, stdout: "inherit", stderr: "inherit" }).exited;
}

const args = process.argv.slice(2);
process.exitCode = await runTests(args.length > 0 ? args : TEST_FILES.map((path) => `./test/${path}`));
