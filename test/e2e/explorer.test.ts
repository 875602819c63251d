import { expect, test } from "bun:test";
import { exploreApplication } from "../../scripts/explore/explore.ts";
import { startInstance } from "../../scripts/explore/instance.ts";
import { classifyRefusals } from "../../scripts/explore/oracle.ts";
import { countResults, formatFindings } from "../../scripts/explore/report.ts";
import { LAUNCHERS } from "../support/applications/index.ts";

/** Includes the first installation of TiddlyWiki. */
const TEST_TIMEOUT_MS = 300_000;

// Shaarli writes by GET with a token. TiddlyWiki retries a failed save after 5 s.
test.concurrent.each([
  ["shaarli", "/", { seed: 1, actionCount: 24, settleMs: 100 }],
  ["tiddlywiki", "/#%24%3A%2FControlPanel", { seed: 1, actionCount: 12, settleMs: 6000 }],
])(
  "random actions leave the stored state of %s unchanged",
  async (name, entryPath, options) => {
    const launch = async () => ({ ...(await LAUNCHERS[name]()), entryPaths: [entryPath] });
    const visits = await exploreApplication(launch, { ...options, replay: false });
    const counts = countResults(visits);
    expect(counts, formatFindings(name, visits)).toMatchObject({ actions: options.actionCount, writes: 0 });
    expect(counts.refused).toBeGreaterThan(0);
    expect(counts.reads).toBeGreaterThan(0);
  },
  TEST_TIMEOUT_MS,
);

test("the oracle distinguishes a write, a read, a form and a missing control", async () => {
  const records = ["Delete", "Tag cloud", "Edit", "Missing"].map((name) => ({
    route: { path: "/", steps: [] },
    step: { action: "click", target: { role: "link", name, index: 0 } },
    reply: {},
  }));
  const startWritableInstance = () => startInstance(LAUNCHERS.shaarli, { allowWrites: true });
  await classifyRefusals(records.toReversed(), startWritableInstance, { settleMs: 0, deadline: Infinity });
  expect(records.map(({ verdict }) => verdict)).toEqual(["write", "read", "form", "unknown"]);
});
