import type { Control } from "../../../src/core/index.ts";
import type { ElementMark, TextRun } from "./line-builder.ts";

/** An element with a layout box, and the half-open ranges of the lines and items that it contains. */
export interface Block {
  parent?: Block;
  element: Element;
  firstLine: number;
  endLine: number;
  firstItem: number;
  endItem: number;
}

/** What a line's block needs besides its text. */
export interface LineDetail {
  marks?: ElementMark[] | undefined;
  /** The list marker with which the line starts. */
  marker?: string;
  followsBlankLine?: boolean;
  /** Set for a table row, whose owner is the row element. */
  cells?: TextRun[];
}

/** -1 above the viewport, 0 inside it, 1 below it. */
export type ViewportPosition = -1 | 0 | 1;

/** A control, with only the properties that are cheap to compute for thousands of them. */
export interface SnapshotItem {
  element: Element;
  /** Empty if the item was discarded. */
  role: string;
  text: string;
  attributes: string[];
  /** The result of `getMarkupState` at traversal time. */
  markupState: string;
  lineIndex: number;
  block: Block;
  region?: string;
  position: ViewportPosition;
  /** It has no control role; its cursor, listener or tabindex makes it a control. */
  isImplicit: boolean;
  /** From the column header that is, or contains, the control. */
  sort: Control["sort"];
  /** Only a DOM mutation can change it, so it stays valid when the item is copied to the next snapshot. */
  cachedLabel: string | undefined;
}

/** An element that CSS alone can show, hide or move. */
interface WatchedElement {
  element: Element;
  layoutKey: string;
}

/** The length of each of a snapshot's lists at one point of the traversal. */
export type ListOffsets = ReturnType<Snapshot["getOffsets"]>;
type ListName = keyof ListOffsets;

/** The list ranges that a large subtree or a long sibling run produced, which the next traversal can copy. */
export interface Span {
  nodes: Node[];
  parent: Block;
  /** Encodes the nodes' dimensions and inherited context. */
  key: string;
  start: ListOffsets;
  end: ListOffsets;
}

/** Spreading more arguments into one call could overflow the stack. */
const MAX_PUSH_ARGUMENTS = 8000;

/** The rendered page, as flat lists in document order. */
export class Snapshot {
  lines: string[] = [];
  /** Parallel to `lines`: the element in which each line starts. */
  lineOwners: Element[] = [];
  /** Parallel to `lines`. */
  lineDetails: (LineDetail | undefined)[] = [];
  /** Images and frames, and the index of the line before or in which each one is. */
  embeds: Element[] = [];
  embedLines: number[] = [];
  /** Hidden elements whose text may appear on scrolling. */
  unrevealedElements: Element[] = [];
  items: SnapshotItem[] = [];
  /** The items whose value can change without a DOM mutation. */
  fields: SnapshotItem[] = [];
  blocks: Block[] = [];
  /** Indexes into `lines`. */
  headingLines: number[] = [];
  dialogLines: number[] = [];
  frames: Element[] = [];
  shadowRoots: ShadowRoot[] = [];
  /** Elements that could host a closed shadow root. */
  possibleHosts: Element[] = [];
  /** Visible loading indicators. */
  spinners: Element[] = [];
  /** Elements that are visible or may have visible descendants. */
  visitedElements: Element[] = [];
  hiddenTextNodes: Text[] = [];
  watchedElements: WatchedElement[] = [];
  spans: Span[] = [];
  /** The index of the first line that is not above the viewport. */
  firstViewportLine = 0;
  /** The index of the first line in the main landmark. */
  firstMainLine = 0;
  isPartial = false;

  addLine(text: string, owner: Element, detail: LineDetail | undefined): void {
    this.lines.push(text);
    this.lineOwners.push(owner);
    this.lineDetails.push(detail);
  }

  addEmbed(element: Element): void {
    this.embeds.push(element);
    this.embedLines.push(this.lines.length);
  }

  getOffsets() {
    return {
      lines: this.lines.length,
      lineOwners: this.lineOwners.length,
      lineDetails: this.lineDetails.length,
      embeds: this.embeds.length,
      embedLines: this.embedLines.length,
      unrevealedElements: this.unrevealedElements.length,
      items: this.items.length,
      fields: this.fields.length,
      blocks: this.blocks.length,
      headingLines: this.headingLines.length,
      dialogLines: this.dialogLines.length,
      frames: this.frames.length,
      shadowRoots: this.shadowRoots.length,
      possibleHosts: this.possibleHosts.length,
      spinners: this.spinners.length,
      visitedElements: this.visitedElements.length,
      hiddenTextNodes: this.hiddenTextNodes.length,
      watchedElements: this.watchedElements.length,
      spans: this.spans.length,
    };
  }

  /** Moves `span` from `source` to this snapshot. Its items, blocks and nested spans are updated in place. */
  appendSpan(source: Snapshot, span: Span, parent: Block): void {
    const { start, end, parent: oldParent } = span;
    const offsets = this.getOffsets();
    const listNames = Object.keys(offsets) as ListName[];
    for (const name of listNames) {
      const list: unknown[] = this[name];
      for (let index = start[name]; index < end[name]; index += MAX_PUSH_ARGUMENTS)
        list.push(...source[name].slice(index, Math.min(end[name], index + MAX_PUSH_ARGUMENTS)));
    }
    this.spans.push(span);

    const [lineShift, itemShift] = [offsets.lines - start.lines, offsets.items - start.items];
    this.items.slice(offsets.items).forEach((item) => {
      item.lineIndex += lineShift;
      if (item.block === oldParent) item.block = parent;
    });
    this.blocks.slice(offsets.blocks).forEach((block) => {
      block.firstLine += lineShift;
      block.endLine += lineShift;
      block.firstItem += itemShift;
      block.endItem += itemShift;
      if (block.parent === oldParent) block.parent = parent;
    });
    for (const name of ["headingLines", "dialogLines", "embedLines"] as const)
      for (const lineIndex of this[name].splice(offsets[name])) this[name].push(lineIndex + lineShift);
    if (source.firstViewportLine > start.lines && source.firstViewportLine <= end.lines)
      this.firstViewportLine = source.firstViewportLine + lineShift;
    if (source.firstMainLine >= start.lines && source.firstMainLine < end.lines)
      this.firstMainLine ||= source.firstMainLine + lineShift;

    const shifts = listNames
      .map((name) => [name, offsets[name] - start[name]] as const)
      .filter(([, shift]) => shift !== 0);
    for (const movedSpan of this.spans.slice(offsets.spans)) {
      if (movedSpan.parent === oldParent) movedSpan.parent = parent;
      for (const [name, shift] of shifts) {
        movedSpan.start[name] += shift;
        movedSpan.end[name] += shift;
      }
    }
  }
}
