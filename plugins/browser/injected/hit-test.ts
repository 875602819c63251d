import type { ActionabilityError, Point } from "../../../src/core/index.ts";
import { truncateText } from "../../../src/text/index.ts";
import { getAccessibleName } from "./accessible-name.ts";
import { getLabels } from "./document-indexes.ts";
import { waitForAnimationFrame } from "./event-loop.ts";
import { collapseWhitespace, containsElement, getElementAtPoint, iterateAncestors } from "./flat-tree.ts";
import { getContentOrigin } from "./frames.ts";
import { hasBackgroundAnimation } from "./mutation-tracker.ts";
import type { SnapshotIndex } from "./snapshot-index.ts";
import { STABLE_POSITION_TIMEOUT_MS } from "./timing.ts";

export type HitTestResult = (Point & { hasScrolled: boolean }) | ActionabilityError;

/** Whether pointer input on `hit` operates the target control. */
export type HitPredicate = (hit: Element) => boolean;

/** Fractions of a box's width and height, in order of preference. */
const SAMPLE_POINTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.05, 0.1],
] as const;

/** Describes the dialog or positioned element that contains `hit`, for `covered_by`. */
export function describeOverlay(hit: Element): string {
  const isOverlay = (element: Element) =>
    element.matches('dialog,[role$="dialog"]') ||
    /^(?:fixed|sticky|absolute)$/.test(getComputedStyle(element).position);
  const container = iterateAncestors(hit).find(isOverlay) ?? hit;
  // A hit on a modal's backdrop reports the root element.
  const overlay = (container === document.documentElement && document.querySelector(":modal")) || container;
  const text = collapseWhitespace(
    overlay.getAttribute("aria-label") ??
      (overlay instanceof HTMLElement ? overlay.innerText : getAccessibleName(overlay)),
  );
  const id = overlay.getAttribute("id");
  const roleOrTag = overlay.getAttribute("role") ?? overlay.localName;
  const selector = id ? `#${id}` : overlay.classList[0] ? `.${overlay.classList[0]}` : "";
  return `${roleOrTag}${truncateText(selector, 60)}${text ? ` "${truncateText(text, 100)}"` : ""}`;
}

/** A 2 px box at the centroid of an image map area. */
function getAreaBoxes(area: HTMLAreaElement): DOMRect[] {
  const mapName = CSS.escape(area.closest("map")?.name ?? "");
  const imageBox = document.querySelector(`img[usemap="#${mapName}"]`)?.getBoundingClientRect();
  const coordinates = area.coords
    .split(",")
    .map(Number)
    .slice(0, area.shape.startsWith("circ") ? 2 : undefined);
  const getMean = (axis: number) =>
    coordinates.filter((_, index) => index % 2 === axis).reduce((sum, value, _, { length }) => sum + value / length, 0);
  return imageBox ? [new DOMRect(imageBox.left + getMean(0) - 1, imageBox.top + getMean(1) - 1, 2, 2)] : [];
}

function getCandidateBoxes(element: Element): DOMRect[] {
  if (element instanceof HTMLAreaElement) return getAreaBoxes(element);
  return [element, ...getLabels(element), ...[...element.children].slice(0, 3)]
    .flatMap((part) => [...part.getClientRects()].slice(0, 3))
    .filter(({ width, height }) => width > 1 && height > 1);
}

/** False if `hit` belongs to an overlay, or to another control nested in `element`. */
function isPartOfControl(hit: Element, element: Element, page: SnapshotIndex): boolean {
  if (element instanceof HTMLSelectElement && element.contains(hit)) return true;
  const labels: Element[] = getLabels(element);
  for (const ancestor of iterateAncestors(hit)) {
    if (ancestor === element || labels.includes(ancestor)) return true;
    const otherItem = page.getItem(ancestor);
    if (otherItem && !otherItem.isImplicit) break;
  }
  return false;
}

/** Widgets render an icon or a placeholder over their field, and forward its clicks. */
function isFieldDecoration(hit: Element, element: Element, page: SnapshotIndex): boolean {
  const wrapper = element.parentElement;
  if (!wrapper || !element.matches("input,select,textarea") || !containsElement(wrapper, hit) || page.getItem(hit))
    return false;
  const wrapperHeight = wrapper.getBoundingClientRect().height;
  const fieldHeight = element.getBoundingClientRect().height;
  return hit.getBoundingClientRect().height <= wrapperHeight && wrapperHeight <= Math.max(fieldHeight, 24) * 2;
}

