import { iterateAncestors } from "./flat-tree.ts";

export const VISIBILITY_OPTIONS = { opacityProperty: true, visibilityProperty: true };

export type Box = Pick<DOMRect, "left" | "top" | "right" | "bottom" | "width" | "height">;

/** Copies the values, because each DOMRect property access is a native call. */
export function getBox(element: Element): Box {
  const { x: left, y: top, width, height } = element.getBoundingClientRect();
  return { left, top, right: left + width, bottom: top + height, width, height };
}

/** A closed fixed panel is positioned just outside the viewport. */
const MAX_CLOSED_PANEL_OFFSET_PX = 400;

const hasScrolledAncestor = (element: Element) =>
  iterateAncestors(element).some(
    (ancestor) => ancestor !== document.scrollingElement && (ancestor.scrollTop !== 0 || ancestor.scrollLeft !== 0),
  );

/** True if the element cannot be scrolled into view. */
export function isOffScreen(
  element: Element,
  box: Box,
  style: CSSStyleDeclaration,
  viewport: Pick<DOMRect, "x" | "y" | "width" | "height">,
): boolean {
  const isBeforeViewport = box.right <= 0 || box.bottom <= 0;
  const isAfterViewport =
    box.left >= viewport.width ||
    (box.top >= viewport.height && box.top < viewport.height + MAX_CLOSED_PANEL_OFFSET_PX);
  if ((!isBeforeViewport && !isAfterViewport) || box.width === 0 || box.height === 0) return false;
  const { position } = style;
  if (position === "fixed") return true;
  const isBeforeDocument = box.right + viewport.x <= 0 || box.bottom + viewport.y <= 0;
  const isFarLeft = box.right + viewport.x < -2000 && style.direction === "ltr";
  return isBeforeDocument && (position === "absolute" || isFarLeft) && !hasScrolledAncestor(element);
}

/** True if the box clips all of its content, as for screen-reader-only text. */
export function clipsAllContent(box: Box, style: CSSStyleDeclaration): boolean {
  if (box.width > 1 && box.height > 1) return false;
  return style.overflow !== "visible" || style.clip !== "auto" || style.clipPath !== "none";
}

function matchesBackgroundColor(element: Element, color: string): boolean {
  for (const ancestor of iterateAncestors(element)) {
    const { backgroundColor, backgroundImage, position } = getComputedStyle(ancestor);
    if (backgroundImage !== "none") return false;
    if (backgroundColor !== "rgba(0, 0, 0, 0)") return backgroundColor === color;
    // A positioned element may overlap an image.
    if (position !== "static") return false;
  }
  return color === "rgb(255, 255, 255)" && !matchMedia("(prefers-color-scheme: dark)").matches;
}

/** Whether CSS makes the element's direct text invisible. */
export function isTextHidden(element: Element, style: CSSStyleDeclaration, attributes: string[]): boolean {
  if (Number.parseFloat(style.fontSize) < 2) return true;
  // The remaining checks are expensive, so they apply only to elements with a style, class or id.
  if (!attributes.includes("style") && !attributes.includes("class") && !attributes.includes("id")) return false;
  const { color } = style;
  if (color.endsWith(", 0)") && color.startsWith("rgba")) return style.backgroundClip !== "text";
  if (color === "rgb(255, 255, 255)" && matchesBackgroundColor(element, color)) return true;
  return (
    attributes.includes("style") &&
    (Number.parseFloat(style.textIndent) < -999 || /^rect\((?:[01]px,? ?){4}/.test(style.clip))
  );
}
