import type { ObserveOptions } from "../../../src/core/index.ts";
import { truncateText } from "../../../src/text/index.ts";
import { getRawFieldState } from "./control-state.ts";
import { pollNewAnimationFrames, pollNewTimers } from "./event-loop.ts";
import { diffLines } from "./line-diff.ts";
import {
  getCachedPage,
  getFreshPage,
  hasBackgroundAnimation,
  inlineStyleChangeCount,
  setActionRunning,
} from "./mutation-tracker.ts";
import { buildObservation, type FrameObservation, lastObservedPage, type SortEntry } from "./observation.ts";
import type { SnapshotItem } from "./snapshot.ts";
import type { SnapshotIndex } from "./snapshot-index.ts";
import { listAnimations } from "./style-monitor.ts";
import { findExplainingUpdates, listTickerUpdates, omitTickerLines, type TickerUpdate } from "./tickers.ts";

const MAX_REMOVED_TEXT_CHARS = 2000;

/** The state of the document before an action. */
interface Baseline {
  page: SnapshotIndex;
  /** Parallel to `page.snapshot.fields`. */
  fieldStates: string[];
  animations: Set<Animation>;
  hadBackgroundAnimation: boolean;
  inlineStyleChangeCount: number;
  urlHash: string;
  target?: Element;
  /** The page has set a timer or completed a request since the action began. */
  hasAsyncWork: boolean;
}

export interface FrameDiff extends FrameObservation {
  hasChanged: boolean;
  removedText: string;
}

/** Undefined outside an action, and in a document that was loaded during one. */
export let baseline: Baseline | undefined;

const requestObserver = new PerformanceObserver(markAsyncWork);

export function markAsyncWork(): void {
  if (baseline) baseline.hasAsyncWork = true;
}

export function beginAction(target: Element | undefined, shouldUseLastObservation: boolean): void {
  // A target has just been looked up, which validated the snapshot.
  const page = (shouldUseLastObservation && lastObservedPage) || (target ? getCachedPage() : getFreshPage());
  baseline = {
    page,
    fieldStates: page.snapshot.fields.map(getRawFieldState),
    animations: new Set(listAnimations(page.snapshot)),
    hadBackgroundAnimation: hasBackgroundAnimation(),
    inlineStyleChangeCount,
    urlHash: location.hash,
    target,
    hasAsyncWork: false,
  };
  requestObserver.observe({ type: "resource" });
  pollNewAnimationFrames();
  pollNewTimers();
  setActionRunning(true);
}

export function endAction(): void {
  baseline = undefined;
  requestObserver.disconnect();
  setActionRunning(false);
}

function compareControls(page: SnapshotIndex, { page: oldPage, fieldStates }: Baseline, updates: TickerUpdate[]) {
  const changedFields = new Set(
    oldPage.snapshot.fields
      .filter((field, index) => getRawFieldState(field) !== fieldStates[index])
      .map(({ element }) => element),
  );
  const oldItems = oldPage.controls;
  const addedItems: SnapshotItem[] = [];
  const changedItems: SnapshotItem[] = [];
  let oldIndexByElement: Map<Element, number> | undefined;
  let previousIndex = -1;
  for (const item of page.controls) {
    const { element, text, markupState } = item;
    // Controls usually keep their order, so the map is built only at the first mismatch.
    if (oldItems[previousIndex + 1]?.element !== element)
      oldIndexByElement ??= new Map(oldItems.map((oldItem, index) => [oldItem.element, index]));
    const oldIndex = oldIndexByElement ? (oldIndexByElement.get(element) ?? -1) : previousIndex + 1;
    const oldItem = oldItems[oldIndex];
    if (!oldItem) {
      addedItems.push(item);
      continue;
    }
    const hasTextChanged = oldItem.text !== text && !findExplainingUpdates(oldItem.text, text, updates);
    const hasStateChanged = oldItem.role !== item.role || oldItem.markupState !== markupState;
    if (hasTextChanged || hasStateChanged || oldIndex < previousIndex || changedFields.has(element))
      changedItems.push(item);
    previousIndex = oldIndex;
  }
  return { addedItems, changedItems };
}

/** Without a baseline, all content counts as added. `updates` are left out. */
export function compareWithBaseline(page: SnapshotIndex, updates: TickerUpdate[]) {
  const oldPage = baseline?.page;
  const { lines, frames } = page.snapshot;
  const lineDiff = oldPage ? diffLines(oldPage.snapshot.lines, lines) : { addedLines: lines, removedLines: [] };
  const { addedItems, changedItems } = baseline
    ? compareControls(page, baseline, updates)
    : { addedItems: page.controls, changedItems: [] };
  const changedFrames = new Set(frames).symmetricDifference(new Set(oldPage?.snapshot.frames));
  return {
    ...omitTickerLines(lineDiff, updates),
    addedItems,
    changedItems,
    removedItemCount: (oldPage?.controls.length ?? 0) - (page.controls.length - addedItems.length),
    changedFrameCount: changedFrames.size,
  };
}

/** The changes since `beginAction`. */
export function getDiff(page: SnapshotIndex, options: ObserveOptions): FrameDiff {
  if (requestObserver.takeRecords().length > 0) markAsyncWork();
  const { addedLines, removedLines, addedItems, changedItems, removedItemCount, changedFrameCount } =
    compareWithBaseline(page, listTickerUpdates(baseline?.hasAsyncWork ?? true));
  const entries = [...changedItems, ...addedItems].map((item): SortEntry => [item, 0]);
  return {
    ...buildObservation(page, addedLines, entries, options),
    hasChanged: addedLines.length + removedLines.length + entries.length + removedItemCount + changedFrameCount > 0,
    removedText: truncateText(removedLines.join("\n"), MAX_REMOVED_TEXT_CHARS),
  };
}
