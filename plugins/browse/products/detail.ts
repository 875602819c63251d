/** Extracts the main product of a detail page. */
import { foldText } from "../../../src/text/index.ts";
import { type Card, filterLinkedCards } from "./cards.ts";
import { findAvailability, findRating, findSku, getMarkupWords, getTextLines, iterateAncestors } from "./layout.ts";
import { BUY_LABEL_PATTERN, BUY_MARKUP, CART_PATTERN, IN_STOCK_PATTERN } from "./patterns.ts";
import { isReductionOf, type PriceTag } from "./price-tags.ts";
import { collapseWhitespace, type ProductFields } from "./product.ts";
import { findNeighbourSections, findRelatedSections, isUnavailableText, SECTION_ATTRIBUTE } from "./sections.ts";

const LINES_BEFORE_TITLE = 8;
const LINES_AFTER_TITLE = 70;
const MAX_PRICE_DISTANCE_ELEMENTS = 80;
const MAX_BUY_DISTANCE_ELEMENTS = 30;

function isBuyControl(control: Element): boolean {
  const label =
    collapseWhitespace(control.textContent) ||
    (["value", "alt", "aria-label"].map((name) => control.getAttribute(name)).find(Boolean) ?? "");
  return (
    (label.length < 40 && BUY_LABEL_PATTERN.test(label)) ||
    BUY_MARKUP.test(`${control.getAttribute("class")} ${control.getAttribute("id")}`)
  );
}

