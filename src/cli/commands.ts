/** The commands that call a tool: `run`, and those that plugins declare. */
import type { Command, CommandArguments, Plugin, RunTarget, Settings, ToolCall } from "../runtime/index.ts";
import { suggestSpelling } from "../text/index.ts";
import { Failure, quoteText } from "../util/index.ts";
import { readText } from "./config-file.ts";
import { createUsageFailure, type Flags, getFlagValues } from "./flags.ts";
import { createRunCommand, listRunTargets } from "./run.ts";

const BUILT_IN_COMMANDS = ["doctor", "setup"];

function addTargetFlags(command: Command, runTargets: RunTarget[]): Command {
  const targets = runTargets.filter(({ createTargetInput }) => createTargetInput);
  const targetFlags = targets.flatMap(({ flags, selectors }) =>
    Object.entries(flags).filter(([name]) => selectors?.includes(name)),
  );
  return {
    ...command,
    flags: { ...command.flags, ...Object.fromEntries(targetFlags) },
    async createCall(args) {
      const { tool, input } = await command.createCall(args);
      const selected = targets.find(({ selectors }) => selectors?.some(args.hasFlag));
      return { tool, input: { ...input, ...selected?.createTargetInput?.(args) } };
    },
  };
}

export function listCommands(plugins: Plugin[]): Command[] {
  const targets = listRunTargets(plugins);
  const commands = [createRunCommand(targets)];
  for (const { name: pluginName, commands: declared = [] } of plugins) {
    for (const command of declared) {
      if (BUILT_IN_COMMANDS.includes(command.name) || commands.some(({ name }) => name === command.name))
        throw new Failure("invalid_settings", `The plugin ${pluginName} has a command ${command.name}, which exists.`, {
          hint: "Rename yours.",
        });
      commands.push(command.takesTargets ? addTargetFlags(command, targets) : command);
    }
  }
  return commands;
}

export function assertKnownCommand(name: string | undefined, commands: Command[]): void {
  const names = [...commands.map((command) => command.name), ...BUILT_IN_COMMANDS];
  if (name !== undefined && !names.includes(name))
    throw createUsageFailure(`There is no command ${quoteText(name)}.${suggestSpelling(name, names)}`);
}

export const formatUsage = ({ name, operands = [] }: Command): string => ["jev-bridge", name, ...operands].join(" ");

function assertOperandCount(command: Command, operands: string[]): void {
  const { operands: declared = [] } = command;
  const usage = `Write: ${formatUsage(command)}`;
  if (operands.length < declared.filter((operand) => !operand.startsWith("[")).length) throw createUsageFailure(usage);
  const extra = operands[declared.length];
  if (extra === undefined || declared.some((operand) => operand.includes("..."))) return;
  const quoted = /^"<(.+)>"$/.exec(declared[0] ?? "")?.[1];
  throw createUsageFailure(
    `Unexpected ${quoteText(extra)}. ${quoted ? `Put the ${quoted} between quotation marks.` : usage}`,
  );
}

export interface Invocation {
  command: Command;
  args: CommandArguments;
  toolCall: ToolCall;
}

/** Converts a command line to a tool call. The command may add to `settings`. */
export async function createInvocation(
  command: Command,
  operands: string[],
  flags: Flags,
  settings: Settings,
): Promise<Invocation> {
  assertOperandCount(command, operands);
  const args: CommandArguments = {
    operands,
    settings,
    hasFlag: (name) => flags[name] !== undefined,
    getValue: (name) => getFlagValues(flags, name)[0],
    getValues: (name) => getFlagValues(flags, name),
    getPairs: (name, separator) =>
      getFlagValues(flags, name).map((value) => {
        const index = value.indexOf(separator);
        if (index < 1) throw createUsageFailure(`Write --${name} ${command.flags?.[name]?.value}.`);
        return [value.slice(0, index), value.slice(index + separator.length)];
      }),
    readSecretFile: async (path) =>
      (path === "-" ? await Bun.stdin.text() : await readText(path, "the secret file")).replace(/\r?\n$/, ""),
  };
  const { tool, input } = await command.createCall(args);
  // A strict schema rejects an unknown key even if its value is undefined.
  const definedEntries = Object.entries(input).filter(([, value]) => value !== undefined);
  return { command, args, toolCall: { tool, input: Object.fromEntries(definedEntries) } };
}
