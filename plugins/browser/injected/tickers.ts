/**
 * A ticker is an element whose text updates itself, such as a clock. An update during an action is left out of the
 * action's diff only on evidence that the action did not cause it.
 */

import { collapseWhitespace } from "./flat-tree.ts";
import type { LineDiff } from "./line-diff.ts";
import { TICKER_TTL_MS } from "./timing.ts";

const TIME_PATTERN = /(\d{1,2}):(\d\d)(?::(\d\d))?(?:\.\d+)?/g;
const MAX_TICKER_CHARS = 200;
const MAX_RECORDS_PER_BATCH = 100;
/** The allowed deviation from a ticker's period, as a fraction of it. */
const PERIOD_TOLERANCE = 0.25;
/** A ticker with a shorter period is delayed by more than that fraction whenever the page is busy. */
const FAST_PERIOD_MS = 300;
const FAST_TICKER_TOLERANCE_MS = 500;

interface Ticker {
  updatedAt: number;
  /** The shortest interval between two updates. Undefined until the second. */
  periodMs: number | undefined;
}

/** The net effect of a ticker's updates during the current action. */
export interface TickerUpdate {
  oldText: string;
  newText: string;
  /** It was ticking as a clock before the action, so no timer or request of the action can be its cause. */
  isKnownClock: boolean;
}

const tickers = new WeakMap<Element, Ticker>();
/** Null for an element that the action has changed. */
const updatesByElement = new Map<Element, TickerUpdate | null>();

/** True if the texts differ only in one time, by no more than `elapsedMs` and one unit of its last field. */
function isClockStep(oldText: string, newText: string, elapsedMs: number): boolean {
  if (oldText.replace(TIME_PATTERN, "") !== newText.replace(TIME_PATTERN, "")) return false;
  const parseTimes = (text: string) =>
    Array.from(text.matchAll(TIME_PATTERN), (match) =>
      match.slice(1).reduce((total, field) => (field === undefined ? total : total * 60 + Number(field)), 0),
    );
  const oldTimes = parseTimes(oldText);
  const steps = parseTimes(newText).map((time, index) => Math.abs(time - (oldTimes[index] ?? Infinity)));
  return steps.filter(Boolean).length <= 1 && Math.max(0, ...steps) <= 1 + elapsedMs / 1000;
}

function isOnSchedule(elapsedMs: number | undefined, periodMs: number | undefined): boolean {
  if (elapsedMs === undefined || periodMs === undefined) return false;
  const toleranceMs = periodMs < FAST_PERIOD_MS ? FAST_TICKER_TOLERANCE_MS : periodMs * PERIOD_TOLERANCE;
  return Math.abs(elapsedMs - periodMs) <= toleranceMs;
}

/** The text that each element lost and gained in `records`. */
function getReplacements(records: MutationRecord[]): Map<Element, [oldText: string, newText: string]> {
  const replacements = new Map<Element, [string, string]>();
  const joinText = (nodes: NodeList) => Array.from(nodes, (node) => node.textContent).join("");
  for (const { type, target, oldValue, removedNodes, addedNodes } of records.slice(0, MAX_RECORDS_PER_BATCH)) {
    const element = target instanceof Element ? target : target.parentElement;
    if (!element || (type !== "characterData" && removedNodes.length === 0)) continue;
    const oldText = replacements.get(element)?.[0] ?? oldValue ?? joinText(removedNodes);
    const newText = type === "characterData" ? (target.textContent ?? "") : joinText(addedNodes);
    if (oldText.length < MAX_TICKER_CHARS && newText.length < MAX_TICKER_CHARS)
      replacements.set(element, [collapseWhitespace(oldText), collapseWhitespace(newText)]);
  }
  return replacements;
}

/** `input` is the dispatch of one of the action's events, and `action` is the rest of the action. */
export type MutationPhase = "idle" | "input" | "action";

/** Returns whether every record is a ticker's update. */
export function recordTickerUpdates(records: MutationRecord[], phase: MutationPhase): boolean {
  const now = performance.now();
  for (const [element, [oldText, newText]] of getReplacements(records)) {
    const previous = updatesByElement.get(element);
    if (oldText === newText || previous === null) continue;
    const ticker = tickers.get(element);
    const elapsedMs = ticker && now - ticker.updatedAt < TICKER_TTL_MS ? now - ticker.updatedAt : undefined;
    tickers.set(element, { updatedAt: now, periodMs: elapsedMs && Math.min(elapsedMs, ticker?.periodMs ?? Infinity) });
    if (phase === "idle") continue;
    const isClock = isClockStep(oldText, newText, elapsedMs ?? 0);
    const isTick = phase === "action" && oldText !== "" && (isClock || isOnSchedule(elapsedMs, ticker?.periodMs));
    const isKnownClock = isClock && (previous?.isKnownClock ?? ticker?.periodMs !== undefined);
    updatesByElement.set(element, isTick ? { oldText: previous?.oldText ?? oldText, newText, isKnownClock } : null);
    // An update that an action caused is no evidence of a period.
    if (!isTick) tickers.delete(element);
  }
  return records.every(({ target }) => {
    const element = target instanceof Element ? target : target.parentElement;
    return element && updatesByElement.get(element);
  });
}

export const clearTickerUpdates = (): void => updatesByElement.clear();

/** With `hasAsyncWork`, the action set a timer or sent a request, which may have updated any ticker but a clock. */
export function listTickerUpdates(hasAsyncWork: boolean): TickerUpdate[] {
  return [...updatesByElement].flatMap(([element, update]) =>
    update && (update.isKnownClock || !hasAsyncWork) && element.checkVisibility() ? [update] : [],
  );
}

/** Returns the entries of `updates` that turn `oldText` into `newText`, or undefined if they do not. */
export function findExplainingUpdates(oldText: string, newText: string, updates: TickerUpdate[]) {
  const candidates = updates.filter((update) => oldText.includes(update.oldText) && newText.includes(update.newText));
  const result = candidates.reduce((text, update) => text.replace(update.oldText, () => update.newText), oldText);
  return result === newText ? candidates : undefined;
}

/** Removes each pair of a removed and an added line that differ only by `updates`. An update explains one pair. */
export function omitTickerLines(diff: LineDiff, updates: TickerUpdate[]): LineDiff {
  const [addedLines, removedLines] = [[...diff.addedLines], [...diff.removedLines]];
  const unusedUpdates = new Set(updates);
  for (const update of unusedUpdates) {
    const oldIndex = removedLines.findIndex((line) => line.includes(update.oldText));
    const newIndex = addedLines.findIndex((line) => line.includes(update.newText));
    if (oldIndex < 0 || newIndex < 0) continue;
    const used = findExplainingUpdates(removedLines[oldIndex] ?? "", addedLines[newIndex] ?? "", [...unusedUpdates]);
    if (!used) continue;
    removedLines.splice(oldIndex, 1);
    addedLines.splice(newIndex, 1);
    for (const each of used) unusedUpdates.delete(each);
  }
  return { addedLines, removedLines };
}
