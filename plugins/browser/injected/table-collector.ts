import { joinCells } from "../../../src/text/index.ts";
import type { TextRun } from "./line-builder.ts";
import type { Snapshot } from "./snapshot.ts";
import { type RowSpans, TableRow } from "./table-grid.ts";

interface Section {
  rowSpans: RowSpans;
  rowIndexes: Map<Element, number>;
}

/** Collects table cells, and adds each row to the snapshot as one line. */
export class TableCollector {
  /** The row that has cells which are not in the snapshot yet. */
  row: TableRow | undefined;
  /** The open table sections in which a cell spans rows. */
  readonly spannedSections = new Map<Element | null, Section>();
  private readonly layoutRows = new Set<Element>();

  constructor(private readonly snapshot: Snapshot) {}

  isLayoutRow(rowElement: Element): boolean {
    return this.layoutRows.has(rowElement);
  }

  /** Must precede `addCell`. A row span is tracked from the row in which it starts. */
  openRow(rowElement: Element): TableRow {
    if (this.row?.element !== rowElement) this.endRow();
    const section = this.spannedSections.size > 0 ? this.spannedSections.get(rowElement.parentElement) : undefined;
    this.row ??= new TableRow(rowElement, section?.rowSpans, section?.rowIndexes.get(rowElement));
    return this.row;
  }

  addCell(row: TableRow, cell: Element, run: TextRun, hasAttributes: boolean): void {
    if (!hasAttributes || !(cell instanceof HTMLTableCellElement)) {
      row.addCell(run);
      return;
    }
    const { colSpan, rowSpan } = cell;
    if (rowSpan !== 1 && !row.rowSpans) this.trackRowSpans(row);
    row.addCell(run, colSpan, rowSpan);
  }

  /** Emits the cells so far, and has the rest of the row read as blocks. */
  convertToLayout(row: TableRow): void {
    this.layoutRows.add(row.element);
    this.row = undefined;
    this.addLine(
      row,
      row.ownCells.filter(({ text }) => text),
    );
  }

  endRow(): void {
    const { row } = this;
    if (!row) return;
    this.row = undefined;
    this.addLine(row, row.getCells());
  }

  private addLine({ element, ownCells }: TableRow, cells: TextRun[]): void {
    if (!ownCells.some(({ text }) => text)) return;
    const texts = cells.map(({ text }) => text);
    this.snapshot.addLine(texts.length > 1 ? joinCells(texts) : texts.join(), element, { cells });
  }

  private trackRowSpans(row: TableRow): void {
    const sectionElement = row.element.parentElement;
    // A span counts the rows that are rendered, including those without cells.
    const rows = [...(sectionElement?.children ?? [])].filter((element) => element.checkVisibility());
    const section = { rowSpans: [], rowIndexes: new Map(rows.map((element, index) => [element, index])) };
    this.spannedSections.set(sectionElement, section);
    row.rowSpans = section.rowSpans;
    row.rowIndex = section.rowIndexes.get(row.element) ?? 0;
  }
}
