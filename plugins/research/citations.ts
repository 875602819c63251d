import * as v from "valibot";
import { findExcerptRange, truncateText } from "../../src/text/index.ts";
import { fitText } from "../../src/util/index.ts";
import type { RankedPassage } from "./passages.ts";
import type { SourcePage } from "./source-page.ts";

/** With these, five sources usually fit in one reply. */
const BYTES_PER_SOURCE = 1400;
const LEADING_PASSAGE_COUNT = 2;
const LEADING_PASSAGE_BYTES = 2400;
const PASSAGE_BYTES = 1000;
/** A source's further passages must score this fraction of the best passage of all. */
const MIN_RELATIVE_SCORE = 0.5;

const OptionalText = v.optional(v.string());

export const Source = v.object({
  url: v.string(),
  title: v.string(),
  author: OptionalText,
  published: OptionalText,
  profile_id: OptionalText,
  passages: v.array(
    v.object({ text: v.string(), heading: OptionalText, table_header: OptionalText, page: v.optional(v.number()) }),
  ),
});
export const SkippedPage = v.object({ url: v.string(), reason: v.string(), profile_id: OptionalText });

export type Source = v.InferOutput<typeof Source>;
export type SkippedPage = v.InferOutput<typeof SkippedPage>;

/** Each source gets its best passage, and the others share the remaining bytes. `duplicates` maps a page to its original. */
export function selectCitations(passages: RankedPassage[], maxSources: number) {
  const sourcesByText = new Map<string, SourcePage>();
  const duplicates = new Map<SourcePage, SourcePage>();
  const groups = [...Map.groupBy(passages, ({ source }) => source)]
    .filter(([source, group]) => {
      const originals = group.map(({ text }) => sourcesByText.getOrInsert(text, source));
      // One short line, such as a price, can be equal on the pages of different things.
      const isCopy = !originals.includes(source) && group.some(({ text }) => text.length >= 80);
      if (isCopy && originals[0]) duplicates.set(source, originals[0]);
      return !isCopy;
    })
    .slice(0, maxSources);
  const bestBySource = new Map(groups.map(([source, group]) => [source, group[0]]));
  const quotePassage = (passage: RankedPassage) => {
    const bytes = passages.indexOf(passage) < LEADING_PASSAGE_COUNT ? LEADING_PASSAGE_BYTES : PASSAGE_BYTES;
    return passage.text.slice(...findExcerptRange(passage.query, passage.text, bytes));
  };
  const quotations = new Map<RankedPassage, string>();
  let remainingBytes = BYTES_PER_SOURCE * Math.max(5, groups.length);
  const required = new Set([...bestBySource.values(), ...passages.slice(0, LEADING_PASSAGE_COUNT)]);
  for (const passage of new Set([...required, ...passages])) {
    const best = passage && bestBySource.get(passage.source);
    if (!passage || !best) continue;
    const text = quotePassage(passage);
    const bytes = Buffer.byteLength(text + passage.heading) + (passage === best ? 200 : 30);
    const isWorthAdding =
      bytes <= remainingBytes &&
      passage.score >= (passages[0]?.score ?? 0) * MIN_RELATIVE_SCORE &&
      sourcesByText.get(passage.text) === passage.source;
    if (!required.has(passage) && !isWorthAdding) continue;
    quotations.set(passage, text);
    remainingBytes -= bytes;
  }
  const sources = groups.map(
    ([{ page }, group]): Source => ({
      url: truncateText(page.url, 2000),
      title: fitText(page.title || page.heading, 300),
      author: page.author,
      published: page.published,
      passages: group
        .filter((passage) => quotations.has(passage))
        .map((passage) => ({
          text: quotations.get(passage) ?? "",
          heading: passage.heading && fitText(passage.heading, 300),
          table_header: passage.tableHeader && fitText(passage.tableHeader, 400),
          page: passage.pageNumber,
        })),
    }),
  );
  return { sources, citedPages: new Set(bestBySource.keys()), duplicates };
}
