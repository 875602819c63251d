import { getBlockText, type RenderableBlock } from "./blocks.ts";
import { scoreLines } from "./bm25.ts";
import { createExcerpt } from "./excerpts.ts";

/** A shorter line may be a label or a title, which is incomplete without the lines after it. */
const MAX_LABEL_CHARS = 80;
const SENTENCE_PATTERN = /^.{25,}[.!。]$/;
/** A line that ends with a colon, a question, or a function's signature. */
const INTRODUCTION_PATTERN = /[:?¶]$|^[\w .]{1,60}\w\(.{0,400}\)$/;
const MAX_FOLLOWING_LINES = 3;
const MAX_HEADING_BYTES = 600;
const MAX_PASSAGES = 100;
/** As a fraction of the best score. */
const MIN_RELATIVE_SCORE = 0.03;
const MAX_PASSAGE_BYTES = 6000;
/** A summary is cut at about 2 KB, and the best sentence of its first passage must precede the cut. */
const SUMMARY_PASSAGE_BYTES = 1600;
const SUMMARY_CHARS = 3000;
const MIN_SUMMARY_COVERAGE = 0.1;

/** Lines with the structure that ranking uses. `lines` is a cache key, so it must not change afterwards. */
export interface TextOutline {
  lines: string[];
  /** By line index. */
  headingLevels?: ReadonlyMap<number, number>;
  isRow?(index: number): boolean;
  /** By line index: the earlier line that has the term which the line describes. */
  termIndexes?: ReadonlyMap<number, number>;
}

/** A half-open range of lines. */
export interface Passage {
  start: number;
  end: number;
  /** Outermost first. They include the passage's own first line, if that is a heading. */
  headingIndexes: number[];
  /** -1 outside a table. */
  tableHeaderIndex: number;
  score: number;
  /** The share of the query's content words that the passage and its headings have, from 0 to 1. */
  coverage: number;
}

export function createBlockOutline(blocks: RenderableBlock[]): TextOutline {
  const textBlocks = blocks.filter((block) => getBlockText(block));
  const headingLevels = new Map<number, number>();
  textBlocks.forEach((block, index) => {
    if (block.type === "heading") headingLevels.set(index, block.level ?? 1);
  });
  return { lines: textBlocks.map(getBlockText), headingLevels, isRow: (index) => textBlocks[index]?.type === "row" };
}

export function createMarkdownOutline(markdown: string): TextOutline {
  // A fenced block is one line, since a comment in it resembles a heading.
  const lines = markdown.match(/^(`{3,})[^`\n]*\n[\s\S]*?^\1$|^(?!\|(?: --- \|)+$).+/gm) ?? [];
  const headingLevels = new Map<number, number>();
  lines.forEach((line, index) => {
    const level = /^#{1,6}(?= )/.exec(line)?.[0].length;
    if (level) headingLevels.set(index, level);
  });
  return { lines, headingLevels, isRow: (index) => lines[index]?.startsWith("| ") ?? false };
}

/** A line's parent is its table's first row, else the label before it, else its term, else its heading. */
function linkLines({ lines, headingLevels, isRow, termIndexes }: TextOutline) {
  const createIndexes = () => new Int32Array(lines.length).fill(-1);
  const [parents, headings, tableHeaders] = [createIndexes(), createIndexes(), createIndexes()];
  const headingStack: number[] = [];
  let tableStart = -1;
  lines.forEach((line, index) => {
    const level = headingLevels?.get(index);
    while (level !== undefined && (headingLevels?.get(headingStack.at(-1) ?? -1) ?? -Infinity) >= level)
      headingStack.pop();
    parents[index] = (level === undefined ? termIndexes?.get(index) : undefined) ?? headingStack.at(-1) ?? -1;
    if (level !== undefined) headingStack.push(index);
    headings[index] = headingStack.at(-1) ?? -1;
    const isTableRow = isRow?.(index);
    if (isTableRow && tableStart >= 0) parents[index] = tableHeaders[index] = tableStart;
    else if (level === undefined && tableStart < 0 && index > 0 && !isLabel(line) && isLabel(lines[index - 1]))
      parents[index] = index - 1;
    tableStart = !isTableRow ? -1 : tableStart < 0 ? index : tableStart;
  });
  return { parents, headings, tableHeaders };
}

const isLabel = (line = "") => line.length < MAX_LABEL_CHARS;

