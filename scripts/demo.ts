/** Answers a question and collects a table through the compiled binary, with no key. An argument replaces the question. */
import { existsSync } from "node:fs";
import { collectCommand } from "../plugins/collect/command.ts";
import { researchCommand } from "../plugins/research/command.ts";
import { formatBlocks } from "../src/cli/terminal.ts";
import { connectBridge } from "../test/support/bridge.ts";
import { startSampleDocs } from "../test/support/sample-docs.ts";
import { PYTHON_DOCS, startPythonDocs } from "../test/support/site.ts";

const question = process.argv[2] ?? "What does colorsys.rgb_to_hsv convert?";

const hasPythonDocs = existsSync(PYTHON_DOCS);
using docs = hasPythonDocs ? startPythonDocs() : startSampleDocs();
await using bridge = await connectBridge();
console.log(
  `Site: ${hasPythonDocs ? "Python's documentation" : "a small sample (python3.11-doc is not installed)"} at ${docs.url}`,
);

const examples = [
  ["jev_research", { question, start_url: docs.url, max_sources: 2 }, researchCommand],
  ["jev_collect", { url: `${docs.url}/library/http.html`, type: "table", max_items: 6 }, collectCommand],
];
for (const [tool, input, { render }] of examples) {
  console.log(`\n${tool} ${JSON.stringify(input)}`);
  const reply = await bridge.call(tool, input, { onprogress: ({ message }) => console.log(`  ${message}`) });
  console.log(`\n${formatBlocks(render(reply), process.stdout.columns ?? 120)}`);
  if (reply.status !== "done") process.exitCode = 1;
}
