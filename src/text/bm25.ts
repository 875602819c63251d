/**
 * BM25 without an index: only the query is segmented, and its words are then located in the text. Segmenting a long
 * Thai page would take longer than loading it, and would divide unknown names differently in the page and the query.
 */
import { foldText, normalizeText, removeAccents, UNSPACED_SCRIPT } from "./normalization.ts";
import { markStopWords } from "./stop-words.ts";
import { isWordCharacter, splitWords } from "./words.ts";

const K1 = 0.9;
const B = 0.4;
const MAX_WORDS = 48;
/** A shorter line counts as this long, so that a menu entry does not outrank a sentence. */
const MIN_LINE_CHARS = 120;
const STOP_WORD_WEIGHT = 0.1;
const PAIR_WEIGHT = 0.3;
const ACCENT_WEIGHT = 0.5;
/** The term frequency of an inflected form, of a part of a longer word, and of a match in a line's ancestors. */
const PREFIX_FREQUENCY = 0.7;
const INFIX_FREQUENCY = 0.2;
const ANCESTOR_FREQUENCY = 0.5;
/** Without its accents, a Vietnamese syllable stands for many words. */
const UNACCENTED_SHARE = 0.3;
/** In Thai and Vietnamese, one term is often two adjacent words. */
const COMPOUNDING_SCRIPT = /[\u0e01-\u0e4e\u1ea0-\u1ef9đơưăâêô]/;
const MIN_STEM_CHARS = 4;
const ACCENTED_LETTER = /[\u00e0-\u024f\u1e00-\u1eff]/;
/** Normalization is most of the cost, and typographic punctuation needs none. */
const NEEDS_NORMALIZATION = /[^\n -~§¶·»\u2012-\u2022]/;
const SUFFIX_PATTERN = /(?:ations?|ments?|ings?|ions?|ies|ied|ers?|es|ed|ly|al|[sey])$/;

interface Term {
  text: string;
  /** The prefix of `text` that its inflected forms share. */
  stem: string;
  weight: number;
  /** It is looked up in the text with its accents. */
  isAccented?: boolean;
  /** Only such a word also matches its inflected forms and longer words. */
  isContentWord?: boolean;
  /** Its weight in `coverages`. */
  share?: number;
}

export interface LineScores {
  /** 0 for a line that has no word of the query. */
  scores: Float64Array;
  /** The share of the query's content words, weighted by IDF, that the line or its ancestors have. */
  coverages: Float64Array;
}

function getStem(word: string): string {
  if (!/^[a-z]+$/.test(word)) return word;
  const stem = word.replace(SUFFIX_PATTERN, "");
  if (stem.length >= MIN_STEM_CHARS) return stem.replace(/(?<=.{3})([^aeiouls])\1$/, "$1");
  return word.length > 3 ? word.replace(/s$/, "") : word;
}

/** Each word without and with its accents, and each pair of adjacent words. */
function listTerms(query: string): Term[] {
  const phrase = normalizeText(query);
  const words = splitWords(phrase).slice(0, MAX_WORDS);
  if (words.length === 0) return phrase ? [{ text: phrase, stem: phrase, weight: 1, share: 1 }] : [];
  const marks = markStopWords(words);
  const isStopWord = marks.includes(false) ? marks : [];
  const termsByKey = new Map<string, Term>();
  const addTerm = (term: Term) => {
    const key = `${term.isAccented} ${term.text}`;
    // A word of combining marks alone has no letters left to look for.
    if (term.stem && term.weight > (termsByKey.get(key)?.weight ?? 0)) termsByKey.set(key, term);
  };
  let [previousStart, offset] = [0, 0];
  words.forEach((word, index) => {
    const [text, weight] = [removeAccents(word), isStopWord[index] ? STOP_WORD_WEIGHT : 1];
    const share = isStopWord[index] ? 0 : 1;
    const foldedShare = text === word ? share : share * UNACCENTED_SHARE;
    addTerm({ text, stem: getStem(text), weight, isContentWord: !isStopWord[index], share: foldedShare });
    if (text !== word) addTerm({ text: word, stem: word, weight: weight * ACCENT_WEIGHT, isAccented: true, share });
    // Documentation often names `os.path.join` as `join`.
    const member = /\.(\p{L}{3}.*)$/u.exec(text.slice(text.lastIndexOf(".")))?.[1];
    if (member) addTerm({ text: member, stem: member, weight: PAIR_WEIGHT });
    const start = phrase.indexOf(word, offset);
    offset = start + word.length;
    const pair = removeAccents(phrase.slice(previousStart, offset));
    const stopWordCount = Number(isStopWord[index] ?? 0) + Number(isStopWord[index - 1] ?? 0);
    const pairShare =
      stopWordCount === 0 && COMPOUNDING_SCRIPT.test(phrase.slice(previousStart, offset)) ? PAIR_WEIGHT : 0;
    if (index > 0 && stopWordCount < 2)
      addTerm({ text: pair, stem: pair, weight: PAIR_WEIGHT / (1 + stopWordCount), share: pairShare });
    previousStart = start;
  });
  return [...termsByKey.values()];
}

let lastQuery: { query: string; terms: Term[] } | undefined;

/** One query is applied to a page, and then to each of its long passages. */
function getTerms(query: string): Term[] {
  if (lastQuery?.query !== query) lastQuery = { query, terms: listTerms(query) };
  return lastQuery.terms;
}

