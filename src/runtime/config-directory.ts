import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { logIgnoredError } from "../util/index.ts";

type Env = Record<string, string | undefined>;

const DIRECTORY_NAME = "jev-bridge";
/** The MSIX packages of MCP hosts. */
const HOST_PACKAGE_PATTERN = /Claude|Anthropic|OpenAI/i;

/** The user's profile directory, and the platform's directories for applications' settings and local data. */
export function getUserDirectories(env: Env, platform = process.platform) {
  const profile = (platform === "win32" ? env.USERPROFILE : env.HOME) || process.getBuiltinModule("node:os").homedir();
  const settings =
    platform === "win32"
      ? env.APPDATA || join(profile, "AppData", "Roaming")
      : platform === "darwin"
        ? join(profile, "Library", "Application Support")
        : env.XDG_CONFIG_HOME || join(profile, ".config");
  return { profile, settings, localAppData: env.LOCALAPPDATA || join(profile, "AppData", "Local") };
}

/** The directory for the configuration and for stored state. */
export function getConfigDirectory(env: Env, platform = process.platform): string {
  if (env.JEV_BRIDGE_HOME) return env.JEV_BRIDGE_HOME;
  const { profile, settings } = getUserDirectories(env, platform);
  // Under a packaged host, Windows would redirect a new directory in %APPDATA% to one that only that host sees.
  return platform === "win32" ? join(profile, `.${DIRECTORY_NAME}`) : join(settings, DIRECTORY_NAME);
}

/** For each installed MSIX package that matches `namePattern`, the directory to which Windows redirects %APPDATA%. */
export function listRedirectedAppData(env: Env, namePattern: RegExp): string[] {
  const directory = join(getUserDirectories(env, "win32").localAppData, "Packages");
  try {
    const names = readdirSync(directory).filter((name) => namePattern.test(name));
    return names.sort().map((name) => join(directory, name, "LocalCache", "Roaming"));
  } catch (error) {
    return logIgnoredError("list MSIX packages", error) ?? [];
  }
}

/** The home directories that version 0.1.0 left on Windows: in %APPDATA%, and in each redirected copy of it. */
export function findLegacyHomes(env: Env, platform = process.platform): string[] {
  if (platform !== "win32" || env.JEV_BRIDGE_HOME) return [];
  return [getUserDirectories(env, platform).settings, ...listRedirectedAppData(env, HOST_PACKAGE_PATTERN)]
    .map((directory) => join(directory, DIRECTORY_NAME))
    .filter((directory) => existsSync(directory));
}
