import type { ActingContext, Control, Operation, Step, StepContext } from "../../src/core/index.ts";
import { acceptsText, createClickAction, LookupFailure, PAGE_ACTIONS } from "../../src/runtime/index.ts";
import { quoteText, removeFragment } from "../../src/util/index.ts";
import { exploreToggles, revealControl } from "./disclosure.ts";
import { isLabelMatch, isPageNamed } from "./label-matching.ts";
import { findNextPageAction } from "./next-page.ts";
import { findSearchControl, getTypedQuery, isEnginePage, performSearch, type SearchEngine } from "./search.ts";
import { findNoResultsMessage, findProducedList, findResults, observeContent, selectResult } from "./search-results.ts";
import {
  findControls,
  getAtPosition,
  getShortestName,
  getSingleItem,
  type Lookup,
  listPlainNames,
  listTargets,
  requireUniqueMatch,
  toPageTarget,
} from "./target-lookup.ts";
import { isNonWebUrl, isSameSite } from "./urls.ts";

const MAX_RESULT_PAGES = 10;

export function getLastQuery({ previousSteps, history }: StepContext): string {
  const typedQuery = history.map(getTypedQuery).findLast(Boolean);
  return previousSteps.findLast((step) => step.action === "search")?.text ?? typedQuery ?? "";
}

export async function listResults(query: string, context: StepContext, engine: SearchEngine): Promise<Control[]> {
  const content = await observeContent(context);
  if (content.isLoading) throw new LookupFailure("not_found", "The results are still loading.");
  if (findNoResultsMessage(content, query || "\0")) return [];
  const results = findResults(content, query, isEnginePage(content.url, engine));
  return results.length > 0 ? results : findProducedList(content, context.getNewText());
}

/** Follows the pager until the list has the result at `index`. `skippedCount` results were on earlier pages. */
async function listResultsUpTo(index: number, query: string, context: ActingContext, engine: SearchEngine) {
  let [results, skippedCount] = [await listResults(query, context, engine), 0];
  for (
    let pageCount = 1;
    results[0] && skippedCount + results.length < index && pageCount < MAX_RESULT_PAGES;
    pageCount++
  ) {
    const nextPageAction = await findNextPageAction(context.observePage);
    if (!nextPageAction) break;
    await context.act(nextPageAction);
    const nextResults = await listResults(query, context, engine);
    const isAppended = results.every(
      ({ name, href }, offset) => name === nextResults[offset]?.name && href === nextResults[offset].href,
    );
    if (isAppended && nextResults.length === results.length) break;
    if (!isAppended) skippedCount += results.length;
    results = nextResults;
  }
  return { results, skippedCount };
}

export async function performOpenResult(
  { index, name }: Step & { action: "open_result" },
  context: ActingContext,
  engine: SearchEngine,
): Promise<Operation> {
  const query = getLastQuery(context);
  for (let attemptCount = 1; ; attemptCount++) {
    const { results, skippedCount } = await listResultsUpTo(index ?? 0, name ?? query, context, engine);
    const { url } = await observeContent(context);
    const defaultResult = isEnginePage(url, engine) && !name ? results[0] : undefined;
    const result = index
      ? getAtPosition(results, index - skippedCount)
      : (selectResult(results, name ?? query) ?? defaultResult);
    if (!result) {
      const subject = index ? `index=${index}` : quoteText(name ?? query);
      throw new LookupFailure(
        "not_found",
        `The page lists ${skippedCount + results.length} results, and none matches ${subject}.`,
        results,
        url,
      );
    }
    await context.act(createClickAction(result));
    const operation: Operation = {
      action: "open_result",
      index: name ? undefined : skippedCount + results.indexOf(result) + 1,
      name,
    };
    if (!context.native || !result.href || attemptCount > 1) return operation;
    // On a phone, a result can move between the observation and the tap, so a missed tap is retried once.
    const page = await context.getPage();
    if (isSameSite(result.href, page.url)) return operation;
    if (page.url !== url) await context.act(PAGE_ACTIONS.back);
  }
}

/** For "open A under B", expands B. Returns whether it did. */
async function expandContainer(step: Step, context: ActingContext): Promise<boolean> {
  const targets = listTargets(step).flatMap((target) =>
    "name" in target && target.within ? { name: target.within } : [],
  );
  const container = getSingleItem((await findControls(targets, context, "exact")).matches);
  if (!container || container.expanded || container.traits.field) return false;
  await context.act(createClickAction(container));
  return true;
}

