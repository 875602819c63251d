import type { Direction } from "../../../src/core/index.ts";
import { containsElement, getElementAtPoint, iterateAncestors } from "./flat-tree.ts";
import type { Snapshot } from "./snapshot.ts";
import type { SnapshotIndex } from "./snapshot-index.ts";
import { VISIBILITY_OPTIONS } from "./visibility.ts";

/** One scroll step, as a fraction of the container's visible size. */
export const SCROLL_STEP_RATIO = 0.85;
/** Fractions of the viewport's width and height. */
const SAMPLE_FRACTIONS = [0.5, 0.25, 0.75, 0.1, 0.9];

function isScrollable(element: Element, isHorizontal: boolean): boolean {
  const range = isHorizontal ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  if (range < 2) return false;
  const { overflowX, overflowY } = getComputedStyle(element);
  const overflow = isHorizontal ? overflowX : overflowY;
  return element === document.scrollingElement ? overflow !== "hidden" : /auto|scroll/.test(overflow);
}

export const findScrollContainer = (element: Element, isHorizontal: boolean) =>
  iterateAncestors(element).find((ancestor) => isScrollable(ancestor, isHorizontal));

const DIALOG_SELECTOR = 'dialog[open],[role="dialog"],[role="alertdialog"],[aria-modal="true"]';

/** Like `findScrollContainer`, but a fixed element does not move with the containers around it. */
function findMovingContainer(element: Element, isHorizontal: boolean): Element | undefined {
  for (const ancestor of iterateAncestors(element)) {
    if (isScrollable(ancestor, isHorizontal)) return ancestor;
    if (getComputedStyle(ancestor).position === "fixed") break;
  }
  return undefined;
}

/** The topmost dialog or overlay that blocks the page. A banner along an edge does not, even if it has a dialog role. */
function findBlockingDialog({ snapshot }: SnapshotIndex): Element | undefined {
  const centerHit = getElementAtPoint(innerWidth / 2, innerHeight / 2);
  const centerAncestors = centerHit ? [...iterateAncestors(centerHit)] : [];
  const centerDialog = centerAncestors.find((element) => element.matches(DIALOG_SELECTOR));
  if (centerDialog) return centerDialog;
  // A drawer, or a dialog near the top, leaves its backdrop at the center.
  const backdrop = centerAncestors.find((element) => getComputedStyle(element).position === "fixed");
  const isBlocking = (element: Element) =>
    element.matches(DIALOG_SELECTOR) &&
    (backdrop || element.matches(':modal,[aria-modal="true"]')) &&
    element.checkVisibility(VISIBILITY_OPTIONS);
  const dialog = snapshot.visitedElements.findLast(isBlocking);
  return dialog ?? (backdrop && findLargestContainer(backdrop, snapshot, false) ? backdrop : undefined);
}

function findLargestContainer(root: Element, { visitedElements }: Snapshot, isHorizontal: boolean) {
  const getArea = ({ clientWidth, clientHeight }: Element) => clientWidth * clientHeight;
  return visitedElements
    .filter((element) => isScrollable(element, isHorizontal) && containsElement(root, element))
    .sort((a, b) => getArea(b) - getArea(a))[0];
}

/** The scroll container that covers most of the viewport. */
function findMainScrollContainer(isHorizontal: boolean): Element | undefined {
  const hits = SAMPLE_FRACTIONS.flatMap((x) =>
    SAMPLE_FRACTIONS.flatMap((y) => getElementAtPoint(innerWidth * x, innerHeight * y) ?? []),
  );
  const scores = new Map<Element, number>();
  for (const hit of hits) {
    const container = findScrollContainer(hit, isHorizontal);
    if (!container) continue;
    // A document that barely overflows the viewport is usually a layout shell around the real container.
    const isShell = container === document.scrollingElement && container.scrollHeight < innerHeight * 1.2;
    scores.set(container, (scores.get(container) ?? 0) + (isShell ? 0.01 : 1));
  }
  return [...scores].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Returns `blocked` for a dialog that cannot scroll, unless it has a frame that may. */
function chooseContainer(origin: Element | undefined, page: SnapshotIndex, isHorizontal: boolean) {
  const { snapshot } = page;
  const dialog = origin
    ? iterateAncestors(origin).find((element) => element.matches(DIALOG_SELECTOR))
    : findBlockingDialog(page);
  if (!dialog) {
    if (origin) return findScrollContainer(origin, isHorizontal);
    const container = findMainScrollContainer(isHorizontal);
    if (container || snapshot.frames.length > 0) return container;
    // A small list can be the only container on a page, and lie between the sample points.
    return findLargestContainer(document.documentElement, snapshot, isHorizontal);
  }
  const originContainer = origin && findScrollContainer(origin, isHorizontal);
  if (originContainer && containsElement(dialog, originContainer)) return originContainer;
  const innerContainer = findLargestContainer(dialog, snapshot, isHorizontal);
  if (innerContainer) return innerContainer;
  const { top, bottom } = dialog.getBoundingClientRect();
  const outerContainer = top < 0 || bottom > innerHeight ? findMovingContainer(dialog, isHorizontal) : undefined;
  return outerContainer ?? (snapshot.frames.some((frame) => containsElement(dialog, frame)) ? undefined : "blocked");
}

/** Scrolls the container of `origin`, an open dialog, or the main one. Returns whether it moved, or undefined if there is none. */
export function scrollContent(
  direction: Direction,
  origin: Element | undefined,
  page: SnapshotIndex,
): boolean | "blocked" | undefined {
  const isHorizontal = direction === "left" || direction === "right";
  const container = chooseContainer(origin, page, isHorizontal);
  if (!container || container === "blocked") return container;
  const { scrollTop, scrollLeft, scrollHeight, clientHeight, clientWidth } = container;
  const step = (isHorizontal ? clientWidth : Math.min(clientHeight, innerHeight)) * SCROLL_STEP_RATIO;
  const deltas = { down: step, right: step, up: -step, left: -step, top: -scrollHeight, bottom: scrollHeight };
  container.scrollBy({ [isHorizontal ? "left" : "top"]: deltas[direction], behavior: "instant" });
  return container.scrollTop !== scrollTop || container.scrollLeft !== scrollLeft;
}
