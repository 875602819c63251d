import type { Control, Observation } from "../../src/core/index.ts";
import {
  createClickAction,
  MASK,
  MAX_LOADS_PER_ORIGIN,
  METADATA_ONLY,
  type PluginHost,
  type Session,
  type Task,
  type TaskOutcome,
} from "../../src/runtime/index.ts";
import { type CallContext, Failure, hasFailureCode, removeFragment, TIMEOUTS } from "../../src/util/index.ts";
import { getDeclaredNextUrl } from "../steps/index.ts";
import { FieldFiller } from "./fields/field-filler.ts";
import type { SpanChooser } from "./fields/span-chooser.ts";
import { findAdvanceControl, getLoadableUrl, listPagerUrls } from "./list-controls.ts";
import { ListReader, type RecordType } from "./list-reader.ts";
import type { ListRecord, ListView } from "./list-view.ts";
import { assertNotStalled, assertReadable, BLOCKER_OPTIONS } from "./page-checks.ts";
import { type CollectionContext, createMaxItemsStop, PageCollector } from "./page-collector.ts";
import { PageLoader } from "./page-loader.ts";
import { predictPageUrls } from "./page-urls.ts";
import { RowWriter } from "./row-writer.ts";
import { CollectionStop, toCollectionStop } from "./stop.ts";

const MAX_SEARCH_SCROLLS = 3;
/** Pages in a row that have only records of earlier pages. */
const MAX_REPEATED_PAGES = 2;

export interface CollectOptions {
  url?: string;
  session_id?: string;
  type: RecordType;
  fields?: string[];
  follow_links?: boolean;
  max_items: number;
  max_pages: number;
}

const getPageKey = ({ records }: ListView) =>
  `${records[0]?.signature} ${records[1]?.signature} ${records
    .slice(2, 50)
    .map(({ signature }) => signature.slice(0, 4))
    .join("")}`;

/** One target's collection. It keeps its position between runs, so that a resumed task continues. */
export class Collection implements CollectionContext {
  readonly reader: ListReader;
  readonly notes = new Set<string>();
  growsOnScroll: boolean | undefined;
  failedExpansionCount = 0;
  private readonly writer: RowWriter;
  private readonly filler: FieldFiller;
  private readonly pageKeys = new Set<string>();
  private readonly pageUrls = new Set<string>();
  private current: PageCollector | undefined;
  /** The page that was requested, and has not been read yet. */
  private pendingUrl: string | undefined;
  private loader: PageLoader | undefined;
  private repeatedPageCount = 0;
  private duplicateCount = 0;

  constructor(
    private readonly host: PluginHost,
    private readonly task: Task,
    private readonly options: CollectOptions,
    chooser: SpanChooser | undefined,
  ) {
    this.reader = new ListReader(options.type, host.formats.products, options.url === undefined);
    this.writer = new RowWriter(task, options.max_items);
    this.filler = new FieldFiller(options, task.usage, this.notes, chooser, host.formats.products);
    this.pendingUrl = options.url;
  }

  remainingCount(): number {
    return this.writer.remainingCount;
  }

  async run(session: Session, call: CallContext): Promise<TaskOutcome> {
    const { task } = this;
    const loader = new PageLoader(this.host, session, !this.options.session_id && !session.driver.authenticated, call);
    this.loader = loader;
    task.output.stop_reason = undefined;
    try {
      return this.createOutcome(await this.collectPages(session, loader, call));
    } catch (error) {
      const stop = toCollectionStop(error);
      if (stop) return this.createOutcome(stop);
      const { code, message } = Failure.from(error);
      if (code === "navigation_failed" && this.current)
        return this.createOutcome(
          new CollectionStop("blocked", message, { kind: "access_denied", evidence: "a network error" }),
        );
      if (code !== "cancelled")
        task.output.stop_reason = code === "timeout" || code === "unresponsive" ? "timeout" : "blocked";
      throw error;
    } finally {
      const duplicateNotes =
        this.duplicateCount > 0 ? [`Records that an earlier page had were omitted: ${this.duplicateCount}.`] : [];
      const notes = [...this.notes, ...duplicateNotes];
      task.output.notes = notes.length > 0 ? notes : undefined;
      await loader.close();
    }
  }

