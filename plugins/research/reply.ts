/** Replies are views of the stored results, so a cursor works after a restart too. */
import * as v from "valibot";
import type { Reply } from "../../src/core/index.ts";
import {
  type BatchView,
  countStatuses,
  type PluginHost,
  type ResultRecord,
  type TaskRecord,
} from "../../src/runtime/index.ts";
import { type Cursor, encodeCursor, formatTaskStatus, formatUsage, getLabelField } from "../../src/tools/index.ts";
import {
  fitItems,
  fitPageOfItems,
  fitText,
  getRemainingBytes,
  getUntruncatedLimit,
  MAX_REPLY_BYTES,
} from "../../src/util/index.ts";
import { SkippedPage, Source } from "./citations.ts";

export const SOURCES_FORMAT = "sources";
const CURSOR_BYTES = 300;
/** The share of a reply that the sources leave for each of the other lists. */
const OTHER_LIST_SHARE = 0.15;

const StoredOutput = v.object({
  sources: v.optional(v.array(Source), []),
  skipped: v.optional(v.array(SkippedPage), []),
  notes: v.optional(v.array(v.string()), []),
});

const NEXT_STEP_BY_STATUS: Record<string, string> = {
  stuck:
    "Call jev_research again with queries in the pages' own words and language, or with another start_url or urls.",
  running: "Call jev_continue with this task_id to wait for the result.",
};
const BLOCKER_HINT =
  "Ask the user to open that URL in this browser and get past it, then call jev_continue with this task_id.";

/** `id` is a task's or a result's. Every target's best source precedes any second-best one. */
function readLists({ taskStore }: PluginHost, id: string) {
  const task = taskStore.getTask(id);
  const records = taskStore.listResultsById(task, id);
  const outputs = records.map((record) => ({
    ...v.parse(StoredOutput, record.output),
    label: getLabelField(task, record),
  }));
  const sources = outputs
    .flatMap((output) => output.sources.map((source, rank) => ({ rank, source: { ...output.label, ...source } })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ source }) => source);
  const results = records
    .map((record) => {
      const { status, summary, task_id, kind } = record;
      return {
        ...getLabelField(task, record),
        status,
        ...(status !== "done" && { summary: fitText(summary, 300), task_id, kind }),
      };
    })
    .sort((a, b) => Number(a.status === "done") - Number(b.status === "done"));
  return {
    sources,
    skipped: outputs.flatMap(({ skipped, label }) => skipped.map((entry) => ({ ...label, ...entry }))),
    results: task.target_field ? results : [],
    notes: [...new Set(outputs.flatMap(({ notes }) => notes))],
  };
}

/** `offsets` are those of the sources, the skipped pages and the results. */
function fitLists(lists: ReturnType<typeof readLists>, id: string, offsets: number[], bytes: number) {
  const [sourceOffset = 0, skippedOffset = 0, resultOffset = 0] = offsets;
  const [allSkipped, allResults] = [lists.skipped.slice(skippedOffset), lists.results.slice(resultOffset)];
  const reserved = [fitItems(allSkipped, bytes * OTHER_LIST_SHARE), fitItems(allResults, bytes * OTHER_LIST_SHARE)];
  const sources = fitPageOfItems(lists.sources.slice(sourceOffset), getRemainingBytes(bytes, reserved, CURSOR_BYTES));
  const fitList = sources.length > 0 ? fitItems : fitPageOfItems;
  const results = fitList(allResults, getRemainingBytes(bytes, sources, reserved[0], CURSOR_BYTES));
  const skipped = fitList(allSkipped, getRemainingBytes(bytes, sources, results, CURSOR_BYTES));
  const left_out = {
    sources: lists.sources.length - sourceOffset - sources.length || undefined,
    skipped: allSkipped.length - skipped.length || undefined,
    results: allResults.length - results.length || undefined,
  };
  const cursor = encodeCursor({
    format: SOURCES_FORMAT,
    itemOffset: sourceOffset + sources.length,
    textOffset: skippedOffset + skipped.length,
    query: `${id} ${resultOffset + results.length}`,
  });
  const continuation = Object.values(left_out).some(Boolean) ? { left_out, cursor } : undefined;
  return { sources, skipped, results: lists.results.length > 0 ? results : undefined, ...continuation };
}

export function readSourcesCursor(host: PluginHost, { query = "", itemOffset, textOffset }: Cursor, bytes: number) {
  const [id = "", resultOffset] = query.split(" ");
  return {
    task_id: id,
    ...fitLists(readLists(host, id), id, [itemOffset, textOffset, Number(resultOffset) || 0], bytes - 100),
  };
}

/** One row for each passage. */
export function createPassageTable(_host: PluginHost, { target_field }: TaskRecord, results: ResultRecord[]) {
  const rows = results.flatMap(({ label, output }) =>
    v
      .parse(StoredOutput, output)
      .sources.flatMap(({ url, title, author, published, passages }) =>
        passages.map(({ text, heading, table_header, page }) =>
          [...(target_field ? [label] : []), text, heading, table_header, page, title, author, published, url].map(
            (cell) => cell ?? null,
          ),
        ),
      ),
  );
  const columns = ["text", "heading", "table_header", "page", "title", "author", "published", "url"];
  return { columns: target_field ? [target_field, ...columns] : columns, rows };
}

export function formatResearchReply(host: PluginHost, { id, tasks }: BatchView): Reply {
  const lists = readLists(host, id);
  const { status, counts } = countStatuses(tasks);
  const task = tasks.length === 1 ? tasks[0] : undefined;
  const isError = tasks.every(
    (entry) => entry.status === "failed" || (entry.status === "blocked" && !entry.outcome.blocker),
  );
  const taskFields = task && {
    ...formatTaskStatus(task, 1200),
    session_id: undefined,
    content_type: undefined,
    page_count: task.output.page_count,
    judged_by: task.output.judged_by,
    usage: task.usage.calls > 0 ? formatUsage(task) : undefined,
    elapsed_ms: task.elapsedMs,
  };
  const header = {
    ok: !isError,
    counts: lists.results.length > 0 ? counts : undefined,
    ...(task?.session?.redact(taskFields) ?? taskFields),
    status,
    task_id: id,
    next_step:
      task?.outcome.blocker && task.canResume ? BLOCKER_HINT : (NEXT_STEP_BY_STATUS[status] ?? taskFields?.next_step),
    notes: lists.notes.length > 0 ? fitItems(lists.notes, 900) : undefined,
  };
  const page = fitLists(lists, id, [], getRemainingBytes(MAX_REPLY_BYTES, header, 100));
  // Offsets into the lists of a running task would not stay valid.
  const cursor = status === "running" ? undefined : page.cursor;
  const next_step = header.next_step ?? (cursor && "Pass the cursor to jev_tasks for the rest.");
  const data = { ...header, next_step, ...page, cursor };
  return { data, isError, maxBytes: getUntruncatedLimit(data) };
}
