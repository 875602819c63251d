/** Measures how many goals on real applications end `done`, and how many of those are wrong. See docs/accuracy.md. */
import { parseArgs } from "node:util";
import { APPLICATION_GOALS } from "../../test/support/task-suite/application-goals.ts";
import { FURTHER_GOALS } from "../../test/support/task-suite/further-goals.ts";
import { LIBRARY_WIDGET_GOALS } from "../../test/support/task-suite/library-widget-goals.ts";
import { countResults, runGoals } from "../../test/support/task-suite/run-goals.ts";
import { WIDGET_GOALS } from "../../test/support/task-suite/widget-goals.ts";

const { values: options } = parseArgs({
  options: {
    set: { type: "string", default: "tuning" },
    mode: { type: "string", multiple: true, default: ["objective", "steps"] },
    only: { type: "string", default: "" },
    binary: { type: "string" },
    quiet: { type: "boolean" },
  },
});

const GOAL_SETS = {
  tuning: APPLICATION_GOALS.filter(({ isHeldOut }) => !isHeldOut),
  "held-out": APPLICATION_GOALS.filter(({ isHeldOut }) => isHeldOut),
  further: FURTHER_GOALS,
  widgets: WIDGET_GOALS,
  "library-widgets": LIBRARY_WIDGET_GOALS,
};
if (!(options.set in GOAL_SETS)) throw new Error(`--set=${options.set} is not one of: ${Object.keys(GOAL_SETS)}`);
const filterPattern = new RegExp(options.only);
const goals = GOAL_SETS[options.set].filter(({ application, objective }) =>
  filterPattern.test(`${application} ${objective}`),
);

const results = [];
for await (const result of runGoals(goals, options.mode, { binary: options.binary })) {
  results.push(result);
  const { goal, mode, status, isCorrect, reply, page } = result;
  const isExpected = goal.checkPage ? status === "done" && isCorrect : status !== "done";
  if (isExpected || options.quiet) continue;
  console.log(`${status === "done" ? "WRONG done" : status} from ${mode} on ${goal.application}: ${goal.objective}`);
  console.log(`  ${reply.summary ?? reply.error}\n  page: ${decodeURI(page.url)} (${isCorrect ? "right" : "wrong"})`);
}
console.table(
  Object.fromEntries(
    options.mode.map((mode) => [mode, countResults(results.filter((result) => result.mode === mode))]),
  ),
);
