import type { Observation } from "../../../src/core/index.ts";
import { truncateText } from "../../../src/text/index.ts";
import { collapseWhitespace, iterateAncestors } from "./flat-tree.ts";
import type { Snapshot } from "./snapshot.ts";

type Byline = Pick<Observation, "author" | "published">;

const MAX_FIELD_CHARS = 120;
const MAX_JSON_LD_CHARS = 500_000;
/** A visible byline is within this many lines of the page's headline. */
const [LINES_BEFORE_HEADLINE, LINES_AFTER_HEADLINE] = [3, 8];
const MAX_BYLINE_DEPTH = 3;

const WORK_TYPE_PATTERN = /Article|Posting|Report|Recipe|WebPage|QAPage|Question|HowTo|VideoObject/;
const AUTHOR_META_PATTERN =
  /^(?:author|(?:og:)?article:author|dc(?:terms)?\.creator|citation_author|parsely-author|byl)$/i;
const DATE_META_PATTERN =
  /^(?:(?:og:)?(?:article:)?published_time|date_?published|pub(?:lish)?[-_]?date|date|dc(?:terms)?\.(?:date(?:\.issued)?|issued|created)|citation_(?:publication_)?date|parsely-pub-date)$/i;
const AUTHOR_HINT_PATTERN = /author|byline/i;
const DATE_HINT_PATTERN = /(?<!up|vali|candi)date|publish|posted|timestamp/i;
const MODIFIED_HINT_PATTERN = /modified|updated/i;
const AUTHOR_PREFIX_PATTERN = /^(?:(?:written |posted )?by|von|par|por|โดย|bởi|tác giả)[:\s]\s*/i;

const bylinesBySnapshot = new WeakMap<Snapshot, Byline>();

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

function parseAuthor(value: unknown): string | undefined {
  const name = typeof value === "string" ? collapseWhitespace(value).replace(AUTHOR_PREFIX_PATTERN, "") : "";
  return /\p{L}/u.test(name) && !/^https?:/.test(name) ? truncateText(name, MAX_FIELD_CHARS) : undefined;
}

/** Content systems write year 1 or the Unix epoch for a missing date. */
const parseDate = (value: unknown): string | undefined =>
  typeof value === "string" &&
  /\p{Nd}/u.test(value) &&
  value.length <= MAX_FIELD_CHARS &&
  !/^(?:000|1970-01-01)/.test(value)
    ? collapseWhitespace(value)
    : undefined;

function listJsonLdNodes({ type, text }: HTMLScriptElement): Record<string, unknown>[] {
  if (type.toLowerCase() !== "application/ld+json" || text.length > MAX_JSON_LD_CHARS) return [];
  try {
    const roots = [JSON.parse(text.replace(/[\n\r\t]/g, " "))].flat().filter(isRecord);
    return roots.flatMap((root) => [root, root["@graph"], root.mainEntity].flat().filter(isRecord));
  } catch {
    // Invalid JSON-LD is common, and the other sources remain.
    return [];
  }
}

function readJsonLd(): Byline {
  const nodes = [...document.scripts].flatMap(listJsonLdNodes);
  const works = nodes.filter((node) => WORK_TYPE_PATTERN.test(`${node["@type"]}`));
  const getName = (author: unknown) =>
    isRecord(author)
      ? (author.name ?? nodes.find((node) => author["@id"] && node["@id"] === author["@id"])?.name)
      : author;
  const joinAuthors = ({ author }: Record<string, unknown>) =>
    parseAuthor([author].flat().map(getName).map(parseAuthor).filter(Boolean).join(", "));
  return {
    author: works.map(joinAuthors).find(Boolean),
    published: works.map((work) => parseDate(work.datePublished ?? work.uploadDate)).find(Boolean),
  };
}

function readMetaTags(headline: Element | undefined): Byline {
  const authors = new Set<string | undefined>();
  let published: string | undefined;
  for (const meta of document.getElementsByTagName("meta")) {
    const name = meta.getAttribute("property") ?? meta.getAttribute("name") ?? meta.getAttribute("itemprop") ?? "";
    const [isAuthor, isDate] = [AUTHOR_META_PATTERN.test(name), DATE_META_PATTERN.test(name)];
    if (!isAuthor && !isDate) continue;
    // Microdata may describe a review or a teaser instead of the page.
    if (meta.hasAttribute("itemprop") && meta.closest("[itemscope]")?.contains(headline ?? null) === false) continue;
    if (isAuthor) authors.add(parseAuthor(meta.content));
    else published ??= parseDate(meta.content);
  }
  return { author: parseAuthor([...authors].filter(Boolean).join(", ")), published };
}

