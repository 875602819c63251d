import type { NamedTarget } from "../../src/core/index.ts";
import { findWordMatches, type GoalText, QUOTE_PLACEHOLDER } from "../../src/text/index.ts";
import {
  CONTAINER_SEPARATOR,
  LAST_ORDINAL,
  LEADING_STOP_WORD,
  NUMERIC_ORDINAL,
  ORDINAL_WORDS,
  RESULT_REFERENCE,
  ROLE_NOUNS,
  TRAILING_STOP_WORD,
} from "./vocabulary.ts";

const MAX_NAME_CHARS = 300;
const MAX_STOP_WORDS = 5;
const MAX_SPLITS = 6;
/** The accessible names of a button that shows an "x". */
const CLOSE_BUTTON_NAMES = ["×", "✕", "Close", "ปิด", "Đóng"];

const findRole = (phrase: string) => ROLE_NOUNS.find(([pattern]) => pattern.test(phrase))?.[1];

/** A capitalized word is part of the name, as in "List pets". */
const isRemovable = (word: string) => !/^\p{Lu}\p{Ll}/u.test(word) || /^(?:The|Button|Link|Tab|Page)$/.test(word);

/** Returns `text` and the result of each successive removal of `stopWord`. */
function listReductions(text: string, stopWord: RegExp): string[] {
  let reduced = text.trim();
  const reductions = [reduced];
  while (reductions.length <= MAX_STOP_WORDS) {
    const [match] = findWordMatches(reduced, stopWord);
    if (!match || !isRemovable(match[0])) break;
    reduced = (reduced.slice(0, match.index) + reduced.slice(match.index + match[0].length)).trim();
    reductions.push(reduced);
  }
  return reductions;
}

/** A stop word can be part of a name, as in "module index", so every reduction is kept, longest first. */
function listAllReductions(phrase: string): string[] {
  const reductions = listReductions(phrase.slice(0, MAX_NAME_CHARS), LEADING_STOP_WORD).flatMap((reduction) =>
    listReductions(reduction, TRAILING_STOP_WORD),
  );
  return [...new Set(reductions)].sort((a, b) => b.length - a.length);
}

/** Removes words such as "the", "page" and "button" from both ends. The result can be empty. */
export const stripStopWords = (phrase: string): string => listAllReductions(phrase).at(-1) ?? "";

export function listVariants(phrase: string, goalText: GoalText): string[] {
  const reductions = listAllReductions(phrase).filter(Boolean);
  const shortest = reductions.at(-1) ?? "";
  // A quoted name has no other variants.
  const isQuoted = shortest.length === 1 && shortest.match(QUOTE_PLACEHOLDER);
  const variants = isQuoted
    ? [shortest]
    : reductions.filter((reduction, index) => index === 0 || !/^(?:the|an?)$/i.test(reduction));
  return variants.map((variant) => goalText.restore(variant));
}

export function extractOrdinal(phrase: string): { ordinal?: number; remainder: string } {
  const numericMatch = NUMERIC_ORDINAL.exec(phrase);
  const [wordPattern, wordOrdinal] =
    [...ORDINAL_WORDS, [LAST_ORDINAL, -1] as const].find(([pattern]) => pattern.test(phrase)) ?? [];
  const remainder = phrase
    .replace(numericMatch?.[0] ?? wordPattern ?? "", " ")
    .replace(/ +/g, " ")
    .trim();
  return { ordinal: numericMatch ? Number(numericMatch.slice(1).find(Boolean)) : wordOrdinal, remainder };
}

/** Lists each split of `phrase` into two non-empty parts at a match of `separatorPattern`. */
export const listSplits = (phrase: string, separatorPattern: RegExp) =>
  findWordMatches(phrase, separatorPattern)
    .slice(0, MAX_SPLITS)
    .map(({ index, 0: separator }) => ({
      before: phrase.slice(0, index).trim(),
      after: phrase.slice(index + separator.length).trim(),
      separator,
    }))
    .filter(({ before, after }) => before && after);

/** Lists the parses of the phrase that a goal uses for a control, most literal first. */
export function parseTargets(phrase: string, goalText: GoalText): NamedTarget[] {
  const { ordinal, remainder } = extractOrdinal(phrase);
  const role = findRole(phrase);
  // In 'a "radio" widget' the quotation is a kind of control, and any one of that kind will do.
  const kind = /^an? ([\ue000-\uefff]) (?:widget|element|control)$/i.exec(phrase)?.[1];
  const kindRole = kind && findRole(goalText.restore(kind));
  const createTargets = (text: string, fields?: Partial<NamedTarget>) =>
    listVariants(text, goalText).map((name) => ({ role, name, ...fields }));
  const containedTargets = listSplits(phrase, CONTAINER_SEPARATOR).flatMap(({ before, after, separator }) => {
    const [name, container] = separator.endsWith("的") ? [after, before] : [before, after];
    if (!stripStopWords(name)) return [];
    const position = extractOrdinal(container);
    return position.ordinal && RESULT_REFERENCE.test(stripStopWords(position.remainder))
      ? createTargets(name, { index: position.ordinal })
      : createTargets(name, { within: listVariants(container, goalText).at(-1) });
  });
  const label = /^(?:the |an? )?(?:button|link) .*(?:labell?ed|named|that says) ([\ue000-\uefff])$/i.exec(phrase)?.[1];
  // "The button" and "the second text field" name only a role.
  const isRoleOnly = role !== undefined && stripStopWords(remainder) === "";
  const namedTargets = createTargets(label ?? phrase);
  const isCloseGlyph = namedTargets.some(({ name }) => /^[x×✕]$/i.test(name));
  return [
    ...(kindRole ? [{ role: kindRole, name: "", index: 1 }] : []),
    ...namedTargets,
    ...(isCloseGlyph ? CLOSE_BUTTON_NAMES.map((name) => ({ role, name })) : []),
    ...(ordinal ? createTargets(remainder, { index: ordinal }) : []),
    ...containedTargets,
    ...(isRoleOnly ? [{ role, name: "", index: ordinal ?? (/^an?y? /i.test(phrase) ? 1 : undefined) }] : []),
  ];
}
