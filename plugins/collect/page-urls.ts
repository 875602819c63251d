/** Predicts the URLs of numbered pages, so that they can load before their links are reached. */
import { removeFragment } from "../../src/util/index.ts";

/** Odd indexes are numbers. An escape such as `%20` is not one. */
const splitAtNumbers = (url: string) => removeFragment(url).split(/(?<!%[\da-f]?|\d)(\d+)/i);

/** The index and values of the one number in which two URLs differ. */
function findVaryingNumber(url: string, otherUrl: string) {
  const [parts, otherParts] = [splitAtNumbers(url), splitAtNumbers(otherUrl)];
  if (parts.length !== otherParts.length || URL.parse(url)?.origin !== URL.parse(otherUrl)?.origin) return undefined;
  const [index, secondIndex] = parts.flatMap((part, position) => (part === otherParts[position] ? [] : position));
  if (index === undefined || index % 2 === 0 || secondIndex !== undefined) return undefined;
  return { index, difference: Number(otherParts[index]) - Number(parts[index]) };
}

export interface PageSequence {
  /** The next page, then those that probably follow it. */
  urls: string[];
  /** How many of `urls` the pager shows to exist. */
  knownCount: number;
}

/** Undefined if the pages are not numbered. `pagerUrls` are the links of the page that have a page number as their label. */
export function predictPageUrls(
  pageUrl: string,
  nextUrl: string,
  pagerUrls: string[],
  count: number,
): PageSequence | undefined {
  const laterPages = pagerUrls
    .flatMap((url) => findVaryingNumber(nextUrl, url) ?? [])
    .filter(({ difference }) => difference > 0);
  const step = findVaryingNumber(pageUrl, nextUrl) ?? laterPages.toSorted((a, b) => a.difference - b.difference)[0];
  const parts = splitAtNumbers(nextUrl);
  const nextNumber = step && Number(parts[step.index]);
  // A cursor, such as an id or a timestamp, does not advance by a fixed amount.
  const isCounter =
    step &&
    nextNumber &&
    step.difference > 0 &&
    nextNumber < 1e6 &&
    (step.difference === 1 || nextNumber % step.difference <= 1);
  if (!isCounter) return undefined;
  const distances = laterPages
    .filter(({ index }) => index === step.index)
    .map(({ difference }) => difference / step.difference);
  const getUrl = (offset: number) => {
    const number = String(nextNumber + offset * step.difference).padStart(parts[step.index]?.length ?? 0, "0");
    return parts.with(step.index, number).join("");
  };
  return {
    urls: Array.from({ length: count }, (_, offset) => getUrl(offset)),
    knownCount: 1 + Math.floor(Math.max(0, ...distances)),
  };
}
