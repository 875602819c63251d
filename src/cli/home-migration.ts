/** Copies the settings of version 0.1.0 on Windows into the home directory. The originals are never changed. */
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createFileOnce, Failure, log } from "../util/index.ts";

const CONFIG_FILE = "jev-bridge.toml";
/** The misnamed file is copied too, so that it still stops the bridge from starting without its rules. */
const FILE_NAMES = [CONFIG_FILE, `${CONFIG_FILE}.txt`, "http-token"];
const UNMERGED_PREFIX = "jev-bridge.unmerged-";
const MARKER_DIRECTORY = "migrated";

/**
 * A marker names the contents, not the source: under a packaged host, one path in %APPDATA% can be another file than it
 * is in a terminal. Each step is atomic and repeatable, so two bridges may run it at once.
 */
function migrateFile(home: string, name: string, sourcePath: string): void {
  const contents = readFileSync(sourcePath);
  const digest = hash("sha256", contents).slice(0, 12);
  const markerPath = join(home, MARKER_DIRECTORY, `${name}-${digest}`);
  if (existsSync(markerPath)) return;
  mkdirSync(join(home, MARKER_DIRECTORY), { recursive: true });
  const path = join(home, name);
  createFileOnce(path, contents);
  if (name === CONFIG_FILE && !readFileSync(path).equals(contents))
    createFileOnce(join(home, `${UNMERGED_PREFIX}${digest}.toml`), contents);
  writeFileSync(markerPath, `${sourcePath}\n`);
}

/** Of two different files, the newer takes effect. Every start warns of the other until it is deleted. */
export function migrateSettings(home: string, legacyHomes: string[]): void {
  try {
    for (const name of FILE_NAMES) {
      const sourcePaths = legacyHomes.map((directory) => join(directory, name)).filter((path) => existsSync(path));
      sourcePaths.sort((left, right) => statSync(right).mtimeMs - statSync(left).mtimeMs);
      for (const sourcePath of sourcePaths) migrateFile(home, name, sourcePath);
    }
  } catch (cause) {
    throw new Failure(
      "invalid_settings",
      `Cannot copy the settings from ${legacyHomes.join(" and ")} to ${home}: ${String(cause)}.`,
      { hint: "Make that directory writable, or set JEV_BRIDGE_HOME.", cause },
    );
  }
  const names = existsSync(home) ? readdirSync(home).filter((name) => name.startsWith(UNMERGED_PREFIX)) : [];
  for (const name of names)
    log.warn(
      `The settings in ${join(home, name)} are not in effect. Merge them into ${CONFIG_FILE}, then delete that file.`,
    );
}
