/** A result's `output` belongs to its tool. Known shapes get their own rendering, and no other field is hidden. */
import * as v from "valibot";
import type { ResultRecord } from "../../../src/runtime/index.ts";

const Passage = v.object({ text: v.string(), heading: v.nullish(v.string()) });
const Source = v.object({
  url: v.string(),
  title: v.nullish(v.string()),
  published: v.nullish(v.string()),
  passages: v.array(Passage),
});
const Sources = v.array(Source);
const SkippedPages = v.array(v.object({ url: v.string(), reason: v.string() }));

export type Source = v.InferOutput<typeof Source>;

export const listSources = ({ output }: ResultRecord): Source[] =>
  v.is(Sources, output.sources) ? output.sources : [];

function formatValue(value: unknown): string {
  if (Array.isArray(value)) return value.map(formatValue).join("\n");
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");
}

export function parseOutput(result: ResultRecord) {
  const { output } = result;
  const sources = listSources(result);
  const skipped = v.is(SkippedPages, output.skipped) ? output.skipped : [];
  const renderedNames = [sources.length > 0 && "sources", skipped.length > 0 && "skipped"];
  const fields = Object.entries(output)
    .filter(([name]) => !renderedNames.includes(name))
    .map(([name, value]) => ({ name, text: formatValue(value) }))
    .filter(({ text }) => text);
  return { sources, skipped, fields };
}
