import type { MeasuredBlock } from "./outline.ts";

const MAX_PRICE_LINE_CHARS = 60;
const PRICE_PATTERN =
  /\p{Sc} ?\d|\d ?(?:\p{Sc}|(?:USD|EUR|GBP|THB|VND|baht|đ|zł|kr|kn|Kč|lei|руб)(?!\p{L})|บาท|円|元|원)|\b(?:Rp|RM|Rs|USD|EUR|GBP|THB|CHF)\.? ?\d/iu;

export const hasPriceMarkup = ({ section, text }: MeasuredBlock): boolean =>
  /price/i.test(`${section.hints} ${section.parent?.hints}`) && /\d/.test(text);

/** A short line that states a price, and is not a link to another offer. */
export const isPriceLine = (block: MeasuredBlock): boolean =>
  block.chars <= MAX_PRICE_LINE_CHARS &&
  block.linkRatio < 0.5 &&
  (PRICE_PATTERN.test(block.text) || hasPriceMarkup(block));
