/** Symbol and word patterns by ISO code. A symbol in `AMBIGUOUS_SYMBOLS` is returned unchanged. */
const CURRENCY_PATTERNS: Record<string, string> = {
  THB: "฿|บาท|[Bb]aht|บ\\.",
  VND: "₫|VNĐ|[Vv]n[đd]|đồng|[đĐ]",
  EUR: "€|[Ee]uros?|[Ee]ur|EUROS?",
  GBP: "£",
  USD: "US ?\\$",
  BRL: "R\\$",
  TWD: "NT\\$|NTD",
  HKD: "HK\\$",
  SGD: "S\\$",
  AUD: "AU? ?\\$",
  CAD: "CA? ?\\$",
  NZD: "NZ ?\\$",
  MXN: "MX ?\\$",
  INR: "₹|Rs\\.?",
  KRW: "₩|원",
  JPY: "円",
  IDR: "Rp\\.?",
  MYR: "RM",
  PHP: "₱",
  PLN: "z[łl]",
  CZK: "[Kk][čČ]",
  HUF: "Ft",
  RON: "[Ll]ei",
  BGN: "лв\\.?",
  RUB: "₽|руб(?:л[еяь]й?|\\.)?",
  UAH: "₴|грн\\.?",
  TRY: "₺|TL",
  ILS: '₪|ש["״]ח',
  CHF: "Fr\\.",
  HRK: "[Kk]n",
  RSD: "дин\\.?|din\\.?",
  BYN: "б\\. ?р\\.?",
  KZT: "₸|тг\\.?",
  PEN: "S/\\.?",
  BDT: "৳|Tk\\.?",
  NGN: "₦",
  KES: "K[Ss]h",
  SAR: "ر\\.س\\.?|SR",
  AED: "د\\.إ\\.?|درهم",
  EGP: "ج\\.م\\.?|جنيه",
};
const AMBIGUOUS_SYMBOLS = "\\p{Sc}|元|[Kk]r\\.?|р\\.|ريال|تومان";
/** These ISO codes are also words or brands that precede numbers: "TOP 10", "AMD 5600". */
const WORD_LIKE_CODE_PATTERN = /^(?:ALL|AMD|BOB|CUP|GEL|MAD|MOP|PEN|SOS|TOP|SSP|STD|MRO|X[A-Z]{2})$/;
const THREE_DECIMAL_CODE_PATTERN = /^(?:BHD|JOD|KWD|OMR|TND)$/;
const CURRENCY_CODES = [
  ...Intl.supportedValuesOf("currency").filter((code) => !WORD_LIKE_CODE_PATTERN.test(code)),
  "RMB",
];
const SYMBOL = `(?:${[...CURRENCY_CODES, ...Object.values(CURRENCY_PATTERNS), AMBIGUOUS_SYMBOLS].join("|")})`;
const SYMBOL_MATCHERS = Object.entries(CURRENCY_PATTERNS).map(([code, source]) => ({
  code,
  pattern: new RegExp(`^(?:${source})$`),
}));
/** `currency` applies to an amount that has no symbol. */
const MULTIPLIERS = [
  { source: "[kK]", factor: 1e3 },
  { source: "[Nn]ghìn|[Nn]gàn", factor: 1e3, currency: "VND" },
  { source: "ribu|rb", factor: 1e3, currency: "IDR" },
  { source: "[万萬]", factor: 1e4 },
  { source: "แสน", factor: 1e5, currency: "THB" },
  { source: "[Ll]akhs?", factor: 1e5, currency: "INR" },
  { source: "[Tt]riệu|TRIỆU|[Tt]r|TR", factor: 1e6, currency: "VND" },
  { source: "[Jj]uta|jt", factor: 1e6, currency: "IDR" },
  { source: "ล้าน", factor: 1e6, currency: "THB" },
  { source: "[Tt][ỷỉ]|TỶ", factor: 1e9, currency: "VND" },
];
const MULTIPLIER = `(?:${MULTIPLIERS.map(({ source }) => source).join("|")})`;
const findMultiplier = (word = "") => MULTIPLIERS.find(({ source }) => new RegExp(`^(?:${source})$`).test(word));

