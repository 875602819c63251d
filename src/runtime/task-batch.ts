import type { Reply } from "../core/index.ts";
import { truncateText } from "../text/index.ts";
import { type CallContext, Failure, raceAbort } from "../util/index.ts";
import { createId } from "./ids.ts";
import type { Secrets } from "./secrets.ts";
import type { Task } from "./task.ts";
import {
  type Cell,
  formatTraceEntry,
  markResultInterrupted,
  markTaskInterrupted,
  type ResultUpdate,
  type TaskRecord,
} from "./task-record.ts";
import type { LayeredTaskStore } from "./task-store.ts";

export interface BatchSpec {
  tool: string;
  objective: string;
  /** One task for each target. If it rejects before the call has replied, the call fails and nothing is stored. */
  createTasks(call: CallContext): Task[] | Promise<Task[]>;
  formatReply(view: BatchView, call: CallContext): Promise<Reply>;
}

/** What one reply covers: a whole batch, or the one task whose id the caller passed. */
export interface BatchView {
  id: string;
  batch: TaskBatch;
  /** Empty while `createTasks` is pending, or if it failed. */
  tasks: Task[];
}

export function countStatuses(tasks: Task[]): Pick<TaskRecord, "status" | "counts"> {
  const counts: Record<string, number> = {};
  for (const { status, isQueued } of tasks) {
    const key = isQueued && tasks.length > 1 ? "queued" : status;
    counts[key] = (counts[key] ?? 0) + 1;
  }
  const [status = "running", otherStatus] = new Set(tasks.map((task) => task.status));
  return { status: counts.running || counts.queued ? "running" : otherStatus ? "mixed" : status, counts };
}

export function createResultUpdate(task: Task, index: number): ResultUpdate {
  const { spec, outcome, page, usage } = task;
  const result = {
    task_id: task.id,
    index,
    label: spec.label,
    target_id: spec.scope.target || undefined,
    name: spec.name,
    status: outcome.status,
    summary: outcome.summary,
    queued: task.isQueued || undefined,
    code: outcome.failure?.code,
    kind: outcome.blocker?.kind ?? outcome.failure?.details.kind?.toString(),
    unhandled: task.plan?.unhandled.length ? task.plan.unhandled : undefined,
    url: page && truncateText(page.url, 2000),
    title: page && truncateText(page.title, 300),
    answer: task.answer,
    output: { ...outcome.statusDetails, ...task.output },
    steps: task.steps.map(formatTraceEntry),
    elapsed_ms: task.elapsedMs,
    cost_usd: usage.costUsd || undefined,
  };
  // Evidence comes from observations, which the session has already redacted.
  return { ...(task.session?.redact(result) ?? result), evidence: task.evidence.toRecord() };
}

/** The tasks of one tool call. It writes their record whenever one of them changes status. */
export class TaskBatch {
  readonly id = createId("t");
  tasks: Task[] = [];
  /** Why `createTasks` failed. */
  failure: Failure | undefined;
  /** Resolves when the tasks are running, or `createTasks` has failed. Never rejects. */
  readonly started: Promise<void>;
  private readonly startedAt = new Date().toISOString();
  private readonly controller = new AbortController();
  private readonly columnIndexes = new Map<string, number>();
  private objective: string;
  private rowCount = 0;
  private state: "unsaved" | "saved" | "interrupted" = "unsaved";

  constructor(
    readonly spec: BatchSpec,
    private readonly store: LayeredTaskStore,
    private readonly secrets: Secrets,
    call: CallContext,
  ) {
    this.objective = secrets.redact(spec.objective);
    const batchCall = { ...call, signal: this.controller.signal };
    this.started = raceAbort(Promise.try(spec.createTasks, batchCall), batchCall).then(
      (tasks) => this.runTasks(tasks),
      (error) => {
        this.failure = Failure.from(error);
        if (this.state === "saved") this.saveResults([]);
      },
    );
  }

  get isRunning(): boolean {
    return this.tasks.length === 0 ? !this.failure : this.tasks.some(({ status }) => status === "running");
  }

  cancelStart(): void {
    this.controller.abort();
  }

  /** Stores the task before it has results, so that an id that was returned can always be read. */
  ensureSaved(): void {
    if (this.state === "unsaved") this.saveResults([]);
  }

  /** At shutdown: stores what the running tasks have so far, and stops them. */
  interrupt(): void {
    if (!this.isRunning) return;
    const running = [...this.tasks.entries()].filter(([, { status }]) => status === "running");
    const results = running.map(([index, task]) => markResultInterrupted(createResultUpdate(task, index)));
    if (this.state === "saved")
      this.store.saveUpdate({ task: markTaskInterrupted(this.createRecord()), results: this.secrets.redact(results) });
    this.state = "interrupted";
    this.cancelStart();
    for (const [, task] of running) task.cancel();
  }

  private runTasks(tasks: Task[]): void {
    this.tasks = tasks;
    for (const task of tasks) task.run(undefined, tasks.length === 1 ? this.id : task.id);
    this.saveResults(tasks.map(createResultUpdate));
    for (const [index, task] of tasks.entries()) {
      task.onChange = () => {
        this.objective = task.session?.redact(this.objective) ?? this.objective;
        this.saveResults([createResultUpdate(task, index)]);
      };
      task.onRows = (columns, rows) => this.saveRows(task, index, columns, rows);
    }
  }

  private saveResults(results: ResultUpdate[]): void {
    if (this.state === "interrupted") return;
    const update = { task: this.createRecord(), results: this.secrets.redact(results) };
    if (this.state === "unsaved") this.store.addTask(update);
    else this.store.saveUpdate(update);
    this.state = "saved";
  }

  private saveRows({ spec, session }: Task, resultIndex: number, columns: string[], rows: Cell[][]): void {
    if (this.state === "interrupted") return;
    const redact = <T>(value: T) => this.secrets.redact(session?.redact(value) ?? value);
    const labelColumns = this.tasks.length > 1 && spec.labelField ? [spec.labelField] : [];
    const names = [...labelColumns];
    for (const column of redact(columns)) {
      let name = column;
      for (let suffix = 2; names.includes(name); suffix++) name = `${column} ${suffix}`;
      names.push(name);
    }
    const indexes = names.map((name) => this.columnIndexes.getOrInsert(name, this.columnIndexes.size));
    const storedRows = rows.map((row) => {
      const values = [...labelColumns.map(() => spec.label ?? null), ...redact(row)];
      const cells = new Array<Cell>(this.columnIndexes.size).fill(null);
      for (const [position, index] of indexes.entries()) cells[index] = values[position] ?? null;
      return { resultIndex, cells };
    });
    this.rowCount += rows.length;
    this.store.saveUpdate({ task: this.createRecord(), rows: storedRows });
  }

  private createRecord(): TaskRecord {
    const { tasks, failure } = this;
    const { status, counts } = countStatuses(tasks);
    const failures = [failure, ...tasks.map(({ outcome }) => outcome.failure)];
    return {
      task_id: this.id,
      tool: this.spec.tool,
      objective: this.objective,
      started_at: this.startedAt,
      ended_at: this.isRunning ? undefined : new Date().toISOString(),
      status: failure ? "failed" : status,
      counts,
      cancelled_count: failures.filter((entry) => entry?.code === "cancelled").length || undefined,
      error: failure && this.secrets.redact(failure.message),
      target_field: tasks[0]?.spec.labelField,
      columns: [...this.columnIndexes.keys()],
      row_count: this.rowCount,
    };
  }
}
