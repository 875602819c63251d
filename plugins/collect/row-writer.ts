import type { Cell, Task } from "../../src/runtime/index.ts";
import type { ListRecord } from "./list-view.ts";

const MAX_SHARED_KEY_SHARE = 0.25;

/** Stores a task's rows, and omits a record that an earlier read already had under the same link or id. */
export class RowWriter {
  /** Null for a key that several records have, such as the link of their author or category. */
  private readonly signaturesByKey = new Map<string, string | null>();
  private sharedKeyCount = 0;

  constructor(
    private readonly task: Task,
    private readonly maxItems: number,
  ) {}

  get remainingCount(): number {
    return this.maxItems - this.task.rowCount;
  }

  isDuplicate({ key = "", signature }: ListRecord): boolean {
    const areKeysUnique = this.sharedKeyCount <= this.task.rowCount * MAX_SHARED_KEY_SHARE;
    return areKeysUnique && this.signaturesByKey.get(key) === signature;
  }

  writeRows(records: ListRecord[], sourceUrl: string): void {
    if (records.length === 0) return;
    for (const { key, signature } of records) {
      if (!key) continue;
      const isShared = this.signaturesByKey.has(key);
      this.sharedKeyCount += Number(isShared);
      this.signaturesByKey.set(key, isShared ? null : signature);
    }
    // Each record lists its columns in the same order, but may lack some.
    const columns: string[] = [];
    for (const { values } of records) {
      let index = 0;
      for (const column of values.keys()) {
        if (!columns.includes(column)) columns.splice(index, 0, column);
        index = columns.indexOf(column) + 1;
      }
    }
    const toRow = ({ values }: ListRecord): Cell[] => [
      ...columns.map((column) => values.get(column) ?? null),
      sourceUrl,
    ];
    this.task.addRows([...columns, "source_url"], records.map(toRow));
  }
}
