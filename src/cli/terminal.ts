import { styleText } from "node:util";
import type { OutputBlock } from "../runtime/index.ts";

const COLUMN_GAP = "  ";
const MIN_COLUMN_WIDTH = 6;
const QUOTE_INDENT = "    ";
/** Control characters, line separators, and the bidirectional overrides that would reorder the rest of a line. */
const UNSAFE_CHARACTERS = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Page text must not reach a terminal as escape codes. */
export const sanitizeLine = (text: string): string => text.replace(UNSAFE_CHARACTERS, " ");

export const sanitizeLines = (text: string): string[] => text.split(/\r?\n/).map(sanitizeLine);

function truncateToWidth(text: string, width: number): string {
  if (Bun.stringWidth(text) <= width) return text;
  let usedWidth = 1;
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    usedWidth += Bun.stringWidth(segment);
    if (usedWidth > width) return `${text.slice(0, index)}…`;
  }
  return text;
}

/** Narrow columns keep their width, and the others share the rest equally. */
function fitColumnWidths(widths: number[], totalWidth: number): number[] {
  let remainingWidth = totalWidth - COLUMN_GAP.length * (widths.length - 1);
  for (const [index, width] of widths.toSorted((left, right) => left - right).entries()) {
    const share = Math.floor(remainingWidth / (widths.length - index));
    if (width > share) return widths.map((other) => Math.min(other, Math.max(share, MIN_COLUMN_WIDTH)));
    remainingWidth -= width;
  }
  return widths;
}

function formatTable(columns: string[], rows: unknown[][], totalWidth: number): string[] {
  const formatCell = (cell: unknown) => sanitizeLine(String(cell ?? "")).replace(/\s+/g, " ");
  const table = [columns, ...rows].map((row) => columns.map((_, index) => formatCell(row[index])));
  const contentWidths = columns.map((_, index) =>
    table.reduce((width, row) => Math.max(width, Bun.stringWidth(row[index] ?? "")), 0),
  );
  const widths = fitColumnWidths(contentWidths, totalWidth);
  const padCell = (cell: string, index: number) => {
    const width = widths[index] ?? 0;
    const text = truncateToWidth(cell, width);
    return text + " ".repeat(Math.max(0, width - Bun.stringWidth(text)));
  };
  return table.map((row) => row.map(padCell).join(COLUMN_GAP).trimEnd());
}

function formatBlock(block: OutputBlock, width: number): string[] {
  if (block === undefined) return [];
  if (typeof block === "string") return sanitizeLines(block);
  if ("heading" in block) return [styleText("bold", sanitizeLine(block.heading))];
  if ("note" in block) return sanitizeLines(block.note).map((line) => styleText("dim", line));
  if ("quote" in block) return sanitizeLines(block.quote).flatMap((line) => (line.trim() ? QUOTE_INDENT + line : []));
  const [header = "", ...lines] = formatTable(block.columns, block.rows, width);
  return [styleText("bold", header), ...lines];
}

export const formatBlocks = (blocks: OutputBlock[], width: number): string =>
  blocks.flatMap((block) => formatBlock(block, width)).join("\n");
