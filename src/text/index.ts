export { addHeadingPaths, getBlockText, joinCells, renderText, splitCodeBlocks } from "./blocks.ts";
export { scoreLines } from "./bm25.ts";
export { extractSearchSubject, GoalText, QUOTE_PLACEHOLDER, SEARCH_VERBS } from "./clause-splitter.ts";
export { findExcerptRange } from "./excerpts.ts";
export { renderMarkdown } from "./markdown.ts";
export {
  AMBIGUOUS_BREAK,
  foldText,
  listSpacingVariants,
  normalizeCharacters,
  normalizeText,
  removeAccents,
  UNSPACED_SCRIPT,
} from "./normalization.ts";
export { findNumbers, parseSingleNumber } from "./numbers.ts";
export {
  createBlockOutline,
  createMarkdownOutline,
  findPassages,
  type Passage,
  rankPassages,
  summarizePassages,
  type TextOutline,
} from "./passages.ts";
export {
  addUnaccentedVariants,
  createContainsPattern,
  createExactPattern,
  createPrefixPattern,
  createSuffixPattern,
  joinAlternatives,
  splitIdentifier,
} from "./patterns.ts";
export { type Label, parseQuery, type Query, rankItems, scoreLabels } from "./ranking.ts";
export { isSecretFieldLabel } from "./secret-fields.ts";
export { listKeywordRuns } from "./stop-words.ts";
export { suggestSpelling } from "./suggestions.ts";
export { findGraphemeBoundary, truncateText } from "./truncation.ts";
export { decodeLinkUrls, decodeUrl } from "./urls.ts";
export { findWordMatches, hasPhrase, splitWords } from "./words.ts";
