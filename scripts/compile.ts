import { statSync } from "node:fs";

const MAX_FILE_BYTES = 125_000_000;

/** Playwright reads two JSON files from its package directory, which an executable does not have. */
const playwrightJsonPlugin: Bun.BunPlugin = {
  name: "playwright-json",
  setup(build) {
    build.onLoad({ filter: /playwright-core[\\/]lib[\\/](?:core|utils)Bundle\.js$/ }, async ({ path }) => {
      const jsonRequirePattern = /require\(import_path\d*\.default\.join\(packageRoot, "(package|browsers)\.json"\)\)/g;
      // Otherwise __dirname and __filename would contain paths of the build machine.
      const source = `"use strict"; var bundledPath = "/bundled/lib";${(await Bun.file(path).text()).replace(/\b__(?:dir|file)name\b/g, "bundledPath")}`;
      if (path.endsWith("coreBundle.js") && source.match(jsonRequirePattern)?.length !== 2)
        throw new Error(
          `Expected 2 matches of jsonRequirePattern in ${path}. Update the pattern for this playwright-core.`,
        );
      return { contents: source.replace(jsonRequirePattern, 'require("../$1.json")'), loader: "js" };
    });
  },
};

export function assertFileSize(path: string): void {
  const { size } = statSync(path);
  if (size > MAX_FILE_BYTES) throw new Error(`${path} has ${size} bytes, over MAX_FILE_BYTES=${MAX_FILE_BYTES}.`);
}

/** Writes one executable: for this machine, or for `options.target` with the Bun at `options.executablePath`. */
export async function compileExecutable(options: Bun.CompileBuildOptions): Promise<void> {
  const { outputs } = await Bun.build({
    entrypoints: ["bin/jev-bridge.ts"],
    plugins: [playwrightJsonPlugin],
    format: "esm",
    minify: true,
    bytecode: true,
    // Bytecode for every function adds 6 MB and does not shorten start-up. Depth 1 lengthens it by a third.
    bytecodeDepth: 2,
    splitting: true,
    compile: {
      ...options,
      // Without `aot` this removes only Bun's command-line tools, so a user's plugin has every API.
      trim: true,
      // By default the executable would load the working directory's .env and run its bunfig.toml.
      autoloadDotenv: false,
      autoloadBunfig: false,
      // Lets a user's plugin import its own packages.
      autoloadPackageJson: true,
    },
  });
  for (const { path, kind } of outputs) if (kind === "entry-point") assertFileSize(path);
}
