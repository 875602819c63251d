import type { Action, Control } from "../../src/core/index.ts";
import { METADATA_ONLY, type Session } from "../../src/runtime/index.ts";
import { type CallContext, hasFailureCode, logIgnoredError, TIMEOUTS } from "../../src/util/index.ts";
import {
  findAdvanceControl,
  findExpander,
  hasLoadingText,
  hasUnrenderedRecords,
  isLinkToOtherPage,
} from "./list-controls.ts";
import type { ListReader } from "./list-reader.ts";
import type { ListRecord, ListView } from "./list-view.ts";
import { actUnderOverlay, assertNotStalled } from "./page-checks.ts";
import { RecordMerger } from "./record-merger.ts";
import { CollectionStop } from "./stop.ts";

/** With more records rendered, a read starts near the end of the list, which keeps the total time linear. */
const MAX_FULL_READ_RECORDS = 60;
const MAX_IDLE_SCROLLS = 30;
const MAX_FAILED_EXPANSIONS = 3;

/** What the pages of one collection share. */
export interface CollectionContext {
  reader: ListReader;
  notes: Set<string>;
  /** Undefined until a page has been scrolled to its end. */
  growsOnScroll?: boolean;
  failedExpansionCount: number;
  remainingCount(): number;
  /** Stores the leading `records`, calling `onStored` with their number. It throws if it cannot store all. */
  storeRecords(
    records: ListRecord[],
    view: ListView,
    onStored: (count: number) => void,
    call: CallContext,
  ): Promise<void>;
}

/** Collects the records of one page: expands them, scrolls, and presses "Load more". */
export class PageCollector {
  /** The records that were stored, or skipped as duplicates. */
  recordCount = 0;
  /** Scrolling or a button added records. */
  hasGrown = false;
  private readonly merger: RecordMerger;
  /** An expanded record keeps the signature of its truncated form, in which a recycling list may render it again. */
  private readonly truncatedSignatures = new Map<string, string>();
  private readonly signatureCounts = new Map<string, number>();
  private skipCounts = new Map<string, number>();
  /** A recent record of a list that only grows. */
  private anchor: ListRecord | undefined;
  private isPartialView = false;
  private isRecycling = false;
  private hasPendingWork = false;

  constructor(
    private readonly context: CollectionContext,
    public session: Session,
    public view: ListView,
  ) {
    this.merger = new RecordMerger(!session.driver.native);
  }

  /** Continues after an interruption. The page may have been loaded again, so that its list starts over. */
  async resume(session: Session, call: CallContext): Promise<void> {
    this.session = session;
    this.anchor = undefined;
    await this.readList(call);
    if (!this.merger.findNewRecords(this.view.records).isAligned) this.skipCounts = new Map(this.signatureCounts);
  }

  /** Returns the control of the next page, if there is one. */
  async collectRecords(call: CallContext): Promise<Control | undefined> {
    const hasInitialPager = findAdvanceControl(this.view)?.isLoadMore === false;
    await this.storeNewRecords(call);
    for (;;) {
      let advance = findAdvanceControl(this.view);
      if (advance && this.context.remainingCount() <= 0) throw createMaxItemsStop();
      if (!advance || this.context.growsOnScroll !== false || hasUnrenderedRecords(this.view)) {
        await this.scrollToEnd(call);
        advance = findAdvanceControl(this.view);
      }
      // A pager above a long list is outside a partial read. A whole read is costly, so it is made only for one.
      if (!advance && this.isPartialView && hasInitialPager) {
        this.anchor = undefined;
        advance = findAdvanceControl(await this.readList(call));
      }
      if (!advance) {
        if (await this.waitForRecords(this.context.growsOnScroll === true, call)) continue;
        await assertNotStalled(this.session, call);
        return findAdvanceControl(this.view)?.control;
      }
      if (!advance.isLoadMore || isLinkToOtherPage(advance.control, this.view.page.url)) return advance.control;
      if ((await this.clickLoadMore(advance.control, call)) || (await this.waitForRecords(true, call))) continue;
      await assertNotStalled(this.session, call);
      return undefined;
    }
  }

