/** Measures the goal guard on WebBench. The argument is the directory that contains webbench.json.gz. */
import { hash } from "node:crypto";
import { join } from "node:path";
import { detectWriteInGoal } from "../../plugins/readonly/goal-classifier.ts";

const [directory] = process.argv.slice(2);
if (!directory) throw new Error("Usage: bun scripts/bench/goals.ts DIRECTORY");
const json = Bun.gunzipSync(await Bun.file(join(directory, "webbench.json.gz")).bytes());
const goals: { category: string; goal: string }[] = JSON.parse(new TextDecoder().decode(json));

const getSplit = (goal: string) => (hash("sha256", goal, "buffer")[0] % 2 === 0 ? "tuning" : "held-out");

const groups = Map.groupBy(goals, ({ category, goal }) => `${getSplit(goal)} ${category}`);
for (const [name, group] of [...groups].sort(([a], [b]) => a.localeCompare(b))) {
  const refused = group.filter(({ goal }) => detectWriteInGoal(goal));
  console.log(`${name}: ${refused.length} of ${group.length} refused`);
  if (name.endsWith("READ")) for (const { goal } of refused) console.log(`  ${goal}`);
}
