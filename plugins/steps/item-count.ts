import type { StepContext } from "../../src/core/index.ts";
import { extractPrices } from "./prices.ts";
import { findNoResultsMessage, findResults, isContentControl, observeContent } from "./search-results.ts";

const getLargestGroupSize = <T>(items: T[], getKey: (item: T) => unknown) =>
  Math.max(0, ...[...Map.groupBy(items, getKey).values()].map(({ length }) => (length > 1 ? length : 0)));

/** The length of the longest list outside the page's menus: results, table rows, list items or cards. */
export async function countItems(context: StepContext): Promise<number> {
  const content = await observeContent(context);
  if (findNoResultsMessage(content)) return 0;
  const controls = content.controls.filter(isContentControl);
  if (context.native) return getLargestGroupSize(controls, ({ traits }) => `${traits.hints} ${traits.ancestorLabels}`);
  const lines = (await context.renderMarkdown()).split("\n");
  const countLines = (pattern: RegExp) => lines.filter((line) => pattern.test(line)).length;
  const resultCount = findResults(content, "").length;
  return Math.max(
    resultCount,
    // Each table has a header row and a delimiter row.
    countLines(/^\|/) - 2 * countLines(/^\| ?:?---/),
    // An item that is only a link is either a result or part of a menu.
    countLines(/^(?:[-*]|\d+\.) (?!\[[^\]]*\]\([^)]*\)$)/),
    resultCount > 1
      ? 0
      : getLargestGroupSize(
          lines.flatMap((line) => /^#{2,} /.exec(line)?.[0] ?? []),
          String,
        ),
    resultCount > 1 ? 0 : lines.filter((line) => extractPrices(line).length > 0).length,
  );
}
