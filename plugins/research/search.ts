/** Runs one query on a site or the search engine, and lists its results. */
import type { Control, Observation, StepInterpreter, TraceEntry } from "../../src/core/index.ts";
import { createClickAction, type Session, StepExecutor } from "../../src/runtime/index.ts";
import { foldText, getBlockText } from "../../src/text/index.ts";
import { type CallContext, hasFailureCode } from "../../src/util/index.ts";
import { findNoResultsMessage, findResults, listRecords, observeContent } from "../steps/index.ts";
import { findAdvertBlocks } from "./adverts.ts";
import { entersPrivateNetwork, listLinks, unwrapRedirect } from "./links.ts";
import { PAGE_OPTIONS } from "./page-loader.ts";

const MAX_RESULTS = 50;

export interface SearchResult {
  /** Undefined for a result that only a click opens. */
  url: string | undefined;
  control: Control;
  /** The title and the snippet. */
  text: string;
}

export interface ResultList {
  results: SearchResult[];
  skipped: { url: string; reason: string }[];
}

function createExecutor(tab: Session, interpreter: StepInterpreter, call: CallContext): StepExecutor {
  const history: TraceEntry[] = [];
  return new StepExecutor(
    {
      session: tab,
      interpreter,
      observeOptions: PAGE_OPTIONS,
      isUnattended: true,
      getHistory: () => history,
      onAction: (entry) => history.push({ ...entry, atMs: 0 }),
    },
    call,
  );
}

/** Uses the search field of the tab's page. Returns the resulting page, or undefined if there is no field. */
export async function submitSearch(tab: Session, query: string, interpreter: StepInterpreter, call: CallContext) {
  const executor = createExecutor(tab, interpreter, call);
  const step = { action: "search" as const, text: query };
  const run = { step, previousSteps: [], attempt: { historyOffset: 0 }, decidedBy: "research" };
  try {
    const { baseline } = await executor.perform(run);
    await executor.verify({ ...run, attempt: { ...run.attempt, baseline } });
  } catch (error) {
    if (hasFailureCode(error, "not_found")) return undefined;
    throw error;
  }
  return executor.getPage();
}

/** Some sites open the page that has the query as its name, in place of a list. */
export function isDirectHit({ url, title, heading }: Observation, query: string): boolean {
  const isName = (text: string) => foldText(text).replaceAll(" ", "") === foldText(query).replaceAll(" ", "");
  const hasQuery = [...new URL(url).searchParams].some(([name, value]) => value === query && name !== "title");
  return isName(heading || title) && !hasQuery && !/search/i.test(url);
}

export async function listResults(
  tab: Session,
  query: string,
  { interpreter, isEngine }: { interpreter: StepInterpreter; isEngine: boolean },
  call: CallContext,
): Promise<ResultList> {
  const context = createExecutor(tab, interpreter, call).createContext();
  const [page, content] = await Promise.all([observeContent(context), tab.readContent(call)]);
  const advertBlocks = findAdvertBlocks(content);
  const listUrls = (isAdvert: boolean) =>
    new Set(
      content.blocks
        .flatMap((block) => (advertBlocks.has(block) === isAdvert ? listLinks(block) : []))
        .map(({ url }) => url),
    );
  const advertUrls = listUrls(true).difference(listUrls(false));
  const titleBlocks = [...advertBlocks].filter((block) => getBlockText(block).length > 3);
  const skipped = titleBlocks
    .flatMap((block) => listLinks(block).slice(0, 1))
    .filter(({ url }) => advertUrls.has(url))
    .map(({ url }) => ({ url: isEngine ? unwrapRedirect(url, page.url) : url, reason: "advert" }));
  const organicPage = { ...page, controls: page.controls.filter(({ href = "" }) => !advertUrls.has(href)) };
  const controls = findResults(organicPage, query, isEngine).slice(0, MAX_RESULTS);
  const records = listRecords(organicPage, controls);
  // A site can report no matches among its titles, and list those in its text. Other lists are only suggestions.
  const noResultsOffset = page.text.indexOf(findNoResultsMessage(page) ?? "\0");
  const hasNoResults =
    noResultsOffset >= 0 && !controls.some(({ traits }) => /result/i.test(`${traits.ancestorLabels} ${traits.hints}`));
  const results: SearchResult[] = [];
  for (const { control, lines } of hasNoResults ? [] : records) {
    const { href, name } = control;
    const url =
      !href?.startsWith("http") || href.endsWith("#") ? undefined : isEngine ? unwrapRedirect(href, page.url) : href;
    const reason =
      url && entersPrivateNetwork(url, page.url)
        ? "A public page links to a private network."
        : (await tab.checkAction(createClickAction(control), call))?.reason;
    if (reason) skipped.push({ url: url ?? page.url, reason: `refused: ${reason}` });
    else results.push({ url, control, text: lines.join(" ") || name });
  }
  return { results, skipped };
}
