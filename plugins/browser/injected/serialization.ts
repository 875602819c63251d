import { truncateText } from "../../../src/text/index.ts";
import { getCurrentValue } from "./control-state.ts";
import { getChildren } from "./flat-tree.ts";
import { getFrameKey } from "./frames.ts";
import { getFieldKind } from "./roles.ts";
import type { Snapshot } from "./snapshot.ts";

export const MAX_SERIALIZATION_DEPTH = 400;
const MAX_HTML_CHARS = 8_000_000;
const VOID_TAGS = new Set("area br col hr img input meta link source track wbr".split(" "));
/** Excludes handlers, styles and data attributes, which often contain tokens and have no readable content. */
const ALLOWED_ATTRIBUTE_PATTERN =
  /^(?:id|class|href|src|alt|title|name|type|role|lang|for|placeholder|action|method|colspan|rowspan|datetime|checked|selected|disabled|open|start|aria-[a-z]+|item(?:prop|type|scope))$/;
const EXTRACTION_ATTRIBUTE_PATTERN = /^(?:content|property|rel|data-(?:sku|price|product-?id))$/;

/** The bridge replaces it with the frame's content. Page text cannot forge it, because "<" and newlines are escaped. */
export const createFramePlaceholder = (frame: Element): string => `<frame ${getFrameKey(frame)}>`;

const escapeHtml = (text: string) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;");

function serializeAttributes(element: Element, isForExtraction: boolean): string {
  let html = "";
  for (const name of element.getAttributeNames()) {
    if (!ALLOWED_ATTRIBUTE_PATTERN.test(name) && !(isForExtraction && EXTRACTION_ATTRIBUTE_PATTERN.test(name)))
      continue;
    const rawValue = element.getAttribute(name) ?? "";
    const isUrl = /^(?:href|src|action)$/.test(name);
    const value = isUrl ? (URL.parse(rawValue, document.baseURI)?.href ?? rawValue) : rawValue;
    if (!/^(?:data|javascript):/.test(value)) html += ` ${name}="${escapeHtml(value)}"`;
  }
  const isPublicInput = element instanceof HTMLInputElement && getFieldKind(element) !== "secret";
  if (isPublicInput && (getCurrentValue(element) ?? element.value)) html += ` value="${escapeHtml(element.value)}"`;
  return html;
}

/** Extractors use these to identify the largest price and struck-through prices. */
function serializeStyleAttributes(element: Element): string {
  const style = getComputedStyle(element);
  const hasDirectText = getChildren(element).some((child) => child instanceof Text && /\S/.test(child.data));
  const sizeAttribute = hasDirectText ? ` data-size="${Number.parseFloat(style.fontSize)}"` : "";
  return sizeAttribute + (style.textDecorationLine.includes("line-through") ? " data-struck" : "");
}

/** The visible flat tree as HTML, without scripts, hidden content or secrets. */
export function serializeHtml(snapshot: Snapshot, isForExtraction: boolean): string {
  const visitedElements = new Set(snapshot.visitedElements);
  const hiddenTextNodes = new Set(snapshot.hiddenTextNodes);
  let html = "";
  const appendElement = (element: Element, depth: number): void => {
    const tag = element.localName;
    if (html.length > MAX_HTML_CHARS || depth > MAX_SERIALIZATION_DEPTH || tag === "svg") return;
    if (snapshot.frames.includes(element)) {
      html += createFramePlaceholder(element);
      return;
    }
    if (!visitedElements.has(element) && !(element instanceof HTMLOptionElement)) return;
    const hasTags = tag !== "slot" && tag !== "html" && tag !== "body";
    const styleAttributes = isForExtraction ? serializeStyleAttributes(element) : "";
    if (hasTags) html += `<${tag}${serializeAttributes(element, isForExtraction)}${styleAttributes}>`;
    if (VOID_TAGS.has(tag)) return;
    if (element instanceof HTMLTextAreaElement)
      html += getFieldKind(element) === "secret" ? "" : escapeHtml(element.value);
    else {
      for (const child of getChildren(element)) {
        if (child instanceof Element) appendElement(child, depth + 1);
        else if (child instanceof Text && !hiddenTextNodes.has(child)) html += escapeHtml(child.data);
      }
    }
    if (hasTags) html += `</${tag}>`;
  };
  appendElement(document.documentElement, 0);
  return html;
}

/** RDFa's `typeof` and `property` are microdata's `itemtype` and `itemprop`. */
function convertRdfaAttributes(element: Element): string {
  const [type, property] = [
    element.getAttribute("typeof"),
    element.getAttribute("property") ?? element.getAttribute("rel"),
  ];
  return (
    (type ? ` itemscope itemtype="${escapeHtml(type)}"` : "") + (property ? ` itemprop="${escapeHtml(property)}"` : "")
  );
}

function serializeMicrodata(element: Element): string {
  const childHtml = [...element.children].map(serializeMicrodata).join("");
  const isMicrodata = element.matches("[itemscope],[itemprop]");
  if (!isMicrodata && !element.matches("body [typeof],body [typeof] [property]")) return childHtml;
  const struckAttribute = element.closest("s,del,strike") ? " data-struck" : "";
  // A price often contains the element of its currency.
  const hasValue =
    !element.matches("[itemscope],[typeof],[content]") && (!childHtml || element.textContent.length < 100);
  const value = hasValue
    ? ` value="${escapeHtml((element.localName === "data" && element.getAttribute("value")) || truncateText(element.textContent, 500))}"`
    : "";
  const rdfaAttributes = isMicrodata ? "" : convertRdfaAttributes(element);
  return `<div${serializeAttributes(element, true)}${rdfaAttributes}${value}${struckAttribute}>${childHtml}</div>`;
}

/** The document's JSON-LD, meta tags and microdata as HTML, whether or not they are visible. */
export function getStructuredData(): string {
  const scripts = [...document.querySelectorAll('script[type="application/ld+json" i]')].map(
    ({ textContent }) => `<script type="application/ld+json">${textContent.replaceAll("</", "<\\/")}</script>`,
  );
  const metaTags = [
    ...document.querySelectorAll(
      'meta[property],meta[name^="twitter:"],meta[name^="og:"],meta[name^="product:"],link[rel="canonical"]',
    ),
  ].map((element) => `<meta${serializeAttributes(element, true)}>`);
  const microdata = document.querySelector("[itemprop],[typeof]") ? serializeMicrodata(document.documentElement) : "";
  return [...scripts, ...metaTags, microdata].join("");
}
