import {
  getEnclosingSection,
  getLinkRatio,
  iterateAncestors,
  type MeasuredBlock,
  type Outline,
  type Section,
} from "./outline.ts";
import { isPriceLine } from "./prices.ts";
import type { Regions } from "./regions.ts";

const MAX_LINK_RATIO = 0.75;
const MAX_LABEL_CHARS = 40;
const MAX_TEASER_BLOCKS = 4;
const MAX_TEASER_CHARS = 300;
const MAX_FIGURE_DEPTH = 4;
/** Thai has no full stop. */
const SENTENCE_END_PATTERN = /[.!?…:。！？।\u0e00-\u0eff]["'”’»)\]]*$/;

const isStructured = ({ block }: MeasuredBlock) =>
  block.type === "row" || block.type === "code" || Boolean(block.quoteDepth);

/** The fraction of a paragraph that is in italics or bold. */
function getEmphasisRatio({ block, text }: MeasuredBlock, types: string[]): number {
  const marks = block.type === "paragraph" ? (block.marks ?? []) : [];
  return marks.reduce((sum, { type, start, end }) => (types.includes(type) ? sum + end - start : sum), 0) / text.length;
}

function isCaption(measured: MeasuredBlock, previous: MeasuredBlock | undefined): boolean {
  if (
    iterateAncestors(measured.section)
      .take(MAX_FIGURE_DEPTH)
      .some(({ tag }) => tag === "figure")
  )
    return true;
  return previous?.block.type === "image" && measured.chars < 200 && getEmphasisRatio(measured, ["emphasis"]) > 0.9;
}

/** A link on its own line, or after a label such as "Read more:". */
function isStandaloneLink(measured: MeasuredBlock): boolean {
  const { text, linkRatio, proseChars, block } = measured;
  if (block.type === "item") return linkRatio > MAX_LINK_RATIO && proseChars === 0 && !/\p{Sc} ?\d/u.test(text);
  const isLabeled = linkRatio > 0.5 && /^[^:.]{3,25}:/.test(text);
  return (
    isLabeled ||
    (linkRatio > MAX_LINK_RATIO && proseChars === 0 && !(getEnclosingSection(measured).tag === "p" && /\.$/.test(text)))
  );
}

/** Boxes of links, and cards with a linked title, advertise other pages. */
function findTeasers(body: Section, blocks: MeasuredBlock[]): Section[] {
  return body.children.flatMap((section) => {
    const leadingBlocks = blocks.slice(section.start, Math.min(section.end, section.start + MAX_TEASER_BLOCKS));
    const title = leadingBlocks.find(({ block }) => block.type === "heading" || section.tag === "article");
    const isBox = section.end - section.start > 1 && /^(?:div|article|section|a)$/.test(section.tag);
    const hasLinkedTitle = (title?.linkRatio ?? 0) > 0.9 && section.chars < MAX_TEASER_CHARS;
    const isTeaser =
      isBox && section.proseChars < body.proseChars * 0.3 && (hasLinkedTitle || getLinkRatio(section) > 0.5);
    return isTeaser ? section : findTeasers(section, blocks);
  });
}

/** Whether a block can be the first or last of an article's text. */
function canBoundText(measured: MeasuredBlock): boolean {
  const { block, proseChars, text, linkRatio } = measured;
  if (isStructured(measured)) return true;
  if (block.type === "item") return linkRatio < 0.25;
  return (
    proseChars > 0 ||
    (block.type === "paragraph" &&
      getEnclosingSection(measured).tag === "p" &&
      SENTENCE_END_PATTERN.test(text) &&
      !text.endsWith(":"))
  );
}

/** The index after the last block of the text. A closing list of links and an emphasized call to action are cut. */
function findTextEnd(blocks: MeasuredBlock[]): number {
  const isLinkedItem = ({ block, section, chars }: MeasuredBlock) =>
    block.type === "item" &&
    chars < 200 &&
    getLinkRatio(iterateAncestors(section).find(({ tag }) => tag === "ul") ?? section) > 0.3;
  const isCallToAction = (block: MeasuredBlock) =>
    block.linkRatio > 0 && getEmphasisRatio(block, ["emphasis", "strong"]) > 0.7;
  return (
    blocks.findLastIndex(
      (block) => canBoundText(block) && !isLinkedItem(block) && (!isCallToAction(block) || isStructured(block)),
    ) + 1
  );
}

/** The blocks of `body` that belong to the article's text. */
export function selectArticleText({ blocks }: Outline, body: Section, regions: Regions): MeasuredBlock[] {
  const teaserBlocks = new Set(findTeasers(body, blocks).flatMap(({ start, end }) => blocks.slice(start, end)));
  const kept = blocks.slice(body.start, body.end).filter((measured) => {
    const { block, section, index } = measured;
    const region = regions.get(section)?.region;
    if (region && (block.type === "row" || block.type === "code")) return !regions.get(section)?.isDeclared;
    if (region) return block.type === "image" && region === "captions";
    if (isStructured(measured) || isPriceLine(measured)) return true;
    if (teaserBlocks.has(measured)) return false;
    if (block.type === "image" || block.type === "heading") return true;
    // The label of an advertisement or widget.
    if (
      measured.chars < MAX_LABEL_CHARS &&
      section.tag === "div" &&
      section.chars === measured.chars &&
      !/\d/.test(measured.text)
    )
      return false;
    return !isCaption(measured, blocks[index - 1]) && !isStandaloneLink(measured);
  });
  const first = kept.findIndex(canBoundText);
  const isLead = (measured: MeasuredBlock) =>
    measured.block.type === "heading" || measured.block.type === "image" || getEnclosingSection(measured).tag === "p";
  return kept.slice(0, findTextEnd(kept)).filter((measured, index) => index >= first || isLead(measured));
}
