import { collapseWhitespace } from "./flat-tree.ts";
import { GeneratedContent } from "./generated-content.ts";
import { describeIconCell } from "./graphics.ts";
import { LineBuilder } from "./line-builder.ts";
import { getReplacementText } from "./replaced-text.ts";
import type { Snapshot } from "./snapshot.ts";
import { TableCollector } from "./table-collector.ts";
import type { TableRow } from "./table-grid.ts";
import type { TagInfo } from "./tags.ts";
import { getSeparator, type TextPiece } from "./text-joins.ts";
import type { ElementContext, TraversalContext } from "./traversal-context.ts";

/** What lies between the line so far and the next text, from weakest to strongest. */
const [NOTHING, GENERATED_TEXT, ELEMENT_EDGE, BOX_EDGE, SPACE] = [0, 1, 2, 3, 4];
const CELL_ROLE_PATTERN = /^(?:cell|gridcell|columnheader|rowheader)$/;
const LINE_END_CHARS = 24;

/** How an element's box relates to the surrounding line. */
export type Flow = "inline" | "inline-box" | "cell" | "block";

/** What `leaveElement` must undo. */
class TextScope {
  markCount = 0;
  isStruck = false;
  isCode = false;
  isReplaced = false;
  hasMarker = false;
  afterText = "";
  row: TableRow | undefined;

  constructor(readonly firstItem: number) {}
}

/** Builds the lines of one traversal: the text as the page shows it, with its marks, markers and table cells. */
export class TextCollector {
  /** An upper bound of the length of `visitedElements` when text last depended on something outside its subtree. */
  lastUncacheableIndex = -1;
  private readonly line = new LineBuilder();
  private readonly generated = new GeneratedContent(() => this.markUncacheable());
  private readonly tables: TableCollector;
  private owner: Element | undefined;
  private boundary = NOTHING;
  private previousPiece: TextPiece | undefined;
  /** The row whose cell is being read. */
  private cellRow: TableRow | undefined;
  private pendingMarker = "";
  private lineMarker = "";
  private followsBlankLine = false;
  /** In a `pre` element, the whitespace since the last text. */
  private whitespace = "";
  private isStruck = false;
  private isInCode = false;
  /** Inside an element whose text has been replaced by a label or formula. */
  private isMuted = false;

  constructor(private readonly snapshot: Snapshot) {
    this.tables = new TableCollector(snapshot);
  }

  get hasOpenLine(): boolean {
    return this.line.text !== "" || this.tables.row !== undefined;
  }

  /** Whether the next element's lines depend on nothing that precedes it. */
  get isContextFree(): boolean {
    return !(this.cellRow || this.pendingMarker || this.isStruck || this.isMuted || this.tables.spannedSections.size);
  }

  markUncacheable(): void {
    this.lastUncacheableIndex = this.snapshot.visitedElements.length + 1;
  }

  addShadowRoot(root: ShadowRoot): void {
    this.generated.rules.addRoot(root);
  }

  getFlow(element: Element, tag: TagInfo, display: string, position: string, parent: TraversalContext): Flow {
    if (tag.name === "br") return "block";
    if (display === "inline" || display === "contents" || display.startsWith("ruby") || this.isMuted) return "inline";
    const isCell =
      display === "table-cell" ||
      (parent.childLayout === "row" &&
        (tag.name === "td" || tag.name === "th" || CELL_ROLE_PATTERN.test(element.getAttribute("role") ?? "")));
    if (isCell && this.cellRow) return "inline-box";
    if (isCell) return this.tables.isLayoutRow(parent.block.element) ? "block" : "cell";
    if (display.startsWith("inline") || display === "math") return "inline-box";
    if (!tag.isPhrase) return "block";
    const isPositionedNumber = position === "absolute" && /^\d{1,2}$/.test(element.textContent);
    return parent.childLayout === "flex-row" || isPositionedNumber ? "inline-box" : "block";
  }

  endLine(): void {
    if (this.isMuted) return;
    if (this.cellRow?.holdsData()) {
      this.boundary = SPACE;
      return;
    }
    if (this.cellRow) this.tables.convertToLayout(this.cellRow);
    this.cellRow = undefined;
    this.tables.endRow();
    if (!this.owner) return;
    const { text, marks } = this.line.takeRun();
    const { lineMarker: marker, followsBlankLine } = this;
    this.snapshot.addLine(
      text,
      this.owner,
      marks || marker || followsBlankLine ? { marks, marker, followsBlankLine } : undefined,
    );
    this.owner = undefined;
    this.lineMarker = this.whitespace = "";
    this.followsBlankLine = false;
  }

