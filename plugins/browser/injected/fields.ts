import type { ActionabilityError } from "../../../src/core/index.ts";
import { getCurrentValue } from "./control-state.ts";
import { getLabels } from "./document-indexes.ts";
import { containsElement, getFocusedElement } from "./flat-tree.ts";
import { beginKeyInterception } from "./key-interceptor.ts";
import { getFieldKind } from "./roles.ts";

/** Input types with a native picker, which ignore `Input.insertText`. */
const PICKER_TYPE_PATTERN = /^(?:date|datetime-local|month|week|time|color|range)$/;
const FILTER_LABEL_PATTERN = /search|filter|find|query|\bq\b|ค้นหา|กรอง|tìm|lọc|搜|筛/i;
const AUTOCOMPLETE_SELECTOR =
  '[role="combobox"],[aria-autocomplete]:not([aria-autocomplete="none"]),[aria-haspopup],[class*="autocomplete" i],[class*="typeahead" i]';

export interface PreparedField {
  /** The value was assigned directly, so no input events need to be sent. */
  isValueSet: boolean;
  isSingleLine: boolean;
  hasSuggestions: boolean;
  /** A search or filter field, whose results may be debounced. */
  isFilter: boolean;
}

export interface TypedValue {
  value: string;
  /** Set if the end of `value` is selected, which is how a combobox shows an inline completion. */
  beforeCompletion?: string;
  /** `value` has the field's maximum length. */
  isFull: boolean;
}

export const createNotOperableError = (detail: string): ActionabilityError => ({ errorCode: "not_operable", detail });

export function dispatchChangeEvents(field: Element): void {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Returns whether `element` or a descendant has focus afterwards. */
export function focusElement(element: Element): boolean {
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus({ preventScroll: true });
  const focusedElement = getFocusedElement();
  return focusedElement !== null && containsElement(element, focusedElement);
}

/** Focuses `field` and selects its content, so that the next text input replaces it. */
export function prepareTyping(field: Element, text: string): PreparedField | ActionabilityError {
  const input = field instanceof HTMLInputElement ? field : undefined;
  if (!getFieldKind(field) && input?.type !== "range") return createNotOperableError("it is not a text field");
  if (field.hasAttribute("readonly")) return createNotOperableError("it is read-only; a click may open its picker");
  if (!focusElement(field)) return createNotOperableError("it did not receive focus");
  const hasSuggestions = field.matches(AUTOCOMPLETE_SELECTOR) || field.closest('[role="combobox"]') !== null;
  const attributeValues = ["id", "name", "placeholder", "aria-label"].map((name) => field.getAttribute(name));
  const isFilter = FILTER_LABEL_PATTERN.test(`${attributeValues} ${getLabels(field)[0]?.textContent}`);
  if (input && PICKER_TYPE_PATTERN.test(input.type)) {
    const previousValue = input.value;
    input.value = text;
    const isEqualNumber = input.type === "range" && text.trim() !== "" && input.valueAsNumber === Number(text);
    if (input.value !== text.toLowerCase() && input.value !== text && !isEqualNumber) {
      input.value = previousValue;
      const { type, min, max, step } = input;
      return createNotOperableError(
        type === "range"
          ? `its values are from ${min || 0} to ${max || 100}, in steps of ${step || 1}`
          : `the value is invalid for a ${type} field; use 2026-12-31 for dates and 23:59 for times`,
      );
    }
    dispatchChangeEvents(input);
    return { isValueSet: true, isSingleLine: true, hasSuggestions, isFilter };
  }
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  beginKeyInterception(field);
  return { isValueSet: false, isSingleLine: input !== undefined, hasSuggestions, isFilter };
}

/** Returns undefined if `field` was removed. */
export function readTypedValue(field: Element | undefined): TypedValue | undefined {
  const value = field?.isConnected ? getCurrentValue(field) : undefined;
  if (value === undefined) return undefined;
  if (!(field instanceof HTMLInputElement)) return { value, isFull: false };
  const { selectionStart, selectionEnd, maxLength } = field;
  const hasCompletion = selectionStart !== null && selectionStart > 0 && selectionStart < value.length;
  return {
    value,
    beforeCompletion: hasCompletion && selectionEnd === value.length ? value.slice(0, selectionStart) : undefined,
    isFull: value.length === maxLength,
  };
}
