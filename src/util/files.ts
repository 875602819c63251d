import { existsSync, linkSync, rmSync, writeFileSync } from "node:fs";

/**
 * Creates a file that only its owner can read, unless `path` exists. Two processes may call this at once: a hard link
 * appears complete, and never replaces the other's file.
 */
export function createFileOnce(path: string, contents: string | Uint8Array): void {
  if (existsSync(path)) return;
  const temporaryPath = `${path}.${process.pid}`;
  writeFileSync(temporaryPath, contents, { mode: 0o600, flush: true });
  try {
    linkSync(temporaryPath, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(temporaryPath);
  }
}
