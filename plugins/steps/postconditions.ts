import type { Control, Step, StepContext, TraceEntry, Verification } from "../../src/core/index.ts";
import { isCredentialEntry } from "../../src/runtime/index.ts";
import { foldText, normalizeText } from "../../src/text/index.ts";
import { describeControl, quoteText, removeFragment } from "../../src/util/index.ts";
import { findAssignment, hasOption, isCheckable, isChecked, wasValueEntered } from "./fields.ts";
import { containsAllTerms, isLabelMatch, isPageNamed } from "./label-matching.ts";
import { getLastQuery } from "./navigation.ts";
import { findMissingPageError, findPageError } from "./page-errors.ts";
import { ERROR_TEXT } from "./patterns.ts";
import { getTypedQuery, hasRelevantContent, verifySearch } from "./search.ts";
import { observeContent } from "./search-results.ts";
import { hasListChanged, verifySort } from "./sorting.ts";
import {
  findControls,
  getShortestName,
  getSingleItem,
  listPlainNames,
  listTargets,
  refreshControl,
} from "./target-lookup.ts";
import { decodeUrl, isDestination, isHomeUrl, isSameSite } from "./urls.ts";

const MAX_ERROR_MESSAGE_CHARS = 200;

const createPass = (evidence: string): Verification => ({ status: "pass", evidence });
const createFail = (evidence: string): Verification => ({ status: "fail", evidence });
const createUnknown = (evidence: string): Verification => ({ status: "unknown", evidence });

/** The step's own last action, or another decider's if it is an instance of the step. */
function getStepAction(step: Step, { actions }: StepContext): TraceEntry | undefined {
  const entry = actions.at(-1);
  if (!entry?.resolvedAction) return undefined;
  const { action, control } = entry.resolvedAction;
  // If a compiled step's control needed no action, the last one entered another field's value.
  const mayBeValueEntry =
    step.clause && /^(?:type|select|check|uncheck)$/.test(step.action) && control?.name && getShortestName(step);
  if (entry.planIndex !== undefined && !mayBeValueEntry) return entry;
  if (step.action === "open_result") return control?.traits.isListLead ? entry : undefined;
  if (step.action === "submit") return control?.traits.submits ? entry : undefined;
  const names = listTargets(step).flatMap((target) => ("name" in target && target.name) || []);
  const hasName = names.some((name) => isLabelMatch(control?.name ?? "", name, "fuzzy"));
  return hasName && (action.action === "click" || action.action === step.action) ? entry : undefined;
}

/** Checks that a navigation reached the page that its link or URL stands for. */
async function verifyDestination(step: Step, entry: TraceEntry, context: StepContext): Promise<Verification> {
  const { url, title, heading, text } = await context.getPage();
  const { control } = entry.resolvedAction ?? {};
  const name = control?.name ?? "";
  const href = step.action === "navigate" ? step.url : control?.href?.startsWith("http") ? control.href : undefined;
  const opened = `Opened ${quoteText(title || heading || url)}${name && ` through ${quoteText(name)}`}`;
  const missingPageError =
    control?.href && (await findMissingPageError(step.action === "open_result" ? "" : name, context));
  if (missingPageError) return createFail(missingPageError);
  if (context.native && href)
    return isSameSite(href, url) || !control
      ? createPass(`${opened}.`)
      : createFail("The address bar does not show the link's site.");

  const [nameHead = ""] = name.split(/ [—–|·-] /);
  const hasName = (label: string) => [nameHead, getShortestName(step)].some((part) => containsAllTerms(label, part));
  if (href && !href.endsWith("#") && !isDestination(href, url)) {
    const isRedirector = !isSameSite(href, url) && decodeUrl(href).includes(URL.parse(url)?.host ?? href);
    const isReturn = url === entry.before.url || (isHomeUrl(url) && !isHomeUrl(href) && isSameSite(href, url));
    if (isReturn && !hasName(heading))
      return createFail(`${quoteText(name || href)} redirected to ${quoteText(url)}, which is not that page.`);
    if (control && !isRedirector && !hasName(`${title} ${heading} ${decodeUrl(url)}`))
      return createUnknown(`${opened}, by a redirect; the page does not have that name.`);
  }
  const { baseline } = context;
  const isSameContent =
    baseline?.title === title && baseline.text === text && removeFragment(url) !== removeFragment(baseline.url);
  if (isSameContent && control?.href && !hasName(heading))
    return createUnknown(`${opened}, but the page has the same content as before.`);
  return createPass(`${opened}.`);
}

