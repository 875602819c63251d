import { ElementCollector, MAX_LABEL_CHARS, MAX_NESTED_ITEMS } from "./element-collector.ts";
import { getChildren, getShadowRoot } from "./flat-tree.ts";
import { getRegion } from "./roles.ts";
import { classifyReveal } from "./scroll-reveal.ts";
import { type Block, Snapshot } from "./snapshot.ts";
import { getLayoutKey, type SubtreeCache } from "./subtree-cache.ts";
import { getTagInfo } from "./tags.ts";
import { TextCollector } from "./text-collector.ts";
import { MAX_TRAVERSAL_MS } from "./timing.ts";
import type { ElementContext, SpanStart, TraversalContext } from "./traversal-context.ts";
import { type Box, clipsAllContent, getBox, isOffScreen, isTextHidden, VISIBILITY_OPTIONS } from "./visibility.ts";
import { sortByVisualOrder } from "./visual-order.ts";

const MAX_ELEMENTS = 250_000;
const MAX_DEPTH = 900;
/** Smaller subtrees and shorter sibling runs are not cached: traversing them again is exact and cheap. */
const MIN_SUBTREE_ELEMENTS = 60;
const MIN_SIBLING_RUN_ELEMENTS = 120;

const NO_CHILDREN: Node[] = [];
const NON_WHITESPACE_PATTERN = /\S/;

class DomTraversal extends Snapshot {
  private elementCount = 0;
  private appendCount = 0;
  private readonly text = new TextCollector(this);
  private readonly viewport = { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight };
  private readonly collector = new ElementCollector(this, this.viewport);
  private deadline = 0;

  traverseFrom(root: Element, cache: SubtreeCache | undefined): this {
    // Forces layout first, so that it does not count against the time budget.
    root.getBoundingClientRect();
    this.deadline = performance.now() + MAX_TRAVERSAL_MS;
    this.visitElement(root, {
      block: { element: root, firstLine: 0, endLine: 0, firstItem: 0, endItem: 0 },
      box: undefined,
      region: undefined,
      item: undefined,
      itemIndex: 0,
      clipEscape: undefined,
      hasPointerCursor: false,
      isInert: false,
      isDisabled: false,
      isBelowViewport: false,
      isAwaitingReveal: false,
      isPreformatted: false,
      childLayout: undefined,
      depth: 0,
      cache: cache?.prepareForTraversal(),
      children: [root],
      childIndex: 0,
      runStart: undefined,
    });
    this.text.endLine();
    return this;
  }

