import type { Control, NamedTarget, Step, StepContext } from "../../src/core/index.ts";
import { acceptsText, LookupFailure } from "../../src/runtime/index.ts";
import { quoteText } from "../../src/util/index.ts";
import { findBestMatches } from "./label-matching.ts";
import { findControls, getSingleItem } from "./target-lookup.ts";

/** An observation truncates a value of this length. */
const MAX_VALUE_CHARS = 300;

/** The value in the only "Label: value" line, or two-cell row, that has the label `name`. */
export function findLabeledValue(text: string, name: string): string | undefined {
  const rows = text.split("\n").map((line) => /^([^|:]+?)(?::? \| |: )([^|]+)$/.exec(line));
  const labeledRows = rows.filter((row) => row !== null);
  const row = getSingleItem(findBestMatches(labeledRows, ([, label = ""]) => label, name, "exact"));
  const index = row ? rows.indexOf(row) : -1;
  // The first of two rows may be a header.
  const mayBeHeader = row?.[0].includes("|") && !rows[index - 1] && rows[index + 1] && !rows[index + 2];
  return mayBeHeader ? undefined : row?.[2];
}

async function readSource(sources: NamedTarget[], context: StepContext): Promise<string | undefined> {
  const hasValue = (control: Control) => Boolean(control.value) && acceptsText({ ...control, readonly: false });
  const value = getSingleItem((await findControls(sources, context, "exact", hasValue)).matches)?.value;
  if (value) return value.length < MAX_VALUE_CHARS - 1 ? value : undefined;
  const { text } = await context.observePage({ inDocumentOrder: true, controls: 0, textChars: 100_000 });
  return sources
    .filter(({ name, within, index }) => name && !within && !index)
    .map(({ name }) => findLabeledValue(text, name))
    .find(Boolean);
}

/** Returns `step` with the text that its `textSources` have on the page. */
export async function resolveTextSource({ textSources, ...step }: Step, context: StepContext): Promise<Step> {
  if (!textSources || step.action !== "type") return step;
  const text = await readSource(textSources, context);
  if (text === undefined || text.includes("[redacted]"))
    throw new LookupFailure("not_found", `The page has no single value to copy for ${quoteText(step.clause ?? "")}.`);
  return { ...step, text, alternatives: step.alternatives?.map((parse) => ({ ...parse, text })) };
}
