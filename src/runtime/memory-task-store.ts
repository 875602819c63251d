import { foldText } from "../text/index.ts";
import { EMPTY_EVIDENCE } from "./evidence.ts";
import {
  getSearchText,
  getSortKey,
  listTargetNames,
  type ResultUpdate,
  type StoredRow,
  type TaskFilter,
  type TaskRecord,
  type TaskStore,
  type TaskUpdate,
} from "./task-record.ts";

interface Entry {
  task: TaskRecord;
  results: ResultUpdate[];
  rows: StoredRow[];
  /** The length of its updates as JSON. */
  chars: number;
}

function matchesFilter({ task, results }: Entry, { target, status, query, before }: TaskFilter): boolean {
  return (
    (!before || getSortKey(task) < before) &&
    (!status || task.status === status || Object.hasOwn(task.counts, status)) &&
    (!target || results.some((result) => listTargetNames(result).includes(target))) &&
    (!query || [task.objective, ...results.map(getSearchText)].some((text) => foldText(text).includes(query)))
  );
}

export class MemoryTaskStore implements TaskStore {
  /** Oldest first. */
  private readonly entriesById = new Map<string, Entry>();

  has(taskId: string): boolean {
    return this.entriesById.has(taskId);
  }

  saveUpdate({ task, results = [], rows = [] }: TaskUpdate): void {
    const entry = this.entriesById.getOrInsert(task.task_id, { task, results: [], rows: [], chars: 0 });
    entry.task = task;
    entry.chars += JSON.stringify([results, rows]).length;
    for (const result of results) entry.results[result.index] = result;
    for (const row of rows) entry.rows.push(row);
  }

  /** Removes the oldest tasks that `canEvict`, until both limits hold. */
  evictTasks(maxTasks: number, maxChars: number, canEvict: (task: TaskRecord) => boolean): void {
    let totalChars = this.entriesById.values().reduce((sum, { chars }) => sum + chars, 0);
    for (const { task, chars } of this.entriesById.values()) {
      if (this.entriesById.size <= maxTasks && totalChars <= maxChars) return;
      if (canEvict(task) && this.entriesById.delete(task.task_id)) totalChars -= chars;
    }
  }

  listTasks(filter: TaskFilter): TaskRecord[] {
    const tasks = [...this.entriesById.values()].flatMap((entry) => (matchesFilter(entry, filter) ? entry.task : []));
    return sortNewestFirst(tasks).slice(0, filter.limit);
  }

  findTask(id: string): TaskRecord | undefined {
    const hasResult = ({ results }: Entry) => results.some(({ task_id }) => task_id === id);
    return (this.entriesById.get(id) ?? this.entriesById.values().find(hasResult))?.task;
  }

  listResults(taskId: string) {
    return this.entriesById.get(taskId)?.results.map(({ evidence: _, ...result }) => result) ?? [];
  }

  getEvidence(taskId: string, resultIndex: number) {
    return this.entriesById.get(taskId)?.results[resultIndex]?.evidence ?? EMPTY_EVIDENCE;
  }

  listRows(taskId: string, { resultIndex, offset, limit }: Parameters<TaskStore["listRows"]>[1]): StoredRow[] {
    const { rows = [] } = this.entriesById.get(taskId) ?? {};
    const selected = resultIndex === undefined ? rows : rows.filter((row) => row.resultIndex === resultIndex);
    return selected.slice(offset, offset + limit);
  }
}

export const sortNewestFirst = (tasks: TaskRecord[]): TaskRecord[] =>
  tasks.toSorted((left, right) => (getSortKey(left) < getSortKey(right) ? 1 : -1));
