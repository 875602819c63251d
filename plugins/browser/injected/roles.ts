import { getRole } from "dom-accessibility-api";
import type { ControlTraits } from "../../../src/core/index.ts";
import { isSecretFieldLabel } from "../../../src/text/index.ts";

const CONTROL_ROLES = new Set(
  "button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider spinbutton switch tab textbox treeitem".split(
    " ",
  ),
);
/** These roles are controls only with a `tabindex`. */
const FOCUSABLE_ROLES = new Set(["gridcell", "columnheader", "rowheader", "separator"]);
const SLIDER_HANDLE_PATTERN = /(?:slider|range)[\w-]*(?:handle|thumb)/i;
const NATIVE_CONTROL_TAGS = new Set(["a", "button", "input", "select", "textarea", "option"]);
const NON_TEXT_INPUT_TYPES = new Set(["button", "submit", "reset", "image", "checkbox", "radio", "range", "hidden"]);

const SECRET_AUTOCOMPLETE_PATTERN = /password|one-time-code|\bcc-(?:number|csc|exp)/;
/** "Show password" changes the input type to text, so the classification is retained. */
const knownSecretFields = new WeakSet<Element>();

const isEditingHost = (element: Element): boolean =>
  element.hasAttribute("contenteditable") && element instanceof HTMLElement && element.isContentEditable;

/** Undefined if the markup does not make the element a control. */
export function getControlRole(
  element: Element,
  tag: string,
  attributes = element.getAttributeNames(),
): string | undefined {
  const hasExplicitRole = attributes.includes("role");
  if (!hasExplicitRole && tag === "a") return attributes.includes("href") ? "link" : undefined;
  if (!hasExplicitRole && tag === "button") return "button";
  if (!hasExplicitRole && tag === "input" && element.getAttribute("type") === "checkbox") return "checkbox";
  const role = hasExplicitRole || NATIVE_CONTROL_TAGS.has(tag) ? getRole(element) : null;
  if (role && CONTROL_ROLES.has(role)) return role;
  if (role?.startsWith("doc-") && element.hasAttribute("href")) return "link";
  if (role && FOCUSABLE_ROLES.has(role) && element.hasAttribute("tabindex")) return role;
  if (element instanceof HTMLInputElement) return element.type === "file" ? "button" : "textbox";
  if (attributes.includes("tabindex") && SLIDER_HANDLE_PATTERN.test(element.getAttribute("class") ?? ""))
    return "slider";
  if (tag === "summary" || tag === "button") return "button";
  if (tag === "a" && element.hasAttribute("href")) return "link";
  return attributes.includes("contenteditable") && isEditingHost(element) ? "textbox" : undefined;
}

function isSecretField(field: HTMLInputElement | HTMLTextAreaElement): boolean {
  if (knownSecretFields.has(field)) return true;
  const labels = Array.from(field.labels ?? [], (label) => label.textContent);
  const labelText = [field.name, field.id, field.placeholder, field.getAttribute("aria-label"), ...labels].join(" ");
  const isSecret =
    field.type === "password" ||
    SECRET_AUTOCOMPLETE_PATTERN.test(field.getAttribute("autocomplete") ?? "") ||
    (field.type !== "search" && isSecretFieldLabel(labelText)) ||
    !["", "none"].includes(getComputedStyle(field).getPropertyValue("-webkit-text-security"));
  if (isSecret) knownSecretFields.add(field);
  return isSecret;
}

export function getFieldKind(element: Element): ControlTraits["field"] {
  if (element instanceof HTMLTextAreaElement) return isSecretField(element) ? "secret" : "multiline";
  if (!(element instanceof HTMLInputElement)) return isEditingHost(element) ? "multiline" : undefined;
  if (element.type === "file") return "file";
  if (NON_TEXT_INPUT_TYPES.has(element.type)) return undefined;
  return isSecretField(element) ? "secret" : "line";
}

const REGIONS_BY_ROLE_OR_TAG: Record<string, string> = {
  main: "main",
  nav: "navigation",
  search: "search",
  dialog: "dialog",
  alertdialog: "dialog",
  header: "banner",
  footer: "contentinfo",
  aside: "complementary",
  navigation: "navigation",
  banner: "banner",
  contentinfo: "contentinfo",
  complementary: "complementary",
};

export const getRegion = (roleOrTag: string): string | undefined => REGIONS_BY_ROLE_OR_TAG[roleOrTag];