  /** Whether `view`, a whole read after a click on the next link, has this page's records and then more. */
  isExtendedBy(view: ListView): boolean {
    const { indexes, isAligned } = this.merger.findNewRecords(view.records);
    return (
      isAligned &&
      indexes.length > 0 &&
      view.records.length - indexes.length >= Math.min(this.recordCount, MAX_FULL_READ_RECORDS)
    );
  }

  hasSameRecords(view: ListView): boolean {
    const signatures = (records: ListRecord[]) =>
      records
        .slice(-this.view.records.length)
        .map(({ signature }) => this.truncatedSignatures.get(signature) ?? signature)
        .join();
    return view.records.length > 0 && signatures(view.records) === signatures(this.view.records);
  }

  private async clickLoadMore({ ref }: Control, call: CallContext): Promise<boolean> {
    try {
      await this.act({ action: "click", target: { ref } }, call);
    } catch (error) {
      // Scrolling to the button can load the records, and replace it.
      if (!hasFailureCode(error, "stale", "covered", "not_operable")) throw error;
      if (await this.readAndStore(call)) return true;
      await assertNotStalled(this.session, call);
      throw error;
    }
    return this.readAndStore(call);
  }

  private async scrollToEnd(call: CallContext): Promise<void> {
    for (let idleCount = 0; idleCount < MAX_IDLE_SCROLLS; idleCount++) {
      const anchor = this.view.ranges.at(-1)?.section.layout?.nodeId || undefined;
      const isPastList = idleCount > 0 && !hasUnrenderedRecords(this.view) && !this.session.driver.native;
      const { changed } = await this.act({ action: "scroll", direction: isPastList ? "bottom" : "down", anchor }, call);
      const hasGrown =
        (await this.readAndStore(call)) || (hasUnrenderedRecords(this.view) && (await this.waitForRecords(true, call)));
      if (hasGrown) [idleCount, this.context.growsOnScroll] = [-1, true];
      else if (!changed || isPastList) break;
    }
    if (
      this.context.growsOnScroll === undefined &&
      hasLoadingText(this.view) &&
      (await this.waitForRecords(true, call))
    ) {
      this.context.growsOnScroll = true;
      return this.scrollToEnd(call);
    }
    this.context.growsOnScroll ??= false;
  }

  /** Waits while the page shows that records may come, and once if `isExpected`. Returns whether any came. */
  private async waitForRecords(isExpected: boolean, call: CallContext): Promise<boolean> {
    const startedAt = performance.now();
    const hadPendingWork = this.hasPendingWork && !this.session.driver.native;
    for (let waitCount = 0; ; waitCount++) {
      const elapsedMs = performance.now() - startedAt;
      const { isLoading, hasPendingRequests } = this.view.page;
      const shouldWait =
        (isExpected && waitCount === 0) ||
        ((isLoading || hasPendingRequests) && elapsedMs < TIMEOUTS.loadMs) ||
        (hasLoadingText(this.view) && elapsedMs < TIMEOUTS.requestMs) ||
        (hadPendingWork && elapsedMs < TIMEOUTS.renderMs);
      if (!shouldWait) return false;
      await this.session.act({ action: "wait" }, METADATA_ONLY, call);
      if (await this.readAndStore(call)) {
        this.context.growsOnScroll ||= !isExpected;
        return true;
      }
    }
  }

  private async act(action: Action, call: CallContext) {
    const result = await actUnderOverlay(this.session, action, METADATA_ONLY, call);
    this.hasPendingWork = result.hasPendingWork === true || (this.hasPendingWork && !result.changed);
    return result;
  }

  private async readAndStore(call: CallContext): Promise<boolean> {
    const previousCount = this.recordCount;
    await this.readList(call);
    await this.storeNewRecords(call);
    this.hasGrown ||= this.recordCount > previousCount;
    return this.recordCount > previousCount;
  }

