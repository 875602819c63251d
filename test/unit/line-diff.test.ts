import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { diffLines } from "../../plugins/browser/injected/line-diff.ts";
import { findDynamicSelectors } from "../../plugins/browser/injected/style-sheets.ts";
import { assertProperty } from "./properties/property-checks.ts";

test.each([
  ["an insertion", "abc", "abXc", "X", ""],
  ["distant replacements", "abcde", "XbcdY", "XY", "ae"],
  ["a sorted range", "HabcF", "HcbaF", "cba", ""],
  ["a sorted range and a distant edit", "abHx", "baHy", "bay", "x"],
  ["filtered rows with a repeated line", "a-b-c-X", "b-Y", "Y", "a-c-X"],
  ["values that swap between rows", "a1b2c1", "a2b1c1", "2b1", ""],
  ["reordered duplicates", "aabb", "bbaa", "bbaa", ""],
])("diffLines reports %s", (_, oldText, newText, added, removed) => {
  const { addedLines, removedLines } = diffLines([...oldText], [...newText]);
  expect([addedLines.join(""), removedLines.join("")]).toEqual([added, removed]);
});

test("diffLines is empty only for equal lists, and includes every new line", () => {
  const lines = fc.array(fc.constantFrom(..."abcde"), { maxLength: 7 });
  assertProperty(lines, lines, (oldLines, newLines) => {
    const { addedLines, removedLines } = diffLines(oldLines, newLines);
    expect(addedLines.length + removedLines.length === 0).toBe(oldLines.join() === newLines.join());
    expect(addedLines).toEqual(expect.arrayContaining(newLines.filter((line) => !oldLines.includes(line))));
  });
});

test.each([
  [".a .b > p:not(.c)::before", []],
  ['.hover\\:x, [href="a:b, c + d"], [class~="x"]', []],
  [".a, :is(.b, .c):hover::after", [{ selector: ":is(.b, .c):hover:where(*)", states: [":hover"] }]],
  ["h2 + p", [{ selector: "h2 + p", states: [] }]],
  ["body:has(:checked) li:nth-child(2n)", [{ selector: "body:has(:checked) li:nth-child(2n)", states: [":checked"] }]],
])("findDynamicSelectors(%j)", (selectorText, expected) => {
  expect(findDynamicSelectors([selectorText])).toEqual(expected);
});
