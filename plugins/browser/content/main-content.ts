import type { ContentBlock, PageContent, PageMetadata } from "../../../src/core/index.ts";
import { foldText } from "../../../src/text/index.ts";
import { findArticleBody, findHeadline } from "./article.ts";
import { selectArticleText } from "./article-text.ts";
import {
  containsBlock,
  createOutline,
  getLinkRatio,
  type MeasuredBlock,
  type Outline,
  type Section,
} from "./outline.ts";
import { hasPriceMarkup, isPriceLine } from "./prices.ts";
import { findRegionRoots, inheritRegions, type Regions } from "./regions.ts";
import { isPartOfThread } from "./threads.ts";

/** A price within this many blocks of the headline is the page's subject. */
const MAX_OFFER_DISTANCE = 15;
/** A byline may follow the start of the body by this many blocks. */
const MAX_BYLINE_DISTANCE = 3;
const MAX_OFFER_CHARS = 30;
/** An article holds at least this fraction of the text that is in no region. */
const MIN_ARTICLE_SHARE = 0.5;

export interface MainContent {
  blocks: ContentBlock[];
  /** The number of omitted characters, by the name of their region. */
  omittedChars: Map<string, number>;
}

interface PageLayout {
  outline: Outline;
  regions: Regions;
  headline: MeasuredBlock | undefined;
}

const countChars = (blocks: Iterable<MeasuredBlock>) =>
  Iterator.from(blocks).reduce((sum, { chars }) => sum + chars, 0);

/** Nothing shows that an undated page is an article, so its links, key facts and replies may be what it is read for. */
function selectUndatedText({ outline, regions, headline }: PageLayout, body: Section): MeasuredBlock[] {
  const start = Math.min(headline?.index ?? body.start, body.start);
  return outline.blocks.filter((block) => {
    const { region, section, isDeclared } = regions.get(block.section) ?? {};
    if (region === "comments") return true;
    if (block.index < start || block.index >= body.end) return !region && isPriceLine(block);
    if (!section) return containsBlock(body, block) || block.linkRatio < 0.5;
    return getLinkRatio(section) < 0.5 && (!isDeclared || region === "sidebar" || region === "captions");
  });
}

/** Whether an omitted block is the price of what the page offers. */
function isOffer(block: MeasuredBlock, { regions, headline }: PageLayout, body: Section, isDated: boolean): boolean {
  if (!isPriceLine(block)) return false;
  if (isDated)
    return hasPriceMarkup(block) && Math.abs(block.index - (headline?.index ?? body.start)) <= MAX_OFFER_DISTANCE;
  const region = regions.get(block.section)?.region;
  return (
    (hasPriceMarkup(block) || block.chars <= MAX_OFFER_CHARS) &&
    region !== "related links" &&
    region !== "navigation" &&
    region !== "footer"
  );
}

/** Undefined if the page is a thread, an offer or a listing, of which `body` is only a part. */
function selectArticle(layout: PageLayout, body: Section, page: PageMetadata): Set<MeasuredBlock> | undefined {
  const { outline, regions, headline } = layout;
  const isDated = page.published !== undefined;
  if (isPartOfThread(outline, body, regions)) return undefined;
  if (outline.blocks.some((block) => !containsBlock(body, block) && isOffer(block, layout, body, isDated)))
    return undefined;
  const kept = new Set(isDated ? selectArticleText(outline, body, regions) : selectUndatedText(layout, body));
  // A dated page has declared itself, so only the text of its own body is compared.
  const candidates = outline.blocks.filter(
    (block) =>
      !regions.has(block.section) && (isDated ? containsBlock(body, block) : block.index >= (headline?.index ?? 0)),
  );
  const hasByline = page.author !== undefined && isDated;
  if (kept.size === 0 || countChars(kept) < countChars(candidates) * MIN_ARTICLE_SHARE) return undefined;
  for (const block of outline.blocks.slice(headline?.index ?? body.start, body.start + MAX_BYLINE_DISTANCE)) {
    const region = regions.get(block.section)?.region;
    if (region ? region === "byline" && !hasByline : block.block.type === "row") kept.add(block);
  }
  // The reply's own fields already hold the title, author and date of a dated article.
  if (headline && isDated && foldText(page.title).includes(foldText(headline.text))) kept.delete(headline);
  else if (headline) kept.add(headline);
  return kept;
}

/** Keeps everything but the site's own frame. */
function selectOutsideSiteFrame({ outline, regions }: PageLayout) {
  const isKept = (block: MeasuredBlock) => {
    const { region, section, isDeclared, isInContent } = regions.get(block.section) ?? {};
    if (!section || isPriceLine(block)) return true;
    if (region === "navigation") return !isDeclared && getLinkRatio(section) < 0.7;
    if (region === "footer" && !isDeclared && !isInContent) return getLinkRatio(section) < 0.7;
    if (isInContent || !isDeclared) return true;
    return region === "sidebar" ? getLinkRatio(section) < 0.5 : region !== "page header" && region !== "footer";
  };
  const kept = outline.blocks.filter(isKept);
  return new Set(kept.some(({ text }) => text) ? kept : outline.blocks);
}

export function selectMainContent(content: PageContent, page: PageMetadata): MainContent {
  const outline = createOutline(content);
  const headline = findHeadline(outline, page.title);
  const roots = findRegionRoots(outline, headline);
  const body = findArticleBody(outline, roots, headline);
  const regions = inheritRegions(outline, roots, body);
  const layout = { outline, regions, headline };
  const kept = (body && selectArticle(layout, body, page)) ?? selectOutsideSiteFrame(layout);
  const blocks: ContentBlock[] = [];
  const omittedChars = new Map<string, number>();
  for (const block of outline.blocks) {
    const name = regions.get(block.section)?.region ?? "other text";
    if (kept.has(block)) blocks.push(block.block);
    else if (block.text && block !== headline)
      omittedChars.set(name, (omittedChars.get(name) ?? 0) + block.text.length);
  }
  return { blocks, omittedChars };
}
