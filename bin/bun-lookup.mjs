import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const MAX_PLACEHOLDER_BYTES = 1_000_000;

export const BUN_TARGET = `${process.platform.replace("win32", "windows")}-${process.arch.replace("arm64", "aarch64")}`;

/** Bun's install script moves the executable into its own package, and leaves a small placeholder if it does not run. */
export function findBun() {
  const candidatePaths = [`@oven/bun-${BUN_TARGET}/bin/bun`, `@oven/bun-${BUN_TARGET}/bin/bun.exe`, "bun/bin/bun.exe"];
  return createRequire(import.meta.url)
    .resolve.paths("bun")
    .flatMap((directory) => candidatePaths.map((path) => join(directory, path)))
    .find((path) => existsSync(path) && statSync(path).size > MAX_PLACEHOLDER_BYTES);
}
