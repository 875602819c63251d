/** Finds a page's main table, and names its columns. */
import { iterateAncestors, type Section } from "../../browser/index.ts";
import type { ListPage, RecordRange } from "./list-page.ts";

const TABLE_PATTERN = /^(?:table|grid|treegrid)$/;
const PERIPHERAL_PATTERN = /^(?:nav|navigation|aside|complementary|footer|contentinfo)$/;
const SORT_INDICATOR_PATTERN = /^[▲▼△▽▴▾↑↓↕⇅⬆⬇\s]+|[▲▼△▽▴▾↑↓↕⇅⬆⬇⚙\s]+$/gu;

interface Row {
  range: RecordRange;
  /** By zero-based column. A virtual grid leaves out the columns that it has not rendered. */
  cells: Map<number, string>;
  isHeader: boolean;
  isBold: boolean;
}

export interface Table {
  section: Section;
  /** Tables with the same key are parts of one list. */
  key: string;
  headers: Map<number, string>;
  rows: Row[];
}

const getName = ({ role, tag }: Section) => role ?? tag;
const isRowSection = (section: Section) => section.tag === "tr" || section.role === "row";

function readRow(page: ListPage, section: Section): Row {
  const range = { section, start: section.start, end: section.end };
  const blocks = page.listBlocks(range);
  const [first] = blocks;
  const line = blocks.length === 1 && first?.block.type === "row" ? first.block : undefined;
  const lineTexts = line?.cells.map(({ text }) => text) ?? [blocks.map(({ text }) => text).join("\n")];
  const { cells: ownCells = [], isHeader } = section.layout ?? {};
  // A line has the spans of earlier rows, and the names of icons. It lacks the indexes of a grid's columns.
  const isLineComplete = line && section.tag === "tr" && !section.layout?.position;
  const cells = new Map(isLineComplete || ownCells.length === 0 ? lineTexts.entries() : []);
  if (cells.size === 0) {
    for (const [index, { column, span, text }] of ownCells.entries())
      for (let offset = 0; offset < (ownCells.length > 1 || isHeader ? span : 1); offset++)
        cells.set(column + offset, (line && lineTexts.length === ownCells.length && lineTexts[index]) || text);
  }
  const isBold =
    line?.cells.every(
      ({ text, marks }) =>
        !text || marks?.some(({ type, start, end }) => type === "strong" && end - start === text.length),
    ) ?? false;
  return {
    range,
    cells,
    isBold,
    isHeader: isHeader === true || section.parent?.tag === "thead" || line?.isHeader === true,
  };
}

/** A grid with pinned columns has several elements for one row, and a virtual one reuses them in any order. */
function mergeGridRows(rows: Row[]): Row[] {
  const getPosition = ({ range }: Row) => range.section.layout?.position ?? 0;
  if (!rows.every(getPosition)) return rows;
  return [...Map.groupBy(rows, getPosition)]
    .sort(([a], [b]) => a - b)
    .flatMap(([, parts]) => {
      const widest = parts.toSorted((a, b) => b.cells.size - a.cells.size)[0];
      return widest ? { ...widest, cells: new Map(parts.flatMap(({ cells }) => [...cells])) } : [];
    });
}

/** Joins the levels of a multi-row header. A cell that spans rows is named once. */
function getHeaders(headerRows: Row[]): Map<number, string> {
  const parts = Map.groupBy(
    headerRows.flatMap(({ cells }) => [...cells]),
    ([column]) => column,
  );
  const joinLevels = (levels: [number, string][]) =>
    [...new Set(levels.map(([, text]) => text.replace(SORT_INDICATOR_PATTERN, "").replaceAll("\n", " ")))]
      .filter(Boolean)
      .join(" / ");
  return new Map([...parts].map(([column, levels]) => [column, joinLevels(levels)]));
}

function createTable(page: ListPage, section: Section, rowSections: Section[]): Table {
  const allRows = mergeGridRows(rowSections.map((row) => readRow(page, row)));
  const width = allRows.reduce((max, { cells }) => Math.max(max, cells.size), 0);
  // A row of one cell is a caption, a section title or a pager.
  const rows = allRows.filter(({ cells, range }) => cells.size > 1 || width === 1 || range.section.layout?.position);
  // Without `th` elements, a header is a first row in bold.
  if (rows[0]?.isBold && !rows[1]?.isBold && !rows.some(({ isHeader }) => isHeader)) rows[0].isHeader = true;
  const bodyIndex = rows.findIndex(({ isHeader }) => !isHeader);
  const headers = getHeaders(bodyIndex < 0 ? rows : rows.slice(0, bodyIndex));
  const key = iterateAncestors(section)
    .map(({ tag }) => tag)
    .toArray()
    .join();
  return { section, key, headers, rows: rows.filter(({ isHeader }) => !isHeader) };
}

function listTables(page: ListPage): Table[] {
  const rowSections = page.outline.sections.filter((section) => isRowSection(section) && section.chars > 0);
  const findTable = (row: Section) =>
    iterateAncestors(row).find((section) => section.tag === "table" || TABLE_PATTERN.test(getName(section))) ??
    row.parent ??
    row;
  const tables = [...Map.groupBy(rowSections, findTable)].map(([section, rows]) => createTable(page, section, rows));
  // A table with a fixed header is often two tables.
  return tables.map((table, index) => {
    const previous = tables[index - 1];
    const isBodyOfPrevious =
      table.headers.size === 0 && previous?.rows.length === 0 && previous.section.end === table.section.start;
    return isBodyOfPrevious ? { ...table, headers: previous.headers } : table;
  });
}

function scoreTable({ section, headers, rows }: Table): number {
  const isPeripheral = iterateAncestors(section).some((ancestor) => PERIPHERAL_PATTERN.test(getName(ancestor)));
  const isLayout = /^(?:presentation|none)$/.test(section.role ?? "");
  const cellCount = rows.reduce((sum, { cells }) => sum + cells.size, 0);
  return cellCount * (headers.size > 0 ? 3 : 1) * (isPeripheral || isLayout ? 0.1 : 1);
}

/** The table with the most cells. With `previous`, the one that continues it. */
export function findTable(page: ListPage, previous?: Pick<Table, "key" | "headers">): Table | undefined {
  const previousNames = new Set(previous?.headers.values());
  const isContinuation = ({ key, headers }: Table) =>
    headers.size > 0 && previousNames.size > 0
      ? headers
          .values()
          .filter((name) => previousNames.has(name))
          .toArray().length *
          2 >
          headers.size ||
        (key === previous?.key && page.outline.sections.some(({ layout }) => layout?.columnCount))
      : key === previous?.key;
  return listTables(page)
    .filter((table) => table.rows.length > 0 && (!previous || isContinuation(table)))
    .map((table) => ({ table, score: scoreTable(table) }))
    .sort((a, b) => b.score - a.score)[0]?.table;
}
