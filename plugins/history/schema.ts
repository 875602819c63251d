import type { DatabaseSync } from "node:sqlite";
import { readFormatVersion } from "../../src/util/index.ts";

const FORMAT_VERSION = 1;

/**
 * A `record` is the JSON of a `TaskRecord`, `ResultRecord` or `EvidenceRecord`. The other columns serve the filters.
 * `bridge_id`, `pid` and `updated_at` tell a running task from one whose bridge was killed.
 */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS tasks (
    id INTEGER PRIMARY KEY, task_id TEXT NOT NULL UNIQUE, sort_key TEXT NOT NULL, status TEXT NOT NULL,
    bridge_id TEXT NOT NULL, pid INTEGER NOT NULL, updated_at INTEGER NOT NULL, search_text TEXT NOT NULL,
    record TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS tasks_by_sort_key ON tasks (sort_key);
  CREATE INDEX IF NOT EXISTS tasks_by_status ON tasks (status, updated_at);
  CREATE TABLE IF NOT EXISTS results (
    task INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE, result_index INTEGER NOT NULL, task_id TEXT NOT NULL,
    status TEXT NOT NULL, label TEXT, target_id TEXT, name TEXT, search_text TEXT NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (task, result_index));
  CREATE INDEX IF NOT EXISTS results_by_task_id ON results (task_id);
  CREATE INDEX IF NOT EXISTS results_by_filter ON results (task, status, label, target_id, name);
  CREATE TABLE IF NOT EXISTS evidence (
    task INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE, result_index INTEGER NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (task, result_index));
  CREATE TABLE IF NOT EXISTS task_rows (
    id INTEGER PRIMARY KEY, task INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE, result_index INTEGER NOT NULL,
    cells TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS rows_by_task ON task_rows (task);`;

/** In WAL mode a commit survives a killed process without an fsync, and readers do not block other bridges. */
export function prepareDatabase(database: DatabaseSync): void {
  const version = readFormatVersion(database, FORMAT_VERSION);
  if (version === 0) database.exec("PRAGMA auto_vacuum = INCREMENTAL");
  database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 4000000`);
  if (version === 0) database.exec(`BEGIN IMMEDIATE; ${SCHEMA} PRAGMA user_version = ${FORMAT_VERSION}; COMMIT`);
}
