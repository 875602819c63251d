import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { decodeUrlFields } from "../../src/runtime/reply-urls.ts";
import { decodeLinkUrls, decodeUrl } from "../../src/text/index.ts";

const THAI = "%E0%B9%84%E0%B8%97%E0%B8%A2";

test.each([
  [`/wiki/${THAI}?q=${THAI}#${THAI}`, "/wiki/ไทย?q=ไทย#ไทย"],
  [`/${THAI}%20%2F%25${THAI}`, "/ไทย%20%2F%25ไทย"],
  [`/${THAI}%E2%80%8B%C2%A0%E2%80%AE`, "/ไทย%E2%80%8B%C2%A0%E2%80%AE"],
  ["/%e0%b9%84", "/%e0%b9%84"],
  ["/?q=%E4%B7%C2", "/?q=%E4%B7%C2"],
  ["/%ED%A0%80", "/%ED%A0%80"],
  ["/e%CC%81", "/e%CC%81"],
])("%s is shown as %s", (url, expected) => expect(decodeUrl(url)).toBe(expected));

test("a URL parser restores every decoded URL", () => {
  const escapedByte = fc.nat(255).map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`);
  const part = fc.oneof(
    fc.string({ unit: "binary", maxLength: 4 }),
    escapedByte,
    fc.constantFrom("/", "?", "#", "%", "ไทย"),
  );
  const property = fc.property(fc.array(part), (parts) => {
    const { href } = new URL(`http://site.invalid/${parts.join("")}`);
    expect(new URL(decodeUrl(href)).href).toBe(href);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("only URL fields and link destinations are decoded", () => {
  const url = `http://site.invalid/${THAI}`;
  const decodedUrl = "http://site.invalid/ไทย";
  expect(decodeUrlFields({ text: url, results: [{ final_url: url }] })).toEqual({
    text: url,
    results: [{ final_url: decodedUrl }],
  });
  expect(decodeLinkUrls(`[a](${url}) ${url}`)).toBe(`[a](${decodedUrl}) ${url}`);
});
