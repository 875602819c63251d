/** The replies of task tools and of `jev_tasks`, as a person reads them on a terminal. */
import * as v from "valibot";
import { createRenderer, type OutputBlock } from "../runtime/index.ts";
import { truncateText } from "../text/index.ts";

const MAX_EXCERPT_LINES = 10;
const MAX_EXCERPT_CHARS = 700;
const MAX_CANDIDATES = 5;
/** More results than this are shown as a table. */
const MAX_DETAILED_RESULTS = 3;
const MAX_ROWS = 20;

const Text = v.nullish(v.string(), "");
const createList = <S extends v.GenericSchema>(item: S) => v.optional(v.array(item), []);

const Result = v.looseObject({
  status: v.string(),
  summary: Text,
  name: Text,
  url: Text,
  title: Text,
  final_url: Text,
  final_title: Text,
  elapsed_ms: v.optional(v.number()),
  next_step: Text,
  page: v.optional(v.object({ content: Text })),
  evidence: v.optional(v.object({ pages: createList(v.object({ url: Text, title: Text, text: Text })) })),
  sources: createList(v.object({ url: Text, title: Text, passages: createList(v.object({ text: Text })) })),
  candidates: createList(v.object({ action: Text, role: Text, name: Text })),
});
type Result = v.InferOutput<typeof Result>;

const TaskReply = v.looseObject({
  ...Result.entries,
  task_id: Text,
  objective: Text,
  counts: v.optional(v.record(v.string(), v.number()), {}),
  results: v.optional(v.array(Result)),
  answers: createList(v.looseObject({ text: Text, status: Text })),
  attention: createList(v.looseObject({ status: Text, summary: Text })),
  columns: createList(v.string()),
  rows: createList(v.array(v.unknown())),
  notes: createList(v.string()),
  warnings: createList(v.object({ message: Text })),
});
type TaskReply = v.InferOutput<typeof TaskReply>;

const OUTPUT_LABELS = {
  file: "File",
  screenshot_path: "Screenshot",
  screenshot_error: "No screenshot",
  video_path: "Video",
  video_error: "No video",
};

export const formatCounts = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .map(([status, count]) => `${count} ${status}`)
    .join(", ");

/** Each driver names the field of its targets: it ends in `_id`, or in `_ids` for a list. */
const getTargetLabels = (entry: object): string =>
  Object.entries(entry)
    .flatMap(([key, value]) => (/(?<!^task|^session)_ids?$/.test(key) ? value : []))
    .join(", ");

/** It starts at the page's headline, which skips the site's navigation. */
function createExcerpt(text: string, title: string): string {
  const allLines = text.split("\n").filter((line) => line.trim());
  const [headline] = allLines
    .filter((line) => title.startsWith(line))
    .sort((left, right) => right.length - left.length);
  const lines = allLines.slice(headline ? allLines.indexOf(headline) : 0);
  const excerpt = truncateText(lines.slice(0, MAX_EXCERPT_LINES).join("\n"), MAX_EXCERPT_CHARS);
  return excerpt.length < lines.join("\n").length ? `${excerpt} …` : excerpt;
}

function renderResult(result: Result, isWholeText: boolean): OutputBlock[] {
  const { status, summary, name, elapsed_ms, candidates, next_step } = result;
  const lastPage = result.evidence?.pages.at(-1);
  const label = getTargetLabels(result);
  const prefix = label && `${label}${name && name !== label ? ` (${name})` : ""}: `;
  const duration = elapsed_ms === undefined ? "" : ` in ${(elapsed_ms / 1000).toFixed(1)} s`;
  const url = result.final_url || result.url || lastPage?.url;
  const title = result.final_title || result.title || lastPage?.title || "";
  const text = result.page?.content ?? lastPage?.text ?? "";
  const sources = result.sources.map((source) => ({
    ...source,
    text: source.passages.map((passage) => passage.text).join("\n"),
  }));
  const excerpt = isWholeText ? text : createExcerpt(text, result.page ? title : "");
  const pages = sources.length === 0 && url ? [{ url, title, text: excerpt }] : sources;
  const choices = candidates
    .slice(0, MAX_CANDIDATES)
    .map((candidate) =>
      `${candidate.action} ${candidate.role} ${candidate.name && JSON.stringify(candidate.name)}`.trim(),
    );
  return [
    { heading: prefix + status + duration },
    summary || undefined,
    ...pages.flatMap((page) => ["", page.title || undefined, { note: page.url }, { quote: page.text }]),
    ...(choices.length > 0 ? ["", "Possible next steps:", { quote: choices.join("\n") }] : []),
    ...(next_step ? ["", next_step] : []),
  ];
}

function renderResults(reply: TaskReply, results: Result[], isWholeText: boolean): OutputBlock[] {
  // A task without named targets has one result, which shows its own text.
  const answers = reply.answers
    .filter(getTargetLabels)
    .flatMap((answer): OutputBlock[] => [
      "",
      { heading: `${getTargetLabels(answer)}${answer.status && ` (${answer.status})`}` },
      { quote: answer.text },
    ]);
  if (results.length <= MAX_DETAILED_RESULTS)
    return [
      ...results.flatMap((result, index) => [index > 0 ? "" : undefined, ...renderResult(result, isWholeText)]),
      ...answers,
    ];
  const rows = results.map((result) => {
    const lastPage = result.evidence?.pages.at(-1);
    const outcome = (result.status === "done" && (lastPage?.title || lastPage?.url)) || result.summary;
    return [getTargetLabels(result), result.status, outcome];
  });
  return [
    { columns: ["Target", "Status", "Last page, or cause"], rows },
    ...answers,
    ...reply.attention.flatMap((group) => [
      "",
      { heading: `${group.status}: ${getTargetLabels(group)}` },
      group.summary,
    ]),
    "",
    { heading: formatCounts(reply.counts) },
  ];
}

function renderRows({ columns, rows }: TaskReply): OutputBlock[] {
  if (rows.length === 0) return [];
  const note = `The first ${MAX_ROWS} of ${rows.length} rows. --json or --export gives them all.`;
  const shownRows = rows.slice(0, MAX_ROWS);
  const omitEmptyColumns = <T>(cells: T[]) =>
    cells.filter((_, index) => shownRows.some((row) => (row[index] ?? "") !== ""));
  const table = { columns: omitEmptyColumns(columns), rows: shownRows.map(omitEmptyColumns) };
  return ["", table, rows.length > MAX_ROWS ? { note } : undefined];
}

/** With `isWholeText`, the last page is not shortened to an excerpt. */
export const createTaskRenderer = (isWholeText = false) =>
  createRenderer(TaskReply, (reply) => [
    ...(reply.objective ? [reply.objective, ""] : []),
    ...(reply.results?.length ? renderResults(reply, reply.results, isWholeText) : renderResult(reply, isWholeText)),
    ...renderRows(reply),
    "",
    ...Object.entries(OUTPUT_LABELS).map(([key, label]) => (reply[key] ? `${label}: ${reply[key]}` : undefined)),
    ...[...reply.notes, ...reply.warnings.map(({ message }) => message)].map((note) => ({ note })),
    reply.task_id ? { note: `Task ${reply.task_id}` } : undefined,
  ]);
