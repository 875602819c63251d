import { expect, test } from "bun:test";
import { join } from "node:path";
import { formatSummary, parseJunitReport } from "../../scripts/test-report.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

test("the summary of a real Bun report counts and names failed and skipped tests", async () => {
  using directory = createTempDirectory();
  await Bun.write(
    join(directory.path, "sample.test.ts"),
    `import { describe, expect, test } from "bun:test";
    test("passes", () => expect(1).toBe(1));
    test("fails", () => expect(1).toBe(2));
    describe.skip("group", () => test("a < b", () => {}));
    test.todo("planned");`,
  );
  const command = [process.execPath, "test", "--reporter=junit", "--reporter-outfile=junit.xml"];
  await Bun.spawn(command, { cwd: directory.path, stdout: "ignore", stderr: "ignore" }).exited;
  const results = parseJunitReport(await Bun.file(join(directory.path, "junit.xml")).text());
  expect(formatSummary(results).split("\n")).toEqual([
    "skipped: sample.test.ts > group > a < b",
    "skipped: sample.test.ts > planned",
    "failed: sample.test.ts > fails",
    "1 passed, 1 failed, 2 skipped",
  ]);
});

test("the summary omits the skipped count when it is 0", () => {
  expect(formatSummary([{ name: "a", status: "passed" }])).toBe("1 passed, 0 failed");
});
