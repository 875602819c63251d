import {
  EMPTY_EVIDENCE,
  type EvidenceRecord,
  getSearchText,
  getSortKey,
  markResultInterrupted,
  markTaskInterrupted,
  type ResultRecord,
  type StoredRow,
  type TaskFilter,
  type TaskRecord,
  type TaskStore,
  type TaskUpdate,
} from "../../src/runtime/index.ts";
import { foldText } from "../../src/text/index.ts";
import { isProcessAlive, logIgnoredError, type SqlParameters, TIMEOUTS } from "../../src/util/index.ts";
import type { HistoryDatabase } from "./database.ts";
import { deleteOldTasks, type Retention } from "./retention.ts";

const TASK_KEY = "(SELECT id FROM tasks WHERE task_id = :taskId)";
const IS_LIVE = "tasks.task_id IN (SELECT value FROM json_each(:live))";
const RESULTS_OF_TASK = "SELECT 1 FROM results WHERE task = tasks.id";
/** The stored status of a killed bridge's task stays `running`, so these two depend on `:live`. */
const CONDITIONS_BY_STATUS: Record<string, string> = {
  running: IS_LIVE,
  interrupted: `tasks.status IN ('running', 'interrupted') AND NOT ${IS_LIVE}`,
};
/** An answer can be long, and every search scans this text. */
const MAX_SEARCH_CHARS = 1500;

/** The records were written by `saveUpdate` in this format version. */
const parseColumn = <T>(value: unknown): T => JSON.parse(String(value));

export class SqliteTaskStore implements TaskStore {
  private readonly bridgeId = crypto.randomUUID();
  private readonly runningIds = new Set<string>();
  private heartbeatTimer: ReturnType<typeof setInterval> | undefined;
  private prunedAt = -Infinity;

  constructor(
    private readonly database: HistoryDatabase,
    private readonly retention: Retention,
  ) {}

  saveUpdate({ task, results = [], rows = [] }: TaskUpdate): void {
    const { database } = this;
    if (task.status === "running") this.runningIds.add(task.task_id);
    else this.runningIds.delete(task.task_id);
    this.heartbeatTimer ??= setInterval(() => this.renewHeartbeat(), TIMEOUTS.requestMs).unref();
    database.use(() =>
      database.runTransaction(() => {
        const key = this.saveTask(task);
        for (const { evidence, ...result } of results) this.saveResult(key, result, evidence);
        for (const { resultIndex, cells } of rows) {
          const row = { key, resultIndex, cells: JSON.stringify(cells) };
          database.query("INSERT INTO task_rows VALUES (NULL, :key, :resultIndex, :cells)", row);
        }
      }),
    );
    if (task.status !== "running") this.applyRetention();
  }

  listTasks({ target, status, query, before, limit }: TaskFilter): TaskRecord[] {
    const conditions = [
      before && "sort_key < :before",
      target && `EXISTS (${RESULTS_OF_TASK} AND :target IN (label, target_id, name))`,
      query && `(instr(tasks.search_text, :query) OR EXISTS (${RESULTS_OF_TASK} AND instr(search_text, :query)))`,
      status &&
        (Object.hasOwn(CONDITIONS_BY_STATUS, status)
          ? CONDITIONS_BY_STATUS[status]
          : `(tasks.status = :status OR EXISTS (${RESULTS_OF_TASK} AND status = :status))`),
    ];
    const where = conditions.filter(Boolean).join(" AND ") || "1";
    return this.selectTasks(`${where} ORDER BY sort_key DESC LIMIT :limit`, { target, status, query, before, limit });
  }

  findTask(id: string): TaskRecord | undefined {
    return this.selectTasks("task_id = :id OR id = (SELECT task FROM results WHERE task_id = :id)", { id })[0];
  }

  listResults(taskId: string): ResultRecord[] {
    const sql = `SELECT record FROM results WHERE task = ${TASK_KEY} ORDER BY result_index`;
    return this.database.use(() => {
      const isLive = this.listLiveIds().includes(taskId);
      const results = this.database.query(sql, { taskId }).map(({ record }) => parseColumn<ResultRecord>(record));
      return isLive ? results : results.map(markResultInterrupted);
    });
  }

  getEvidence(taskId: string, resultIndex: number): EvidenceRecord {
    const sql = `SELECT record FROM evidence WHERE task = ${TASK_KEY} AND result_index = :resultIndex`;
    return this.database.use(() => {
      const [row] = this.database.query(sql, { taskId, resultIndex });
      return row ? parseColumn(row.record) : EMPTY_EVIDENCE;
    });
  }

