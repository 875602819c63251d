import { mkdirSync } from "node:fs";
import { $ } from "bun";
import { dependencies, version } from "../../package.json";
import { compileExecutable } from "../compile.ts";

/** Each target, with its `process.platform` and the npm package that contains its Bun runtime. */
export const TARGETS = {
  "windows-x64": { platform: "win32", runtimePackage: "bun-windows-x64", extension: ".exe" },
  "darwin-arm64": { platform: "darwin", runtimePackage: "bun-darwin-aarch64", extension: "" },
  "darwin-x64": { platform: "darwin", runtimePackage: "bun-darwin-x64", extension: "" },
  "linux-x64": { platform: "linux", runtimePackage: "bun-linux-x64", extension: "" },
} as const;

export type Target = keyof typeof TARGETS;

export const getFileName = (target: Target, extension: string = TARGETS[target].extension) =>
  `jev-bridge-${version}-${target}${extension}`;

/** Downloads the target's Bun once, and returns the options that cross-compile with it. */
export async function fetchRuntime(target: Target): Promise<Bun.CompileBuildOptions> {
  const { runtimePackage, extension } = TARGETS[target];
  const directory = `.cache/runtimes/${target}-${dependencies.bun}`;
  const executablePath = `${directory}/package/bin/bun${extension}`;
  if (!(await Bun.file(executablePath).exists())) {
    mkdirSync(directory, { recursive: true });
    const archive = await $`npm pack --silent @oven/${runtimePackage}@${dependencies.bun}`.cwd(directory).text();
    await $`tar -xzf ${archive.trim()}`.cwd(directory);
  }
  return { target: `bun-${target}`, executablePath };
}

export const compileTarget = async (target: Target, outfile: string): Promise<void> =>
  compileExecutable({ ...(await fetchRuntime(target)), outfile });
