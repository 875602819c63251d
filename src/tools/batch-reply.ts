import type { Reply } from "../core/index.ts";
import { type BatchView, countStatuses, type PluginHost, type ResultRecord } from "../runtime/index.ts";
import { getRemainingBytes, getUntruncatedLimit, MAX_REPLY_BYTES } from "../util/index.ts";
import { fitAnswers, listAnswers, listAttentionGroups } from "./result-groups.ts";
import { CONTINUATION_BYTES, fitResults, formatContinuation, formatShortResult, getLabelField } from "./result-page.ts";
import { formatTaskResult } from "./task-reply.ts";

/** With less, an entry omits its trace and candidates. */
const MIN_FULL_ENTRY_BYTES = 900;
/** A reply that reports progress is repeated, so it is kept small. */
const PROGRESS_RESULT_BYTES = 3000;
const ANSWER_SHARE = 0.6;
const ATTENTION_SHARE = 0.35;

const RUNNING_HINT = "Call jev_continue with this task_id to wait for the rest.";
const FINISHED_HINT =
  "jev_tasks with this task_id has the full answers and evidence, takes the cursor, and exports. jev_continue takes a result's task_id.";

/** The reply of a task on named targets: the counts, the grouped answers, and one entry for each target. */
export function formatBatchReply(host: PluginHost, { id, batch, tasks }: BatchView): Reply {
  const task = host.taskStore.getTask(batch.id);
  const results = host.taskStore.listResultsById(task, id);
  const { status, counts } = countStatuses(tasks);
  const isRunning = status === "running";
  // A task that is blocked without a session was refused before it ran, which counts as an error.
  const isError = tasks.every((entry) => entry.status === "failed" || (!entry.session && entry.status === "blocked"));
  const allAnswers = listAnswers(task, results);
  const attention =
    tasks.length > 1 ? listAttentionGroups(task, results, MAX_REPLY_BYTES * ATTENTION_SHARE) : undefined;
  const answerBytes = Math.min(MAX_REPLY_BYTES * ANSWER_SHARE, getRemainingBytes(MAX_REPLY_BYTES, attention, 1000));
  const answers = fitAnswers(allAnswers, isRunning ? answerBytes / 2 : answerBytes);
  const hasAnswers = answers.length > 0;
  const header = {
    counts,
    answers: hasAnswers ? answers : undefined,
    attention,
    ok: !isError,
    status,
    task_id: id,
    next_step: isRunning ? RUNNING_HINT : tasks.length > 1 || hasAnswers ? FINISHED_HINT : undefined,
  };

  function formatEntry(result: ResultRecord, bytes: number): object {
    const liveTask = batch.tasks[result.index];
    const label = getLabelField(task, result);
    const isNews = result.status !== "running" && liveTask?.reportedOutcome !== liveTask?.outcome;
    if (isRunning && tasks.length > 1 && !isNews)
      return {
        ...label,
        status: result.status,
        task_id: result.status === "done" || result.queued ? undefined : result.task_id,
      };
    if (liveTask && bytes >= MIN_FULL_ENTRY_BYTES) {
      const fields = {
        ...label,
        ...formatTaskResult(liveTask, getRemainingBytes(bytes, label, result.output)),
        ...result.output,
      };
      if (getRemainingBytes(bytes, fields) >= 0) return fields;
    }
    const session_id = result.answer === undefined && liveTask?.session?.connected ? liveTask.session.id : undefined;
    return formatShortResult(host, task, { ...result, output: { session_id, ...result.output } }, bytes);
  }

  const resultBytes = getRemainingBytes(MAX_REPLY_BYTES, header, CONTINUATION_BYTES);
  const isProgress = isRunning && tasks.length * MIN_FULL_ENTRY_BYTES > MAX_REPLY_BYTES;
  const entries = fitResults(
    results,
    isProgress ? Math.min(resultBytes, PROGRESS_RESULT_BYTES) : resultBytes,
    formatEntry,
  );
  const continuation = formatContinuation(
    id,
    { offset: answers.length, total: allAnswers.length },
    { offset: entries.length, total: results.length },
  );
  const data = { ...header, results: entries, ...continuation };
  // The lists were fitted, and the final limit would cut them by length.
  return { data, isError, maxBytes: getUntruncatedLimit(data) };
}
