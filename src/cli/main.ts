import type { Plugin, PluginHost } from "../runtime/index.ts";
import { loadHttp, serveStdio } from "../server/index.ts";
import { loadHost } from "../tools/index.ts";
import { BACKGROUND_CALL, Failure, finishesWithin, ignoreError, log, TIMEOUTS } from "../util/index.ts";
import { assertKnownCommand, createInvocation, listCommands } from "./commands.ts";
import { createUsageFailure, findCommandName, parseEarlyFlags, parseFlags } from "./flags.ts";
import { formatCommandHelp, formatHelp } from "./help.ts";
import { createRunCommand, listRunTargets } from "./run.ts";
import { type Library, readSources, resolveSettings } from "./settings.ts";

const INTERRUPTED_EXIT_CODE = 130;
const TERMINAL_NOTICE =
  "jev-bridge is waiting for an MCP host on standard input. Press Ctrl+C to exit.\nRun jev-bridge setup to add it to a host, or jev-bridge --help for its commands.\n";

interface PackageInfo {
  version: string;
  description: string;
}

let host: PluginHost | undefined;
/** A signal is the normal way to stop a server, but it interrupts a command. */
let signalExitCode = 0;

async function exitProcess(code: number): Promise<never> {
  if (host) await finishesWithin(host.close().catch(ignoreError("close host")), TIMEOUTS.graceMs, BACKGROUND_CALL);
  process.exit(code);
}

function findCommand(argv: string[], plugins: Plugin[]) {
  const commands = listCommands(plugins);
  const name = findCommandName(argv, plugins, commands);
  const command = commands.find((candidate) => candidate.name === name);
  // Existing MCP host configurations separate two groups of flags with `--`.
  return { commands, command, args: command ? argv : argv.filter((argument) => argument !== "--") };
}

async function runCommand(argv: string[], library: Library, { version, description }: PackageInfo): Promise<number> {
  const earlyFlags = parseEarlyFlags(findCommand(argv, library.builtIn).args);
  if (earlyFlags.help || earlyFlags.version) {
    const plugins =
      earlyFlags.help && earlyFlags.plugins ? (await readSources(earlyFlags, library)).available : library.builtIn;
    const { command } = findCommand(argv, plugins);
    const help = command ? formatCommandHelp(command, plugins) : formatHelp(plugins, description);
    console.log(earlyFlags.help ? help : version);
    return 0;
  }
  // Standard output is reserved for the protocol or the result, whatever a library or a plugin logs.
  console.log = console.info = console.debug = console.error;
  const sources = await readSources(earlyFlags, library);
  const { commands, command, args } = findCommand(argv, sources.available);
  // The flags of a misspelled command would be reported as unknown.
  if (!args[0]?.startsWith("-")) assertKnownCommand(args[0], commands);
  if (command) signalExitCode = INTERRUPTED_EXIT_CODE;
  // Without a command, the flags of `run` are accepted: some have the same name as a plugin's setting flag.
  const flagOwner = command ?? createRunCommand(listRunTargets(sources.available));
  const { values: flags, positionals } = parseFlags(args, sources.available, flagOwner);
  const [name, ...operands] = positionals;
  assertKnownCommand(name, commands);
  if (flags.write && name !== "setup") throw createUsageFailure("--write is a flag of setup.");
  const settingFlags = Object.fromEntries(Object.entries(flags).filter(([flag]) => !command?.flags?.[flag]));
  const { settings, http } = resolveSettings(settingFlags, sources);
  const invocation = command && (await createInvocation(command, operands, flags, settings));
  host = loadHost(sources.available, settings);
  if (http.auth_token) host.secrets.add(http.auth_token, true);
  log.info("start", { version, platform: `${process.platform}-${process.arch}`, plugins: host.plugins.join() });
  if (invocation) return (await import("./output.ts")).runInvocation(host, invocation, commands);
  if (name === "doctor") return (await import("./doctor.ts")).runDoctor(host, version, sources.config.path);
  if (name === "setup") {
    const context = { pluginHost: host, settings, http, builtIn: library.builtIn, available: sources.available };
    return (await import("./setup/index.ts")).runSetup(operands, flags, context);
  }
  if (http.transport === "stdio" && process.stdin.isTTY) process.stderr.write(TERMINAL_NOTICE);
  if (http.transport === "stdio") return serveStdio(host, version).then(() => 0);
  console.error((await loadHttp()).serveHttp(host, version, http));
  return new Promise(() => {});
}

/** Prints the error, and returns its exit code. */
function reportError(error: unknown): number {
  const { message, hint = "", code } = Failure.from(error);
  const text = `jev-bridge: ${message} ${hint}`;
  console.error(host?.secrets.redact(text) ?? text);
  return code === "invalid_settings" ? 2 : 1;
}

export async function main(args: string[], library: Library, packageInfo: PackageInfo): Promise<never> {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => exitProcess(signalExitCode));
  // An unhandled rejection in one session must not end the others.
  process.on("unhandledRejection", reportError);
  return exitProcess(await runCommand(args, library, packageInfo).catch(reportError));
}
