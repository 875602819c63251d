import type { Control, Observation, StepContext } from "../../src/core/index.ts";
import { foldText, normalizeText, splitIdentifier } from "../../src/text/index.ts";
import { containsAllTerms, extractTerms, findBestMatches, hasTerm, isLabelMatch } from "./label-matching.ts";
import {
  CONDITIONAL_WORD,
  EDITOR_URL,
  NO_RESULTS_TEXT,
  PERIPHERAL_REGION,
  RESULT_COUNT,
  SPONSORED_LABEL,
} from "./patterns.ts";
import { isSameSite } from "./urls.ts";

const MAX_CONTROLS = 400;
const MAX_CONTENT_CHARS = 30_000;
const MAX_MESSAGE_OFFSET = 3000;
const MAX_RECORD_LINES = 6;
const NON_RESULT_MARKUP =
  /(?:^| )(?:ads?|advert\w*|sponsor\w*|promo\w*|pagina\w*|pager|breadcrumbs?|nav|navbar|menu|sidebar|footer|facets?|filters?|related|suggest\w*)(?: |$)/;
const ITEM_ROLES = ["link", "button", "option", "listitem", "row", "clickable"];

/** A result, with the lines of page text from its title to the next result. */
export interface ResultRecord {
  control: Control;
  lines: string[];
}

/** The page's text and possible results, whatever the scroll position. */
export const observeContent = ({ observePage }: StepContext): Promise<Observation> =>
  observePage({ roles: ITEM_ROLES, inDocumentOrder: true, controls: MAX_CONTROLS, textChars: MAX_CONTENT_CHARS });

/** Returns the line in which the page says that it has no results. A link's text, such as a headline, is not one. */
export function findNoResultsMessage({ text, controls }: Observation, query = ""): string | undefined {
  const isMessage = (line: string) => NO_RESULTS_TEXT.test(normalizeText(line).split(CONDITIONAL_WORD)[0] ?? "");
  const lines = text
    .slice(0, MAX_MESSAGE_OFFSET)
    .split("\n")
    .filter(({ length }) => length < 200);
  const message = lines.find(
    (line) => isMessage(line) && !controls.some((c) => line.includes(c.name) && isMessage(c.name)),
  );
  if (!message || normalizeText(message).includes(normalizeText(query))) return message;
  // Beside a count of results, a message that does not repeat the query is about one section.
  const isCount = (line: string) => RESULT_COUNT.test(normalizeText(line)) && !/per page|ต่อหน้า|mỗi trang/i.test(line);
  return lines.some(isCount) ? undefined : message;
}

export function isContentControl({ name, traits }: Control): boolean {
  const nearestAncestorWords = splitIdentifier(traits.ancestorLabels.split(" ").slice(0, 6).join(" "));
  // A drop-down of results is styled as a menu.
  const isInResults = /search\W?results/i.test(traits.ancestorLabels);
  return (
    name !== "" &&
    !PERIPHERAL_REGION.test(traits.region ?? "") &&
    !NON_RESULT_MARKUP.test(isInResults ? nearestAncestorWords.replaceAll("menu", "") : nearestAncestorWords) &&
    !SPONSORED_LABEL.test(normalizeText(name))
  );
}

function isResultLink({ href = "", traits }: Control, pageUrl: URL | null): boolean {
  const url = URL.parse(href);
  if (!url?.protocol.startsWith("http") || !traits.isListLead || EDITOR_URL.test(href)) return false;
  // A fragment is a result only if it is a route of a single-page application.
  const isRoute = /^#[!/]/.test(url.hash) && url.hash !== pageUrl?.hash;
  return isRoute || url.pathname !== pageUrl?.pathname || url.search !== pageUrl.search || url.host !== pageUrl.host;
}

/** A tab, a filter or a sort order: it runs the same search again, and its name is not about the query. */
function isRefinementLink({ href = "", name }: Control, pageUrl: URL | null, query: string): boolean {
  const { pathname, searchParams } = new URL(href);
  const hasSameQuery = searchParams
    .entries()
    .some(([key, value]) => value === query && pageUrl?.searchParams.get(key) === query);
  return query !== "" && pathname === pageUrl?.pathname && hasSameQuery && !containsAllTerms(name, query);
}

/** A search engine can wrap an external URL in a redirect parameter. */
const isExternalLink = ({ href = "" }: Control, pageUrl: string) =>
  !isSameSite(href, pageUrl) || new URL(href).searchParams.values().some((value) => value.startsWith("http"));

