/** Groups the glyphs of a PDF page into headings, paragraphs and table rows. Distances are in font sizes. */
import type { ContentBlock } from "../../../src/core/index.ts";
import { UNSPACED_SCRIPT } from "../../../src/text/index.ts";
import type { Glyph } from "./pdf-glyphs.ts";
import { repairText } from "./pdf-text-repair.ts";

const MIN_WORD_GAP = 0.1;
const MIN_UNINFERRED_WORD_GAP = 0.3;
const MIN_UNSPACED_WORD_GAP = 0.22;
const MIN_CELL_GAP = 0.9;
/** Justification stretches space characters. */
const MIN_CELL_GAP_AFTER_SPACE = 2;
const MAX_BASELINE_SHIFT = 0.65;
const MIN_RAISED_SHIFT = 0.2;
const MAX_RAISED_SIZE_RATIO = 0.88;
const MAX_LINE_PITCH = 2.1;
const MIN_HEADING_SIZE_RATIO = 1.2;
const MIN_WRAPPED_LINE_CHARS = 25;
const MARK_PATTERN = /^[\p{Mn}\uf701-\uf70e\uf710-\uf71a]/u;
const LIST_MARKER_PATTERN = /^(?:[\p{So}\p{Co}•*–-]|\(?\w{1,2}[.)])$/u;

interface Cell {
  text: string;
  left: number;
  right: number;
}

interface Line extends Cell {
  cells: Cell[];
  baseline: number;
  size: number;
}

function splitLines(glyphs: Glyph[]): Glyph[][] {
  const lines: Glyph[][] = [];
  let previous: Glyph | undefined;
  for (const glyph of glyphs) {
    const isAttached = MARK_PATTERN.test(glyph.text) || !glyph.text.trim();
    const size = Math.max(glyph.size, previous?.size ?? 0);
    const isNewLine =
      !previous ||
      Math.abs(glyph.baseline - previous.baseline) > size * MAX_BASELINE_SHIFT ||
      (glyph.inferredBreak === "line" && glyph.right < previous.left - size);
    if (isNewLine && !isAttached) lines.push([]);
    lines.at(-1)?.push(glyph);
    if (!isAttached) previous = glyph;
  }
  return lines;
}

function isWordGap(previous: Glyph, glyph: Glyph, gap: number): boolean {
  if (!UNSPACED_SCRIPT.test(previous.text)) return gap > (glyph.inferredBreak ? MIN_WORD_GAP : MIN_UNINFERRED_WORD_GAP);
  return gap > (previous.isPartialBox ? MIN_CELL_GAP : MIN_UNSPACED_WORD_GAP) && glyph.inferredBreak !== undefined;
}

const isRaised = (previous: Glyph, glyph: Glyph) =>
  glyph.size < previous.size * MAX_RAISED_SIZE_RATIO &&
  glyph.baseline - previous.baseline > previous.size * MIN_RAISED_SHIFT &&
  /[\d+−-]/.test(glyph.text);

function createLine(glyphs: Glyph[]): Line {
  const cells: Cell[] = [];
  let previous: Glyph | undefined;
  let hasSpace = false;
  for (const glyph of glyphs) {
    const cell = cells.at(-1);
    if (!glyph.text.trim()) hasSpace = true;
    else if (cell && MARK_PATTERN.test(glyph.text)) cell.text += glyph.text;
    else {
      const gap = previous ? Math.max(glyph.left - previous.right, previous.left - glyph.right) / previous.size : 0;
      const minCellGap = hasSpace ? MIN_CELL_GAP_AFTER_SPACE : MIN_CELL_GAP;
      if (!cell || !previous || gap > minCellGap)
        cells.push({ text: glyph.text, left: glyph.left, right: glyph.right });
      else {
        const separator = hasSpace || isWordGap(previous, glyph, gap) ? " " : isRaised(previous, glyph) ? "^" : "";
        cell.text += separator + glyph.text;
        [cell.left, cell.right] = [Math.min(cell.left, glyph.left), Math.max(cell.right, glyph.right)];
      }
      [previous, hasSpace] = [glyph, false];
    }
  }
  for (const cell of cells) cell.text = repairText(cell.text);
  const { baseline = 0, size = 0 } = getMedianGlyph(glyphs) ?? {};
  const [left, right] = [cells[0]?.left ?? 0, cells.at(-1)?.right ?? 0];
  const isListItem = cells.length === 2 && LIST_MARKER_PATTERN.test(cells[0]?.text ?? "");
  return { text: cells.map(({ text }) => text).join(" "), cells: isListItem ? [] : cells, left, right, baseline, size };
}