/** Checks that a click, a key or a gesture had an effect, and that the effect is not an error. */
async function verifyEffect(step: Step, entry: TraceEntry, context: StepContext): Promise<Verification> {
  const page = await context.getPage();
  const { control, action } = entry.resolvedAction ?? {};
  const submits =
    step.action === "submit" || control?.traits.submits || (action?.action === "press" && action.key === "Enter");
  const query = submits && getTypedQuery(context.history.findLast((other) => other !== entry && !other.failure));
  if (query) return verifySearch(query, context);
  if (entry.navigated || page.url !== entry.before.url) return verifyDestination(step, entry, context);
  const errorText =
    entry.newText.length < MAX_ERROR_MESSAGE_CHARS && ERROR_TEXT.exec(normalizeText(entry.newText))?.[0];
  if (errorText && control?.expanded === undefined && !containsAllTerms(control?.name ?? "", errorText))
    return createFail(`After the step to ${entry.detail}, the page displayed ${quoteText(entry.newText)}.`);
  // A clock changes digits by itself.
  const hasChanged = entry.changed || context.baseline?.text.replace(/\d/g, "") !== page.text.replace(/\d/g, "");
  const done = `Did ${entry.detail}`;
  if (hasChanged)
    return createPass(`${done}: ${entry.newText ? `the page shows ${quoteText(entry.newText)}` : "the page changed"}.`);
  const isIdempotent =
    control && (control.traits.field || control.options || isChecked(control) || control.href === page.url);
  const needsNoChange =
    (isIdempotent && action?.action === "click") || (action?.action === "press" && action.key !== "Enter");
  return needsNoChange ? createPass(`${done}.`) : createUnknown(`Nothing changed after the step to ${entry.detail}.`);
}

/** Returns undefined if `control` does not expose the state that the step sets. */
function checkControlState(step: Step, control: Control): Verification | undefined {
  const subject = `The ${describeControl(control)}`;
  if (step.action === "type" || step.action === "select") {
    const expected = step.action === "type" ? step.text : step.option;
    const { value = "", traits, options } = control;
    if (traits.field === "secret")
      return value || !expected ? createPass(`${subject} is filled.`) : createFail(`${subject} is empty.`);
    // A field can format its value, and an observation truncates it.
    const [actualChars = "", expectedChars = ""] = [value, expected].map((text) =>
      foldText(text).replace(/[^\p{L}\p{M}\p{N}]/gu, ""),
    );
    const isTruncated = value.length >= 300 && expectedChars.startsWith(actualChars);
    const hasValue = actualChars === expectedChars || isTruncated || hasOption(control, expected);
    const evidence = `${subject} shows ${quoteText(value)}`;
    if (hasValue || (step.action === "select" && containsAllTerms(value, expected))) return createPass(`${evidence}.`);
    if (step.action === "select" && !options?.includes(expected)) return undefined;
    return (value && step.action === "type" ? createUnknown : createFail)(`${evidence}, not ${quoteText(expected)}.`);
  }
  const isToggle = step.action === "check" || step.action === "uncheck";
  const state = isToggle ? (isCheckable(control) ? isChecked(control) : undefined) : control.expanded;
  if (state === undefined) return undefined;
  const evidence = `${subject} is ${isToggle ? (state ? "checked" : "not checked") : state ? "expanded" : "collapsed"}.`;
  return state === (step.action === "check" || step.action === "expand") ? createPass(evidence) : createFail(evidence);
}

async function findStateControl(step: Step, context: StepContext): Promise<Control | undefined> {
  const isEligible = (control: Control) =>
    step.action.endsWith("check") === isCheckable(control) && control.role !== "link";
  return getSingleItem((await findControls(listTargets(step), context, "fuzzy", isEligible)).matches);
}

