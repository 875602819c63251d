import { expect, test } from "bun:test";
import { LIBRARY_WIDGET_GOALS } from "../support/task-suite/library-widget-goals.ts";
import { runWithoutKey, summarizeOutcomes } from "../support/task-suite/run.ts";
import { runGoals } from "../support/task-suite/run-goals.ts";
import { TASKS } from "../support/task-suite/tasks.ts";

// rules-docs.test.ts covers Python's documentation. `npm run bench -- --suite` runs every task.
const SAMPLE = TASKS.filter(({ site }) => site !== "docs").filter((_, index) => index % 2 === 0);

test("wiki and widget tasks: 70% finish without a key, none is falsely done, and all finish with a scripted host", async () => {
  const outcomes = await runWithoutKey({ tasks: SAMPLE, concurrency: 2 });
  const { taskCount, finishedCount } = summarizeOutcomes(outcomes);
  expect(outcomes.filter(({ status, isCorrect }) => status === "done" && !isCorrect)).toEqual([]);
  expect(finishedCount).toBeGreaterThanOrEqual(taskCount * 0.7);
  expect(outcomes.filter(({ isFinishedWithHost }) => !isFinishedWithHost)).toEqual([]);
}, 400_000);

const WIDGET_SAMPLE = /porta|Bea>|file tree|Herzegovina|3 February|2557|spinner|8th|Copy|For Bob/;

test("instructions on hidden controls, dates, pagers and copied values finish without a key", async () => {
  const goals = LIBRARY_WIDGET_GOALS.filter(({ objective }) => WIDGET_SAMPLE.test(objective));
  const results = await Array.fromAsync(runGoals(goals, ["objective"]));
  const misses = results.filter(({ status, isCorrect }) => status !== "done" || !isCorrect);
  expect([results.length, misses.map(({ goal, reply }) => [goal.objective, reply.summary])]).toEqual([10, []]);
}, 200_000);