const getMedianGlyph = (glyphs: Glyph[]) => glyphs.toSorted((a, b) => a.size - b.size)[glyphs.length >> 1];

/** Puts each cell under the column that it overlaps most, so that an empty cell does not shift its neighbours. */
function alignCells(cells: Cell[], columns: Cell[]): string[] {
  const texts = columns.map(() => "");
  for (const cell of cells) {
    const overlaps = columns.map(({ left, right }) => Math.min(right, cell.right) - Math.max(left, cell.left));
    const columnIndex = overlaps.indexOf(Math.max(...overlaps));
    if (texts[columnIndex] !== "") return cells.map(({ text }) => text);
    texts[columnIndex] = cell.text;
  }
  return texts;
}

function createRows(lines: Line[], table: number): ContentBlock[] {
  const columns = lines.reduce((widest, line) => (line.cells.length > widest.cells.length ? line : widest)).cells;
  return lines.map(({ cells }) => ({
    type: "row",
    table,
    cells: alignCells(cells, columns).map((text) => ({ text })),
  }));
}

/** Returns the text between a wrapped line and its continuation, or undefined if `line` starts a paragraph. */
function getWrapSeparator(previous: Line, line: Line, pageWidth: number): string | undefined {
  const pitch = (previous.baseline - line.baseline) / line.size;
  const isAdjacent = pitch > 0 && pitch < MAX_LINE_PITCH && Math.abs(previous.size - line.size) < 1;
  if (!isAdjacent || previous.text.length < MIN_WRAPPED_LINE_CHARS || /[.!?:。]$/.test(previous.text)) return undefined;
  if (/^\p{Ll}/u.test(line.text)) return /\p{L}-$/u.test(previous.text) ? "" : " ";
  // Scripts without capitals give no other sign of a wrap than a line that reaches the right margin.
  const reachesMargin = previous.right > pageWidth - line.left - line.size * 3;
  return reachesMargin && UNSPACED_SCRIPT.test(previous.text.slice(-1)) && UNSPACED_SCRIPT.test(line.text.slice(0, 1))
    ? ""
    : undefined;
}

export function createPageBlocks(glyphs: Glyph[], pageWidth: number): ContentBlock[] {
  const bodySize = getMedianGlyph(glyphs)?.size ?? 0;
  const lines = splitLines(glyphs).map(createLine);
  const blocks: ContentBlock[] = [];
  let rows: Line[] = [];
  lines.forEach((line, index) => {
    const [previous, next, lastBlock] = [lines[index - 1], lines[index + 1], blocks.at(-1)];
    const isNextRow = next !== undefined && next.cells.length > 1;
    if (line.cells.length > 1 && (isNextRow || rows.length > 0)) {
      rows.push(line);
      if (!isNextRow) blocks.push(...createRows(rows, index));
      if (!isNextRow) rows = [];
      return;
    }
    const separator = previous && getWrapSeparator(previous, line, pageWidth);
    if (separator !== undefined && lastBlock && lastBlock.type !== "row") lastBlock.text += separator + line.text;
    else if (line.size >= bodySize * MIN_HEADING_SIZE_RATIO)
      blocks.push({ type: "heading", level: 3, text: line.text });
    else blocks.push({ type: "paragraph", text: line.text });
  });
  return blocks;
}
