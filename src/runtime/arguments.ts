import type { JsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { truncateText } from "../text/index.ts";
import { Failure, isRecord, parseJson, quoteText } from "../util/index.ts";

const MAX_DEPTH = 32;

export const withDescription = <S extends v.GenericSchema>(schema: S, description: string) =>
  v.pipe(schema, v.description(description));
export const createTextSchema = (maxChars: number) =>
  v.pipe(v.string(), v.minLength(1, "must not be empty"), v.maxLength(maxChars));
export const createIntegerSchema = (min: number, max: number) =>
  v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));

export const Id = v.pipe(v.string(), v.trim(), v.minLength(1, "must not be empty"), v.maxLength(200));
export const Goal = v.pipe(v.string(), v.trim(), v.minLength(1, "must not be empty"), v.maxLength(4000));
export const SessionId = withDescription(Id, "From the reply that opened the session.");
export const Values = v.optional(
  withDescription(
    v.pipe(v.record(createTextSchema(200), v.pipe(v.string(), v.maxLength(10_000))), v.maxEntries(50)),
    "Exact text for fields, by each field's name.",
  ),
);

/** A page URL. `example.com/a` is taken as HTTPS, and `localhost:3000` as HTTP. */
export const WebUrl = v.pipe(
  v.string(),
  v.trim(),
  v.maxLength(8192),
  v.transform((url) => {
    if (/^(?:localhost|127(?:\.\d+){3})(?::\d+)?(?:[/?#]|$)/i.test(url)) return `http://${url}`;
    return /^[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)+(?::\d+)?(?:[/?#]|$)/u.test(url) ? `https://${url}` : url;
  }),
  v.check(
    (url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ""),
    ({ input }) => `only http:// and https:// URLs can be opened, and ${quoteText(input)} is not one`,
  ),
);

/** The URL of a service in a setting. A bare `host:port` is taken as HTTP. */
export const ServiceUrl = v.pipe(
  v.string(),
  v.transform((url) => (url.includes("://") ? url : `http://${url}`)),
  v.check((url) => /^(?:http|ws)s?:$/.test(URL.parse(url)?.protocol ?? ""), "must be a URL like http://localhost:1234"),
);

/** MCP hosts send numbers as text, ids as numbers and lists as JSON strings. Converts each if it is unambiguous. */
export function coerceToSchema(value: unknown, schema: JsonSchema | boolean | undefined): unknown {
  if (typeof schema !== "object") return value;
  if (schema.type === "string") return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
  if (schema.type === "boolean" && /^(?:1|true|yes|on)$/i.test(String(value))) return true;
  if (schema.type === "boolean" && /^(?:0|false|no|off)$/i.test(String(value))) return false;
  const parsed = typeof value === "string" && schema.type ? (parseJson(value) ?? value) : value;
  if (schema.type === "array" && !Array.isArray(schema.items)) {
    const { items } = schema;
    if (typeof parsed === "string" && parsed.trimStart().startsWith("[")) return parsed;
    return (Array.isArray(parsed) ? parsed : [parsed]).map((item) => coerceToSchema(item, items));
  }
  if (schema.type !== "object" || !isRecord(parsed)) return parsed;
  return Object.fromEntries(
    Object.entries(parsed)
      .filter(([, item]) => item !== null && item !== undefined)
      .map(([key, item]) => [key, coerceToSchema(item, schema.properties?.[key] ?? schema.additionalProperties)]),
  );
}

const exceedsDepth = (value: unknown, depth: number): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth === 0 || Object.values(value).some((item) => exceedsDepth(item, depth - 1)));

export function explainIssue(issue: v.BaseIssue<unknown>): string {
  const path = v.getDotPath(issue) ?? "the value";
  if (issue.expected === "never") return `${path} is not a known name`;
  if (issue.kind === "schema" && issue.input === undefined) return `${path} is missing`;
  return `${path}: ${truncateText(issue.message, 300)}`;
}

function createExample(schema: JsonSchema | boolean | undefined): unknown {
  if (typeof schema !== "object") return "…";
  if (schema.enum) return schema.enum[0];
  if (schema.type === "array") return [createExample(Array.isArray(schema.items) ? undefined : schema.items)];
  if (schema.type === "number" || schema.type === "integer") return schema.minimum ?? 1;
  if (schema.type !== "object") return schema.type === "boolean" ? true : "…";
  return Object.fromEntries((schema.required ?? []).map((key) => [key, createExample(schema.properties?.[key])]));
}

export function parseArguments<S extends v.GenericSchema>(schema: S, json: JsonSchema, raw: unknown): v.InferOutput<S> {
  const input = coerceToSchema(raw ?? {}, json);
  const parsed = exceedsDepth(input, MAX_DEPTH) ? undefined : v.safeParse(schema, input, { abortPipeEarly: true });
  if (parsed?.success) return parsed.output;
  const problems = parsed?.issues.slice(0, 5).map(explainIssue).join("; ") ?? `they nest past ${MAX_DEPTH} levels`;
  const argumentNames = Object.keys(json.properties ?? {}).join(", ") || "none";
  throw new Failure("invalid_arguments", `Bad arguments: ${problems}. Nothing was done.`, {
    hint: `Call it again like ${JSON.stringify(createExample(json))}. Its arguments: ${argumentNames}.`,
  });
}
