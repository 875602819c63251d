import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export function createTempDirectory(prefix = "bridge-test-") {
  const path = mkdtempSync(join(tmpdir(), prefix));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true, maxRetries: 5 }) };
}

/** A temporary directory with `files`, which maps relative paths to contents. */
export function createFileTree(files, prefix?) {
  const directory = createTempDirectory(prefix);
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(directory.path, path)), { recursive: true });
    writeFileSync(join(directory.path, path), contents);
  }
  return directory;
}
