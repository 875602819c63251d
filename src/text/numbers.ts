import { normalizeCharacters } from "./normalization.ts";

const NUMBER_PATTERN = /[-−]?\d[\d,]*(?:\.\d+)?/g;

export const findNumbers = (text: string): string[] => normalizeCharacters(text).match(NUMBER_PATTERN) ?? [];

/** Undefined unless `text` has exactly one number. */
export function parseSingleNumber(text: string): number | undefined {
  const [number, ...others] = findNumbers(text);
  return number && others.length === 0 ? Number(number.replace("−", "-").replaceAll(",", "")) : undefined;
}