/** Returns the heading that best matches `names`, the page's titles. */
export function findTitleElement(body: Element, names: (string | undefined)[]): Element | undefined {
  const foldedNames = names.flatMap((name) => (name ? foldText(name) : []));
  const headings = [...body.querySelectorAll('h1,h2,h3,[itemprop="name"],[class*="title" i],[class*="name" i]')].slice(
    0,
    1500,
  );
  const scoreHeading = (heading: Element) => {
    const text = foldText(collapseWhitespace(heading.textContent));
    const overlapRatio = Math.max(
      0,
      ...foldedNames.map((name) =>
        name.includes(text) || text.includes(name)
          ? Math.min(text.length, name.length) / Math.max(text.length, name.length)
          : 0,
      ),
    );
    const isMain = heading.localName === "h1" && text !== "" && !heading.closest("nav,footer");
    return text.length > 300
      ? 0
      : (overlapRatio > 0.3 ? 1 + overlapRatio : 0) + (isMain ? 1.2 : 0) - (heading.closest("a,nav") ? 0.5 : 0);
  };
  const findBestHeading = (candidates: Element[]) =>
    candidates
      .map((heading) => ({ heading, score: scoreHeading(heading) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)[0]?.heading;
  // Some pages have no heading markup.
  const getTextElements = () =>
    [...body.querySelectorAll("[data-size]")].filter(
      (element) => !element.closest("a") && element.childElementCount < 3,
    );
  return findBestHeading(headings) ?? findBestHeading(getTextElements().slice(0, 1500));
}

/** Returns a query value or path segment that resembles a product id: /dp/B0756B4GVG, ?sku=1049084. */
export function findIdInUrl(href: string | undefined): string | undefined {
  const url = URL.parse(href ?? "");
  const idParameter = [...(url?.searchParams ?? [])].find(
    ([name, value]) => /(?:sku|id|no|code)$/i.test(name) && /^(?=.*\d)\w{5,20}$/.test(value),
  );
  const segments = url?.pathname.split("/").map((segment) => segment.replace(/\.\w{2,5}$/, "")) ?? [];
  return idParameter?.[1] ?? segments.findLast((segment) => /^(?=.*\d)[A-Za-z\d]{5,20}$/.test(segment));
}

export function extractMainProduct(body: Element, title: Element, tags: PriceTag[], allCards: Card[]) {
  const elements = [...body.querySelectorAll("*")];
  const relatedSections = new Set([
    ...findRelatedSections(body, title),
    ...findNeighbourSections(elements, title, tags),
  ]);
  const linkedCards = new Set(filterLinkedCards(allCards));
  // A section that has only a name and prices is another product. One with more text may be the main offer.
  const isRelatedCard = (card: Card) =>
    linkedCards.has(card) ||
    (card.container.hasAttribute(SECTION_ATTRIBUTE) && !card.fields.details) ||
    iterateAncestors(card.container).some((ancestor) => relatedSections.has(ancestor));
  const relatedCards = allCards.filter(isRelatedCard);
  const unlinkedCards = [...new Set(allCards).difference(new Set(relatedCards))];
  const documentOrder = new Map(elements.map((element, index) => [element, index]));
  const getOffsetFromTitle = (element: Element) => (documentOrder.get(element) ?? 0) - (documentOrder.get(title) ?? 0);
  const relatedContainers = new Set(relatedCards.map(({ container }) => container));
  const isInMainProduct = (element: Element) =>
    !iterateAncestors(element).some(
      (container) =>
        relatedContainers.has(container) ||
        relatedSections.has(container) ||
        container.localName === "footer" ||
        container.localName === "nav",
    );
  const getDistancePenalty = ({ element }: PriceTag) =>
    Math.log2(1 + Math.abs(getOffsetFromTitle(element)) / 12) * (getOffsetFromTitle(element) < 0 ? 1.5 : 1);
  const mainTags = tags.filter(({ element }) => isInMainProduct(element));
  const scoredTags = mainTags
    .filter(({ isPreviousPrice }) => !isPreviousPrice)
    .map((tag) => ({ tag, score: tag.weight - getDistancePenalty(tag) }))
    .sort((a, b) => b.score - a.score);
  const buyControls = [...body.querySelectorAll('button,a,input,[role="button"]')].filter(
    (control) => isBuyControl(control) && !control.hasAttribute("disabled") && isInMainProduct(control),
  );
  // Where the layout puts the offer far from the title, its button identifies the price.
  const findAdjacentButton = ({ element, weight }: PriceTag) =>
    weight >= -1 && !element.closest("header")
      ? buyControls.find(
          (control) =>
            Math.abs(getOffsetFromTitle(control) - getOffsetFromTitle(element)) < MAX_BUY_DISTANCE_ELEMENTS &&
            !control.closest("header"),
        )
      : undefined;
  const topTag =
    scoredTags[0] && scoredTags[0].score > -3
      ? scoredTags[0].tag
      : scoredTags
          .map(({ tag }) => tag)
          .sort((a, b) => b.weight - a.weight)
          .find(findAdjacentButton);
  const areAdjacent = (...pair: Element[]) => {
    const [start = 0, end = 0] = pair.map((element) => documentOrder.get(element) ?? 0).sort((a, b) => a - b);
    return (
      end - start < 5 && !elements.slice(start + 1, end).some((element) => element.matches("h2,h3,h4,a,img,li,tr"))
    );
  };
  // Of two adjacent amounts, the higher is the previous price, even without a strikethrough.
  const lowerAdjacentPrice = scoredTags.find(
    ({ tag }) =>
      topTag &&
      isReductionOf(tag, topTag) &&
      tag.amount > topTag.amount / 4 &&
      tag.weight >= topTag.weight &&
      tag.currency === topTag.currency &&
      areAdjacent(tag.element, topTag.element),
  );
  const price = lowerAdjacentPrice?.tag ?? topTag;

  const buyControl =
    buyControls.find((control) => getOffsetFromTitle(control) > -30) ?? (price && findAdjacentButton(price));

  // A priced product on a site with a cart is in stock unless the page states otherwise.
  const hasCart = [...body.querySelectorAll("a,form")].some((element) =>
    CART_PATTERN.test(`${element.getAttribute("href") ?? element.getAttribute("action")} ${getMarkupWords(element)}`),
  );

  for (const container of relatedContainers) container.remove();
  const lines = getTextLines(body);
  const name = getTextLines(title).join(" ");
  const marker = title.insertAdjacentElement(
    "beforebegin",
    Object.assign(body.ownerDocument.createElement("p"), { textContent: "\0" }),
  );
  const titleLineIndex = Math.max(0, getTextLines(body).indexOf("\0"));
  marker?.remove();
  const nearbyLines = lines.slice(titleLineIndex, titleLineIndex + LINES_AFTER_TITLE);
  const skuElement = [...body.querySelectorAll('[class*="sku" i],[id*="sku" i],[data-sku]')].find(
    (element) =>
      /(?:^| )sku$/.test(getMarkupWords(element)) &&
      /^(?=.*\d)[\w./-]{3,40}$/.test(collapseWhitespace(element.textContent)),
  );
  const fields: ProductFields = {
    name,
    price: price?.text,
    amount: price?.amount,
    currency: price?.currency,
    rating: findRating(title.parentElement ?? title, nearbyLines.slice(0, 12)),
    details: nearbyLines.find((line) => line.length > 60 && line !== name),
    sku:
      findSku([
        ...lines.slice(titleLineIndex),
        ...lines.slice(Math.max(0, titleLineIndex - LINES_BEFORE_TITLE), titleLineIndex),
      ]) ??
      (skuElement && collapseWhitespace(skuElement.textContent)),
    availability: findAvailability(nearbyLines.slice(1)) ?? (buyControl || (price && hasCart) ? "InStock" : undefined),
  };
  const listRows =
    unlinkedCards.length > 2
      ? unlinkedCards
      : unlinkedCards.filter(({ container }) => container.querySelector("h2,h3,h4,button"));
  const isInList = (element: Element) =>
    listRows.length > 1 && listRows.some(({ container }) => container.contains(element));
  const hasProminentPrice =
    price &&
    price.weight >= 1 &&
    Math.abs(getOffsetFromTitle(price.element)) < MAX_PRICE_DISTANCE_ELEMENTS &&
    !price.element.closest("a,label,li") &&
    !isInList(price.element);
  const hasOffer =
    (price !== undefined && (price.element.textContent.trim().length < 40 || buyControl !== undefined)) ||
    fields.availability === "OutOfStock";
  const isOfferBelowTitle = price
    ? getOffsetFromTitle(price.element) > 0 && getOffsetFromTitle(price.element) < 12 && price.weight >= -1
    : nearbyLines.slice(1, 4).some(isUnavailableText);
  // A listing's filter names both states, or a count.
  const statusLines = nearbyLines.slice(1, 4);
  const isUnavailable =
    statusLines.some((line) => isUnavailableText(line) && !/\d/.test(line)) &&
    !statusLines.some((line) => IN_STOCK_PATTERN.test(line) && !isUnavailableText(line));
  const precedesCards = (element: Element) =>
    allCards.every(
      ({ container }) =>
        getOffsetFromTitle(container) < 0 || getOffsetFromTitle(container) > getOffsetFromTitle(element),
    );
  const isUnpricedDetail =
    !price &&
    unlinkedCards.length === 0 &&
    (isUnavailable ||
      (buyControl?.localName === "button" && getOffsetFromTitle(buyControl) > 0 && precedesCards(buyControl)));
  // A heading and a price are not sufficient: listings have prices in banners and filters.
  const isDetail =
    hasProminentPrice ||
    (unlinkedCards.length === 0 &&
      (hasOffer || !price) &&
      (relatedSections.size > 0 || allCards.every(({ container }) => container.hasAttribute(SECTION_ATTRIBUTE))) &&
      isOfferBelowTitle) ||
    (fields.sku !== undefined && !unlinkedCards.some((card) => card.fields.sku)) ||
    isUnpricedDetail ||
    (hasOffer && (allCards.length === 0 || (buyControl && !isInList(buyControl))));
  const isPriceCertain =
    price !== undefined &&
    price.weight >= 3 &&
    price.weight - getDistancePenalty(price) >= 0.5 &&
    !isInList(price.element);
  return {
    fields,
    isPriceCertain,
    nearbyText: nearbyLines.slice(1, 25).join(" "),
    tags: mainTags,
    otherProducts: relatedCards,
    isDetail,
    text: lines.join(" "),
  };
}
