/** Converts Android views to controls, so that the task loop, ranking and guards handle them like DOM elements. */
import type { Control } from "../../src/core/index.ts";
import { isSecretFieldLabel, truncateText } from "../../src/text/index.ts";
import { hasArea, hasFlag, type ViewNode } from "./hierarchy.ts";

const MAX_NAME_CHARS = 300;
const ADDRESS_BAR_ID_PATTERN = /:id\/(?:url_bar|location_bar_edit_text|mozac_browser_toolbar_url_view)$/;
const ROLES_BY_CLASS_PATTERN: [RegExp, string][] = [
  [/Switch|Toggle/, "switch"],
  [/Radio/, "radio"],
  [/CheckBox|Checked/, "checkbox"],
  [/Tab(?:View)?$/, "tab"],
  [/SeekBar/, "slider"],
];

const getResourceName = ({ attributes }: ViewNode) => attributes["resource-id"]?.split("/").at(-1) ?? "";
export const isEditable = ({ attributes }: ViewNode): boolean =>
  /EditText|AutoComplete/.test(attributes.class ?? "") || attributes.password === "true";
export const isAddressBar = ({ attributes }: ViewNode): boolean =>
  ADDRESS_BAR_ID_PATTERN.test(attributes["resource-id"] ?? "");
export const isTouchable = (node: ViewNode): boolean =>
  hasFlag(node, "clickable") || hasFlag(node, "checkable") || hasFlag(node, "long-clickable") || isEditable(node);
export const isSecret = (node: ViewNode): boolean =>
  isEditable(node) &&
  (hasFlag(node, "password") ||
    isSecretFieldLabel(
      `${getResourceName(node)} ${node.attributes.hint ?? ""} ${node.attributes["content-desc"] ?? ""}`,
    ));

const hasTouchableDescendant = (node: ViewNode): boolean =>
  node.children.some((child) => isTouchable(child) || hasTouchableDescendant(child));

/** A list view handles touches for its rows. Compose nests a non-clickable button inside the touchable view. */
export const isControl = (node: ViewNode): boolean =>
  hasArea(node) &&
  ((isTouchable(node) && !/ListView|GridView|WebView/.test(node.attributes.class ?? "")) ||
    (/Button$/.test(node.attributes.class ?? "") && !getAncestors(node, 3).some(isTouchable)) ||
    (/ListView|GridView/.test(node.parent?.attributes.class ?? "") && !hasTouchableDescendant(node)));

/** Collects the labels of a node's descendants, excluding nested controls. */
function collectDescendantLabels(node: ViewNode, labels: string[] = []): string[] {
  for (const child of node.children) {
    if (labels.length >= 8 || (isTouchable(child) && (hasFlag(child, "clickable") || isEditable(child)))) continue;
    if (child.label && !labels.includes(child.label)) labels.push(child.label);
    collectDescendantLabels(child, labels);
  }
  return labels;
}

/** An empty field reports its hint as its text. */
export const getFieldValue = ({ attributes: { text = "", hint } }: ViewNode): string => (text === hint ? "" : text);

export function getName(node: ViewNode): string {
  const { hint, text, "content-desc": description } = node.attributes;
  const ownName = isEditable(node)
    ? description ||
      hint ||
      collectDescendantLabels(node)[0] ||
      (isSecret(node) || hasFlag(node, "focused") ? "" : text)
    : description && text && !description.includes(text)
      ? `${text} ${description}`
      : description || node.label;
  return truncateText(
    (ownName || (isEditable(node) ? "" : collectDescendantLabels(node).join(" · "))).replace(/\s+/g, " ").trim(),
    MAX_NAME_CHARS,
  );
}

export function getRole(node: ViewNode): string {
  if (isEditable(node)) return isAddressBar(node) ? "searchbox" : "textbox";
  if (!isControl(node)) return "text";
  return (
    ROLES_BY_CLASS_PATTERN.find(([pattern]) => pattern.test(node.attributes.class ?? ""))?.[1] ??
    (hasFlag(node, "checkable") ? "checkbox" : getHref(node) ? "link" : "button")
  );
}

