import { foldText } from "../../../src/text/index.ts";
import { getEnclosingSection, type MeasuredBlock, type Outline, type Section } from "./outline.ts";
import { getHintWords, inheritRegions, type Regions } from "./regions.ts";

const MIN_ARTICLE_CHARS = 200;
/** Scores are in characters of running text. */
const LINK_PENALTY = 12;
const MAX_REGION_PENALTY = 300;
const BODY_HINT_WEIGHT = 1.3;
const UNLIKELY_WEIGHT = 0.1;
const LIST_TAG_PATTERN = /^(?:ul|ol|dl|table|blockquote)$/;
/** A descendant replaces the best candidate if it keeps this fraction of the score. */
const NARROWING_SHARE = 0.85;
const BODY_HINT_PATTERN = /\b(?:article|entry|post|story|news|blog)\W*(?:body|content|text)\b/;
const MIN_HEADLINE_CHARS = 8;

/** The heading that repeats the document's title, else the first `h1` that is not a link to the home page. */
export function findHeadline({ blocks }: Outline, title: string): MeasuredBlock | undefined {
  const simplify = (text: string) => foldText(text).replace(/[^\p{L}\p{N}]+/gu, "");
  const simpleTitle = simplify(title);
  const headings = blocks.filter(({ block }) => block.type === "heading" && block.level <= 3);
  const isTopLevel = ({ block }: MeasuredBlock) => block.type === "heading" && block.level === 1;
  const matches = headings.filter(({ text }) => {
    const simpleText = simplify(text);
    return (
      simpleText.length >= Math.max(MIN_HEADLINE_CHARS, simpleTitle.length * 0.4) && simpleTitle.includes(simpleText)
    );
  });
  return (
    matches.find(isTopLevel) ??
    headings.find((heading) => isTopLevel(heading) && heading.linkRatio < 0.5 && heading.chars > 20) ??
    matches[0] ??
    headings.find((heading) => isTopLevel(heading) && heading.linkRatio < 0.5)
  );
}

function scoreBlock(measured: MeasuredBlock): number {
  const { block, chars, linkRatio, proseChars } = measured;
  if (proseChars > 0 || block.type === "image") return proseChars;
  if (block.type === "row" || block.type === "code") return (chars * (1 - linkRatio)) / 2;
  if (linkRatio > 0.5) return -(chars * linkRatio) / 2 - LINK_PENALTY;
  return block.type === "item" || getEnclosingSection(measured).tag === "p" ? chars / 2 : 0;
}

/** A region adds none of its own score to its ancestors. Captions and promotions are common inside an article. */
function scoreSections({ blocks, sections }: Outline, roots: Regions): Map<Section | undefined, number> {
  const scores = new Map<Section | undefined, number>();
  const addScore = (section: Section | undefined, score: number) =>
    scores.set(section, (scores.get(section) ?? 0) + score);
  for (const block of blocks) addScore(block.section, scoreBlock(block));
  for (const section of sections.toReversed()) {
    const region = roots.get(section)?.region;
    const penalty =
      region === "captions" || region === "promotions" ? 0 : Math.min(section.chars / 4, MAX_REGION_PENALTY);
    addScore(section.parent, region ? -penalty : (scores.get(section) ?? 0));
  }
  return scores;
}

/** The section in which running text most outweighs links and fragments. */
export function findArticleBody(outline: Outline, roots: Regions, headline: MeasuredBlock | undefined) {
  const scores = scoreSections(outline, roots);
  const getScore = (section: Section) => scores.get(section) ?? 0;
  const regions = inheritRegions(outline, roots, undefined);
  const proseBefore = [0];
  for (const block of outline.blocks)
    proseBefore.push((proseBefore.at(-1) ?? 0) + (regions.has(block.section) ? 0 : block.proseChars));
  const getRank = (section: Section) => {
    const region = regions.get(section);
    const hasBodyHint = BODY_HINT_PATTERN.test(getHintWords(section));
    let weight = hasBodyHint ? BODY_HINT_WEIGHT : 1;
    // A class such as `sidebar-layout` can also name a wrapper.
    if (region) weight *= region.isDeclared || region.region === "comments" ? UNLIKELY_WEIGHT : hasBodyHint ? 0.8 : 0.4;
    if (headline && section.end <= headline.index) weight *= UNLIKELY_WEIGHT;
    // The prose that lies between the headline and a candidate counts against it.
    const skippedChars = (proseBefore[section.start] ?? 0) - (proseBefore[headline?.index ?? section.start] ?? 0);
    return getScore(section) * weight - Math.max(0, skippedChars) / 2;
  };
  let [body, bestRank] = [outline.root, MIN_ARTICLE_CHARS];
  for (const section of outline.sections) {
    const rank = getScore(section) >= MIN_ARTICLE_CHARS ? getRank(section) : 0;
    if (rank >= bestRank) [body, bestRank] = [section, rank];
  }
  if (body === outline.root && bestRank === MIN_ARTICLE_CHARS) return undefined;
  const minScore = getScore(body) * NARROWING_SHARE;
  const findCore = ({ children }: Section) =>
    children.find(
      (child) =>
        getScore(child) >= minScore &&
        !roots.has(child) &&
        child.end - child.start > 1 &&
        !LIST_TAG_PATTERN.test(child.tag),
    );
  for (let core = findCore(body); core; core = findCore(body)) body = core;
  return body;
}
