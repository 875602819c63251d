import type { DatabaseSync } from "node:sqlite";
import * as v from "valibot";
import {
  isProcessAlive,
  log,
  readFormatVersion,
  SqliteDatabase,
  type SqlParameters,
  TIMEOUTS,
} from "../../src/util/index.ts";
import { TabActivity } from "../browser/index.ts";

const FORMAT_VERSION = 1;
/** A lease says that a bridge is connected to a profile. It lapses with that bridge's process or heartbeat. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS browsers (
    api_port TEXT NOT NULL, profile_id TEXT NOT NULL, started_by TEXT, record TEXT NOT NULL,
    PRIMARY KEY (api_port, profile_id));
  CREATE TABLE IF NOT EXISTS leases (
    lease_id TEXT PRIMARY KEY, profile_id TEXT NOT NULL, bridge_id TEXT NOT NULL, pid INTEGER NOT NULL,
    renewed_at INTEGER NOT NULL, is_closing INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS tab_locks (
    tab_id TEXT NOT NULL, lease_id TEXT NOT NULL REFERENCES leases ON DELETE CASCADE, PRIMARY KEY (tab_id, lease_id));
  CREATE INDEX IF NOT EXISTS tab_locks_by_lease ON tab_locks (lease_id);`;

const BrowserRecord = v.object({
  profileId: v.string(),
  /** It contains an id that Chromium generates at each launch, so it identifies the process. */
  socketUrl: v.string(),
  /** Absent if the user opened the browser. */
  startedBy: v.optional(v.picklist(["task", "tool"])),
  idleSince: v.number(),
  /** The last task is resumable, or was stopped by a guard. */
  needsAttention: v.optional(v.boolean()),
  isUsedByPerson: v.optional(v.boolean()),
  /** The tabs that the launch or a bridge opened, by target id, as they were when a task last ended. */
  tabs: v.record(v.string(), v.partial(TabActivity)),
});
export type BrowserRecord = v.InferOutput<typeof BrowserRecord>;
const StoredRecord = v.pipe(v.string(), v.parseJson(), BrowserRecord);

type Row = Record<string, unknown>;

const isLive = ({ pid, renewed_at }: Row) =>
  Date.now() - Number(renewed_at) < TIMEOUTS.externalJobMs && isProcessAlive(Number(pid));

function prepareConnection(connection: DatabaseSync): void {
  const version = readFormatVersion(connection, FORMAT_VERSION);
  connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
  if (version === 0) connection.exec(`BEGIN IMMEDIATE; ${SCHEMA} PRAGMA user_version = ${FORMAT_VERSION}; COMMIT`);
}

/**
 * What the bridges of one home directory know about the open browsers: who started each, and who is using it. If the
 * file cannot be used, the bridge continues with its own records. CDP cannot replace this, because GemLogin itself is
 * attached to every tab.
 */
export class BrowserRegistry {
  /** The last error of the file, until a query succeeds. */
  error: string | undefined;
  private readonly database: SqliteDatabase;
  private readonly bridgeId = crypto.randomUUID();
  /** The records that could not be written. */
  private readonly unsavedRecords = new Map<string, BrowserRecord>();
  private readonly apiPort: string;
  private heartbeatTimer: ReturnType<typeof setInterval> | undefined;
  private retryAt = 0;

  constructor(
    readonly path: string,
    apiUrl: string,
  ) {
    this.database = new SqliteDatabase(path, prepareConnection, TIMEOUTS.eventMs);
    this.apiPort = new URL(apiUrl).port;
  }

  findRecord(profileId: string): BrowserRecord | undefined {
    return this.unsavedRecords.get(profileId) ?? this.selectRecords("profile_id = :profileId", { profileId })[0];
  }

  listRecords(startedBy?: BrowserRecord["startedBy"]): BrowserRecord[] {
    const stored = startedBy ? this.selectRecords("started_by = :startedBy", { startedBy }) : this.selectRecords("1");
    const unsaved = this.unsavedRecords.values().filter((record) => !startedBy || record.startedBy === startedBy);
    return [...stored.filter(({ profileId }) => !this.unsavedRecords.has(profileId)), ...unsaved];
  }

  saveRecord(record: BrowserRecord): void {
    const { profileId, startedBy = null } = record;
    const row = { apiPort: this.apiPort, profileId, startedBy, record: JSON.stringify(record) };
    const isSaved = this.query("REPLACE INTO browsers VALUES (:apiPort, :profileId, :startedBy, :record)", row);
    if (isSaved) this.unsavedRecords.delete(profileId);
    else this.unsavedRecords.set(profileId, record);
  }

  /** Leaves the record of a later launch of the profile. */
  removeRecord({ profileId, socketUrl }: BrowserRecord): void {
    if (this.unsavedRecords.get(profileId)?.socketUrl === socketUrl) this.unsavedRecords.delete(profileId);
    const sql = "DELETE FROM browsers WHERE profile_id = :profileId AND record ->> 'socketUrl' = :socketUrl";
    this.query(sql, { profileId, socketUrl });
  }

