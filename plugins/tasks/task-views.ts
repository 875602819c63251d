/** The replies of `jev_tasks`. */
import * as v from "valibot";
import {
  getSearchText,
  getSortKey,
  listTargetNames,
  type PluginHost,
  type ResultRecord,
  type TaskRecord,
} from "../../src/runtime/index.ts";
import { foldText } from "../../src/text/index.ts";
import {
  CONTINUATION_BYTES,
  type Cursor,
  encodeCursor,
  fitResults,
  formatContinuation,
  formatRowPage,
  formatShortResult,
  getLabelField,
  listAnswers,
  listAttentionGroups,
  omitLists,
} from "../../src/tools/index.ts";
import { fitItems, fitPageOfItems, fitText, getRemainingBytes } from "../../src/util/index.ts";
import { pageFullResults } from "./full-results.ts";

export const SELECTION_FORMAT = "tasks";
const MIN_LISTED_TASK_BYTES = 150;
const MAX_LISTED_OBJECTIVE_BYTES = 300;

const OptionalText = v.optional(v.string());

/** The arguments of a call, and where its cursor continues. */
export const Selection = v.object({
  id: OptionalText,
  target: OptionalText,
  status: OptionalText,
  query: OptionalText,
  before: OptionalText,
  answerOffset: v.optional(v.number()),
});
export type Selection = v.InferOutput<typeof Selection>;

const createCursor = (selection: Selection, itemOffset = 0, textOffset = 0) =>
  encodeCursor({ format: SELECTION_FORMAT, itemOffset, textOffset, query: JSON.stringify(selection) });

const formatTask = ({
  task_id,
  tool,
  objective,
  started_at,
  status,
  counts,
  cancelled_count,
  row_count,
  columns,
  error,
}: TaskRecord) => ({
  task_id,
  objective: fitText(objective, MAX_LISTED_OBJECTIVE_BYTES),
  started_at,
  status,
  counts,
  cancelled_count,
  tool,
  row_count: columns.length > 0 ? row_count : undefined,
  summary: error,
});

export function formatTaskList({ taskStore }: PluginHost, selection: Selection, bytes: number) {
  const limit = Math.ceil(bytes / MIN_LISTED_TASK_BYTES);
  const found = taskStore.listTasks({
    ...selection,
    query: selection.query && foldText(selection.query),
    limit: limit + 1,
  });
  if (found.length === 0 && taskStore.failure) throw taskStore.failure;
  const tasks = fitPageOfItems(
    found.slice(0, limit).map(formatTask),
    getRemainingBytes(bytes, createCursor(selection), CONTINUATION_BYTES),
  );
  const last = tasks.length < found.length && found[tasks.length - 1];
  return { tasks, cursor: last ? createCursor({ ...selection, before: getSortKey(last) }) : undefined };
}

export function selectResults({ taskStore }: PluginHost, task: TaskRecord, { id, target, status, query }: Selection) {
  const foldedQuery = query && foldText(query);
  const containsQuery = (result: ResultRecord, text: string) => {
    const { pages } = taskStore.getEvidence(task.task_id, result.index);
    return [getSearchText(result), ...pages.map((page) => page.text)].some((part) => foldText(part).includes(text));
  };
  return taskStore
    .listResultsById(task, id)
    .filter(
      (result) =>
        (!status || result.status === status || (status === "queued" && result.queued)) &&
        (!target || listTargetNames(result).includes(target)) &&
        (!foldedQuery || containsQuery(result, foldedQuery)),
    );
}

/** A task with rows: its first rows, and a line for each result. */
function formatRows(host: PluginHost, task: TaskRecord, results: ResultRecord[], id: string, bytes: number) {
  const lines = results.map((result) => {
    const { status, summary, task_id, output } = result;
    return { ...getLabelField(task, result), status, summary: fitText(summary, 300), task_id, ...omitLists(output) };
  });
  const fitted = fitItems(lines, bytes / 3);
  const hint = "Pass status, or a target, for the results that are omitted.";
  const fields = { results: fitted, results_left_out: fitted.length < lines.length ? hint : undefined };
  return { ...fields, ...formatRowPage(host, id, getRemainingBytes(bytes, fields)) };
}

export function formatTaskDetail(
  host: PluginHost,
  task: TaskRecord,
  selection: Selection,
  cursor: Cursor | undefined,
  bytes: number,
) {
  const results = selectResults(host, task, selection);
  const [onlyResult] = results.length === 1 ? results : [];
  const header = cursor
    ? { task_id: task.task_id }
    : {
        ...formatTask(task),
        objective: fitText(task.objective, bytes / 6),
        ended_at: task.ended_at,
        attention: onlyResult ? undefined : listAttentionGroups(task, results, bytes / 4),
        next_step: results.length > 1 ? "Pass a result's task_id for its steps and all of its links." : undefined,
      };
  let remainingBytes = getRemainingBytes(bytes, header, createCursor(selection), CONTINUATION_BYTES);
  const isFiltered = Boolean(selection.status || selection.target || selection.query);
  if (task.columns.length > 0 && (onlyResult || !isFiltered))
    return { ...header, ...formatRows(host, task, results, onlyResult?.task_id ?? task.task_id, remainingBytes) };

  const allAnswers = listAnswers(task, results);
  const pendingAnswers = allAnswers.slice(selection.answerOffset ?? 0);
  const answers = fitPageOfItems(pendingAnswers, remainingBytes);
  remainingBytes = getRemainingBytes(remainingBytes, answers);
  const start = { resultOffset: cursor?.itemOffset ?? 0, pieceOffset: cursor?.textOffset ?? 0 };
  const hasSpace = answers.length === 0 || (answers.length === pendingAnswers.length && remainingBytes > bytes / 4);
  const { entries, next } = hasSpace
    ? pageFullResults(host, task, results, start, remainingBytes)
    : { entries: [], next: start };
  const answerOffset = allAnswers.length - pendingAnswers.length + answers.length;
  return {
    ...header,
    answers: answers.length > 0 ? answers : undefined,
    results: entries,
    left_out: next && {
      answers: allAnswers.length - answerOffset || undefined,
      results: results.length - next.resultOffset,
    },
    cursor: next && createCursor({ ...selection, answerOffset }, next.resultOffset, next.pieceOffset),
  };
}

/** Continues the reply of a task tool, in the same short form. */
export function formatShortResults(host: PluginHost, task: TaskRecord, cursor: Cursor, bytes: number) {
  const results = selectResults(host, task, { id: cursor.query });
  const allAnswers = listAnswers(task, results);
  const pageBytes = getRemainingBytes(bytes, CONTINUATION_BYTES, 100);
  const answers = fitPageOfItems(allAnswers.slice(cursor.textOffset), pageBytes);
  const pending = results.slice(cursor.itemOffset);
  const formatEntry = (result: ResultRecord, entryBytes: number) => formatShortResult(host, task, result, entryBytes);
  const entries = fitResults(pending, getRemainingBytes(pageBytes, answers), formatEntry);
  // A cursor always advances.
  if (answers.length + entries.length === 0)
    entries.push(...pending.slice(0, 1).map((result) => formatEntry(result, 0)));
  const continuation = formatContinuation(
    cursor.query ?? task.task_id,
    { offset: Math.min(allAnswers.length, cursor.textOffset + answers.length), total: allAnswers.length },
    { offset: Math.min(results.length, cursor.itemOffset + entries.length), total: results.length },
  );
  return {
    task_id: task.task_id,
    answers: answers.length > 0 ? answers : undefined,
    results: entries,
    ...continuation,
  };
}
