import { expect, test } from "bun:test";
import { searchOffset } from "../../plugins/browser/actions/slider.ts";

const clamp = (position, length) => Math.max(0, Math.min(length, position));

test.each([
  ["steps of 50, from the maximum", (offset) => Math.round(clamp(400 + offset, 400) / 20) * 50, 350],
  ["one value for each pixel", (offset) => clamp(30 + offset, 300), 299],
  ["an inverted axis", (offset) => 100 - Math.round(clamp(50 + offset, 200) / 2), 3],
  ["three values", (offset) => Math.round(clamp(offset, 300) / 150), 2],
  ["an exponential scale", (offset) => Math.round(10 ** (Math.round(clamp(offset, 400) / 10) / 10)), 1000],
  ["a move shorter than the probe", (offset) => clamp(100 + offset, 200), 101],
])("searchOffset finds a value on a slider with %s", async (_, getValue, expected) => {
  expect(getValue(await searchOffset(async (offset) => getValue(offset), expected))).toBe(expected);
});

test("searchOffset returns to the start if the handle does not move", async () => {
  expect(await searchOffset(async () => 5, 9)).toBe(0);
});
