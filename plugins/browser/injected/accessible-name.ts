import { computeAccessibleName } from "dom-accessibility-api";
import { AMBIGUOUS_BREAK, truncateText } from "../../../src/text/index.ts";
import { getLabels } from "./document-indexes.ts";
import { collapseWhitespace, getChildren } from "./flat-tree.ts";

const MAX_NAME_CHARS = 300;
const WORD_SEPARATOR_TAGS = new Set(["br", "img", "svg"]);
/** Descendants with these roles do not contribute to an ancestor's name. */
const EXCLUDED_ROLE_PATTERN = /^(?:group|menu|tree)$/;

function getPseudoElementText(element: Element, pseudoElement: string): Node[] {
  const style = getComputedStyle(element, pseudoElement);
  const { content } = style;
  if (content === "none" || style.display === "none" || style.visibility === "hidden") return [];
  // In `content`, the alternative text follows a slash.
  const literals = content
    .replace(/url\(.*?\)/g, "")
    .split(/(?<="\s*|^\s*) \/ (?=")/)
    .at(-1)
    ?.match(/"(?:[^"\\]|\\.)*"/g);
  const decodeLiteral = (literal: string) => literal.slice(1, -1).replace(/\\a ?/g, " ").replace(/\\(.)/g, "$1");
  const text = literals?.map(decodeLiteral).join("") ?? "";
  return [new Text(style.display === "inline" ? text : ` ${text} `)];
}

/** dom-accessibility-api trims each child's text, which would concatenate adjacent words. */
function padWithSpaces(child: Node): Node[] {
  if (!(child instanceof Element)) return [child];
  if (child.localName === "wbr") return [new Text("\u200b")];
  if (EXCLUDED_ROLE_PATTERN.test(child.getAttribute("role") ?? "")) return [];
  const isSeparator = WORD_SEPARATOR_TAGS.has(child.localName) || child.hasAttribute("aria-label");
  const text = child.textContent;
  const createPadding = (hasWhitespace: boolean) => (isSeparator || hasWhitespace ? [new Text(" ")] : []);
  return [...createPadding(/^\s/.test(text)), child, ...createPadding(/\s$/.test(text))];
}

// dom-accessibility-api reads these two properties. The isolated world has its own prototypes, so the page is unaffected.
Object.defineProperty(Element.prototype, "childNodes", {
  configurable: true,
  get(this: Element) {
    return [
      ...getPseudoElementText(this, "::before"),
      ...getChildren(this).flatMap(padWithSpaces),
      ...getPseudoElementText(this, "::after"),
    ];
  },
});
for (const { prototype } of [HTMLInputElement, HTMLButtonElement, HTMLSelectElement, HTMLTextAreaElement]) {
  Object.defineProperty(prototype, "labels", {
    configurable: true,
    get(this: Element) {
      return getLabels(this);
    },
  });
}

const getFirstAttribute = (element: Element | null, ...names: string[]) =>
  names.map((name) => element?.getAttribute(name)?.trim()).find(Boolean);

/**
 * True if `textContent` is the only possible source of the name, as for most links and buttons. An anchor without `href`
 * is treated as a link, although the algorithm would not name it from its content.
 */
export function isNamedByItsText(element: Element): boolean {
  const tag = element.localName;
  return (
    (tag === "a" || (tag === "button" && getLabels(element).length === 0)) &&
    !element.firstElementChild &&
    !element.getAttributeNames().some((name) => name === "role" || name === "hidden" || name.startsWith("aria-")) &&
    element.checkVisibility({ visibilityProperty: true }) &&
    getPseudoElementText(element, "::before").length + getPseudoElementText(element, "::after").length === 0
  );
}

const computeRawName = (element: Element) =>
  computeAccessibleName(element, { computedStyleSupportsPseudoElements: false });

/** The name by the full accname algorithm. */
export const computeStandardName = (element: Element): string => collapseWhitespace(computeRawName(element));

/** See `ControlTraits.nameWithBreaks`. */
export function getNameWithBreaks(element: Element): string | undefined {
  const sourceText = `${element.ariaLabel} ${element.getAttribute("value")} ${element.textContent}`;
  if (!sourceText.includes("\u200b") && !(element.firstElementChild && element.querySelector("wbr"))) return undefined;
  const name = truncateText(computeRawName(element) || element.textContent.trim(), MAX_NAME_CHARS);
  return AMBIGUOUS_BREAK.test(name) ? name : undefined;
}

/** `visibleText` is the first fallback for a control to which the algorithm gives no name. */
export function getAccessibleName(element: Element, visibleText = ""): string {
  const name =
    (isNamedByItsText(element) && collapseWhitespace(element.textContent)) ||
    computeStandardName(element) ||
    collapseWhitespace(visibleText) ||
    // The algorithm gives no name to a hidden input, although its label is clickable.
    collapseWhitespace(
      getLabels(element)
        .map((label) => label.innerText)
        .join(" "),
    ) ||
    getFirstAttribute(element, "aria-label", "placeholder", "aria-placeholder", "data-placeholder", "title", "alt") ||
    getFirstAttribute(element.querySelector("[title],[alt],[aria-label]"), "aria-label", "alt", "title") ||
    "";
  return truncateText(collapseWhitespace(name), MAX_NAME_CHARS);
}