  private visitElement(element: Element, parent: TraversalContext): void {
    const tag = getTagInfo(element.localName);
    if (tag.isSkipped || !this.consumeBudget(parent)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    const isBoxless = display === "contents";
    let isVisible = isBoxless ? style.visibility === "visible" : element.checkVisibility(VISIBILITY_OPTIONS);
    let { isAwaitingReveal } = parent;
    if (!isVisible) {
      this.watchElement(element);
      if (display === "none") return;
      const isTransparent = style.visibility === "visible";
      // Sites overlay a custom-styled control with a transparent native one.
      const isOverlaidField = tag.name === "input" || tag.name === "select";
      if (isTransparent && (isOverlaidField || (isAwaitingReveal && style.opacity !== "0")))
        isVisible = element.checkVisibility();
      else if (this.checkReveal(element, style)) isVisible = isAwaitingReveal = true;
      if (isTransparent && !isVisible) {
        if (display === "table-cell") this.text.skipCell(element, parent);
        this.appendHiddenLabel(element, parent);
        return;
      }
    }

    const isInline = display === "inline" || isBoxless;
    let { clipEscape } = parent;
    // Absolute and fixed positioning would have changed these displays to a block.
    const isInFlow = isInline || display === "table-cell" || display === "inline-block" || display === "table-row";
    const position = isInFlow && !clipEscape ? "static" : style.position;
    if (clipEscape && (position === "fixed" || position === clipEscape)) clipEscape = undefined;
    // Measuring is the most expensive read, and cells are most of a table's elements.
    const rowBox = display === "table-cell" && style.overflowX === "visible" ? parent.box : undefined;
    const box = isInline ? undefined : (rowBox ?? getBox(element));
    if (box && !rowBox && parent.depth > 1) {
      const isUnreachable = isOffScreen(element, box, style, this.viewport);
      const isClipping = clipsAllContent(box, style);
      if (isUnreachable || isClipping || position === "fixed" || position === "absolute") this.watchElement(element);
      if (isUnreachable) {
        this.appendHiddenLabel(element, parent);
        return;
      }
      if (isClipping) clipEscape = style.position === "static" ? "absolute" : "fixed";
    }
    isVisible &&= !clipEscape;

    // Screen-reader-only text does not interrupt its line.
    const flow =
      clipEscape && (position === "absolute" || parent.clipEscape)
        ? "inline-box"
        : this.text.getFlow(element, tag, display, position, parent);
    if (flow === "block") this.text.endLine();
    const hasChildElements = element.firstElementChild !== null;
    const isCacheable = flow === "block" && this.text.isContextFree && (parent.item?.isImplicit ?? true);
    const spanBox = isCacheable ? (box ?? getBox(element)) : undefined;
    if (spanBox && parent.cache && this.copyCachedSpan(spanBox, isVisible, parent.cache, parent)) return;
    const spanStart =
      spanBox && (hasChildElements || !parent.runStart)
        ? { childIndex: parent.childIndex, box: spanBox, isVisible, offsets: this.getOffsets() }
        : undefined;

    // One `getAttributeNames` call replaces about six attribute lookups on most elements.
    const attributes = element.getAttributeNames();
    const role = attributes.includes("role") ? element.getAttribute("role") : null;
    const context: ElementContext = {
      block: box ? this.openBlock(element, parent.block) : parent.block,
      region: parent.region === "dialog" ? "dialog" : ((role === null ? tag.region : getRegion(role)) ?? parent.region),
      item: parent.item,
      itemIndex: parent.itemIndex,
      clipEscape,
      hasPointerCursor: parent.hasPointerCursor,
      isInert: parent.isInert || attributes.includes("inert"),
      isDisabled: parent.isDisabled || attributes.includes("disabled"),
      isBelowViewport: box ? box.top >= this.viewport.height : parent.isBelowViewport,
      isAwaitingReveal,
      isPreformatted: parent.isPreformatted,
      childLayout: undefined,
      depth: parent.depth + 1,
      cache: parent.cache?.isSubtreeDirty(element) ? undefined : parent.cache,
      children: NO_CHILDREN,
      childIndex: 0,
      runStart: undefined,
      element,
      tag,
      style,
      display,
      box,
      attributes,
      role,
      isVisible,
      isTextVisible: undefined,
    };
    if (isVisible || hasChildElements) this.visitedElements.push(element);
    if (context.region === "main" && parent.region !== "main") this.firstMainLine ||= this.lines.length;
    const item = isVisible ? this.collector.collectElement(context) : undefined;
    const initialAppendCount = this.appendCount;
    const textScope = this.text.enterElement(context, flow, parent);
    if (context.region === "dialog" && textScope?.isReplaced) this.dialogLines.push(this.lines.length);
    if (!isInline && parent.item?.text) parent.item.text += " ";
    if (!tag.isLeaf && !(tag.name === "select" && item?.role !== "listbox"))
      this.visitChildren(context, hasChildElements);
    this.text.leaveElement(context, flow, textScope);
    if (!isInline && parent.item?.text) parent.item.text += " ";
    if (box) this.closeBlock(context.block, box);
    if (item) this.collector.closeItem(item, context, parent.item, this.appendCount > initialAppendCount);
    if (isCacheable) this.closeSpan(spanStart, parent);
  }

  /** Copies the cached span that starts at the current child, if it is still valid. Returns whether it did. */
  private copyCachedSpan(box: Box, isVisible: boolean, cache: SubtreeCache, parent: TraversalContext): boolean {
    const span = cache.findCleanSpan(parent.children, parent.childIndex);
    if (!span) return false;
    // An enclosing item would lack the copied text, which is harmless only if that item will be discarded.
    const nestedItemCount = this.items.length - parent.itemIndex - 1 + span.end.items - span.start.items;
    if (parent.item && nestedItemCount <= MAX_NESTED_ITEMS) return false;
    if (span.key !== computeSpanKey(span.nodes, box, isVisible, parent)) return false;
    this.appendSpan(cache.snapshot, span, parent.block);
    parent.childIndex += span.nodes.length - 1;
    parent.runStart = undefined;
    return true;
  }

  /** Records the current subtree, or the current run of siblings, as a span if it is large enough. */
  private closeSpan(subtreeStart: SpanStart | undefined, parent: TraversalContext): void {
    const { length } = this.visitedElements;
    parent.runStart ??= subtreeStart;
    const isLargeSubtree = subtreeStart && length - subtreeStart.offsets.visitedElements >= MIN_SUBTREE_ELEMENTS;
    const start = isLargeSubtree ? subtreeStart : parent.runStart;
    if (!start || (!isLargeSubtree && length - start.offsets.visitedElements < MIN_SIBLING_RUN_ELEMENTS)) return;
    parent.runStart = undefined;
    if (this.text.lastUncacheableIndex > start.offsets.visitedElements) return;
    const nodes = parent.children.slice(start.childIndex, parent.childIndex + 1);
    const key = computeSpanKey(nodes, start.box, start.isVisible, parent);
    this.spans.push({ nodes, parent: parent.block, key, start: start.offsets, end: this.getOffsets() });
  }

  /** Whether a hidden element is read because it fades in on scrolling. That depends on its position in the page. */
  private checkReveal(element: Element, style: CSSStyleDeclaration): boolean {
    const reveal = classifyReveal(element, style, this.viewport.height);
    if (reveal) this.text.markUncacheable();
    if (reveal === "possible") this.unrevealedElements.push(element);
    return reveal === "certain";
  }

  private watchElement(element: Element): void {
    this.watchedElements.push({ element, layoutKey: getLayoutKey(element) });
  }

  /** Counts one element. Returns false, and marks the snapshot as partial, if a limit is exceeded. */
  private consumeBudget({ depth }: TraversalContext): boolean {
    this.elementCount++;
    if (this.elementCount > MAX_ELEMENTS || (this.elementCount % 256 === 0 && performance.now() > this.deadline))
      this.deadline = -1;
    const isExceeded = this.deadline < 0 || depth > MAX_DEPTH;
    this.isPartial ||= isExceeded;
    return !isExceeded;
  }

  /** Screen-reader-only text is excluded from the page text, but a control can be found by it. */
  private appendHiddenLabel(element: Element, { item }: TraversalContext): void {
    if (item && item.text.length < MAX_LABEL_CHARS) item.text += ` ${element.textContent.slice(0, MAX_LABEL_CHARS)} `;
  }

  private visitChildren(context: ElementContext, hasChildElements: boolean): void {
    const { element, tag } = context;
    const shadowRoot = tag.isValidHost ? getShadowRoot(element) : undefined;
    if (shadowRoot) {
      this.shadowRoots.push(shadowRoot);
      this.text.addShadowRoot(shadowRoot);
    }
    // Most elements contain only text, and accessing a text node costs as much as accessing an element.
    if (!hasChildElements && !shadowRoot && tag.name !== "slot") {
      if (!this.visitText(element.textContent, element, context))
        this.hiddenTextNodes.push(...getChildren(element).filter((child) => child instanceof Text));
      return;
    }
    const nodes = getChildren(element);
    const children = context.box ? sortByVisualOrder(nodes, context.display, context.style) : nodes;
    for (context.children = children; context.childIndex < children.length; context.childIndex++) {
      const child = children[context.childIndex];
      if (child instanceof Element) this.visitElement(child, context);
      else if (child instanceof Text && !this.visitText(child.data, child, context)) this.hiddenTextNodes.push(child);
    }
  }

  /** Processes an element's direct text. Returns false if the text is hidden. */
  private visitText(text: string, node: Node, context: ElementContext): boolean {
    const { element, tag, style, attributes, item } = context;
    if (!NON_WHITESPACE_PATTERN.test(text)) {
      if (context.isPreformatted) this.text.appendPreformatted(text, node, element);
      else if (text) this.text.appendSpace();
      if (text && item?.text) item.text += " ";
      return true;
    }
    const isCollapsed = tag.name === "details" && !attributes.includes("open");
    context.isTextVisible ??= context.isVisible && !isCollapsed && !isTextHidden(element, style, attributes);
    if (!context.isTextVisible) {
      if (item) item.text += text.slice(0, MAX_LABEL_CHARS);
      return false;
    }
    if (item && item.text.length < MAX_LABEL_CHARS) item.text += text;
    this.appendCount++;
    const firstLine = this.lines.length;
    if (context.isPreformatted) this.text.appendPreformatted(text, node, element);
    else if (text.includes("\n") && style.whiteSpaceCollapse !== "collapse") {
      text.split("\n").forEach((line, index) => {
        if (index > 0) this.text.endLine();
        this.text.appendText(line, node, element);
      });
    } else this.text.appendText(text, node, element);
    if (context.region === "dialog")
      for (let index = firstLine; index < this.lines.length + Number(this.text.hasOpenLine); index++)
        this.dialogLines.push(index);
    return true;
  }

  private openBlock(element: Element, parent: Block): Block {
    const firstLine = this.lines.length;
    const firstItem = this.items.length;
    const block = { parent, element, firstLine, firstItem, endLine: firstLine, endItem: firstItem };
    this.blocks.push(block);
    return block;
  }

  private closeBlock(block: Block, box: Box): void {
    block.endLine = this.lines.length + Number(this.text.hasOpenLine);
    block.endItem = this.items.length;
    if (box.bottom < 0 && box.height > 0) this.firstViewportLine = this.lines.length;
  }
}

function computeSpanKey(nodes: Node[], firstBox: Box, isVisible: boolean, parent: TraversalContext): string {
  const lastNode = nodes.length > 1 ? nodes.at(-1) : undefined;
  const lastBox = lastNode instanceof Element ? getBox(lastNode) : firstBox;
  const sizes = [firstBox.width, firstBox.height, lastBox.right - firstBox.left, lastBox.bottom - firstBox.top];
  // The items' viewport positions stay valid only while the span is stationary or entirely on one side of the viewport.
  sizes.push(firstBox.left, lastBox.bottom < 0 ? -Infinity : Math.min(firstBox.top, innerHeight));
  const { region, clipEscape, hasPointerCursor, isInert, isDisabled, isPreformatted } = parent;
  return [
    sizes.map(Math.round),
    isVisible,
    isPreformatted,
    region,
    clipEscape,
    hasPointerCursor,
    isInert,
    isDisabled,
  ].join();
}

/** Collects the visible lines and controls in one pass over the flat tree. */
export function takeSnapshot(cache?: SubtreeCache): Snapshot {
  const traversal = new DomTraversal();
  return document.documentElement ? traversal.traverseFrom(document.documentElement, cache) : traversal;
}
