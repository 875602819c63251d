import { getBox } from "./visibility.ts";

/** Scripts reveal an element once it is well inside the viewport: above this fraction of its height. */
const REVEAL_LINE = 0.75;
const MIN_CARD_HEIGHT_PX = 80;
const REVEAL_HINT_PATTERN = /reveal|fade|animat|appear|scroll|lazy|in-?view|\b(?:aos|wow|sal|sr-id)\b/i;

const hasRevealHint = (element: Element) =>
  REVEAL_HINT_PATTERN.test(`${element.getAttribute("class")} ${element.getAttributeNames().join(" ")}`);

const isFadingIn = (element: Element) =>
  element.getAnimations().some(({ effect, playState }) => {
    const lastKeyframe = effect instanceof KeyframeEffect ? effect.getKeyframes().at(-1) : undefined;
    return playState === "running" && Number(lastKeyframe?.opacity) > 0;
  });

/** A row of buttons that appears on hover has no text of its own. */
function holdsOnlyControls(element: Element): boolean {
  const countChars = ({ textContent }: Element) => textContent.replace(/\s/g, "").length;
  const controls = element.matches("a,button") ? [element] : [...element.querySelectorAll("a,button")];
  return countChars(element) <= controls.reduce((sum, control) => sum + countChars(control), 0);
}

/**
 * Classifies an element that is transparent or has `visibility: hidden`. `certain`: it is set up to fade in, so its
 * content is read. `possible`: it holds text that scrolling may show, which a note reports.
 */
export function classifyReveal(
  element: Element,
  style: CSSStyleDeclaration,
  viewportHeight: number,
): "certain" | "possible" | undefined {
  const { position } = style;
  if (position === "absolute" || position === "fixed" || !element.checkVisibility()) return undefined;
  const isTransparent = style.visibility === "visible";
  if (isTransparent ? style.opacity !== "0" : !hasRevealHint(element)) return undefined;
  const box = getBox(element);
  if (box.width <= 1 || box.height <= 1 || box.right <= 0 || box.left >= innerWidth) return undefined;
  const isOutOfView = box.top > viewportHeight * REVEAL_LINE || box.bottom > viewportHeight || box.bottom < 0;
  if (!isOutOfView) return isTransparent && isFadingIn(element) ? "certain" : undefined;
  // The inactive slides of a carousel are stacked on the active one.
  const isStacked = [element.previousElementSibling, element.nextElementSibling].some((sibling) => {
    const other = sibling && getBox(sibling);
    return other && other.height > 1 && other.top === box.top && other.left === box.left;
  });
  if (isStacked) return undefined;
  if (element.localName !== "img" && box.height < MIN_CARD_HEIGHT_PX && holdsOnlyControls(element)) return undefined;
  const isAnimated =
    (/opacity|all/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration)) ||
    style.animationName !== "none" ||
    style.transform !== "none" ||
    hasRevealHint(element);
  if (isTransparent && isAnimated) return "certain";
  return /\S/.test(element.textContent) ? "possible" : undefined;
}