async function verifyState(step: Step, entry: TraceEntry | undefined, context: StepContext): Promise<Verification> {
  const usedControl = entry?.resolvedAction?.control;
  const control =
    usedControl && !entry.navigated
      ? await refreshControl(usedControl, context)
      : await findStateControl(step, context);
  const state = control && checkControlState(step, control);
  // One choice can undo another, as in a radio group.
  for (const sibling of context.previousSteps) {
    if (!step.clause || sibling.clause !== step.clause || !/^(?:check|select)$/.test(sibling.action)) continue;
    const siblingControl = await findStateControl(sibling, context);
    const siblingState = siblingControl && checkControlState(sibling, siblingControl);
    if (siblingState?.status === "fail") return siblingState;
  }
  // A new document may reset the control that caused it.
  if (state && (state.status === "pass" || !entry?.navigated)) return state;
  return entry ? verifyEffect(step, entry, context) : createUnknown("");
}

async function verifyOpenResult(step: Step, entry: TraceEntry, context: StepContext): Promise<Verification> {
  const verification = await verifyEffect(step, entry, context);
  const query = getLastQuery(context);
  if (verification.status !== "pass" || !query) return verification;
  // A list of titles does not show why a result matches, but the result's own page does.
  const isNamed = "name" in step && Boolean(step.name);
  return {
    ...verification,
    confirmsPrevious: isNamed || (await hasRelevantContent(query, [context.baseline], context)),
  };
}

async function verifyListChange(label: string, done: string, context: StepContext): Promise<Verification> {
  return hasListChanged(context.baseline, await observeContent(context), label)
    ? createPass(`${done}, and the list changed.`)
    : createUnknown(`${done}, but the list did not change.`);
}

/** `fail` needs evidence against the step, and `pass` needs evidence for it. Anything else is `unknown`. */
export async function verifyStep(step: Step, context: StepContext): Promise<Verification> {
  const pageError = await findPageError(context);
  if (pageError) return createFail(pageError);
  const entry = getStepAction(step, context);
  const page = await context.getPage();
  switch (step.action) {
    case "search": {
      const wasSearched = context.baseline || context.actions.some((other) => getTypedQuery(other) !== undefined);
      return wasSearched ? verifySearch(step.text, context) : createUnknown("");
    }
    case "sort":
      return verifySort(step.text, context);
    case "sign_in":
      return context.history.some(isCredentialEntry) ? createPass("Entered the password.") : createUnknown("");
    case "choose": {
      if (step.submit && entry) return verifyListChange(step.text, `Chose the filter ${quoteText(step.text)}`, context);
      const assignment = await findAssignment(step, context);
      const isSet = assignment && !assignment.resolvedAction && !step.submit;
      if (isSet && assignment.dates) return createPass(`The date field shows ${quoteText(step.text)}.`);
      return isSet ? verifyState(assignment.operation, undefined, context) : createUnknown("");
    }
    case "type": {
      if (step.textSources) return createUnknown("");
      if (step.clause && "name" in step.target && !entry && wasValueEntered(step.target.name, step.text, context))
        return createPass(`Entered the value for ${quoteText(step.target.name)}.`);
      if (!step.submit || !entry) return verifyState(step, entry, context);
      return getTypedQuery(entry) ? verifySearch(step.text, context) : verifyEffect(step, entry, context);
    }
    case "select":
    case "check":
    case "uncheck":
    case "expand":
    case "collapse":
      return verifyState(step, entry, context);
    case "navigate":
      if (entry) return verifyDestination(step, entry, context);
      return context.baseline || page.url === step.url
        ? createPass(`Opened ${quoteText(page.title || page.url)}.`)
        : createUnknown("");
  }
  if (!entry) {
    const isOnPage = step.action === "open" && listPlainNames(step).some((name) => isPageNamed(page, name));
    return isOnPage ? createPass(`The page is ${quoteText(page.heading || page.title)}.`) : createUnknown("");
  }
  switch (step.action) {
    case "wait":
    case "scroll":
    case "hover":
      return createPass(`Did ${entry.detail}.`);
    case "next_page":
      return verifyListChange("\0", "Opened the next page", context);
    case "open_result":
      return verifyOpenResult(step, entry, context);
    default:
      return verifyEffect(step, entry, context);
  }
}