const getHints = (element: Element) => ["class", "itemprop", "rel"].map((name) => element.getAttribute(name)).join();

function readVisibleByline(snapshot: Snapshot, headlineIndex: number, headline: Element): Byline {
  const { lines, lineOwners, lineDetails, headingLines } = snapshot;
  const byline: Byline = {};
  const nextHeadingIndex = headingLines.find((index) => index > headlineIndex + 1) ?? lines.length;
  const endIndex = Math.min(nextHeadingIndex, headlineIndex + 1 + LINES_AFTER_HEADLINE);
  const indexes = Array.from({ length: endIndex - headlineIndex - 1 }, (_, offset) => headlineIndex + 1 + offset);
  for (let offset = 1; offset <= LINES_BEFORE_HEADLINE; offset++) indexes.push(headlineIndex - offset);
  for (const index of indexes) {
    const [line, owner] = [lines[index], lineOwners[index]];
    if (!line || !owner || line.length > MAX_FIELD_CHARS * 2) continue;
    // The date of a teaser or list row is not the page's, nor is today's date in the masthead.
    const item = owner.closest(index < headlineIndex ? "article,main,header,nav" : "article,tr,nav,aside");
    if (item ? !item.contains(headline) : index < headlineIndex) continue;
    const marks = lineDetails[index]?.marks ?? [];
    const ancestors = iterateAncestors(owner)
      .take(MAX_BYLINE_DEPTH)
      .filter((element) => !element.contains(headline));
    const parts = [
      ...marks.map(({ element, start, end }) => ({ element, text: line.slice(start, end) })),
      ...ancestors.map((element) => ({
        element,
        text: element === owner && !owner.firstElementChild ? owner.textContent : line,
      })),
    ];
    const isByline = parts.some(({ element }) => AUTHOR_HINT_PATTERN.test(getHints(element)));
    for (const { element, text } of parts) {
      const hints = getHints(element);
      const isTime = element.localName === "time";
      if (MODIFIED_HINT_PATTERN.test(hints) && !/publish/i.test(hints)) continue;
      const isPublication = isByline || DATE_HINT_PATTERN.test(hints) || headline.closest("article,header") !== null;
      if (isTime && (isPublication || index <= headlineIndex + 2) && (isPublication || !owner.closest("li")))
        byline.published ??= parseDate(element.getAttribute("datetime") ?? text);
      else if (DATE_HINT_PATTERN.test(hints) && /\p{Nd}{4}/u.test(text) && text.length < MAX_FIELD_CHARS / 2)
        byline.published ??= parseDate(text);
      if (!isTime && AUTHOR_HINT_PATTERN.test(hints)) byline.author ??= parseAuthor(getLeadingName(text, marks));
    }
    if (
      AUTHOR_PREFIX_PATTERN.test(line) &&
      /^\S+ (?:by )?\p{Lu}\S* \p{Lu}/u.test(line) &&
      line.length < MAX_FIELD_CHARS / 2
    )
      byline.author ??= parseAuthor(getLeadingName(line, marks));
  }
  return byline;
}

/** The part of a byline before its date or first divider. */
function getLeadingName(text: string, marks: { type: string; start: number }[]): string {
  const dateStart = marks.find(({ type }) => type === "date")?.start;
  const name = (text.slice(0, dateStart).split(/ [|·•–—-] |, (?=\S*\s?\d)| on (?=\S*\s?\d)/)[0] ?? "").replace(
    /(?:[\s,|·•–—-]| on\b)+$/,
    "",
  );
  return /\d/.test(name) || /^by$/i.test(name) ? "" : name;
}

/** The author and publication date that the page states: in JSON-LD, in meta tags, or next to its headline. */
export function getByline(snapshot: Snapshot): Byline {
  const cached = bylinesBySnapshot.get(snapshot);
  if (cached) return cached;
  const { headingLines, lineOwners, firstMainLine } = snapshot;
  const isHeadline = (index: number) => index >= firstMainLine && lineOwners[index]?.closest("h1");
  const headlineIndex = headingLines.slice(0, 50).find(isHeadline) ?? -1;
  const headline = lineOwners[headlineIndex];
  const [structured, meta] = [readJsonLd(), readMetaTags(headline)];
  const visible = headline ? readVisibleByline(snapshot, headlineIndex, headline) : {};
  const byline = {
    author: structured.author ?? meta.author ?? visible.author,
    published: structured.published ?? meta.published ?? visible.published,
  };
  bylinesBySnapshot.set(snapshot, byline);
  return byline;
}
