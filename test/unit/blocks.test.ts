import { expect, test } from "bun:test";
import { addHeadingPaths, renderMarkdown, renderText, truncateText } from "../../src/text/index.ts";
import { fitText } from "../../src/util/index.ts";

const createParagraph = (text, ...marks) => ({
  type: "paragraph",
  text,
  marks: marks.map(([type, start, end, value]) => ({ type, start, end, value })),
});
const createRow = (table, ...texts) => ({ type: "row", table, cells: texts.map((text) => ({ text })) });
const createItem = (text, depth, marker) => ({ type: "item", text, depth, marker });

test.each([
  ["a heading", [{ type: "heading", level: 2, text: "Fares" }], "Fares", "## Fares"],
  [
    "nested marks",
    [createParagraph("See the map now", ["strong", 8, 11], ["link", 4, 11, "http://a.test/x_(y)"])],
    "See the map now",
    "See [the **map**](http://a.test/x_(y)) now",
  ],
  ["emphasis inside a number", [createParagraph("19.99", ["strong", 0, 2])], "19.99", "19.99"],
  ["inline code", [createParagraph("Run a*`b", ["code", 4, 8])], "Run a*`b", "Run `` a*`b ``"],
  ["literal syntax", [createParagraph("- 2*3 <b> a_b [1](x)")], "- 2*3 <b> a_b [1](x)", "\\- 2\\*3 \\<b> a_b [1\\](x)"],
  [
    "lists",
    [createItem("3. Boil", 0, "3."), createItem("Salt", 2), createItem("b. Stir", 0, "b.")],
    "3. Boil\nSalt\nb. Stir",
    "3. Boil\n    - Salt\n- b. Stir",
  ],
  [
    "empty cells, pipes and adjacent tables",
    [createRow(1, "", "A"), createRow(1, "x|y", "", "2"), createRow(2, "5", "")],
    "| A\nx\\|y | | 2\n5 |",
    "|  | A |  |\n| --- | --- | --- |\n| x\\|y |  | 2 |\n\n| 5 |  |\n| --- | --- |",
  ],
  ["quoted code", [{ type: "code", text: "a\n```", quoteDepth: 1 }], "a\n```", "> ````\n> a\n> ```\n> ````"],
  ["an image", [{ type: "image", text: "Dam", url: "http://a.test/a b" }], "", "![Dam](http://a.test/a%20b)"],
])("text and Markdown render %s", (_, blocks, expectedText, expectedMarkdown) => {
  expect(renderText(blocks)).toBe(expectedText);
  expect(renderMarkdown(blocks)).toBe(expectedMarkdown);
});

test("a heading path lists the enclosing headings", () => {
  const createHeading = (level, text) => ({ type: "heading", level, text });
  const blocks = [createHeading(1, "A"), createHeading(3, "B"), createRow(0, "x"), createHeading(2, "C"), createRow(1)];
  addHeadingPaths(blocks);
  expect(blocks.map(({ headingPath }) => headingPath)).toEqual([[], ["A"], ["A", "B"], ["A"], ["A", "C"]]);
});

test.each(["น้ำ", "👨‍👩‍👧", "🇹🇭", "e\u0302\u0301", "1️⃣", "\r\n"])("a cut never splits the cluster %j", (cluster) => {
  const text = cluster.repeat(400);
  for (const limit of [1, 2, 3, 50, 601, 602, 603, 604]) {
    expect(truncateText(text, limit)).toBe(cluster.repeat(Math.floor(limit / cluster.length)));
    expect(fitText(text, limit).length % cluster.length).toBe(0);
  }
});

test("an artificially long cluster is split, so that reading advances", () => {
  const text = `a${"\u0301".repeat(5000)}`;
  expect(truncateText(text, 1000)).toHaveLength(1000);
  expect(fitText(text, 1000).length).toBeGreaterThan(400);
});
