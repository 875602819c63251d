import * as v from "valibot";
import { type Command, createRenderer } from "../../src/runtime/index.ts";

const MAX_TERMINAL_ROWS = 20;
const MAX_TERMINAL_COLUMNS = 6;
const SECONDARY_COLUMNS = ["source_url", "published_iso", "amount", "currency", "details"];

const Result = v.object({
  status: v.string(),
  summary: v.optional(v.string()),
  row_count: v.number(),
  columns: v.array(v.string()),
  rows: v.array(v.array(v.unknown())),
  file: v.optional(v.string()),
  notes: v.optional(v.array(v.string()), []),
  results: v.optional(v.array(v.object({ profile_id: v.optional(v.string()), summary: v.optional(v.string()) })), []),
});

export const collectCommand: Command = {
  name: "collect",
  operands: ["[url]"],
  help: "Collect a page's list, feed, products or table as rows",
  takesTargets: true,
  flags: {
    type: { value: "TYPE", help: "items (default), products or table" },
    field: { value: "NAME", multiple: true, help: "A further column; repeatable" },
    fields: { value: "A,B", help: "Further columns, separated by commas" },
    "follow-links": { help: "Open each item's page to fill the fields" },
    "max-items": { value: "N", help: "Default: 100" },
    "max-pages": { value: "N", help: "Default: 20" },
    "max-seconds": { value: "N", help: "Default: 1800" },
    device: { value: "ID", help: "Collect the list on a phone's screen" },
    export: { value: "FORMAT", help: "Write all rows to a csv, xlsx or jsonl file" },
  },
  createCall({ operands: [url], getValue, getValues, hasFlag }) {
    const fields = [...(getValue("fields")?.split(/\s*,\s*/) ?? []), ...getValues("field")];
    const input = {
      url,
      type: getValue("type"),
      fields: fields.length > 0 ? fields : undefined,
      follow_links: hasFlag("follow-links") || undefined,
      max_items: getValue("max-items"),
      max_pages: getValue("max-pages"),
      max_seconds: getValue("max-seconds"),
      export: getValue("export"),
      device_id: getValue("device"),
    };
    return { tool: "jev_collect", input };
  },
  render: createRenderer(Result, ({ status, summary, row_count, columns, rows, file, notes, results }) => {
    const hasValues = (index: number) => rows.some((row) => row[index] !== null);
    const indexes = [...columns.keys()]
      .filter((index) => !SECONDARY_COLUMNS.includes(columns[index] ?? "") && hasValues(index))
      .slice(0, MAX_TERMINAL_COLUMNS);
    const selectColumns = <T>(row: T[]) => row.filter((_, index) => indexes.includes(index));
    const shownRows = rows.slice(0, MAX_TERMINAL_ROWS).map(selectColumns);
    return [
      { heading: summary ?? `Collected ${row_count} rows (${status}).` },
      shownRows.length > 0 ? { columns: selectColumns(columns), rows: shownRows } : undefined,
      ...results.map((result) => result.summary && `${result.profile_id}: ${result.summary}`),
      ...notes.map((note) => ({ note })),
      file
        ? `Exported to ${file}`
        : rows.length > 0
          ? {
              note: `${shownRows.length} of ${row_count} rows and ${indexes.length} of ${columns.length} columns are shown. --json or --export csv has all.`,
            }
          : undefined,
    ];
  }),
};
