import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { detectWriteInGoal } from "../../../plugins/readonly/goal-classifier.ts";
import { compileGoal } from "../../../plugins/rules/goal-parser.ts";
import { DEFAULT_SITES, SiteRegistry } from "../../../plugins/rules/site-registry.ts";
import { assertProperty, unicodeText } from "./property-checks.ts";

const GOAL_TOKENS = `open|search for|and|then|,|"|'|the|first|result|in|ค้นหา|แล้ว|mở|và|在|中|输入|set|to|(|$&|.`.split(
  "|",
);
const tokenSequence = fc
  .array(fc.oneof(fc.constantFrom(...GOAL_TOKENS), fc.string({ maxLength: 6 })), { maxLength: 20 })
  .map((tokens) => tokens.join(" "));
const sites = new SiteRegistry(DEFAULT_SITES);

test("a quoted search query is preserved exactly", () => {
  const quotableText = unicodeText.filter((text) => text !== "" && !/["\ue000-\uefff]/.test(text));
  assertProperty(quotableText, (query) => {
    expect(compileGoal(`Search for "${query}" and open the first result`, sites).steps).toMatchObject([
      { action: "search", text: query },
      { action: "open_result", index: 1 },
    ]);
  });
});

test("parsing and classifying a goal never throws", () => {
  assertProperty(fc.oneof(tokenSequence, unicodeText), (goal) => {
    expect(() => compileGoal(goal, sites)).not.toThrow();
    expect(() => detectWriteInGoal(goal)).not.toThrow();
  });
});
