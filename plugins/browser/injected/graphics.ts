import { truncateText } from "../../../src/text/index.ts";
import { collapseWhitespace } from "./flat-tree.ts";
import type { ElementContext } from "./traversal-context.ts";

const MAX_ICON_HEIGHT_PX = 48;
const MIN_IMAGE_SIDE_PX = 5;
const MAX_LABEL_CHARS = 120;
const MAX_UNSIZED_LABEL_CHARS = 12;
const MAX_SCREEN_READER_CHARS = 30;
const LAZY_SOURCE_ATTRIBUTES = ["data-src", "data-lazy-src", "data-original", "data-srcset", "data-lazy-srcset"];
const SYMBOLS_BY_ICON_NAME: [RegExp, string][] = [
  [/\b(?:times|xmark|cross|close|cancel|x|no|false|ban|unchecked)\b(?!-\d)/, "✗"],
  [/\b(?:check|checkmark|tick|yes|true|done|ok)\b/, "✓"],
  [/\b(?:minus|dash)\b/, "–"],
];

const ICON_CLASS_PATTERN =
  /(?:^| )(?:fa|bi|icon|glyphicon|mdi|lucide|feather)-+(check|times|xmark|x|cross)(?:-[a-z]+)*(?: |$)/;

const findSymbol = (name: string) =>
  SYMBOLS_BY_ICON_NAME.find(([pattern]) => pattern.test(name.toLowerCase().replaceAll("_", "-")))?.[1];

/** A tick or cross from an icon library, as in a list of features. Empty for any other element. */
export function getIconSymbol({ element, tag, attributes }: ElementContext): string {
  if ((tag.name !== "i" && tag.name !== "svg" && tag.name !== "span") || !attributes.includes("class")) return "";
  const name = ICON_CLASS_PATTERN.exec(element.getAttribute("class") ?? "")?.[1];
  return (name && !collapseWhitespace(element.textContent) && findSymbol(name)) || "";
}

function getLabel({ element, tag, attributes }: ElementContext): string {
  const getValue = (name: string) => (attributes.includes(name) && element.getAttribute(name)) || "";
  const svgTitle = () => (tag.name === "svg" && element.querySelector(":scope > title")?.textContent) || "";
  if (getValue("aria-hidden") === "true") return getValue("title");
  return getValue("aria-label") || getValue("alt") || svgTitle() || getValue("title");
}

/** The text that an icon, or an image in a table cell, stands for. Empty for any other element. */
export function getIconText(context: ElementContext, isInCell: boolean): string {
  const { element, tag, attributes, role } = context;
  const isGraphic = tag.name === "img" || tag.name === "svg";
  if (!isGraphic && !attributes.includes("aria-label") && !attributes.includes("title")) return "";
  if (!isGraphic && role !== "img" && (role !== null || !tag.canBeIcon)) return "";
  const label = collapseWhitespace(getLabel(context));
  if (!label) return "";
  const { width, height } = context.box ?? element.getBoundingClientRect();
  if (Math.min(width, height) < MIN_IMAGE_SIDE_PX && tag.name !== "i") return "";
  if (height > MAX_ICON_HEIGHT_PX && !isInCell) return "";
  if (element instanceof HTMLImageElement) {
    // A photograph that has not loaded is as small as its alternative text.
    const knownHeight = element.naturalWidth > 1 ? height : Number.parseFloat(element.getAttribute("height") ?? "");
    const isIcon = Number.isNaN(knownHeight)
      ? label.length <= MAX_UNSIZED_LABEL_CHARS
      : knownHeight <= MAX_ICON_HEIGHT_PX;
    if (!isIcon && !isInCell) return "";
  } else if (!isGraphic) {
    // Visible text is kept, except for symbols that the label gives a value to, such as five stars.
    const text = collapseWhitespace(element.textContent);
    if (text && (/[\p{L}\p{N}]/u.test(text) || !/\d/.test(label))) return "";
  }
  return truncateText(label, MAX_LABEL_CHARS);
}

/** The meaning of a cell that shows only an icon without a label. Empty if it shows nothing, or holds a control. */
export function describeIconCell(cell: Element): string {
  if (!cell.firstElementChild) {
    const symbol = findSymbol(cell.getAttribute("class") ?? "") ?? "";
    const isDrawn = () =>
      getComputedStyle(cell).backgroundImage !== "none" || getComputedStyle(cell, "::before").content !== "none";
    return symbol && isDrawn() ? symbol : "";
  }
  const checkbox = cell.querySelector<HTMLInputElement>('input[type="checkbox"]:disabled');
  if (checkbox?.checkVisibility()) return checkbox.checked ? "✓" : "✗";
  const icon = cell.querySelector('svg,img,i[class],[class*="icon"],[class]:empty');
  if (!icon?.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return "";
  if (cell.querySelector("a,button,input,select,textarea,[role=button]")) return "";
  const screenReaderText = cell instanceof HTMLElement ? collapseWhitespace(cell.innerText) : "";
  if (screenReaderText && screenReaderText.length <= MAX_SCREEN_READER_CHARS) return screenReaderText;
  const url = icon.getAttribute("src") ?? icon.querySelector("use")?.href.baseVal ?? "";
  const fileName = url.startsWith("data:") ? "" : url.split(/[/#]/).at(-1);
  const symbol = findSymbol(`${icon.getAttribute("class")} ${icon.getAttribute("data-icon")} ${fileName}`);
  const { width, height } = icon.getBoundingClientRect();
  return symbol ?? (Math.min(width, height) >= MIN_IMAGE_SIDE_PX && icon.matches("svg,img,i") ? "[image]" : "");
}

/** Undefined for an inline or tracking image. A lazily loaded one has its URL in an attribute until it is in view. */
export function getImageUrl(image: HTMLImageElement): string | undefined {
  const lazySource = LAZY_SOURCE_ATTRIBUTES.map((name) => image.getAttribute(name)?.trim()).find(Boolean);
  if (!lazySource && image.naturalWidth === 1) return undefined;
  return [lazySource, image.currentSrc, image.getAttribute("src"), image.srcset.trim()]
    .map((source) =>
      source ? URL.parse(source.replace(/,?\s+[\d.]+[wx](?:,.*)?$|, .*/s, ""), document.baseURI)?.href : undefined,
    )
    .find((url) => url?.startsWith("http"));
}
