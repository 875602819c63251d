/** Extracts product cards from a listing: container elements that each have a name and a price. */
import { findAvailability, findRating, findSku, getMarkupWords, getTextLines, iterateAncestors } from "./layout.ts";
import { findMoney } from "./money.ts";
import { BUY_LABEL_PATTERN, OUT_OF_STOCK_PATTERN, PRICE_LABEL } from "./patterns.ts";
import type { PriceTag } from "./price-tags.ts";
import { collapseWhitespace, type ProductFields } from "./product.ts";
import { isUnavailableText, SECTION_ATTRIBUTE } from "./sections.ts";

const MAX_DEPTH = 9;
const MAX_CARD_TAGS = 6;
const MAX_CARD_CHARS = 900;
const NAME_SELECTOR = 'h2,h3,h4,h5,dt,[itemprop="name"],[class*="title" i],[class*="name" i]';

/** Shorthand is also part of names: "Monitor 4K". */
const isPriceText = (text: string) =>
  findMoney(text).some((money) => !money.isShorthand || money.index === 0 || PRICE_LABEL.test(text));

const isProductName = (text: string) =>
  /\p{L}{2}|\p{L}.*\d/u.test(text) &&
  !(text.length < 25 && (BUY_LABEL_PATTERN.test(text) || OUT_OF_STOCK_PATTERN.test(text) || isPriceText(text)));

