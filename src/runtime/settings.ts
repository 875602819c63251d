import * as v from "valibot";
import { suggestSpelling } from "../text/index.ts";
import { Failure } from "../util/index.ts";
import { coerceToSchema, explainIssue } from "./arguments.ts";
import { toInputJsonSchema } from "./tool-definition.ts";

type Tables = Record<string, Record<string, unknown> | undefined>;

/** Flags override variables, which override the file. */
export interface Settings {
  /** Default: every plugin that is not opt-in. */
  plugins?: string[];
  file?: Tables;
  env: Record<string, string | undefined>;
  flags?: Tables;
}

/** One table of the configuration. Each plugin is one. */
export interface ConfigTable<Schema extends v.GenericSchema = v.GenericSchema> {
  name: string;
  config?: Schema;
  variables?: Record<string, string[]>;
}

function createSettingFailure(table: ConfigTable, issue: v.BaseIssue<unknown>, keys: string[]): Failure {
  const variables = table.variables?.[String(issue.path?.[0].key)];
  const validNames =
    issue.expected === "never" ? keys : issue.type === "picklist" ? (issue.expected?.match(/[\w-]+/g) ?? []) : [];
  const suggestion =
    issue.input === "plugins"
      ? " The plugins line goes above the first table."
      : suggestSpelling(String(issue.input), validNames);
  // A long value may be an API key under the wrong name.
  const problem = explainIssue(issue).replace(/ but received "[^"]{20,}"?/, "");
  return new Failure("invalid_settings", `Bad setting for ${table.name}: ${problem}.${suggestion}`, {
    hint: variables
      ? `Correct it in its flag, in ${variables.join(" or ")}, or in jev-bridge.toml.`
      : `Its settings: ${keys.join(", ") || "none"}.`,
  });
}

/** Merges and validates one table's settings from the three sources. */
export function parseConfig<Schema extends v.GenericSchema>(
  table: ConfigTable<Schema>,
  { file, env, flags }: Settings,
): v.InferOutput<Schema> {
  const variableEntries = Object.entries(table.variables ?? {}).map(([key, names]) => [
    key,
    names.map((name) => env[name]?.trim()).find(Boolean),
  ]);
  const entries = [
    ...Object.entries(file?.[table.name] ?? {}),
    ...variableEntries,
    ...Object.entries(flags?.[table.name] ?? {}),
  ];
  const { config = v.strictObject({}) } = table;
  const jsonSchema = toInputJsonSchema(config);
  const input = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  const parsed = v.safeParse(config, coerceToSchema(input, jsonSchema));
  if (parsed.success) return parsed.output;
  throw createSettingFailure(table, parsed.issues[0], Object.keys(jsonSchema.properties ?? {}));
}
