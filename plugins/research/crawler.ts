/** Finds and reads pages: search results, given URLs, and the links on those. */
import type { Observation, StepInterpreter } from "../../src/core/index.ts";
import type { Session } from "../../src/runtime/index.ts";
import { getBlockText, scoreLines } from "../../src/text/index.ts";
import { type CallContext, quoteText } from "../../src/util/index.ts";
import { buildSearchUrl, isSameSite } from "../steps/index.ts";
import { selectLinks } from "./link-selection.ts";
import { getPageKey } from "./links.ts";
import { navigateTab, PAGE_OPTIONS, type PageLoader, type Skip, waitForContent } from "./page-loader.ts";
import { isDirectHit, listResults, type ResultList, submitSearch } from "./search.ts";
import { readSourcePage, type SourcePage } from "./source-page.ts";

interface Candidate {
  url: string;
  score: number;
  /** Set for a result that only a click opens. */
  open?(tab: Session, call: CallContext): Promise<Observation>;
}

export interface CrawlerOptions {
  loader: PageLoader;
  interpreter: StepInterpreter;
  rankingQueries: string[];
  /** The site to search. Without it, `engineUrl` is the search engine's URL template. */
  startUrl?: string;
  engineUrl?: string;
  /** The pages of an earlier run, by `getPageKey`. */
  cache: Map<string, SourcePage>;
  /** The page alone ends the search, so that no links are needed. */
  isConclusive(source: SourcePage): boolean;
  onStep(detail: string, outcome: string): void;
}

/** Waits for every job, so that none is using a tab when the first error is thrown. */
export async function settleAll(jobs: Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(jobs);
  await Promise.all(jobs);
}

export class Crawler {
  readonly pages: SourcePage[] = [];
  readonly skipsByUrl = new Map<string, Skip>();
  startPage: SourcePage | undefined;
  /** Why no further search can work. */
  searchProblem: (Skip & { url: string }) | undefined;
  loadCount = 0;
  private readonly resultsByKey = new Map<string, Candidate>();
  private pendingReads: Promise<unknown> = Promise.resolve();
  private readonly attemptedKeys = new Set<string>();
  /** By page key, and by main text. */
  private readonly pagesByIdentity = new Map<string, SourcePage>();
  /** The results page of the site's search, with a `{query}` placeholder. */
  private siteSearchUrl: string | undefined;
  private hasConclusivePage = false;

  constructor(private readonly options: CrawlerOptions) {}

  async searchQuery(query: string): Promise<void> {
    const { loader, interpreter, startUrl, engineUrl = "", onStep } = this.options;
    const url = startUrl ?? buildSearchUrl(engineUrl, query);
    let hasNoField = false;
    const open = async (tab: Session, call: CallContext) => {
      const page = await this.openResults(tab, url, query, call);
      hasNoField = !page;
      return page ?? tab.observe(PAGE_OPTIONS, call);
    };
    const list = await loader.loadPage(url, open, async (tab, page, call): Promise<ResultList | Skip> => {
      if (hasNoField) return { reason: "The page has no search field." };
      if (!startUrl || !isDirectHit(page, query))
        return listResults(tab, query, { interpreter, isEngine: !startUrl }, call);
      this.addPage(page.url, await this.readPage(tab, true, call));
      return { results: [], skipped: [] };
    });
    onStep(`search ${quoteText(query)}`, "reason" in list ? list.reason : `${list.results.length} results`);
    if ("reason" in list) this.searchProblem = { ...list, url };
    else this.addResults(list, url, open);
  }

  readUrls(urls: string[]): Promise<number> {
    const candidates = urls.map((url): [string, Candidate] => [getPageKey(url), { url, score: 0 }]);
    for (const [key, { url }] of candidates) {
      const original = candidates.find(([otherKey]) => otherKey === key)?.[1].url;
      if (original !== url) this.skipsByUrl.set(url, { reason: `duplicate of ${original}` });
    }
    return this.readCandidates(candidates, urls.length, true);
  }

  readResults(count: number): Promise<number> {
    return this.readCandidates([...this.resultsByKey], count, true);
  }

  /** The pages that these links open have no links of their own, so the depth is one. */
  readLinks(count: number): Promise<number> {
    const isAllowed = (url: string, { page }: SourcePage) =>
      !this.options.startUrl || isSameSite(url, page.url) || /\.pdf$/i.test(url);
    const links = this.pages.flatMap((source) => source.links.filter(({ url }) => isAllowed(url, source)));
    return this.readCandidates(
      links.map((link) => [getPageKey(link.url), link]),
      count,
      false,
    );
  }

  /** Returns undefined if the site has no search field. */
  private async openResults(tab: Session, url: string, query: string, call: CallContext) {
    const { startUrl, interpreter } = this.options;
    if (!startUrl || this.siteSearchUrl) {
      const page = await navigateTab(tab, this.siteSearchUrl ? buildSearchUrl(this.siteSearchUrl, query) : url, call);
      if (!page.hasPendingRequests && !page.hasPendingScripts) return page;
      await tab.act({ action: "wait" }, PAGE_OPTIONS, call);
      return tab.observe(PAGE_OPTIONS, call);
    }
    const startPage = await waitForContent(tab, await navigateTab(tab, url, call), call);
    if ((startPage.httpStatus ?? 200) >= 400 || (await tab.detectBlocker(startPage, "", call))) return startPage;
    if (!this.attemptedKeys.has(getPageKey(url))) {
      this.attemptedKeys.add(getPageKey(url));
      this.startPage = await this.readPage(tab, true, call);
      this.addPage(url, this.startPage);
    }
    const page = await submitSearch(tab, query, interpreter, call);
    const resultsUrl = URL.parse(page?.url ?? "");
    const name = resultsUrl?.searchParams.entries().find(([, value]) => value === query)?.[0];
    if (page && resultsUrl && name && !isDirectHit(page, query) && !page.url.includes("[redacted]")) {
      resultsUrl.searchParams.set(name, "{query}");
      this.siteSearchUrl = resultsUrl.href.replace("%7Bquery%7D", "{query}");
    }
    return page;
  }

