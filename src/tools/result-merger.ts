import type { ActionResult, Observation } from "../core/index.ts";
import type { ExecutedAction, Session } from "../runtime/index.ts";
import type { CallContext } from "../util/index.ts";
import { REPLY_OBSERVE_OPTIONS } from "./page-reply.ts";
import { findUnseenLines } from "./scroll-merger.ts";

export interface CombinedResult extends ActionResult {
  /** Set if `diff` holds everything that several scrolls showed, which can exceed one reply. */
  scrolled?: { isPageLarger: boolean };
}

/** The latest state of each control, in the order of first appearance. */
const mergeControls = (diffs: Observation[]) => [
  ...new Map(diffs.flatMap((diff) => diff.controls).map((control) => [control.ref, control])).values(),
];

/** Merges the results of two consecutive actions on one document. */
function mergeResults(earlier: ActionResult, later: ActionResult): ActionResult {
  const controls = mergeControls([earlier.diff, later.diff]);
  const removedLines = new Set(later.removedText.split("\n"));
  const lines = [...earlier.diff.text.split("\n").filter((line) => !removedLines.has(line)), later.diff.text];
  const text = lines.filter(Boolean).join("\n");
  const sumOverDiffs = (count: (diff: Observation) => number) => count(earlier.diff) + count(later.diff);
  const total = {
    controls: controls.length + sumOverDiffs((diff) => diff.total.controls - diff.controls.length),
    textChars: text.length + sumOverDiffs((diff) => diff.total.textChars - diff.text.length),
  };
  return { ...later, changed: earlier.changed || later.changed, diff: { ...later.diff, text, controls, total } };
}

const hasScrolled = ({ resolvedAction, changed }: ExecutedAction) =>
  resolvedAction.action.action === "scroll" && changed;

const isTruncated = ({ text, total }: Observation) => text.length < total.textChars;

/** Each line that any step showed, once. A recycling feed has removed the earlier ones from the page. */
function mergeScrolledText(results: ExecutedAction[]): string {
  const views: string[][] = [];
  const mergedLines: string[] = [];
  for (const result of results.filter(({ diff }) => diff.text)) {
    const { action } = result.resolvedAction;
    const lines = result.diff.text.split("\n");
    if (isTruncated(result.diff) && lines.length > 1) lines.pop();
    const isView = result.navigated || hasScrolled(result);
    const isUpward = action.action === "scroll" && /up|top|left/.test(action.direction);
    mergedLines.push(...(isView ? findUnseenLines(lines, views, isUpward) : lines));
    // The last entry must stay the previous view.
    views.splice(isView ? views.length : 0, 0, lines);
  }
  return mergedLines.join("\n");
}

/** What `results` changed together. `last` is their last entry. */
export async function combineResults(
  session: Session,
  results: ExecutedAction[],
  last: ActionResult,
  call: CallContext,
): Promise<CombinedResult> {
  if (results.length === 1) return last;
  const notes = [...new Set(results.flatMap(({ diff }) => diff.notes))];
  const navigationIndex = results.findLastIndex(({ navigated }) => navigated);
  const documentResults = results.slice(Math.max(0, navigationIndex));
  const combined = { ...last, changed: true, navigated: navigationIndex >= 0 };
  if (documentResults.some(hasScrolled)) {
    const diffs = documentResults.map(({ diff }) => diff);
    const diff = { ...last.diff, notes, controls: mergeControls(diffs), text: mergeScrolledText(documentResults) };
    const isPageLarger = diffs.some((each) => isTruncated(each) || each.controls.length < each.total.controls);
    return { ...combined, diff, scrolled: { isPageLarger } };
  }
  if (combined.navigated) {
    const diff = last.navigated ? last.diff : await session.observe(REPLY_OBSERVE_OPTIONS, call);
    return { ...combined, diff: { ...diff, notes } };
  }
  const merged = results.slice(1).reduce(mergeResults, results[0] ?? last);
  return { ...merged, diff: { ...merged.diff, notes } };
}
