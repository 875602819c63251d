import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { detectWriteInRequest } from "../../../plugins/readonly/request-classifier.ts";
import { createPageRequest } from "../fixtures.ts";
import { assertProperty, unicodeText } from "./property-checks.ts";

test("after an unknown control, a POST or DELETE with any non-GraphQL body is a write", () => {
  const recentActions = [{ action: { action: "click", target: { x: 1, y: 1 } } }];
  assertProperty(fc.constantFrom("POST", "DELETE"), fc.oneof(unicodeText, fc.json()), (method, body) => {
    fc.pre(!/^\s*\{\s*\w|query|name/i.test(body));
    const request = createPageRequest(recentActions, { method, body });
    expect(detectWriteInRequest(request, "")).toBeDefined();
  });
});
