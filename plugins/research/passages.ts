/** Ranks the passages of all pages together, so that their scores are comparable. */
import type { ContentBlock } from "../../src/core/index.ts";
import {
  createBlockOutline,
  createContainsPattern,
  getBlockText,
  listKeywordRuns,
  normalizeText,
  type Passage,
  rankPassages,
  scoreLines,
} from "../../src/text/index.ts";
import { getLinkRatio } from "./links.ts";
import { listNames } from "./queries.ts";
import type { SourcePage } from "./source-page.ts";

const MAX_PASSAGES_PER_PAGE = 4;
const MAX_RANKED_PER_PAGE = 200;
/** A page that has none of the names in a question is probably about something else. */
const UNNAMED_WEIGHT = 0.6;
const INDIRECT_WEIGHT = 0.85;
const BOILERPLATE_WEIGHT = 0.6;
const MAX_POINTER_CHARS = 200;
const LINK_LINE_RATIO = 0.7;
const PDF_PAGE_HEADING = /^Page (\d+) of \d+$/;
const QUANTITY_QUESTION = createContainsPattern(
  "how (?:many|much|long|old|far|tall|high|big|large)|^when|what (?:year|time|date|percent\\w*)|price|costs?",
  "กี่|เท่าไ|เท่าใด|เมื่อไ|เมื่อใด|ปีใด|ปีไหน|ราคา",
  "bao (?:nhiêu|lâu|giờ)|mấy|khi nào|năm nào",
  "多少|什么时候|价格",
);

export interface RankedPassage {
  source: SourcePage;
  text: string;
  heading?: string;
  tableHeader?: string;
  /** In a PDF. */
  pageNumber?: number;
  /** The question or query that it matches best. */
  query: string;
  score: number;
  coverage: number;
  /** It may only refer to the answer: it is a teaser for a link, or it lacks the number that was asked for. */
  isIndirect: boolean;
}

/** A query adds to the question only if it has other words, as a translation does. */
export function listRankingQueries(question: string, queries: string[] = []): string[] {
  const listWords = (text: string) => new Set(listKeywordRuns(normalizeText(text)).flat());
  const questionWords = listWords(question);
  return [question, ...queries.filter((query) => !listWords(query).isSubsetOf(questionWords))];
}

interface Entry {
  source: SourcePage;
  block: ContentBlock;
  isTitle: boolean;
}

const isLinkLine = (block: ContentBlock) => block.type !== "row" && getLinkRatio(block) > LINK_LINE_RATIO;
const hasLink = (block: ContentBlock) => block.type !== "row" && getLinkRatio(block) > 0;

/** Returns nothing for a passage that is only headings or a menu. */
function describePassage(entries: Entry[], lines: string[], passage: Passage) {
  const { start, end, headingIndexes, tableHeaderIndex, coverage } = passage;
  const lead = entries[start];
  const range = entries.slice(start, end).filter(({ source }) => source === lead?.source);
  const bodyOffset = range.findIndex(({ block }) => block.type !== "heading");
  const blocks = range.slice(bodyOffset).map(({ block }) => block);
  // The last line of an article does not continue in the footer.
  const footerOffset = blocks.findIndex(
    ({ isBoilerplate }, index) => isBoilerplate && index > 0 && !blocks[0]?.isBoilerplate,
  );
  const body = footerOffset < 0 ? blocks : blocks.slice(0, footerOffset);
  if (!lead || !body[0] || bodyOffset < 0) return undefined;
  const isBoilerplate = body.every((block) => block.isBoilerplate);
  const isMenu = isBoilerplate ? lead.isTitle || body.some(isLinkLine) : bodyOffset === 0 && body.every(isLinkLine);
  if (isMenu) return undefined;
  const { source } = lead;
  const text = body.map(getBlockText).join("\n");
  const term = source.terms.get(body[0]);
  const headings = [...headingIndexes.map((index) => entries[index]), ...range.slice(0, bodyOffset)]
    .flatMap((entry) => (!entry || entry.isTitle ? [] : entry.block))
    .concat(term ?? [])
    .map(getBlockText);
  const pageNumber = source.page.contentType && headings.map((line) => PDF_PAGE_HEADING.exec(line)?.[1]).find(Boolean);
  return {
    source,
    text,
    heading: headings.at(-1)?.replace(/\s*[¶§]$/, ""),
    tableHeader: lines[tableHeaderIndex],
    pageNumber: pageNumber ? Number(pageNumber) : undefined,
    score: passage.score * (0.5 + coverage) * (isBoilerplate ? BOILERPLATE_WEIGHT : 1),
    coverage,
    isIndirect:
      isLinkLine(lead.block) || body.every(isLinkLine) || (text.length < MAX_POINTER_CHARS && body.some(hasLink)),
  };
}

/** Each page's title is the outermost heading of its blocks. */
function joinSources(sources: SourcePage[]) {
  const entries = sources.flatMap((source) => {
    const title: ContentBlock = { type: "heading", level: 0, text: source.page.title || source.page.url };
    return [title, ...source.blocks].map((block): Entry => ({ source, block, isTitle: block === title }));
  });
  const indexesByBlock = new Map(entries.map(({ block }, index) => [block, index]));
  const getIndex = (block: ContentBlock) => indexesByBlock.get(block) ?? -1;
  const termIndexes = new Map(
    sources.flatMap(({ terms }) => [...terms]).map(([block, term]) => [getIndex(block), getIndex(term)]),
  );
  return { entries, outline: { ...createBlockOutline(entries.map(({ block }) => block)), termIndexes } };
}

/** Best first. `queries` starts with the question. */
export function rankSourcePassages(sources: SourcePage[], queries: string[]): RankedPassage[] {
  const { entries, outline } = joinSources(sources);
  const needsNumber = QUANTITY_QUESTION.test(normalizeText(queries[0] ?? ""));
  const passages = queries.flatMap((query) => {
    const ranked = rankPassages(query, outline, MAX_RANKED_PER_PAGE * sources.length);
    // The best passages of two queries compare by their coverage, since a longer query has higher scores.
    const weight = Math.max(0.05, ranked[0]?.coverage ?? 0) / (ranked[0]?.score ?? 1);
    const names = listNames(query).join(" ");
    const { scores: nameScores } = scoreLines(names, outline.lines);
    const namingSources = new Set(entries.filter((_, index) => nameScores[index]).map(({ source }) => source));
    return ranked
      .flatMap((passage) => describePassage(entries, outline.lines, passage) ?? [])
      .map((passage): RankedPassage => {
        const isIndirect = passage.isIndirect || (needsNumber && !/\p{N}/u.test(passage.text));
        const nameWeight = !names || namingSources.has(passage.source) ? 1 : UNNAMED_WEIGHT;
        const score = passage.score * weight * nameWeight * (isIndirect ? INDIRECT_WEIGHT : 1);
        return { ...passage, query, isIndirect, score, coverage: passage.coverage * nameWeight };
      });
  });
  const keptBySource = new Map<SourcePage, RankedPassage[]>();
  return passages
    .sort((a, b) => b.score - a.score)
    .filter((passage) => {
      const kept = keptBySource.getOrInsert(passage.source, []);
      const overlaps = ({ text }: RankedPassage) => text.includes(passage.text) || passage.text.includes(text);
      return kept.length < MAX_PASSAGES_PER_PAGE && !kept.some(overlaps) && kept.push(passage);
    });
}
