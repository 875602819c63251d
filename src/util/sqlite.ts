import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";

export type SqlParameters = Record<string, SQLInputValue>;

/** Returns 0 for a database without a schema. Throws if a later release wrote it. */
export function readFormatVersion(connection: DatabaseSync, supportedVersion: number): number {
  const version = Number(connection.prepare("PRAGMA user_version").get()?.user_version);
  if (version > supportedVersion)
    throw new Error(`format ${version} is newer than the supported format ${supportedVersion}`);
  return version;
}

/** A SQLite file that is private to the user. It opens on first use, and again after `close`. */
export class SqliteDatabase {
  private connection: DatabaseSync | undefined;
  private readonly statementsBySql = new Map<string, StatementSync>();

  /** `prepare` runs on each new connection. The event loop is blocked for up to `busyTimeoutMs` by a locked file. */
  constructor(
    readonly path: string,
    private readonly prepare: (connection: DatabaseSync) => void,
    private readonly busyTimeoutMs: number,
  ) {}

  /** After an error the caller must `close`, which rolls the transaction back. */
  runTransaction<T>(operation: () => T): T {
    this.exec("BEGIN IMMEDIATE");
    const result = operation();
    this.exec("COMMIT");
    return result;
  }

  exec(sql: string): void {
    this.getConnection().exec(sql);
  }

  query(sql: string, parameters: SqlParameters = {}) {
    const connection = this.getConnection();
    return this.statementsBySql.getOrInsertComputed(sql, () => connection.prepare(sql)).all(parameters);
  }

  close(): void {
    this.statementsBySql.clear();
    if (this.connection?.isOpen) this.connection.close();
    this.connection = undefined;
  }

  private getConnection(): DatabaseSync {
    if (this.connection) return this.connection;
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    // SQLite would create it readable by other users, and gives its log files the same mode.
    if (!existsSync(this.path)) closeSync(openSync(this.path, "a", 0o600));
    // Loaded on first use, to keep it out of the startup time.
    const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
    this.connection = new DatabaseSync(this.path, { timeout: this.busyTimeoutMs });
    this.prepare(this.connection);
    return this.connection;
  }
}
