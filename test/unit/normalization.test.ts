import { expect, test } from "bun:test";
import { foldText, listSpacingVariants, normalizeText } from "../../src/text/index.ts";

test.each([
  ["zero-width spaces", "แสดง\u200bความ\u200bคิดเห็น", "แสดงความคิดเห็น"],
  ["joiners and direction marks", "\u200eL\u200ci\u200dk\u2060e\ufeff", "like"],
  ["a soft hyphen", "Lö\u00adschen", "löschen"],
  ["a zero-width space before a combining mark", "Xo\u200b\u0301a", "xóa"],
  ["Thai digits", "หน้า ๑๒๐", "หน้า 120"],
  ["NIKHAHIT before the tone mark", "น\u0e4d\u0e49\u0e32", "น้ำ"],
  ["NIKHAHIT after the tone mark", "น\u0e49\u0e4d\u0e32", "น้ำ"],
  ["a tone mark after SARA AM", "น\u0e33\u0e49", "น้ำ"],
  ["two SARA E", "\u0e40\u0e40ชร์", "แชร์"],
  ["a tone mark before its vowel", "ซ\u0e49\u0e37อ", "ซื้อ"],
  ["a repeated mark", "ส\u0e48\u0e48ง", "ส่ง"],
  ["full-width letters", "Ｌｉｋｅ", "like"],
])("text with %s is normalized", (_, input, expected) => {
  expect(normalizeText(input)).toBe(expected);
  expect(normalizeText(expected)).toBe(expected);
  expect(foldText(input)).toBe(foldText(expected));
});

test("Thai words that differ by a tone mark stay distinct", () => {
  expect(new Set(["ขาว", "ข่าว", "ข้าว"].map(foldText)).size).toBe(3);
});

test.each([
  ["Add to cart", ["Add to cart"]],
  ["De\u200blete\u200bpost", ["Deletepost", "Delete post", "De letepost", "De lete post"]],
  ["โพสต์\u200bล่าสุด", ["โพสต์ล่าสุด"]],
  ["ถูก ใจ", ["ถูก ใจ", "ถูกใจ"]],
])("the spacing variants of %j", (label, expected) => {
  expect(listSpacingVariants(label)).toEqual(expected);
});

test("the number of spacing variants is bounded", () => {
  expect(listSpacingVariants("a\u200b".repeat(150)).length).toBeLessThan(40);
});