/** Returns the result named `text` of a site search. Without one, returns to the original page. */
async function findBySearch(text: string, context: ActingContext, engine: SearchEngine): Promise<Control | undefined> {
  if (!isNonWebUrl((await context.getPage()).url) && !(await findSearchControl(context))) return undefined;
  await performSearch(text, context, engine);
  const result = selectResult(await listResults(text, context, engine), text);
  if (result) return result;
  if (context.actions.at(-1)?.navigated) await context.act(PAGE_ACTIONS.back);
  throw new LookupFailure("not_found", `Neither this page nor the site's search has ${quoteText(text)}.`);
}

/** Falls back to plain text: a row or a word whose click listener is on an ancestor is not listed as a control. */
async function findClickable(
  step: Step,
  context: StepContext,
  isEligible: (control: Control) => boolean,
): Promise<Lookup> {
  const lookup = await findControls(listTargets(step), context, "fuzzy", isEligible);
  const query = getShortestName(step);
  if (lookup.matches[0] || !query || context.native) return lookup;
  const { controls } = await context.observePage({ query, textTargets: "clickable", controls: 20, textChars: 0 });
  return { matches: controls.filter(({ name }) => isLabelMatch(name, query, "exact")).filter(isEligible) };
}

/** Opens what hides the step's control. Returns whether it is visible now. */
async function revealTarget(step: Step, context: ActingContext, lookUp: () => Promise<Lookup>): Promise<boolean> {
  const name = getShortestName(step);
  const isFound = async () => (await lookUp()).matches.length > 0;
  // A visible control with a similar name does not end a search that the goal asks for.
  const isNameFound = async () => (await lookUp()).matches.some((control) => control.name === name);
  const isDone = step.shouldExplore ? isNameFound : isFound;
  if (await isDone()) return false;
  if (await revealControl(name, "exact", isDone, context)) return true;
  if (await isFound()) return true;
  if (await revealControl(name, "folded", isFound, context)) return true;
  return step.shouldExplore === true && exploreToggles(isFound, context);
}

/** Performs an `open`, or a `click` whose name is matched loosely. */
export async function performOpen(
  step: Step,
  context: ActingContext,
  engine: SearchEngine,
): Promise<Operation | undefined> {
  const isFirstAttempt = context.actions.length === 0;
  const isEligible = (control: Control) => step.action === "click" || !acceptsText(control);
  let lookup = await findControls(listTargets(step), context, "fuzzy", isEligible);
  const page = await context.getPage();
  const isAfterSearch = context.previousSteps.at(-1)?.action === "search" || getTypedQuery(context.actions.at(-1));
  if (isAfterSearch && !(lookup.isExact && lookup.matches.length === 1)) {
    const name = getShortestName(step);
    const result = selectResult(await listResults(name, context, engine), name);
    if (result) lookup = { matches: [result], isExact: true };
  }
  const isOnPage = step.action === "open" && listPlainNames(step).some((name) => isPageNamed(page, name));
  const isLinkToPage = ({ href = "" }: Control) => removeFragment(href) === removeFragment(page.url);
  if (isOnPage && (!lookup.isExact || lookup.matches.every(isLinkToPage))) return undefined;

  const lookUp = () => findClickable(step, context, isEligible);
  let wasHidden = false;
  if (!lookup.matches[0] || step.shouldExplore) {
    wasHidden =
      isFirstAttempt &&
      ((!lookup.matches[0] && (await expandContainer(step, context))) || (await revealTarget(step, context, lookUp)));
    lookup = await lookUp();
  }
  const searchText = isFirstAttempt && !lookup.matches[0] && step.action === "open" && step.text;
  const result = searchText && (await findBySearch(searchText, context, engine));
  if (result) {
    await context.act(createClickAction(result));
    return undefined;
  }
  const control = requireUniqueMatch(lookup, step);
  await context.act(createClickAction(control));
  // Unlike `click`, `open` reveals its control when the plan is run again.
  return { action: wasHidden ? "open" : "click", target: toPageTarget(control, lookup.target) };
}
