import type { ActingContext, Control, Observation, Step, Verification } from "../../src/core/index.ts";
import { createClickAction, PAGE_ACTIONS } from "../../src/runtime/index.ts";
import { quoteText } from "../../src/util/index.ts";
import { listResults } from "./navigation.ts";
import { hasRelevantContent, performSearch, type SearchEngine } from "./search.ts";
import { observeContent } from "./search-results.ts";
import { isSameSite } from "./urls.ts";

/** A search adds results, or filters the list that the page had. A menu is the same before and after it. */
function isProducedList(results: Control[], baseline: Observation | undefined): boolean {
  if (!baseline) return false;
  const names = new Set(results.map(({ name }) => name));
  const oldControls = baseline.controls.filter(({ name }) => names.has(name));
  if (new Set(oldControls.map(({ name }) => name)).size < names.size) return true;
  const seriesKey = oldControls[0]?.traits.seriesKey;
  return baseline.controls.filter(({ traits }) => seriesKey && traits.seriesKey === seriesKey).length > results.length;
}

/** A list of titles does not show why they match, so this reads the first result's page, and then restores the list. */
export async function sampleFirstResult(
  step: Step,
  context: ActingContext,
  engine: SearchEngine,
): Promise<Verification | undefined> {
  if (step.action !== "search" || context.native) return undefined;
  const listPage = await observeContent(context);
  const results = await listResults(step.text, context, engine);
  const [first] = results;
  if (!first?.href || !isSameSite(first.href, listPage.url) || !isProducedList(results, context.baseline))
    return undefined;

  await context.act(createClickAction(first));
  const isRelevant = await hasRelevantContent(step.text, [context.baseline, listPage], context);
  const isListShown = async () => {
    const names = (await listResults(step.text, context, engine)).map(({ name }) => name);
    return results.every(({ name }, index) => names[index] === name);
  };
  if ((await context.getPage()).url !== listPage.url) await context.act(PAGE_ACTIONS.back);
  if (!(await isListShown())) await performSearch(step.text, context, engine);
  if (!isRelevant || !(await isListShown())) return undefined;
  const evidence = `Searched for ${quoteText(step.text)}: ${results.length} results shown; the page of the first, ${quoteText(first.name)}, matches.`;
  return { status: "pass", evidence };
}