  async storeRecords(records: ListRecord[], view: ListView, onStored: (count: number) => void, call: CallContext) {
    const { writer, task, current, loader } = this;
    if (!current || !loader || records.length === 0) return;
    const newRecords = records.filter((record) => !writer.isDuplicate(record));
    this.duplicateCount += records.length - newRecords.length;
    const keptRecords = newRecords.slice(0, writer.remainingCount);
    let storedCount = 0;
    const markStored = (end: number) => {
      onStored(end - storedCount);
      storedCount = end;
    };
    for await (const batch of this.filler.fillRecords(keptRecords, view, current.session, loader, call)) {
      writer.writeRows(batch, view.page.url);
      markStored(records.findLastIndex((record) => batch.includes(record)) + 1);
      task.output.row_count = task.rowCount;
      call.progress(`Collected ${task.rowCount} rows (page ${this.pageKeys.size}).`);
    }
    if (keptRecords.length < newRecords.length) throw createMaxItemsStop();
    markStored(records.length);
    current.session.takeErrors();
  }

  private async collectPages(session: Session, loader: PageLoader, call: CallContext): Promise<CollectionStop> {
    let current = await this.openFirstPage(session, loader, call);
    while (current) {
      this.prefetchPages(current, findAdvanceControl(current.view)?.control, loader);
      const previousRowCount = this.task.rowCount;
      const control = await current.collectRecords(call);
      this.repeatedPageCount = this.task.rowCount > previousRowCount ? 0 : this.repeatedPageCount + 1;
      const declaredUrl = control ? undefined : await this.findDeclaredUrl(current, call);
      if (!(control ?? declaredUrl) || this.repeatedPageCount > MAX_REPEATED_PAGES) break;
      if (this.remainingCount() <= 0) return createMaxItemsStop();
      if (this.pageKeys.size >= this.options.max_pages)
        return new CollectionStop("max_pages", "max_pages was reached.");
      current = await this.openNextPage(current, control, declaredUrl, loader, call);
    }
    return new CollectionStop("end", "The list ended.");
  }

  private async openFirstPage(session: Session, loader: PageLoader, call: CallContext) {
    const { current } = this;
    const url = this.pendingUrl ?? (current && current.session !== session ? current.view.page.url : undefined);
    const page = url ? await loader.loadInSession(session, url) : await session.observe(BLOCKER_OPTIONS, call);
    this.task.page = page;
    await assertReadable(session, page, call, { isFirstPage: !current });
    if (current && !this.pendingUrl) {
      // A feed requests its next records when its end comes into view again.
      if (!url && !session.driver.native) await session.act({ action: "scroll", direction: "up" }, METADATA_ONLY, call);
      this.growsOnScroll ||= undefined;
      await current.resume(session, call);
      return current;
    }
    return this.beginPage(
      session,
      current ? await this.reader.readList(session, call) : await this.findList(session, page, call),
    );
  }

  /** The list may render late, start below the viewport, or have been scrolled. */
  private async findList(session: Session, page: Observation, call: CallContext): Promise<ListView> {
    const readAnew = () => {
      this.reader.reset();
      return this.reader.readList(session, call);
    };
    if (page.isLoading || page.hasPendingRequests || page.hasPendingScripts)
      await session.act({ action: "wait" }, METADATA_ONLY, call);
    let view = await readAnew();
    for (let attempt = 0; view.records.length === 0 && attempt <= MAX_SEARCH_SCROLLS; attempt++) {
      const { changed } = await session.act(
        attempt === 0 ? { action: "wait" } : { action: "scroll", direction: "down" },
        METADATA_ONLY,
        call,
      );
      view = await readAnew();
      if (attempt > 0 && !changed && !view.hasPlaceholders) break;
    }
    return this.scrollToStart(session, view, call);
  }

  private async scrollToStart(session: Session, view: ListView, call: CallContext): Promise<ListView> {
    const layout = view.ranges[0]?.section.layout;
    if (!layout?.scrollTop) return view;
    await session.act({ action: "scroll", direction: "top", anchor: layout.nodeId }, METADATA_ONLY, call);
    return this.reader.readList(session, call);
  }

  /** Undefined for a page without records, or one that was collected before. */
  private beginPage(session: Session, view: ListView): PageCollector | undefined {
    this.task.page = view.page;
    if (view.records.length === 0 || this.pageKeys.has(getPageKey(view))) {
      if (!this.current) this.pendingUrl = undefined;
      return undefined;
    }
    this.pendingUrl = undefined;
    this.pageKeys.add(getPageKey(view));
    this.pageUrls.add(removeFragment(view.page.url));
    this.task.output.page_count = this.pageKeys.size;
    this.current = new PageCollector(this, session, view);
    return this.current;
  }

