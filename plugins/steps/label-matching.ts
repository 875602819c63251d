import type { Observation } from "../../src/core/index.ts";
import { foldText, hasPhrase, normalizeText, splitWords, UNSPACED_SCRIPT } from "../../src/text/index.ts";

const STOP_WORDS = new Set(["the", "a", "an", "of", "in", "and", "to", "for", "on", "ที่", "ของ", "ใน", "และ", "的"]);
const MIN_STEM_CHARS = 3;

export type MatchMode = "exact" | "fuzzy";
type LabelComparator = (label: string, expected: string) => boolean;

const trimPunctuation = (text: string) =>
  normalizeText(text).replace(/^[^\p{L}\p{N}_]+|(?:\(\))?[^\p{L}\p{M}\p{N}_+#)]*$/gu, "") || normalizeText(text);
const foldLabel = (text: string) => foldText(trimPunctuation(text));

/** Removes the numbering and the suffix from "5. Data Structures", "json — JSON encoder" and "Reviews (12)". */
const getLabelHead = (text: string) => text.replace(/^(?:\d+\.)+ /, "").split(/ [—–|·:-] |: |, | ?\((?!\))/)[0] ?? "";

export const extractTerms = (text: string): string[] =>
  splitWords(foldText(text).replace(/\.(?!\d)/g, " ")).filter((word) => !STOP_WORDS.has(word));

/** Both lists are ordered from the strictest comparator. */
const EXACT_COMPARATORS: LabelComparator[] = [
  (label, expected) => label === expected,
  (label, expected) => getLabelHead(label) === expected,
  (label, expected) => trimPunctuation(label) === trimPunctuation(expected),
  (label, expected) => foldLabel(label) === foldLabel(expected),
  (label, expected) => foldLabel(getLabelHead(label)) === foldLabel(expected),
];
const FUZZY_COMPARATORS: LabelComparator[] = [
  (label, expected) =>
    hasPhrase(foldText(label), foldLabel(expected)) && extractTerms(expected).length * 3 >= extractTerms(label).length,
  (label, expected) => {
    const [labelTerms, expectedTerms] = [extractTerms(label), extractTerms(expected)];
    return (
      expectedTerms.length > 1 &&
      expectedTerms.length * 2 >= labelTerms.length &&
      expectedTerms.every((term) => labelTerms.includes(term))
    );
  },
];

/** Returns the items whose label matches `name` under the strictest comparator that has any match. */
export function findBestMatches<T>(items: T[], getLabel: (item: T) => string, name: string, mode: MatchMode): T[] {
  for (const compare of mode === "fuzzy" ? [...EXACT_COMPARATORS, ...FUZZY_COMPARATORS] : EXACT_COMPARATORS) {
    const matches = items.filter((item) => compare(getLabel(item), name));
    if (matches.length > 0) return matches;
  }
  return [];
}

export const matchLabels = (labels: string[], name: string, mode: MatchMode): string[] =>
  findBestMatches(labels, (label) => label, name, mode);

export const isLabelMatch = (label: string, name: string, mode: MatchMode): boolean =>
  matchLabels([label], name, mode).length > 0;

/** Also accepts an inflection: "mugs" for "mug", and "battery" for "batteries". `foldedText` is from `foldText`. */
export function hasTerm(foldedText: string, term: string): boolean {
  if (hasPhrase(foldedText, term)) return true;
  const stem = term.replace(/(?:ies|es|s|ing|ed|e|y)$/, "");
  if (stem.length < MIN_STEM_CHARS || UNSPACED_SCRIPT.test(term) || !foldedText.includes(stem)) return false;
  return ["", "s", "e", "es", "y", "ies", "ed", "ing"].some((suffix) => hasPhrase(foldedText, stem + suffix));
}

export function containsAllTerms(text: string, phrase: string): boolean {
  const foldedText = foldText(text);
  const terms = extractTerms(phrase);
  return terms.length > 0 && terms.every((term) => hasTerm(foldedText, term));
}

/** True if the page's heading or title matches `name` exactly. */
export const isPageNamed = ({ heading, title }: Observation, name: string): boolean =>
  name !== "" && matchLabels([heading, title], name, "exact").length > 0;
