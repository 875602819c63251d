import type { Command, CommandFlag, Plugin } from "../runtime/index.ts";
import { formatUsage, listCommands } from "./commands.ts";
import { COMMON_RUN_FLAGS, listRunTargets } from "./run.ts";

const USAGE = `Usage
  jev-bridge                      Serve MCP over stdio
  jev-bridge --http               Serve /mcp, /health and the plugins' pages on HOST:PORT (127.0.0.1:8080)
  jev-bridge doctor               Check each plugin's outside system, and say how to fix it
  jev-bridge setup                Find the installed MCP hosts, and offer to add the bridge to them
  jev-bridge setup <host>         Print the configuration for claude-desktop, claude-code, codex, cursor or vscode
  jev-bridge setup <host> --write Merge it into the host's file, with a backup
  jev-bridge setup <host> --http  Either, with the URL and token of HTTP mode`;

const FLAGS = `Flags
  --plugins a,b                     Plugins to load, and your own .ts or .js files (default: all that are not opt-in)
  --config FILE                     Settings (default: jev-bridge.toml beside the executable, or in JEV_BRIDGE_HOME)
  --env-file FILE                   Read variables from a file
  --json                            Print a command's result as JSON, as it is when piped
  -h, --help                        Show this, or one command's flags
  --version                         Show the version`;

const GLOBAL_VARIABLES = {
  JEV_BRIDGE_HOME: "The directory for jev-bridge.toml and stored state",
  JEV_BRIDGE_LOG: "error, warn (default), info or debug; written to stderr",
  JEV_BROWSER_AUTH_TOKEN: "The token for --http; required off loopback, and generated otherwise",
};

const EXIT_CODES = `Exit codes: 0 it ran (a task's status is in its JSON), 1 it or a check failed, or the command line is wrong,
2 a setting was refused.`;

const formatSection = (title: string, rows: [string, string][], labelWidth = 34): string[] =>
  rows.length > 0
    ? [[title, ...rows.map(([label, text]) => `  ${label.padEnd(labelWidth)}${text}`.trimEnd())].join("\n")]
    : [];

const formatFlagSection = (title: string, flags: Record<string, CommandFlag> = {}): string[] =>
  formatSection(
    title,
    Object.entries(flags).map(([name, { value = "", help }]) => [`--${name} ${value}`, help]),
  );

function formatCommandFlags({ name, flags }: Command, plugins: Plugin[]): string[] {
  if (name !== "run") return formatFlagSection(`Flags for ${name}`, flags);
  const targets = listRunTargets(plugins);
  const selectable = targets.filter(({ selectors }) => selectors);
  const selectors = selectable.flatMap((target) => target.selectors?.map((flag) => `--${flag}`)).join(", ");
  return [
    ...formatFlagSection(
      "Flags for run",
      Object.assign({}, ...selectable.map((target) => target.flags), COMMON_RUN_FLAGS),
    ),
    ...formatFlagSection(
      `Flags for run without ${selectors} (it then needs a url)`,
      targets.find((target) => !target.selectors)?.flags,
    ),
  ];
}

function formatCommandList(title: string, commands: Command[]): string[] {
  const rows = commands.map((command): [string, string] => [formatUsage(command), command.help]);
  return formatSection(title, rows, Math.max(...rows.map(([usage]) => usage.length)) + 2);
}

export const formatCommandHelp = (command: Command, plugins: Plugin[]): string =>
  [...formatCommandList("Usage", [command]), ...formatCommandFlags(command, plugins), FLAGS, EXIT_CODES].join("\n\n");

/** The plugin's variables, wrapped so that they continue under the first one. */
function formatVariableRow({ name, optIn, variables = {} }: Plugin): [string, string] {
  const names = [...(optIn ? ["(opt-in)"] : []), ...Object.values(variables).flatMap(([first]) => first ?? [])];
  return [name, names.join(" ").replace(/(.{1,104})(?: |$)/g, `$1\n${" ".repeat(14)}`)];
}

export function formatHelp(allPlugins: Plugin[], description: string): string {
  const plugins = allPlugins.filter(({ internal }) => !internal);
  const commands = listCommands(allPlugins);
  const otherVariables = Object.assign({}, ...plugins.map(({ variableHelp }) => variableHelp), GLOBAL_VARIABLES);
  return [
    `jev-bridge: ${description}`,
    USAGE,
    ...formatCommandList("Commands (the result on stdout, progress on stderr)", commands),
    FLAGS,
    ...commands.flatMap((command) => formatCommandFlags(command, plugins)),
    ...plugins.flatMap(({ name, flags }) => formatFlagSection(`Flags of the ${name} plugin`, flags)),
    ...formatSection("Plugins, and the variables that they read", plugins.map(formatVariableRow), 12),
    ...formatSection("Other variables", Object.entries(otherVariables)),
    EXIT_CODES,
  ].join("\n\n");
}
