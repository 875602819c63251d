import { type Box, getBox } from "./visibility.ts";

const TOLERANCE_PX = 1;

/** Whether `box` is read before `other`: it is on an earlier row, or earlier in the same row. */
function isDrawnBefore(box: Box, other: Box, isRightToLeft: boolean): boolean {
  if (box.bottom <= other.top + TOLERANCE_PX) return true;
  if (other.bottom <= box.top + TOLERANCE_PX) return false;
  return isRightToLeft ? box.left >= other.right - TOLERANCE_PX : box.right <= other.left + TOLERANCE_PX;
}

const isRendered = (node: Node) => node instanceof Element || (node instanceof Text && /\S/.test(node.data));

function sortFlexItems(children: Node[], { flexDirection }: CSSStyleDeclaration): Node[] {
  const getOrder = (node: Node) => (node instanceof Element ? Number(getComputedStyle(node).order) : 0);
  const isReversed = flexDirection.endsWith("reverse");
  if (!isReversed && !children.some(getOrder)) return children;
  const sorted = children
    .map((node) => ({ node, order: getOrder(node) }))
    .sort((a, b) => a.order - b.order)
    .map(({ node }) => node);
  return isReversed ? sorted.reverse() : sorted;
}

/** Grid placement has too many forms to interpret, so the items' boxes are compared. */
function sortGridItems(children: Node[], style: CSSStyleDeclaration): Node[] {
  const items: { nodes: Node[]; box: Box }[] = [];
  const leadingNodes: Node[] = [];
  for (const node of children.filter(isRendered)) {
    const box = node instanceof Element ? getBox(node) : undefined;
    // A node without an area stays after its predecessor.
    if (box?.width && box.height) items.push({ nodes: [node], box });
    else (items.at(-1)?.nodes ?? leadingNodes).push(node);
  }
  const isRightToLeft = style.direction === "rtl";
  const isPlacedBefore = (box: Box, other: Box | undefined) =>
    other !== undefined &&
    isDrawnBefore(box, other, isRightToLeft) &&
    // The top of the next column follows the bottom of this one.
    (isRightToLeft ? box.right > other.left + TOLERANCE_PX : box.left < other.right - TOLERANCE_PX);
  if (!items.some(({ box }, index) => isPlacedBefore(box, items[index - 1]?.box))) return children;
  items.sort(
    (a, b) => Number(isDrawnBefore(b.box, a.box, isRightToLeft)) - Number(isDrawnBefore(a.box, b.box, isRightToLeft)),
  );
  return [...leadingNodes, ...items.flatMap(({ nodes }) => nodes)];
}

/** The children of a flex or grid container in the order in which they are drawn. */
export function sortByVisualOrder(children: Node[], display: string, style: CSSStyleDeclaration): Node[] {
  if (children.length < 2) return children;
  if (display.endsWith("flex")) return sortFlexItems(children, style);
  return display.endsWith("grid") ? sortGridItems(children, style) : children;
}
