import type { Cell, PluginHost } from "../../../src/runtime/index.ts";
import { padCells } from "../../../src/tools/index.ts";
import { getPageRange, type PageRange } from "./paging.ts";

const PAGE_SIZE = 100;

export interface RowsView extends PageRange {
  columns: string[];
  items: Cell[][];
}

/** One page of a task's collected rows, or of one result's. Only the task's total is stored. */
export function getRowsView(
  { taskStore }: PluginHost,
  taskId: string,
  { resultIndex, offset }: { resultIndex?: number; offset: number },
): RowsView {
  const task = taskStore.getTask(taskId);
  const range =
    resultIndex === undefined ? getPageRange(task.row_count, offset, PAGE_SIZE) : { offset, pageSize: PAGE_SIZE };
  const rows = taskStore.listRows(task.task_id, { resultIndex, offset: range.offset, limit: PAGE_SIZE + 1 });
  const items = rows.slice(0, PAGE_SIZE).map((row) => padCells(task, row));
  return { ...range, hasNext: rows.length > PAGE_SIZE, columns: task.columns, items };
}
