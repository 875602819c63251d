/** Runs at build time. A macro may not call `Bun.build`, so the bundler runs as a subprocess. */
export function buildInjectedBundle(): string {
  const entryPath = Bun.fileURLToPath(new URL("../injected/main.ts", import.meta.url));
  const result = Bun.spawnSync([process.execPath, "build", entryPath, "--target=browser", "--format=iife", "--minify"]);
  if (!result.success) throw new Error(result.stderr.toString());
  // One non-ASCII character would make the renderer decode, store and hash the whole source as UTF-16.
  const escapeCodeUnit = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return result.stdout.toString().replace(/[\u0080-\uffff]/g, escapeCodeUnit);
}