const NUMBER = "\\d{1,3}(?:[ '’]\\d{3}(?!\\d))+(?:[.,]\\d{1,2})?|\\d(?:[\\d.,]{0,18}\\d)?";
/** The part after a Vietnamese million or billion: "1tr290", "1 triệu 2", "2 tỷ 50 triệu". */
const REMAINDER = `(?<=tr|triệu|tỷ)(?: ?(\\d{1,3}) ?(${MULTIPLIER})|(\\d{1,3})| (\\d{1,3})(?! ?[\\p{L}%/]))(?![\\d]|[.,]\\d)`;
const SCALE = `(?: ?(${MULTIPLIER})(?:${REMAINDER})?(?![a-zč]))`;
const AMOUNT_PATTERN = new RegExp(`(${NUMBER})${SCALE}?`, "u");
const AMOUNT = `(?:${NUMBER})${SCALE}?(?:[.,][-–])?`;
const WORD_END = "(?![\\p{sc=Latin}\\p{sc=Cyrillic}])";
const MONEY_PATTERN = new RegExp(
  [
    `(?<![A-Za-z\\d])(?<prefix>${SYMBOL}) ?(?<prefixed>${AMOUNT})`,
    // The lower bound of a range that has its symbol at the end: "10 – 20 €".
    `(?<![\\p{L}\\d.,])(?:${NUMBER})(?= ?[–~] ?(?:${NUMBER}) ?(?<rangeSymbol>${SYMBOL})${WORD_END})`,
    // French shops put the symbol in place of the decimal separator: "12€99".
    `(?<![\\d.,]|\\d )(?<euros>\\d{1,3}(?:[ .]?\\d{3})?)€,?(?<cents>\\d\\d)(?![\\d%]|[.,]\\d| ?€)`,
    `(?<![\\d.,])${AMOUNT}(?: (?!${SYMBOL}\\d))?(?<suffix>${SYMBOL})${WORD_END}`,
    `(?<![\\d.,])(?:${NUMBER})[.,:][-–](?!\\d)`,
    `(?<![\\p{sc=Latin}\\d.,]|\\w-)(?<shorthand>(?:${NUMBER})${SCALE})(?!\\d)${WORD_END}`,
  ].join("|"),
  "gu",
);
const BARE_AMOUNT_PATTERN = new RegExp(
  `^(?:(\\p{Lu}\\p{L}{0,2})\\.? ?)?(${NUMBER})(?: ?(\\p{L}{1,4})\\.?|[-–])?$`,
  "u",
);

export interface Money {
  /** The matched source text. */
  text: string;
  amount: number;
  currency?: string;
  index: number;
  /** A multiplier without a currency symbol, such as "290k". Counts are written the same way. */
  isShorthand?: boolean;
}

/** "1.290.000", "1,290.50" and "1 290,5": the last separator is a decimal point unless three digits follow it. */
function parseAmount(number: string): number {
  const [, integerPart = "", fraction] = /^(.*?)(?:[.,](\d{1,2}|\d{4,}|(?<=^0[.,])\d{3}))?$/.exec(number) ?? [];
  return Number(`${integerPart.replace(/\D/g, "")}.${fraction ?? 0}`);
}

const getCurrencyCode = (symbol: string) => SYMBOL_MATCHERS.find(({ pattern }) => pattern.test(symbol))?.code ?? symbol;

/** Converts Thai, Arabic and full-width digits and separators to ASCII. Offsets are preserved. */
const normalizeDigits = (text: string) =>
  text
    .replace(/[๐-๙０-９٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) & 0xf))
    .replace(/[٬，](?=\d{3})/g, ",")
    .replaceAll("٫", ".");

function parseScaledAmount(text: string): { amount: number; currency?: string } {
  const [, number = "", word, remainder, remainderWord, attachedFraction, spacedFraction] =
    AMOUNT_PATTERN.exec(text) ?? [];
  const { factor = 1, currency } = findMultiplier(word) ?? {};
  const fraction = Number(`0.${attachedFraction ?? spacedFraction ?? 0}`);
  const remainderAmount = Number(remainder ?? 0) * (findMultiplier(remainderWord)?.factor ?? 0);
  return { amount: Number(((parseAmount(number) + fraction) * factor + remainderAmount).toFixed(4)), currency };
}

export function findMoney(text: string): Money[] {
  return Array.from(normalizeDigits(text).matchAll(MONEY_PATTERN), ({ 0: matchedText, groups = {}, index }) => {
    const symbol = groups.cents ? "€" : (groups.prefix ?? groups.suffix ?? groups.rangeSymbol);
    const { amount, currency } = parseScaledAmount(
      groups.cents ? `${groups.euros},${groups.cents}` : (groups.prefixed ?? matchedText),
    );
    const hasThreeDecimals = THREE_DECIMAL_CODE_PATTERN.test(symbol ?? "") && /\.\d{3}(?![\d.,])/.test(matchedText);
    return {
      text: text.slice(index, index + matchedText.length),
      amount: hasThreeDecimals ? amount / 1000 : amount,
      currency: symbol ? getCurrencyCode(symbol) : currency,
      index,
      isShorthand: groups.shorthand !== undefined,
    };
  });
}

/** Parses the text of an element that is marked up as a price. Its currency symbol is unknown or absent. */
export function parseBareAmount(text: string): Money | undefined {
  const [, prefix, number, suffix] = BARE_AMOUNT_PATTERN.exec(normalizeDigits(text)) ?? [];
  // Without cents or digit groups, a number beside a short word is more often a quantity: "2 pcs", "500 g".
  if (!number || (suffix && (prefix || !/\D/.test(number)))) return undefined;
  return { text, amount: parseAmount(number), currency: prefix ?? suffix, index: 0 };
}
