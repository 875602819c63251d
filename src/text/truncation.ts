/** Longer than any real grapheme cluster. It bounds the text that is segmented for one cut. */
const CONTEXT_CHARS = 256;
/** No cluster contains two adjacent printable ASCII characters. */
const ASCII_PAIR_PATTERN = /^[ -~]{2}$/;

let segmenter: Intl.Segmenter | undefined;

/** The greatest offset up to `offset` that lies between two grapheme clusters. */
export function findGraphemeBoundary(text: string, offset: number): number {
  if (offset <= 0 || offset >= text.length) return Math.max(0, Math.min(offset, text.length));
  if (ASCII_PAIR_PATTERN.test(text.slice(offset - 1, offset + 1))) return offset;
  // Flags pair up from the start of their run, so the context must not begin inside one.
  let start = Math.max(0, offset - CONTEXT_CHARS);
  while (start > 0 && /[\udde6-\uddff\ud83c]/.test(text.charAt(start))) start--;
  segmenter ??= new Intl.Segmenter();
  const clusterStart =
    start + (segmenter.segment(text.slice(start, offset + 2)).containing(offset - start)?.index ?? 0);
  if (offset - clusterStart < CONTEXT_CHARS) return clusterStart;
  // An artificially long cluster is split between code points, so that a cursor always advances.
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
}

/** At most `maxChars` UTF-16 units of `text`, cut between grapheme clusters. */
export const truncateText = (text: string, maxChars: number): string =>
  text.length <= maxChars ? text : text.slice(0, findGraphemeBoundary(text, Math.floor(maxChars)));
