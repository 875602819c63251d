/** MCP bundles (.mcpb), which Claude Desktop installs when they are opened. */
import { chmodSync, cpSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packExtension } from "@anthropic-ai/mcpb";
import { description, license, name, version } from "../../package.json";
import { TARGETS, type Target } from "./targets.ts";

/** A variable that the host substitutes when it starts the server. */
const formatPlaceholder = (variable: string) => `\${${variable}}`;

export function createManifest(target: Target) {
  const { platform, extension } = TARGETS[target];
  const entryPoint = `server/${name}${extension}`;
  return {
    manifest_version: "0.3",
    name,
    version,
    description,
    license,
    author: { name: `The ${name} authors` },
    server: {
      type: "binary",
      entry_point: entryPoint,
      mcp_config: {
        command: `${formatPlaceholder("__dirname")}/${entryPoint}`,
        args: [],
        env: { TYPESAFE_API_KEY: formatPlaceholder("user_config.typesafe_api_key") },
      },
    },
    tools_generated: true,
    prompts_generated: true,
    compatibility: { platforms: [platform] },
    user_config: {
      typesafe_api_key: {
        type: "string",
        title: "Jev key (optional)",
        description: "A TypeSafe API key. Without one, rules and the assistant choose each step.",
        sensitive: true,
        required: false,
        // Without a default, the host passes the placeholder itself as the key.
        default: "",
      },
    },
  };
}

/** The official packer validates the manifest before it writes `outputPath`. */
export async function packBundle(target: Target, executablePath: string, outputPath: string): Promise<void> {
  using directory = mkdtempDisposableSync(join(tmpdir(), "jev-bridge-bundle-"));
  const manifest = createManifest(target);
  const entryPath = join(directory.path, manifest.server.entry_point);
  cpSync(executablePath, entryPath);
  chmodSync(entryPath, 0o755);
  cpSync(join(import.meta.dir, "../../LICENSE"), join(directory.path, "LICENSE"));
  writeFileSync(join(directory.path, "manifest.json"), JSON.stringify(manifest, null, 2));
  if (!(await packExtension({ extensionPath: directory.path, outputPath, silent: true })))
    throw new Error(`mcpb could not pack ${outputPath}.`);
}