  appendSpace(): void {
    this.boundary = SPACE;
  }

  /** The text of a `pre` element, whose indentation and alignment are kept. */
  appendPreformatted(rawText: string, node: Node, element: Element): void {
    if (this.isMuted) return;
    rawText.split("\n").forEach((line, index) => {
      if (index > 0) {
        this.followsBlankLine ||= !this.owner && !this.cellRow;
        this.endLine();
        this.whitespace = "";
      }
      const text = line.trim();
      const textStart = text ? line.indexOf(text) : line.length;
      this.whitespace += line.slice(0, textStart);
      if (!text) return;
      if (!this.owner) this.line.appendUnmarked(this.whitespace);
      const piece: TextPiece = { text, node, element, rects: undefined, shift: undefined };
      const separator = this.owner ? this.whitespace || this.getSeparator(piece) : "";
      this.appendToLine(separator, piece.text, element);
      this.previousPiece = piece;
      this.boundary = NOTHING;
      this.whitespace = line.slice(textStart + text.length);
    });
  }

  /** `node` draws the text: a text node, or an element that contains nothing else. */
  appendText(rawText: string, node: Node, element: Element): void {
    if (this.isMuted) return;
    const text = collapseWhitespace(rawText);
    const isCollapsed = text !== rawText;
    if (isCollapsed && /^\u200b*[\s\ue000-\uf8ff]/.test(rawText)) this.boundary = SPACE;
    if (!text) return;
    const piece: TextPiece = { text, node, element, rects: undefined, shift: undefined };
    const separator = this.owner ? this.getSeparator(piece) : "";
    this.appendToLine(separator, piece.text, element);
    this.previousPiece = piece;
    this.boundary = isCollapsed && /[\s\ue000-\uf8ff]\u200b*$/.test(rawText.slice(-4)) ? SPACE : NOTHING;
  }

  /** A hidden cell still occupies its column. */
  skipCell(cell: Element, parent: TraversalContext): void {
    if (this.cellRow || this.tables.isLayoutRow(parent.block.element)) return;
    this.tables.addCell(this.tables.openRow(parent.block.element), cell, { text: "", marks: undefined }, true);
  }

  enterElement(context: ElementContext, flow: Flow, parent: TraversalContext): TextScope | undefined {
    if (this.isMuted) return undefined;
    const { element, tag, style, display, role, attributes, region } = context;
    if (tag.name !== "wbr") this.crossEdge(flow);
    if (role === "row" || tag.name === "tr") context.childLayout = display === "block" && !role ? undefined : "row";
    else if (display === "flex" || display === "inline-flex")
      context.childLayout = style.flexDirection.startsWith("row") ? "flex-row" : undefined;
    else if (display === "contents") context.childLayout = parent.childLayout;

    const scope = new TextScope(this.snapshot.items.length);
    if (flow === "cell") {
      if (this.owner) this.endLine();
      scope.row = this.cellRow = this.tables.openRow(parent.block.element);
    }
    if (!context.isVisible) return scope;
    const { rules } = this.generated;
    const mayHavePseudo =
      !tag.isLeaf && rules.mayHaveText(element, tag, region === "navigation" || region === "contentinfo");
    const mayBeStyled = rules.mayHaveTextStyles || attributes.includes("style");
    if (display === "list-item" && tag.name !== "summary") {
      const marker = this.generated.getListMarker(element, style, mayHavePseudo);
      if (marker) this.pendingMarker = this.pendingMarker ? `${this.pendingMarker} ${marker}` : marker;
      scope.hasMarker = marker !== "";
    }
    if (!this.isStruck && (tag.isStruck || (mayBeStyled && style.textDecorationLine.includes("line-through")))) {
      scope.isStruck = this.isStruck = true;
      this.line.openMark("struck", element);
      scope.markCount++;
    }
    if (tag.markType) {
      this.line.openMark(tag.markType, element);
      scope.markCount++;
    }
    if (tag.name === "pre") context.isPreformatted = style.whiteSpaceCollapse !== "collapse";
    if (tag.isCode && !this.isInCode) scope.isCode = this.isInCode = true;

    const mayBeReplaced = attributes.length > 0 || flow === "inline-box" || tag.name === "math" || tag.name === "svg";
    const replacement =
      mayBeReplaced &&
      getReplacementText(context, parent, {
        isInlineBox: flow === "inline-box",
        isInCell: this.cellRow !== undefined,
        isInLine: this.owner !== undefined,
        mayBeStyled,
      });
    if (replacement) {
      this.appendGeneratedText(` ${replacement}`, element);
      scope.isReplaced = this.isMuted = true;
    } else if (tag.name === "img" || tag.isFrame) this.snapshot.addEmbed(element);
    else if (mayHavePseudo) {
      const beforeText = this.generated.getPseudoText(element, "::before");
      // A prefix belongs to its own element, not to the preceding word.
      if (/^[^.,;:]/.test(beforeText) && /[\p{L}\p{N}%]$/u.test(this.line.text.slice(-2))) this.boundary = SPACE;
      this.appendGeneratedText(beforeText, element);
      scope.afterText = this.generated.getPseudoText(element, "::after");
    }
    return scope;
  }