/** Normalized lines in one string, so that each term takes one scan. */
class SearchText {
  readonly text: string;
  private readonly lineEnds: Uint32Array;

  constructor(lines: string[]) {
    this.text = lines.join("\n");
    let offset = 0;
    this.lineEnds = new Uint32Array(lines.length);
    lines.forEach((line, index) => {
      offset += line.length + 1;
      this.lineEnds[index] = offset;
    });
  }

  /** Adds the frequency of `term` in each line to `frequencies`. Returns the number of lines that have it. */
  countTerm(term: Term, frequencies: Float32Array): number {
    const { text, lineEnds } = this;
    let [lineIndex, lineCount] = [0, 0];
    for (let index = text.indexOf(term.stem); index >= 0; index = text.indexOf(term.stem, index + term.stem.length)) {
      const frequency = this.getFrequency(term, index);
      if (frequency === 0) continue;
      while ((lineEnds[lineIndex] ?? Infinity) <= index) lineIndex++;
      if (!frequencies[lineIndex]) lineCount++;
      frequencies[lineIndex] = (frequencies[lineIndex] ?? 0) + frequency;
    }
    return lineCount;
  }

  private getFrequency({ text: word, stem, isContentWord }: Term, index: number): number {
    const { text } = this;
    const startsWord = !isWordCharacter(text[index - 1]) || !isWordCharacter(word[0]);
    const isWhole = text.startsWith(word, index);
    if (!startsWord) return isWhole && isContentWord && word.length > 2 && /^\D/.test(word) ? INFIX_FREQUENCY : 0;
    const end = index + word.length;
    if (isWhole && !(isWordCharacter(text[end]) && isWordCharacter(word.at(-1)))) return 1;
    if (!isContentWord || stem.length < 3) return 0;
    const isInflected = stem.length >= MIN_STEM_CHARS || /^s?(?![\p{L}\p{N}])/u.test(text.slice(index + 3, index + 5));
    return isInflected && /\D$/.test(stem) ? PREFIX_FREQUENCY : INFIX_FREQUENCY;
  }
}

const foldedTexts = new WeakMap<string[], SearchText>();
const accentedTexts = new WeakMap<string[], SearchText>();

function getSearchText(lines: string[], isAccented = false): SearchText {
  const cache = isAccented ? accentedTexts : foldedTexts;
  const normalize = isAccented ? normalizeText : foldText;
  const normalizeLine = (line: string) => (NEEDS_NORMALIZATION.test(line) ? normalize(line) : line.toLowerCase());
  const searchText = cache.get(lines) ?? new SearchText(lines.map(normalizeLine));
  cache.set(lines, searchText);
  return searchText;
}

/**
 * `parents` has the index of the earlier line that each line belongs to, such as its heading, or -1.
 * `lines` is a cache key, so it must not change afterwards.
 */
export function scoreLines(query: string, lines: string[], parents?: Int32Array): LineScores {
  const lineCount = lines.length;
  const lengths = lines.map(({ length }) => Math.max(length, MIN_LINE_CHARS));
  const meanLength = lengths.reduce((sum, length) => sum + length, 0) / lineCount;
  const [scores, coverages] = [new Float64Array(lineCount), new Float64Array(lineCount)];
  const [frequencies, inherited] = [new Float32Array(lineCount), new Float32Array(lineCount)];
  const hasOwnMatch = new Uint8Array(lineCount);
  let totalIdf = 0;
  for (const term of getTerms(query)) {
    const searchText = getSearchText(lines, term.isAccented);
    const matchCount = searchText.countTerm(term, frequencies.fill(0));
    // The extra lines keep a word of a very short text from counting as common.
    const idf = Math.log(1 + (lineCount - matchCount + 2) / (Math.max(1, matchCount) + 0.5));
    // A single character of an unspaced script occurs inside many unrelated words.
    const isFragment = term.text.length < 2 && UNSPACED_SCRIPT.test(term.text) && term.text < "\u3040";
    const rarity = idf * (isFragment ? STOP_WORD_WEIGHT : 1);
    const lacksAccents = term.isAccented && matchCount === 0 && !ACCENTED_LETTER.test(searchText.text);
    const [weight, share] = [rarity * term.weight, lacksAccents ? 0 : rarity * (term.share ?? 0)];
    totalIdf += share;
    for (let index = 0; matchCount > 0 && index < lineCount; index++) {
      const [own, parent] = [frequencies[index] ?? 0, parents?.[index] ?? -1];
      const fromAncestors = parent < 0 ? 0 : Math.min(1, Math.max(frequencies[parent] ?? 0, inherited[parent] ?? 0));
      inherited[index] = fromAncestors;
      if (own === 0 && fromAncestors === 0) continue;
      if (own > 0) hasOwnMatch[index] = 1;
      const frequency = own + ANCESTOR_FREQUENCY * fromAncestors;
      const saturation = K1 * (1 - B + (B * (lengths[index] ?? 0)) / meanLength);
      scores[index] = (scores[index] ?? 0) + (weight * frequency * (K1 + 1)) / (frequency + saturation);
      coverages[index] = (coverages[index] ?? 0) + share * Math.min(1, (own + fromAncestors) / PREFIX_FREQUENCY);
    }
  }
  return {
    scores: scores.map((score, index) => (hasOwnMatch[index] ? score : 0)),
    coverages: coverages.map((coverage) => coverage / totalIdf),
  };
}
