import type { PageRequest, SentInput } from "../../src/core/index.ts";
import { isCredentialAction } from "../../src/runtime/index.ts";
import { hasQueryLabel } from "./control-predicates.ts";
import { classifyInput, type InputClass, isValueChange } from "./input-classifier.ts";
import type { Payload } from "./payload.ts";

/** While an unrecognized input has work pending, a read accounts only for what its own event handler sends. */
const HANDLER_DELAY_MS = 250;
/** After an earlier unrecognized input, a read also accounts for a debounced request. */
const DEBOUNCE_DELAY_MS = 1000;
/** Shorter text occurs in payloads by chance, so it must equal a whole field. */
const MIN_SUBSTRING_LENGTH = 4;

/** What the bridge's inputs to a document say about one of its requests. */
export interface InputContext {
  /** The class of the input that accounts for the request; `unknown` if none does. */
  cause: InputClass;
  /** An input other than a read set a control's value. */
  hasChangedValue: boolean;
  /** The request contains text that such an input typed. */
  hasTypedText: boolean;
  /** Text that the request may contain as a search term. */
  searchTerms: string[];
}

const isReadClass = (inputClass: InputClass) => inputClass === "read" || inputClass === "filter";
const getTypedText = ({ action }: SentInput) => (action.action === "type" ? action.text.trim() : "");

/** A search or look-up button, or Enter in a search field, which sends the values of the fields before it. */
function isQuerySubmission({ action, control }: SentInput): boolean {
  if (action.action === "type") return action.submit === true;
  return control?.traits.submits === true || (control?.role === "button" && hasQueryLabel(control.name));
}

function containsText({ body }: PageRequest, { fields }: Payload, text: string): boolean {
  if (text.length < MIN_SUBSTRING_LENGTH) return fields.some(([, value]) => value === text);
  return body.includes(text) || fields.some(([, value]) => value.includes(text));
}

export function getInputContext(request: PageRequest, payload: Payload, pageUrl: string): InputContext {
  const { recentActions, earlierActions, inputAgeMs, type, onLoad } = request;
  const allInputs = [...earlierActions, ...recentActions];
  // The inputs before a password belong to the sign-in.
  const inputs = allInputs
    .slice(Math.max(0, allInputs.findLastIndex(isCredentialAction)))
    .map((input) => ({ input, inputClass: classifyInput(input, pageUrl) }));
  const queryIndex = inputs.findLastIndex(
    ({ input, inputClass }) => isReadClass(inputClass) && isQuerySubmission(input),
  );
  const queryForm = inputs[queryIndex]?.input.control?.traits.form?.action;
  const isQueryValue = (input: SentInput, index: number) => {
    const { form, field } = input.control?.traits ?? {};
    return index < queryIndex && isValueChange(input) && field !== "multiline" && form?.action === queryForm;
  };
  const dirtyInputs = inputs
    .filter(({ input, inputClass }, index) => !isReadClass(inputClass) && !isQueryValue(input, index))
    .map(({ input }) => input);

  const lastInput = recentActions.at(-1);
  const isDirty = inputs.some(({ inputClass }) => !isReadClass(inputClass));
  const hasPendingChange = inputs.some(
    ({ input, inputClass }) => inputClass === "unknown" && dirtyInputs.includes(input) && recentActions.includes(input),
  );
  const maxAgeMs = hasPendingChange ? HANDLER_DELAY_MS : dirtyInputs.length > 0 ? DEBOUNCE_DELAY_MS : Infinity;
  // Leaving a document is when it saves, so a navigation accounts only for the next document.
  const isLeaving = request.isUnloading || /^(?:navigate|back)$/.test(lastInput?.action.action ?? "");
  const isUnaccounted = !lastInput || inputAgeMs > maxAgeMs || (isLeaving && type !== "page" && !onLoad);
  const lastClass = inputs.at(-1)?.inputClass ?? "read";
  const hasTypedText = dirtyInputs.map(getTypedText).some((text) => text && containsText(request, payload, text));
  return {
    cause: isDirty && (isUnaccounted || hasTypedText) ? "unknown" : lastClass,
    hasChangedValue: dirtyInputs.some(isValueChange),
    hasTypedText,
    searchTerms: inputs.flatMap(({ input }) =>
      dirtyInputs.includes(input) ? [] : [input.control?.value ?? "", getTypedText(input)],
    ),
  };
}
