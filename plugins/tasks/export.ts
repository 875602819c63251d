import { mkdir, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Cell, PluginHost, ResultRecord, TaskRecord } from "../../src/runtime/index.ts";
import { truncateText } from "../../src/text/index.ts";
import { omitLists, padCells } from "../../src/tools/index.ts";
import { Failure } from "../../src/util/index.ts";

export const EXPORT_FORMATS = ["csv", "xlsx", "jsonl"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

/** Excel's own limits. */
const MAX_XLSX_ROWS = 1_048_575;
const MAX_XLSX_CELL_CHARS = 32_767;

interface Table {
  columns: string[];
  rows: Cell[][];
}

const toCell = (value: unknown): Cell =>
  typeof value === "string" || typeof value === "number" || typeof value === "boolean"
    ? value
    : value === undefined || value === null
      ? null
      : JSON.stringify(value);

/** One row for each result, with the text of its last page. */
function createResultTable({ taskStore }: PluginHost, task: TaskRecord, results: ResultRecord[]): Table {
  const records = results.map((result): Record<string, unknown> => {
    const { label, name, status, summary, answer, url, title, index } = result;
    const text = taskStore.getEvidence(task.task_id, index).pages.at(-1)?.text;
    return {
      [task.target_field ?? "target"]: label,
      name,
      status,
      summary,
      ...omitLists(result.output),
      answer,
      url,
      title,
      text,
    };
  });
  const columns = [...new Set(records.flatMap(Object.keys))].filter((column) =>
    records.some((record) => record[column] !== undefined),
  );
  return { columns, rows: records.map((record) => columns.map((column) => toCell(record[column]))) };
}

/** The collected rows, with each target's rows together. */
function createRowTable({ taskStore }: PluginHost, task: TaskRecord, results: ResultRecord[]): Table {
  const indexes = new Set(results.map(({ index }) => index));
  const rows = taskStore
    .listRows(task.task_id, { offset: 0, limit: task.row_count })
    .filter(({ resultIndex }) => indexes.has(resultIndex))
    .sort((left, right) => left.resultIndex - right.resultIndex);
  return { columns: task.columns, rows: rows.map((row) => padCells(task, row)) };
}

const SERIALIZERS: Record<ExportFormat, (table: Table) => Promise<string | Uint8Array>> = {
  async csv({ columns, rows }) {
    const { stringify } = await import("csv-stringify/sync");
    // Without the byte-order mark, Excel reads the file in the system's code page.
    const options = { bom: true, escape_formulas: true, quoted_string: true, cast: { boolean: String } };
    return stringify([columns, ...rows], { ...options, record_delimiter: "windows" });
  },
  async xlsx({ columns, rows }) {
    if (rows.length > MAX_XLSX_ROWS)
      throw new Failure(
        "invalid_arguments",
        `An XLSX sheet holds ${MAX_XLSX_ROWS} rows, and the task has ${rows.length}.`,
        {
          hint: "Export to csv or jsonl.",
        },
      );
    const { default: writeXlsxFile } = await import("write-excel-file/universal-single-thread");
    // A string is written as a text cell, which Excel never evaluates.
    const fitCell = (cell: Cell) =>
      typeof cell === "string" && cell.length > MAX_XLSX_CELL_CHARS
        ? `${truncateText(cell, MAX_XLSX_CELL_CHARS - 1)}…`
        : cell;
    const header = columns.map((value) => ({ value, fontWeight: "bold" as const }));
    const blob = await writeXlsxFile([header, ...rows.map((row) => row.map(fitCell))], { stickyRowsCount: 1 }).toBlob();
    return new Uint8Array(await blob.arrayBuffer());
  },
  jsonl: async ({ columns, rows }) =>
    rows
      .map((row) => `${JSON.stringify(Object.fromEntries(columns.map((column, index) => [column, row[index]])))}\n`)
      .join(""),
};

/** Never overwrites a file, which the user may have edited or still have open in Excel. */
async function writeNewFile(directory: string, stem: string, extension: string, content: string | Uint8Array) {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  for (let copy = 1; ; copy++) {
    const path = join(directory, `${stem}${copy > 1 ? `-${copy}` : ""}.${extension}`);
    try {
      await writeFile(path, content, { flag: "wx", mode: 0o600 });
      return path;
    } catch (error) {
      if (error instanceof Error && "code" in error && error.code === "EEXIST") continue;
      await rm(path, { force: true });
      throw error;
    }
  }
}

export class TaskExporter {
  /** For a tool whose results have a table of their own. */
  readonly tableFactoriesByTool = new Map<string, typeof createResultTable>();
  private readonly directory: string;

  constructor(
    private readonly host: PluginHost,
    directory = "exports",
  ) {
    this.directory = resolve(host.home, directory);
  }

  /** Writes the rows of a task or of one result, or its results if it has no rows. Returns the absolute path. */
  async exportTask(id: string, format: ExportFormat, selectedResults?: ResultRecord[]): Promise<string> {
    const { host, directory } = this;
    const task = host.taskStore.getTask(id);
    const results = selectedResults ?? host.taskStore.listResultsById(task, id);
    const createTable =
      this.tableFactoriesByTool.get(task.tool) ?? (task.columns.length > 0 ? createRowTable : createResultTable);
    const content = await SERIALIZERS[format](createTable(host, task, results));
    const stem = `${task.started_at.slice(0, 10)}-${task.tool.split("_").at(-1)}-${id.slice(2, 10)}`;
    return writeNewFile(directory, stem, format, content).catch((cause) => {
      const reason = cause instanceof Error ? cause.message : String(cause);
      throw new Failure("unreachable", `The export could not be written to ${directory}: ${reason}.`, {
        hint: "Free some disk space, or set tasks.export_directory. The task's results are kept.",
        details: { task_id: id },
        cause,
      });
    });
  }
}
