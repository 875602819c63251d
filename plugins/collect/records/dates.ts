/** Finds dates in a page's text, and converts those that have only one reading. */

/** For each month, its names and abbreviations. */
const MONTH_SOURCES = [
  "jan(?:uary|uar|vier)?|enero|มกราคม|ม\\.?ค",
  "feb(?:ruary|ruar|rero)?|février|กุมภาพันธ์|ก\\.?พ",
  "mar(?:ch|s|zo)?|märz|มีนาคม|มี\\.?ค",
  "apr(?:il)?|avril|abril|เมษายน|เม\\.?ย",
  "ma[yi]|mayo|พฤษภาคม|พ\\.?ค",
  "jun(?:e|i|io)?|juin|มิถุนายน|มิ\\.?ย",
  "jul(?:y|i|io)?|juillet|กรกฎาคม|ก\\.?ค",
  "aug(?:ust)?|août|agosto|สิงหาคม|ส\\.?ค",
  "sep(?:t|tember|tembre|tiembre)?|กันยายน|ก\\.?ย",
  "o[ck]t(?:ober|obre|ubre)?|ตุลาคม|ต\\.?ค",
  "nov(?:ember|embre|iembre)?|พฤศจิกายน|พ\\.?ย",
  "de[cz](?:ember)?|décembre|diciembre|ธันวาคม|ธ\\.?ค",
];
const MONTH_PATTERNS = MONTH_SOURCES.map((source) => new RegExp(`^(?:${source})\\.?$`, "iu"));
const MONTH = `(?:${MONTH_SOURCES.join("|")})(?![a-z])\\.?`;
const DAY = "(?<day>\\d{1,2})(?:st|nd|rd|th|\\.)?";
const YEAR = "(?:,? ?(?:de |năm |พ\\.ศ\\. ?|ค\\.ศ\\. ?)?|[-/])(?<year>\\d{4}|'?\\d\\d(?![\\d:.]))";
const CLOCK = "\\d{1,2}[:.]\\d\\d(?::\\d\\d)?(?: ?(?:[ap]\\.?m\\b|น\\.))?";
const TIME_SUFFIX = `(?:(?:,? (?:at |um |à |เวลา |lúc |[-–@|] )?|T|,)${CLOCK})?`;
const WEEKDAY_PREFIX = "(?:\\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?";

const createPattern = (source: string) =>
  new RegExp(`${WEEKDAY_PREFIX}(?<![\\d.,/])(?:${source})(?!\\d)${TIME_SUFFIX}`, "iu");

const ABSOLUTE_PATTERNS = [
  "(?<year>\\d{4})(?:[-/.]|年)(?<month>\\d\\d?)(?:[-/.]|月)(?<day>\\d\\d?)日?",
  `${DAY}(?: de |[ -])?(?<month>${MONTH})${YEAR}`,
  `(?<![a-z])(?<month>${MONTH}) ${DAY}(?!\\d)${YEAR}`,
  `(?:ngày )?${DAY} (?:tháng|thg) (?<month>\\d\\d?)(?!\\d)(?:${YEAR})?`,
  "(?<first>\\d\\d?)(?<separator>[-/.])(?<second>\\d\\d?)\\k<separator>(?<year>\\d{4}|(?<!\\.)\\d\\d)",
  `${DAY} ?(?<month>${MONTH})(?![\\u0e01-\\u0e4e])`,
  `(?<![a-z])(?<month>${MONTH}) ${DAY}`,
].map(createPattern);

const [MINUTE_MS, HOUR_MS, DAY_MS] = [60_000, 3_600_000, 86_400_000];
/** A week or more is too coarse to give a day. */
const UNITS: [source: string, durationMs?: number][] = [
  ["seconds?|secs?|วินาที|วิ|giây|秒", 1000],
  ["minutes?|mins?|นาที|phút|分钟", MINUTE_MS],
  ["hours?|hrs?|h|ชั่วโมง|ชม\\.?|giờ|小时", HOUR_MS],
  ["days?|d|วัน|ngày|天", DAY_MS],
  ["weeks?|wks?|w|months?|mos?|years?|yrs?|y|m|s|สัปดาห์|เดือน|ปี|tuần|tháng|năm|周|个月|年"],
];
const UNIT_PATTERNS = UNITS.map(([source, durationMs]) => ({
  pattern: new RegExp(`^(?:${source})$`, "iu"),
  durationMs,
}));
const DURATION = `(?<count>\\d{1,3}|\\ban?\\b) ?(?<unit>${UNITS.map(([source]) => source).join("|")})`;
const RELATIVE_PATTERNS = [
  `(?<![\\d.,])${DURATION}(?:,? \\d+ \\p{L}+)? ?(?:ago\\b|ที่แล้ว|ที่ผ่านมา|ก่อน|trước|前)`,
  // Without "ago", a duration is a date only if it stands alone, as in a post's header.
  `(?<=^|[·•|] ?)${DURATION}(?=$| ?[·•|])`,
  `(?<=^|[·•|,:»-] ?|posted )(?:yesterday|today|just now|เมื่อวาน(?:นี้)?|วันนี้|เมื่อสักครู่|hôm (?:qua|nay)|vừa xong)${TIME_SUFFIX}(?=$| ?[·•|])`,
].map((source) => new RegExp(source, "iu"));
const POSSIBLE_DATE_PATTERN = /\d|ago|day|now|วาน|วัน|ครู่|hôm|xong/i;
const BUDDHIST_ERA_OFFSET = 543;
const MIN_BUDDHIST_YEAR = 2400;