  /** A result's score adds up its positions in the lists, and the match of its title and snippet. */
  private addResults(
    { results, skipped }: ResultList,
    searchUrl: string,
    openList: NonNullable<Candidate["open"]>,
  ): void {
    for (const { url, reason } of skipped) this.skipsByUrl.set(url, { reason });
    const texts = results.map(({ text }) => text);
    const coverages = this.options.rankingQueries.map((query) => scoreLines(query, texts).coverages);
    const listedKeys = new Set<string>();
    results.forEach(({ url, control: { role, name } }, index) => {
      const key = url ? getPageKey(url) : `${role} ${name}`;
      const clickResult = async (tab: Session, call: CallContext) => {
        await openList(tab, call);
        await tab.act({ action: "click", target: { role, name } }, PAGE_OPTIONS, call);
        return tab.observe(PAGE_OPTIONS, call);
      };
      const score = Math.max(...coverages.map((coverage) => coverage[index] ?? 0));
      const candidate = this.resultsByKey.getOrInsert(
        key,
        url ? { url, score } : { url: searchUrl, score, open: clickResult },
      );
      if (!listedKeys.has(key)) candidate.score += 2 / (index + 2);
      listedKeys.add(key);
      const isOtherUrl = url && url.split("#")[0] !== candidate.url.split("#")[0];
      if (isOtherUrl) this.skipsByUrl.set(url, { reason: `duplicate of ${candidate.url}` });
    });
  }

  /** Reads the best `count` candidates, and replaces up to as many again if they are skipped. Returns the number read. */
  private async readCandidates(candidates: [key: string, Candidate][], count: number, collectsLinks: boolean) {
    const queue = candidates.toSorted(([, a], [, b]) => b.score - a.score).values();
    let [readCount, replacementCount] = [0, 0];
    const readNext = async (): Promise<void> => {
      const [key, candidate] = queue.find(([otherKey]) => !this.attemptedKeys.has(otherKey)) ?? [];
      if (key === undefined || !candidate) return;
      this.attemptedKeys.add(key);
      if (await this.readCandidate(key, candidate, collectsLinks)) readCount++;
      else if (replacementCount++ < Math.max(count, 5)) await readNext();
    };
    await settleAll(Array.from({ length: count }, readNext));
    return readCount;
  }

  private async readCandidate(key: string, { url, open }: Candidate, collectsLinks: boolean): Promise<boolean> {
    const { loader, cache, onStep } = this.options;
    this.loadCount++;
    const load =
      cache.get(key) ??
      loader.loadPage(url, open ?? ((tab, call) => navigateTab(tab, url, call)), (tab, _page, call) =>
        this.readPage(tab, collectsLinks, call),
      );
    const previousReads = this.pendingReads;
    const ownRead = Promise.withResolvers<void>();
    this.pendingReads = Promise.all([previousReads, ownRead.promise]);
    using _ = { [Symbol.dispose]: ownRead.resolve };
    const result = await load;
    if ("reason" in result) this.skipsByUrl.set(url, result);
    else {
      cache.set(key, result);
      // Pages are added in the order of their rank, so that of two copies the better result is cited, not the faster.
      await previousReads;
    }
    const isRead = !("reason" in result) && this.addPage(url, result, open !== undefined);
    onStep(`read ${url}`, isRead ? quoteText(result.page.title) : (this.skipsByUrl.get(url)?.reason ?? "skipped"));
    return isRead;
  }

  private async readPage(tab: Session, collectsLinks: boolean, call: CallContext): Promise<SourcePage> {
    const source = await readSourcePage(tab, call);
    if (!collectsLinks) return source;
    this.hasConclusivePage ||= this.options.isConclusive(source);
    if (!this.hasConclusivePage) source.links = await selectLinks(tab, source, this.options.rankingQueries, call);
    return source;
  }

  /** Returns false for a duplicate, and for a page without text. An application's views can share one URL. */
  private addPage(requestedUrl: string, source: SourcePage, mayShareUrl = false): boolean {
    const { page, blocks } = source;
    const mainText = blocks.flatMap((block) => (block.isBoilerplate ? [] : getBlockText(block))).join("\n");
    const identities = [...(mayShareUrl ? [] : [getPageKey(page.url)]), ...(mainText.length > 100 ? [mainText] : [])];
    const original = identities.map((identity) => this.pagesByIdentity.get(identity)).find(Boolean);
    if (original || blocks.length === 0) {
      const noTextReason = `no text: ${page.notes.join(" ") || "The page is empty."}`;
      if (requestedUrl !== original?.page.url)
        this.skipsByUrl.set(requestedUrl, { reason: original ? `duplicate of ${original.page.url}` : noTextReason });
      return false;
    }
    for (const identity of identities) this.pagesByIdentity.set(identity, source);
    this.pages.push(source);
    return true;
  }
}
