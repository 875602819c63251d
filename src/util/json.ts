export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    // Invalid JSON is an expected input, not an ignored error.
    return undefined;
  }
}

/** Returns a copy of JSON data with `transform` applied to each string. */
export function mapStrings<T>(value: T, transform: (text: string) => string): T;
export function mapStrings(value: unknown, transform: (text: string) => string): unknown {
  if (typeof value === "string") return transform(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, transform));
  if (typeof value !== "object" || value === null) return value;
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) copy[key] = mapStrings(copy[key], transform);
  return copy;
}
