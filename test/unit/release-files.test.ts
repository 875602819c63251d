import { expect, test } from "bun:test";
import { readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { getMcpConfigForManifest, unpackExtension } from "@anthropic-ai/mcpb";
import { assertFileSize } from "../../scripts/compile.ts";
import { packBundle } from "../../scripts/release/bundle.ts";
import { createRegistryEntry } from "../../scripts/release/registry-entry.ts";
import { TARGETS } from "../../scripts/release/targets.ts";
import { createFileTree } from "../support/temp-directory.ts";

test.each(Object.keys(TARGETS))("the %s bundle starts its executable with an empty key by default", async (target) => {
  using directory = createFileTree({ executable: "contents" });
  const [mcpbPath, outputDir] = ["bundle.mcpb", "unpacked"].map((name) => join(directory.path, name));
  await packBundle(target, join(directory.path, "executable"), mcpbPath);
  await unpackExtension({ mcpbPath, outputDir, silent: true });
  const manifest = await Bun.file(join(outputDir, "manifest.json")).json();
  const options = { manifest, extensionPath: outputDir, systemDirs: {}, userConfig: {}, pathSeparator: "/" };
  const { command, env } = await getMcpConfigForManifest(options);
  expect(env).toEqual({ TYPESAFE_API_KEY: "" });
  expect([readFileSync(command, "utf8"), statSync(command).mode & 0o100]).toEqual(["contents", 0o100]);
  expect(command.endsWith(".exe")).toBe(manifest.compatibility.platforms[0] === "win32");
});

test("server.json lists only the bundles, within the registry's limits", () => {
  const entry = createRegistryEntry("some-owner/bridge", { "a.exe": "1", "a.mcpb": "2" });
  expect(entry.name).toBe("io.github.some-owner/jev-bridge");
  expect(entry.description.length).toBeLessThanOrEqual(100);
  const identifier = `https://github.com/some-owner/bridge/releases/download/v${entry.version}/a.mcpb`;
  expect(entry.packages).toMatchObject([{ registryType: "mcpb", identifier, fileSha256: "2" }]);
  expect(() => createRegistryEntry("bridge", {})).toThrow("owner/name");
});

test("a file over 125 MB fails the build", () => {
  using directory = createFileTree({ executable: "" });
  const path = join(directory.path, "executable");
  truncateSync(path, 125_000_001);
  expect(() => assertFileSize(path)).toThrow("125000001 bytes");
});
