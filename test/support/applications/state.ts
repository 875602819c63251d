/** Stored state is a flat map from a key (a path, a row) to its serialized value. */
import { Database } from "bun:sqlite";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** Skips a file that is deleted between listing and reading. */
export function readFiles(directory, pattern = "**") {
  const entries = [...new Bun.Glob(pattern).scanSync(directory)].flatMap((path) => {
    try {
      return [[path, readFileSync(join(directory, path), "utf8")]];
    } catch (error) {
      if (error.code === "ENOENT") return [];
      throw error;
    }
  });
  return Object.fromEntries(entries);
}

/** `excluded` is tested against each table's name and each `table.column`. */
export function readTables(path, excluded = /^$/) {
  using database = new Database(path, { readonly: true });
  database.run("PRAGMA busy_timeout = 10000");
  const state = {};
  for (const [table] of database.query("SELECT name FROM sqlite_master WHERE type = 'table'").values()) {
    if (table.startsWith("sqlite_") || excluded.test(table)) continue;
    const keyColumns = database.query("SELECT name FROM pragma_table_info(?) WHERE pk > 0").values(table).flat();
    for (const [index, row] of database.query(`SELECT * FROM "${table}"`).all().entries()) {
      const columns = Object.entries(row).filter(([column]) => !excluded.test(`${table}.${column}`));
      const key = keyColumns.map((column) => Buffer.from(row[column]?.buffer ? row[column] : `${row[column]}`)).join();
      state[`${table}/${key || index}`] = JSON.stringify(Object.fromEntries(columns));
    }
  }
  return state;
}

/** Returns the keys that were added, removed or changed. */
export const diffStates = (before, after) =>
  Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
