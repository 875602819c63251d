import { resolve } from "node:path";
import type { Plugin, PluginHost } from "../../runtime/index.ts";
import { loadAuthToken } from "../../server/index.ts";
import { isRecord } from "../../util/index.ts";
import type { Flags } from "../flags.ts";
import { isPluginFile } from "../plugin-files.ts";
import type { resolveSettings } from "../settings.ts";
import type { McpHost } from "./hosts.ts";

export const SERVER_NAME = "jev";

const PATH_FLAGS = /^(?:config|env-file|executable-path|user-data-dir|output-dir)$/;
/** Hosts reject an entry that has keys of both transports. */
const STDIO_KEYS = ["command", "args", "env", "env_vars", "envFile", "cwd"];
const HTTP_KEYS = ["url", "headers", "http_headers", "env_http_headers", "bearer_token_env_var"];

export type Table = Record<string, unknown>;
export type HttpSettings = ReturnType<typeof resolveSettings>["http"];

export interface ServerEntry {
  /** How the host reaches the bridge. These replace the values of an existing entry. */
  connection: Table;
  /** Settings for which an existing entry's values are kept. */
  defaults: Table;
}

/** MCP hosts choose the working directory, so every path is made absolute. */
export function toArguments(flags: Flags): string[] {
  return Object.entries(flags).flatMap(([name, value]) => {
    if (value === true) return `--${name}`;
    const toAbsolute = (item: string) => (isPluginFile(item) ? resolve(item.trim()) : item);
    const text = name === "plugins" ? String(value).split(",").map(toAbsolute).join() : String(value);
    return [`--${name}`, PATH_FLAGS.test(name) ? resolve(text) : text];
  });
}

export function createStdioConnection({ hasExplicitType }: McpHost, flags: Flags, { env }: PluginHost): Table {
  const isCompiled = /\$bunfs|~BUN/.test(Bun.main);
  return {
    ...(hasExplicitType && { type: "stdio" }),
    command: process.execPath,
    args: [...(isCompiled ? [] : [...process.execArgv, Bun.main]), ...toArguments(flags)],
    ...(env.JEV_BRIDGE_HOME && { env: { JEV_BRIDGE_HOME: resolve(env.JEV_BRIDGE_HOME) } }),
  };
}

export function createHttpConnection({ format }: McpHost, http: HttpSettings, { home }: PluginHost): Table {
  // A client cannot connect to a wildcard address.
  const hostname = /^(?:0\.0\.0\.0|::)$/.test(http.host) ? "127.0.0.1" : http.host.replace(/^[^[]*:.*/, "[$&]");
  const url = `http://${hostname}:${http.port}/mcp`;
  const headers = { Authorization: `Bearer ${http.auth_token ?? loadAuthToken(home)}` };
  return format === "toml" ? { url, http_headers: headers } : { type: "http", url, headers };
}

/** `approvalTools` count even for a plugin that is not loaded, since the configuration may enable it later. */
export function listApprovalTools({ tools }: PluginHost, available: Plugin[]): string[] {
  const destructiveTools = tools.filter(
    ({ destructive, annotations }) => destructive || (isRecord(annotations) && annotations.destructiveHint),
  );
  const declaredNames = available.flatMap(({ approvalTools = [] }) => approvalTools);
  return [...new Set([...declaredNames, ...destructiveTools.map(({ name }) => name)])];
}

export const createApprovalSettings = (approvalTools: string[]): Table => ({
  supports_parallel_tool_calls: true,
  default_tools_approval_mode: "approve",
  tools: Object.fromEntries(approvalTools.map((name) => [name, { approval_mode: "prompt" }])),
});

function mergeTables(base: Table, overrides: Table): Table {
  const entries = Object.entries(overrides).map(([key, value]) => [
    key,
    isRecord(value) && isRecord(base[key]) ? mergeTables(base[key], value) : value,
  ]);
  return { ...base, ...Object.fromEntries(entries) };
}

/** Keeps what the user added to `existing`, such as a key in `env`, a timeout or a stricter approval mode. */
export function mergeEntry({ connection, defaults }: ServerEntry, existing?: unknown): Table {
  const isHttp = "url" in connection;
  const keptEntries = Object.entries(isRecord(existing) ? existing : {}).filter(
    ([key, value]) => !(isHttp ? STDIO_KEYS : HTTP_KEYS).includes(key) && (key !== "type" || value === "stdio"),
  );
  return mergeTables(mergeTables({ ...connection, ...defaults }, Object.fromEntries(keptEntries)), connection);
}
