import { truncateText } from "../../../src/text/index.ts";
import { getStateSignature } from "./control-state.ts";
import { baseline, compareWithBaseline, markAsyncWork } from "./diff.ts";
import {
  pollNewAnimationFrames,
  pollNewTimers,
  waitForAnimationFrame,
  waitForDueTimers,
  waitForNextTask,
  waitForQueuedTasks,
} from "./event-loop.ts";
import { isLoadingText, recordActionIndicators } from "./loading-indicators.ts";
import { getCachedPage, inlineStyleChangeCount, markStale, setActionRunning } from "./mutation-tracker.ts";
import type { SnapshotIndex } from "./snapshot-index.ts";
import { listAnimations } from "./style-monitor.ts";
import { listTickerUpdates } from "./tickers.ts";
import { MAX_ANIMATION_REMAINING_MS, SCRIPT_ANIMATION_STEP_MS } from "./timing.ts";

/** This much new text counts as a result, not as a progress message. */
const MIN_RESULT_CHARS = 80;
const MIN_NEW_DOCUMENT_RESULT_CHARS = 200;
/** CSS properties whose animation can reveal content. */
const REVEALING_PROPERTY_PATTERN =
  /opacity|transform|height|width|visibility|translate|scale|clip|left|top|right|bottom/i;

/** The state of a document relative to the start of the action. */
export interface PageActivity {
  /** Changes whenever the diff does. Empty if there is no diff. */
  diffKey: string;
  /** The diff is large enough to be the action's result. */
  hasResult: boolean;
  /** A loading indicator is visible. */
  isBusy: boolean;
  /** The remaining duration of the animations that the action started. */
  animationMs: number;
  /** The page has set a timer since the previous sample. */
  hasNewTimers: boolean;
  /** Nothing is rendered, but the document has scripts. */
  isBlank: boolean;
  isParsing: boolean;
}

export interface SampleOptions {
  /** Hover and focus styles change the rendering without a DOM mutation. */
  shouldRecheckStyles?: boolean;
  /** Sample without first yielding to the page's event loop. */
  isImmediate?: boolean;
  /** The maximum wait for a new document's scripts to finish initializing. */
  startupMs?: number;
}

let isScriptAnimationRunning = false;

function getRemainingAnimationMs(page: SnapshotIndex): number {
  let maxRemainingMs = 0;
  for (const animation of listAnimations(page.snapshot)) {
    const { effect, playState } = animation;
    if (playState !== "running" || baseline?.animations.has(animation) || !(effect instanceof KeyframeEffect)) continue;
    const remainingMs = Number(effect.getComputedTiming().endTime) - Number(animation.currentTime);
    const canRevealContent = effect
      .getKeyframes()
      .some((keyframe) => Object.keys(keyframe).some((property) => REVEALING_PROPERTY_PATTERN.test(property)));
    // Decorative elements, such as ripples, contain no text or control.
    const { target } = effect;
    const hasContent =
      !effect.pseudoElement && (target?.textContent.trim() || target?.querySelector("slot,a,button,input"));
    if (canRevealContent && hasContent && remainingMs < MAX_ANIMATION_REMAINING_MS && target !== baseline?.target)
      maxRemainingMs = Math.max(maxRemainingMs, remainingMs);
  }
  return maxRemainingMs;
}

/** True if the action started a script animation: the next frame changes an inline style and requests another frame. */
async function detectScriptAnimation(): Promise<boolean> {
  if (!baseline || baseline.hadBackgroundAnimation || baseline.inlineStyleChangeCount === inlineStyleChangeCount)
    return false;
  if (!pollNewAnimationFrames() && !isScriptAnimationRunning) return false;
  const previousCount = inlineStyleChangeCount;
  await waitForAnimationFrame();
  return pollNewAnimationFrames() && inlineStyleChangeCount > previousCount;
}

/** The action navigated to a fragment, and the scroll is already complete. */
const hasJumpedToFragment = (): boolean =>
  baseline !== undefined &&
  baseline.urlHash !== location.hash &&
  document.querySelector(":target") !== null &&
  getComputedStyle(document.documentElement).scrollBehavior !== "smooth";

