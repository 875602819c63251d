/** Scripts that are written without spaces between words. */
export const UNSPACED_SCRIPT = /[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]/;

const NOT_ASCII = /[^ -~]/;

/** Zero-width characters, soft hyphens, direction marks and variation selectors. */
const INVISIBLE_CHARACTER = /\p{Default_Ignorable_Code_Point}/gu;
const THAI_CHARACTER = /[\u0e00-\u0e7f]/;
const THAI_ZERO_CODE = 0x0e50;

/** Thai has several code point sequences that render alike, and Unicode normalization unifies none of them. */
const normalizeThai = (text: string) =>
  text
    .replace(/[\u0e50-\u0e59]/g, (digit) => String(digit.charCodeAt(0) - THAI_ZERO_CODE))
    // Two SARA E for SARA AE.
    .replaceAll("\u0e40\u0e40", "\u0e41")
    // NIKHAHIT and SARA AA for SARA AM, with the tone mark in any position. NFKC also produces this form.
    .replace(/\u0e4d([\u0e48-\u0e4b]?)\u0e32([\u0e48-\u0e4b]?)/g, "$1$2\u0e33")
    // A tone mark typed before its vowel, and a mark typed twice.
    .replace(/([\u0e48-\u0e4c])([\u0e31\u0e34-\u0e39])/g, "$2$1")
    .replace(/([\u0e31\u0e34-\u0e3a\u0e47-\u0e4e])\1+/g, "$1");

/** Gives texts that render alike the same code points. Case, accents and whitespace are kept. */
export function normalizeCharacters(text: string): string {
  if (!NOT_ASCII.test(text)) return text;
  const composed = text.replace(INVISIBLE_CHARACTER, "").normalize("NFKC");
  return THAI_CHARACTER.test(composed) ? normalizeThai(composed) : composed;
}

/** Normalizes characters, case and whitespace for comparison. Accents are kept. */
export const normalizeText = (text: string): string =>
  normalizeCharacters(text).toLowerCase().replace(/\s+/g, " ").trim();

/** An invisible character between two letters of a spaced script, which is either inside a word or between two. */
export const AMBIGUOUS_BREAK = new RegExp(
  `(?<=[\\p{L}\\p{M}\\p{N}])(?<!${UNSPACED_SCRIPT.source})[\\u200b-\\u200d\\u2060\\ufeff]+(?=[\\p{L}\\p{N}])(?!${UNSPACED_SCRIPT.source})`,
  "u",
);
const SPACE_IN_UNSPACED_SCRIPT = new RegExp(`(?<=${UNSPACED_SCRIPT.source}) (?=${UNSPACED_SCRIPT.source})`, "g");
const MAX_AMBIGUOUS_BREAKS = 5;

/**
 * The ways to divide `label` into words, for a guard that must match any of them. Each ambiguous break is removed or
 * becomes a space, and spaces between Thai or Chinese words are optional. The first variant is the label as rendered.
 */
export function listSpacingVariants(label: string): string[] {
  if (!NOT_ASCII.test(label)) return [label];
  const [first = "", ...segments] = label.split(AMBIGUOUS_BREAK);
  const variants = segments.reduce(
    (prefixes, segment, index) =>
      prefixes.flatMap((prefix) =>
        index < MAX_AMBIGUOUS_BREAKS ? [prefix + segment, `${prefix} ${segment}`] : prefix + segment,
      ),
    [first],
  );
  const normalized = [...variants, [first, ...segments].join(" ")].map(normalizeCharacters);
  return [...new Set(normalized.flatMap((variant) => [variant, variant.replace(SPACE_IN_UNSPACED_SCRIPT, "")]))];
}

export const removeAccents = (text: string): string =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .replaceAll("đ", "d");

/** Like `normalizeText`, and drops Latin accents too: people often type Vietnamese without them. */
export function foldText(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  return removeAccents(normalizeText(text));
}
