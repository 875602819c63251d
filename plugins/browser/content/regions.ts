import { containsBlock, iterateAncestors, type MeasuredBlock, type Outline, type Section } from "./outline.ts";

/** The kinds of content around an article. Each value is the name by which a note reports its omission. */
export type Region =
  | "navigation"
  | "page header"
  | "footer"
  | "sidebar"
  | "dialog"
  | "comments"
  | "related links"
  | "promotions"
  | "captions"
  | "byline"
  | "form controls";

const REGIONS_BY_ROLE_OR_TAG = new Map<string, Region>([
  ["nav", "navigation"],
  ["navigation", "navigation"],
  ["banner", "page header"],
  ["contentinfo", "footer"],
  ["footer", "footer"],
  ["aside", "sidebar"],
  ["complementary", "sidebar"],
  ["dialog", "dialog"],
  ["alertdialog", "dialog"],
  ["figcaption", "captions"],
  ["button", "form controls"],
  ["label", "form controls"],
  ["select", "form controls"],
]);

const createWordPattern = (words: string) => new RegExp(`\\b(?:${words.trim().split(/\s+/).join("|")})\\b`);

/** Conventional words in ids and classes. They are English on sites in every language. */
const REGION_PATTERNS: [Region, RegExp][] = [
  ["comments", createWordPattern("comments? commentlist disqus respond replies")],
  ["navigation", createWordPattern("nav navbar navigation menu breadcrumbs? pagination pager skip toolbar")],
  ["footer", createWordPattern("footer copyright colophon")],
  ["sidebar", createWordPattern("sidebar rail")],
  ["dialog", createWordPattern("modal popup cookies? consent gdpr")],
  [
    "related links",
    createWordPattern(`related\\w* recommend\\w* recirc\\w* popular trending teasers? outbrain taboola tags
      (?:read|see).?(?:more|also|next) more.(?:stories|from|on|news) most.read`),
  ],
  [
    "promotions",
    createWordPattern(`ads? advert\\w* sponsor\\w* promo\\w* newsletters? subscri\\w+ sign.?up cta donat\\w+
      share\\w* sharing social addthis rating disclaimer disclosure`),
  ],
  ["captions", createWordPattern("\\w*caption\\w* credits? gallery slideshow carousel")],
  ["byline", createWordPattern("byline authors? bio meta metadata date timestamp postinfo")],
];
/** Classes that describe a page's state or taxonomy, such as `has-sidebar` and `category-social`. */
const DESCRIPTIVE_CLASS_PATTERN = /(?:^|\s)(?:has|with|no|is|tag|category|format|type)[-_]\S*/gi;
const MIN_MAIN_ARTICLE_CHARS = 300;

export const getHintWords = ({ hints }: Section): string =>
  hints
    .replace(DESCRIPTIVE_CLASS_PATTERN, " ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_\d]/g, " ")
    .toLowerCase();

export interface SectionRegion {
  region: Region;
  section: Section;
  /** A tag or role declares it, which is more reliable than a class name. */
  isDeclared: boolean;
  /** It is inside an `article` or the main landmark. */
  isInContent: boolean;
}

export type Regions = Map<Section | undefined, SectionRegion>;

/** An anchor such as `id="date-objects"`, or a token's class in code, says nothing about the layout. */
function isNamedAfterContent({ tag, hints, start }: Section, blocks: MeasuredBlock[]): boolean {
  const type = blocks[start]?.block.type;
  if (type === "code" || /^(?:dt|dd|code|tr|td)$/.test(tag)) return true;
  return type === "heading" && /^(?:section|h\d)$/.test(tag) && !hints.includes(" ") && hints !== "comments";
}

/** The sections whose own markup makes them a region. A section that contains the headline is never one. */
export function findRegionRoots({ sections, blocks }: Outline, headline: MeasuredBlock | undefined): Regions {
  const mainArticle =
    headline &&
    iterateAncestors(headline.section).find(
      ({ tag, proseChars }) => tag === "article" && proseChars > MIN_MAIN_ARTICLE_CHARS,
    );
  const roots: Regions = new Map();
  const contentSections = new Set<Section | undefined>();
  const regionsByHints = new Map<string, Region | undefined>();
  const classifyByHints = (section: Section) => {
    if (!regionsByHints.has(section.hints)) {
      const words = getHintWords(section);
      regionsByHints.set(section.hints, REGION_PATTERNS.find(([, pattern]) => pattern.test(words))?.[0]);
    }
    return regionsByHints.get(section.hints);
  };
  for (const section of sections) {
    const { parent, tag, role } = section;
    const isInContent = contentSections.has(parent);
    if (isInContent || tag === "article" || tag === "main" || role === "main") contentSections.add(section);
    if (/^(?:html|body|main)$/.test(tag) || role === "main" || (headline && containsBlock(section, headline))) continue;
    const declared = tag === "header" && !isInContent ? "page header" : REGIONS_BY_ROLE_OR_TAG.get(role ?? tag);
    const isOtherArticle =
      tag === "article" && mainArticle && (section.start >= mainArticle.end || section.end <= mainArticle.start);
    const region =
      declared ??
      (isNamedAfterContent(section, blocks) ? undefined : classifyByHints(section)) ??
      (isOtherArticle ? "related links" : undefined);
    if (region) roots.set(section, { region, section, isDeclared: declared !== undefined, isInContent });
  }
  return roots;
}

/** Maps each section to its outermost region, preferring a declared one. The ancestors of `content` are in none. */
export function inheritRegions({ sections }: Outline, roots: Regions, content: Section | undefined): Regions {
  const regions: Regions = new Map();
  const wrappers = new Set(content && iterateAncestors(content));
  for (const section of sections) {
    const [inherited, own] = [regions.get(section.parent), roots.get(section)];
    const region = own?.isDeclared && !inherited?.isDeclared ? own : (inherited ?? own);
    if (region && !wrappers.has(section)) regions.set(section, region);
  }
  return regions;
}
