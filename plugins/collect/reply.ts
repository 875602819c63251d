import type { Reply } from "../../src/core/index.ts";
import { type BatchView, countStatuses, type PluginHost, type Task } from "../../src/runtime/index.ts";
import { formatRowPage, formatTaskStatus, formatUsage } from "../../src/tools/index.ts";
import {
  Failure,
  fitItems,
  fitText,
  getRemainingBytes,
  getUntruncatedLimit,
  MAX_REPLY_BYTES,
} from "../../src/util/index.ts";
import type { ExportFormat, TaskExporter } from "../tasks/index.ts";

/** Of the targets' reasons, the reply has the one that leaves the most uncollected. */
const STOP_REASONS = ["blocked", "timeout", "max_pages", "max_items", "end"];
const RESULTS_SHARE = 0.4;
const RUNNING_HINT =
  "Call jev_continue with this task_id to wait for the rest, or with cancel to stop. The rows so far are stored.";
const NEXT_STEP_BY_STATUS: Record<string, string> = {
  escalated:
    "Check the page with jev_read. Open the list with jev_act and call jev_continue, or collect with another type.",
  blocked: "The rows so far are stored. Once the site allows it, jev_continue with this task_id continues from there.",
};
const CURSOR_HINT = "jev_tasks takes the cursor for more rows, and exports all of them.";

const filesByBatch = new WeakMap<BatchView["batch"], Map<string, string>>();

/** A finished task may be asked for its reply again, which must not write another copy. */
async function exportOnce(exporter: TaskExporter, { id, batch }: BatchView, format: ExportFormat, rowCount: number) {
  const files = filesByBatch.getOrInsert(batch, new Map());
  const key = `${id} ${rowCount}`;
  return files.get(key) ?? files.getOrInsert(key, await exporter.exportTask(id, format));
}

function formatTarget(task: Task) {
  const { spec, status, outcome, output, rowCount, id } = task;
  return {
    [spec.labelField ?? "target"]: spec.label,
    status,
    task_id: id,
    row_count: rowCount,
    stop_reason: output.stop_reason,
    summary: status === "done" ? undefined : fitText(outcome.summary, 200),
  };
}

function formatStatus({ id, tasks }: BatchView, bytes: number) {
  const [task] = tasks;
  if (task && tasks.length === 1) {
    const { next_step, session_id, ...fields } = formatTaskStatus(task);
    const isOpen = task.spec.scope.target !== "" || task.canResume || task.spec.release === undefined;
    const hint = task.canResume ? NEXT_STEP_BY_STATUS[task.status] : undefined;
    return {
      ...fields,
      session_id: isOpen ? session_id : undefined,
      next_step: hint ?? next_step,
      usage: task.usage.calls > 0 ? formatUsage(task) : undefined,
    };
  }
  const results = fitItems(tasks.map(formatTarget), bytes * RESULTS_SHARE);
  return {
    ...countStatuses(tasks),
    task_id: id,
    results,
    next_step:
      results.length < tasks.length ? "jev_tasks with this task_id lists the other profiles' results." : undefined,
  };
}

export async function formatCollectReply(
  host: PluginHost,
  exporter: TaskExporter,
  view: BatchView,
  options: { export?: ExportFormat; max_bytes?: number },
): Promise<Reply> {
  const { id, tasks } = view;
  const { max_bytes = MAX_REPLY_BYTES } = options;
  const statusFields = formatStatus(view, max_bytes);
  const isRunning = statusFields.status === "running";
  const rowCount = tasks.reduce((sum, task) => sum + task.rowCount, 0);
  const isError =
    rowCount === 0 && tasks.every(({ status, session }) => status === "failed" || (!session && status === "blocked"));
  const notes = new Set(tasks.flatMap(({ output }) => (Array.isArray(output.notes) ? output.notes : [])));
  const file =
    options.export && rowCount > 0 && !isRunning
      ? await exportOnce(exporter, view, options.export, rowCount).catch(
          (error) => void notes.add(Failure.from(error).message),
        )
      : undefined;
  const header = {
    ok: !isError,
    ...statusFields,
    row_count: rowCount,
    page_count: tasks.reduce((sum, { output }) => sum + Number(output.page_count), 0),
    stop_reason: isRunning
      ? undefined
      : STOP_REASONS.find((reason) => tasks.some(({ output }) => output.stop_reason === reason)),
    file,
    notes: notes.size > 0 ? fitItems([...notes], max_bytes / 8) : undefined,
  };
  if (isRunning) return { data: { ...header, next_step: RUNNING_HINT } };
  const rowPage = formatRowPage(host, id, getRemainingBytes(max_bytes, header, CURSOR_HINT, 300));
  const data = {
    ...header,
    next_step: header.next_step ?? ("cursor" in rowPage ? CURSOR_HINT : undefined),
    ...rowPage,
  };
  return { data, isError, maxBytes: getUntruncatedLimit(data) };
}
