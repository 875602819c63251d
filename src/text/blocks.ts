/** These types are the part of `ContentBlock` (src/core) that renderers read, since this layer imports no other. */

export interface RenderableText {
  text: string;
  marks?: { type: string; start: number; end: number; value?: string }[];
}

export interface RenderableRow {
  type: "row";
  cells: RenderableText[];
  isHeader?: boolean;
  table?: number;
}

export type RenderableBlock = { quoteDepth?: number } & (
  | RenderableRow
  | (RenderableText & {
      type: "paragraph" | "heading" | "item" | "code" | "image";
      level?: number;
      depth?: number;
      marker?: string;
      language?: string;
      url?: string;
    })
);

const escapePipes = (text: string) => (text.includes("|") ? text.replaceAll("|", "\\|") : text);

/** Empty cells keep their separators, so that each value stays in its column. */
export function joinCells(cellTexts: string[]): string {
  let line = "";
  cellTexts.forEach((text, index) => {
    if (index > 0) line += line ? " |" : "|";
    if (text) line += line ? ` ${escapePipes(text)}` : escapePipes(text);
  });
  return line;
}

export function getBlockText(block: RenderableBlock): string {
  if (block.type === "row") return joinCells(block.cells.map(({ text }) => text));
  return block.type === "image" ? "" : block.text;
}

export const renderText = (blocks: RenderableBlock[]): string => blocks.map(getBlockText).filter(Boolean).join("\n");

/** Sets `headingPath` on each block, in place. A heading's path excludes the heading itself. */
export function addHeadingPaths(blocks: (RenderableBlock & { headingPath?: string[] })[]): void {
  let headings: { level: number; text: string }[] = [];
  let path: string[] = [];
  for (const block of blocks) {
    if (block.type !== "heading") {
      block.headingPath = path;
      continue;
    }
    const { level = 1, text } = block;
    headings = headings.filter((heading) => heading.level < level);
    block.headingPath = headings.map((heading) => heading.text);
    headings.push({ level, text });
    path = [...block.headingPath, text];
  }
}

/** One block for each line. A plain text document is a single code block, which could not be ranked. */
export const splitCodeBlocks = <T extends RenderableBlock>(blocks: T[]): T[] =>
  blocks.flatMap((block) =>
    block.type === "code" ? block.text.split("\n").map((text) => ({ ...block, text })) : block,
  );