  /** Returns whether the next page is one of the prefetched. A profile loads no page that the pager does not show. */
  private prefetchPages(
    { view, session, recordCount }: PageCollector,
    control: Control | undefined,
    loader: PageLoader,
  ): boolean {
    const nextUrl = control && getLoadableUrl(control, view.page.url);
    if (!nextUrl || this.options.follow_links) return false;
    const pageSize = Math.max(recordCount, view.records.length);
    const neededCount = Math.ceil((this.remainingCount() - (pageSize - recordCount)) / pageSize);
    const count = Math.min(MAX_LOADS_PER_ORIGIN, this.options.max_pages - this.pageKeys.size, neededCount);
    const pagerUrls = listPagerUrls(view);
    const sequence = count > 0 ? predictPageUrls(view.page.url, nextUrl, pagerUrls, count) : undefined;
    if (!sequence) return false;
    const canGuess = !session.driver.authenticated && pagerUrls.length === 0;
    loader.prefetchPages(canGuess ? sequence.urls : sequence.urls.slice(0, sequence.knownCount));
    return true;
  }

  /** The `rel=next` of a feed names a page whose records it has already loaded. */
  private async findDeclaredUrl({ session, hasGrown }: PageCollector, call: CallContext): Promise<string | undefined> {
    return hasGrown
      ? undefined
      : getDeclaredNextUrl(await session.observe({ ...METADATA_ONLY, includeNextUrl: true }, call));
  }

  private async openNextPage(
    previous: PageCollector,
    control: Control | undefined,
    declaredUrl: string | undefined,
    loader: PageLoader,
    call: CallContext,
  ) {
    const { session, view } = previous;
    const url = control ? getLoadableUrl(control, view.page.url) : declaredUrl;
    if (url && this.pageUrls.has(url)) return undefined;
    this.pendingUrl = url;
    if (url && this.prefetchPages(previous, control, loader)) {
      const loaded = await loader.loadInBackground(url);
      const next = await this.readNextPage(loaded.session, loaded.page, previous, call);
      loader.releaseSession(next ? session : loaded.session);
      // If the link's URL shows an earlier page again, a script may be what pages the list.
      if (next || !this.pageKeys.has(getPageKey(await this.reader.readList(loaded.session, call)))) return next;
    }
    const action = control && createClickAction(control).action;
    const page = await loader.loadInSession(session, url ?? view.page.url, action).catch(async (error) => {
      if (!hasFailureCode(error, "covered", "stale", "not_operable")) throw error;
      if (url) return loader.loadInSession(session, url);
      await assertNotStalled(session, call);
      throw error;
    });
    if (page.url !== view.page.url && !page.url.includes(MASK)) this.pendingUrl ??= page.url;
    return this.readNextPage(session, page, previous, call);
  }

  private async readNextPage(session: Session, page: Observation, previous: PageCollector, call: CallContext) {
    const isInPlace = session === previous.session;
    const startedAt = performance.now();
    for (let waitCount = 0; ; waitCount++) {
      let view = await this.reader.readList(session, call);
      const { httpStatus = 200, isLoading, hasPendingRequests } = view.page;
      if (httpStatus >= 400 || view.records.length === 0) {
        const currentPage = waitCount === 0 && !isInPlace ? page : await session.observe(BLOCKER_OPTIONS, call);
        if (httpStatus === 404 || httpStatus === 410)
          return void this.notes.add(`The next page does not exist (HTTP ${httpStatus}): ${view.page.url}`);
        await assertReadable(session, currentPage, call);
      }
      if (isInPlace && previous.isExtendedBy(view)) {
        this.pendingUrl = undefined;
        await previous.resume(session, call);
        return previous;
      }
      if (isInPlace && this.growsOnScroll) view = await this.scrollToStart(session, view, call);
      const isUnchanged = isInPlace && previous.hasSameRecords(view);
      const next = isUnchanged ? undefined : this.beginPage(session, view);
      const timeoutMs =
        isLoading || hasPendingRequests || view.hasPlaceholders ? TIMEOUTS.loadMs : isUnchanged ? TIMEOUTS.renderMs : 0;
      const shouldWait = (waitCount === 0 && view.records.length === 0) || performance.now() - startedAt < timeoutMs;
      if (next) return next;
      if (!shouldWait) return void (await assertNotStalled(session, call));
      await session.act({ action: "wait" }, METADATA_ONLY, call);
    }
  }

  private createOutcome({ reason, message, blocker }: CollectionStop): TaskOutcome {
    const { task } = this;
    task.output.stop_reason = reason;
    if (reason === "end" && task.rowCount === 0) {
      const subject = { items: "repeated records", products: "products", table: "table" }[this.options.type];
      return { status: "escalated", summary: `The page has no ${subject}.` };
    }
    const summary = `Collected ${task.rowCount} rows from ${this.pageKeys.size} page${this.pageKeys.size === 1 ? "" : "s"}. ${message}`;
    return { status: reason === "blocked" || reason === "timeout" ? reason : "done", summary, blocker };
  }
}
