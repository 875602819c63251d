import { expect, test } from "bun:test";
import { createMarkdownOutline, findExcerptRange, findPassages, summarizePassages } from "../../src/text/index.ts";

const padText = (text) => `${text} ${"It goes on at some length, and adds nothing of interest. ".repeat(2)}`.trim();
const findText = (query, markdown) => findPassages(query, createMarkdownOutline(markdown)).join("\n");

test.each([
  ["an inflected word", "When was the bridge opening?", "The bridge opened in 1932.", "When the bridge was red."],
  ["a plural", "ferries", "The ferry leaves at noon.", "The train leaves at noon."],
  ["a word pair", "new york", "She moved to New York.", "York has a new station."],
  ["a qualified name", "os.path.realpath", "realpath resolves symbolic links.", "A path has parts."],
  ["Thai", "สะพานเปิดเมื่อไหร่", "สะพานนี้เปิดใช้งานในปี 2475", "ตลาดเปิดเมื่อเช้านี้"],
  ["Vietnamese without accents", "gia ve tau la bao nhieu", "Giá vé tàu là 20.000 đồng.", "Có bao nhiêu người ở đây."],
  ["the accents of the query", "bán", "Cửa hàng bán sách.", "Cửa hàng bàn sách."],
  ["Chinese", "大桥什么时候通车", "大桥于1932年通车。", "市场早上开门。"],
])("%s ranks its passage first", (_, query, expected, other) => {
  const lines = [other, "Unrelated.", expected].map(padText);
  expect(findPassages(query, { lines })[0]).toBe(padText(expected));
});

test("a passage is ranked with its heading, and follows it", () => {
  const [basic, business] = [padText("It costs 5 euros."), padText("It costs 9 euros.")];
  const markdown = `# Plans\n## Basic\n${basic}\n## Business\n${padText("For teams.")}\n${business}`;
  expect(findText("What does Business cost?", markdown)).toStartWith(`# Plans\n## Business\n${business}\n\n`);
});

test("a table row follows its header, and a label precedes its value", () => {
  const table = "| City | People |\n| --- | --- |\n| Hue | 650,000 |\n| Vinh | 340,000 |";
  expect(findText("Vinh", table)).toBe("| City | People |\n| Vinh | 340,000 |");
  expect(findText("weight", "Colour\nRed\nWeight\n2 kg")).toBe("Weight\n2 kg");
});

test("adjacent output lines are adjacent in the page, so no price moves to another product", () => {
  const lines = Array.from({ length: 30 }, (_, index) => [
    `Lamp ${index % 7 ? "" : "blue "}no${index}`,
    `$${index}`,
  ]).flat();
  const runs = findPassages("blue lamp", { lines }).join("\n").split("\n\n");
  expect(runs.length).toBeGreaterThan(2);
  for (const run of runs) expect(lines.join("\n")).toContain(run);
});

test("a query without a match, or a page without text, has no passages", () => {
  expect(findPassages("zebra", { lines: ["A horse."] })).toEqual([]);
  expect(findPassages("\u0301", { lines: ["A horse."] })).toEqual([]);
  expect(findPassages("zebra", { lines: [] })).toEqual([]);
  expect(summarizePassages("What is a zebra?", { lines: ["This is a horse."] })).toBe("");
});

test.each([
  ["Nothing happens in this sentence. ", "The zebra has 26 stripes. ", "zebra"],
  ["ประโยคนี้ไม่มีอะไรเกิดขึ้นเลย ", "ม้าลายมีลายยี่สิบหกเส้น ", "ม้าลาย"],
  ["x", "zebra", "zebra"],
])("the excerpt of a long line has its match: %s", (filler, sentence, query) => {
  const text = filler.repeat(900) + sentence + filler.repeat(900);
  const excerpt = text.slice(...findExcerptRange(query, text, 600));
  expect(excerpt).toContain(sentence.trim());
  expect(Buffer.byteLength(excerpt)).toBeLessThanOrEqual(600);
});
