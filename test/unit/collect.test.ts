import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { findFieldValue } from "../../plugins/collect/fields/labels.ts";
import { predictPageUrls } from "../../plugins/collect/page-urls.ts";
import { RecordMerger } from "../../plugins/collect/record-merger.ts";
import { convertDate, findDateText } from "../../plugins/collect/records/dates.ts";
import { ListPage } from "../../plugins/collect/records/list-page.ts";

const NOW = Date.parse("2024-03-10T12:00:00Z");

test.each([
  ["โพสต์เมื่อ 5 ม.ค. 2567 เวลา 10:30 น.", "5 ม.ค. 2567 เวลา 10:30 น.", "2024-01-05"],
  ["๒๙ กุมภาพันธ์ พ.ศ. ๒๕๖๗", "๒๙ กุมภาพันธ์ พ.ศ. ๒๕๖๗", "2024-02-29"],
  ["5 มี.ค. 67", "5 มี.ค. 67", "2024-03-05"],
  ["05/01/2567", "05/01/2567", "2024-01-05"],
  ["สมชาย · 2 ชม.", "2 ชม.", "2024-03-10T10:00Z"],
  ["15 phút trước", "15 phút trước", "2024-03-10T11:45Z"],
  ["ngày 5 tháng 1 năm 2024", "ngày 5 tháng 1 năm 2024", "2024-01-05"],
  ["by Ann » Sun Jul 28, 2013 11:59 am", "Sun Jul 28, 2013 11:59 am", "2013-07-28"],
  ["13/01/2024", "13/01/2024", "2024-01-13"],
  ["05/01/2024", "05/01/2024", undefined],
  ["30 Feb 2024", "30 Feb 2024", undefined],
  ["Jan 5", "Jan 5", undefined],
  ["3 weeks ago", "3 weeks ago", undefined],
  ["Version 1.2.30 has 3 markets", undefined, undefined],
  ["The trip takes 2 hours", undefined, undefined],
])("the date in %p is %p", (line, expectedText, expectedIso) => {
  const text = findDateText(line);
  expect([text, text && convertDate(text, undefined, NOW)]).toEqual([expectedText, expectedIso]);
});

test.each([
  [["Color: red Size: M"], "color", "red"],
  [["Color: red Size: M"], "size", "M"],
  [["Old price: $9 · Price: $7"], "price", "$7"],
  [["Release date", "5 May"], "release_date", "5 May"],
  [["ยี่ห้อ: ชาตรามือ"], "ยี่ห้อ", "ชาตรามือ"],
  [["12 likes · 1 comment"], "comments", "1"],
  [["~~$9~~ $7"], "price", "$7"],
  [["$9 or $7"], "price", undefined],
  [["The color is nice"], "color", undefined],
])("in %j, the field %s is %p", (lines, field, expected) => {
  const page = new ListPage({ blocks: lines.map((text) => ({ type: "paragraph", text })), containers: [] }, "");
  expect(findFieldValue(page, { section: page.outline.root, start: 0, end: lines.length }, field)).toBe(expected);
});

test.each([
  ["/a%20b", "/a%20b?page=2", ["/a%20b?page=3"], "/a%20b?page=3"],
  ["/t/7?start=20", "/t/7?start=40", [], "/t/7?start=60"],
  ["/list", "/list?after=2", [], undefined],
  ["/list?after=1700000000", "/list?after=1700000950", [], undefined],
])("after %s and %s with the pager %j comes %p", (pagePath, nextPath, pagerPaths, expectedPath) => {
  const toUrl = (path) => path && `https://shop.invalid${path}`;
  expect(predictPageUrls(toUrl(pagePath), toUrl(nextPath), pagerPaths.map(toUrl), 2)?.urls[1]).toBe(
    toUrl(expectedPath),
  );
});

test("the windows of a recycling list give each record once and in order, however many are equal", () => {
  const posts = fc.array(
    fc.record({ signature: fc.constantFrom("a", "b", "c"), height: fc.integer({ min: 20, max: 400 }) }),
    { minLength: 1, maxLength: 60 },
  );
  const property = fc.property(
    posts,
    fc.integer({ min: 2, max: 12 }),
    fc.array(fc.nat(11), { minLength: 1 }),
    (list, size, steps) => {
      let top = 0;
      const records = list.map(({ signature, height }) => {
        top += height;
        return { signature, layout: { top: top - height, left: 0, height } };
      });
      const merger = new RecordMerger(true);
      const collected = [];
      for (let start = 0, readCount = 0; collected.at(-1) !== records.at(-1) && readCount < 2000; readCount++) {
        const window = records.slice(start, start + size);
        collected.push(...merger.findNewRecords(window).indexes.map((index) => window[index]));
        merger.commitRecords(window);
        start += readCount % 2 ? 1 : steps[readCount % steps.length] % size;
      }
      expect(collected).toEqual(records);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});
