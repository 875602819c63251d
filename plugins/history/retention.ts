import type { HistoryDatabase } from "./database.ts";

const DAY_MS = 86_400_000;
const BYTES_PER_MEGABYTE = 1_000_000;

export interface Retention {
  retention_days: number;
  max_megabytes: number;
}

function getUsedBytes(database: HistoryDatabase): number {
  const [{ bytes = 0 } = {}] = database.query(
    "SELECT (page_count - freelist_count) * page_size AS bytes FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
  );
  return Number(bytes);
}

/** Deletes expired tasks, then the oldest ones until the file fits. The newest task and `runningIds` always stay. */
export function deleteOldTasks(database: HistoryDatabase, retention: Retention, runningIds: string[]): void {
  const running = JSON.stringify(runningIds);
  const isFinished = "task_id NOT IN (SELECT value FROM json_each(:running))";
  const maxBytes = retention.max_megabytes * BYTES_PER_MEGABYTE;
  const cutoff = Date.now() - retention.retention_days * DAY_MS;
  const expired = `FROM tasks WHERE sort_key < :started AND updated_at < :cutoff AND ${isFinished}`;
  const parameters = { running, cutoff, started: new Date(cutoff).toISOString() };
  // Checked first, so that a reader takes the write lock only when there is something to delete.
  if (database.query(`SELECT 1 ${expired} LIMIT 1`, parameters).length === 0 && getUsedBytes(database) <= maxBytes)
    return;
  const deleteOldest = `DELETE FROM tasks WHERE id = (SELECT id FROM tasks
    WHERE ${isFinished} AND sort_key < (SELECT max(sort_key) FROM tasks) ORDER BY sort_key LIMIT 1) RETURNING id`;
  database.runTransaction(() => {
    database.query(`DELETE ${expired}`, parameters);
    while (getUsedBytes(database) > maxBytes && database.query(deleteOldest, { running }).length > 0);
  });
  database.exec("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE)");
}
