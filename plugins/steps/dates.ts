import { normalizeText } from "../../src/text/index.ts";

const BUDDHIST_ERA_OFFSET = 543;
const MIN_BUDDHIST_YEAR = 2400;

let monthsByName: Map<string, number> | undefined;

function findMonthByName(name: string): number | undefined {
  monthsByName ??= new Map(
    ["en", "th"].flatMap((locale) =>
      (["long", "short"] as const).flatMap((month) => {
        const { format } = new Intl.DateTimeFormat(locale, { month, timeZone: "UTC" });
        return Array.from({ length: 12 }, (_, index): [string, number] => [
          normalizeText(format(Date.UTC(2000, index, 15))).replaceAll(".", ""),
          index + 1,
        ]);
      }),
    ),
  );
  return monthsByName.get(name.replaceAll(".", ""));
}

function formatIsoDate(year: number, month: number | undefined, day: number): string | undefined {
  if (!month) return undefined;
  const date = new Date(Date.UTC(year >= MIN_BUDDHIST_YEAR ? year - BUDDHIST_ERA_OFFSET : year, month - 1, day));
  return date.getUTCMonth() === month - 1 ? date.toISOString().slice(0, 10) : undefined;
}

/** Returns each ISO date that `text` can mean. `01/02/2026` has two, of which the month-first one is first. */
export function parseDates(text: string): string[] {
  const date = normalizeText(text)
    .replace(/^(?:\p{L}+day,|วันที่|ngày) ?/u, "")
    .replace(/ tháng (\d+),? (?:năm )?/, ".$1.")
    .replace(/(?<=\d)(?:st|nd|rd|th)\b|พ\.ศ\. ?/g, "");
  const [, isoYear, isoMonth, isoDay] = /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?$/.exec(date)?.map(Number) ?? [];
  if (isoYear && isoDay) return [formatIsoDate(isoYear, isoMonth, isoDay) ?? []].flat();
  const [, first, second, year] = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$/.exec(date)?.map(Number) ?? [];
  if (first && second && year) {
    const isDayFirst = date.includes(".") || year >= MIN_BUDDHIST_YEAR;
    const dates = [isDayFirst ? undefined : formatIsoDate(year, first, second), formatIsoDate(year, second, first)];
    return [...new Set(dates.filter((other) => other !== undefined))];
  }
  const named =
    /^(?<day>\d\d?) ?(?<month>[^\d ,]+),? ?(?<year>\d{4})$/.exec(date)?.groups ??
    /^(?<month>[^\d ,]+) (?<day>\d\d?),? (?<year>\d{4})$/.exec(date)?.groups;
  return [
    (named && formatIsoDate(Number(named.year), findMonthByName(named.month ?? ""), Number(named.day))) ?? [],
  ].flat();
}

/** Returns the first day of the month that a calendar's caption ends with, such as "March 2026". */
export function parseMonthCaption(line: string): string | undefined {
  const [, number, name, year] =
    /(?:^|[^\d] )(?:tháng (\d\d?),? (?:năm )?|([^\d ]+) )(\d{4})(?: \D*)?$/.exec(normalizeText(line)) ?? [];
  return formatIsoDate(Number(year), number ? Number(number) : findMonthByName(name ?? ""), 1);
}

/** Converts a time such as "3:57 PM" or "9h30" to 24 hours. */
export function parseTime(text: string): string | undefined {
  const [, hourText, minutes = "00", period] =
    /^(\d\d?)(?:[:.h](\d\d)|(?= ?[ap]))(?: ?(?:([ap])\.?m\.?|น\.))?$/.exec(normalizeText(text)) ?? [];
  const hour = Number(hourText);
  if (!(hour <= (period ? 12 : 23))) return undefined;
  return `${String(period ? (hour % 12) + (period === "p" ? 12 : 0) : hour).padStart(2, "0")}:${minutes}`;
}

/** Thai and Vietnamese write the day first. Returns every reading of `text` that remains. */
export function parseGoalDates(text: string, clause = ""): string[] {
  const dates = parseDates(text);
  return /[\u0e00-\u0e7f\u1ea0-\u1ef9ăđơưàâ]/i.test(clause) ? dates.slice(-1) : dates;
}
