import { existsSync, linkSync, renameSync, rmSync, statSync } from "node:fs";
import type { DatabaseSync } from "node:sqlite";
import * as v from "valibot";
import {
  BACKGROUND_CALL,
  Failure,
  logIgnoredError,
  readFormatVersion,
  SqliteDatabase,
  type SqlParameters,
  sleep,
  TIMEOUTS,
} from "../../src/util/index.ts";
import { importLegacyLists } from "./legacy-import.ts";

const FORMAT_VERSION = 1;
const SCHEMA = `BEGIN;
  CREATE TABLE quarantine (
    profile_id TEXT PRIMARY KEY, name TEXT NOT NULL, issue_group TEXT NOT NULL, reason TEXT NOT NULL, since TEXT NOT NULL, moved_to TEXT);
  PRAGMA user_version = ${FORMAT_VERSION};
  COMMIT`;

export const IssueGroup = v.picklist([
  "Issue-Proxy",
  "Issue-Facebook-Checkpoint",
  "Issue-Facebook-Login",
  "Issue-Unknown",
]);

const QuarantineEntry = v.object({
  profile_id: v.string(),
  name: v.string(),
  issue_group: IssueGroup,
  reason: v.string(),
  since: v.string(),
  moved_to: v.nullable(v.string()),
});
export type QuarantineEntry = v.InferOutput<typeof QuarantineEntry>;

function prepareConnection(connection: DatabaseSync, legacyPaths: string[]): void {
  if (readFormatVersion(connection, FORMAT_VERSION) === 0) throw new Error("the file was emptied or replaced");
  connection.exec("PRAGMA synchronous = FULL");
  importLegacyLists(connection, legacyPaths);
}

/** The file appears with its schema or not at all, so an empty one is always damage. */
function createDatabaseFile(path: string): void {
  const temporary = new SqliteDatabase(`${path}.${crypto.randomUUID()}`, () => {}, 0);
  try {
    temporary.exec(SCHEMA);
    temporary.close();
    try {
      // Unlike a rename, a link does not replace the file of another process.
      linkSync(temporary.path, path);
    } catch (error) {
      logIgnoredError("link quarantine list", error);
      // FAT has no hard links.
      if (!existsSync(path)) renameSync(temporary.path, path);
    }
  } finally {
    temporary.close();
    rmSync(temporary.path, { force: true });
  }
}

/** The quarantine list. Reads are not cached, so processes that share the file stay consistent. */
export class QuarantineStore {
  private readonly database: SqliteDatabase;
  private inode: bigint | undefined;
  /** The first and last of the consecutive queries that found the file locked. */
  private lock: { firstSeenAt: number; lastSeenAt: number } | undefined;

  /** The rows of the lists at `legacyPaths` are imported whenever the file is opened. */
  constructor(
    readonly path: string,
    legacyPaths: string[] = [],
  ) {
    // SQLite's own busy timeout would block the event loop.
    this.database = new SqliteDatabase(path, (connection) => prepareConnection(connection, legacyPaths), 0);
  }

  listEntries(): Promise<QuarantineEntry[]> {
    return this.queryEntries("SELECT * FROM quarantine ORDER BY since, profile_id");
  }

  async findEntry(id: string): Promise<QuarantineEntry | undefined> {
    return (await this.queryEntries("SELECT * FROM quarantine WHERE profile_id = :id", { id }))[0];
  }

  /** The entry is durable when this resolves. An existing entry is not overwritten. */
  async addEntry({ profile_id, name, issue_group, reason }: Omit<QuarantineEntry, "since" | "moved_to">) {
    const sql = "INSERT OR IGNORE INTO quarantine VALUES (:profile_id, :name, :issue_group, :reason, :since, NULL)";
    await this.queryEntries(sql, { profile_id, name, issue_group, reason, since: new Date().toISOString() });
  }

  async markMoved(id: string, groupName: string): Promise<void> {
    await this.queryEntries("UPDATE quarantine SET moved_to = :groupName WHERE profile_id = :id", { id, groupName });
  }

  /** Releases the profiles in one transaction, and returns the entries that existed. */
  removeEntries(ids: string[]): Promise<QuarantineEntry[]> {
    const sql = "DELETE FROM quarantine WHERE profile_id IN (SELECT value FROM json_each(:ids)) RETURNING *";
    return this.queryEntries(sql, { ids: JSON.stringify(ids) });
  }

  close(): void {
    this.database.close();
  }

  private async queryEntries(sql: string, parameters?: SqlParameters): Promise<QuarantineEntry[]> {
    for (;;) {
      try {
        this.ensureCurrentFile();
        const entries = v.parse(v.array(QuarantineEntry), this.database.query(sql, parameters));
        this.lock = undefined;
        return entries;
      } catch (cause) {
        this.close();
        const reason = cause instanceof Error ? cause.message : String(cause);
        const isLocked = /is locked/.test(reason);
        if (!isLocked || this.recordLockDuration() >= TIMEOUTS.effectMs) {
          const message = `The quarantine list ${this.path} cannot be used, so no profile may run: ${reason}.`;
          const hint = isLocked
            ? "Close the program that has the file open, then try again."
            : "Restore the file from a backup, or repair its directory. Removing the file releases every profile.";
          throw new Failure("unreachable", message, { hint, cause });
        }
      }
      await sleep(TIMEOUTS.frameMs * Math.random(), BACKGROUND_CALL);
    }
  }

  /** All queries share one retry period, so that a task on many profiles does not wait once for each. */
  private recordLockDuration(): number {
    const now = performance.now();
    const previous = this.lock && now - this.lock.lastSeenAt < TIMEOUTS.busyMs ? this.lock : undefined;
    this.lock = { firstSeenAt: previous?.firstSeenAt ?? now, lastSeenAt: now };
    return now - this.lock.firstSeenAt;
  }

  /** An open connection would keep reading a file that was removed or replaced. */
  private ensureCurrentFile(): void {
    if (!existsSync(this.path)) {
      this.close();
      createDatabaseFile(this.path);
    }
    const { ino, size } = statSync(this.path, { bigint: true });
    if (ino !== this.inode || size === 0n) this.close();
    this.inode = ino;
  }
}
