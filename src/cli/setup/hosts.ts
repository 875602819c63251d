import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { getUserDirectories, listRedirectedAppData, type Settings } from "../../runtime/index.ts";

type Env = Settings["env"];

export interface McpHost {
  name: string;
  title: string;
  format: "json" | "jsonc" | "toml";
  /** The table of servers in its configuration file. */
  serversKey: string;
  isStdioOnly?: boolean;
  /** Its entries state `type` for a stdio server too. */
  hasExplicitType?: boolean;
  /** By default it asks before each tool that is not read-only, and runs such tools one at a time. */
  hasApprovalSettings?: boolean;
  /** The files that it reads, which need not exist yet. */
  findConfigPaths(env: Env, platform: NodeJS.Platform): string[];
  /** Paths that show it to be installed. The default is the directories of its files. */
  listInstallPaths?(env: Env, platform: NodeJS.Platform): string[];
}

const CLAUDE_PACKAGE_PATTERN = /^(?:Anthropic\w*\.)?Claude\w*_/i;

/** The MSIX package reads its redirected copy of a file if there is one, and otherwise the file in %APPDATA%. */
function findClaudeDesktopPaths(env: Env, platform: NodeJS.Platform): string[] {
  const toConfigPath = (directory: string) => join(directory, "Claude", "claude_desktop_config.json");
  const { settings, localAppData } = getUserDirectories(env, platform);
  const sharedPath = toConfigPath(settings);
  const packages = platform === "win32" ? listRedirectedAppData(env, CLAUDE_PACKAGE_PATTERN) : [];
  // A new redirected copy would hide the servers in the shared file.
  const paths = packages
    .map(toConfigPath)
    .map((path) => (!existsSync(path) && existsSync(sharedPath) ? sharedPath : path));
  const hasUnpackagedInstall = packages.length === 0 || existsSync(join(localAppData, "AnthropicClaude"));
  return [...new Set(hasUnpackagedInstall ? [...paths, sharedPath] : paths)];
}

const getClaudeCodePath = (env: Env, platform: NodeJS.Platform) =>
  join(env.CLAUDE_CONFIG_DIR || getUserDirectories(env, platform).profile, ".claude.json");

function findVsCodePaths(env: Env, platform: NodeJS.Platform): string[] {
  const { settings } = getUserDirectories(env, platform);
  const editions = ["Code", "Code - Insiders"].filter((name) => existsSync(join(settings, name, "User")));
  return (editions.length > 0 ? editions : ["Code"]).map((name) => join(settings, name, "User", "mcp.json"));
}

export const MCP_HOSTS: McpHost[] = [
  {
    name: "claude-desktop",
    title: "Claude Desktop",
    format: "json",
    serversKey: "mcpServers",
    isStdioOnly: true,
    findConfigPaths: findClaudeDesktopPaths,
    listInstallPaths(env, platform) {
      const { settings, localAppData } = getUserDirectories(env, platform);
      if (platform !== "win32") return [join(settings, "Claude")];
      const packages = listRedirectedAppData(env, CLAUDE_PACKAGE_PATTERN).map((path) => join(path, "..", ".."));
      return [join(settings, "Claude"), join(localAppData, "AnthropicClaude"), ...packages];
    },
  },
  {
    name: "claude-code",
    title: "Claude Code",
    format: "json",
    serversKey: "mcpServers",
    findConfigPaths: (env, platform) => [getClaudeCodePath(env, platform)],
    listInstallPaths: (env, platform) => [
      getClaudeCodePath(env, platform),
      join(getUserDirectories(env, platform).profile, ".claude"),
    ],
  },
  {
    name: "codex",
    title: "Codex",
    format: "toml",
    serversKey: "mcp_servers",
    hasApprovalSettings: true,
    findConfigPaths: (env, platform) => [
      join(env.CODEX_HOME || join(getUserDirectories(env, platform).profile, ".codex"), "config.toml"),
    ],
  },
  {
    name: "cursor",
    title: "Cursor",
    format: "jsonc",
    serversKey: "mcpServers",
    findConfigPaths: (env, platform) => [join(getUserDirectories(env, platform).profile, ".cursor", "mcp.json")],
  },
  {
    name: "vscode",
    title: "VS Code",
    format: "jsonc",
    serversKey: "servers",
    hasExplicitType: true,
    findConfigPaths: findVsCodePaths,
  },
];

export const isInstalled = (host: McpHost, env: Env, platform = process.platform): boolean =>
  (host.listInstallPaths?.(env, platform) ?? host.findConfigPaths(env, platform).map((path) => dirname(path))).some(
    (path) => existsSync(path),
  );
