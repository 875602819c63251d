/** Runs at build time. A macro may not call `Bun.build`, so the bundler runs as a subprocess. */
export function buildClientAsset(fileName: string): string {
  const entryPath = Bun.fileURLToPath(new URL(`client/${fileName}`, import.meta.url));
  const result = Bun.spawnSync([process.execPath, "build", entryPath, "--target=browser", "--production"]);
  if (!result.success) throw new Error(result.stderr.toString());
  const asset = result.stdout.toString();
  if (/<\/(?:script|style)|<!--/i.test(asset)) throw new Error(`The bundle of ${fileName} cannot be inlined in HTML.`);
  return asset;
}
