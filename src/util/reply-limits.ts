/** Some MCP hosts truncate a result at 10 KiB; the difference is reserved for the protocol envelope. */
export const MAX_REPLY_BYTES = 9_000;
export const MAX_HREF_CHARS = 200;

/** The fraction of a page reply that is reserved for text when the controls would fill it. */
const TEXT_SHARE = 0.4;
const MAX_TEXT_BYTE_SCALE = 1.6;
/** Tools estimate their fixed fields, so the final limit allows this much more. */
const ESTIMATE_TOLERANCE_BYTES = 700;
/** Only artificial text has longer grapheme clusters. */
const MAX_CLUSTER_CHARS = 32;

/** Lets a driver stop describing controls where the reply would be full. */
export interface ReplyBudget {
  bytes: number;
  textShare: number;
  maxHrefChars: number;
}

export const createReplyBudget = (bytes: number): ReplyBudget => ({
  bytes,
  textShare: TEXT_SHARE,
  maxHrefChars: MAX_HREF_CHARS,
});

export const countJsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? "");

/** What is left of `bytes` after `values`. A number among them is a reserve in bytes. */
export const getRemainingBytes = (bytes: number, ...values: unknown[]): number =>
  values.reduce<number>((left, value) => left - (typeof value === "number" ? value : countJsonBytes(value)), bytes);

/** The `maxBytes` of a reply whose `data` has already been fitted, and must not be truncated again. */
export const getUntruncatedLimit = (data: unknown): number => Math.max(MAX_REPLY_BYTES, countJsonBytes(data));

let segmenter: Intl.Segmenter | undefined;

/** Cuts between grapheme clusters. A first cluster that exceeds `length` is split, so that a cursor always advances. */
export function getPrefix(text: string, length: number): string {
  if (length >= text.length || /^[ -~]{2}$/.test(text.slice(length - 1, length + 1))) return text.slice(0, length);
  segmenter ??= new Intl.Segmenter();
  const boundary = segmenter.segment(text.slice(0, length + 2)).containing(length)?.index;
  if (boundary || length < MAX_CLUSTER_CHARS) return text.slice(0, boundary);
  return text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length);
}

/** The longest prefix of `text` that takes at most `bytes` as a JSON string. */
export function fitText(text: string, bytes: number): string {
  const limit = Math.max(0, Math.floor(bytes));
  let prefix = getPrefix(text, limit);
  for (let size = countJsonBytes(prefix); size > limit && prefix; size = countJsonBytes(prefix))
    prefix = getPrefix(prefix, Math.min(prefix.length - 1, Math.floor((prefix.length * limit) / size)));
  return prefix;
}

/** A larger share of a budget for a script such as Thai, in which a passage takes up to three times the bytes. */
export function scaleTextBytes(text: string, bytes: number): number {
  const bytesPerChar = Buffer.byteLength(text) / Math.max(1, text.length);
  return bytes * Math.min(MAX_TEXT_BYTE_SCALE, Math.max(1, bytesPerChar - 1));
}

/** The leading items that take at most `bytes` as a JSON array. */
export function fitItems<T>(items: T[], bytes: number): T[] {
  let usedBytes = 2;
  const overflowIndex = items.findIndex((item) => {
    usedBytes += countJsonBytes(item) + 1;
    return usedBytes > bytes;
  });
  return overflowIndex < 0 ? items : items.slice(0, overflowIndex);
}

export const fitLastItems = <T>(items: T[], bytes: number): T[] => fitItems(items.toReversed(), bytes).reverse();

/** Like `fitItems`, but never empty unless `items` is, so that a cursor always advances. */
export const fitPageOfItems = <T>(items: T[], bytes: number): T[] =>
  items.slice(0, Math.max(1, fitItems(items, bytes).length));

/** Divides `bytes` between a page's text and its controls. What one does not need goes to the other. */
export function fitTextAndItems<T>(text: string, items: T[], bytes: number, textShare = TEXT_SHARE) {
  const fitted = fitPageOfItems(items, bytes - Math.min(countJsonBytes(text), bytes * textShare));
  return { text: fitText(text, getRemainingBytes(bytes, fitted)), items: fitted };
}

function truncateJson(value: unknown, maxChars: number, maxItems: number): unknown {
  if (typeof value === "string") return value.length > maxChars ? `${getPrefix(value, maxChars)}…` : value;
  if (Array.isArray(value)) return value.slice(0, maxItems).map((item) => truncateJson(item, maxChars, maxItems));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).slice(0, Math.max(40, maxItems));
  return Object.fromEntries(entries.map(([key, item]) => [key, truncateJson(item, maxChars, maxItems)]));
}

/** The final limit on a reply. Tools fit their own content and return a cursor; this truncates what they missed. */
export function stringifyWithin(data: object, bytes: number): string {
  let json = JSON.stringify(data);
  const left_out = "Long texts and lists were shortened to fit the reply. Use jev_read for the rest.";
  for (let scale = 4096; Buffer.byteLength(json) > bytes + ESTIMATE_TOLERANCE_BYTES && scale >= 16; scale /= 2)
    json = JSON.stringify(Object.assign({}, truncateJson(data, Math.max(scale, 64), scale / 16), { left_out }));
  return json;
}
