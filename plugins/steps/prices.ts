const NUMBER = "\\d+(?:[.,]\\d+)*";
const PRICE = new RegExp(
  `(?:\\p{Sc}|\\b(?:usd|eur|thb|vnd|rp|rm)) ?(${NUMBER})|(${NUMBER}) ?(?:\\p{Sc}|บาท|元|円|(?:đ|usd|eur|thb|vnd|baht)(?!\\p{L}))`,
  "giu",
);

/** A separator before exactly three digits groups thousands; any other is the decimal point. */
export const parseNumber = (text: string): number => Number(text.replace(/[.,](?=\d{3}(?!\d))/g, "").replace(",", "."));

export const extractPrices = (text: string): number[] =>
  [...text.matchAll(PRICE)].map(([, prefixed, suffixed]) => parseNumber(prefixed ?? suffixed ?? ""));
