import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { AbsentSystemFailure } from "../../src/util/index.ts";

type Env = Record<string, string | undefined>;

const COMMAND_NAMES = ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge"];
const MAC_APP_NAMES = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_RELATIVE_PATHS = [
  "Google\\Chrome\\Application\\chrome.exe",
  "Chromium\\Application\\chrome.exe",
  "Microsoft\\Edge\\Application\\msedge.exe",
];
const BRAND_PATTERNS = { chrome: /google.chrome/i, chromium: /chromium/i, msedge: /edge/i };

export type Brand = keyof typeof BRAND_PATTERNS;

/** Desktop MCP hosts pass almost no environment variables, so the default install directories are searched too. */
function listCandidatePaths(env: Env): string[] {
  if (process.platform === "win32") {
    const installDirectories = [
      env.PROGRAMFILES ?? "C:\\Program Files",
      env["PROGRAMFILES(X86)"] ?? "C:\\Program Files (x86)",
      env.LOCALAPPDATA ?? join(homedir(), "AppData", "Local"),
    ];
    return WINDOWS_RELATIVE_PATHS.flatMap((path) => installDirectories.map((directory) => join(directory, path)));
  }
  const appDirectories = process.platform === "darwin" ? ["/Applications", join(homedir(), "Applications")] : [];
  const binDirectories = [...(env.PATH?.split(delimiter) ?? []), "/usr/bin", "/usr/local/bin", "/snap/bin"].filter(
    (directory) => directory.startsWith("/"),
  );
  return [
    ...MAC_APP_NAMES.flatMap((name) =>
      appDirectories.map((directory) => join(directory, `${name}.app`, "Contents", "MacOS", name)),
    ),
    ...COMMAND_NAMES.flatMap((name) => binDirectories.map((directory) => join(directory, name))),
  ];
}

/** Returns the path of an installed browser's executable. */
export function findBrowser(env: Env, brand?: Brand): string {
  const executable = listCandidatePaths(env).find(
    (path) => (!brand || BRAND_PATTERNS[brand].test(path)) && existsSync(path),
  );
  if (executable) return executable;
  throw new AbsentSystemFailure("unreachable", `No ${brand ?? "Chrome, Chromium or Edge"} was found on this machine.`, {
    hint: "Install one, set JEV_BRIDGE_BROWSER to its executable, or pass --cdp-endpoint.",
  });
}
