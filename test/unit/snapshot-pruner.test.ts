import { expect, test } from "bun:test";
import { SnapshotPruner } from "../../plugins/shield/snapshot-pruner.ts";

test("a snapshot of 5,000 controls is pruned to under a tenth, and keeps the control beside the match", () => {
  const rows = Array.from({ length: 2500 }, (_, index) => [
    "  - listitem:",
    `    - link "Product ${index}" [ref=link${index}]`,
    `    - button "Details" [ref=button${index}]`,
  ]);
  const lines = ["- list:", ...rows.flat()];
  const { text } = new SnapshotPruner(lines, "Show the details of Product 2301", 0.35).pruneLines([], lines);
  expect(text.length).toBeLessThan(lines.join("\n").length / 10);
  expect(text).toContain("[ref=button2301]");
});
