/** Reads text lines, SKUs, availability and ratings from the visible markup. */
import { splitIdentifier, UNSPACED_SCRIPT } from "../../../src/text/index.ts";
import {
  AMBIGUOUS_SKU_LABEL,
  IN_STOCK_PATTERN,
  NON_SKU_PREFIX,
  OUT_OF_STOCK_PATTERN,
  RATING_PATTERN,
  SKU_PATTERN,
} from "./patterns.ts";
import { type Availability, collapseWhitespace } from "./product.ts";

export const TEXT_NODE = 3;
export const INLINE_TAG_PATTERN = /^(?:span|b|strong|i|em|small|big|sup|sub|font|bdi|abbr|ins|u|a|mark)$/;

export function* iterateAncestors(element: Element): Generator<Element> {
  for (let current: Element | null = element; current; current = current.parentElement) yield current;
}

export const getMarkupWords = (element: Element): string =>
  splitIdentifier(["class", "id", "itemprop"].map((name) => element.getAttribute(name) ?? "").join(" "));

export const isElement = (node: Node): node is Element => node.nodeType === 1;

/** Returns the text of `element`, one line per block-level element. */
export function getTextLines(element: Element): string[] {
  const renderText = (node: Node): string => {
    if (!isElement(node)) return node.nodeType === TEXT_NODE ? (node.textContent ?? "").replace(/\s+/g, " ") : "";
    const innerText = node.localName === "select" ? "" : [...node.childNodes].map(renderText).join("");
    return INLINE_TAG_PATTERN.test(node.localName) ? ` ${innerText} ` : `\n${innerText}\n`;
  };
  return renderText(element).split("\n").map(collapseWhitespace).filter(Boolean);
}

export function findSku(lines: string[]): string | undefined {
  const text = lines.join(" | ");
  const matches = [...text.matchAll(SKU_PATTERN)].filter(
    ({ index }) => !NON_SKU_PREFIX.test(text.slice(Math.max(0, index - 10), index)),
  );
  return (matches.find(([matchedText]) => !AMBIGUOUS_SKU_LABEL.test(matchedText)) ?? matches[0])?.[1];
}

export function findAvailability(lines: string[]): Availability | undefined {
  const availabilityLine = lines.find(
    (line) =>
      line.length < (UNSPACED_SCRIPT.test(line) ? 30 : 90) &&
      (OUT_OF_STOCK_PATTERN.test(line) || IN_STOCK_PATTERN.test(line)),
  );
  return availabilityLine === undefined
    ? undefined
    : OUT_OF_STOCK_PATTERN.test(availabilityLine)
      ? "OutOfStock"
      : "InStock";
}

export function findRating(element: Element, lines: string[]): string | undefined {
  const ratingElements = [
    ...element.querySelectorAll('[class*="rating" i],[class*="star" i],[aria-label],[title]'),
  ].slice(0, 40);
  const labels = ratingElements.map((part) => part.getAttribute("aria-label") ?? part.getAttribute("title") ?? "");
  const ratingMatch = [...lines, ...labels].map((text) => RATING_PATTERN.exec(text)).find(Boolean);
  const numericRatings = ratingElements
    .filter((part) => /rating/.test(getMarkupWords(part)))
    .map((part) => /^[0-5][.,]\d{1,2}(?!\d)/.exec(collapseWhitespace(part.textContent))?.[0]);
  return ratingMatch?.[1] ?? ratingMatch?.[2] ?? numericRatings.find(Boolean);
}
