import type { Control } from "../../src/core/index.ts";
import { createPrefixPattern, normalizeText, splitIdentifier } from "../../src/text/index.ts";
import {
  CONSENT_NOTICE,
  CONSENT_RESPONSE_LABEL,
  FILTER_LABEL,
  FILTER_MARKUP,
  matchComposerField,
  matchWriteIcon,
  matchWriteVerb,
  PAGINATION_MARKUP,
  READ_LABEL,
  SEARCH_LABEL,
} from "./label-patterns.ts";
import { matchSecondaryWriteVerb, SECONDARY_READ_LABEL, SECONDARY_SEARCH_LABEL } from "./secondary-languages.ts";
import type { WriteKind } from "./write-kinds.ts";

/** Also strips leading and trailing counts and symbols. */
export const normalizeLabel = (name: string): string => normalizeText(name).replace(/^[^\p{L}]+|[^\p{L}\p{M}]+$/gu, "");

export const getControlWords = ({ name, traits }: Control): string =>
  `${normalizeText(name)} ${splitIdentifier(traits.hints)}`;

/** The words of the control's ancestors and of its form's action path. */
export const getGroupWords = ({ traits }: Control): string =>
  splitIdentifier(`${traits.ancestorLabels} ${URL.parse(traits.form?.action ?? "")?.pathname ?? ""}`);

export const hasPopup = ({ traits }: Control): boolean => traits.hints.includes("aria-haspopup");

/** By convention, a short label that ends in an ellipsis opens a dialog before it does anything. */
export const hasDialogLabel = ({ name }: Control): boolean => /^(?:\S+ ){0,3}\S+ ?(?:…|\.\.\.)$/.test(name.trim());

export function matchLabelVerb(name: string): WriteKind | undefined {
  const label = normalizeLabel(name);
  return matchWriteVerb(label) ?? matchSecondaryWriteVerb(label);
}

export function isReadLabel(name: string): boolean {
  const label = normalizeText(name);
  return READ_LABEL.test(label) || SECONDARY_READ_LABEL.test(label);
}

const hasSearchWord = (text: string) => SEARCH_LABEL.test(text) || SECONDARY_SEARCH_LABEL.test(text);

/** The button of a form that looks up a record. "Check in" and "Check out" are not. */
const LOOKUP_LABEL = createPrefixPattern(
  "look ?up|check(?![ -]?(?:in|out|off|all))|track(?:$| (?:my |your )?(?:order|parcel|package|shipment))|calculate|get (?:results?|status|directions|rates?)",
  "ตรวจสอบ|เช็[คก](?!อิน|เอา)|คำนวณ|ติดตามพัสดุ|tra cứu|kiểm tra|查询",
);

/** True for the label of a button that sends a search, a filter or a look-up. */
export function hasQueryLabel(name: string): boolean {
  const label = normalizeLabel(name);
  if (LOOKUP_LABEL.test(label)) return true;
  return !matchLabelVerb(name) && (hasSearchWord(label) || (isReadLabel(name) && FILTER_LABEL.test(label)));
}

/** A form of single-line fields whose button looks up a record. */
export const isLookupForm = ({ traits: { form } }: Control): boolean =>
  form !== undefined &&
  form.fields.length > 0 &&
  form.fields.every((field) => field === "line") &&
  LOOKUP_LABEL.test(normalizeLabel(form.submitName));

/** True for a search, filter or look-up field. */
export function isSearchField(field: Control): boolean {
  const { field: fieldType, region, form, adjacentButtons = [] } = field.traits;
  if (fieldType === "secret") return false;
  const fieldWords = getControlWords(field);
  if (field.role === "searchbox" || isLookupForm(field)) return true;
  // In a form that saves, a label may mention a search: "Where to find the user groups".
  const isInSavingForm =
    form?.method === "POST" && form.fields.length > 1 && matchLabelVerb(form.submitName) === "edit";
  if (isInSavingForm && !isReadLabel(field.name) && region !== "search") return false;
  if (hasSearchWord(fieldWords) || FILTER_MARKUP.test(fieldWords)) return true;
  if (matchComposerField(fieldWords)) return false;
  if (region === "search" || (/\b(?:min|max)/.test(fieldWords) && FILTER_LABEL.test(fieldWords))) return true;
  const buttonNames = form?.submitName ? [form.submitName] : adjacentButtons;
  return (
    fieldType === "line" &&
    (buttonNames.some((name) => hasSearchWord(name) || FILTER_LABEL.test(name)) ||
      /filter|facet/.test(getGroupWords(field)))
  );
}

/** A read control may cause unrecognized POSTs, so being near a search field or a price is not sufficient. */
export function isReadControl(control: Control): boolean {
  const { name, role, traits } = control;
  const markupWords = splitIdentifier(traits.hints);
  const contextWords = `${markupWords} ${getGroupWords(control)}`;
  const isFilter = FILTER_MARKUP.test(contextWords) || traits.region === "search";
  const postedFields = traits.submits && traits.form?.method === "POST" ? traits.form.fields : [];
  // An ASP.NET pager's links have no destination.
  if (/^javascript:.*(?:Pager?|Paging|Sort)\d*(?:\$|%24)\w/.test(control.href ?? "")) return true;
  // "Next" in a form with text fields submits a wizard step; it is not pagination.
  if (postedFields.length > 0)
    return (
      !postedFields.includes("multiline") &&
      (isFilter || hasSearchWord(name) || (isReadLabel(name) && FILTER_LABEL.test(name)))
    );
  if (isReadLabel(name)) return true;
  if (matchWriteIcon(markupWords)) return false;
  if (isFilter || control.expanded !== undefined || hasSearchWord(name)) return true;
  if (role !== "button" && FILTER_LABEL.test(name)) return true;
  if (/\p{L}/u.test(name)) return false;
  const isPageNumber = /^\d+$/.test(name) && traits.region === "navigation";
  return PAGINATION_MARKUP.test(contextWords) || SEARCH_LABEL.test(markupWords) || isPageNumber;
}

/** True for a button that accepts, rejects or configures a cookie notice. */
export const isConsentResponse = (control: Control): boolean =>
  CONSENT_RESPONSE_LABEL.test(normalizeText(control.name)) &&
  CONSENT_NOTICE.test(`${getControlWords(control)} ${getGroupWords(control)} ${control.context ?? ""}`);
