/** Sets a custom slider by feedback: its geometry and its scale are unknown, but its value can be read after each move. */
import type { Control } from "../../../src/core/index.ts";
import { foldText, parseSingleNumber } from "../../../src/text/index.ts";
import { createActionabilityFailure, describeControl, Failure, quoteText } from "../../../src/util/index.ts";
import type { SliderState } from "../injected/index.ts";
import type { ControlInput, InputResult } from "./control-input.ts";
import { holdMouseButton } from "./drag.ts";
import { WAIT_PROFILES } from "./wait-policy.ts";

/** In pixels. A slider with few steps ignores a short move. */
const PROBE_OFFSETS = [16, -16, 60, -60, 200, -200];
const MAX_MOVES = 18;
/** Later moves bisect, because interpolation converges slowly on steps. */
const MAX_INTERPOLATED_MOVES = 3;
const MAX_KEY_ROUNDS = 4;
const MAX_KEYS_PER_ROUND = 300;
const MAX_NAMED_VALUES = 40;

/** A custom slider or spin button. */
export const isValueWidget = (control: Control | undefined): boolean =>
  /^(?:slider|spinbutton)$/.test(control?.role ?? "") && !control?.traits.field && !control?.traits.isNativeRange;

const readState = async (input: ControlInput): Promise<SliderState> =>
  input.unwrapResult(await input.frame.invoke(input.call, "readSlider", input.ref));

const readValue = async (input: ControlInput) => (await readState(input)).value ?? Number.NaN;

const getArrowKeys = ({ isVertical }: SliderState): [increase: string, decrease: string] =>
  isVertical ? ["ArrowUp", "ArrowDown"] : ["ArrowRight", "ArrowLeft"];

const focusSlider = async (input: ControlInput) =>
  input.unwrapResult(await input.frame.invoke(input.call, "focusControl", input.ref));

/** `measure` moves the handle to an offset and returns the value there. Returns the offset of the closest value. */
export async function searchOffset(measure: (offset: number) => Promise<number>, expected: number): Promise<number> {
  const initialValue = await measure(0);
  let [offset, value] = [0, initialValue];
  for (const probeOffset of PROBE_OFFSETS) {
    if (value !== initialValue || value === expected) break;
    [offset, value] = [probeOffset, await measure(probeOffset)];
  }
  if (value === initialValue) return 0;

  let slope = (value - initialValue) / offset;
  let best = { offset: 0, error: Math.abs(initialValue - expected) };
  let [low, high] = (initialValue - expected) * slope < 0 ? [0, Infinity] : [-Infinity, 0];
  for (let moveCount = 0; ; moveCount++) {
    const error = Math.abs(value - expected);
    if (error < best.error) best = { offset, error };
    if ((value - expected) * slope < 0) low = Math.max(low, offset);
    else high = Math.min(high, offset);
    if (error === 0 || high - low <= 1 || moveCount >= MAX_MOVES) return best.offset;
    const step = (expected - value) / slope;
    const estimate = offset + Math.sign(step) * Math.max(1, Math.round(Math.abs(step)));
    const isUsable =
      estimate > low && estimate < high && (moveCount < MAX_INTERPOLATED_MOVES || high - low === Infinity);
    offset = isUsable || high - low === Infinity ? estimate : Math.round((low + high) / 2);
    value = await measure(offset);
    if ((value - initialValue) / offset / slope > 0) slope = (value - initialValue) / offset;
  }
}

/** One gesture, so that a page that loads results on release does so once. */
function dragToValue(input: ControlInput, { isVertical }: SliderState, expected: number): Promise<void> {
  return holdMouseButton(input, undefined, async ({ x, y }, moveTo) => {
    const moveBy = (offset: number) => moveTo(isVertical ? { x, y: y + offset } : { x: x + offset, y });
    const measure = (offset: number) => moveBy(offset).then(() => readValue(input));
    await moveBy(await searchOffset(measure, expected));
  });
}

/** Reaches values between two pixels, and operates widgets that cannot be dragged. */
async function stepToValue(input: ControlInput, state: SliderState, expected: number): Promise<void> {
  const [increaseKey, decreaseKey] = getArrowKeys(state);
  let value = await readValue(input);
  for (let round = 0; round < MAX_KEY_ROUNDS && value !== expected && (await focusSlider(input)); round++) {
    const [key, oppositeKey] = value < expected ? [increaseKey, decreaseKey] : [decreaseKey, increaseKey];
    await input.sendKeys(key);
    const steppedValue = await readValue(input);
    const keyCount = Math.round((expected - steppedValue) / (steppedValue - value));
    if (!Number.isFinite(keyCount) || keyCount === 0) return;
    const length = Math.min(Math.abs(keyCount), MAX_KEYS_PER_ROUND);
    await input.sendKeys(...Array.from({ length }, () => (keyCount > 0 ? key : oppositeKey)));
    value = await readValue(input);
  }
}

/** For values that are words, such as a month. Searches upwards, then downwards. */
async function stepToText(input: ControlInput, initialState: SliderState, isExpected: (state: SliderState) => boolean) {
  let state = initialState;
  for (const key of (await focusSlider(input)) ? getArrowKeys(state) : []) {
    const seenTexts = new Set<string>();
    while (!isExpected(state) && !seenTexts.has(state.text) && seenTexts.size < MAX_NAMED_VALUES) {
      seenTexts.add(state.text);
      await input.sendKeys(key);
      state = await readState(input);
    }
  }
}

export async function setSliderValue(input: ControlInput, text: string): Promise<InputResult> {
  const { control = { name: "" } } = input;
  const fail = (detail: string) => createActionabilityFailure({ errorCode: "not_operable", detail }, control);
  input.tab.renderKeepalive.keepRendering();
  const state = await readState(input);
  const expected = parseSingleNumber(text);
  const hasExpectedText = (current: SliderState) => foldText(current.text) === foldText(text);
  const isExpected = (current: SliderState) =>
    hasExpectedText(current) || (expected !== undefined && current.value === expected);
  if (isExpected(state)) return WAIT_PROFILES.none;
  if (input.control?.readonly) throw fail("it is read-only");
  if (!state.text) throw fail("the page does not expose its value; use a drag step or the arrow keys");

  if (expected === undefined || state.value === undefined) {
    if (parseSingleNumber(state.text) !== undefined)
      throw fail(`its value is a number, and text=${quoteText(text)} is not`);
    await stepToText(input, state, isExpected);
  } else {
    const { min = -Infinity, max = Infinity } = state;
    if (expected < min || expected > max) throw fail(`its values are from ${min} to ${max}`);
    await (input.control?.role === "slider" ? dragToValue(input, state, expected) : input.findPoint("hover"));
    await stepToValue(input, state, expected);
  }
  const finalState = await readState(input);
  if (isExpected(finalState)) return WAIT_PROFILES.touch;
  const message = `The ${describeControl(control)} cannot be set to ${quoteText(text)}: it holds ${quoteText(finalState.text)}.`;
  throw new Failure("not_operable", message, { hint: "It may move only in steps, or be limited by another handle." });
}
