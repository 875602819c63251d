import { scoreLines } from "./bm25.ts";

/** A sentence, or in Thai a phrase: the text up to a space between two Thai letters. */
const SEGMENT_PATTERN =
  /[\s\S]{20,240}?(?:[.!?;]["')\]]*\s+|[。！？\n]|(?<=[\u0e01-\u0e4e]) (?=[\u0e01-\u0e4e])|$)|[\s\S]{1,200}\s|[\s\S]{1,100}\p{M}{0,8}/gu;

const NEIGHBOR_WEIGHT = 0.4;

let encoder: TextEncoder | undefined;

function countBytes(text: string): number {
  encoder ??= new TextEncoder();
  return encoder.encode(text).length;
}

/** The half-open range of `text`, of about `maxBytes` in UTF-8, that is centered on its best match for `query`. */
export function findExcerptRange(query: string, text: string, maxBytes: number): [start: number, end: number] {
  if (text.length * 3 <= maxBytes || countBytes(text) <= maxBytes) return [0, text.length];
  const segments = text.match(SEGMENT_PATTERN) ?? [];
  const sizes = segments.map(countBytes);
  const { scores } = scoreLines(query, segments);
  const getScore = (index: number) => scores[index] ?? 0;
  const smoothed = scores.map((score, index) => score + (getScore(index - 1) + getScore(index + 1)) * NEIGHBOR_WEIGHT);
  const center = smoothed.indexOf(smoothed.reduce((best, score) => Math.max(best, score), 0));
  let [first, last, bytesBefore, bytesAfter] = [center, center, 0, 0];
  for (;;) {
    const remainingBytes = maxBytes - (sizes[center] ?? 0) - bytesBefore - bytesAfter;
    const [previousSize = Infinity, nextSize = Infinity] = [sizes[first - 1], sizes[last + 1]];
    if (Math.min(previousSize, nextSize) > remainingBytes) break;
    const prefersNext = bytesAfter / (1 + getScore(last + 1)) <= bytesBefore / (1 + getScore(first - 1));
    if (nextSize <= remainingBytes && (prefersNext || previousSize > remainingBytes))
      [last, bytesAfter] = [last + 1, bytesAfter + nextSize];
    else [first, bytesBefore] = [first - 1, bytesBefore + previousSize];
  }
  const start = segments.slice(0, first).join("").length;
  return [
    start,
    start +
      segments
        .slice(first, last + 1)
        .join("")
        .trimEnd().length,
  ];
}

/** `text`, or its best part with an ellipsis at each cut. */
export function createExcerpt(query: string, text: string, maxBytes: number): string {
  const [start, end] = findExcerptRange(query, text, maxBytes);
  return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.trimEnd().length ? "…" : ""}`;
}