  leaveElement({ element, tag, attributes }: ElementContext, flow: Flow, scope: TextScope | undefined): void {
    if (!scope) return;
    if (scope.isReplaced) this.isMuted = false;
    if (scope.afterText) this.appendGeneratedText(scope.afterText, element);
    for (let count = scope.markCount; count > 0; count--) this.line.closeMark();
    if (scope.isStruck) this.isStruck = false;
    if (scope.isCode) this.isInCode = false;
    if (scope.hasMarker) this.pendingMarker = "";
    if (scope.row && scope.row === this.cellRow)
      this.closeCell(scope.row, element, attributes.length > 0, scope.firstItem);
    else if (flow === "block" || flow === "cell") this.endLine();
    if (this.tables.spannedSections.size > 0) this.tables.spannedSections.delete(element);
    if (scope.isReplaced || scope.afterText || scope.isStruck) {
      this.previousPiece = undefined;
      this.boundary = Math.max(this.boundary, BOX_EDGE);
    }
    if (tag.name !== "wbr") this.crossEdge(flow);
  }

  private closeCell(row: TableRow, cell: Element, hasAttributes: boolean, firstItem: number): void {
    const run = this.line.takeRun();
    // A control has its own entry in the reply, but a disabled checkbox is often just a tick.
    const item = this.snapshot.items[firstItem];
    if (!run.text && (!item || item.attributes.includes("disabled")) && (hasAttributes || cell.firstElementChild)) {
      run.text = describeIconCell(cell);
      // The state of a checkbox can change without a mutation.
      if (run.text) this.markUncacheable();
    }
    this.tables.addCell(row, cell, run, hasAttributes);
    if (row.rowSpans) this.markUncacheable();
    this.cellRow = this.owner = undefined;
    this.lineMarker = "";
  }

  private crossEdge(flow: Flow): void {
    this.boundary = Math.max(
      this.boundary,
      flow === "inline" ? ELEMENT_EDGE : flow === "inline-box" ? BOX_EDGE : SPACE,
    );
  }

  private appendGeneratedText(rawText: string, element: Element): void {
    const text = collapseWhitespace(rawText);
    if (text) {
      const wouldMerge = /^\d/.test(text) && /\d$/.test(this.line.text.slice(-1));
      this.appendToLine(this.boundary >= BOX_EDGE || wouldMerge || /^\s/.test(rawText) ? " " : "", text, element);
      this.previousPiece = undefined;
      this.boundary = GENERATED_TEXT;
    }
    if (/\s$/.test(rawText)) this.boundary = SPACE;
  }

  private appendToLine(separator: string, text: string, element: Element): void {
    if (this.pendingMarker) {
      this.line.appendUnmarked(this.line.text ? ` ${this.pendingMarker}` : this.pendingMarker);
      this.lineMarker = this.pendingMarker;
      this.pendingMarker = "";
      this.line.append(" ", text);
    } else this.line.append(separator, text);
    this.owner ??= element;
  }

  private getSeparator(piece: TextPiece): string {
    const { boundary, previousPiece } = this;
    if (boundary === SPACE) return " ";
    if (boundary === NOTHING) return "";
    if (previousPiece && this.isInCode && piece.element.localName !== "sup") return boundary === BOX_EDGE ? " " : "";
    const lineEnd = this.line.text.slice(-LINE_END_CHARS);
    if (previousPiece) return getSeparator(previousPiece, piece, lineEnd, boundary === BOX_EDGE);
    if (boundary === BOX_EDGE) return /^[.,;:!?)](?!\d)/.test(piece.text) ? "" : " ";
    // After a generated prefix, such as a sign or a counter.
    return /\d\.?$/.test(lineEnd) && /^[\p{L}\d]/u.test(piece.text) ? " " : "";
  }
}
