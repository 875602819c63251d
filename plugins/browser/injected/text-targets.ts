import type { ObserveOptions } from "../../../src/core/index.ts";
import { foldText } from "../../../src/text/index.ts";
import { canReachClickHandler, textTargets } from "./delegation.ts";
import { getChildren } from "./flat-tree.ts";
import { getCachedPage, invalidateElement } from "./mutation-tracker.ts";
import type { SnapshotIndex } from "./snapshot-index.ts";

const MAX_TEXT_TARGETS = 20;

/**
 * Makes the visible elements whose text equals `query` controls. Nothing marks a drop zone, or a row whose listener is
 * on the document, so only an action that names one can identify it.
 */
export function addTextTargets(page: SnapshotIndex, { query, textTargets: scope }: ObserveOptions): SnapshotIndex {
  if (!scope || !query) return page;
  const expected = foldText(query);
  const hiddenTextNodes = new Set(page.snapshot.hiddenTextNodes);
  const hasExpectedText = (element: Element) => {
    const textNodes = getChildren(element).filter((child) => child instanceof Text && !hiddenTextNodes.has(child));
    const directText = textNodes.map(({ textContent }) => textContent).join("");
    return /\S/.test(directText) && [directText, element.textContent].some((text) => foldText(text) === expected);
  };
  const matches = page.snapshot.visitedElements
    .values()
    .filter((element) => hasExpectedText(element) && (scope === "all" || canReachClickHandler(element)));
  for (const element of matches.take(MAX_TEXT_TARGETS)) {
    textTargets.add(element);
    invalidateElement(element, false);
  }
  return getCachedPage();
}
