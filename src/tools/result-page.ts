/** The results of a task on several targets, as short entries that a cursor pages through. */
import type { PluginHost, ResultRecord, TaskRecord } from "../runtime/index.ts";
import { countJsonBytes, fitText, getRemainingBytes } from "../util/index.ts";
import { encodeCursor } from "./cursor.ts";

export const RESULTS_FORMAT = "results";
/** Holds a URL and a sentence or two of evidence. Entries that do not get this much move behind the cursor. */
const MIN_ENTRY_BYTES = 560;
/** With an answer, an entry needs only its URL. */
const MIN_ANSWERED_ENTRY_BYTES = 240;
const MAX_URL_BYTES = 600;
const EVIDENCE_KEY_BYTES = 45;
export const CONTINUATION_BYTES = 300;

export const getLabelField = ({ target_field }: TaskRecord, { label }: ResultRecord) =>
  target_field ? { [target_field]: label } : {};

/** A list in a tool's output can be long, so a short entry omits it. */
export const omitLists = (output: ResultRecord["output"]) =>
  Object.fromEntries(Object.entries(output).filter(([, value]) => !Array.isArray(value)));

/** Its evidence is the last page alone, always with its URL. */
export function formatShortResult({ taskStore }: PluginHost, task: TaskRecord, result: ResultRecord, bytes: number) {
  const { status, summary, task_id, kind, code } = result;
  const isDone = status === "done";
  const fields = {
    ...getLabelField(task, result),
    status,
    summary: fitText(summary, isDone ? bytes / 6 : Math.max(100, bytes / 3)),
    task_id: isDone ? undefined : task_id,
    kind,
    code,
    ...omitLists(result.output),
  };
  const lastPage = taskStore.getEvidence(task.task_id, result.index).pages.at(-1);
  if (!lastPage) return { ...fields, evidence: { pages: [], links: [] } };
  const page = { url: fitText(lastPage.url, MAX_URL_BYTES), title: fitText(lastPage.title, bytes / 8) };
  const text = fitText(lastPage.text, getRemainingBytes(bytes, fields, page, EVIDENCE_KEY_BYTES));
  return { ...fields, evidence: { pages: [{ ...page, text }], links: [] } };
}

/** The leading entries that fit in `bytes`. `formatEntry` gets an equal share, but never less than a useful entry needs. */
export function fitResults(
  results: ResultRecord[],
  bytes: number,
  formatEntry: (result: ResultRecord, bytes: number) => object,
): object[] {
  const entries: object[] = [];
  let remainingBytes = bytes;
  for (const result of results) {
    const minBytes = result.answer === undefined ? MIN_ENTRY_BYTES : MIN_ANSWERED_ENTRY_BYTES;
    const entry = formatEntry(result, Math.max(minBytes, remainingBytes / (results.length - entries.length) - 1));
    remainingBytes -= countJsonBytes(entry) + 1;
    if (remainingBytes < 0) break;
    entries.push(entry);
  }
  return entries;
}

export function formatContinuation(
  taskId: string,
  answers: { offset: number; total: number },
  results: { offset: number; total: number },
) {
  const left_out = { answers: answers.total - answers.offset || undefined, results: results.total - results.offset };
  if (!left_out.answers && !left_out.results) return undefined;
  const position = { format: RESULTS_FORMAT, textOffset: answers.offset, itemOffset: results.offset, query: taskId };
  return { left_out, cursor: encodeCursor(position) };
}
