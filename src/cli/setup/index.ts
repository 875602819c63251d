import { createInterface } from "node:readline";
import { getEnabledNames, type Plugin, type PluginHost, type Settings } from "../../runtime/index.ts";
import { suggestSpelling } from "../../text/index.ts";
import { Failure } from "../../util/index.ts";
import { createUsageFailure, type Flags, getFlagValues } from "../flags.ts";
import { isPluginFile } from "../plugin-files.ts";
import { findAbsentSystems } from "./absent-systems.ts";
import { formatConfig } from "./config-formats.ts";
import { writeConfig } from "./config-writer.ts";
import { isInstalled, MCP_HOSTS, type McpHost } from "./hosts.ts";
import {
  createApprovalSettings,
  createHttpConnection,
  createStdioConnection,
  type HttpSettings,
  listApprovalTools,
  type ServerEntry,
  toArguments,
} from "./server-entry.ts";

const HOST_NAMES = MCP_HOSTS.map(({ name }) => name);

export interface SetupContext {
  pluginHost: PluginHost;
  settings: Settings;
  http: HttpSettings;
  builtIn: Plugin[];
  /** The built-in plugins and those of the user's files. */
  available: Plugin[];
}

const printLines = (...lines: string[]) => Bun.write(Bun.stdout, `${lines.join("\n")}\n`);

function findHost(operands: string[]): McpHost {
  const input = operands.join("-").toLowerCase();
  const host = MCP_HOSTS.find(({ name }) => name.replace("-", "") === input.replace(/[-_ ]/g, ""));
  if (host) return host;
  throw createUsageFailure(`Write: jev-bridge setup ${HOST_NAMES.join("|")}.${suggestSpelling(input, HOST_NAMES)}`);
}

/** No API key is ever part of an entry. */
function createEntry(host: McpHost, flags: Flags, { pluginHost, http, available }: SetupContext): ServerEntry {
  const isHttp = http.transport === "http";
  if (isHttp && host.isStdioOnly)
    throw createUsageFailure(`The configuration file of ${host.name} takes only stdio servers. Omit --http.`);
  return {
    connection: isHttp ? createHttpConnection(host, http, pluginHost) : createStdioConnection(host, flags, pluginHost),
    defaults: host.hasApprovalSettings ? createApprovalSettings(listApprovalTools(pluginHost, available)) : {},
  };
}

const describeApprovals = (host: McpHost, { pluginHost, available }: SetupContext): string[] =>
  host.hasApprovalSettings
    ? [
        `These settings let ${host.title} run the bridge's tools in parallel and without asking for approval.`,
        `It still asks before ${listApprovalTools(pluginHost, available).join(", ")}.`,
        "Approval settings that your entry already has are kept.",
      ]
    : [];

const describeCredentials = ({ http }: SetupContext): string =>
  http.transport === "http"
    ? "Start the bridge with jev-bridge --http. The token controls your browsers, so keep the file out of version control."
    : "Hosts do not pass on your shell's variables: put an API key in jev-bridge.toml or an --env-file.";

async function printConfig(host: McpHost, flags: Flags, context: SetupContext): Promise<number> {
  await Bun.write(Bun.stdout, formatConfig(host, createEntry(host, flags, context)));
  const paths = host.findConfigPaths(context.pluginHost.env, process.platform).join(" and ");
  const instruction = `Add --write to merge this into ${paths}. Then restart ${host.title}.`;
  process.stderr.write(
    `${[instruction, ...describeApprovals(host, context), describeCredentials(context)].join("\n")}\n`,
  );
  return 0;
}

/** A file that cannot be changed does not stop the others. Returns the exit code. */
async function registerWithHosts(hosts: McpHost[], flags: Flags, context: SetupContext): Promise<number> {
  const { env } = context.pluginHost;
  const registeredTitles = new Set<string>();
  let exitCode = 0;
  for (const host of hosts) {
    const entry = createEntry(host, flags, context);
    const notes = isInstalled(host, env)
      ? []
      : [`${host.title} was not found, and will read this once it is installed.`];
    for (const path of host.findConfigPaths(env, process.platform)) {
      try {
        const report = [...writeConfig(host, path, entry), ...describeApprovals(host, context), ...notes];
        await printLines(host.title, ...report.map((line) => `  ${line}`));
        registeredTitles.add(host.title);
      } catch (error) {
        const { message, hint } = Failure.from(error);
        console.error(`jev-bridge: ${message} ${hint}`);
        exitCode = 1;
      }
    }
  }
  if (registeredTitles.size === 0) return exitCode;
  const locationNote = `The entry starts ${process.execPath}, so run setup again if you move that file.`;
  await printLines(
    "",
    `Quit ${new Intl.ListFormat("en").format(registeredTitles)} completely, and start again.`,
    ...(context.http.transport === "http" ? [] : [locationNote]),
    describeCredentials(context),
  );
  return exitCode;
}

