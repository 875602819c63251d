import type { ContentSpan, Control, InlineText, PageContent } from "../../../src/core/index.ts";
import { createOutline, type MeasuredBlock, type Outline, type Section } from "../../browser/index.ts";

/** A record: a half-open range of blocks, which starts with `section`. */
export interface RecordRange {
  section: Section;
  start: number;
  end: number;
}

export type PlacedSpan = ContentSpan & { section: Section };
export type PlacedControl = Control & { section: Section };

export interface Link {
  text: string;
  url: string;
  block: MeasuredBlock;
}

/** A page's outline, with its spans and controls indexed by the first block of their sections. */
export class ListPage {
  readonly outline: Outline;
  readonly controls: PlacedControl[];
  private readonly spansByBlock: Map<number, PlacedSpan[]>;
  private readonly controlsByBlock: Map<number, PlacedControl[]>;

  constructor(
    content: PageContent,
    readonly url: string,
  ) {
    this.outline = createOutline(content);
    const { sections, root } = this.outline;
    const addSection = <T extends { container: number }>(item: T) => ({
      ...item,
      section: sections[item.container + 1] ?? root,
    });
    const labelledSections = sections.flatMap((section, index) => {
      const text = section.hints && section.end - section.start === 1 && this.outline.blocks[section.start]?.text;
      return text ? { container: index - 1, hints: section.hints, text } : [];
    });
    const spans = [...labelledSections, ...(content.spans ?? [])].map(addSection);
    this.controls = (content.controls ?? []).map(addSection);
    this.spansByBlock = Map.groupBy(spans, ({ section }) => section.start);
    this.controlsByBlock = Map.groupBy(this.controls, ({ section }) => section.start);
  }

  listBlocks({ start, end }: RecordRange): MeasuredBlock[] {
    return this.outline.blocks.slice(start, end).filter(({ text }) => text);
  }

  /** Only the spans whose text is rendered. */
  listSpans(range: RecordRange): PlacedSpan[] {
    const text = this.listBlocks(range)
      .map((block) => block.text)
      .join(" ");
    return listInRange(this.spansByBlock, range).filter((span) => text.includes(span.text));
  }

  /** Also those whose text is hidden. */
  listSpanHints(range: RecordRange): string[] {
    return listInRange(this.spansByBlock, range).map(({ hints }) => hints);
  }

  listControls(range: RecordRange): PlacedControl[] {
    return listInRange(this.controlsByBlock, range);
  }
}

function listInRange<T extends { section: Section }>(itemsByBlock: Map<number, T[]>, range: RecordRange): T[] {
  const items: T[] = [];
  for (let index = range.start; index < range.end; index++)
    for (const item of itemsByBlock.get(index) ?? [])
      if (item.section.end <= Math.max(range.end, range.section.end)) items.push(item);
  return items;
}

export const listInlineTexts = ({ block }: MeasuredBlock): InlineText[] =>
  block.type === "row" ? block.cells : [block];

/** A row's line is its cells, without empty or repeated ones. */
export const getLineText = (measured: MeasuredBlock): string =>
  listInlineTexts(measured)
    .map(({ text }) => text)
    .filter((text, index, texts) => text && (text !== texts[index - 1] || text.length < 20))
    .join(" | ");

export const listMarks = (block: MeasuredBlock, type: "link" | "date") =>
  listInlineTexts(block).flatMap(({ text, marks = [] }) =>
    marks
      .filter((mark) => mark.type === type)
      .map(({ start, end, value }) => ({ text: text.slice(start, end).trim(), value })),
  );

export const listLinks = (block: MeasuredBlock): Link[] =>
  listMarks(block, "link").flatMap(({ text, value }) => (value && text ? { text, url: value, block } : []));