export function createHitPredicate(element: Element, page: SnapshotIndex): HitPredicate {
  // A menu item or a cell may be filled entirely by a single link or button.
  const nestedControls =
    page.controls.length < 20_000 && element.firstElementChild ? [...element.querySelectorAll("a,button,input")] : [];
  const soleChild = nestedControls.length === 1 ? nestedControls[0] : undefined;
  const isFilledByChild = soleChild && collapseWhitespace(soleChild.textContent) === page.getItem(element)?.text;
  return (hit) =>
    isPartOfControl(hit, element, page) ||
    (isFilledByChild && containsElement(soleChild, hit)) ||
    isFieldDecoration(hit, element, page);
}

function findUncoveredPoint(element: Element, isValidHit: HitPredicate): { point?: Point; overlay?: Element } {
  let overlay: Element | undefined;
  for (const box of getCandidateBoxes(element)) {
    const [left, top] = [Math.max(0, box.left), Math.max(0, box.top)];
    const [width, height] = [Math.min(innerWidth, box.right) - left, Math.min(innerHeight, box.bottom) - top];
    if (width < 1 || height < 1) continue;
    for (const [xFraction, yFraction] of SAMPLE_POINTS) {
      const point = { x: left + width * xFraction, y: top + height * yFraction };
      const hit = getElementAtPoint(point.x, point.y);
      if (hit && isValidHit(hit)) return { point };
      overlay ??= hit ?? undefined;
    }
  }
  return { overlay };
}

/** Waits until `element` is stationary for two frames. Returns immediately if no script animation is running. */
export async function waitForStablePosition(element: Element): Promise<void> {
  const deadline = performance.now() + STABLE_POSITION_TIMEOUT_MS;
  const serializeBox = () => JSON.stringify(element.getBoundingClientRect());
  let previousBox = serializeBox();
  let stableFrameCount = 0;
  while (stableFrameCount < 2 && hasBackgroundAnimation() && performance.now() < deadline) {
    await waitForAnimationFrame();
    const box = serializeBox();
    stableFrameCount = box === previousBox ? stableFrameCount + 1 : 0;
    previousBox = box;
  }
}

/** Finds a point at which pointer input operates `element`, and scrolls if necessary. */
export function findHitPoint(element: Element, isValidHit: HitPredicate): HitTestResult {
  const scrollTarget = element.getClientRects().length > 0 ? element : (getLabels(element)[0] ?? element);
  let { point, overlay } = findUncoveredPoint(element, isValidHit);
  if (point) return { ...point, hasScrolled: false };
  // A sticky header or footer covers one edge of the viewport, so each alignment is tried.
  for (const block of ["center", "end", "start"] as const) {
    scrollTarget.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    const result = findUncoveredPoint(element, isValidHit);
    if (result.point) return { ...result.point, hasScrolled: true };
    overlay ??= result.overlay;
  }
  if (overlay && !(containsElement(overlay, element) && !document.querySelector(":modal")))
    return { errorCode: "covered", detail: describeOverlay(overlay) };
  return { errorCode: "not_operable", detail: "it does not receive pointer events" };
}

/** The center of the part of `element` that is in the viewport, after scrolling it there. */
export function findDropPoint(element: Element): HitTestResult {
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const x = (Math.max(0, left) + Math.min(innerWidth, right)) / 2;
  return { x, y: (Math.max(0, top) + Math.min(innerHeight, bottom)) / 2, hasScrolled: false };
}

/** Converts a point in `frame` to this document's coordinates, and verifies that nothing covers it here. */
export function mapPointFromFrame(frame: Element, framePoint: Point): HitTestResult {
  for (const hasScrolled of [false, true]) {
    const { left, top, scale } = getContentOrigin(frame);
    const point = { x: left + framePoint.x * scale, y: top + framePoint.y * scale };
    const hit = getElementAtPoint(point.x, point.y);
    if (hit === frame) return { ...point, hasScrolled };
    if (hasScrolled && hit) return { errorCode: "covered", detail: describeOverlay(hit) };
    frame.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    scrollBy({ top: getContentOrigin(frame).top + framePoint.y * scale - innerHeight / 2, behavior: "instant" });
  }
  return { errorCode: "not_operable", detail: "its frame cannot be scrolled into view" };
}
