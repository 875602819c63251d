import type { Control, ResolvedAction } from "../../src/core/index.ts";
import { listSpacingVariants, splitIdentifier } from "../../src/text/index.ts";
import { quoteText } from "../../src/util/index.ts";
import {
  getControlWords,
  getGroupWords,
  hasPopup,
  isConsentResponse,
  isLookupForm,
  isReadControl,
  isReadLabel,
  isSearchField,
  matchLabelVerb,
  normalizeLabel,
} from "./control-predicates.ts";
import { detectWriteInUrl } from "./identifiers.ts";
import { matchComposerField, matchWriteIcon, matchWritePhrase } from "./label-patterns.ts";
import { detectWriteOnScreen } from "./screen-classifier.ts";
import type { DetectedWrite } from "./write-kinds.ts";

/** An `unknown` action is allowed, but its requests are checked more strictly than those of a `read`. */
export type ActionClass = DetectedWrite | "read" | "unknown";

/** Controls with these roles select content, so their labels do not indicate a write. */
const SELECTION_ROLE =
  /^(?:tab|option|treeitem|columnheader|rowheader|gridcell|radio|menuitemradio|combobox|listbox|slider)$/;
const NAVIGATION_KEY =
  /^(?:shift\+)?(?:esc(?:ape)?|tab|(?:arrow)?(?:up|down|left|right)|page(?:up|down)|home|end|back|menu|app_?switch|wakeup|volume_?(?:up|down))$/i;
const ACTIVATION_KEY = /(?:^|\+)(?:enter|return|space| )$/i;

const EDITOR_MARKUP = /\b(?:contenteditable|editor|code ?mirror|monaco|ace text|xterm|terminal)\b/;
/** A parameter or path segment that identifies an item. */
const ITEM_REFERENCE = /\/\d+(?:\/|$)|[?&]\w*(?:id|sku|item|product)=/i;

export const isWrite = (actionClass: ActionClass | undefined): actionClass is DetectedWrite =>
  typeof actionClass === "object";

function classifyTyping(field: Control): ActionClass {
  const { field: fieldType, form, adjacentButtons = [] } = field.traits;
  if (fieldType === "file") return { kind: "upload", evidence: "it is a file input" };
  if (isSearchField(field)) return "read";
  const composerKind =
    matchComposerField(getControlWords(field)) ?? (form ? undefined : matchComposerField(getGroupWords(field)));
  if (composerKind) return { kind: composerKind, evidence: "it is a comment, post or message field" };
  if (fieldType === "multiline" && EDITOR_MARKUP.test(`${getControlWords(field)} ${form ? "" : getGroupWords(field)}`))
    return { kind: "edit", evidence: "it is an editor, which may save each keystroke" };
  // Filling a form does not submit it, but a single field next to "Send" may send each keystroke over a WebSocket.
  if ((form?.fields.length ?? 1) > 1) return "unknown";
  for (const buttonName of adjacentButtons) {
    const isCompoundName = buttonName.includes(" ") || buttonName.includes("-");
    const kind =
      matchLabelVerb(buttonName) ?? (isCompoundName ? matchWriteIcon(splitIdentifier(buttonName)) : undefined);
    if (kind === "message" || kind === "comment" || kind === "post")
      return { kind, evidence: `it is next to ${quoteText(buttonName)}` };
  }
  return "unknown";
}

function detectWriteInForm(control: Control): DetectedWrite | undefined {
  const { form } = control.traits;
  if (!form || !URL.canParse(form.action)) return undefined;
  if (form.fields.includes("secret")) return { kind: "account", evidence: "its form has a password or card field" };
  if (form.method === "POST" && form.fields.includes("file") && !isReadControl(control))
    return { kind: "upload", evidence: "its form has a file input" };
  return undefined;
}

