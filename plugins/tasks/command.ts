import * as v from "valibot";
import { type Command, createRenderer, type OutputBlock } from "../../src/runtime/index.ts";
import { createTaskRenderer, formatCounts } from "../../src/tools/index.ts";
import { EXPORT_FORMATS } from "./export.ts";

const MAX_LISTED_TASKS = 15;

const TaskList = v.object({
  tasks: v.array(
    v.object({
      task_id: v.string(),
      objective: v.string(),
      started_at: v.string(),
      status: v.string(),
      counts: v.record(v.string(), v.number()),
      row_count: v.optional(v.number()),
    }),
  ),
  notes: v.optional(v.array(v.string()), []),
});

/** The Swedish locale writes local time in ISO order, with a Gregorian year. */
const formatLocalTime = (time: string) =>
  new Date(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });

const renderTaskList = createRenderer(TaskList, ({ tasks, notes }) => [
  ...tasks
    .slice(0, MAX_LISTED_TASKS)
    .flatMap(({ task_id, objective, started_at, status, counts, row_count }): OutputBlock[] => {
      const outcome = Object.values(counts).reduce((sum, count) => sum + count, 0) > 1 ? formatCounts(counts) : status;
      const rows = row_count === undefined ? "" : `, ${row_count} rows`;
      return [{ heading: objective }, `  ${formatLocalTime(started_at)}  ${task_id}  ${outcome}${rows}`];
    }),
  tasks.length === 0 ? "No stored task was found." : undefined,
  tasks.length > MAX_LISTED_TASKS
    ? { note: `The latest ${MAX_LISTED_TASKS} of ${tasks.length} tasks. Narrow them with --query, or add --json.` }
    : undefined,
  ...notes.map((note) => ({ note })),
]);

export const tasksCommand: Command = {
  name: "tasks",
  operands: ["[task_id]"],
  help: "List the stored tasks, or show or export one",
  replacesTool: "jev_tasks",
  flags: {
    profile: { value: "ID", help: "Only those on this profile" },
    status: { value: "STATUS", help: "Only those with this status, such as done or blocked" },
    query: { value: "TEXT", help: "Only those with this text in the objective or a result" },
    export: { value: "FORMAT", help: `Write the task to a file: ${EXPORT_FORMATS.join(", ")}` },
  },
  createCall: ({ operands: [task_id], getValue }) => ({
    tool: "jev_tasks",
    input: {
      task_id,
      profile_id: getValue("profile"),
      status: getValue("status"),
      query: getValue("query"),
      export: getValue("export"),
    },
  }),
  render(data) {
    if (data.tasks) return renderTaskList(data);
    if (typeof data.file === "string") return [data.file];
    const hasNoMatch = Array.isArray(data.results) && data.results.length === 0 && !data.summary;
    return hasNoMatch ? ["No result of this task matches."] : createTaskRenderer()(data);
  },
};
