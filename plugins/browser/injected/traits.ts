import type { ControlTraits, Form } from "../../../src/core/index.ts";
import { truncateText } from "../../../src/text/index.ts";
import { getAccessibleName, getNameWithBreaks } from "./accessible-name.ts";
import { collapseWhitespace, getParent, iterateAncestors } from "./flat-tree.ts";
import { getFieldKind } from "./roles.ts";
import type { SnapshotItem } from "./snapshot.ts";

const HINT_ATTRIBUTE_PATTERN =
  /^(?:id|class|name|type|title|placeholder|autocomplete|enterkeyhint|rel|download|contenteditable|aria-(?:label|placeholder|haspopup|controls)|data-(?:testid|test|e2e|action|icon|method|turbo-method|placeholder|role))$/;
const BUTTON_SELECTOR = 'button,input[type="submit"],input[type="image"],input[type="button"],[role="button"]';
const ROW_SELECTOR = 'li,article,tr,dt,[role="listitem"],[class*="result" i],[class*="item" i],[class*="card" i]';
const MAX_LABEL_ANCESTORS = 5;
const MAX_ADJACENT_BUTTONS = 8;
const MAX_GROUP_FIELDS = 4;
const MAX_SERIES_DEPTH = 9;
const MAX_SAMPLED_LINKS = 500;
const MIN_COMMON_LINKS = 3;
const MAX_FORM_PARTS = 200;

function getAttributeHints(element: Element): string {
  let hints = "";
  for (const name of element.getAttributeNames()) {
    if (HINT_ATTRIBUTE_PATTERN.test(name))
      hints += ` ${/^(?:download|contenteditable|aria-haspopup|aria-controls)$/.test(name) ? name : element.getAttribute(name)}`;
  }
  return hints.slice(0, 200);
}

function getIconHints(icon: Element): string {
  const url = icon.getAttribute("href") ?? icon.getAttribute("xlink:href") ?? icon.getAttribute("src") ?? "";
  return `${getAttributeHints(icon)} ${url.split(/[/#]/).at(-1)?.slice(0, 40)}`;
}

function getHints(element: Element): string {
  const icons = element.firstElementChild ? [...element.querySelectorAll("svg,use,i,img,span[class]")].slice(0, 4) : [];
  return collapseWhitespace(getAttributeHints(element) + icons.map(getIconHints).join(""));
}

const listClasses = (element: Element) => new Set(Array.from(element.classList, (name) => name.replace(/\d+/g, "")));

/** Also true if either has no class, as when only the selected row has one. */
function haveCommonClass(element: Element, other: Element): boolean {
  const [classes, otherClasses] = [listClasses(element), listClasses(other)];
  return classes.size === 0 || otherClasses.size === 0 || !classes.isDisjointFrom(otherClasses);
}

function findOwnerForm(element: Element): HTMLFormElement | undefined {
  if ("form" in element && element.form instanceof HTMLFormElement) return element.form;
  return iterateAncestors(element).find((ancestor) => ancestor instanceof HTMLFormElement);
}

const isSubmitButton = (element: Element) =>
  (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) &&
  /^(?:submit|image)$/.test(element.type);

function describePicker(field: Element): ControlTraits["picker"] {
  if (!(field instanceof HTMLInputElement) || !/^(?:date|time)$/.test(field.type)) return undefined;
  const order = new Intl.DateTimeFormat().formatToParts().map(({ type }) => type);
  return { type: field.type, isMonthFirst: order.indexOf("month") < order.indexOf("day") };
}

const listLongParameters = ({ search }: { search: string }) =>
  Array.from(search.matchAll(/[?&]([^=&]+)=[^&]{8}/g), ([, name = ""]) => name);

function findCommonLinkParameters(): Set<string> {
  const links = Iterator.from(document.links)
    .take(MAX_SAMPLED_LINKS)
    .filter(({ origin }) => origin === location.origin)
    .toArray();
  const linksByName = Map.groupBy(links.flatMap(listLongParameters), (name) => name);
  const minCount = Math.max(MIN_COMMON_LINKS, links.length / 2);
  return new Set(linksByName.keys().filter((name) => (linksByName.get(name)?.length ?? 0) >= minCount));
}

/** Computes the traits of one snapshot's controls, and caches the forms, lists and ancestors that they share. */
export class TraitReader {
  private readonly traitsByItem = new Map<SnapshotItem, ControlTraits>();
  private readonly formsByElement = new Map<HTMLFormElement, Form>();
  private readonly listIds = new Map<Element, number>();
  private readonly hintsByAncestor = new Map<Element, string>();

  private commonParameters: Set<string> | undefined;

  getTraits(item: SnapshotItem): ControlTraits {
    const traits = this.traitsByItem.get(item) ?? this.computeTraits(item);
    this.traitsByItem.set(item, traits);
    return traits;
  }

  private computeTraits({ element, role, region, block }: SnapshotItem): ControlTraits {
    const field = getFieldKind(element);
    const formElement = role === "link" ? undefined : findOwnerForm(element);
    const submits = formElement && isSubmitButton(element);
    const form = formElement && { ...this.describeForm(formElement) };
    if (form && submits) {
      form.method = element.getAttribute("formmethod")?.toUpperCase() ?? form.method;
      form.action = URL.parse(element.getAttribute("formaction") ?? form.action, document.baseURI)?.href ?? "";
    }
    const isListLead = role === "link" ? isLeadingLink(element, block.element) : undefined;
    return {
      region,
      hints: getHints(element),
      nameWithBreaks: field ? undefined : getNameWithBreaks(element),
      ancestorLabels: this.getAncestorLabels(element),
      field,
      isNativeRange: element.matches('input[type="range" i]') || undefined,
      picker: field && describePicker(element),
      origin: field === "secret" ? location.origin : undefined,
      adjacentButtons: field && getAdjacentButtonNames(element),
      commonParameters: this.findCommonParameters(element),
      form,
      submits,
      isListLead,
      seriesKey: isListLead ? this.getSeriesKey(element) : undefined,
    };
  }

