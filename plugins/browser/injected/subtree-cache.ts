import { getParent } from "./flat-tree.ts";
import type { Snapshot, Span } from "./snapshot.ts";
import { VISIBILITY_OPTIONS } from "./visibility.ts";

/** Changes when the element is shown, hidden, resized, moved horizontally, or enters or leaves the viewport. */
export function getLayoutKey(element: Element): string {
  if (!element.checkVisibility(VISIBILITY_OPTIONS)) return "";
  const { left, width, height, bottom } = element.getBoundingClientRect();
  return `${left} ${width} ${height} ${bottom > 0 && bottom - height < innerHeight}`;
}

/** Tracks which spans of the previous snapshot are still valid. */
export class SubtreeCache {
  /** Changed nodes and their ancestors. */
  private readonly dirtyNodes = new Set<Node>();
  /** Nodes whose descendants may all have different styles. */
  private readonly dirtySubtrees = new Set<Node>();
  private spansByFirstNode: Map<Node | undefined, Span> | undefined;

  constructor(readonly snapshot: Snapshot) {}

  markDirty(node: Node, includeSubtree: boolean): void {
    if (includeSubtree) this.dirtySubtrees.add(node);
    for (let current: Node | null = node; current && !this.dirtyNodes.has(current); current = getParent(current))
      this.dirtyNodes.add(current);
  }

  get isClean(): boolean {
    return this.dirtyNodes.size === 0;
  }

  /** Layout can move an element off screen or clip it although its own styles are unchanged. */
  checkWatchedElements(): void {
    for (const { element, layoutKey } of this.snapshot.watchedElements)
      if (getLayoutKey(element) !== layoutKey) this.markDirty(element, true);
  }

  prepareForTraversal(): this {
    this.spansByFirstNode = new Map(this.snapshot.spans.map((span) => [span.nodes[0], span]));
    return this;
  }

  isSubtreeDirty(element: Element): boolean {
    return this.dirtySubtrees.has(element);
  }

  /** The span that starts at `children[startIndex]`, if it consists of the same nodes and none is dirty. */
  findCleanSpan(children: Node[], startIndex: number): Span | undefined {
    const span = this.spansByFirstNode?.get(children[startIndex]);
    const isClean = (node: Node, index: number) => node === children[startIndex + index] && !this.dirtyNodes.has(node);
    return span?.nodes.every(isClean) ? span : undefined;
  }
}
