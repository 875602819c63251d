/**
 * Writes the executable, and the library with its types, to dist/.
 * The argument `library` omits the executable, and `no-types` the types.
 */
import { rmSync } from "node:fs";
import { compileExecutable } from "./compile.ts";

for (const directory of ["dist/library", "dist/types"]) rmSync(directory, { recursive: true, force: true });

const declarationFlags = "--noEmit false --declaration --emitDeclarationOnly --rootDir . --outDir dist/types";
const tsc = process.argv.includes("no-types")
  ? undefined
  : Bun.spawn(["tsc", ...declarationFlags.split(" ")], { stdout: "inherit" });

if (!process.argv.includes("library")) await compileExecutable({ outfile: "dist/jev-bridge" });

await Bun.build({
  entrypoints: ["plugins/index.ts", "bin/jev-bridge.ts"],
  naming: "[name].js",
  target: "node",
  splitting: true,
  packages: "external",
  outdir: "dist/library",
});

if (tsc && (await tsc.exited) !== 0) process.exit(1);
