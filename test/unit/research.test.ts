import { expect, test } from "bun:test";
import { findAdvertBlocks } from "../../plugins/research/adverts.ts";
import { selectCitations } from "../../plugins/research/citations.ts";
import { judgeByKeywords } from "../../plugins/research/judge.ts";
import { entersPrivateNetwork, getPageKey } from "../../plugins/research/links.ts";
import { classifyObjective } from "../../plugins/research/objective-hints.ts";
import { rankSourcePassages } from "../../plugins/research/passages.ts";
import { listFallbackQueries } from "../../plugins/research/queries.ts";
import { LoadLimiter, parseRetryAfterMs } from "../../src/runtime/load-limiter.ts";
import { BACKGROUND_CALL } from "../../src/util/index.ts";

test.each([
  ["List the laptops under $500", "list"],
  ["Search for shoes and collect the prices", "list"],
  ["Get the first 20 posts", "list"],
  ["รวบรวมราคาสินค้าทั้งหมด", "list"],
  ["liet ke cac san pham", "list"],
  ["Open the FAQ and find out when the shop closes", "question"],
  ["Is the museum open on Monday?", "question"],
  ["ค่าเข้าชมเท่าไหร่", "question"],
  ["Giá vé là bao nhiêu", "question"],
  ["Open the reading list", undefined],
  ['Search for "what is love?"', undefined],
  ["Open https://example.com/?", undefined],
  ["ค้นหารองเท้าแล้วเปิดผลลัพธ์แรก", undefined],
])("the objective %p asks for: %p", (objective, expected) => {
  expect(classifyObjective(objective)).toBe(expected);
});

test("a site is searched with ever fewer keywords, and names are kept longest", () => {
  expect(listFallbackQueries("When does the night train leave Hanoi?", true).slice(0, 4)).toEqual([
    "night train leave Hanoi",
    "night train Hanoi",
    "night Hanoi",
    "Hanoi",
  ]);
  expect(listFallbackQueries("ค่าเข้าชมวัดเชียงใหม่เท่าไหร่", true)).toContain("วัดเชียงใหม่");
});

test("URLs of one page have one key, and a public page cannot lead to a private host", () => {
  expect(getPageKey("https://www.a.example/x/?b=2&utm_source=z&a=1#top")).toBe(
    getPageKey("http://a.example/x?a=1&b=2"),
  );
  expect(getPageKey("https://a.example/#/one")).not.toBe(getPageKey("https://a.example/#/two"));
  for (const host of ["192.168.1.1", "[::1]", "nas", "0x7f.1", "wiki.internal"])
    expect(entersPrivateNetwork(`http://${host}/`, "https://a.example/")).toBe(true);
  expect(entersPrivateNetwork("http://10.0.0.2/", "http://wiki.internal/")).toBe(false);
});

test.each([
  ["a label before a link in a flat list", ["Sponsored", "[Boats]", "[Fares]", "[Maps]"], ["Sponsored", "Boats"]],
  ["a label on the link's line", ["โฆษณา · [Boats]", "[Fares]"], ["โฆษณา · Boats"]],
  ["titles and snippets about adverts", ["[Ad]", "[Ad hoc networks]", "Ad revenue fell.", "[Maps]"], []],
])("adverts: %s", (_, lines, expected) => {
  const blocks = lines.map((line, index) => {
    const [start, end] = [line.indexOf("["), line.indexOf("]") - 1];
    const marks = start < 0 ? [] : [{ type: "link", start, end, value: `https://a.example/${index}` }];
    return { type: "paragraph", text: line.replace(/[[\]]/g, ""), marks, container: 0 };
  });
  const adverts = findAdvertBlocks({ blocks, containers: [{ parent: -1, tag: "div", hints: "" }] });
  expect([...adverts].map(({ text }) => text)).toEqual(expected);
});

function citePages(question, textsByTitle) {
  const sources = Object.entries(textsByTitle).map(([title, texts]) => ({
    page: { title, url: title },
    blocks: texts.map((text) => ({ type: "paragraph", text })),
    terms: new Map(),
  }));
  const { passages, isAnswered } = judgeByKeywords(rankSourcePassages(sources, [question]));
  return { isAnswered, titles: selectCitations(passages, 5).sources.map(({ title }) => title) };
}

const MUSEUMS = {
  "Nan museum": ["The gallery shows ceramics from the north.", "A visit costs 40 baht for each adult."],
  "Loei museum": ["The gallery shows masks from the festival.", "A visit costs 40 baht for each adult."],
  "Krabi museum": ["The gallery shows beads from the coast.", "A visit costs 90 baht for each adult."],
};

test("a comparison cites the page of each thing, even where their lines are equal", () => {
  const { isAnswered, titles } = citePages("Compare the cost of a visit to the Nan, Loei and Krabi museums", MUSEUMS);
  expect([isAnswered, titles.sort()]).toEqual([true, Object.keys(MUSEUMS).sort()]);
});

test("pages about similar things do not answer a question about another", () => {
  expect(citePages("How much does a visit to the Louvre museum cost?", MUSEUMS).isAnswered).toBe(false);
  expect(citePages("How much does a visit to the Krabi museum cost?", MUSEUMS).titles[0]).toBe("Krabi museum");
});

test.each([
  ["120", 120_000],
  ["Sun, 06 Nov 1994 08:49:37 GMT", 37_000],
  ["Sun Nov  6 08:49:37 1994", 37_000],
  ["-5", undefined],
  ["soon", undefined],
])("Retry-After: %s", (value, expected) => {
  expect(parseRetryAfterMs(value, Date.UTC(1994, 10, 6, 8, 49))).toBe(expected);
});

test("three loads run at once for each target and origin", async () => {
  const limiter = new LoadLimiter();
  const { promise, resolve } = Promise.withResolvers();
  const started = [];
  const loads = ["1 a", "1 a", "1 a", "1 a", "1 b", "2 a"].map((key) => {
    const [target, host] = key.split(" ");
    const load = () => started.push(key) && promise;
    return limiter.run({ driver: { name: "test" }, target }, `https://${host}.example/`, BACKGROUND_CALL, load);
  });
  await Bun.sleep(0);
  expect(started).toEqual(["1 a", "1 a", "1 a", "1 b", "2 a"]);
  resolve({ httpStatus: 200 });
  await Promise.all(loads);
  expect(started).toHaveLength(6);
});
