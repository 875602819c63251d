/** The procedure of one research task on one target. */
import { NO_CHANGE, type PluginHost, type Session, type Task, type TaskOutcome } from "../../src/runtime/index.ts";
import { truncateText } from "../../src/text/index.ts";
import { type CallContext, Failure, quoteText } from "../../src/util/index.ts";
import { type SkippedPage, type Source, selectCitations } from "./citations.ts";
import { Crawler, settleAll } from "./crawler.ts";
import { JevJudge, type JevOptions, type Judgement, judgeByKeywords } from "./judge.ts";
import { PageLoader } from "./page-loader.ts";
import { listRankingQueries, rankSourcePassages } from "./passages.ts";
import { listFallbackQueries } from "./queries.ts";
import type { SourcePage } from "./source-page.ts";
import { TabPool } from "./tab-pool.ts";

/** An unanswered question stops at this many loads for each source that was asked for. */
const MAX_LOADS_PER_SOURCE = 4;
const MIN_PAGES_PER_ROUND = 3;
/** Shorter queries whose results were read, and had nothing relevant. */
const MAX_FRUITLESS_SEARCHES = 2;

export interface ResearchRequest {
  question: string;
  queries?: string[];
  startUrl?: string;
  urls?: string[];
  /** Set if the search engine is to be used. */
  engineUrl?: string;
  maxSources: number;
  jev?: JevOptions;
  /** The session was opened for this task. */
  ownsSession: boolean;
  /** The pages that were read, which a resumed run does not load again. */
  cache: Map<string, SourcePage>;
}

const formatCount = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

class ResearchRun {
  private readonly crawler: Crawler;
  private readonly rankingQueries: string[];
  private readonly jevJudge: JevJudge | undefined;
  private readonly notes: string[] = [];
  private readonly pagesPerRound: number;
  private judgement = judgeByKeywords([]);
  private judgedPageCount = 0;
  private sources: Source[] = [];

  constructor(
    host: PluginHost,
    private readonly request: ResearchRequest,
    private readonly task: Task,
    loader: PageLoader,
    private readonly call: CallContext,
  ) {
    const { question, queries, jev } = request;
    this.pagesPerRound = Math.max(MIN_PAGES_PER_ROUND, request.maxSources);
    this.rankingQueries = listRankingQueries(question, queries);
    const onStep = (detail: string, outcome: string) =>
      task.recordStep({ ...NO_CHANGE, detail, outcome, decidedBy: "research", before: { url: "", fingerprint: "" } });
    this.crawler = new Crawler({
      ...request,
      loader,
      interpreter: host.stepInterpreter,
      rankingQueries: this.rankingQueries,
      isConclusive: (source) =>
        !this.jevJudge && judgeByKeywords(rankSourcePassages([source], this.rankingQueries)).isConclusive,
      onStep,
    });
    const hasConsent = !task.session?.driver.authenticated || jev?.client.provider.allowsAuthenticated;
    this.jevJudge = jev && hasConsent ? new JevJudge(jev, question, task.usage) : undefined;
    if (jev && !hasConsent)
      this.notes.push("Jev did not judge the passages: its provider may not receive logged-in pages.");
  }

  async run(): Promise<TaskOutcome> {
    try {
      await this.explore();
    } catch (error) {
      // A run that is stopped keeps what it has read.
      if (this.judgedPageCount < this.crawler.pages.length)
        this.judgement = judgeByKeywords(rankSourcePassages(this.crawler.pages, this.rankingQueries));
      throw error;
    } finally {
      this.saveOutput();
    }
    return this.createOutcome();
  }

  private async explore(): Promise<void> {
    const { crawler, pagesPerRound } = this;
    const { question, queries, startUrl, urls, engineUrl } = this.request;
    const canSearch = startUrl !== undefined || engineUrl !== undefined;
    const fallbackQueries = canSearch ? listFallbackQueries(question, startUrl !== undefined) : [];
    const firstQueries = new Set((canSearch && queries) || fallbackQueries.slice(0, 1));
    await settleAll([crawler.readUrls(urls ?? []), ...[...firstQueries].map((query) => crawler.searchQuery(query))]);
    const maxLoadCount = crawler.loadCount + pagesPerRound * MAX_LOADS_PER_SOURCE;
    await crawler.readResults(pagesPerRound);
    if ((await this.judgePages()).isConclusive) return;

    let fruitlessSearchCount = 0;
    const searchAgain = (query: string) => async () => {
      if (crawler.searchProblem || fruitlessSearchCount >= MAX_FRUITLESS_SEARCHES) return;
      await crawler.searchQuery(query);
      const hasRead = (await crawler.readResults(MIN_PAGES_PER_ROUND)) > 0;
      if (hasRead && (await this.judgePages()).passages.length === 0) fruitlessSearchCount++;
    };
    const readLinks = () => crawler.readLinks(pagesPerRound);
    const searches = fallbackQueries.filter((query) => !firstQueries.has(query)).map(searchAgain);
    // Without results, the only links are the start page's, and a shorter query is more promising.
    const hasResults = crawler.pages.some((source) => source !== crawler.startPage);
    const rounds = [...(hasResults ? [readLinks, () => crawler.readResults(pagesPerRound)] : []), ...searches];
    for (const round of rounds) {
      const [{ isAnswered }, pageCount] = [this.judgement, crawler.pages.length];
      await round();
      if ((await this.judgePages()).isConclusive) return;
      // A plausible answer gets one more set of pages in which to find a better one.
      if (isAnswered && (crawler.pages.length > pageCount || round === readLinks)) return;
      if (crawler.loadCount >= maxLoadCount - pagesPerRound) break;
    }
    await readLinks();
    await this.judgePages();
  }

