/** Gives each product a container of its own where the page's markup has none. */
import { getMarkupWords, getTextLines, iterateAncestors, TEXT_NODE } from "./layout.ts";
import { findMoney } from "./money.ts";
import {
  BARE_PRICE_PREFIX,
  BUY_LABEL_PATTERN,
  NON_PRICE_LABEL,
  OUT_OF_STOCK_PATTERN,
  PRICE_LABEL,
  PRICE_MARKUP,
  PRICE_ON_REQUEST_PATTERN,
  RELATED_HEADING,
  RELATED_MARKUP,
} from "./patterns.ts";
import type { PriceTag } from "./price-tags.ts";
import { collapseWhitespace } from "./product.ts";

const HEADING_SELECTOR = "h1,h2,h3,h4,h5,dt";
const MAX_LABEL_CHARS = 20;
const MAX_STATUS_CHARS = 60;
const MAX_OFFER_DISTANCE_ELEMENTS = 12;
const MAX_NEIGHBOUR_LINES = 4;
const MAX_RELATED_HEADING_CHARS = 70;

/** Marks a container that this module created. */
export const SECTION_ATTRIBUTE = "data-product-section";

function wrapNodes(nodes: Node[], parent: Element, nextSibling: Node | null): void {
  const section = parent.ownerDocument.createElement("article");
  section.setAttribute(SECTION_ATTRIBUTE, "");
  parent.insertBefore(section, nextSibling);
  section.append(...nodes);
}

const isLabel = (text: string) => isPriceLabel(text) || BUY_LABEL_PATTERN.test(text);

/** Such a heading or link belongs to the product above it. */
const isOfferLabel = (text: string) => text.replace(BARE_PRICE_PREFIX, "") === "" || BUY_LABEL_PATTERN.test(text);

const isPriceLabel = (text: string) =>
  text.length < MAX_LABEL_CHARS && (PRICE_LABEL.test(text) || NON_PRICE_LABEL.test(text));

export const isUnavailableText = (text: string) =>
  text.length < MAX_STATUS_CHARS && (OUT_OF_STOCK_PATTERN.test(text) || PRICE_ON_REQUEST_PATTERN.test(text));

/** In a flat list, each heading or link and the siblings that follow it describe one product. */
function wrapHeadingRuns(parent: Element, pricedElements: Set<Node>, title: Element | undefined): void {
  const findNames = (selector: string) =>
    [...parent.children].filter(
      (child) =>
        child.matches(selector) &&
        !pricedElements.has(child) &&
        /\p{L}/u.test(child.textContent) &&
        !isOfferLabel(collapseWhitespace(child.textContent)),
    );
  const headings = findNames(HEADING_SELECTOR);
  const links = findNames("a[href]");
  const hasDistinctLinks = new Set(links.map((link) => link.getAttribute("href"))).size === links.length;
  const names = new Set<Node>(headings.some((heading) => heading !== title) || !hasDistinctLinks ? headings : links);
  if (names.size < 2) return;
  const runs: Node[][] = [];
  for (const node of parent.childNodes) {
    if (names.has(node)) runs.push([]);
    runs.at(-1)?.push(node);
  }
  const isOffer = (node: Node) => pricedElements.has(node) || isUnavailableText(collapseWhitespace(node.textContent));
  // A single offer below the title follows a subtitle, and is the main product's.
  if (runs.filter((run) => run.some(isOffer) && !isLabel(collapseWhitespace(run[0]?.textContent))).length < 2) return;
  for (const run of runs) if (run[0] && run[0] !== title) wrapNodes(run, parent, run[0]);
}

/** A price that is a text node beside headings needs an element of its own, or it would belong to their parent. */
export function wrapLooseText(body: Element): void {
  for (const heading of body.querySelectorAll(HEADING_SELECTOR)) {
    const node = heading.nextSibling;
    if (node?.nodeType !== TEXT_NODE || findMoney(node.textContent ?? "").length === 0) continue;
    const span = body.ownerDocument.createElement("span");
    heading.after(span);
    span.append(node);
  }
}

