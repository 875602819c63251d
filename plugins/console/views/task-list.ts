import { getSortKey, type PluginHost, type TaskRecord } from "../../../src/runtime/index.ts";
import { foldText } from "../../../src/text/index.ts";
import { getLiveResult, summarizeResult } from "./result.ts";
import { getTaskCounts, getTaskStatus, sumCounts } from "./statuses.ts";

const PAGE_SIZE = 25;
/** Records per read, for a status that the store cannot filter by. */
const SCAN_SIZE = 500;
const STORED_STATUSES = new Map([["cancelled", "failed"]]);

interface TaskListQuery {
  query?: string;
  status?: string;
  before?: string;
}

export function summarizeTask({ taskRegistry }: PluginHost, task: TaskRecord) {
  const { task_id, tool, objective, started_at, ended_at, error } = task;
  const isRunning = task.status === "running";
  const liveTasks = isRunning ? taskRegistry.find(task_id)?.tasks : undefined;
  // The record of a task with one target counts it as running while it is queued.
  const counts = liveTasks?.length === 1 && liveTasks[0]?.isQueued ? { queued: 1 } : getTaskCounts(task);
  const endMs = isRunning ? Date.now() : ended_at ? Date.parse(ended_at) : undefined;
  return {
    id: task_id,
    tool,
    objective,
    startedAt: started_at,
    elapsedMs: endMs && endMs - Date.parse(started_at),
    status: getTaskStatus(task, counts),
    counts,
    error,
    rowCount: task.row_count,
    isRunning,
    canCancel: liveTasks !== undefined,
  };
}

/** A task with one target has no progress bar, and names that target instead. */
function summarizeOnlyResult(host: PluginHost, { task_id, counts }: TaskRecord) {
  const [result] = sumCounts(counts) === 1 ? host.taskStore.listResults(task_id) : [];
  if (!result) return undefined;
  const { name, targetId, summary } = summarizeResult(getLiveResult(host, result) ?? result);
  return { name, targetId, summary };
}

function hasStatus(task: TaskRecord, status: string): boolean {
  const counts = getTaskCounts(task);
  return Object.hasOwn(counts, status) || getTaskStatus(task, counts) === status;
}

function findTasks({ taskStore }: PluginHost, { query = "", status, before }: TaskListQuery, limit: number) {
  const filter = { query: foldText(query) || undefined, status: STORED_STATUSES.get(status ?? "") ?? status, before };
  if (!status || filter.status !== "failed") return taskStore.listTasks({ ...filter, limit });
  const matches: TaskRecord[] = [];
  while (matches.length < limit) {
    const tasks = taskStore.listTasks({ ...filter, limit: SCAN_SIZE });
    matches.push(...tasks.filter((task) => hasStatus(task, status)));
    const last = tasks[SCAN_SIZE - 1];
    if (!last) break;
    filter.before = getSortKey(last);
  }
  return matches.slice(0, limit);
}

export function getTaskListView(host: PluginHost, query: TaskListQuery) {
  const { taskStore } = host;
  // A pasted id finds its task.
  const idMatch = query.query ? taskStore.findTask(query.query) : undefined;
  const tasks = idMatch ? [idMatch] : findTasks(host, query, PAGE_SIZE + 1);
  const last = tasks.length > PAGE_SIZE ? tasks[PAGE_SIZE - 1] : undefined;
  return {
    tasks: tasks
      .slice(0, PAGE_SIZE)
      .map((task) => ({ ...summarizeTask(host, task), result: summarizeOnlyResult(host, task) })),
    nextCursor: last && getSortKey(last),
  };
}

export type TaskListView = ReturnType<typeof getTaskListView>;
