import * as v from "valibot";
import type { Reply } from "../core/index.ts";
import type { Settings } from "./settings.ts";

export interface CommandFlag {
  /** The value's placeholder in `--help`. A boolean flag has none. */
  value?: string;
  multiple?: boolean;
  help: string;
}

/** The parsed command line. Values are strings, which a tool's schema coerces to numbers. */
export interface CommandArguments {
  operands: string[];
  /** The settings that the plugins will load with. A command may add what no tool argument may set. */
  settings: Settings;
  hasFlag(name: string): boolean;
  getValue(name: string): string | undefined;
  /** The values of a repeatable flag, in order. */
  getValues(name: string): string[];
  /** The values of a flag, each split at the first `separator`. */
  getPairs(name: string, separator: string): [string, string][];
  /** Reads a file, or stdin for `-`, without its final line break. */
  readSecretFile(path: string): Promise<string>;
}

/** A part of a result on a terminal. The command line removes control characters, and does the styling and layout. */
export type OutputBlock =
  | string
  | { heading: string }
  /** Secondary text, dimmed. */
  | { note: string }
  /** Page text, indented. */
  | { quote: string }
  /** Cells are truncated to fit the terminal's width. */
  | { columns: string[]; rows: unknown[][] }
  | undefined;

/** `jev-bridge NAME operands --flags`: one tool call, whose task is awaited and whose cursors are followed. */
export interface Command {
  name: string;
  /** As in `--help`, such as `['"<question>"', "[url...]"]`. Brackets mark an optional operand, and `...` a list. */
  operands?: string[];
  help: string;
  flags?: Record<string, CommandFlag>;
  /** Adds the flags that select a task's targets, and merges their arguments into the tool's input. */
  takesTargets?: boolean;
  /** A reply's hint that names this tool is printed with the command's name instead. */
  replacesTool?: string;
  createCall(args: CommandArguments): ToolCall | Promise<ToolCall>;
  /** The result on a terminal. It is not called for a plain error. Default: the JSON. */
  render?(data: Reply["data"], args: CommandArguments): OutputBlock[];
}

export interface ToolCall {
  tool: string;
  input: object;
}

/** Creates a `Command.render` that reads the reply's fields through `schema`. A reply that does not match prints as JSON. */
export const createRenderer =
  <S extends v.GenericSchema>(schema: S, render: (data: v.InferOutput<S>) => OutputBlock[]) =>
  (data: Reply["data"]): OutputBlock[] => {
    const parsed = v.safeParse(schema, data);
    return parsed.success ? render(parsed.output) : [JSON.stringify(data, undefined, 2)];
  };

export type RunArguments = CommandArguments & { goal: string };

/** Lets `jev-bridge run` call one of a plugin's task tools. */
export interface RunTarget {
  tool: string;
  /** The flags that select this target. The target without any is the default, and needs a URL. */
  selectors?: string[];
  flags: Record<string, CommandFlag>;
  /** The tool's arguments, besides `start_url`, `max_steps`, `max_seconds`, `values` and those of `createTargetInput`. */
  createInput(args: RunArguments): object | Promise<object>;
  /** The arguments that `selectors` stand for. If it is defined, every command with `takesTargets` has those flags. */
  createTargetInput?(args: CommandArguments): object;
}
