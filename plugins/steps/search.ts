import type {
  ActingContext,
  Control,
  Observation,
  StepContext,
  TraceEntry,
  Verification,
} from "../../src/core/index.ts";
import {
  acceptsText,
  createClickAction,
  createNavigateAction,
  createTypeAction,
  LookupFailure,
} from "../../src/runtime/index.ts";
import { foldText, normalizeText, splitIdentifier } from "../../src/text/index.ts";
import { quoteText } from "../../src/util/index.ts";
import { extractTerms, hasTerm } from "./label-matching.ts";
import { GENERIC_QUERY_WORD, QUERY_ECHO, SEARCH_LABEL, SPONSORED_LABEL } from "./patterns.ts";
import { findNoResultsMessage, findResults, isContentControl, listRecords, observeContent } from "./search-results.ts";
import { findControls } from "./target-lookup.ts";
import { buildSearchUrl, isNonWebUrl, isSameSite } from "./urls.ts";

/** A result for a longer query may lack one term in four. */
const MIN_TERM_RATIO = 0.75;
const MAX_ECHO_EXTRA_TERMS = 12;
const MAX_ECHO_CHARS = 80;
const GENERIC_QUERY_WORDS = new RegExp(GENERIC_QUERY_WORD, "giu");

/** Used where no site is open. The plugin that has the setting fills it in. */
export interface SearchEngine {
  /** With a `{query}` placeholder. */
  urlTemplate?: string;
}

export const isEnginePage = (url: string, { urlTemplate }: SearchEngine): boolean =>
  urlTemplate !== undefined && isSameSite(url, urlTemplate);

export const isSearchField = ({ role, name, traits }: Control): boolean =>
  role === "searchbox" || traits.region === "search" || SEARCH_LABEL.test(`${name} ${splitIdentifier(traits.hints)}`);

const isInSearchForm = ({ traits: { form } }: Control) =>
  form?.fields.length === 1 && SEARCH_LABEL.test(`${form.submitName} ${splitIdentifier(form.action)}`);

const isNextToSearchButton = ({ traits }: Control) => traits.adjacentButtons?.some((name) => SEARCH_LABEL.test(name));

/** Returns the site's search field, or the control that opens it. */
export async function findSearchControl({ observePage }: StepContext): Promise<Control | undefined> {
  const { controls } = await observePage({ roles: ["searchbox", "textbox", "combobox"], controls: 40, textChars: 0 });
  const fields = controls.filter((field) => acceptsText(field) && !field.disabled);
  const searchField = fields.find(isSearchField) ?? fields.find(isInSearchForm) ?? fields.find(isNextToSearchButton);
  if (searchField) return searchField;
  const { controls: triggers } = await observePage({
    query: "search ค้นหา tìm kiếm 搜索",
    roles: ["button", "link"],
    controls: 10,
    textChars: 0,
  });
  return triggers.find(({ name }) => SEARCH_LABEL.test(name) && extractTerms(name).length <= 3);
}

/** The text of `entry`, if it was typed into a form's only field and that is a search field. */
export function getTypedQuery(entry: TraceEntry | undefined): string | undefined {
  const { action, control } = entry?.resolvedAction ?? {};
  const isQuery = control && (isSearchField(control) || isInSearchForm(control)) && !control.traits.isAddressBar;
  return action?.action === "type" && isQuery && (control.traits.form?.fields.length ?? 1) <= 1
    ? action.text
    : undefined;
}

async function submitQuery(field: Control, query: string, context: ActingContext): Promise<void> {
  const { navigated, newText, before } = await context.act(createTypeAction(field, query, true));
  if (navigated || newText) return;
  const { url, isLoading, hasPendingRequests } = await context.getPage();
  if (url !== before.url || isLoading || hasPendingRequests) return;
  // Enter had no effect, so the field needs its button.
  const names = [...(field.traits.adjacentButtons ?? []).filter((name) => SEARCH_LABEL.test(name)), "search"];
  const targets = [...names, ...(field.traits.adjacentButtons?.slice(0, 1) ?? [])].map((name) => ({ name }));
  const isSubmitButton = ({ role, name }: Control) => role === "button" && !/clear|reset|close|^[×x]$/i.test(name);
  const [button] = (await findControls(targets, context, "fuzzy", isSubmitButton)).matches;
  if (button) await context.act(createClickAction(button));
}

/** Returns the page before the search. */
export async function performSearch(query: string, context: ActingContext, engine: SearchEngine): Promise<Observation> {
  const { native, startUrl, history } = context;
  const baseline = await observeContent(context);
  const engineUrl = engine.urlTemplate && buildSearchUrl(engine.urlTemplate, query);
  if (engineUrl && startUrl === engineUrl && history.length === 0) return { ...baseline, text: "" };
  let control = isNonWebUrl(baseline.url) && !native ? undefined : await findSearchControl(context);
  // On a phone, the launcher's and the browser's fields search the web, not the current app.
  const hasOwnSearch = native
    ? control && !control.traits.isAddressBar && !/launcher/.test(baseline.url) && !isEnginePage(baseline.url, engine)
    : !isNonWebUrl(baseline.url);
  if (engineUrl && !hasOwnSearch) {
    await context.act(createNavigateAction(engineUrl));
    return baseline;
  }
  if (control && !acceptsText(control)) {
    await context.act(createClickAction(control));
    control = await findSearchControl(context);
  }
  if (!control || !acceptsText(control)) throw new LookupFailure("not_found", "This page has no search field.");
  await submitQuery(control, query, context);
  return baseline;
}

