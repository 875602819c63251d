/**
 * Writes each target's executable and bundle to release/, with SHA256SUMS and server.json. Arguments select targets.
 * `--compile-only` and `--package-only` each run one half, so that the executables can be signed in between.
 */
import { rmSync } from "node:fs";
import { parseArgs } from "node:util";
import { assertFileSize } from "./compile.ts";
import { packBundle } from "./release/bundle.ts";
import { createRegistryEntry } from "./release/registry-entry.ts";
import { compileTarget, getFileName, TARGETS, type Target } from "./release/targets.ts";

const PLACEHOLDER_REPOSITORY = "OWNER/jev-bridge";

function assertTarget(name: string): Target {
  if (Object.hasOwn(TARGETS, name)) return name as Target;
  throw new Error(`Unknown target: ${name}. Valid targets: ${Object.keys(TARGETS).join(", ")}.`);
}

async function compileTargets(targets: Target[]) {
  rmSync("release", { recursive: true, force: true });
  for (const target of targets) await compileTarget(target, `release/${getFileName(target)}`);
}

async function packageTargets(targets: Target[]) {
  const checksums: Record<string, string> = {};
  for (const target of targets) {
    const fileNames = [getFileName(target), getFileName(target, ".mcpb")];
    await packBundle(target, `release/${fileNames[0]}`, `release/${fileNames[1]}`);
    for (const fileName of fileNames) {
      assertFileSize(`release/${fileName}`);
      const bytes = await Bun.file(`release/${fileName}`).bytes();
      checksums[fileName] = Bun.CryptoHasher.hash("sha256", bytes, "hex");
      console.log(`${(bytes.length / 1e6).toFixed(1).padStart(6)} MB  release/${fileName}`);
    }
  }
  const checksumLines = Object.entries(checksums).map(([fileName, checksum]) => `${checksum}  ${fileName}\n`);
  await Bun.write("release/SHA256SUMS", checksumLines.join(""));
  await Bun.write("release/jev-bridge.example.toml", Bun.file("examples/jev-bridge.toml"));
  const repository = process.env.GITHUB_REPOSITORY || PLACEHOLDER_REPOSITORY;
  await Bun.write("release/server.json", `${JSON.stringify(createRegistryEntry(repository, checksums), null, 2)}\n`);
  if (repository === PLACEHOLDER_REPOSITORY)
    console.error(`server.json names the repository ${repository}. Set GITHUB_REPOSITORY before you publish it.`);
}

const { values: flags, positionals } = parseArgs({
  options: { "compile-only": { type: "boolean" }, "package-only": { type: "boolean" } },
  allowPositionals: true,
});
const targets = (positionals.length > 0 ? positionals : Object.keys(TARGETS)).map(assertTarget);
if (!flags["package-only"]) await compileTargets(targets);
if (!flags["compile-only"]) await packageTargets(targets);
