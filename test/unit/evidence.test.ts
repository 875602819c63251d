import { expect, test } from "bun:test";
import { Evidence } from "../../src/runtime/index.ts";

test.each([
  ["The river has fal", 9000, undefined, "The river has …"],
  ["แม่น้ำ เซนติเ", 9000, undefined, /^แม่น้ำ .*…$/],
  ["The river has fal", 9000, "It fell 20 cm.", "It fell 20 cm.\n\nThe river has …"],
  ["Key [redacted] costs 120", 60, undefined, "Key [redacted] costs 120"],
  ["The river has fallen", 20, undefined, "The river has fallen"],
  ["fallen ".repeat(429).trim(), 3002, "river ".repeat(300), / (?:fallen ?)…$/],
])("case %#: only a long page's evidence is cut, and between words", (text, textChars, passages, expected) => {
  const evidence = new Evidence();
  evidence.add({ url: "https://news.example/", title: "", text, passages, controls: [], total: { textChars } });
  const [page] = evidence.toRecord().pages;
  expect(page.text).toEqual(typeof expected === "string" ? expected : expect.stringMatching(expected));
});