/** Returns a test of whether a text is about `query`. */
function createRelevanceTest(query: string): (text: string) => boolean {
  const specificTerms = extractTerms(normalizeText(query).replace(GENERIC_QUERY_WORDS, " "));
  const terms = specificTerms.length > 0 ? specificTerms : extractTerms(query);
  // "json" is found by the query "jso", and "iPhone 15" by "iphone15".
  const compactQuery = foldText(query).replaceAll(" ", "");
  return (text) => {
    const foldedText = foldText(text);
    const matchCount = terms.filter((term) => hasTerm(foldedText, term)).length;
    const hasSubstring =
      (compactQuery.length > 3 || terms.length === 0) && foldedText.replaceAll(" ", "").includes(compactQuery);
    return hasSubstring || (matchCount > 0 && matchCount >= terms.length * MIN_TERM_RATIO);
  };
}

/** A page repeats the query whatever it found, so those lines are no evidence. */
function isEcho(line: string, query: string, { heading }: Observation): boolean {
  const [text, normalizedQuery] = [normalizeText(line), normalizeText(query)];
  if (SPONSORED_LABEL.test(text)) return true;
  if (!text.includes(normalizedQuery)) return false;
  const remainder = text.replaceAll(normalizedQuery, "\0");
  const extraTermCount = extractTerms(remainder).filter((term) => !/^\d+$/.test(term)).length;
  const isShortMessage =
    extraTermCount <= MAX_ECHO_EXTRA_TERMS && (QUERY_ECHO.test(remainder) || /["“'‘«「] ?\0/.test(remainder));
  return line === heading || extraTermCount === 0 || isShortMessage;
}

/** Whether the page's name, or a line that none of `earlierPages` had, is about `query`. */
export async function hasRelevantContent(
  query: string,
  earlierPages: (Observation | undefined)[],
  { observePage }: StepContext,
): Promise<boolean> {
  const { title, heading, text } = await observePage({ query, controls: 0, textChars: 2000 });
  const oldLines = new Set(earlierPages.flatMap((page) => page?.text.split("\n") ?? []));
  const isSearchReference = (line: string) =>
    line.length < MAX_ECHO_CHARS && QUERY_ECHO.test(normalizeText(line).replaceAll(normalizeText(query), " "));
  return [title, heading, ...text.split("\n").filter((line) => !oldLines.has(line))]
    .filter((line) => !isSearchReference(line))
    .some(createRelevanceTest(query));
}

/** Passes if a result, or other content that the search produced, contains the query's terms. */
export async function verifySearch(query: string, context: StepContext): Promise<Verification> {
  const content = await observeContent(context);
  const searched = `Searched for ${quoteText(query)}`;
  const message = findNoResultsMessage(content, query);
  if (message) return { status: "fail", evidence: `${searched}: no results (${quoteText(message)}).` };
  const isRelevant = createRelevanceTest(query);
  const removeEchoes = (lines: string[]) => lines.filter((line) => !isEcho(line, query, content));
  const { baseline, actions } = context;
  const [oldLines, lines] = [new Set(baseline?.text.split("\n")), content.text.split("\n")];
  const records = listRecords(content, findResults(content, query));
  const relevantCount = records.filter(({ control, lines: recordLines }) =>
    isRelevant(
      [
        QUERY_ECHO.test(control.name) && isEcho(control.name, query, content) ? "" : control.name,
        ...removeEchoes(recordLines),
      ].join(" "),
    ),
  ).length;
  const hasNewPage = actions.some(({ navigated }) => navigated) || content.url !== baseline?.url;
  const isFiltered = oldLines.difference(new Set(lines)).size > 0;
  const hasEffect = hasNewPage || isFiltered || lines.some((line) => !oldLines.has(line));
  const count = `${records.length} ${records.length === 1 ? "result" : "results"} shown`;
  // A list that was there before, and of which only a part matches, is a menu or a list that ignored the query.
  const isUnchangedList = records.every((record) => record.lines.every((line) => oldLines.has(line))) && !isFiltered;
  if (relevantCount > 0 && (relevantCount === records.length || (hasEffect && !isUnchangedList)))
    return { status: "pass", evidence: `${searched}: ${count}, ${relevantCount} matching.` };

  const menuNames = content.controls.filter((control) => !isContentControl(control)).map(({ name }) => name);
  const isMenuLine = (line: string) => menuNames.some((name) => isRelevant(name) && line.includes(name));
  const isProduced = (line: string) =>
    !oldLines.has(line) || (isFiltered && !actions.some(({ navigated }) => navigated));
  const matchingLines = removeEchoes(lines.filter(isRelevant)).filter((line) => isProduced(line) && !isMenuLine(line));
  if (matchingLines.length > 0)
    return {
      status: "pass",
      evidence: `${searched}: the page shows ${matchingLines.length} matching lines of results.`,
    };
  // Some sites go straight to the page that has the query as its name.
  const isDirectHit =
    !QUERY_ECHO.test(content.title) && ![...(URL.parse(content.url)?.searchParams.values() ?? [])].includes(query);
  if (hasNewPage && isDirectHit && foldText(content.heading) === foldText(query) && records.length === 0)
    return { status: "pass", evidence: `${searched}: the site opened ${quoteText(content.heading)}.` };
  const observed = !hasEffect
    ? "the page did not change"
    : records[0]
      ? `${count}, which do not reflect the query`
      : "nothing on the page matches it";
  return { status: "unknown", evidence: `${searched}: ${observed}.` };
}
