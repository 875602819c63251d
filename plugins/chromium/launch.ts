import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import {
  BACKGROUND_CALL,
  Failure,
  finishesWithin,
  ignoreError,
  isProcessAlive,
  logDuration,
  TIMEOUTS,
} from "../../src/util/index.ts";

const DEFAULT_FLAGS = [
  "--remote-debugging-port=0",
  // Never used for commands: the browser exits when this pipe closes, even if this process is killed.
  "--remote-debugging-pipe",
  "--no-startup-window",
  "--window-size=1280,800",
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-component-extensions-with-background-pages",
  "--disable-default-apps",
  "--disable-extensions",
  "--disable-sync",
  "--disable-quic",
  "--disable-breakpad",
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  // Omnibox popups are web pages; rendering them takes three quarters of a new window's creation time.
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,Translate,MediaRouter,OptimizationHints,AutofillServerCommunication",
  // A screenshot then waits for one frame, not two.
  "--enable-features=CDPScreenshotNewSurface",
  "--password-store=basic",
  "--use-mock-keychain",
  "--mute-audio",
  // On Windows, Edge and an elevated Chrome would relaunch as another process, without the pipe.
  "--edge-skip-compat-layer-relaunch",
  "--do-not-de-elevate",
];

export interface BrowserProcess {
  executable: string;
  endpoint: string;
  terminate(): Promise<void>;
}

export interface LaunchSettings {
  headed: boolean;
  flags: string[];
  /** A persistent profile directory. The default is an empty temporary one. */
  user_data_dir?: string;
}

const removeProfile = (directory: string) =>
  rm(directory, { recursive: true, force: true, maxRetries: 3 }).catch(ignoreError("remove temporary profile"));

/** Removes the temporary profiles of bridge processes that were killed before their cleanup. */
async function removeOrphanedProfiles(): Promise<void> {
  for (const name of (await readdir(tmpdir()).catch(ignoreError("list temporary directory"))) ?? []) {
    const ownerPid = Number(/^jev-bridge-(\d+)-\w{6}$/.exec(name)?.[1]);
    if (ownerPid && !isProcessAlive(ownerPid)) await removeProfile(join(tmpdir(), name));
  }
}

async function writeDefaultPreferences(profileDirectory: string): Promise<void> {
  const path = join(profileDirectory, "Default", "Preferences");
  if (existsSync(path)) return;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  // The browser's link preloading would bypass the request guard.
  await writeFile(path, JSON.stringify({ net: { network_prediction_options: 2 } }));
}

export async function launchBrowser(executable: string, settings: LaunchSettings): Promise<BrowserProcess> {
  const { headed, flags: extraFlags, user_data_dir: persistentDirectory } = settings;
  const profileDirectory = persistentDirectory ?? (await mkdtemp(join(tmpdir(), `jev-bridge-${process.pid}-`)));
  void removeOrphanedProfiles();
  await writeDefaultPreferences(profileDirectory);
  const flags = [
    ...DEFAULT_FLAGS,
    `--user-data-dir=${profileDirectory}`,
    ...(headed ? [] : ["--headless", "--disable-gpu"]),
    // Chromium does not run its sandbox as root.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ...extraFlags,
  ];
  const hasProcessGroup = process.platform !== "win32";
  const child = spawn(executable, flags, {
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
    detached: hasProcessGroup,
  });
  const listening = Promise.withResolvers<string>();
  const exited = Promise.withResolvers<void>();
  let stderrTail = "";
  child.stderr?.on("data", (chunk) => {
    stderrTail = (stderrTail + chunk).slice(-2000);
    const socketUrl = /DevTools listening on (ws:\S+)\s/.exec(stderrTail)?.[1];
    if (socketUrl) listening.resolve(socketUrl);
  });
  child.on("error", (error) => {
    stderrTail = error.message;
    exited.resolve();
  });
  child.on("exit", () => exited.resolve());

  const waitForExit = (timeoutMs: number) =>
    logDuration(
      "wait",
      { for: "browser exit", pid: child.pid },
      finishesWithin(exited.promise, timeoutMs, BACKGROUND_CALL),
    );

  async function terminate(): Promise<void> {
    if (persistentDirectory) {
      // Closing the pipe causes a graceful exit, which saves the cookies.
      child.stdio[3]?.destroy();
      await waitForExit(TIMEOUTS.eventMs);
    }
    // The whole group is killed, because child processes would keep writing to the profile directory.
    if (child.pid && child.exitCode === null && child.signalCode === null)
      process.kill(hasProcessGroup ? -child.pid : child.pid, "SIGKILL");
    await waitForExit(TIMEOUTS.eventMs);
    if (!persistentDirectory) await removeProfile(profileDirectory);
  }

  const startup = Promise.race([listening.promise, exited.promise]);
  const hasSettled = finishesWithin(startup, TIMEOUTS.loadMs, BACKGROUND_CALL);
  const endpoint = (await logDuration("process.start", { executable, pid: child.pid }, hasSettled)) && (await startup);
  if (endpoint) return { executable, endpoint, terminate };
  await terminate();
  const output = stderrTail.trim().slice(-300) || "no output on stderr";
  const lockHint = persistentDirectory
    ? `If another browser is using ${persistentDirectory}, close it or pass --isolated. `
    : "";
  throw new Failure("unreachable", `The browser ${executable} did not start: ${output}.`, {
    hint: `${lockHint}Set JEV_BRIDGE_BROWSER to a working Chrome, Chromium or Edge.`,
  });
}
