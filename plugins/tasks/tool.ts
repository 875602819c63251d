import * as v from "valibot";
import {
  createIntegerSchema,
  createTextSchema,
  defineTool,
  Id,
  type PluginHost,
  withDescription,
} from "../../src/runtime/index.ts";
import { type Cursor, decodeCursor, formatRowPage, RESULTS_FORMAT, ROWS_FORMAT } from "../../src/tools/index.ts";
import { Failure, getUntruncatedLimit, MAX_REPLY_BYTES, parseJson } from "../../src/util/index.ts";
import { EXPORT_FORMATS, type ExportFormat, type TaskExporter } from "./export.ts";
import {
  formatShortResults,
  formatTaskDetail,
  formatTaskList,
  SELECTION_FORMAT,
  Selection,
  selectResults,
} from "./task-views.ts";

const STATUSES =
  "running queued done escalated blocked stuck max_steps timeout disconnected failed interrupted mixed".split(" ");

/** For the cursors of other plugins' task replies, by their format. */
export type CursorReaders = Map<string, (cursor: Cursor, bytes: number) => { task_id: string }>;

function readSelection(host: PluginHost, selection: Selection, cursor: Cursor | undefined, bytes: number) {
  if (!selection.id) return formatTaskList(host, selection, bytes);
  return formatTaskDetail(host, host.taskStore.getTask(selection.id), selection, cursor, bytes);
}

function readCursor(host: PluginHost, cursor: Cursor, bytes: number, readers: CursorReaders) {
  const { format, query = "", itemOffset } = cursor;
  const reader = readers.get(format);
  if (reader) return reader(cursor, bytes);
  if (format === ROWS_FORMAT) return { task_id: query, ...formatRowPage(host, query, bytes, itemOffset) };
  if (format === RESULTS_FORMAT) return formatShortResults(host, host.taskStore.getTask(query), cursor, bytes);
  const selection = v.safeParse(Selection, parseJson(query));
  if (format === SELECTION_FORMAT && selection.success) return readSelection(host, selection.output, cursor, bytes);
  throw new Failure("invalid_arguments", "Invalid cursor: it did not come from a task's results.", {
    hint: "Pass it to the tool that returned it.",
  });
}

async function exportSelection(host: PluginHost, exporter: TaskExporter, selection: Selection, format: ExportFormat) {
  if (!selection.id)
    throw new Failure("invalid_arguments", "Bad arguments: export needs a task_id. Nothing was written.", {
      hint: "List the tasks with jev_tasks, without export.",
    });
  const task = host.taskStore.getTask(selection.id);
  const file = await exporter.exportTask(selection.id, format, selectResults(host, task, selection));
  return { task_id: selection.id, counts: task.counts, file };
}

export function createTasksTool(host: PluginHost, exporter: TaskExporter, cursorReaders: CursorReaders) {
  const targetNames = host.sessionArguments.targets.map(({ name }) => name);
  return defineTool({
    title: "Stored tasks",
    name: "jev_tasks",
    description:
      "List stored tasks, newest first. With task_id: that task's full results, evidence or rows, or an export file. Filters apply to both.",
    readOnly: true,
    input: v.strictObject({
      task_id: v.optional(Id),
      ...Object.fromEntries(targetNames.map((name) => [name, v.optional(Id)])),
      status: v.optional(v.pipe(Id, v.toLowerCase())),
      query: v.optional(
        withDescription(v.pipe(v.string(), v.trim(), v.maxLength(200)), "Text in the objective or a result."),
      ),
      export: v.optional(v.picklist(EXPORT_FORMATS)),
      cursor: v.optional(withDescription(createTextSchema(4000), "From jev_tasks or any task's reply.")),
      max_bytes: v.optional(createIntegerSchema(2000, 1_000_000)),
    }),
    async run({ task_id: id, status, query, export: format, cursor, max_bytes = MAX_REPLY_BYTES, ...targets }) {
      const [target] = Object.values<unknown>(targets).map(String);
      const selection = { id, target, status, query };
      const fields = format
        ? await exportSelection(host, exporter, selection, format)
        : cursor
          ? readCursor(host, decodeCursor(cursor), max_bytes, cursorReaders)
          : readSelection(host, selection, undefined, max_bytes);
      const isUnknownStatus = status && !STATUSES.includes(status) && "tasks" in fields && fields.tasks.length === 0;
      const statusNotes = isUnknownStatus
        ? [`No task has status=${status}. The usual ones: ${STATUSES.join(", ")}.`]
        : undefined;
      const data = { ok: true, ...fields, notes: host.taskStore.notes ?? statusNotes };
      return { data, maxBytes: getUntruncatedLimit(data) };
    },
  });
}
