import { UNSPACED_SCRIPT } from "./normalization.ts";

let segmenter: Intl.Segmenter | undefined;

function segmentText(text: string): Intl.Segments {
  segmenter ??= new Intl.Segmenter("th", { granularity: "word" });
  return segmenter.segment(text);
}

/** The words of a text, in order. Dots and underscores inside a word stay, as in `os.path`. */
export function splitWords(text: string): string[] {
  const runs = text.match(/[\p{L}\p{M}\p{N}_]+(?:\.[\p{L}\p{N}_]+)*/gu) ?? [];
  return runs.flatMap((run) => {
    if (!UNSPACED_SCRIPT.test(run)) return run;
    return Array.from(segmentText(run), (part) => part.segment);
  });
}

export function isWordCharacter(character = ""): boolean {
  if (character < "\x80") return character >= "a" ? character <= "z" : /\w/.test(character);
  return /[\p{L}\p{N}]/u.test(character) && !UNSPACED_SCRIPT.test(character);
}

/** Whether `phrase` occurs in `text` as whole words. In unspaced scripts every offset is a word boundary. */
export function hasPhrase(text: string, phrase: string): boolean {
  if (!phrase) return false;
  for (let index = text.indexOf(phrase); index >= 0; index = text.indexOf(phrase, index + 1)) {
    const startsInsideWord = isWordCharacter(phrase[0]) && isWordCharacter(text[index - 1]);
    const endsInsideWord = isWordCharacter(phrase.at(-1)) && isWordCharacter(text[index + phrase.length]);
    if (!startsInsideWord && !endsInsideWord) return true;
  }
  return false;
}

const THAI_PAIR = /^[\u0e01-\u0e4e]{2}$/;

/** The matches of `pattern` that neither start nor end inside a Thai word. A pattern cannot see those boundaries. */
export function findWordMatches(text: string, pattern: RegExp): RegExpExecArray[] {
  const globalPattern = pattern.global ? pattern : undefined;
  // ICU lists "แล้วก" as a word, which joins "then" to the first letter of the next one.
  const segmentable = text.replace(/แล้ว(?=ก[^็])/g, (word) => " ".repeat(word.length));
  const isBoundary = (offset: number) =>
    offset === 0 ||
    !THAI_PAIR.test(text.slice(offset - 1, offset + 1)) ||
    segmentText(segmentable).containing(offset)?.index === offset;
  const matches = globalPattern ? [...text.matchAll(globalPattern)] : [pattern.exec(text)];
  return matches.flatMap((match) => {
    // An optional suffix may have matched the start of the next word, so shorter matches are tried too.
    let candidate = match;
    while (candidate && !globalPattern && !isBoundary(candidate.index + candidate[0].length))
      candidate = pattern.exec(text.slice(0, candidate.index + candidate[0].length - 1));
    return candidate && isBoundary(candidate.index) && isBoundary(candidate.index + candidate[0].length)
      ? [candidate]
      : [];
  });
}
