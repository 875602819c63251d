/** One listener on a container often serves all of its rows, which then have no sign of being clickable. */

import { iterateAncestors } from "./flat-tree.ts";
import { getTagInfo } from "./tags.ts";
import type { ElementContext } from "./traversal-context.ts";

const MAX_ROW_DEPTH = 4;
const MAX_ROW_CHARS = 150;
/** Cells this short, such as the days of a calendar, are separate choices. */
const MAX_CHOICE_CELL_CHARS = 3;
/** A container with any of these is a page or a form, whose listener says nothing about its text. */
const PAGE_CONTENT_SELECTOR = "a[href],input,select,textarea,main,nav,h1";
const LIST_ROW_SELECTOR = ":scope > li, :scope > tr, :scope > tbody > tr";

/** Filled from probe results, because only CDP can list event listeners. */
export const elementsWithClickListener = new WeakSet<Element>();
/** Elements that an action has named by their text. */
export const textTargets = new WeakSet<Element>();
/** Containers that have had rows. Whether an element is a row depends on its siblings, so these are not cached. */
const containersWithRows = new WeakSet<Element>();
let hasRootClickListener = false;

export function registerRootClickListener(): void {
  hasRootClickListener = true;
}

export const hasClickHandler = (element: Element, attributes = element.getAttributeNames()): boolean =>
  elementsWithClickListener.has(element) || attributes.includes("onclick");

export const canReachClickHandler = (element: Element): boolean =>
  hasRootClickListener || iterateAncestors(element).some((ancestor) => hasClickHandler(ancestor));

export const mayDelegateClicks = (element: Element): boolean =>
  getTagInfo(element.localName).isList ||
  (element.firstElementChild !== null &&
    !element.matches("html,body,a,button") &&
    !element.querySelector(PAGE_CONTENT_SELECTOR));

const getDataAttributeNames = (element: Element) =>
  element.getAttributeNames().filter((name) => /^data-(?!v-|test|qa|cy)/.test(name));

function findChoiceCells(row: Element): Element[] | undefined {
  if (row.childElementCount < 3) return undefined;
  const cells = [...row.children];
  const texts = cells.map(({ textContent }) => textContent.trim());
  return texts.every(({ length }) => length <= MAX_CHOICE_CELL_CHARS) && texts.some(Boolean)
    ? cells.filter((_, index) => texts[index])
    : undefined;
}

/** Distinguishes rows from the parts of one control, such as a card's title and price, or a button's label and count. */
function areRows(siblings: Element[], hasPointerCursor: boolean): boolean {
  const [first] = siblings;
  if (!first || siblings.length < 2) return false;
  const hasDistinctKeys = getDataAttributeNames(first).some(
    (name) => new Set(siblings.map((sibling) => sibling.getAttribute(name))).size === siblings.length,
  );
  if (hasDistinctKeys || first.matches("li,tr")) return true;
  if (hasPointerCursor || !first.matches("div,span,p,section,article")) return false;
  const hasWords = siblings.every(({ textContent }) => /\p{L}{2}/u.test(textContent));
  return (
    (hasWords && first.localName !== "span") || (siblings.length > 2 && siblings.every((each) => each.textContent))
  );
}

function findRows(parent: Element, hasPointerCursor: boolean, depth: number): Element[] {
  if (depth > MAX_ROW_DEPTH) return [];
  const getShape = (child: Element) => `${child.localName} ${getDataAttributeNames(child)[0] ?? child.classList[0]}`;
  return [...Map.groupBy(parent.children, getShape).values()].flatMap((siblings) => {
    const isRowGroup = areRows(siblings, hasPointerCursor);
    return siblings.flatMap((sibling) => {
      const isRow = isRowGroup && sibling.textContent.trim().length <= MAX_ROW_CHARS && !sibling.querySelector("li,tr");
      return isRow ? (findChoiceCells(sibling) ?? sibling) : findRows(sibling, hasPointerCursor, depth + 1);
    });
  });
}

/** The rows of the containers that one traversal has entered. */
export class DelegatedRows extends Set<Element> {
  addContainer(context: ElementContext): void {
    const { element, tag, hasPointerCursor } = context;
    if (tag.isList) {
      for (const row of element.querySelectorAll(LIST_ROW_SELECTOR))
        for (const target of (row.localName === "tr" && findChoiceCells(row)) || [row]) this.add(target);
      return;
    }
    const rows = mayDelegateClicks(element) ? findRows(element, hasPointerCursor, 1) : [];
    for (const row of rows) this.add(row);
    if (rows.length > 0) containersWithRows.add(element);
    if (containersWithRows.has(element)) context.cache = undefined;
  }
}