  private async judgePages(): Promise<Judgement> {
    const { pages } = this.crawler;
    if (pages.length === this.judgedPageCount) return this.judgement;
    const ranked = rankSourcePassages(pages, this.rankingQueries);
    this.judgement =
      (await this.jevJudge?.judgePassages(ranked, this.request.maxSources, this.call)) ?? judgeByKeywords(ranked);
    this.judgedPageCount = pages.length;
    this.saveOutput();
    return this.judgement;
  }

  private saveOutput(): void {
    const { crawler, judgement, request, task } = this;
    const { sources, citedPages, duplicates } = selectCitations(judgement.passages, request.maxSources);
    const describeOmission = (source: SourcePage) => {
      const original = duplicates.get(source);
      if (original) return `duplicate of ${original.page.url}`;
      const isRelevant = judgement.passages.some((passage) => passage.source === source);
      return isRelevant ? `less relevant than the others: max_sources=${request.maxSources}` : "no relevant passage";
    };
    const { searchProblem } = crawler;
    const skipped: SkippedPage[] = [
      ...(searchProblem?.blocker || searchProblem?.isError ? [searchProblem] : []),
      ...[...crawler.skipsByUrl].map(([url, { reason }]) => ({ url, reason })),
      ...crawler.pages
        .filter((source) => !citedPages.has(source) && source !== crawler.startPage)
        .map((source) => ({ url: source.page.url, reason: describeOmission(source) })),
    ].map(({ url, reason }) => ({ url: truncateText(url, 500), reason: truncateText(reason, 600) }));
    const pageNotes = [...citedPages].flatMap(({ page }) =>
      page.contentType ? page.notes.map((note) => truncateText(`${page.url}: ${note}`, 400)) : [],
    );
    const searchNote =
      searchProblem && !searchProblem.blocker && !searchProblem.isError && `Not searched: ${searchProblem.reason}`;
    const notes = [...this.notes, searchNote, this.jevJudge?.note, ...pageNotes].filter(Boolean);
    this.sources = sources;
    Object.assign(task.output, {
      sources,
      skipped,
      notes,
      page_count: crawler.pages.length,
      judged_by: judgement.judgedBy,
    });
    task.answer = sources[0]?.passages[0]?.text;
    task.page = judgement.passages[0]?.source.page;
  }

  private createOutcome(): TaskOutcome {
    const { crawler, judgement, sources, task } = this;
    for (const { url, passages } of sources.toReversed()) {
      const page = crawler.pages.find((source) => source.page.url === url)?.page;
      const text = passages.map((passage) => passage.text).join("\n\n");
      if (page) task.evidence.add({ ...page, text, total: { ...page.total, textChars: text.length } });
    }
    const pagesRead = `${formatCount(crawler.pages.length, "page")} read`;
    const passageCount = sources.reduce((count, { passages }) => count + passages.length, 0);
    const found = `${formatCount(passageCount, "passage")} from ${formatCount(sources.length, "source")}`;
    if (judgement.isAnswered) {
      const basis =
        judgement.judgedBy === "jev" ? "Jev judges the question answered" : "They match the question's keywords";
      return { status: "done", summary: `Found ${found} (${pagesRead}). ${basis}.` };
    }
    const skips = [
      crawler.searchProblem ?? [],
      [...crawler.skipsByUrl].map(([url, skip]) => ({ ...skip, url })),
    ].flat();
    const resultPageCount = crawler.pages.filter((source) => source !== crawler.startPage).length;
    // A blocked page is the cause only if it was the search, or if no other page could be read.
    const cause = skips.find((skip) => skip.blocker && (skip === crawler.searchProblem || resultPageCount === 0));
    if (cause)
      return { status: "blocked", blocker: cause.blocker, summary: `No answer: ${cause.url} is ${cause.reason}.` };
    const error =
      resultPageCount === 0 &&
      skips.find(({ isError, reason }) => isError || (crawler.pages.length === 0 && reason.startsWith("refused")));
    if (error) {
      const message = `No page could be read: ${error.url} was ${error.reason}`;
      throw new Failure(error.isError ? "navigation_failed" : "refused", message, {
        hint: "Check the URL, and the profile's proxy.",
      });
    }
    const summary =
      sources.length > 0
        ? `No answer was found (${pagesRead}). The closest text is given: ${found}.`
        : `Nothing relevant to ${quoteText(this.request.question)} was found (${pagesRead}).`;
    return { status: "stuck", summary };
  }
}

export async function performResearch(
  host: PluginHost,
  request: ResearchRequest,
  task: Task,
  session: Session,
  call: CallContext,
): Promise<TaskOutcome> {
  await using tabs = new TabPool(session, request.ownsSession && !session.driver.authenticated);
  return await new ResearchRun(host, request, task, new PageLoader(session, tabs, host.loadLimiter, call), call).run();
}
