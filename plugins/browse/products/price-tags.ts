/** Finds the monetary amounts in the visible markup, and scores each as a candidate for the current price. */
import { getMarkupWords, INLINE_TAG_PATTERN, isElement, iterateAncestors, TEXT_NODE } from "./layout.ts";
import { findMoney, type Money, parseBareAmount } from "./money.ts";
import {
  BARE_PRICE_PREFIX,
  COUNT_LABEL,
  CURRENT_PRICE_MARKUP,
  INSTALMENT_PREFIX,
  INSTALMENT_SUFFIX,
  NON_PRICE_LABEL,
  NON_PRICE_MARKUP,
  PREVIOUS_PRICE_LABEL,
  PREVIOUS_PRICE_MARKUP,
  PRICE_LABEL,
  PRICE_MARKUP,
  TAX_EXCLUDED_LABEL,
  UNIT_SUFFIX,
} from "./patterns.ts";
import { collapseWhitespace } from "./product.ts";

const MAX_TAG_CHARS = 120;
const BODY_FONT_PX = 16;
const MAX_BLOCK_CHILDREN = 30;
const STRIKETHROUGH_SELECTOR = "s,del,strike,[data-struck]";
/** Screen resolutions, gold purities, and counts with one decimal. */
const NON_PRICE_SHORTHAND = /^(?:[2458]|1[048]|2[24]) ?K$|^\d+[.,]\d ?[kK万萬]$/;

export interface PriceTag extends Money {
  element: Element;
  /** Struck out, or labelled as the previous price beside a lower amount. */
  isPreviousPrice: boolean;
  /** The price for a unit of measure, such as 100 ml. */
  isUnitPrice: boolean;
  isTaxExcluded: boolean;
  /** A heuristic score; higher values indicate the current price. */
  weight: number;
}

/** Joins text nodes. Sites often put the cents in a separate element, without a decimal separator. */
function joinPriceParts(parts: string[]): string {
  const text = parts
    .filter((part) => part !== "")
    .reduce((prefix, part) => {
      const isCents =
        /\d$/.test(prefix.trimEnd()) &&
        /^\s*\d\d(?:\s*$|\s*[^\d.,%])/.test(part) &&
        !/[.,]\d\d$/.test(prefix.trimEnd());
      if (isCents) return `${prefix.trimEnd()}.${part.trimStart()}`;
      if (/\d\s*$/.test(prefix) && /^\s*\d/.test(part)) return `${prefix} ¦ ${part}`;
      return /\d[.,]\s*$/.test(prefix) && /^\s*\d/.test(part)
        ? prefix.trimEnd() + part.trimStart()
        : /^\s*[.,]/.test(part)
          ? prefix.trimEnd() + part.trimStart()
          : prefix + part;
    }, "");
  return text.replace(/[\u200e\u200f]/g, "").replace(/\s+/g, " ");
}

/** Returns the text that precedes `element` in its line or in the previous table cell. */
function getPrecedingText(element: Element): string {
  for (const ancestor of iterateAncestors(element).take(3)) {
    const { previousSibling, previousElementSibling: sibling } = ancestor;
    const precedingText =
      collapseWhitespace(previousSibling?.textContent) ||
      collapseWhitespace((sibling?.localName === "br" ? sibling.previousSibling : sibling)?.textContent);
    if (precedingText) return precedingText.length > 60 ? "" : precedingText.slice(-25);
  }
  return "";
}

const getFollowingText = (element: Element): string =>
  collapseWhitespace(element.nextSibling?.textContent) || collapseWhitespace(element.nextElementSibling?.textContent);

/** Shorthand is a price if a label or the markup says so, or if no adjacent word makes it a count. */
function isShorthandPrice(money: Money, element: Element, text: string): boolean {
  const textBefore = text.slice(0, money.index).trim();
  const textAfter = text.slice(money.index + money.text.length).trim();
  const label = (textBefore || getPrecedingText(element)).slice(-14);
  const suffix = (textAfter || getFollowingText(element)).slice(0, 14);
  const markupWords = iterateAncestors(element).take(2).map(getMarkupWords).toArray().join(" ");
  // A count word that has a number on its other side belongs to that number: "290k", "Sold 12".
  const hasCountLabel =
    (COUNT_LABEL.test(label) && !/\d/.test(label)) || (COUNT_LABEL.test(suffix) && !/\d/.test(suffix));
  if (PRICE_LABEL.test(label) || (!textBefore && !textAfter && PRICE_MARKUP.test(markupWords))) return true;
  return !(
    hasCountLabel ||
    (/\p{L} \p{L}+$/u.test(textBefore) && element.childElementCount === 0 && !element.matches("li,td")) ||
    COUNT_LABEL.test(markupWords) ||
    NON_PRICE_SHORTHAND.test(money.text) ||
    /^[\p{L}+]/u.test(textAfter) ||
    /^\(.*\)$/.test(text)
  );
}

