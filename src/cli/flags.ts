import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import type { Command, CommandFlag, Plugin } from "../runtime/index.ts";
import { suggestSpelling } from "../text/index.ts";
import { Failure } from "../util/index.ts";

export type Flags = Record<string, string | boolean | (string | boolean)[] | undefined>;

const GLOBAL_OPTIONS = {
  http: { type: "boolean" },
  plugins: { type: "string" },
  config: { type: "string" },
  "env-file": { type: "string" },
  json: { type: "boolean" },
  write: { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean" },
} as const;

export const getFlagValues = (flags: Flags, name: string): string[] =>
  [flags[name]].flat().filter((value) => typeof value === "string");

export const createUsageFailure = (message: string): Failure =>
  new Failure("invalid_arguments", message, { hint: "See jev-bridge --help." });

/** Two commands may declare one name differently, so the last of `commands` wins. */
function createOptions(plugins: Plugin[], commands: Command[]): ParseArgsOptionsConfig {
  const declared: Record<string, CommandFlag> = Object.assign(
    {},
    ...[...plugins, ...commands].map(({ flags }) => flags),
  );
  const entries = Object.entries(declared).map(([name, { value, multiple = false }]) => [
    name,
    { type: value ? "string" : "boolean", multiple },
  ]);
  return { ...Object.fromEntries(entries), ...GLOBAL_OPTIONS };
}

/** The first operand. */
export const findCommandName = (args: string[], plugins: Plugin[], commands: Command[]): string | undefined =>
  parseArgs({ args, options: createOptions(plugins, commands), strict: false }).positionals[0];

export function parseFlags(
  args: string[],
  plugins: Plugin[],
  command: Command,
): { values: Flags; positionals: string[] } {
  const options = createOptions(plugins, [command]);
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    const [problem = ""] = (error instanceof Error ? error.message : String(error)).split(". ");
    const unknownFlag = /^Unknown option '([^'=]+)/.exec(problem)?.[1];
    const validFlags = Object.keys(options).map((name) => `--${name}`);
    throw createUsageFailure(`${problem}.${unknownFlag ? suggestSpelling(unknownFlag, validFlags) : ""}`);
  }
}

export type EarlyFlags = ReturnType<typeof parseEarlyFlags>;

/** The flags that locate plugins. The others can be validated only once the plugin files have loaded. */
export function parseEarlyFlags(args: string[]) {
  const { values } = parseArgs({ args, options: GLOBAL_OPTIONS, strict: false });
  return {
    help: values.help === true,
    version: values.version === true,
    config: getFlagValues(values, "config")[0],
    envFile: getFlagValues(values, "env-file")[0],
    plugins: getFlagValues(values, "plugins")[0],
  };
}
