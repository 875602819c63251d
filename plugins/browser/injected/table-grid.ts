import { collapseWhitespace } from "./flat-tree.ts";
import type { TextRun } from "./line-builder.ts";

/** A larger `colspan` is an idiom for "the rest of the row". */
const MAX_COLUMN_SPAN = 50;
/** A longer spanning cell is written once, and leaves its other positions empty. */
const MAX_REPEATED_CHARS = 300;
const MAX_CELL_CHARS = 300;
const MAX_CELL_CHARS_UNDER_HEADER = 2000;
const EMPTY_RUN: TextRun = { text: "", marks: undefined };

interface RowSpan {
  run: TextRun;
  /** The index of the first row that the cell no longer covers. */
  endRowIndex: number;
}

/** The cells that span rows in one table section, by column. */
export type RowSpans = (RowSpan | undefined)[];

const getRepeatedRun = (run: TextRun) => (run.text.length > MAX_REPEATED_CHARS ? EMPTY_RUN : run);

/** Places the cells of one row in their columns. */
export class TableRow {
  /** Without repetitions and cells of earlier rows. */
  readonly ownCells: TextRun[] = [];
  private readonly cells: TextRun[] = [];
  private isVerifiedAsData = false;

  /** `rowIndex` matters only with `rowSpans`. */
  constructor(
    readonly element: Element,
    public rowSpans?: RowSpans,
    public rowIndex = 0,
  ) {}

  addCell(run: TextRun, columnSpan = 1, rowSpan = 1): void {
    const { cells, rowSpans } = this;
    this.ownCells.push(run);
    for (let span = this.getSpanAt(cells.length); span; span = this.getSpanAt(cells.length)) cells.push(span.run);
    for (let offset = 0; offset < (columnSpan > MAX_COLUMN_SPAN ? 1 : columnSpan); offset++) {
      if (rowSpans && rowSpan !== 1)
        rowSpans[cells.length] = { run: getRepeatedRun(run), endRowIndex: this.rowIndex + (rowSpan || Infinity) };
      cells.push(offset === 0 ? run : getRepeatedRun(run));
    }
  }

  /** One run per column. A row that consists of a single cell, such as a section title, is not repeated. */
  getCells(): TextRun[] {
    const { cells } = this;
    const lastColumn = this.rowSpans?.findLastIndex((_, column) => this.getSpanAt(column)) ?? -1;
    while (cells.length <= lastColumn) cells.push(this.getSpanAt(cells.length)?.run ?? EMPTY_RUN);
    const isSingleCell = this.ownCells.length === 1 && cells.every((run) => run === cells[0] || run === EMPTY_RUN);
    return isSingleCell ? cells.slice(0, 1) : cells;
  }

  /** Whether a line break inside a cell may become a space. Only rows that contain one pay for this check. */
  holdsData(): boolean {
    this.isVerifiedAsData ||= isDataRow(this.element);
    return this.isVerifiedAsData;
  }

  private getSpanAt(column: number): RowSpan | undefined {
    const span = this.rowSpans?.[column];
    return span && span.endRowIndex > this.rowIndex ? span : undefined;
  }
}

function isDataRow(row: Element): boolean {
  const table = row.closest('table,[role="table"],[role="grid"],[role="treegrid"]');
  if (/^(?:presentation|none)$/.test(table?.getAttribute("role") ?? "")) return false;
  const hasHeader =
    table instanceof HTMLTableElement
      ? table.tHead !== null || table.rows[0]?.lastElementChild?.localName === "th"
      : row.getAttribute("role") === "row";
  if (!hasHeader && row.childElementCount < 2) return false;
  if (row.querySelector(hasHeader ? "h1,h2,pre,iframe" : "table,h1,h2,h3,pre,iframe,blockquote,nav")) return false;
  const maxChars = hasHeader ? MAX_CELL_CHARS_UNDER_HEADER : MAX_CELL_CHARS;
  return [...row.children].every(({ textContent }) => collapseWhitespace(textContent).length <= maxChars);
}
