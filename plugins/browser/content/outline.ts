import type { ContentBlock, ContentContainer, InlineText, PageContent } from "../../../src/core/index.ts";
import { getBlockText } from "../../../src/text/index.ts";

/** One ideograph or syllable block carries about this many letters' worth of text. */
const DENSE_SCRIPT_WEIGHT = 2.5;
const DENSE_SCRIPT_PATTERN = /[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/g;
const INLINE_TAG_PATTERN = /^(?:a|span|b|strong|i|em|u|font|small)$/;
const MIN_PROSE_CHARS = 50;
const MAX_PROSE_LINK_RATIO = 0.5;

/** A block with the measurements by which main content is selected. */
export interface MeasuredBlock {
  block: ContentBlock;
  index: number;
  text: string;
  chars: number;
  linkRatio: number;
  /** The unlinked characters of a block that is long enough to be running text; otherwise 0. */
  proseChars: number;
  section: Section;
}

/** A container, with the half-open range of its blocks and their totals. */
export interface Section extends Omit<ContentContainer, "parent"> {
  parent: Section | undefined;
  children: Section[];
  start: number;
  end: number;
  chars: number;
  linkChars: number;
  proseChars: number;
}

export interface Outline {
  blocks: MeasuredBlock[];
  /** A parent precedes its children. The first is the root. */
  sections: Section[];
  root: Section;
}

function countLinkChars({ marks = [] }: InlineText): number {
  return marks.reduce((sum, { type, start, end }) => (type === "link" ? sum + end - start : sum), 0);
}

function measureBlock(block: ContentBlock, index: number, section: Section): MeasuredBlock {
  const text = getBlockText(block);
  const chars = text.length + (text.match(DENSE_SCRIPT_PATTERN)?.length ?? 0) * (DENSE_SCRIPT_WEIGHT - 1);
  const linkChars = (block.type === "row" ? block.cells : [block]).reduce((sum, part) => sum + countLinkChars(part), 0);
  const linkRatio = linkChars / Math.max(1, text.length);
  const unlinkedChars = chars * (1 - linkRatio);
  const isProse = linkRatio <= MAX_PROSE_LINK_RATIO ? chars >= MIN_PROSE_CHARS : unlinkedChars >= MIN_PROSE_CHARS * 2;
  const proseChars = isProse && block.type !== "heading" ? unlinkedChars : 0;
  return { block, index, text, chars, linkRatio, proseChars, section };
}

function createSection(
  { tag, role, hints, layout }: Omit<ContentContainer, "parent">,
  parent: Section | undefined,
): Section {
  const section = {
    tag,
    role,
    hints,
    layout,
    parent,
    children: [],
    start: Infinity,
    end: 0,
    chars: 0,
    linkChars: 0,
    proseChars: 0,
  };
  parent?.children.push(section);
  return section;
}

function extendSection(section: Section, part: Pick<Section, "start" | "end" | "chars" | "linkChars" | "proseChars">) {
  section.start = Math.min(section.start, part.start);
  section.end = Math.max(section.end, part.end);
  section.chars += part.chars;
  section.linkChars += part.linkChars;
  section.proseChars += part.proseChars;
}

export function createOutline(content: PageContent): Outline {
  const root = createSection({ tag: "", hints: "" }, undefined);
  const sections = [root];
  for (const container of content.containers) sections.push(createSection(container, sections[container.parent + 1]));
  const blocks = content.blocks.map((block, index) =>
    measureBlock(block, index, sections[(block.container ?? -1) + 1] ?? root),
  );
  for (const { section, index, chars, linkRatio, proseChars } of blocks)
    extendSection(section, { start: index, end: index + 1, chars, linkChars: chars * linkRatio, proseChars });
  for (const section of sections.toReversed()) if (section.parent) extendSection(section.parent, section);
  return { blocks, sections, root };
}

export const containsBlock = ({ start, end }: Section, { index }: MeasuredBlock): boolean =>
  index >= start && index < end;

export const getLinkRatio = ({ chars, linkChars }: Section): number => linkChars / Math.max(1, chars);

/** Yields `section` itself, then its ancestors. */
export function* iterateAncestors(section: Section): Generator<Section> {
  for (let current: Section | undefined = section; current; current = current.parent) yield current;
}

/** The nearest section that is not an inline element. */
export const getEnclosingSection = ({ section }: MeasuredBlock): Section =>
  iterateAncestors(section).find(({ tag }) => !INLINE_TAG_PATTERN.test(tag)) ?? section;
