import type { ActingContext, Operation, PerformedStep, Step, StepInterpreter } from "../../src/core/index.ts";
import { createClickAction, isCredentialEntry, LookupFailure } from "../../src/runtime/index.ts";
import { closeToggle, openToggle } from "./disclosure.ts";
import { enterValues, findSubmitAction, isCheckable, isChecked, performAssignment, wasValueEntered } from "./fields.ts";
import { countItems } from "./item-count.ts";
import { performOpen, performOpenResult } from "./navigation.ts";
import { findNextPageAction } from "./next-page.ts";
import { findDismissControl } from "./overlay-dismissal.ts";
import { findPageError } from "./page-errors.ts";
import { verifyStep } from "./postconditions.ts";
import { sampleFirstResult } from "./result-sampling.ts";
import { performSearch, type SearchEngine, verifySearch } from "./search.ts";
import { observeContent } from "./search-results.ts";
import { hasListChanged, performSort } from "./sorting.ts";
import { findControls, listParses, listTargets, requireUniqueMatch, toPageTarget } from "./target-lookup.ts";
import { resolveTextSource } from "./text-sources.ts";
import { isHomeUrl, isSameSite } from "./urls.ts";

/** Tries each parse of the query until the results match. */
async function searchWithFallback(step: Step, context: ActingContext, engine: SearchEngine): Promise<PerformedStep> {
  let performed: PerformedStep = {};
  let previousQuery: string | undefined;
  for (const parse of listParses(step).filter((other) => other.action === "search")) {
    if (previousQuery !== undefined) {
      const { status } = await verifySearch(previousQuery, { ...context, baseline: performed.baseline });
      if (status !== "fail") break;
    }
    previousQuery = parse.text;
    const baseline = await performSearch(parse.text, context, engine);
    performed = { operation: { action: "search", text: parse.text }, baseline };
  }
  return performed;
}

async function performToggle(step: Step & { action: "check" | "uncheck" }, context: ActingContext): Promise<Operation> {
  const lookup = await findControls(listTargets(step), context, "fuzzy", isCheckable);
  const control = requireUniqueMatch(lookup, step);
  if (isChecked(control) !== (step.action === "check")) await context.act(createClickAction(control));
  return { action: step.action, target: toPageTarget(control, lookup.target) };
}

async function performExpand(
  step: Step & { action: "expand" | "collapse" },
  context: ActingContext,
): Promise<Operation> {
  const shouldExpand = step.action === "expand";
  const expandable = await findControls(listTargets(step), context, "fuzzy", ({ expanded }) => expanded !== undefined);
  const lookup = expandable.matches[0]
    ? expandable
    : await findControls(listTargets(step), context, "exact", (c) => !c.traits.field);
  const control = requireUniqueMatch(lookup, step);
  if (control.expanded !== shouldExpand)
    await (shouldExpand ? openToggle(control, context, true) : closeToggle(control, context));
  return { action: step.action, target: toPageTarget(control, lookup.target) };
}

const getLastControl = ({ history }: ActingContext) =>
  history.findLast(({ resolvedAction, failure }) => resolvedAction?.control && !failure)?.resolvedAction?.control;

async function performFilter(step: Step & { action: "choose" }, context: ActingContext): Promise<PerformedStep> {
  const baseline = await observeContent(context);
  await performAssignment(step, context);
  const content = await observeContent(context);
  const isApplied = content.isLoading || content.url !== baseline.url || hasListChanged(baseline, content, step.text);
  const submitAction = !isApplied && (await findSubmitAction(getLastControl(context), context));
  if (submitAction) await context.act(submitAction);
  return { baseline };
}

/** A compiled goal's "open Facebook" is satisfied by the page that the task started on. */
async function isAlreadyOpen(url: string, { startUrl, history, getPage }: ActingContext): Promise<boolean> {
  const page = await getPage();
  return (
    page.url === url ||
    (history.length === 0 && (startUrl === url || (isHomeUrl(url) && isSameSite(url, startUrl ?? page.url))))
  );
}

async function performStep(step: Step, context: ActingContext, engine: SearchEngine): Promise<PerformedStep> {
  if (step.clause && step.action !== "search") await enterValues(context);
  const target = "target" in step && step.target && "name" in step.target ? step.target : undefined;
  // A caller's exact name needs no observation besides the session's own lookup.
  const isLoose = target && (step.clause || target.within || target.index || target.role === "textarea");
  switch (step.action) {
    case "search":
      return searchWithFallback(step, context, engine);
    case "open_result":
      return { operation: await performOpenResult(step, context, engine) };
    case "next_page": {
      const [baseline, action] = [await observeContent(context), await findNextPageAction(context.observePage)];
      if (!action) throw new LookupFailure("not_found", "This page has no link to a next page.");
      await context.act(action);
      return { baseline };
    }
    case "sort":
      return performSort(step.text, context);
    case "check":
    case "uncheck":
      return { operation: await performToggle({ ...step, action: step.action }, context) };
    case "expand":
    case "collapse":
      return { operation: await performExpand({ ...step, action: step.action }, context) };
    case "choose":
      return step.submit ? performFilter(step, context) : { operation: await performAssignment(step, context) };
    case "submit": {
      const submitAction = await findSubmitAction(getLastControl(context), context);
      if (!submitAction) throw new LookupFailure("not_found", "This page has no single submit button.");
      await context.act(submitAction);
      return {};
    }
    case "sign_in":
      if (context.history.some(isCredentialEntry)) return {};
      throw new LookupFailure(
        "not_found",
        "Signing in requires a person, or a password from a file or environment variable.",
      );
    case "open":
      return { operation: await performOpen(step, context, engine) };
    case "navigate":
      if (step.clause && (await isAlreadyOpen(step.url, context))) return {};
      break;
    case "click":
      if (isLoose) return { operation: await performOpen(step, context, engine) };
      break;
    case "type":
      if (!target || !step.clause) break;
      if (step.textSources)
        return { operation: await performAssignment(await resolveTextSource(step, context), context) };
      return wasValueEntered(target.name, step.text, context)
        ? {}
        : { operation: await performAssignment(step, context) };
  }
  const { expect: _expect, clause: _clause, alternatives: _alternatives, ...action } = step;
  if (!isLoose || !("target" in action)) {
    await context.act({ action });
    return {};
  }
  const lookup = await findControls(listTargets(step), context, "fuzzy");
  const control = requireUniqueMatch(lookup, step);
  await context.act({ action: { ...action, target: { ref: control.ref } }, control });
  return { operation: { ...action, target: toPageTarget(control, lookup.target) } };
}

export const createStepInterpreter = (engine: SearchEngine): StepInterpreter => ({
  perform: (step, context) => performStep(step, context, engine),
  verify: verifyStep,
  investigate: (step, context) => sampleFirstResult(step, context, engine),
  findPageError,
  findDismissControl,
  countItems,
});