function scoreList(controls: Control[], queryTerms: string[]): number {
  const matchCount = controls.filter(({ name }) => queryTerms.some((term) => hasTerm(foldText(name), term))).length;
  const { ancestorLabels = "", hints = "", region } = controls[0]?.traits ?? {};
  const hasResultMarkup = /result|search|hit/i.test(ancestorLabels) || /result/i.test(hints);
  return (
    (matchCount > 0 ? 2 + matchCount / controls.length : 0) + (hasResultMarkup ? 2 : 0) + (region === "main" ? 1 : 0)
  );
}

function rankLists(controls: Control[], getKey: (control: Control) => unknown, query: string) {
  const queryTerms = extractTerms(query);
  const lists = [...Map.groupBy(controls, getKey).values()].map((list) => ({
    list,
    score: scoreList(list, queryTerms),
  }));
  // Among lists with evidence of being results, the first wins; among the others, the longest.
  return lists.sort(
    (a, b) => Math.floor(b.score) - Math.floor(a.score) || (a.score < 2 ? b.list.length - a.list.length : 0),
  );
}

/** Returns the list that best matches `query`, in document order. Menus and advertisements are excluded. */
export function findResults({ controls, url }: Observation, query: string, prefersExternal = false): Control[] {
  const pageUrl = URL.parse(url);
  const contentControls = controls.filter(isContentControl);
  const allLinks = contentControls.filter((link) => isResultLink(link, pageUrl));
  // Some shops repeat the query in each result's URL, so such links are dropped only if another list remains.
  const otherLinks = allLinks.filter((link) => !isRefinementLink(link, pageUrl, query));
  const hasOtherList = (rankLists(otherLinks, (c) => c.traits.seriesKey, query)[0]?.score ?? 0) >= 2;
  const links = hasOtherList ? otherLinks : allLinks;
  const externalLinks = prefersExternal ? links.filter((link) => isExternalLink(link, url)) : [];
  const [best, secondBest] = rankLists(externalLinks[0] ? externalLinks : links, (c) => c.traits.seriesKey, query);
  if (best && best.score >= 2) return best.list;
  // In an application, results are often rows that a script opens.
  const scripted = contentControls.filter(({ href, traits }) => (!href || href.endsWith("#")) && !traits.form);
  const [bestScripted] = rankLists(
    scripted,
    ({ role, traits }) => `${role} ${traits.hints} ${traits.ancestorLabels}`,
    query,
  );
  const hasDistinctNames = new Set(bestScripted?.list.map(({ name }) => name)).size > 1;
  if (bestScripted && bestScripted.score % 1 === 0 && bestScripted.score >= 3 && hasDistinctNames)
    return bestScripted.list;
  const isTied = secondBest?.score === best?.score && secondBest?.list.length === best?.list.length;
  return best && !isTied ? best.list : [];
}

/** Returns the longest list of links that has one of the lines of `newText`. Such results need no URL of their own. */
export function findProducedList({ controls }: Observation, newText: string): Control[] {
  const links = controls.filter((control) => control.traits.seriesKey && isContentControl(control));
  const newLines = newText.split("\n");
  const lists = [...Map.groupBy(links, ({ traits }) => traits.seriesKey).values()].filter((list) =>
    list.some(({ name }) => /\p{L}/u.test(name) && newLines.includes(name)),
  );
  return lists.sort((a, b) => b.length - a.length)[0] ?? [];
}

export function listRecords(content: Observation, results: Control[]): ResultRecord[] {
  const lines = content.text.split("\n");
  let offset = 0;
  const starts = results.map(({ name }) => {
    const isTitle = (line: string) => line.includes(name) || (line.length > 3 && name.startsWith(line));
    const distance = lines.slice(offset).findIndex(isTitle);
    if (distance < 0) return undefined;
    offset += distance + 1;
    return offset - 1;
  });
  let lineCount = 2;
  return results.map((control, index) => {
    const [start, next] = [starts[index], starts[index + 1]];
    if (start === undefined) return { control, lines: [] };
    // The last record has no end marker, so it is taken to be as long as its predecessor.
    if (next !== undefined) lineCount = Math.min(MAX_RECORD_LINES, next - start);
    return { control, lines: lines.slice(start, start + lineCount) };
  });
}

/** Prefers a link to the named site, then an exact name match, then the first name that contains all terms. */
export const selectResult = (results: Control[], name: string): Control | undefined =>
  results.find(({ href }) => name.includes(".") && isSameSite(href, `http://${name}`)) ??
  // A page with the name precedes a fragment of another page.
  results.find((result) => !result.href?.includes("#") && isLabelMatch(result.name, name, "exact")) ??
  findBestMatches(results, (result) => result.name, name, "exact")[0] ??
  results.find((result) => containsAllTerms(result.name, name));
