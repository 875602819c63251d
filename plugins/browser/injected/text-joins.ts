/** Decides what separates two pieces of text that have no whitespace between them, from where they are drawn. */

/** Fractions of the taller piece's height. */
const MIN_GAP = 0.14;
const MAX_SUPERSCRIPT_GAP = 0.4;
const MIN_BASELINE_SHIFT = 0.15;
const TYPICAL_DESCENT = 0.2;
const MIN_SIZE_DIFFERENCE = 0.12;

const ORDINAL_SUFFIX_PATTERN = /^(?:st|nd|rd|th|er|re|ère|ème|TM|SM)$/i;
const PRICE_WITH_POINT_PATTERN = /\p{Sc} ?\d[\d,.]*[.,]$/u;

/** A piece of text, and the text node or childless element that draws it. */
export interface TextPiece {
  text: string;
  node: Node;
  element: Element;
  rects: DOMRectList | undefined;
  shift: "raised" | "lowered" | undefined;
}

const range = new Range();

function getRects(piece: TextPiece): DOMRectList {
  if (piece.rects) return piece.rects;
  range.selectNodeContents(piece.node);
  piece.rects = range.getClientRects();
  return piece.rects;
}

/** Undefined if the pieces are on different lines. */
function measureJoin(previous: TextPiece, next: TextPiece) {
  const previousRects = getRects(previous);
  const [a, b] = [previousRects[previousRects.length - 1], getRects(next)[0]];
  if (!a || !b) return undefined;
  const [{ x: aLeft, y: aTop, width: aWidth, height: aHeight }, { x: bLeft, y: bTop, width, height }] = [a, b];
  if (bTop >= aTop + aHeight * 0.8 || aTop >= bTop + height) return undefined;
  const unit = Math.max(aHeight, height, 1);
  return {
    gap: Math.max(bLeft - aLeft - aWidth, aLeft - bLeft - width) / unit,
    rise: (aTop - bTop + (aHeight - height) * (1 - TYPICAL_DESCENT)) / unit,
    growth: (height - aHeight) / unit,
  };
}

/** May also rewrite `next.text`: a footnote becomes `[3]`, and a compound exponent `(n+1)`. */
function raisePiece(lineEnd: string, next: TextPiece): string {
  const { text, element } = next;
  next.shift = "raised";
  if (ORDINAL_SUFFIX_PATTERN.test(text) || !/^[\p{L}\p{N}+−–-]|^\([^)]*\d/u.test(text)) return "";
  // The numerator of a mixed fraction.
  if (/^[/⁄]/.test(element.nextSibling?.textContent ?? "") && element.nextElementSibling?.localName === "sub")
    return " ";
  if (/^\d{1,3}$/.test(text) && element.closest("a")?.textContent.trim() === text) {
    next.text = `[${text}]`;
    return "";
  }
  if (/^\d\d$/.test(text) && PRICE_WITH_POINT_PATTERN.test(lineEnd)) return "";
  if (/^\w+ ?[+−*/-] ?\w+$/.test(text)) next.text = `(${text})`;
  return "^";
}

const isInside = (tag: string, { element }: TextPiece, other: TextPiece) =>
  (element.localName === tag && !element.contains(other.element)) ||
  (element.parentElement?.localName === tag && !element.parentElement.contains(other.element));

/** Whether pieces in separate boxes may still form one number or word. */
const mayContinueToken = (previous: string, next: string) =>
  (/[\d\p{Sc}.,−]$/u.test(previous) && /^[.,]?\d|^[.,%]$/.test(next)) || (previous.length === 1 && next.length === 1);

/** `lineEnd` is the end of the line so far. `isBoxBoundary`: an inline block or flex item starts or ends here. */
export function getSeparator(previous: TextPiece, next: TextPiece, lineEnd: string, isBoxBoundary: boolean): string {
  if (/^[.,;:!?)\]”’](?!\d)/.test(next.text) && !isBoxBoundary) return "";
  if (/[([“‘]$/.test(previous.text) && !isBoxBoundary) return "";
  if (isBoxBoundary && !mayContinueToken(previous.text, next.text) && !/^[−-]?\d{1,2}$/.test(next.text)) return " ";
  const isBetweenDigits = /\d$/.test(previous.text) && /^\d/.test(next.text);
  const join = measureJoin(previous, next);
  if (!join) {
    if (isInside("sup", next, previous)) return raisePiece(lineEnd, next);
    return isBoxBoundary || isBetweenDigits ? " " : "";
  }
  const { gap, rise, growth } = join;
  const isAfterPrefix = /^[\p{Sc}−+-]$/u.test(previous.text);
  if (rise > MIN_BASELINE_SHIFT && growth < 0.05 && previous.shift !== "lowered" && gap < MAX_SUPERSCRIPT_GAP)
    return isAfterPrefix && !previous.shift ? "" : raisePiece(lineEnd, next);
  if (gap > MIN_GAP) return " ";
  if (rise < -MIN_BASELINE_SHIFT) {
    if (previous.shift === "raised" || growth > 0.05)
      return !isAfterPrefix && /^[\p{L}\p{N}]/u.test(next.text) ? " " : "";
    next.shift = "lowered";
    return isBetweenDigits ? "_" : "";
  }
  if (Math.abs(rise) <= MIN_BASELINE_SHIFT) next.shift = previous.shift;
  if (isBetweenDigits && isInside("sup", next, previous)) return raisePiece(lineEnd, next);
  if (isBetweenDigits && (Math.abs(growth) > MIN_SIZE_DIFFERENCE || rise > MIN_BASELINE_SHIFT)) return " ";
  if (!isBoxBoundary) return "";
  const isDigitByDigit = previous.text.length === 1 && next.text.length === 1;
  return (isBetweenDigits && !isDigitByDigit) || !mayContinueToken(previous.text, next.text) ? " " : "";
}
