import { DomUtils, parseDocument } from "htmlparser2";

export interface TestResult {
  name: string;
  status: "passed" | "failed" | "skipped";
}

/** Reads the report of `bun test --reporter=junit`, in which a `todo` test is also skipped. */
export function parseJunitReport(xml: string): TestResult[] {
  return DomUtils.getElementsByTagName("testcase", parseDocument(xml, { xmlMode: true })).map((testCase) => {
    const hasChild = (tag: string) => DomUtils.getElementsByTagName(tag, testCase).length > 0;
    const { file, classname, name } = testCase.attribs;
    return {
      name: [file, classname, name].filter(Boolean).join(" > "),
      status: hasChild("failure") || hasChild("error") ? "failed" : hasChild("skipped") ? "skipped" : "passed",
    };
  });
}

/** Names each skipped and failed test, then gives the counts on the last line. */
export function formatSummary(results: TestResult[]): string {
  const { passed = [], failed = [], skipped = [] } = Object.groupBy(results, ({ status }) => status);
  return [
    ...[...skipped, ...failed].map(({ name, status }) => `${status}: ${name}`),
    `${passed.length} passed, ${failed.length} failed${skipped.length > 0 ? `, ${skipped.length} skipped` : ""}`,
  ].join("\n");
}
