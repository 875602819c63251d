import type { Control } from "../../../src/core/index.ts";
import { truncateText } from "../../../src/text/index.ts";
import { getAccessibleName } from "./accessible-name.ts";
import { getFieldKind } from "./roles.ts";
import { getSliderLabelText } from "./sliders.ts";
import type { SnapshotItem } from "./snapshot.ts";
import { getTagInfo } from "./tags.ts";

const MAX_VALUE_CHARS = 300;
const STATE_ATTRIBUTES = new Set([
  ..."checked pressed selected expanded disabled readonly valuenow valuetext current sort activedescendant"
    .split(" ")
    .map((name) => `aria-${name}`),
  "readonly",
  "contenteditable",
]);

export function getCurrentValue(element: Element): string | undefined {
  if (element instanceof HTMLSelectElement)
    return Array.from(element.selectedOptions, (option) => option.label).join(", ");
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLInputElement) {
    return /^(?:checkbox|radio|submit|button|reset|image|file)$/.test(element.type) ? undefined : element.value;
  }
  if (element instanceof HTMLElement && element.isContentEditable) return element.innerText.trim();
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
}

function getBooleanAttribute(element: Element, name: string): boolean | undefined {
  const value = element.getAttribute(name);
  return value === null || value === "" || value === "undefined" ? undefined : value !== "false";
}

export function getSortOrder(header: Element): Control["sort"] {
  const order = header.getAttribute("aria-sort");
  return order === "ascending" || order === "descending" || order === "other" ? order : undefined;
}

function getActiveOptionName(element: Element): string | undefined {
  const id = element.getAttribute("aria-activedescendant");
  const root = element.getRootNode();
  const option = id && (root instanceof Document || root instanceof ShadowRoot) ? root.getElementById(id) : null;
  return option?.checkVisibility() ? getAccessibleName(option, option.textContent) : undefined;
}

type ControlState = Omit<Control, "ref" | "role" | "name" | "traits">;

export function getControlState({ element, role, text, attributes, sort }: SnapshotItem): ControlState {
  // Most controls are plain links and buttons, and a page can have thousands.
  const isLinkOrButton = /^(?:a|button)$/.test(element.localName) && role !== "combobox";
  if (isLinkOrButton && !attributes.some((name) => STATE_ATTRIBUTES.has(name)))
    return { disabled: (element.localName === "button" && element.matches(":disabled")) || undefined, sort };
  const isNativeToggle = element instanceof HTMLInputElement && /^(?:checkbox|radio)$/.test(element.type);
  const isMixed = isNativeToggle ? element.indeterminate : element.getAttribute("aria-checked") === "mixed";
  const isDetailsOpen = element.localName === "summary" ? element.parentElement?.hasAttribute("open") : undefined;
  const value =
    getCurrentValue(element) ??
    (role === "combobox" ? text : role === "slider" ? getSliderLabelText(element) : undefined);
  return {
    value:
      value && getFieldKind(element) === "secret"
        ? "[redacted]"
        : value
          ? truncateText(value, MAX_VALUE_CHARS)
          : undefined,
    checked: isMixed ? "mixed" : isNativeToggle ? element.checked : getBooleanAttribute(element, "aria-checked"),
    pressed: getBooleanAttribute(element, "aria-pressed"),
    selected: element instanceof HTMLOptionElement ? element.selected : getBooleanAttribute(element, "aria-selected"),
    expanded: isDetailsOpen ?? getBooleanAttribute(element, "aria-expanded"),
    disabled: element.matches(":disabled") || getBooleanAttribute(element, "aria-disabled") || undefined,
    readonly: element.hasAttribute("readonly") || getBooleanAttribute(element, "aria-readonly") || undefined,
    sort,
    active: getActiveOptionName(element),
    current: getBooleanAttribute(element, "aria-current") || undefined,
  };
}

/** Encodes the attributes that affect a control's representation in a reply. */
export function getMarkupState(element: Element, tag: string, attributes: string[], mayBeDisabled: boolean): string {
  let markup = (mayBeDisabled || attributes.includes("disabled")) && element.matches(":disabled") ? "disabled" : "";
  if (tag === "summary" && element.parentElement?.hasAttribute("open")) markup += "open";
  for (const name of attributes) {
    if (name === "href" || name === "aria-label" || STATE_ATTRIBUTES.has(name))
      markup += `${name}=${element.getAttribute(name)}`;
  }
  return markup;
}

/** Changes with a field's value. It contains unredacted secrets, so it must not leave the page. */
export function getRawFieldState({ element, attributes, role }: SnapshotItem): string {
  if (element instanceof HTMLInputElement)
    return role === "textbox" && !attributes.includes("role")
      ? element.value
      : `${element.checked}${element.indeterminate}${element.value}`;
  return element instanceof HTMLOptionElement ? `${element.selected}` : (getCurrentValue(element) ?? "");
}

/** Changes with the control's state as it appears in a reply. */
export const getStateSignature = (item: SnapshotItem): string =>
  `${item.text}|${item.markupState}|${getTagInfo(item.element.localName).isField ? JSON.stringify(getControlState(item)) : ""}`;
