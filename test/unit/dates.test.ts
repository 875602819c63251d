import { expect, test } from "bun:test";
import { parseGoalDates, parseMonthCaption, parseTime } from "../../plugins/steps/dates.ts";
import { findLabeledValue } from "../../plugins/steps/text-sources.ts";

test.each([
  ["01/02/2026", "Enter", ["2026-01-02", "2026-02-01"]],
  ["01/02/2026", "Nhập ngày", ["2026-02-01"]],
  ["14/03/2026", "", ["2026-03-14"]],
  ["01.02.2026", "", ["2026-02-01"]],
  ["๑/๒/๒๕๖๙", "", ["2026-02-01"]],
  ["14 มี.ค. 2569", "", ["2026-03-14"]],
  ["ngày 4 tháng 3 năm 2026", "", ["2026-03-04"]],
  ["Saturday, March 14th, 2026", "", ["2026-03-14"]],
  ["2026-03-04", "", ["2026-03-04"]],
  ["31/02/2026", "", []],
  ["14 Hotels 2026", "", []],
])("the date %j in the clause %j is %j", (text, clause, expected) => {
  expect(parseGoalDates(text, clause)).toEqual(expected);
});

test.each([
  ["Prev Next December 2016", "2016-12-01"],
  ["มีนาคม 2569", "2026-03-01"],
  ["Tháng 3 2026", "2026-03-01"],
  ["Departs 3 March 2026", undefined],
])("the caption %j shows the month %p", (line, expected) => {
  expect(parseMonthCaption(line)).toBe(expected);
});

test.each([
  ["12:25 AM", "00:25"],
  ["12:25 PM", "12:25"],
  ["3pm", "15:00"],
  ["9h30", "09:30"],
  ["15.30 น.", "15:30"],
  ["13:00 PM", undefined],
])("the time %j is %p", (text, expected) => {
  expect(parseTime(text)).toBe(expected);
});

test.each([
  ["Order\nCode: A-17", "A-17"],
  ["Name | Ada\nCode | A-17\nCity | Hue", "A-17"],
  ["Code | City\nA-17 | Hue", undefined],
  ["Code: A-17\nCode: B-2", undefined],
])("the value of Code in %j is %p", (text, expected) => {
  expect(findLabeledValue(text, "Code")).toBe(expected);
});
