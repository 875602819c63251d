/** The author and the date of a record. Each is the page's own text. */
import { createContainsPattern, splitIdentifier } from "../../../src/text/index.ts";
import type { MeasuredBlock } from "../../browser/index.ts";
import { findDateText } from "./dates.ts";
import { listInlineTexts, listLinks, listMarks, type PlacedSpan } from "./list-page.ts";

const MAX_AUTHOR_CHARS = 60;
const MAX_DATE_CHARS = 60;
const MAX_METADATA_CHARS = 160;
/** A line with fewer characters besides its date is not a sentence about that date. */
const MAX_DATE_LABEL_CHARS = 24;
const NAME_HINT_PATTERN = /\b(?:user ?name|(?:author|display|poster|member|screen|nick) ?name|nickname|fn)\b/;
const AUTHOR_HINT_PATTERN =
  /\b(?:author|byline|poster|creator|hnuser|commenter|reviewer|sender)\b|(?:^| )(?:user|by|who)$/;
const PROFILE_URL_PATTERN =
  /\/(?:users?|u|members?|profiles?|authors?|people)(?:[/?]|\.php|list\.php)|\/@[^/]+\/?$|[?&;](?:action=profile|showuser=)/i;
const BY_SOURCE = "(?:(?:posted|written|submitted) )?(?:by|โดย|(?:đăng )?bởi|author:|ผู้เขียน|tác giả):?";
const BY_PREFIX_PATTERN = new RegExp(`^${BY_SOURCE} +`, "i");
const BY_SUFFIX_PATTERN = new RegExp(`(?:^|\\s)${BY_SOURCE}\\s*$`, "i");
const DATE_HINT_PATTERN = /\b(?:date|time|timestamp|published|posted|created|age|ago|postdate)\b/;
const OTHER_DATE_PATTERN = createContainsPattern(
  "join(?:ed| date)?|registered|member since|last (?:seen|active|visit|edit(?:ed)?)|registriert|anmeldungsdatum|(?:dabei|mitglied) seit|inscrit",
  "สมัครเมื่อ|เป็นสมาชิก",
  "tham gia",
);

const wordsByElement = new WeakMap<object, string>();

export const hasHint = (pattern: RegExp, element: { hints: string }): boolean =>
  pattern.test(wordsByElement.getOrInsertComputed(element, () => splitIdentifier(element.hints)));

function findDateInLine(block: MeasuredBlock): string | undefined {
  for (const { text } of [...listLinks(block), ...listInlineTexts(block)]) {
    const date = text.length <= MAX_METADATA_CHARS && findDateText(text);
    if (!date) continue;
    const isByline =
      /[·•|»]|^(?:by|posted|โดย|โพสต์|đăng)/i.test(text) || (block.linkRatio > 0 && block.linkRatio < 0.8);
    if (isByline || text.length - date.length < MAX_DATE_LABEL_CHARS) return date;
  }
  return undefined;
}

/** `value` is the machine-readable form, if the page has one. */
export function findDate(
  allBlocks: MeasuredBlock[],
  spans: PlacedSpan[],
): { text: string; value?: string } | undefined {
  const isOtherDate = (text = "") => OTHER_DATE_PATTERN.test(text.slice(0, MAX_METADATA_CHARS));
  const isLabel = (block?: MeasuredBlock) =>
    block && block.chars < MAX_DATE_LABEL_CHARS && !/\d/.test(block.text) && isOtherDate(block.text);
  const blocks = allBlocks.filter(
    (block, index) => !block.block.quoteDepth && !isOtherDate(block.text) && !isLabel(allBlocks[index - 1]),
  );
  const mark = blocks.flatMap((block) => listMarks(block, "date")).find(({ text }) => text);
  if (mark) return mark;
  for (const { text: spanText, value, hints } of spans) {
    const hasMachineValue = /^\d{4}-\d\d-\d\dT/.test(value ?? "") && spanText.length <= MAX_DATE_CHARS;
    const isDate = hasHint(DATE_HINT_PATTERN, { hints }) || (value && findDateText(value));
    const text = (isDate && findDateText(spanText)) || (hasMachineValue && spanText);
    if (text && blocks.some((block) => block.text.includes(text))) return { text, value };
  }
  const text = blocks
    .values()
    .filter(({ block }) => block.type !== "heading")
    .map(findDateInLine)
    .find(Boolean);
  return text ? { text } : undefined;
}

export function findAuthor(blocks: MeasuredBlock[], spans: PlacedSpan[]): string | undefined {
  const isName = (text: string) => text.length <= MAX_AUTHOR_CHARS && /\p{L}/u.test(text) && !findDateText(text);
  // An avatar may show the name's initial.
  const names = spans
    .filter(({ text }) => isName(text))
    .sort((a, b) => Number(b.text.length > 1) - Number(a.text.length > 1));
  const links = blocks.flatMap(listLinks).filter(({ text }) => text.length > 1 && isName(text));
  const followsBy = ({ block, text }: (typeof links)[number]) =>
    block.text.length <= MAX_METADATA_CHARS &&
    BY_SUFFIX_PATTERN.test(
      block.text.slice(0, block.text.indexOf(text)) || (blocks[blocks.indexOf(block) - 1]?.text ?? ""),
    );
  const link = links.find(({ url }) => PROFILE_URL_PATTERN.test(url)) ?? links.find(followsBy);
  const authorSpans = names.filter((span) => hasHint(AUTHOR_HINT_PATTERN, span));
  const authorSpan =
    authorSpans.findLast(({ text }) => authorSpans[0]?.text.includes(text) && text.length > 1) ?? authorSpans[0];
  const byline = blocks
    .filter(({ text }) => text.length <= MAX_METADATA_CHARS && BY_PREFIX_PATTERN.test(text))
    .map(({ text }) => ({ text: text.split(/ [·•|»–-] | on |,/)[0] ?? "" }))
    .find(({ text }) => isName(text));
  const author =
    names.find((span) => hasHint(NAME_HINT_PATTERN, span)) ??
    (link && (!authorSpan || authorSpan.text.includes(link.text)) ? link : authorSpan) ??
    byline;
  return author?.text.replace(BY_PREFIX_PATTERN, "");
}
