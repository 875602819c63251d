import { foldText } from "./normalization.ts";
import { hasPhrase, splitWords } from "./words.ts";

/** A query split into words once, so that it can be sent into a page. */
export interface Query {
  phrase: string;
  terms: string[];
}

/** An item's folded text: its own label, and the nearby text. */
export interface Label {
  own: string;
  around?: string;
}

const MAX_TERMS = 48;
const PARTIAL_MATCH_WEIGHT = 0.35;
const CONTEXT_MATCH_WEIGHT = 0.6;

export function parseQuery(text: string): Query {
  const phrase = foldText(text).trim();
  const terms = [...new Set(splitWords(phrase))].slice(0, MAX_TERMS);
  return { phrase, terms: terms.length > 0 || !phrase ? terms : [phrase] };
}

function scoreTerm(text: string | undefined, term: string): number {
  if (!text?.includes(term)) return 0;
  if (hasPhrase(text, term)) return 1;
  return term.length > 2 ? PARTIAL_MATCH_WEIGHT : 0;
}

/**
 * Scores each label against the query, from 0 for no match. Rare words count most, and a label that
 * occurs whole in the query outranks one that only shares its words.
 */
export function scoreLabels(query: Query, labels: Label[]): Float64Array {
  const matched = new Float64Array(labels.length);
  const covered = new Float64Array(labels.length);
  let totalWeight = 0;
  for (const term of query.terms) {
    const hits: [index: number, score: number][] = [];
    labels.forEach((label, index) => {
      const own = scoreTerm(label.own, term);
      const hit = own || CONTEXT_MATCH_WEIGHT * scoreTerm(label.around, term);
      if (own) covered[index] = (covered[index] ?? 0) + own * (term.length + 1);
      if (hit) hits.push([index, hit]);
    });
    const weight = Math.log(1 + (labels.length + 20) / (hits.length + 1));
    totalWeight += weight;
    for (const [index, hit] of hits) matched[index] = (matched[index] ?? 0) + hit * weight;
  }
  return matched.map((weight, index) => {
    if (!weight) return 0;
    const own = labels[index]?.own ?? "";
    const coverage = Math.min(1, (covered[index] ?? 0) / (own.length + 1));
    const phraseBonus = own === query.phrase ? 2 : hasPhrase(query.phrase, own) ? 1.4 : 1;
    return (weight / totalWeight) * (0.6 + 0.4 * coverage) * phraseBonus;
  });
}

/** The items that match, best first. Ties keep their order. */
export function rankItems<T>(query: Query, items: T[], getLabel: (item: T) => Label): T[] {
  const scores = scoreLabels(query, items.map(getLabel));
  return items
    .map((item, index) => ({ item, score: scores[index] ?? 0 }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
