/** One goal per resolution strategy, on Python's documentation. test/unit/goal-parser.test.ts covers the phrasings. */
import { afterAll, expect, test } from "bun:test";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { connectBridge } from "../../support/bridge.ts";
import { startPythonDocs } from "../../support/site.ts";

const docs = startPythonDocs();
const gemLogin = startFakeGemLogin();
const bridge = await connectBridge({ env: gemLogin.env });
afterAll(async () => {
  await bridge[Symbol.asyncDispose]();
  await gemLogin[Symbol.asyncDispose]();
  docs[Symbol.dispose]();
});

async function runTask(startPath, objective) {
  const input = { profile_ids: [1], objective, start_url: docs.url + startPath };
  const [result] = (await bridge.call("jev_gemlogin_task", input)).results;
  return { ...result, trace: result.steps.map(({ detail, outcome }) => `${detail}: ${outcome}`).join("\n") };
}

test.each([
  ["/", "Search for the json module and open its page", "/library/json.html"],
  ["/", "搜索 zipfile 并打开第一个结果", "/library/zipfile.html"],
  ["/", "Open the documentation for the csv module", "/library/csv.html"],
  ["/", "Find the sqlite3 module page", "/library/sqlite3.html"],
  ["/", "Go to Library Reference, then Text Processing Services, then textwrap", "/library/textwrap.html"],
  ["/tutorial/index.html", "Open Input and Output", "/tutorial/inputoutput.html"],
  ["/genindex-all.html", "Open ZoneInfoNotFoundError", "/library/zoneinfo.html#zoneinfo.ZoneInfoNotFoundError"],
  [
    "/genindex-Z.html",
    'Click the link "zip_longest() (in module itertools)"',
    "/library/itertools.html#itertools.zip_longest",
  ],
])("completes from %s: %s", async (startPath, goal, expectedPath) => {
  const { status, url, trace } = await runTask(startPath, goal);
  expect(status, trace).toBe("done");
  expect(url.replace(/\?[^#]*/, ""), trace).toStartWith(docs.url + expectedPath);
});

test.each([
  "Open the page for the quantumteleport module",
  "Search for xyzzyplugh",
  "Open the Tutorial, then open Underwater Basket Weaving",
])("escalates: %s", async (goal) => {
  const { status, trace } = await runTask("/", goal);
  expect(status, trace).toBe("escalated");
});