function classifyEnterInField(field: Control): ActionClass {
  const typingClass = classifyTyping(field);
  if (typingClass !== "unknown") return typingClass;
  const { form, field: fieldType } = field.traits;
  const submitName = fieldType === "line" ? form?.submitName : undefined;
  const kind = submitName ? matchLabelVerb(submitName) : undefined;
  if (kind && submitName) return { kind, evidence: `Enter activates ${quoteText(submitName)}` };
  // Chat applications send on Enter, from a multiline field without a form.
  if (fieldType === "multiline" && !form) return { kind: "message", evidence: "Enter sends a multiline field's text" };
  return detectWriteInForm(field) ?? "unknown";
}

/** Returns undefined for a link that acts as a button. */
function classifyLink(link: Control, targetUrl: URL, pageUrl: string): ActionClass | undefined {
  const documentUrl = pageUrl.split("#")[0];
  if (!/^https?:$/.test(targetUrl.protocol) || targetUrl.href.replace(/#$/, "") === documentUrl) return undefined;
  if (/\b(?:delete|post|put|patch)$/.test(link.traits.hints) && /nofollow/.test(link.traits.hints)) return undefined;
  const kind = matchWritePhrase(normalizeLabel(link.name));
  // A link such as /wiki/Like names an article and has no operand.
  const isArticleLink =
    !targetUrl.search &&
    decodeURI(targetUrl.pathname.replaceAll("%", "%25")).endsWith(`/${link.name}`) &&
    /^\p{Lu}/u.test(link.name);
  // "Buy" next to "Rent" names a section of the site.
  const isSectionLink =
    kind === "order" &&
    !normalizeLabel(link.name).includes(" ") &&
    !ITEM_REFERENCE.test(targetUrl.pathname + targetUrl.search) &&
    (!targetUrl.search || /^(?:navigation|banner)$/.test(link.traits.region ?? ""));
  if (kind && !isArticleLink && !isSectionLink && !/\.html?$/.test(targetUrl.pathname))
    return { kind, evidence: "by its label" };
  const isSameDocument = targetUrl.href.split("#")[0] === documentUrl;
  return (isSameDocument ? undefined : detectWriteInUrl(targetUrl, "navigation")) ?? "read";
}

function detectWriteInLabelOrIcon(control: Control): DetectedWrite | undefined {
  const { role, name, traits } = control;
  if (SELECTION_ROLE.test(role)) return undefined;
  const label = normalizeLabel(name);
  const phraseKind = matchWritePhrase(label);
  if (!phraseKind && isReadLabel(name)) return undefined;

  const markupWords = splitIdentifier(traits.hints);
  const isInFilter = /filter|facet/.test(`${markupWords} ${getGroupWords(control)}`);
  // A checkbox in a form or filter only sets a value, and an accordion heading can start with any word.
  const isValueCheckbox = role === "checkbox" && (traits.form !== undefined || isInFilter);
  const isAccordionHeading = control.expanded !== undefined && label.split(" ").length > 2;
  const labelKind = isValueCheckbox || isAccordionHeading ? undefined : (phraseKind ?? matchLabelVerb(name));
  // On a control with a text label, class names are unreliable, except for "add to cart".
  const iconText = /\p{L}{2}/u.test(label)
    ? (/add to (?:cart|bag|basket)/.exec(markupWords)?.[0] ?? "")
    : `${name} ${markupWords}`;
  const kind = labelKind ?? matchWriteIcon(iconText);
  // A checkbox named "delete[7]" selects a row for its form's button.
  if (isValueCheckbox && kind === "delete") return undefined;
  if (!kind || (isInFilter && kind === "delete")) return undefined;
  return { kind, evidence: labelKind ? "by its label" : "by its icon" };
}

/** "Create" and "Add file" name a menu's items. A "Like" or "Follow" button with a popup also acts by itself. */
const isMenuOfWrites = (control: Control, { kind }: DetectedWrite) =>
  /^(?:edit|upload)$/.test(kind) &&
  control.expanded !== undefined &&
  hasPopup(control) &&
  !control.traits.submits &&
  !control.href;

function classifyNamedControl(control: Control, pageUrl: string): ActionClass {
  const { role, href, traits } = control;
  if (traits.field === "file") return { kind: "upload", evidence: "it opens a file chooser" };
  if (traits.field) return isSearchField(control) ? "read" : "unknown";
  const targetUrl = URL.parse(href ?? "");
  const linkClass = targetUrl && role !== "button" ? classifyLink(control, targetUrl, pageUrl) : undefined;
  if (linkClass) return linkClass;
  if (role === "tab" || isConsentResponse(control)) return "read";
  if (traits.submits && isLookupForm(control) && control.name === traits.form?.submitName) return "read";

  const write =
    detectWriteInLabelOrIcon(control) ??
    (traits.submits ? detectWriteInForm(control) : undefined) ??
    (targetUrl ? detectWriteInUrl(targetUrl, "navigation") : undefined);
  if (write) return isMenuOfWrites(control, write) ? "unknown" : write;
  const isLinkButton = targetUrl?.protocol.startsWith("http") && role === "button" && !href?.endsWith("#");
  return isReadControl(control) || isLinkButton ? "read" : "unknown";
}

/** A control is a write if any spacing variant of its name is one. */
function classifyActivation(control: Control, pageUrl: string): ActionClass {
  const classes = listSpacingVariants(control.traits.nameWithBreaks ?? control.name).map(
    (name) => detectWriteOnScreen({ ...control, name }) ?? classifyNamedControl({ ...control, name }, pageUrl),
  );
  return classes.find(isWrite) ?? classes[0] ?? "unknown";
}

function classifyKeyPress(key: string, control: Control | undefined, pageUrl: string): ActionClass {
  if (NAVIGATION_KEY.test(key)) return "read";
  if (ACTIVATION_KEY.test(key)) {
    if (!control) return "unknown";
    const { traits } = control;
    const isEnter = !/(?:space| )$/i.test(key);
    if (traits.field) return isEnter ? classifyEnterInField(control) : classifyTyping(control);
    // Enter on a checkbox or a select also submits its form.
    const isImplicitSubmit = isEnter && traits.form && !traits.submits && control.role !== "button";
    const submitClass = isImplicitSubmit
      ? classifyEnterInField({ ...control, traits: { ...traits, field: "line" } })
      : undefined;
    return isWrite(submitClass) ? submitClass : classifyActivation(control, pageUrl);
  }
  if (control?.traits.field) return classifyTyping(control);
  return key === "/"
    ? "unknown"
    : { kind: "submit", evidence: "outside a field a key is a shortcut, which sites bind to likes and deletions" };
}

/** Classifies an action by its control, before any input is sent. */
export function classifyAction({ action, control, destination }: ResolvedAction, pageUrl = ""): ActionClass {
  switch (action.action) {
    case "navigate": {
      const url = URL.parse(action.url);
      return (url && detectWriteInUrl(url, "navigation")) ?? "read";
    }
    case "click":
    case "swipe": {
      const targets = control ? [control, ...(control.traits.parts ?? [])] : [];
      const classes = targets.map((target) => classifyActivation(target, pageUrl));
      return classes.find(isWrite) ?? classes[0] ?? "unknown";
    }
    case "drag": {
      if (control?.role === "slider") return "read";
      // A short drag is a click, and a drop can activate its destination.
      const targets = [control, destination].flatMap((end) => (end ? [end, ...(end.traits.parts ?? [])] : []));
      return targets.map((target) => classifyActivation(target, pageUrl)).find(isWrite) ?? "unknown";
    }
    case "type":
      if (!control) return "unknown";
      if (control.role === "slider" && !action.submit) return "read";
      return action.submit ? classifyEnterInField(control) : classifyTyping(control);
    case "select":
      return control && (isReadControl(control) || isReadLabel(action.option)) ? "read" : "unknown";
    case "press":
      return classifyKeyPress(action.key, control, pageUrl);
    default:
      return "read";
  }
}
