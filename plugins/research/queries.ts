import { listKeywordRuns, UNSPACED_SCRIPT } from "../../src/text/index.ts";

const MAX_KEYWORDS = 10;
const MAX_SITE_QUERIES = 7;

const isName = (word: string, question: string) => /\p{Lu}/u.test(word) && !question.startsWith(word);
const isIdentifier = (word: string) => /\p{L}[._\d]\w|\p{Ll}\p{Lu}/u.test(word);

/** The proper names and identifiers in `question`. */
export const listNames = (question: string): string[] =>
  listKeywordRuns(question)
    .flat()
    .filter((word) => isName(word, question) || isIdentifier(word));

/** Names, identifiers and long words are rarer than other words. */
function getSpecificity(word: string, question: string): number {
  const isOtherScript = UNSPACED_SCRIPT.test(question) && !UNSPACED_SCRIPT.test(word);
  return word.length + (isIdentifier(word) ? 20 : isName(word, question) || isOtherScript ? 10 : 0);
}

/**
 * The queries to try in turn. A site's search usually requires every word, so each query has fewer of the question's
 * keywords. A search engine takes the question itself.
 */
export function listFallbackQueries(question: string, isSiteSearch: boolean): string[] {
  const runs = listKeywordRuns(question);
  const keywords = [...new Set(runs.flat())];
  const ranked = keywords.toSorted((a, b) => getSpecificity(b, question) - getSpecificity(a, question));
  const joinBest = (count: number) => keywords.filter((word) => ranked.indexOf(word) < count).join(" ");
  if (keywords.length === 0) return [question];
  if (!isSiteSearch) return [...new Set([question, joinBest(MAX_KEYWORDS)])];
  // In Thai and Vietnamese, one term is often two adjacent words.
  const pairs = runs
    .flatMap((run) => run.slice(1).map((word, index) => [run[index] ?? "", word]))
    .filter((pair) => pair.some((word) => /[^ -~]/.test(word)))
    .map((pair) => pair.join(pair.every((word) => UNSPACED_SCRIPT.test(word)) ? "" : " "))
    .sort((a, b) => getSpecificity(b, question) - getSpecificity(a, question));
  const queries = [MAX_KEYWORDS, 3, 2].map(joinBest).concat(pairs.slice(0, 2), ranked.slice(0, 3));
  return [...new Set(queries)].slice(0, MAX_SITE_QUERIES);
}
