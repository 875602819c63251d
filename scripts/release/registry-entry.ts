import { description, name, version } from "../../package.json";

/** The MCP registry's `server.json`. `repository` is GitHub's `owner/name`, and `checksums` maps file names to SHA-256. */
export function createRegistryEntry(repository: string, checksums: Record<string, string>) {
  const owner = /^([\w-]+)\/[\w.-]+$/.exec(repository)?.[1];
  if (!owner) throw new Error(`Expected GITHUB_REPOSITORY to be owner/name, but it is "${repository}".`);
  const url = `https://github.com/${repository}`;
  return {
    $schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
    name: `io.github.${owner}/${name}`,
    description,
    version,
    repository: { url, source: "github" },
    packages: Object.entries(checksums)
      .filter(([fileName]) => fileName.endsWith(".mcpb"))
      .map(([fileName, fileSha256]) => ({
        registryType: "mcpb",
        identifier: `${url}/releases/download/v${version}/${fileName}`,
        version,
        fileSha256,
        transport: { type: "stdio" },
      })),
  };
}
