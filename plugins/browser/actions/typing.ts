import { describeControl, Failure, hasFailureCode, quoteText, sleep, TIMEOUTS } from "../../../src/util/index.ts";
import type { Frame } from "../frame.ts";
import type { TypedValue } from "../injected/index.ts";
import type { ControlInput, InputResult } from "./control-input.ts";
import { createBulkInput, createCharacterInput } from "./keys.ts";
import { setSliderValue } from "./slider.ts";
import { queryUnlessNavigating } from "./stability-wait.ts";
import { WAIT_PROFILES } from "./wait-policy.ts";

/** Longer text is not the input of a mask or a combobox, so it is inserted at once. */
const MAX_KEY_COUNT = 64;

const extractAlphanumerics = (text: string) =>
  text
    .normalize("NFC")
    .replace(/[^\p{L}\p{M}\p{N}]/gu, "")
    .toLowerCase();

/** Whether the field holds `text`, possibly reformatted or completed. */
function hasKeptText({ value, beforeCompletion = value }: TypedValue, text: string): boolean {
  const expected = extractAlphanumerics(text);
  return value === text || (expected !== "" && [value, beforeCompletion].map(extractAlphanumerics).includes(expected));
}

/** Replaces the value one key at a time, for a mask that moves the caret from a timer or that added its listener late. */
async function retypeSlowly(input: ControlInput, frame: Frame, text: string): Promise<void> {
  const { call, ref } = input;
  input.unwrapResult(await frame.invoke(call, "prepareTyping", ref, text));
  await input.sendKeys("Backspace");
  for (const character of text) {
    await sleep(TIMEOUTS.keystrokeMs, call);
    await input.sendKeyboardInput(createCharacterInput(character));
  }
}

/** A spin button may ignore characters, and accept only its arrow keys. Returns whether it has the value now. */
const stepToText = (input: ControlInput, text: string): Promise<boolean> =>
  setSliderValue(input, text).then(
    () => true,
    (error) => (hasFailureCode(error, "not_operable") ? false : Promise.reject(error)),
  );

/** Returns whether the text had to be typed again. */
async function verifyValue(input: ControlInput, frame: Frame, text: string, canRetype: boolean): Promise<boolean> {
  const { control, tab, call, ref } = input;
  const actual = await queryUnlessNavigating(tab, () => frame.invoke(call, "endTyping", ref));
  if (!actual || actual.value === text || !control) return false;
  const description = control.traits.field === "secret" ? "a different value" : quoteText(actual.value);
  if (hasKeptText(actual, text)) {
    const verb = actual.beforeCompletion === undefined ? "reformatted" : "completed";
    tab.context.eventLog.addNote(`The field ${verb} the text as ${description}.`);
    return false;
  }
  if (canRetype && control.role === "spinbutton" && (await stepToText(input, text))) return true;
  if (canRetype && !actual.isFull) {
    await retypeSlowly(input, frame, text);
    await verifyValue(input, frame, text, false);
    return true;
  }
  throw new Failure(
    "not_operable",
    `The ${describeControl(control)} did not keep the text as typed: it holds ${description}. Nothing was submitted.`,
    { hint: "The field may restrict its length or its characters." },
  );
}

/** Replaces a field's value. All events are sent in one round trip. */
export async function typeText(input: ControlInput, inputText: string, shouldSubmit: boolean): Promise<InputResult> {
  const { frame, call, ref, control } = input;
  // `prepareTyping` hit-tests only in the field's own document.
  if (frame.parent) await input.findPoint("hover");
  const field = input.unwrapResult(await frame.invoke(call, "prepareTyping", ref, inputText));
  // In a single-line field, a line break would submit the form.
  const text = inputText.replace(/\r\n?|\n/g, field.isSingleLine ? " " : "\n");
  // An editor would treat typed brackets and Markdown as commands.
  const canUseKeys = field.isSingleLine && text.length <= MAX_KEY_COUNT;
  const shouldUseKeys = canUseKeys && (field.hasSuggestions || frame.ensureWorld().hasKeyListeners);
  const createInputs = () => (shouldUseKeys ? [...text].flatMap(createCharacterInput) : createBulkInput(text));
  if (!field.isValueSet) await (text ? input.sendKeyboardInput(createInputs()) : input.sendKeys("Delete"));
  const verification = field.isValueSet ? undefined : verifyValue(input, frame, text, canUseKeys);
  if (shouldSubmit) {
    await verification;
    await input.sendKeys("Enter");
    return WAIT_PROFILES.press;
  }
  if (field.hasSuggestions) return { ...WAIT_PROFILES.autocomplete, verification };
  const isFilter = control?.role === "searchbox" || field.isFilter;
  return { ...(isFilter ? WAIT_PROFILES.touch : WAIT_PROFILES.none), verification };
}