/** Returns the largest font size in `element`, in pixels. */
function getFontSize(element: Element): number {
  const sizes = [element, ...element.children].map((part) => Number(part.getAttribute("data-size") ?? 0));
  return Math.max(...sizes) || Number(element.querySelector("[data-size]")?.getAttribute("data-size") ?? BODY_FONT_PX);
}

function createPriceTag(money: Money, element: Element, text: string): PriceTag {
  const ancestorWords = iterateAncestors(element).take(3).map(getMarkupWords).toArray();
  const closestWords = ancestorWords.slice(0, 2).join(" ");
  const leadingText =
    text
      .slice(Math.max(0, money.index - 25), money.index)
      .split(/\d[.,\d]* ?(?!x)/)
      .at(-1) ?? "";
  const trailingText = text.slice(money.index + money.text.length);
  const label = leadingText.trim() ? "" : getPrecedingText(element);
  const labelText = `${/\d/.test(label) ? "" : label} ${leadingText}`;
  const isPreviousPrice =
    PREVIOUS_PRICE_LABEL.test(labelText) ||
    (PREVIOUS_PRICE_MARKUP.test(ancestorWords[0] ?? "") && /price/.test(closestWords)) ||
    /(?:old|was|regular) ?price|price ?(?:old|was)/.test(closestWords);
  const suffix = trailingText || getFollowingText(element);
  const isUnitPrice = UNIT_SUFFIX.test(suffix);
  const isInstalment = INSTALMENT_SUFFIX.test(suffix) || INSTALMENT_PREFIX.test(label + text.slice(0, money.index));
  // The text after an element can be the label of the next amount.
  const taxSuffix = trailingText || (/\d/.test(suffix) || /:$/.test(suffix) ? "" : suffix);
  const isTaxExcluded = TAX_EXCLUDED_LABEL.test(`${leadingText} ${taxSuffix.slice(0, 20).split(/\d/)[0]}`);
  const fontSize = getFontSize(element);
  const weight =
    (PRICE_MARKUP.test(ancestorWords.join(" ")) ? 3 : 0) +
    (CURRENT_PRICE_MARKUP.test(closestWords) ? 1 : 0) +
    Math.min(4, Math.max(-1, (fontSize - BODY_FONT_PX) / 3)) -
    (isInstalment ||
    NON_PRICE_LABEL.test(`${labelText} ${trailingText.slice(0, 12).split(/\d/)[0]}`) ||
    /[-−–]$/.test(leadingText)
      ? 4
      : PRICE_LABEL.test(`${label} ${text.slice(0, money.index)}`)
        ? -2
        : 0) -
    (NON_PRICE_MARKUP.test(closestWords) ? 3 : 0) -
    (text.length > money.text.length + 30 ? 2 : 0) -
    (money.currency && !money.isShorthand ? 0 : 1) -
    (isUnitPrice || isTaxExcluded ? 0.9 : 0);
  return { ...money, element, isPreviousPrice, isUnitPrice, isTaxExcluded, weight };
}

/** Whether `tag` can be the reduced form of `previous`. */
export const isReductionOf = (tag: PriceTag, previous: PriceTag): boolean =>
  tag.amount < previous.amount && tag.isUnitPrice === previous.isUnitPrice && tag.weight > -2;

/** Returns the nearby ancestor of `element` that holds the prices of one product. */
function findPriceBlock(element: Element): Element {
  let block = element;
  for (const ancestor of iterateAncestors(element).take(5)) {
    if (ancestor.childElementCount > MAX_BLOCK_CHILDREN) return block === element ? ancestor : block;
    block = ancestor;
    if (ancestor.querySelector("h1,h2,h3,h4,a img")) break;
  }
  return block;
}

