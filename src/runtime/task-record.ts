/** Tasks as plain data. Stores keep these types, so a field may be added but never renamed. */
import type { TraceEntry } from "../core/index.ts";
import { truncateText } from "../text/index.ts";
import type { EvidenceRecord } from "./evidence.ts";
import type { TaskStatus } from "./task-state.ts";

export type Cell = string | number | boolean | null;

/** One call of a task tool. */
export interface TaskRecord {
  task_id: string;
  tool: string;
  objective: string;
  started_at: string;
  ended_at?: string;
  /** The status that all results share, else `running`, `interrupted` or `mixed`. */
  status: TaskStatus;
  counts: Record<string, number>;
  /** How many of the `failed` results were cancelled. */
  cancelled_count?: number;
  /** Why the task failed before it had any result. */
  error?: string;
  /** The reply field that names a result's target. */
  target_field?: string;
  columns: string[];
  row_count: number;
}

/** The task's outcome on one target. */
export interface ResultRecord {
  /** Equals the task's id if it has one result. */
  task_id: string;
  index: number;
  /** The target as the caller named it, its id, and its display name. */
  label?: string;
  target_id?: string;
  name?: string;
  status: TaskStatus;
  summary: string;
  /** A `running` result that has not begun. */
  queued?: boolean;
  code?: string;
  kind?: string;
  unhandled?: string[];
  url?: string;
  title?: string;
  /** What the tool read from the last page. */
  answer?: string;
  /** The fields of the tool and of a guard's status. */
  output: Record<string, unknown>;
  steps: ReturnType<typeof formatTraceEntry>[];
  elapsed_ms: number;
  cost_usd?: number;
}

/** Evidence is much larger than the result, so it is read separately. */
export type ResultUpdate = ResultRecord & { evidence: EvidenceRecord };

export interface StoredRow {
  resultIndex: number;
  /** In the order of the task's `columns`. Columns that were added later are absent. */
  cells: Cell[];
}

export interface TaskFilter {
  /** A result's label, target id or name. */
  target?: string;
  /** The status of the task, or of any result. */
  status?: string;
  /** A substring of `getSearchText`, already folded. */
  query?: string;
  /** The `getSortKey` of the last task of the previous page. */
  before?: string;
  limit: number;
}

/** One atomic write. */
export interface TaskUpdate {
  task: TaskRecord;
  results?: ResultUpdate[];
  rows?: StoredRow[];
}

export interface TaskStore {
  /** Replaces the task and the given results, and appends the rows. */
  saveUpdate(update: TaskUpdate): void;
  /** Newest first. */
  listTasks(filter: TaskFilter): TaskRecord[];
  /** `id` is a task's or a result's. */
  findTask(id: string): TaskRecord | undefined;
  listResults(taskId: string): ResultRecord[];
  getEvidence(taskId: string, resultIndex: number): EvidenceRecord;
  /** In the order in which they were added. */
  listRows(taskId: string, range: { resultIndex?: number; offset: number; limit: number }): StoredRow[];
}

export const getSortKey = ({ started_at, task_id }: TaskRecord): string => `${started_at} ${task_id}`;

export const listTargetNames = ({ label, target_id, name }: ResultRecord): string[] => [
  ...new Set([label, target_id, name].flatMap((text) => text || [])),
];

/** What `query` searches in a result, besides the task's objective. */
export const getSearchText = (result: ResultRecord): string =>
  [...listTargetNames(result), result.summary, result.title, result.url, result.answer].join("\n");

export function formatTraceEntry({ atMs, decidedBy, detail, outcome, scores }: TraceEntry, index: number) {
  return {
    step: index + 1,
    t_ms: atMs,
    by: decidedBy,
    detail: truncateText(detail, 200),
    outcome: truncateText(outcome, 240),
    confidence: scores?.confidence,
  };
}

const INTERRUPTED_SUMMARY = "The bridge stopped before this result was finished.";

export const markResultInterrupted = <T extends ResultRecord>(result: T): T =>
  result.status === "running"
    ? { ...result, status: "interrupted", summary: INTERRUPTED_SUMMARY, queued: undefined }
    : result;

export function markTaskInterrupted(task: TaskRecord): TaskRecord {
  const { running = 0, queued = 0, ...finished } = task.counts;
  const counts = running + queued > 0 ? { ...finished, interrupted: running + queued } : finished;
  return { ...task, status: "interrupted", counts };
}