function findPassageEnd({ lines, headingLevels, isRow }: TextOutline, index: number): number {
  let end = index + 1;
  let charCount = lines[index]?.length ?? 0;
  const isIntroduction = headingLevels?.has(index) || INTRODUCTION_PATTERN.test(lines[index] ?? "");
  // A first row is the header of the next ones.
  if (isRow?.(index) && isRow(index - 1)) return end;
  if (isIntroduction) charCount = 0;
  while (charCount < MAX_LABEL_CHARS && end - index <= MAX_FOLLOWING_LINES && end < lines.length) {
    if (charCount > 0 && SENTENCE_PATTERN.test(lines[end - 1] ?? "")) break;
    if (headingLevels?.has(end) && (end > index + 1 || !isIntroduction)) break;
    charCount += lines[end++]?.length ?? 0;
  }
  return end;
}

/** The passages that match, best first. Two may overlap, but none is covered by the better ones. */
export function rankPassages(query: string, outline: TextOutline, maxCount = MAX_PASSAGES, minCoverage = 0): Passage[] {
  const { parents, headings, tableHeaders } = linkLines(outline);
  const { scores, coverages } = scoreLines(query, outline.lines, parents);
  const getScore = (index: number) => scores[index] ?? 0;
  const minScore = scores.reduce((best, score) => Math.max(best, score), 0) * MIN_RELATIVE_SCORE;
  const matchIndexes: number[] = [];
  for (let index = 0; index < scores.length; index++)
    if (getScore(index) > minScore && (coverages[index] ?? 0) >= minCoverage) matchIndexes.push(index);
  const coveredIndexes = new Set<number>();
  const passages: Passage[] = [];
  for (const index of matchIndexes.sort((a, b) => getScore(b) - getScore(a))) {
    if (passages.length >= maxCount) break;
    const tableHeaderIndex = tableHeaders[index] ?? -1;
    const hasMatchingLabel = parents[index] === index - 1 && getScore(index - 1) > 0 && tableHeaderIndex < 0;
    const start = hasMatchingLabel ? index - 1 : index;
    let end = findPassageEnd(outline, index);
    while (end > index && coveredIndexes.has(end - 1)) end--;
    if (end === index) continue;
    for (let covered = start; covered < end; covered++) coveredIndexes.add(covered);
    const headingIndexes: number[] = [];
    for (let heading = headings[index] ?? -1; heading >= 0; heading = parents[heading] ?? -1)
      headingIndexes.unshift(heading);
    const coverage = Math.max(...coverages.subarray(start, end));
    passages.push({ start, end, headingIndexes, tableHeaderIndex, score: getScore(index), coverage });
  }
  return passages;
}

/** Each passage follows its two nearest headings and its table's header, unless the previous one has the same. */
function formatPassages(query: string, { lines }: TextOutline, passages: Passage[], maxLineBytes: number): string[] {
  return passages.flatMap(({ start, end, headingIndexes, tableHeaderIndex }, position) => {
    const previous = passages[position - 1];
    const isSameSection = previous?.headingIndexes.at(-1) === headingIndexes.at(-1);
    const isSameTable =
      tableHeaderIndex >= 0 && [previous?.tableHeaderIndex, previous?.start].includes(tableHeaderIndex);
    const contextLines = [...(isSameSection ? [] : headingIndexes.slice(-2)), isSameTable ? -1 : tableHeaderIndex]
      .filter((index) => index >= 0 && index < start)
      .map((index) => createExcerpt(query, lines[index] ?? "", MAX_HEADING_BYTES));
    // Without a separator, a value would appear to belong to an unrelated line above it.
    const separator = previous && previous.end !== start && !isSameTable ? [""] : [];
    const passageLines = lines.slice(start, end).map((line) => createExcerpt(query, line, maxLineBytes));
    return [...separator, ...contextLines, ...passageLines];
  });
}

/** The lines of the matching passages, best first, with an empty line at each gap. */
export const findPassages = (query: string, outline: TextOutline): string[] =>
  formatPassages(query, outline, rankPassages(query, outline), MAX_PASSAGE_BYTES);

/** Like `findPassages`, for a text that will be cut short: weak matches are omitted, and long passages are excerpted. */
export function summarizePassages(query: string, outline: TextOutline): string {
  const passages: Passage[] = [];
  let charCount = 0;
  for (const passage of rankPassages(query, outline, MAX_PASSAGES, MIN_SUMMARY_COVERAGE)) {
    if (charCount >= SUMMARY_CHARS) break;
    passages.push(passage);
    charCount += Math.min(SUMMARY_PASSAGE_BYTES, outline.lines.slice(passage.start, passage.end).join().length);
  }
  return formatPassages(query, outline, passages, SUMMARY_PASSAGE_BYTES).join("\n");
}