/** Shops also label an unreduced price "regular", so a label or a class counts only beside a lower amount. */
function confirmPreviousPrice(tag: PriceTag, index: number, tags: PriceTag[]): PriceTag {
  if (tag.element.closest(STRIKETHROUGH_SELECTOR)) return { ...tag, isPreviousPrice: true };
  if (!tag.isPreviousPrice) return tag;
  const scope = findPriceBlock(tag.element);
  const isReduced = tags
    .slice(Math.max(0, index - 2), index + 3)
    .some((other) => isReductionOf(other, tag) && !other.isPreviousPrice && scope.contains(other.element));
  return { ...tag, isPreviousPrice: isReduced };
}

/** Returns every monetary amount, each with the smallest element that contains all of it. */
export function findPriceTags(root: Element): PriceTag[] {
  const tags: PriceTag[] = [];
  // Memoized, because each of a parent's children repeats the check.
  const leadingMoneyCache = new Map<Element, boolean>();
  function hasLeadingMoney(parent: Element): boolean {
    const hasMoney =
      leadingMoneyCache.get(parent) ??
      findMoney(collapseWhitespace(parent.textContent).slice(0, MAX_TAG_CHARS)).length > 0;
    leadingMoneyCache.set(parent, hasMoney);
    return hasMoney;
  }
  /** A number without a known symbol is a price if its markup or its label says so. */
  function findBareAmount(element: Element, text: string): Money | undefined {
    const [prefix = ""] = BARE_PRICE_PREFIX.exec(text) ?? [];
    const money = parseBareAmount(text.slice(prefix.length));
    if (!money || hasLeadingMoney(element.parentElement ?? element)) return undefined;
    const label = getPrecedingText(element);
    const isLabelled =
      prefix !== "" ||
      (label !== "" && label.replace(BARE_PRICE_PREFIX, "") === "" && !element.closest("label,option"));
    return isLabelled || /price/.test(getMarkupWords(element)) ? { ...money, index: prefix.length } : undefined;
  }
  /** Returns the text outside any price tag, if it is short enough to be part of one. */
  function visitElement(element: Element): string {
    const initialTagCount = tags.length;
    const parts = [...element.childNodes].map((child) =>
      isElement(child) ? visitElement(child) : child.nodeType === TEXT_NODE ? (child.textContent ?? "") : "",
    );
    const text =
      parts.reduce((sum, part) => sum + part.trim().length, 0) > MAX_TAG_CHARS
        ? undefined
        : joinPriceParts(parts).trim();
    if (text === undefined) return " ¦ ";
    if (!/\p{Nd}/u.test(text)) return /\p{L}/u.test(text) ? ` ${text} ` : text;
    const nextText = collapseWhitespace(element.nextSibling?.textContent || element.nextElementSibling?.textContent);
    // The cents, or the rest of the number, are in the next element.
    if (
      /\d[.,€]?$/.test(text) &&
      /^[.,]?\d\d(?:\D{0,4})$/.test(nextText) &&
      !nextText.includes("%") &&
      !/[.,]\d\d€?$/.test(text)
    )
      return text;
    if (/^€,?\d\d$/.test(text) && /^\d[\d .]*$/.test(getPrecedingText(element))) return text;
    const amounts = findMoney(text);
    const matches = amounts.filter((money) => !money.isShorthand || isShorthandPrice(money, element, text));
    // The currency symbol is in an adjacent element.
    if (matches[0]?.isShorthand && matches[0].text === text) {
      const symbolCandidates = [text + nextText.slice(0, 5), getPrecedingText(element).slice(-3) + text];
      if (
        symbolCandidates.some((joined) =>
          findMoney(joined).some((money) => !money.isShorthand && money.text.includes(text)),
        )
      )
        return text;
    }
    const isBareCandidate = amounts.length === 0 && tags.length === initialTagCount && !/^\D?\d\d$/.test(nextText);
    const bareAmount = isBareCandidate ? findBareAmount(element, text) : undefined;
    for (const money of bareAmount ? [bareAmount] : matches)
      if (money.amount > 0) tags.push(createPriceTag(money, element, text));
    if (amounts.length > 0 || bareAmount) return " ¦ ";
    // A number that ends a name is not part of the price after it: "Phone 15", "$700".
    if (/\p{L}{3}.*\d$/u.test(text) && !/^(?:span|b|strong|bdi|font)$/.test(element.localName)) return " ¦ ";
    return INLINE_TAG_PATTERN.test(element.localName) || text.length < 12 ? text : " ¦ ";
  }
  visitElement(root);
  return tags.map(confirmPreviousPrice);
}
