/** Thai fonts keep shifted variants of marks, and letters without a descender, at U+F700 to U+F71A. */
const THAI_VARIANT_BASES =
  "\u0e10\u0e34\u0e35\u0e36\u0e37\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e0d" +
  "\u0e31\u0e4d\u0e47\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e38\u0e39\u0e3a";

/** Converts the glyphs that a PDF draws back to the characters that were typed. */
export const repairText = (text: string): string =>
  text
    .replace(/[\uf700-\uf71a]/g, (variant) => THAI_VARIANT_BASES[variant.charCodeAt(0) - 0xf700] ?? variant)
    .replace(/[\ufb00-\ufb06\ufb50-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]/g, (form) => form.normalize("NFKC"))
    // Sara am is drawn as a nikhahit and a sara aa, with any tone mark between them.
    .replace(/\u0e4d([\u0e48-\u0e4b]?)[\u0e32\u0e33]/g, "$1\u0e33")
    // Word maps the nikhahit to a space or to a second sara am. No word starts with a sara aa or a tone mark.
    .replace(/([ก-ฮ][\u0e48-\u0e4b]?) ([\u0e48-\u0e4b]?)[\u0e32\u0e33]/g, "$1$2\u0e33")
    .replace(/\u0e33([\u0e48-\u0e4b]?)\u0e32/g, "$1\u0e33")
    // A vowel above or below precedes the tone mark.
    .replace(/([\u0e48-\u0e4c])([\u0e31\u0e34-\u0e39])/g, "$2$1")
    // The leader of a table of contents.
    .replace(/(?:\. ?){6,}/g, "… ")
    .replace(/\p{Cc}/gu, "")
    .toWellFormed()
    .normalize("NFC");
