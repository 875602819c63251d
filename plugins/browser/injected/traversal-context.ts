import type { Block, ListOffsets, SnapshotItem } from "./snapshot.ts";
import type { SubtreeCache } from "./subtree-cache.ts";
import type { TagInfo } from "./tags.ts";
import type { Box } from "./visibility.ts";

/** The state that an element passes to its children during a traversal. */
export interface TraversalContext {
  block: Block;
  /** Undefined for an inline element. A table cell that cannot hide its content has the box of its row. */
  box: Box | undefined;
  region: string | undefined;
  /** The nearest enclosing control, and its index in `Snapshot.items`. */
  item: SnapshotItem | undefined;
  itemIndex: number;
  /** Set inside a box that clips all content: the CSS `position` that escapes the clip. `fixed` always does. */
  clipEscape: "absolute" | "fixed" | undefined;
  hasPointerCursor: boolean;
  isInert: boolean;
  isDisabled: boolean;
  isBelowViewport: boolean;
  /** Inside a transparent element that fades in on scrolling. */
  isAwaitingReveal: boolean;
  /** Inside a `pre` element that preserves whitespace. */
  isPreformatted: boolean;
  /** Set if the children are drawn side by side: as the cells of a row, or as flex items. */
  childLayout: "row" | "flex-row" | undefined;
  depth: number;
  /** Undefined inside an element whose styles may have changed. */
  cache: SubtreeCache | undefined;
  children: Node[];
  /** The index of the child being visited. */
  childIndex: number;
  /** The start of a sibling run that may become a span. */
  runStart: SpanStart | undefined;
}

/** The context of an element, with the properties that were read from it. */
export interface ElementContext extends TraversalContext {
  element: Element;
  tag: TagInfo;
  style: CSSStyleDeclaration;
  display: string;
  attributes: string[];
  role: string | null;
  isVisible: boolean;
  /** Computed at the element's first text node. */
  isTextVisible: boolean | undefined;
}

export interface SpanStart {
  childIndex: number;
  box: Box;
  isVisible: boolean;
  offsets: ListOffsets;
}