  listRows(taskId: string, { resultIndex, offset, limit }: { resultIndex?: number; offset: number; limit: number }) {
    const sql = `SELECT result_index, cells FROM task_rows WHERE task = ${TASK_KEY}
      AND (:resultIndex IS NULL OR result_index = :resultIndex) ORDER BY id LIMIT :limit OFFSET :offset`;
    return this.database.use(() =>
      this.database
        .query(sql, { taskId, resultIndex: resultIndex ?? null, offset, limit })
        .map((row): StoredRow => ({ resultIndex: Number(row.result_index), cells: parseColumn(row.cells) })),
    );
  }

  close(): void {
    clearInterval(this.heartbeatTimer);
    this.database.close();
  }

  private saveTask(task: TaskRecord): number {
    const [row] = this.database.query(
      `INSERT INTO tasks VALUES (NULL, :taskId, :sortKey, :status, :bridgeId, :pid, :now, :searchText, :record)
        ON CONFLICT (task_id) DO UPDATE SET status = :status, updated_at = :now, search_text = :searchText, record = :record
        RETURNING id`,
      {
        taskId: task.task_id,
        sortKey: getSortKey(task),
        status: task.status,
        bridgeId: this.bridgeId,
        pid: process.pid,
        now: Date.now(),
        searchText: foldText(task.objective),
        record: JSON.stringify(task),
      },
    );
    return Number(row?.id);
  }

  private saveResult(key: number, result: ResultRecord, evidence: EvidenceRecord): void {
    const { index, task_id, status, label = null, target_id = null, name = null } = result;
    const searchText = foldText(getSearchText(result).slice(0, MAX_SEARCH_CHARS).toWellFormed());
    this.database.query(
      "REPLACE INTO results VALUES (:key, :index, :task_id, :status, :label, :target_id, :name, :searchText, :record)",
      { key, index, task_id, status, label, target_id, name, searchText, record: JSON.stringify(result) },
    );
    if (evidence.pages.length > 0)
      this.database.query("REPLACE INTO evidence VALUES (:key, :index, :record)", {
        key,
        index,
        record: JSON.stringify(evidence),
      });
  }

  private selectTasks(where: string, values: Partial<SqlParameters>): TaskRecord[] {
    if (performance.now() - this.prunedAt > TIMEOUTS.externalJobMs) this.applyRetention();
    return this.database.use(() => {
      const liveIds = this.listLiveIds();
      // SQLite rejects a parameter that the statement does not name.
      const parameters: SqlParameters = {};
      for (const [name, value = null] of Object.entries({ ...values, live: JSON.stringify(liveIds) }))
        if (where.includes(`:${name}`)) parameters[name] = value;
      return this.database.query(`SELECT record FROM tasks WHERE ${where}`, parameters).map(({ record }) => {
        const task = parseColumn<TaskRecord>(record);
        return task.status === "running" && !liveIds.includes(task.task_id) ? markTaskInterrupted(task) : task;
      });
    });
  }

  /** The running tasks whose bridge is alive. A process id can be reused, so a recent heartbeat is required too. */
  private listLiveIds(): string[] {
    const sql =
      "SELECT task_id, pid FROM tasks WHERE status = 'running' AND updated_at > :since AND bridge_id != :bridgeId";
    const others = this.database.query(sql, { since: Date.now() - TIMEOUTS.externalJobMs, bridgeId: this.bridgeId });
    return [
      ...this.runningIds,
      ...others.flatMap(({ task_id, pid }) => (isProcessAlive(Number(pid)) ? String(task_id) : [])),
    ];
  }

  private renewHeartbeat(): void {
    if (this.runningIds.size === 0) return;
    const sql = "UPDATE tasks SET updated_at = :now WHERE status = 'running' AND bridge_id = :bridgeId";
    this.runMaintenance("renew task heartbeat", () =>
      this.database.query(sql, { now: Date.now(), bridgeId: this.bridgeId }),
    );
  }

  private applyRetention(): void {
    this.prunedAt = performance.now();
    this.runMaintenance("delete old tasks", () => deleteOldTasks(this.database, this.retention, this.listLiveIds()));
  }

  /** The next read or write reports a lasting error. */
  private runMaintenance(purpose: string, operation: () => unknown): void {
    try {
      this.database.use(operation);
    } catch (error) {
      logIgnoredError(purpose, error);
    }
  }
}
