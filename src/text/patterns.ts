import { removeAccents, UNSPACED_SCRIPT } from "./normalization.ts";

/** `\b` supports only ASCII. In Thai and Chinese every offset may be a word boundary. */
const WORD_BOUNDARY = `(?:(?<![\\p{L}\\p{M}\\p{N}_])|(?![\\p{L}\\p{M}\\p{N}_])|(?<=${UNSPACED_SCRIPT.source})|(?=${UNSPACED_SCRIPT.source}))`;

/** Each list is a pattern source, usually one for each language. */
export const joinAlternatives = (...lists: string[]): string =>
  `${WORD_BOUNDARY}(?:${lists.join("|")})${WORD_BOUNDARY}`;

export const createContainsPattern = (...lists: string[]): RegExp => new RegExp(joinAlternatives(...lists), "iu");
export const createPrefixPattern = (...lists: string[]): RegExp => new RegExp(`^${joinAlternatives(...lists)}`, "iu");
export const createSuffixPattern = (...lists: string[]): RegExp => new RegExp(`${joinAlternatives(...lists)}$`, "iu");
export const createExactPattern = (...lists: string[]): RegExp => new RegExp(`^(?:${lists.join("|")})$`, "iu");

/** Vietnamese is often typed without its accents. */
export const addUnaccentedVariants = (list: string): string => `${list}|${removeAccents(list)}`;

/** The words of an identifier or a URL: `addToCart` and `add_to_cart` both give "add to cart". */
export const splitIdentifier = (identifier: string): string =>
  identifier
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
    .trim()
    .toLowerCase();
