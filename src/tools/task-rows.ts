import type { Cell, PluginHost, StoredRow, TaskRecord } from "../runtime/index.ts";
import { fitPageOfItems, getRemainingBytes } from "../util/index.ts";
import { encodeCursor } from "./cursor.ts";

export const ROWS_FORMAT = "rows";
/** Bounds the rows that are read for one reply. */
const MIN_ROW_BYTES = 20;
const CURSOR_BYTES = 200;

export const padCells = ({ columns }: TaskRecord, { cells }: StoredRow): Cell[] =>
  columns.map((_, index) => cells[index] ?? null);

/**
 * The stored rows of a task or of one result, from `offset`, in about `bytes`. `jev_tasks` takes the cursor. A first
 * row that exceeds `bytes` is returned whole, so the reply needs `getUntruncatedLimit`.
 */
export function formatRowPage({ taskStore }: PluginHost, id: string, bytes: number, offset = 0) {
  const task = taskStore.getTask(id);
  const resultIndex = id === task.task_id ? undefined : taskStore.listResultsById(task, id)[0]?.index;
  const limit = Math.ceil(bytes / MIN_ROW_BYTES);
  const stored = taskStore.listRows(task.task_id, { resultIndex, offset, limit: limit + 1 });
  const candidates = stored.slice(0, limit).map((row) => padCells(task, row));
  const rows = fitPageOfItems(candidates, getRemainingBytes(bytes, task.columns, CURSOR_BYTES));
  const itemOffset = offset + rows.length;
  const continuation = rows.length < stored.length && {
    left_out: { rows: resultIndex === undefined ? task.row_count - itemOffset : true },
    cursor: encodeCursor({ format: ROWS_FORMAT, textOffset: 0, itemOffset, query: id }),
  };
  return { columns: task.columns, rows, ...continuation };
}