/** A search result's content description contains its URL. */
const getHref = ({ attributes }: ViewNode) =>
  URL.parse(/https?:\/\/[^\s›]+/.exec(attributes["content-desc"] ?? "")?.[0] ?? "")?.href;

const getAncestors = (node: ViewNode, maxCount: number): ViewNode[] =>
  node.parent && maxCount > 0 ? [node.parent, ...getAncestors(node.parent, maxCount - 1)] : [];

/** Returns the labels of the nearest labeled ancestor, which distinguish equal buttons in different rows. */
export function getContextLabel(node: ViewNode): string | undefined {
  const labels = getAncestors(node, 3)
    .map((ancestor) => [ancestor.label, ...collectDescendantLabels(ancestor)].filter(Boolean))
    .find((list) => list.length > 0);
  return labels && truncateText(labels.slice(0, 3).join(" · "), 120);
}

function getAdjacentButtonNames(field: ViewNode): string[] {
  const collectButtons = (node: ViewNode): ViewNode[] =>
    node.children.flatMap((child) =>
      hasFlag(child, "clickable") && !isEditable(child) ? child : collectButtons(child),
    );
  const buttons =
    getAncestors(field, 3)
      .map(collectButtons)
      .find((list) => list.length > 0) ?? [];
  return buttons.length > 8 ? [] : buttons.map((button) => getName(button) || `icon ${getResourceName(button)}`);
}

function createXPath({ attributes }: ViewNode, text: string): string {
  const selectorAttributes = {
    "resource-id": attributes["resource-id"],
    ...(text ? { text } : { "content-desc": attributes["content-desc"] }),
  };
  const predicates = Object.entries(selectorAttributes).flatMap(([name, value]) =>
    value && value.length <= 80 ? `[@${name}=${value.includes("'") ? `"${value}"` : `'${value}'`}]` : [],
  );
  return `//*${predicates.join("") || `[@bounds='${attributes.bounds}']`}`;
}

export function createControl(
  node: ViewNode,
  ref: string,
  context: string | undefined,
  includeAttributes: boolean,
): Control {
  const { attributes, bounds, children } = node;
  const isField = isEditable(node);
  const isSecretField = isSecret(node);
  const href = isField ? undefined : getHref(node);
  const text = isSecretField ? "" : truncateText(attributes.text ?? "", MAX_NAME_CHARS);
  const checkableNode = hasFlag(node, "checkable")
    ? node
    : children
        .flatMap((child) => [child, ...child.children])
        .find((descendant) => hasFlag(descendant, "checkable") && !hasFlag(descendant, "clickable"));
  const attributeFields = includeAttributes && {
    text,
    content_desc: truncateText(attributes["content-desc"] ?? "", MAX_NAME_CHARS),
    resource_id: attributes["resource-id"] ?? "",
    bounds,
    center: [Math.floor((bounds[0] + bounds[2]) / 2), Math.floor((bounds[1] + bounds[3]) / 2)],
    selector: createXPath(node, text),
  };
  return {
    ref,
    role: getRole(node),
    name: getName(node),
    context,
    href,
    value:
      (isField &&
        getFieldValue(node) &&
        (isSecretField ? "[redacted]" : truncateText(getFieldValue(node), MAX_NAME_CHARS))) ||
      undefined,
    checked: checkableNode && hasFlag(checkableNode, "checked"),
    selected: hasFlag(node, "selected") || undefined,
    disabled: attributes.enabled === "false" || undefined,
    ...attributeFields,
    traits: {
      hints: [node, ...children.slice(0, 3)].map(getResourceName).join(" "),
      ancestorLabels: getAncestors(node, 3).map(getResourceName).join(" "),
      // Enter in a phone's field often sends a message, so it is guarded like a multiline field.
      field: isField ? (isSecretField ? "secret" : "multiline") : undefined,
      isAddressBar: isAddressBar(node) || undefined,
      adjacentButtons: isField ? getAdjacentButtonNames(node) : undefined,
      isListLead: href !== undefined,
      seriesKey: href && "cards",
    },
  };
}