/** The replacement keeps each offset. */
const toAsciiDigits = (text: string) => text.replace(/[๐-๙]/g, (digit) => String(digit.charCodeAt(0) - 0x0e50));

function findMatch(text: string, patterns: RegExp[]): RegExpExecArray | undefined {
  for (const pattern of patterns) {
    const match = pattern.exec(text);
    if (match) return match;
  }
  return undefined;
}

/** The part of `text` that is a date, verbatim. */
export function findDateText(text: string): string | undefined {
  const asciiText = toAsciiDigits(text);
  if (!POSSIBLE_DATE_PATTERN.test(asciiText)) return undefined;
  const match = findMatch(asciiText, ABSOLUTE_PATTERNS) ?? findMatch(asciiText, RELATIVE_PATTERNS);
  return match && text.slice(match.index, match.index + match[0].length);
}

/** A relative time changes while its record stays the same. */
export function removeRelativeDate(text: string): string {
  const match = POSSIBLE_DATE_PATTERN.test(text) ? findMatch(text, RELATIVE_PATTERNS) : undefined;
  return match ? text.replace(match[0], "") : text;
}

function convertAbsoluteDate({ groups = {}, 0: text }: RegExpExecArray): string | undefined {
  const { year: yearText = "", month: monthText = "", separator } = groups;
  const [first, second] = [Number(groups.first), Number(groups.second)];
  const isThai = /[\u0e01-\u0e4e]/.test(monthText);
  // A two-digit year is certain only in Thai, where 50 to 99 can only be 2550 to 2599.
  const statedYear =
    yearText.length === 4
      ? Number(yearText)
      : isThai && Number(yearText) >= 50 && !text.includes("ค.ศ.")
        ? 2500 + Number(yearText)
        : 0;
  if (!statedYear) return undefined;
  const isBuddhist = statedYear >= MIN_BUDDHIST_YEAR;
  let [day, month] = [
    Number(groups.day),
    Number(monthText) || MONTH_PATTERNS.findIndex((name) => name.test(monthText)) + 1,
  ];
  if (separator) {
    const isDayFirst = first > 12 || first === second || isBuddhist || (separator === "." && second <= 12);
    if (!isDayFirst && second <= 12) return undefined;
    [day, month] = isDayFirst ? [first, second] : [second, first];
  }
  const date = new Date(Date.UTC(statedYear - (isBuddhist ? BUDDHIST_ERA_OFFSET : 0), month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.toISOString().slice(0, 10) : undefined;
}

/**
 * The ISO 8601 form of a date, or undefined if it is ambiguous. A written date gives only the day, because its time zone
 * is unknown. A relative time gives a UTC time that is accurate to its unit.
 */
export function convertDate(text: string, machineValue: string | undefined, now: number): string | undefined {
  if (machineValue && /^(?:19|20)\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?$/.test(machineValue))
    return machineValue.replace(" ", "T");
  for (const source of [text, machineValue ?? ""]) {
    const match = findMatch(toAsciiDigits(source), ABSOLUTE_PATTERNS);
    const date = match && convertAbsoluteDate(match);
    if (date) return date;
  }
  const { count, unit = "" } = findMatch(toAsciiDigits(text), RELATIVE_PATTERNS)?.groups ?? {};
  const durationMs = UNIT_PATTERNS.find(({ pattern }) => pattern.test(unit))?.durationMs;
  if (!durationMs) return undefined;
  const time = new Date(now - (/^a/i.test(count ?? "") ? 1 : Number(count)) * durationMs).toISOString();
  return durationMs === DAY_MS ? time.slice(0, 10) : `${time.slice(0, 16)}Z`;
}
