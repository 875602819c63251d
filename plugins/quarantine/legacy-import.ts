import type { DatabaseSync } from "node:sqlite";
import { readFormatVersion } from "../../src/util/index.ts";

const LEGACY_FORMAT_VERSION = 1;
const COLUMNS = "profile_id, name, issue_group, reason, since, moved_to";
const PARAMETERS = COLUMNS.replace(/\w+/g, ":$&");

function readLegacyRows(path: string) {
  try {
    // Opened for writing, so that SQLite can roll back the journal of a process that was killed.
    using database = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(path);
    const version = readFormatVersion(database, LEGACY_FORMAT_VERSION);
    return version === 0 ? [] : database.prepare(`SELECT ${COLUMNS} FROM quarantine`).all();
  } catch (cause) {
    throw new Error(`the earlier list ${path} cannot be imported (${cause instanceof Error ? cause.message : cause})`, {
      cause,
    });
  }
}

/**
 * Adds the rows of the lists at `paths`. The table `imported` keeps every row once, so a released profile stays
 * released, while a row that an older bridge adds later is still imported. A profile in two lists keeps its earliest row.
 */
export function importLegacyLists(database: DatabaseSync, paths: string[]): void {
  const rows = paths.flatMap(readLegacyRows);
  if (rows.length === 0) return;
  rows.sort((left, right) => String(left.since).localeCompare(String(right.since)));
  database.exec(`BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS imported (${COLUMNS}, PRIMARY KEY (profile_id, since, reason))`);
  const recordRow = database.prepare(`INSERT OR IGNORE INTO imported VALUES (${PARAMETERS})`);
  const addRow = database.prepare(`INSERT OR IGNORE INTO quarantine VALUES (${PARAMETERS})`);
  for (const row of rows) if (recordRow.run(row).changes) addRow.run(row);
  database.exec("COMMIT");
}