  /** Scans the page's links only once one has a value that is long enough to be a token. */
  private findCommonParameters(link: Element): string[] | undefined {
    if (!(link instanceof HTMLAnchorElement) || !link.search) return undefined;
    const names = listLongParameters(link);
    if (names.length === 0) return undefined;
    this.commonParameters ??= findCommonLinkParameters();
    return names.filter((name) => this.commonParameters?.has(name));
  }

  /** The id of the nearest list of repeated rows, followed by the tag path from `link` to its row. */
  private getSeriesKey(link: Element): string {
    // The parts of one row, such as its header and its footer, are siblings with links too, but differ in class.
    return this.findSeriesKey(link, haveCommonClass) ?? this.findSeriesKey(link, () => true) ?? "";
  }

  private findSeriesKey(link: Element, isSimilar: (row: Element, sibling: Element) => boolean): string | undefined {
    let tagPath = "";
    for (const row of iterateAncestors(link).take(MAX_SERIES_DEPTH)) {
      tagPath += ` ${row.localName}`;
      const list = getParent(row);
      const { previousElementSibling: previous, nextElementSibling: next } = row;
      const isRepeated = [previous, next, previous?.previousElementSibling, next?.nextElementSibling].some(
        (sibling) =>
          sibling?.localName === row.localName &&
          isSimilar(row, sibling) &&
          (sibling.matches("a") || sibling.querySelector("a")),
      );
      if (!list || !isRepeated) continue;
      this.listIds.set(list, this.listIds.get(list) ?? this.listIds.size);
      return `${this.listIds.get(list)}${tagPath}`;
    }
    return undefined;
  }

  private getAncestorLabels(element: Element): string {
    const { body } = document;
    let labels = "";
    let ancestor = getParent(element);
    for (let depth = 0; ancestor && ancestor !== body && depth < MAX_LABEL_ANCESTORS; depth++) {
      const hints = this.hintsByAncestor.get(ancestor) ?? getAttributeHints(ancestor).slice(0, 80);
      this.hintsByAncestor.set(ancestor, hints);
      labels += hints;
      ancestor = getParent(ancestor);
    }
    return labels.trim();
  }

  private describeForm(element: HTMLFormElement): Form {
    const cached = this.formsByElement.get(element);
    if (cached) return cached;
    // A form's named fields shadow its properties, and "action" and "method" are common field names.
    const { getAttribute, querySelectorAll } = Element.prototype;
    const parts = [...querySelectorAll.call(element, "input,textarea,button,[contenteditable]")].slice(
      0,
      MAX_FORM_PARTS,
    );
    const submitButton = parts.find(isSubmitButton);
    const form = {
      method: getAttribute.call(element, "method")?.toUpperCase() ?? "GET",
      action: URL.parse(getAttribute.call(element, "action") ?? "", document.baseURI)?.href ?? "",
      submitName: submitButton ? getAccessibleName(submitButton) : "",
      fields: parts.flatMap((part) => (part.checkVisibility() && getFieldKind(part)) || []),
    };
    this.formsByElement.set(element, form);
    return form;
  }
}

/** The buttons of the nearest ancestor that has any, unless it contains too many buttons or fields to be a group. */
function getAdjacentButtonNames(field: Element): string[] {
  for (const group of iterateAncestors(field).drop(1).take(4)) {
    // Live collections are evaluated lazily, whereas `querySelectorAll` would scan the entire subtree.
    if (group.getElementsByTagName("button")[MAX_ADJACENT_BUTTONS]) break;
    const inputs = Iterator.from(group.getElementsByTagName("input")).filter(({ type }) => type !== "hidden");
    const inputCount = inputs.take(MAX_GROUP_FIELDS + 1).toArray().length;
    if (inputCount > MAX_GROUP_FIELDS || group.getElementsByTagName("textarea")[MAX_GROUP_FIELDS - inputCount]) break;
    const buttons = [...group.querySelectorAll(BUTTON_SELECTOR)];
    if (buttons.length > MAX_ADJACENT_BUTTONS) break;
    if (buttons.length > 0)
      return buttons.map((button) => truncateText(getAccessibleName(button), 60) || getHints(button).slice(0, 60));
  }
  return [];
}

/** True for a heading link, and for the first link of a row or block. */
function isLeadingLink(link: Element, block: Element): boolean {
  if (link.closest("h1,h2,h3,h4") ?? link.querySelector("h1,h2,h3,h4")) return true;
  const row = link.closest(ROW_SELECTOR);
  const group = row ?? (block === link ? getParent(link) : block);
  const firstLink = Iterator.from(group?.getElementsByTagName("a") ?? []).find(
    (candidate) => candidate.hasAttribute("href") && candidate.textContent.trim(),
  );
  if (firstLink !== link) return false;
  if (row) return true;
  // Outside a row, a link in the middle of a sentence does not count.
  return collapseWhitespace(group?.textContent.slice(0, 2000) ?? "").indexOf(collapseWhitespace(link.textContent)) < 8;
}
