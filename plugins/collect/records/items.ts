/** The text, title and link of a record. Each value is the page's own text. */
import { removeFragment } from "../../../src/util/index.ts";
import { iterateAncestors, type MeasuredBlock, type Section } from "../../browser/index.ts";
import { findAuthor, findDate, hasHint } from "./byline.ts";
import {
  getLineText,
  type Link,
  type ListPage,
  listInlineTexts,
  listLinks,
  type PlacedSpan,
  type RecordRange,
} from "./list-page.ts";

const MAX_ACTION_CHARS = 32;
const MAX_ACTION_LINE_CHARS = 160;
const MAX_LEADING_BLOCKS = 4;
const TITLE_HINT_PATTERN = /\b(?:title|titleline|headline|subject|(?:product|item) name)\b/;
/** The parts of a post that describe its author, or repeat under each of the author's posts. */
const PROFILE_HINT_PATTERN =
  /\b(?:signature|sig|postprofile|(?:user|author|member|poster) ?(?:info|details|stats|extras|profile|panel|pane))\b/;
const REPLIES_HINT_PATTERN = /\b(?:comments|replies|comment list)\b/;

export interface Item {
  text: string;
  title?: string;
  url?: string;
  author?: string;
  published?: string;
  /** The machine-readable form of `published`, if the page has one. */
  publishedValue?: string;
}

/** What most records of a list have, and which therefore says nothing about one of them. */
export interface Boilerplate {
  /** Such as "Reply". */
  actionLabels: Set<string>;
  urls: Set<string>;
}

export function findBoilerplate(page: ListPage, records: RecordRange[]): Boilerplate {
  const findCommon = (listValues: (range: RecordRange) => string[]) => {
    const groups = Map.groupBy(
      records.flatMap((range) => [...new Set(listValues(range))]),
      (value) => value,
    );
    return new Set(
      [...groups].flatMap(([value, { length }]) => (length >= Math.max(2, records.length * 0.8) ? value : [])),
    );
  };
  const listActionLabels = (range: RecordRange) =>
    page
      .listControls(range)
      .filter(
        ({ role, href, name }) =>
          (role === "button" || !href || /[#?]/.test(href)) && name.length <= MAX_ACTION_CHARS && !/\d/.test(name),
      )
      .map(({ name }) => name);
  return {
    actionLabels: findCommon(listActionLabels),
    urls: findCommon((range) =>
      page
        .listBlocks(range)
        .flatMap(listLinks)
        .map(({ url }) => url),
    ),
  };
}

/** Whether `section` is in a part of `record` whose markup matches `pattern`. */
const isInPart = (section: Section, record: Section, pattern: RegExp) =>
  iterateAncestors(section).some(
    (part) => part.hints && part.start >= record.start && part.chars < record.chars && hasHint(pattern, part),
  );

function findTitle(blocks: MeasuredBlock[], spans: PlacedSpan[], links: Link[], isMetadata: (text: string) => boolean) {
  // A heading that names the author may be followed by badges in the same element.
  const headings = blocks.slice(0, MAX_LEADING_BLOCKS * 2).filter(({ block }) => block.type === "heading");
  const heading =
    headings.slice(0, 1).find(({ text }) => !isMetadata(text)) ??
    headings.find(({ linkRatio, text }) => linkRatio > 0.5 && !isMetadata(text));
  if (heading) {
    const [link] = links.filter(({ block }) => block === heading).sort((a, b) => b.text.length - a.text.length);
    return { text: link && link.text.length * 2 > heading.text.length ? link.text : heading.text, link };
  }
  const titleSpans = spans.filter(
    (span) => hasHint(TITLE_HINT_PATTERN, span) && !/user|member|rank/i.test(span.hints) && !isMetadata(span.text),
  );
  const spanLink = links.find(({ text }) =>
    titleSpans.some((span) => span.text.includes(text) && text.length * 2 > span.text.length),
  );
  // A link inside running text is not a title.
  const isLead = ({ block, text }: Link) =>
    blocks.indexOf(block) < MAX_LEADING_BLOCKS &&
    /\p{L}./u.test(text) &&
    !isMetadata(text) &&
    listInlineTexts(block).some((part) => part.text.replace(/^\d+\. /, "").startsWith(text));
  const link = spanLink ?? (titleSpans[0] ? undefined : links.find(isLead));
  const text = link?.text ?? titleSpans[0]?.text;
  return text ? { text, link } : undefined;
}

function findPermalink(links: Link[], dateText: string | undefined, pageUrl: string): Link | undefined {
  const isAnchor = ({ text, url }: Link) =>
    /^(?:#\d+|permalink)$/i.test(text) || (/#.*\d$/.test(url) && removeFragment(url) === removeFragment(pageUrl));
  // A card's only destination, such as its "Details" link.
  const hasOneDestination = new Set(links.map(({ url }) => url)).size === 1;
  return (
    links.find(({ text }) => dateText && (text.includes(dateText) || dateText.includes(text))) ??
    links.find(isAnchor) ??
    links.find(({ block }) => hasOneDestination && (block.linkRatio > 0.5 || block.block.type === "row"))
  );
}

export function readItem(page: ListPage, range: RecordRange, { actionLabels, urls }: Boilerplate): Item {
  const allBlocks = page.listBlocks(range);
  const isOwn = ({ section }: { section: Section }) =>
    !isInPart(section, range.section, REPLIES_HINT_PATTERN) || section.start === range.start;
  const [ownBlocks, spans] = [allBlocks.filter(isOwn), page.listSpans(range).filter(isOwn)];
  const date = findDate(ownBlocks, spans);
  const author = findAuthor(ownBlocks, spans);
  const labels = page
    .listControls(range)
    .flatMap(({ name }) => (actionLabels.has(name) && name !== author ? name : []));
  const isActionLine = ({ text }: MeasuredBlock) =>
    labels.length > 0 &&
    text.length < MAX_ACTION_LINE_CHARS &&
    !/[\p{L}\p{N}]/u.test(labels.reduce((rest, label) => rest.replace(label, ""), text));
  const blocks = allBlocks.filter(
    (block) => !isActionLine(block) && !(author && isInPart(block.section, range.section, PROFILE_HINT_PATTERN)),
  );
  const allLinks = ownBlocks.flatMap(listLinks).filter(({ text }) => text !== author);
  const links = allLinks.some(({ url }) => !urls.has(url)) ? allLinks.filter(({ url }) => !urls.has(url)) : allLinks;
  const isMetadata = (text: string) =>
    actionLabels.has(text) ||
    text === author ||
    (date !== undefined &&
      text.includes(date.text) &&
      text.length < date.text.length + MAX_ACTION_CHARS / 2 + (author?.length ?? 0));
  const title = findTitle(
    blocks,
    spans,
    links.filter(({ block }) => blocks.includes(block)),
    isMetadata,
  );
  return {
    text: (blocks.length > 0 ? blocks : allBlocks).map(getLineText).join("\n"),
    title: title?.text,
    url: (title?.link ?? findPermalink(links, date?.text, page.url))?.url,
    author,
    published: date?.text,
    publishedValue: date?.value,
  };
}
