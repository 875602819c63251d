import { findNumbers, parseSingleNumber } from "../../../src/text/index.ts";
import { iterateAncestors } from "./flat-tree.ts";

const MAX_LABEL_ANCESTORS = 3;

export interface SliderState {
  /** The value as a reply shows it. */
  text: string;
  /** The number in `text`, else `aria-valuenow`. */
  value: number | undefined;
  /** Undefined if they are unknown, or on another scale than `value`. */
  min?: number;
  max?: number;
  isVertical: boolean;
}

/** A handle without ARIA attributes has its value in the nearest text with one number for each handle. */
export function getSliderLabelText(handle: Element): string | undefined {
  const handles = [...(handle.parentElement?.children ?? [])].filter(
    (sibling) => sibling.classList[0] === handle.classList[0],
  );
  for (const ancestor of iterateAncestors(handle).take(MAX_LABEL_ANCESTORS + 1)) {
    const labels = [...ancestor.children].filter(
      (child) => child.childElementCount <= 1 && !child.contains(handle) && child.checkVisibility(),
    );
    const texts = labels.map((label) => (label instanceof HTMLInputElement ? label.value : label.textContent).trim());
    const numbers = texts.flatMap((text) => findNumbers(text));
    const bareNumbers = texts.filter((text) => numbers.includes(text));
    // A bare number outranks one in a sentence.
    const candidates = bareNumbers.length > 0 ? bareNumbers : numbers;
    if (candidates.length > 0)
      return candidates.length === handles.length ? candidates[handles.indexOf(handle)] : undefined;
  }
  return undefined;
}

export function readSlider(slider: Element): SliderState {
  const getNumber = (name: string) => parseSingleNumber(slider.getAttribute(`aria-value${name}`) ?? "");
  const text =
    slider.getAttribute("aria-valuetext") ?? slider.getAttribute("aria-valuenow") ?? getSliderLabelText(slider) ?? "";
  const value = parseSingleNumber(text) ?? getNumber("now");
  const isVertical =
    slider.matches('[aria-orientation="vertical"],[role="spinbutton"]') ||
    /vertical/.test(slider.parentElement?.getAttribute("class") ?? "");
  return {
    text,
    value,
    isVertical,
    ...(value === getNumber("now") && { min: getNumber("min"), max: getNumber("max") }),
  };
}
