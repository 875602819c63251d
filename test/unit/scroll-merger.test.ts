import { expect, test } from "bun:test";
import { findUnseenLines } from "../../src/tools/scroll-merger.ts";

const renderPosts = (start, end) =>
  Array.from({ length: end - start }, (_, n) => start + n).flatMap((n) => [`Author ${n % 4}`, `Post ${n}`, "Like"]);

test.each([
  ["overlapping views", ["Feed", ...renderPosts(2, 6), "Footer"], [["Feed", ...renderPosts(0, 4), "Footer"]], [4, 6]],
  [
    "a view that wraps around",
    [...renderPosts(3, 6), "Feed", ...renderPosts(2, 3)],
    [["Feed", ...renderPosts(0, 4)]],
    [4, 6],
  ],
  ["a return to an earlier view", renderPosts(1, 3), [renderPosts(0, 4), renderPosts(3, 7)], [0, 0]],
  ["identical lines only", ["Like", "Like"], [["Like", "Like"]], [0, 0]],
])("findUnseenLines returns only the new posts of %s", (_, lines, seenViews, [start, end]) => {
  expect(findUnseenLines(lines, seenViews)).toEqual(renderPosts(start, end));
});