  private async readList(call: CallContext): Promise<ListView> {
    const { anchor, session, context } = this;
    const view = await context.reader.readList(session, call, anchor?.layout?.nodeId);
    for (const record of view.records)
      record.signature = this.truncatedSignatures.get(record.signature) ?? record.signature;
    const [first] = view.records;
    if (anchor && (first?.signature !== anchor.signature || first.layout?.nodeId !== anchor.layout?.nodeId)) {
      // The anchor was removed or reused, so records may precede it in the document.
      [this.anchor, this.isRecycling] = [undefined, true];
      return this.readList(call);
    }
    [this.view, this.isPartialView] = [view, anchor !== undefined];
    return view;
  }

  private async storeNewRecords(call: CallContext): Promise<void> {
    let expandedSignature: string | undefined;
    for (;;) {
      const { view, context } = this;
      const { records } = view;
      const { indexes } = this.merger.findNewRecords(records);
      const newRecords = indexes.flatMap((index) => records[index] ?? []);
      const [first] = newRecords;
      if (first && expandedSignature) {
        context.failedExpansionCount = first.signature === expandedSignature ? context.failedExpansionCount + 1 : 0;
        this.truncatedSignatures.set(first.signature, expandedSignature);
        first.signature = expandedSignature;
      }
      const canExpand = context.failedExpansionCount < MAX_FAILED_EXPANSIONS && !this.session.driver.native;
      const truncatedIndex = newRecords.findIndex(
        (record, index) =>
          canExpand &&
          index < context.remainingCount() &&
          (index > 0 || !expandedSignature) &&
          findExpander(view, record),
      );
      const readyRecords = truncatedIndex < 0 ? newRecords : newRecords.slice(0, truncatedIndex);
      await this.storeRecords(readyRecords, indexes, call);
      const truncated = newRecords[truncatedIndex];
      const expander = truncated && findExpander(view, truncated);
      if (!expander) return;
      await this.expandRecord(expander, call);
      expandedSignature = truncated.signature;
      await this.readList(call);
    }
  }

  /** `indexes` are those of the view's new records, which start with `records`. */
  private async storeRecords(records: ListRecord[], indexes: number[], call: CallContext): Promise<void> {
    const { view } = this;
    const isSkipped = ({ signature }: ListRecord) => {
      const count = this.skipCounts.get(signature) ?? 0;
      if (count > 0) this.skipCounts.set(signature, count - 1);
      return count > 0;
    };
    const skippedCount = records.map(isSkipped).lastIndexOf(true) + 1;
    let storedCount = skippedCount;
    try {
      await this.context.storeRecords(
        records.slice(skippedCount),
        view,
        (count) => {
          storedCount += count;
        },
        call,
      );
    } finally {
      this.recordCount += storedCount;
      for (const { signature } of records.slice(skippedCount, storedCount))
        this.signatureCounts.set(signature, (this.signatureCounts.get(signature) ?? 0) + 1);
      const collected = view.records.slice(0, indexes[storedCount]);
      // A read that lacks the last records, as during a transition, must not make them new again.
      if (storedCount > 0) this.merger.commitRecords(collected);
      const isLong = this.isPartialView || view.records.length > MAX_FULL_READ_RECORDS;
      const isInDocumentOrder = view.ranges.every(
        (range, index) => range.start >= (view.ranges[index - 1]?.start ?? 0),
      );
      const isComplete = this.isPartialView || collected.length >= this.recordCount;
      const anchor = collected.at(-3) ?? collected[0];
      if (isLong && isInDocumentOrder && isComplete && !this.isRecycling && anchor?.layout?.nodeId)
        this.anchor = anchor;
    }
  }

  private async expandRecord({ ref, name }: Control, call: CallContext): Promise<void> {
    try {
      const { navigated } = await this.act({ action: "click", target: { ref } }, call);
      if (!navigated) return;
      this.context.failedExpansionCount = Infinity;
      this.context.notes.add(`"${name}" opens another page, so records were not expanded.`);
      await this.session.act({ action: "back" }, METADATA_ONLY, call);
      this.anchor = undefined;
    } catch (error) {
      if (!hasFailureCode(error, "refused", "stale", "covered", "not_operable")) throw error;
      logIgnoredError("expand a record", error, call);
      this.context.notes.add(`"${name}" could not be clicked, so some records are truncated.`);
    }
  }
}

export const createMaxItemsStop = (): CollectionStop => new CollectionStop("max_items", "max_items was reached.");