  /** Returns the lease's id, or undefined while another bridge is closing the profile. */
  acquireLease(profileId: string): string | undefined {
    const leaseId = crypto.randomUUID();
    this.heartbeatTimer ??= setInterval(() => this.renewLeases(), TIMEOUTS.requestMs).unref();
    const isClosing = this.runTransaction(() => {
      if (this.listOtherLeases().some((lease) => lease.profile_id === profileId && lease.is_closing)) return true;
      const row = { leaseId, profileId, bridgeId: this.bridgeId, pid: process.pid, now: Date.now() };
      this.database.query("INSERT INTO leases VALUES (:leaseId, :profileId, :bridgeId, :pid, :now, 0)", row);
      return false;
    });
    return isClosing ? undefined : leaseId;
  }

  releaseLease(leaseId: string): void {
    this.query("DELETE FROM leases WHERE lease_id = :leaseId", { leaseId });
  }

  /** Makes other bridges wait for the lease's release. Returns false if one of them is using the profile. */
  markClosing(leaseId: string, profileId: string): boolean {
    const isInUse = this.runTransaction(() => {
      if (this.listOtherLeases().some((lease) => lease.profile_id === profileId)) return true;
      this.database.query("UPDATE leases SET is_closing = 1 WHERE lease_id = :leaseId", { leaseId });
      return false;
    });
    return !isInUse;
  }

  unmarkClosing(leaseId: string): void {
    this.query("UPDATE leases SET is_closing = 0 WHERE lease_id = :leaseId", { leaseId });
  }

  listProfilesInOtherBridges(): Set<string> {
    return new Set(this.useDatabase(() => this.listOtherLeases())?.map(({ profile_id }) => String(profile_id)));
  }

  /** Returns false if another bridge has the tab or, with `isExclusive`, if any other lease has. */
  lockTab(leaseId: string, tabId: string, isExclusive: boolean): boolean {
    const isTaken = this.runTransaction(() => {
      const sql = "SELECT * FROM tab_locks JOIN leases USING (lease_id) WHERE tab_id = :tabId AND lease_id != :leaseId";
      const holders = this.database.query(sql, { tabId, leaseId });
      if (holders.some((lease) => (isExclusive || lease.bridge_id !== this.bridgeId) && isLive(lease))) return true;
      const insert = "REPLACE INTO tab_locks SELECT :tabId, lease_id FROM leases WHERE lease_id = :leaseId";
      this.database.query(insert, { tabId, leaseId });
      return false;
    });
    return !isTaken;
  }

  unlockTab(leaseId: string, tabId: string): void {
    this.query("DELETE FROM tab_locks WHERE tab_id = :tabId AND lease_id = :leaseId", { tabId, leaseId });
  }

  close(): void {
    const { bridgeId } = this;
    if (this.heartbeatTimer) this.query("DELETE FROM leases WHERE bridge_id = :bridgeId", { bridgeId });
    clearInterval(this.heartbeatTimer);
    this.retryAt = Infinity;
    this.database.close();
  }

  private selectRecords(where: string, parameters: SqlParameters = {}): BrowserRecord[] {
    const sql = `SELECT record FROM browsers WHERE api_port = :apiPort AND ${where}`;
    return (this.query(sql, { ...parameters, apiPort: this.apiPort }) ?? []).flatMap(({ record }) => {
      const parsed = v.safeParse(StoredRecord, record);
      return parsed.success ? parsed.output : [];
    });
  }

  /** Deletes the leases of processes that have exited. */
  private listOtherLeases(): Row[] {
    const leases = this.database.query("SELECT * FROM leases WHERE bridge_id != :bridgeId", {
      bridgeId: this.bridgeId,
    });
    for (const pid of new Set(leases.map((lease) => Number(lease.pid))))
      if (!isProcessAlive(pid)) this.database.query("DELETE FROM leases WHERE pid = :pid", { pid });
    return leases.filter(isLive);
  }

  private renewLeases(): void {
    const parameters = { now: Date.now(), bridgeId: this.bridgeId };
    this.query("UPDATE leases SET renewed_at = :now WHERE bridge_id = :bridgeId", parameters);
  }

  private query(sql: string, parameters: SqlParameters): Row[] | undefined {
    return this.useDatabase(() => this.database.query(sql, parameters));
  }

  private runTransaction<T>(operation: () => T): T | undefined {
    return this.useDatabase(() => this.database.runTransaction(operation));
  }

  /** Returns undefined on an error. */
  private useDatabase<T>(operation: () => T): T | undefined {
    if (performance.now() < this.retryAt) return undefined;
    const startedAt = performance.now();
    try {
      const result = operation();
      this.error = undefined;
      return result;
    } catch (error) {
      this.database.close();
      if (!this.error) log.warn("gemlogin.registry_unusable", { path: this.path, error });
      this.error = error instanceof Error ? error.message : String(error);
      // A locked file blocks the event loop for the busy timeout at each attempt.
      if (performance.now() - startedAt > TIMEOUTS.recheckMs) this.retryAt = performance.now() + TIMEOUTS.requestMs;
      return undefined;
    }
  }
}
