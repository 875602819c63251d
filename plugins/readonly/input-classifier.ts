import type { Control, ResolvedAction, SentInput } from "../../src/core/index.ts";
import { createExactPattern, createPrefixPattern } from "../../src/text/index.ts";
import { classifyAction } from "./action-classifier.ts";
import {
  getControlWords,
  getGroupWords,
  hasDialogLabel,
  hasPopup,
  isConsentResponse,
  isLookupForm,
  isReadLabel,
  matchLabelVerb,
  normalizeLabel,
} from "./control-predicates.ts";
import { FILTER_MARKUP } from "./label-patterns.ts";

/**
 * What an input proves about the traffic that follows it.
 * - `read`: it reads, unless it names a write.
 * - `filter`: the same, unless it addresses one item, as a list that saves does.
 * - `passive`: nothing, but the control is recognized: a link that has not navigated, or a dialog's close button.
 * - `unknown`: nothing.
 */
export type InputClass = "read" | "filter" | "passive" | "unknown";

const VALUE_ROLE = /^(?:checkbox|switch|radio|option|combobox|listbox|slider|spinbutton|menuitem(?:checkbox|radio))$/;
const VALUE_KEY = /^(?:shift\+)?(?:(?:arrow)?(?:up|down|left|right)|page(?:up|down)|home|end)$/i;
const DISMISS_KEY = /^(?:shift\+)?(?:tab|esc(?:ape)?)$/i;
const OVERLAY_MARKUP = /modal|dialog|pop ?(?:up|over)|overlay|banner|toast|drawer|lightbox|panel|notice|alert|menu/;

/** These verbs also change items: a ticket is closed, and a job is paused. */
const AMBIGUOUS_LABEL = createPrefixPattern(
  "open|close|dismiss|play|pause|schließen|fermer|cerrar|fechar|chiudi|tutup|закрыть|閉じる|닫기",
  "ปิด|đóng|关闭",
);
const BARE_VERB_LABEL = createExactPattern("\\S{1,9}");
const ORDERING_LABEL = createPrefixPattern(
  "sort\\p{L}*|order ?by|filter\\p{L}*|(?:\\p{L}+ )?per page|page(?: size)?|เรียง|กรอง|ตัวกรอง|sắp xếp|lọc|排序|筛选",
);

const isClickOrKey = ({ action }: ResolvedAction) => action.action === "click" || action.action === "press";

/** The input sets the text, selection or checked state of its control. */
export function isValueChange({ action, control }: ResolvedAction): boolean {
  if (action.action === "type" || action.action === "select") return true;
  if (!control) return false;
  if (action.action === "drag") return control.role === "slider";
  if (action.action === "press" && VALUE_KEY.test(action.key))
    return /^(?:radio|slider|spinbutton)$/.test(control.role) || control.options !== undefined;
  if (action.action === "press" && DISMISS_KEY.test(action.key)) return false;
  if (action.action === "press" && control.traits.field) return true;
  const opensList = control.role === "combobox" || control.role === "listbox";
  return isClickOrKey({ action }) && !opensList && VALUE_ROLE.test(control.role);
}

/** A link to another document, or to another route of a single-page application. */
export function isNavigationLink({ href, role }: Control, pageUrl: string): boolean {
  const url = URL.parse(href ?? "");
  if (!url?.protocol.startsWith("http") || role === "tab") return false;
  return /^#!?\/./.test(url.hash) || url.href.split("#")[0] !== pageUrl.split("#")[0];
}

function classifyValueChange({ action }: ResolvedAction, control: Control): InputClass {
  const isInFilter =
    control.traits.region === "search" || FILTER_MARKUP.test(`${getControlWords(control)} ${getGroupWords(control)}`);
  const isOrdering = ORDERING_LABEL.test(normalizeLabel(control.name));
  if (isInFilter || isOrdering || isLookupForm(control)) return "filter";
  // "Show my address" on a switch is a setting, whereas "Newest" in a list is an ordering.
  if (/checkbox|switch/.test(control.role)) return "unknown";
  return isReadLabel(action.action === "select" ? action.option : control.name) ? "filter" : "unknown";
}

function classifyReadControl(control: Control): InputClass {
  const label = normalizeLabel(control.name);
  if (control.role === "tab" || control.expanded !== undefined) return "read";
  if (/^[×✕]$/.test(control.name.trim())) return "passive";
  if (!AMBIGUOUS_LABEL.test(label)) return isReadLabel(control.name) ? "read" : "filter";
  const isInOverlay =
    control.traits.region === "dialog" || OVERLAY_MARKUP.test(`${getControlWords(control)} ${getGroupWords(control)}`);
  const namesView = !BARE_VERB_LABEL.test(label) && !/^(?:play|pause) (?!video|audio|slide)/.test(label);
  return isInOverlay || namesView || /^(?:play|pause)$/.test(label) ? "passive" : "unknown";
}

/** Controls without a read label may still only move the focus, or open a list, a menu or a dialog. */
function classifyUnlabeledControl(control: Control): InputClass {
  const { role, name, traits } = control;
  if (traits.field !== undefined || /^(?:combobox|listbox|treeitem|columnheader)$/.test(role)) return "passive";
  // A menu named "Create" may be opened, but it accounts for no traffic.
  if (matchLabelVerb(name)) return "unknown";
  return (hasDialogLabel(control) || hasPopup(control)) && !traits.submits ? "filter" : "unknown";
}

export function classifyInput(input: SentInput, pageUrl: string): InputClass {
  const { action, control, hasNavigated } = input;
  if (action.action === "type" && action.credential) return "read";
  // After a route change the link's URL is the page's own, as that of a link without a destination is.
  const actionClass = classifyAction(input, hasNavigated ? "" : pageUrl);
  if (typeof actionClass === "object") return "unknown";
  // A list that saves often does so when it closes.
  const closesList =
    action.action === "press" ? DISMISS_KEY.test(action.key) : action.action === "click" && control?.expanded;
  if (closesList && actionClass === "read") return "filter";
  if (!control) return actionClass;
  if (isClickOrKey(input) && isConsentResponse(control)) return "read";
  if (isValueChange(input)) return control.traits.field ? actionClass : classifyValueChange(input, control);
  if (action.action === "drag") return "unknown";
  const isActivation =
    action.action === "click" || (action.action === "press" && /enter|return|space| $/i.test(action.key));
  if (!isActivation) return actionClass === "read" ? "read" : "passive";
  if (actionClass === "unknown") return classifyUnlabeledControl(control);
  if (control.traits.field) return "read";
  const isLink = URL.parse(control.href ?? "")?.protocol.startsWith("http") && control.role !== "tab";
  if (!isLink) return classifyReadControl(control);
  if (hasNavigated) return "read";
  // A script may handle a paging link without navigating.
  const isReadLink =
    control.expanded !== undefined || (isReadLabel(control.name) && classifyReadControl(control) === "read");
  if (isReadLink) return "read";
  const hasDestination = isNavigationLink(control, pageUrl) || /#./.test(control.href ?? "");
  if (!hasDestination) return classifyReadControl(control);
  return /^\d+$/.test(control.name.trim()) && /pag/i.test(`${control.href} ${getGroupWords(control)}`)
    ? "read"
    : "passive";
}
