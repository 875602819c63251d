import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

/** Where version 0.1.0 kept its home on Windows, relative to the user's profile directory. */
export const SHARED_HOME = "AppData/Roaming/jev-bridge";
export const REDIRECTED_HOME = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/jev-bridge";

export const createLegacyRow = (id, fields = {}) => ({
  profile_id: String(id),
  name: `ร้าน ${id}`,
  issue_group: "Issue-Proxy",
  reason: "The proxy refused the connection.",
  since: "2026-12-01T00:00:00.000Z",
  moved_to: null,
  ...fields,
});

/** Adds `rows` to a quarantine list with the schema of version 0.1.0, and returns its path. */
export function writeLegacyList(directory, rows) {
  mkdirSync(directory, { recursive: true });
  const path = join(directory, "quarantine.sqlite");
  using database = new DatabaseSync(path);
  database.exec(`BEGIN; CREATE TABLE IF NOT EXISTS quarantine (
    profile_id TEXT PRIMARY KEY, name TEXT NOT NULL, issue_group TEXT NOT NULL, reason TEXT NOT NULL, since TEXT NOT NULL, moved_to TEXT);
    PRAGMA user_version = 1`);
  for (const row of rows)
    database.prepare("INSERT INTO quarantine VALUES (?, ?, ?, ?, ?, ?)").run(...Object.values(row));
  database.exec("COMMIT");
  return path;
}
