import type { SnapshotIndex } from "./snapshot-index.ts";

const LOADING_TEXT_PATTERN =
  /^(?:loading|searching|please wait|fetching|working|processing|one moment|กำลัง|โปรดรอ|กรุณารอ|đang |vui lòng (?:đợi|chờ)|加载中|正在|载入中|请稍)|^\p{L}+ing\b.{0,30}(?:\.\.\.|…)$/iu;
/** Content can also start like a progress message: "Working hours", "กำลังการผลิต". */
const UNAMBIGUOUS_TEXT_PATTERN = /(?:\.\.\.|…)$|^(?:loading|please wait|กำลังโหลด|đang tải|加载中)$/i;
const MAX_INDICATOR_CHARS = 50;
/** Bounds the search for indicators, which starts at the viewport's first line. */
const MAX_SCANNED_LINES = 200;
/** A page with less text outside its controls has no content besides its indicator. */
const MIN_CONTENT_CHARS = 300;

/** `instead`: in place of the content. `beside`: next to other content, so it may belong to an unrelated widget. */
export type IndicatorPlacement = "instead" | "beside";

/** The indicators that an action displayed without a result. */
let actionIndicators = { spinners: new Set<Element>(), lines: new Set<string>() };

/** `isStrict` is for text that is not known to be the effect of an action. */
export const isLoadingText = (line: string, isStrict: boolean): boolean =>
  line.length < MAX_INDICATOR_CHARS &&
  LOADING_TEXT_PATTERN.test(line) &&
  (!isStrict || UNAMBIGUOUS_TEXT_PATTERN.test(line));

export function recordActionIndicators(spinners: Element[], lines: string[]): void {
  actionIndicators = { spinners: new Set(spinners), lines: new Set(lines.filter((line) => isLoadingText(line, true))) };
}

/** A link or a truncated title can end in an ellipsis, too. */
function isVisibleIndicator(element: Element | undefined): boolean {
  if (!element || element.closest("a[href],pre,code")) return false;
  const { top, bottom } = element.getBoundingClientRect();
  return bottom >= 0 && top < innerHeight;
}

function hasContent({ snapshot, controls }: SnapshotIndex): boolean {
  const { lines, firstMainLine } = snapshot;
  const textChars = lines.slice(firstMainLine).reduce((sum, line) => sum + line.length, 0);
  const controlChars = controls.reduce((sum, item) => sum + (item.lineIndex < firstMainLine ? 0 : item.text.length), 0);
  return textChars - controlChars >= MIN_CONTENT_CHARS;
}

export function findLoadingIndicator(page: SnapshotIndex): IndicatorPlacement | undefined {
  const { lines, lineOwners, firstViewportLine, spinners } = page.snapshot;
  const visibleSpinners = spinners.slice(0, MAX_SCANNED_LINES).filter(isVisibleIndicator);
  const visibleLines = lines
    .slice(firstViewportLine, firstViewportLine + MAX_SCANNED_LINES)
    .filter((line, index) => isLoadingText(line, true) && isVisibleIndicator(lineOwners[firstViewportLine + index]));
  const isFromAction =
    spinners.some((spinner) => actionIndicators.spinners.has(spinner)) ||
    actionIndicators.lines.values().some((line) => lines.includes(line));
  if (isFromAction) return "instead";
  if (visibleSpinners.length + visibleLines.length === 0) return undefined;
  return hasContent(page) ? "beside" : "instead";
}