/** Waits for the tasks and timers of a new document that are due before `deadline`. Returns whether it set a timer. */
async function waitForStartup(deadline: number): Promise<boolean> {
  await waitForQueuedTasks(deadline);
  if (!pollNewTimers()) return false;
  // The sample needs a snapshot anyway, so it is built during the wait.
  getCachedPage();
  await waitForDueTimers(deadline);
  return true;
}

/** Returns whether the action displayed a loading indicator, and records it for later observations. */
function detectLoadingIndicator(page: SnapshotIndex, addedLines: string[], hasResult: boolean): boolean {
  const oldSpinners = new Set(baseline?.page.snapshot.spinners);
  const spinners = page.snapshot.spinners.filter((spinner) => !oldSpinners.has(spinner));
  // In a new document all content counts as added, so the criteria are stricter.
  const lines = addedLines.filter((line) => isLoadingText(line, !baseline));
  if (!baseline) return lines.length > 0 || (spinners.length > 0 && addedLines.join("\n").length < 500);
  const hasIndicator = spinners.length + lines.length > 0;
  if (hasResult) recordActionIndicators([], []);
  else if (hasIndicator) recordActionIndicators(spinners, lines);
  return hasIndicator;
}

export async function sampleActivity(options: SampleOptions): Promise<PageActivity> {
  const { shouldRecheckStyles, isImmediate, startupMs = 0 } = options;
  let hasNewTimers = startupMs > 0 && (await waitForStartup(performance.now() + startupMs));
  if (!isImmediate) await waitForNextTask();
  if (pollNewTimers()) hasNewTimers = true;
  // Intersection observers fire only at the paint after the scroll.
  if (hasJumpedToFragment()) await waitForAnimationFrame().then(waitForNextTask);
  if (pollNewTimers()) hasNewTimers = true;
  isScriptAnimationRunning = await detectScriptAnimation();
  if (hasNewTimers) markAsyncWork();
  if (shouldRecheckStyles) markStale();
  setActionRunning(true);

  const page = getCachedPage();
  const { addedLines, removedLines, addedItems, changedItems, removedItemCount, changedFrameCount } =
    compareWithBaseline(page, listTickerUpdates(false));
  const target = baseline?.target;
  const addedText = addedLines.join("\n");
  const counts = [addedItems.length, removedItemCount, removedLines.length, changedFrameCount, +hasJumpedToFragment()];
  const stateSignatures = changedItems.slice(0, 20).map(getStateSignature);
  const hasDiff = addedText !== "" || stateSignatures.length > 0 || counts.some(Boolean);
  const hasTargetExpanded = changedItems.some(
    ({ element }) => element === target && element.matches('[aria-selected="true"],[aria-expanded="true"]'),
  );
  // A single new icon, such as a field's clear button, is not a result.
  const hasRevealedContent =
    addedItems.length > 1 || (addedText !== "" && (addedItems.length > 0 || hasTargetExpanded));
  const hasTargetDisabledItself =
    addedLines.length === 0 &&
    addedItems.length === 0 &&
    changedItems.some(({ element }) => element === target && element.matches(':disabled,[aria-disabled="true"]'));
  const isEmpty = page.controls.length + page.snapshot.lines.length + page.snapshot.frames.length === 0;
  const hasResult = baseline
    ? addedText.length >= MIN_RESULT_CHARS || hasRevealedContent
    : addedText.length >= MIN_NEW_DOCUMENT_RESULT_CHARS;
  return {
    diffKey: hasDiff ? `${addedText.length}${truncateText(addedText, 500)}${stateSignatures}${counts}` : "",
    hasResult,
    isBusy: detectLoadingIndicator(page, addedLines, hasResult) || hasTargetDisabledItself,
    animationMs: Math.max(
      isScriptAnimationRunning ? SCRIPT_ANIMATION_STEP_MS : 0,
      baseline || isEmpty ? getRemainingAnimationMs(page) : 0,
    ),
    hasNewTimers,
    isBlank: isEmpty && document.scripts.length > 0,
    isParsing: document.readyState === "loading",
  };
}
