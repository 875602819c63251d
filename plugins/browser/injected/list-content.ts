/** What collecting a list needs besides its blocks. None of it runs in an ordinary read. */
import type { ContainerLayout, ContentSpan, Direction, ListOptions } from "../../../src/core/index.ts";
import { truncateText } from "../../../src/text/index.ts";
import { buildBlocks, type FrameContent } from "./content-blocks.ts";
import { describeItem } from "./controls.ts";
import { collapseWhitespace, containsElement, getParent, iterateAncestors } from "./flat-tree.ts";
import { invalidateAll } from "./mutation-tracker.ts";
import { findScrollContainer, SCROLL_STEP_RATIO } from "./scrolling.ts";
import type { SnapshotIndex } from "./snapshot-index.ts";

const MAX_LABEL_CHARS = 48;
const MAX_SPAN_CHARS = 300;
const MAX_SPAN_CHILDREN = 4;
/** Of more controls than these, the middle ones are omitted: a pager precedes or follows its list. */
const [MAX_LEADING_CONTROLS, MAX_TRAILING_CONTROLS] = [1000, 1500];
const MAX_COLUMN_SPAN = 50;
const ROW_SELECTOR = 'tr,[role="row"]';
const CELL_SELECTOR = '[role="cell"],[role="gridcell"],[role="columnheader"],[role="rowheader"]';
const SPAN_ATTRIBUTES = ["class", "itemprop", "rel", "data-testid", "data-field", "data-label"];

const idsByElement = new WeakMap<Element, number>();
/** The containers of the last read. */
let elementsById = new Map<number, WeakRef<Element>>();
/** The random base keeps the ids of different documents apart. */
let lastNodeId = Math.ceil(Math.random() * 2 ** 24) * 2 ** 28;

function registerElement(element: Element): number {
  const nodeId = idsByElement.get(element) ?? ++lastNodeId;
  idsByElement.set(element, nodeId);
  elementsById.set(nodeId, new WeakRef(element));
  return nodeId;
}

function getConnectedElement(nodeId: number | undefined): Element | undefined {
  const element = nodeId ? elementsById.get(nodeId)?.deref() : undefined;
  return element?.isConnected ? element : undefined;
}

const getNumber = (element: Element, attribute: string) => Number(element.getAttribute(attribute)) || undefined;

function listCells(row: Element): ContainerLayout["cells"] {
  const elements = row instanceof HTMLTableRowElement ? row.cells : row.querySelectorAll<HTMLElement>(CELL_SELECTOR);
  let nextColumn = 0;
  return [...elements]
    .filter((cell) => cell.parentElement?.closest(ROW_SELECTOR) === row && cell.checkVisibility())
    .map((cell) => {
      const column = (getNumber(cell, "aria-colindex") ?? nextColumn + 1) - 1;
      const span = Math.min(MAX_COLUMN_SPAN, getNumber(cell, "aria-colspan") ?? getNumber(cell, "colspan") ?? 1);
      nextColumn = column + span;
      return {
        column,
        span,
        text: (cell.innerText ?? "").split("\n").map(collapseWhitespace).filter(Boolean).join("\n"),
      };
    });
}

function getLayout(element: Element, role: string | undefined, scrollTop: number): ContainerLayout {
  const { top, left, height } = element.getBoundingClientRect();
  const isGrid = element.hasAttribute("aria-rowcount") || element.hasAttribute("aria-colcount");
  return {
    nodeId: registerElement(element),
    top: Math.round(top + scrollTop),
    left: Math.round(left),
    height: Math.round(height),
    scrollTop: Math.round(scrollTop) || undefined,
    position: getNumber(element, "aria-rowindex") ?? getNumber(element, "aria-posinset"),
    isHeader: (role === "row" && element.querySelector('[role="columnheader"]') !== null) || undefined,
    hasId: element.hasAttribute("id") || undefined,
    ...(isGrid && { rowCount: getNumber(element, "aria-rowcount"), columnCount: getNumber(element, "aria-colcount") }),
  };
}

function describeSpan(element: Element): Omit<ContentSpan, "container"> | undefined {
  if (!element.hasAttributes() || element.childElementCount > MAX_SPAN_CHILDREN) return undefined;
  const hints = SPAN_ATTRIBUTES.flatMap((name) => element.getAttribute(name) || []).join(" ");
  const value =
    element.getAttribute("datetime") ?? element.getAttribute("content") ?? element.getAttribute("title") ?? undefined;
  if (!hints && !value) return undefined;
  const rawText = (element.shadowRoot?.lastChild ?? element).textContent ?? "";
  const text = rawText.length > MAX_SPAN_CHARS * 4 ? "" : collapseWhitespace(rawText);
  if (!text || text.length > MAX_SPAN_CHARS) return undefined;
  return { hints: truncateText(hints, 200), text, value: value && truncateText(value, MAX_SPAN_CHARS) };
}

