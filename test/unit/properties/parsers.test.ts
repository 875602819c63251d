import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { extractProducts } from "../../../plugins/browse/products/extract.ts";
import { findMoney } from "../../../plugins/browse/products/money.ts";
import { createKeyEvents } from "../../../plugins/browser/actions/keys.ts";
import { parseProxy } from "../../../plugins/gemlogin/index.ts";
import { parseHierarchy } from "../../../plugins/phone/hierarchy.ts";
import { SnapshotPruner } from "../../../plugins/shield/snapshot-pruner.ts";
import { suggestSpelling } from "../../../src/text/index.ts";
import { decodeCursor, encodeCursor } from "../../../src/tools/index.ts";
import { Failure } from "../../../src/util/index.ts";
import { assertProperty, unicodeText } from "./property-checks.ts";

const XML_TOKENS = ["<node ", "</node>", "/>", ">", 'bounds="[0,0][9,9]" ', 'text="', '"', "&#", ";"];
const malformedXml = fc.array(fc.oneof(fc.constantFrom(...XML_TOKENS), fc.string())).map((tokens) => tokens.join(""));

const pruneLines = (lines, goal) => new SnapshotPruner(lines, goal, 0.35).pruneLines([], lines);

test.each([
  ["UI hierarchy", (text) => parseHierarchy(`<hierarchy>${text}</hierarchy>`)],
  ["proxy", parseProxy],
  ["price", findMoney],
  ["product page", (text) => extractProducts(`<data>${text}</data>${text}`, "http://site.invalid/", text)],
  ["cursor", decodeCursor],
  ["key", createKeyEvents],
  ["snapshot", (text) => pruneLines(text.split("\n"), text)],
  ["spelling", (text) => suggestSpelling(text, ["gemlogin"])],
])("the %s parser returns or throws a Failure for any input", (_, parseText) => {
  assertProperty(fc.oneof(unicodeText, malformedXml, fc.json(), fc.webUrl(), fc.base64String()), (text) => {
    try {
      parseText(text);
    } catch (error) {
      expect(error).toBeInstanceOf(Failure);
    }
  });
});

test("a cursor round-trips", () => {
  assertProperty(fc.nat(), fc.nat(), unicodeText, (textOffset, itemOffset, query) => {
    const cursor = { format: "text", textOffset, itemOffset, query: query || undefined };
    expect(decodeCursor(encodeCursor(cursor))).toEqual(cursor);
  });
});

test("a proxy round-trips in both notations", () => {
  const portNumber = fc.integer({ min: 1, max: 65_535 });
  assertProperty(fc.domain(), portNumber, fc.stringMatching(/^\w{1,12}$/), (host, port, password) => {
    for (const proxy of [`${host}:${port}:ann:${password}`, `http://ann:${password}@${host}:${port}`])
      expect(parseProxy(proxy)).toMatchObject({ host, port, password });
  });
});

test("a price round-trips in each locale", () => {
  const locales = fc.constantFrom("en-US", "de-DE", "th-TH");
  assertProperty(fc.integer({ min: 1, max: 99_999_999 }), locales, (cents, locale) => {
    const formattedPrice = (cents / 100).toLocaleString(locale, { style: "currency", currency: "EUR" });
    expect(findMoney(formattedPrice.replace(/\s/g, " "))[0].amount).toBe(cents / 100);
  });
});

test("pruning a snapshot only removes lines, and retains the line that the goal names", () => {
  assertProperty(fc.array(fc.nat(4), { minLength: 1, maxLength: 600, size: "max" }), fc.nat(), (depths, offset) => {
    const targetIndex = offset % depths.length;
    const lines = depths.map(
      (depth, index) => `${"  ".repeat(depth)}- link "${index === targetIndex ? "Zebra" : "Item"}" [ref=e${index}]`,
    );
    const outputLines = pruneLines(lines, "find the zebra").text.split("\n");
    const retainedLines = outputLines.filter((line) => !line.includes("lines pruned"));
    expect(retainedLines).toEqual(lines.filter((line) => retainedLines.includes(line)));
    expect(retainedLines).toContain(lines[targetIndex]);
  });
});
