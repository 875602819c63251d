import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Secrets } from "../../../src/runtime/index.ts";
import { serializeReply } from "../../../src/tools/index.ts";
import { countJsonBytes, fitText } from "../../../src/util/index.ts";
import { assertProperty, unicodeText } from "./property-checks.ts";

test("fitText returns a well-formed prefix within maxBytes", () => {
  assertProperty(unicodeText, fc.integer({ min: 2, max: 400 }), (text, maxBytes) => {
    const prefix = fitText(text, maxBytes);
    expect(text.startsWith(prefix)).toBe(true);
    expect(prefix.isWellFormed()).toBe(true);
    expect(countJsonBytes(prefix)).toBeLessThanOrEqual(maxBytes);
  });
});

test("every serialized reply is JSON under 10 KiB", () => {
  assertProperty(fc.jsonValue({ maxDepth: 3 }), unicodeText, fc.nat(300), (item, text, repeatCount) => {
    const reply = serializeReply({ data: { text: text.repeat(repeatCount), items: Array(repeatCount).fill(item) } });
    expect(Buffer.byteLength(reply)).toBeLessThan(10_240);
    expect(JSON.parse(reply).text).toBeString();
  });
});

test("a registered secret is redacted in plain, URL-encoded and JSON-encoded form", () => {
  assertProperty(fc.string({ unit: "grapheme", minLength: 4, maxLength: 20 }), (suffix) => {
    const secrets = new Secrets();
    const secret = `Zq9${suffix}`;
    secrets.add(secret, true);
    expect(secrets.redact(`${secret} ${encodeURIComponent(secret)} ${JSON.stringify(secret)}`)).not.toContain("Zq9");
  });
});