/** The index of the first line inside `element`, or 0. It searches backward, because a list grows at its end. */
function findFirstLine(lineOwners: Element[], element: Element): number {
  const isInside = (owner: Element | undefined) => owner !== undefined && containsElement(element, owner);
  let index = lineOwners.findLastIndex(isInside);
  while (isInside(lineOwners[index - 1])) index--;
  return Math.max(0, index);
}

export function getListContent(page: SnapshotIndex, { from, withCells }: ListOptions): FrameContent {
  const { snapshot } = page;
  const fromElement = getConnectedElement(from);
  const firstLine = fromElement ? findFirstLine(snapshot.lineOwners, fromElement) : 0;
  const { blocks, containers, frames, scopes } = buildBlocks(snapshot, firstLine);
  elementsById = new Map();
  const parents = new Set(containers.map(({ parent }) => parent));
  const scrollOffsets: number[] = [];
  for (const [element, { container: index }] of scopes) {
    const container = containers[index];
    if (!container) continue;
    const scrollTop = scrollOffsets[container.parent] ?? 0;
    scrollOffsets[index] = scrollTop + element.scrollTop;
    container.layout = getLayout(element, container.role, scrollTop);
    const isRow = container.tag === "tr" || container.role === "row";
    if (isRow && withCells && (container.role || parents.has(index))) container.layout.cells = listCells(element);
  }
  const findContainer = (element: Element | null) =>
    (element &&
      iterateAncestors(element)
        .map((ancestor) => scopes.get(ancestor))
        .find(Boolean)?.container) ??
    -1;

  const firstElement = fromElement && firstLine > 0 ? snapshot.visitedElements.lastIndexOf(fromElement) : 0;
  const spans = snapshot.visitedElements.slice(Math.max(0, firstElement)).flatMap((element) => {
    // A container's own hints are known, unless other attributes name it.
    if (
      scopes.has(element) &&
      !element.matches("[title],[datetime],[content],[rel],[data-testid],[data-field],[data-label]")
    )
      return [];
    const span = describeSpan(element);
    return span ? { ...span, container: findContainer(element) } : [];
  });
  const items = page.controls.filter(({ lineIndex, text }) => lineIndex >= firstLine && text.length <= MAX_LABEL_CHARS);
  items.splice(MAX_LEADING_CONTROLS, items.length - MAX_LEADING_CONTROLS - MAX_TRAILING_CONTROLS);
  const controls = items.map((item) => ({ ...describeItem(item, page), container: findContainer(item.element) }));
  return { blocks, containers, frames, spans, controls, metadata: { title: document.title } };
}

/**
 * Scrolls the container of a node of the last read. `down` puts the node at the container's top if that is more than
 * one step. Returns whether the container moved, or undefined if this document does not have the node.
 */
export function scrollFromNode(direction: Direction, nodeId: number): boolean | undefined {
  const element = getConnectedElement(nodeId);
  if (!element) return undefined;
  const isHorizontal = direction === "left" || direction === "right";
  const container = findScrollContainer(getParent(element) ?? element, isHorizontal);
  if (!container) return false;
  const { scrollTop, scrollLeft, scrollHeight, clientHeight, clientWidth } = container;
  const containerTop = container === document.scrollingElement ? 0 : container.getBoundingClientRect().top;
  const nodeOffset = element.getBoundingClientRect().top - containerTop;
  const step = Math.min(clientHeight, innerHeight) * SCROLL_STEP_RATIO;
  const horizontalStep = clientWidth * SCROLL_STEP_RATIO;
  const deltas = {
    // A short step keeps the node rendered, so that the next read overlaps the last one.
    down: nodeOffset > step / 2 ? nodeOffset : step,
    up: -step,
    top: -scrollHeight,
    bottom: scrollHeight,
    right: horizontalStep,
    left: -horizontalStep,
  };
  container.scrollBy({ [isHorizontal ? "left" : "top"]: deltas[direction], behavior: "instant" });
  const hasMoved = container.scrollTop !== scrollTop || container.scrollLeft !== scrollLeft;
  if (hasMoved) invalidateAll();
  return hasMoved;
}
