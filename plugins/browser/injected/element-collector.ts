import { getRole } from "dom-accessibility-api";
import { getMarkupState, getSortOrder } from "./control-state.ts";
import { DelegatedRows, hasClickHandler, textTargets } from "./delegation.ts";
import { collapseWhitespace } from "./flat-tree.ts";
import { getControlRole } from "./roles.ts";
import type { Snapshot, SnapshotItem, ViewportPosition } from "./snapshot.ts";
import { getTagInfo, type TagInfo } from "./tags.ts";
import type { ElementContext, TraversalContext } from "./traversal-context.ts";
import { type Box, getBox } from "./visibility.ts";

export const MAX_LABEL_CHARS = 400;
/** An implicit control that contains more controls than this is discarded. */
export const MAX_NESTED_ITEMS = 4;
const SPINNER_CLASS_PATTERN = /spinner|skeleton|shimmer|(?:^|[\s_-])(?:loading|loader|busy)(?:$|[\s_-])/i;

const isOperatedByLabel = (element: Element | null): element is Element =>
  element instanceof HTMLInputElement && /^(?:checkbox|radio|file)$/.test(element.type);

/** Classifies the elements of one traversal, and adds them to its snapshot. */
export class ElementCollector {
  private readonly collectedFields = new Set<Element>();
  private readonly delegatedRows = new DelegatedRows();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly viewport: Pick<Box, "width" | "height">,
  ) {}

  /** Records a visible element as a frame, heading, spinner or control. Returns its item if it is a control. */
  collectElement(context: ElementContext): SnapshotItem | undefined {
    const { snapshot } = this;
    const { element, tag, box } = context;
    if (tag.isFrame) {
      const { width, height } = box ?? element.getBoundingClientRect();
      if (width > 4 && height > 4) snapshot.frames.push(element);
      return undefined;
    }
    if (tag.isHeading || context.role === "heading") snapshot.headingLines.push(snapshot.lines.length);
    if (tag.canHostShadowRoot) snapshot.possibleHosts.push(element);
    if (isSpinner(context)) snapshot.spinners.push(element);
    if (tag.name === "img" && context.item) context.item.text += ` ${element.getAttribute("alt") ?? ""} `;
    if (context.isInert) return undefined;
    if (tag.name === "label" && element instanceof HTMLLabelElement) this.collectLabeledInput(element, context);
    if (tag.name === "img" && element instanceof HTMLImageElement && element.useMap)
      this.collectMapAreas(element, context);

    const role = getControlRole(element, tag.name, context.attributes);
    const implicitRole = role ? undefined : this.getImplicitRole(context);
    if (!role && !implicitRole) return undefined;
    // An inline control below the viewport is measured in `closeItem`, and only if it has no visible text.
    const position = role && !box && context.isBelowViewport ? 1 : this.getPosition(element, box ?? getBox(element));
    const item = this.addItem(element, tag, context.attributes, role, position, context);
    if (item) {
      item.role = implicitRole ?? item.role;
      context.item = item;
      context.itemIndex = snapshot.items.length - 1;
    }
    return item;
  }

  /** Finalizes `item` after its descendants were visited. An empty role discards it. */
  closeItem(item: SnapshotItem, context: ElementContext, parentItem: SnapshotItem | undefined, hasText: boolean): void {
    const { element } = item;
    if (parentItem && parentItem.text.length < MAX_LABEL_CHARS) parentItem.text += ` ${item.text} `;
    item.text = collapseWhitespace(item.text);
    if (!context.box && context.isBelowViewport && !hasText && this.getPosition(element, getBox(element)) === undefined)
      item.role = "";
    if (context.attributes.includes("aria-sort")) this.applySortOrder(item, context.itemIndex);
    if (!item.isImplicit) return;
    // A wrapper that only delegates clicks to its nested controls is not a control.
    const nestedItems = this.snapshot.items.slice(context.itemIndex + 1, context.itemIndex + 2 + MAX_NESTED_ITEMS);
    const directText = nestedItems.reduce((remainder, { text }) => remainder.replace(text, ""), item.text).trim();
    const isWrapper = nestedItems.some((nested) => nested.element.matches("input,select,textarea")) || !directText;
    const isTooLarge = !context.hasPointerCursor && (nestedItems.length > 1 || item.text.length >= MAX_LABEL_CHARS / 2);
    if (isTooLarge || nestedItems.length > MAX_NESTED_ITEMS || (nestedItems.length > 0 && isWrapper)) item.role = "";
  }

  /** The role of an element that has no control role, but is clickable. Updates `context.hasPointerCursor`. */
  private getImplicitRole(context: ElementContext): string | undefined {
    const { element, tag, style, attributes, role, item, hasPointerCursor: inheritsPointerCursor } = context;
    if (item && !item.isImplicit) return undefined;
    context.hasPointerCursor = style.cursor === "pointer";
    const hasHandler = hasClickHandler(element, attributes);
    if (hasHandler || (tag.isList && context.hasPointerCursor)) this.delegatedRows.addContainer(context);
    if (role === "gridcell") return role;
    if (attributes.includes("aria-sort")) return "columnheader";
    const isClickable =
      (context.hasPointerCursor && !inheritsPointerCursor) ||
      hasHandler ||
      this.delegatedRows.has(element) ||
      (attributes.includes("draggable") && element.getAttribute("draggable") === "true") ||
      (attributes.includes("tabindex") && element.getAttribute("tabindex") === "0" && role === null);
    if (isClickable && tag.canBeImplicitControl)
      return tag.name === "td" && element.closest('table[role="grid"]') ? "gridcell" : "button";
    return textTargets.has(element) ? (getRole(element) ?? "generic") : undefined;
  }

  /** A header is usually operated through the first control in it. */
  private applySortOrder(header: SnapshotItem, headerIndex: number): void {
    header.sort = getSortOrder(header.element);
    const nestedItem = this.snapshot.items[headerIndex + 1];
    if (!nestedItem || !header.isImplicit) return;
    nestedItem.sort = header.sort;
    nestedItem.markupState += header.sort ?? "";
  }

  /** An input can be reached through its label too, and either may be in a span that was copied from the cache. */
  private isCollected(field: Element): boolean {
    for (const { element } of this.snapshot.fields.slice(this.collectedFields.size)) this.collectedFields.add(element);
    return this.collectedFields.has(field);
  }

  /** Undefined if the element has no area. */
  private getPosition(element: Element, box: Box): ViewportPosition | undefined {
    const area = box.width > 0 && box.height > 0 ? box : element.firstElementChild?.getBoundingClientRect();
    if (!area?.width || !area.height) return undefined;
    return area.bottom <= 0 ? -1 : area.top < this.viewport.height && area.left < this.viewport.width ? 0 : 1;
  }

  private addItem(
    element: Element,
    tag: TagInfo,
    attributes: string[],
    role: string | undefined,
    position: ViewportPosition | undefined,
    { block, region, isDisabled }: TraversalContext,
  ): SnapshotItem | undefined {
    if (position === undefined || (tag.isField && isOperatedByLabel(element) && this.isCollected(element)))
      return undefined;
    const item = {
      element,
      role: role ?? "button",
      text: "",
      attributes,
      markupState: getMarkupState(element, tag.name, attributes, isDisabled),
      lineIndex: this.snapshot.lines.length,
      block,
      region,
      position,
      isImplicit: !role,
      sort: undefined,
      cachedLabel: undefined,
    };
    if (tag.isField) this.snapshot.fields.push(item);
    this.snapshot.items.push(item);
    return item;
  }

  /** Adds a control that is rendered and operated through the element of `proxy`. */
  private addProxiedItem(element: Element, role: string, proxy: ElementContext): void {
    const position = this.getPosition(element, getBox(proxy.element));
    this.addItem(element, getTagInfo(element.localName), element.getAttributeNames(), role, position, proxy);
  }

  /** A custom-styled checkbox hides its input and is operated through its label. */
  private collectLabeledInput({ control }: HTMLLabelElement, label: ElementContext): void {
    if (!isOperatedByLabel(control)) return;
    this.addProxiedItem(control, getControlRole(control, "input") ?? "checkbox", label);
  }

  private collectMapAreas({ useMap }: HTMLImageElement, image: ElementContext): void {
    const areas = document.querySelectorAll(`map[name="${CSS.escape(useMap.slice(1))}"] area[href]`);
    for (const area of areas) this.addProxiedItem(area, "link", image);
  }
}

function isSpinner({ element, tag, attributes, role }: ElementContext): boolean {
  if (tag.name === "progress") return !attributes.includes("value");
  if (attributes.length === 0) return false;
  if (role === "progressbar") return !attributes.includes("aria-valuenow");
  if (attributes.includes("aria-busy") && element.getAttribute("aria-busy") === "true") return true;
  // Number inputs use the class "spinner" too, so the element must also be animated.
  if (!attributes.includes("class") || !SPINNER_CLASS_PATTERN.test(element.getAttribute("class") ?? "")) return false;
  return element.getAnimations({ subtree: true }).length > 0 || element.querySelector('img[src*=".gif"]') !== null;
}