/** A comparison table has one product in each column: names in the first row, and prices in a later one. */
function wrapTableColumns(table: Element, pricedElements: Set<Element>): void {
  const rows = [...table.querySelectorAll("tr")];
  const pricedRows = rows.filter((row) => pricedElements.has(row));
  const [headerRow] = rows;
  const isPriceRow = ({ children: [first, ...others] }: Element) =>
    first !== undefined &&
    others.filter((cell) => pricedElements.has(cell)).length >= (pricedElements.has(first) ? 1 : 2) &&
    (pricedElements.has(first) || isPriceLabel(collapseWhitespace(first.textContent)));
  const [priceRow] = pricedRows;
  if (!headerRow || !priceRow || priceRow === headerRow || pricedRows.length > 2 || !pricedRows.every(isPriceRow))
    return;
  if (!table.parentElement || rows.some((row) => row.childElementCount !== headerRow.childElementCount)) return;
  const cellsByRow = rows.map((row) => [...row.children]);
  const firstColumnIndex = pricedElements.has(priceRow.children[0] ?? priceRow) ? 0 : 1;
  for (let columnIndex = firstColumnIndex; columnIndex < (cellsByRow[0]?.length ?? 0); columnIndex++) {
    wrapNodes(
      cellsByRow.flatMap((cells) => cells[columnIndex] ?? []),
      table.parentElement,
      table,
    );
  }
}

export function wrapProductSections(tags: PriceTag[], title: Element | undefined): void {
  const pricedElements = new Set(tags.flatMap(({ element }) => iterateAncestors(element).toArray()));
  for (const element of pricedElements) {
    if (element.localName === "table") wrapTableColumns(element, pricedElements);
    else wrapHeadingRuns(element, pricedElements, title);
  }
}

/** Returns the elements that present other products than the one that `title` names. */
export function findRelatedSections(body: Element, title: Element): Element[] {
  const titleAncestors = new Set(iterateAncestors(title));
  const markedSections = [...body.querySelectorAll("[class],[id]")].filter(
    (element) => RELATED_MARKUP.test(getMarkupWords(element)) && !PRICE_MARKUP.test(getMarkupWords(element)),
  );
  const headedSections = [...body.querySelectorAll("h2,h3,h4")].flatMap((heading) => {
    const text = collapseWhitespace(heading.textContent);
    if (
      heading === title ||
      text.length > MAX_RELATED_HEADING_CHARS ||
      !RELATED_HEADING.test(text) ||
      PRICE_LABEL.test(text)
    )
      return [];
    return iterateAncestors(heading).find((ancestor) => ancestor.nextElementSibling)?.nextElementSibling ?? [];
  });
  return [...markedSections, ...headedSections].filter((section) => !titleAncestors.has(section));
}

/**
 * Returns the small blocks with a heading and a price that follow the main product's own offer: its price, or a
 * statement that it has none. `elements` is in document order.
 */
export function findNeighbourSections(elements: Element[], title: Element, tags: PriceTag[]): Element[] {
  const standaloneTags = tags.filter(
    ({ element, weight }) => weight >= -1 && collapseWhitespace(element.textContent).length < MAX_LABEL_CHARS,
  );
  const priceElements = new Set(standaloneTags.map(({ element }) => element));
  const titleIndex = elements.indexOf(title);
  const followingElements = elements.slice(titleIndex + 1);
  const offerIndex = followingElements
    .slice(0, MAX_OFFER_DISTANCE_ELEMENTS)
    .findIndex(
      (element) =>
        priceElements.has(element) ||
        element.matches(HEADING_SELECTOR) ||
        isUnavailableText(collapseWhitespace(element.textContent)),
    );
  const offer = followingElements[offerIndex];
  if (!offer || (offer.matches(HEADING_SELECTOR) && !priceElements.has(offer))) return [];
  return followingElements.slice(offerIndex + 1).flatMap((heading) => {
    const section = heading.parentElement;
    if (
      !section ||
      !heading.matches("h2,h3,h4") ||
      priceElements.has(heading) ||
      section.childElementCount > MAX_NEIGHBOUR_LINES
    )
      return [];
    const isProduct =
      !section.contains(title) &&
      !section.contains(offer) &&
      !isLabel(collapseWhitespace(heading.textContent)) &&
      getTextLines(section).length <= MAX_NEIGHBOUR_LINES &&
      [...section.querySelectorAll("*")].some((element) => priceElements.has(element));
    return isProduct ? section : [];
  });
}