const findLinks = (container: Element) =>
  [container.closest("a"), ...container.querySelectorAll("a")].filter((link): link is HTMLAnchorElement =>
    /^http(?!.*#$)/.test(link?.getAttribute("href") ?? ""),
  );

const getFirstClass = (element: Element) => element.getAttribute("class")?.trim().split(/\s/)[0];

function findProductName(container: Element): { name: string; element: Element } | undefined {
  const getFirstNameLine = (element: Element) => ({
    element,
    name: getTextLines(element).find(isProductName) ?? "",
  });
  const links = findLinks(container).filter((link) => container.contains(link));
  const headings = [...container.querySelectorAll(NAME_SELECTOR)].filter(
    (heading) => !/brand|shop|seller|store|price/.test(getMarkupWords(heading)),
  );
  const imageNames = [...container.querySelectorAll("img[alt]")].map((element) => ({
    element,
    name: collapseWhitespace(element.getAttribute("alt")),
  }));
  const linkNames = links.map(getFirstNameLine).sort((a, b) => b.name.length - a.name.length);
  return [...headings.map(getFirstNameLine), ...linkNames, ...imageNames].find(({ name }) => isProductName(name));
}

/** Returns the current price. Among tags of equal rounded weight, the lowest amount wins. */
function selectCurrentPrice(tags: PriceTag[]): PriceTag | undefined {
  return tags
    .filter(({ isPreviousPrice }) => !isPreviousPrice)
    .sort((a, b) => Math.round(b.weight) - Math.round(a.weight) || a.amount - b.amount)[0];
}

export interface Card {
  container: Element;
  tags: PriceTag[];
  fields: ProductFields;
}

/** For a line that has both a name and a price: "Tea - $5". */
const removePrices = (line: string, tags: PriceTag[]) =>
  tags.reduce((text, tag) => text.replace(tag.text, ""), line).replace(/^[\s:–-]+|[\s:.–-]+$/g, "");

function extractCardFields(container: Element, tags: PriceTag[]): ProductFields {
  const lines = getTextLines(container);
  const nameMatch = findProductName(container);
  const name = nameMatch?.name ?? lines.map((line) => removePrices(line, tags)).find(isProductName);
  const { text: price, amount, currency } = selectCurrentPrice(tags) ?? {};
  const link =
    (nameMatch && findLinks(nameMatch.element)[0]) ??
    findLinks(container).find((anchor) => !BUY_LABEL_PATTERN.test(anchor.textContent));
  return {
    name,
    price,
    amount,
    currency,
    url: link?.getAttribute("href") ?? undefined,
    rating: findRating(container, lines),
    details: lines.filter((line) => line !== name && isProductName(line)).join(" · "),
    sku: container.getAttribute("data-sku") ?? findSku(lines),
    availability: findAvailability(lines.filter((line) => line !== name)),
  };
}

/** Returns the cards that link to other products. On a detail page, price table rows also parse as cards. */
export function filterLinkedCards(cards: Card[]): Card[] {
  const linkedCards = cards.filter(({ fields }) => fields.url);
  const cardsByParent = Map.groupBy(linkedCards, ({ container }) => container.parentElement);
  return linkedCards.filter(({ container, fields }) => {
    const siblingCount = cardsByParent.get(container.parentElement)?.length ?? 0;
    const hasLinkedImage =
      [...container.querySelectorAll("a img")].some(
        (image) => image.closest("a")?.getAttribute("href") === fields.url,
      ) ||
      (container.closest("a") !== null && container.querySelector("img") !== null);
    return (
      hasLinkedImage ||
      (siblingCount > 1 && container.localName !== "tr") ||
      container.querySelector("h2 a,h3 a,h4 a,a h2,a h3,a h4") !== null
    );
  });
}

/** `title` is the page's main heading; an element that contains it is not a card. */
export function findCards(tags: PriceTag[], title: Element | undefined): Card[] {
  const tagsByContainer = new Map<Element, PriceTag[]>();
  for (const tag of tags) {
    for (const container of iterateAncestors(tag.element).take(MAX_DEPTH + 1)) {
      const containedTags = tagsByContainer.get(container) ?? [];
      tagsByContainer.set(container, containedTags);
      if (containedTags.length <= MAX_CARD_TAGS) containedTags.push(tag);
    }
  }
  const isWithinCardLimits = (container: Element) =>
    (tagsByContainer.get(container)?.length ?? 0) <= MAX_CARD_TAGS &&
    !(title && container.contains(title)) &&
    collapseWhitespace(container.textContent).length < MAX_CARD_CHARS;
  /** A product that is sold out, or priced on request, has the structure of the `pricedCard` beside it. */
  const isUnpricedCard = (container: Element, pricedCard: Element) => {
    if (tagsByContainer.has(container) || container.localName !== pricedCard.localName) return false;
    if (!isWithinCardLimits(container)) return false;
    const [name, pricedName] = [findProductName(container), findProductName(pricedCard)];
    if (!name || !pricedName || name.name === pricedName.name) return false;
    const [url, pricedUrl] = [container, pricedCard].map((card) => findLinks(card)[0]?.getAttribute("href"));
    const hasSameStructure =
      name.element.localName === pricedName.element.localName && getFirstClass(container) === getFirstClass(pricedCard);
    return hasSameStructure && (url !== pricedUrl || findAvailability(getTextLines(container)) === "OutOfStock");
  };
  const isSimilarSibling = (container: Element, sibling: Element | null | undefined) =>
    sibling?.localName === container.localName && (tagsByContainer.has(sibling) || isUnpricedCard(sibling, container));
  const hasSimilarSibling = (container: Element) => {
    const { previousElementSibling: previous, nextElementSibling: next } = container;
    return [previous, next, previous?.previousElementSibling, next?.nextElementSibling].some((sibling) =>
      isSimilarSibling(container, sibling),
    );
  };
  const hasCardMarkup = (container: Element) =>
    container.matches("li,article") || /(?:^| )(?:card|tile|item|product)$/.test(getMarkupWords(container));

  const cardContainers = new Set<Element>();
  for (const tag of tags.filter(({ weight }) => weight > -2)) {
    const ancestors = iterateAncestors(tag.element).take(MAX_DEPTH).toArray();
    if (ancestors.some((container) => cardContainers.has(container)) || tag.element.closest("nav,footer,select,label"))
      continue;
    const oversizedIndex = ancestors.findIndex((container) => !isWithinCardLimits(container));
    const candidates = oversizedIndex < 0 ? ancestors : ancestors.slice(0, oversizedIndex);
    const container =
      candidates.find(
        (candidate) =>
          candidate.hasAttribute(SECTION_ATTRIBUTE) || (hasSimilarSibling(candidate) && findProductName(candidate)),
      ) ??
      candidates.findLast(
        (candidate) => hasCardMarkup(candidate) && findProductName(candidate) && findLinks(candidate).length > 0,
      ) ??
      candidates.findLast(
        (candidate) =>
          hasSimilarSibling(candidate) &&
          (hasCardMarkup(candidate) || candidate.matches("tr,a")) &&
          getTextLines(candidate).some(isProductName),
      );
    if (container) cardContainers.add(container);
  }
  // A price list may have nothing but one line for each product.
  const isListLine = (tag: PriceTag) =>
    tag.element.matches("li") &&
    !tag.element.closest("nav,footer") &&
    hasSimilarSibling(tag.element) &&
    isProductName(removePrices(tag.element.textContent, [tag]));
  if (cardContainers.size === 0 && tags.every(isListLine))
    for (const { element, weight } of tags) if (weight > -2) cardContainers.add(element);
  const createCard = (container: Element, containedTags = tagsByContainer.get(container) ?? []): Card => ({
    container,
    tags: containedTags,
    fields: extractCardFields(container, containedTags),
  });
  const pricedCards = [...cardContainers].map((container) => createCard(container));
  const cardByParent = new Map(pricedCards.map(({ container }) => [container.parentElement, container]));
  const unpricedContainers = [...cardByParent].flatMap(([parent, pricedCard]) =>
    [...(parent?.children ?? [])].filter(
      (container) =>
        isUnpricedCard(container, pricedCard) ||
        (!tagsByContainer.has(container) &&
          container.hasAttribute(SECTION_ATTRIBUTE) &&
          getTextLines(container).some(isUnavailableText)) ||
        (!tagsByContainer.has(container) &&
          isWithinCardLimits(container) &&
          findProductName(container) &&
          findAvailability(getTextLines(container)) === "OutOfStock"),
    ),
  );
  const cards = [...pricedCards, ...unpricedContainers.map((container) => createCard(container))];
  const elements = unpricedContainers[0]?.ownerDocument.querySelectorAll("*");
  if (!elements) return cards;
  const cardByContainer = new Map(cards.map((card) => [card.container, card]));
  return [...elements].flatMap((element) => cardByContainer.get(element) ?? []);
}