/** The end of input is a no, so that nothing is written without an answer. */
async function askYesOrNo(lines: AsyncIterator<string>, question: string, defaultAnswer: boolean): Promise<boolean> {
  for (;;) {
    await Bun.write(Bun.stdout, `${question} ${defaultAnswer ? "[Y/n]" : "[y/N]"} `);
    const { value, done } = await lines.next();
    if (done) return false;
    const answer = value.trim();
    if (answer === "") return defaultAnswer;
    if (/^(?:y|yes|n|no)$/i.test(answer)) return /^y/i.test(answer);
  }
}

const formatCommand = (flags: Flags) =>
  ["jev-bridge setup --write", ...toArguments(flags).map((text) => (/[\s,]/.test(text) ? `"${text}"` : text))].join(
    " ",
  );

/** Finds the installed hosts. It asks on a terminal; elsewhere it writes only with `shouldWrite`. */
async function setUpInstalledHosts(flags: Flags, shouldWrite: boolean, context: SetupContext): Promise<number> {
  const { pluginHost, settings, builtIn, http } = context;
  const isHttp = http.transport === "http";
  const hosts = MCP_HOSTS.filter((host) => isInstalled(host, pluginHost.env) && !(isHttp && host.isStdioOnly));
  if (hosts.length === 0) {
    throw new Failure("not_found", "No MCP host was found for this user.", {
      hint: `Install one and open it once, or name one: jev-bridge setup ${HOST_NAMES.join("|")} --write`,
    });
  }
  const enabledNames = getEnabledNames(builtIn, settings);
  const enabled = builtIn.filter(({ name, internal }) => !internal && enabledNames.includes(name));
  // In HTTP mode, the plugins are chosen where the bridge is started.
  const absentSystems = isHttp ? [] : await findAbsentSystems(pluginHost, enabled);
  function omitPlugins(omittedNames: string[]): Flags {
    if (omittedNames.length === 0) return flags;
    const pluginFiles = getFlagValues(flags, "plugins").flatMap((list) => list.split(",").filter(isPluginFile));
    const names = enabled.map(({ name }) => name).filter((name) => !omittedNames.includes(name));
    return { ...flags, plugins: [...names, ...pluginFiles].join() };
  }
  const offerLines =
    absentSystems.length === 0
      ? []
      : [
          "",
          ...absentSystems.map(
            ({ reason, pluginNames }) => `${reason} Plugins that need it: ${pluginNames.join(", ")}.`,
          ),
          "If you do not use these, leave their plugins out, which shortens the host's tool list:",
          `  ${formatCommand(omitPlugins(absentSystems.flatMap(({ pluginNames }) => pluginNames)))}`,
        ];

  if (shouldWrite) {
    const exitCode = await registerWithHosts(hosts, flags, context);
    await printLines(...offerLines);
    return exitCode;
  }
  const describeHost = (host: McpHost) =>
    `Found ${host.title} (${host.name}): ${host.findConfigPaths(pluginHost.env, process.platform).join(", ")}`;
  await printLines(...hosts.map(describeHost), "");
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    await printLines(
      "Nothing was changed. To add the bridge to these hosts:",
      `  ${formatCommand(flags)}`,
      ...offerLines,
    );
    return 0;
  }

  using reader = createInterface({ input: process.stdin, terminal: false });
  const lines = reader[Symbol.asyncIterator]();
  const selectedHosts = [];
  for (const host of hosts)
    if (await askYesOrNo(lines, `Add the bridge to ${host.title}?`, true)) selectedHosts.push(host);
  if (selectedHosts.length === 0) return printLines("Nothing was changed.").then(() => 0);
  const omittedNames = [];
  for (const { reason, pluginNames } of absentSystems) {
    const question = `\n${reason}\nIf you never use it, leave out ${pluginNames.join(", ")}?`;
    // A system may be merely closed, so its plugins stay by default.
    if (await askYesOrNo(lines, question, false)) omittedNames.push(...pluginNames);
  }
  await printLines("");
  return registerWithHosts(selectedHosts, omitPlugins(omittedNames), context);
}

/** Prints or writes the hosts' configuration, with the flags that this command was given. Returns the exit code. */
export function runSetup(operands: string[], { write, json: _json, ...flags }: Flags, context: SetupContext) {
  if (operands.length === 0) return setUpInstalledHosts(flags, write === true, context);
  const host = findHost(operands);
  return write ? registerWithHosts([host], flags, context) : printConfig(host, flags, context);
}
