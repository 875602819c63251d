import type { Guard, Observation, PageError, ResolvedAction, TraceEntry, Usage } from "../core/index.ts";
import {
  addLogFields,
  BACKGROUND_CALL,
  type CallContext,
  Failure,
  finishesWithin,
  ignoreError,
  log,
  Queue,
  TIMEOUTS,
  withDeadline,
} from "../util/index.ts";
import type { AuditLog } from "./audit-log.ts";
import { Evidence } from "./evidence.ts";
import { findRefusal, logVerdict, RefusalFailure } from "./guard-chain.ts";
import { createId } from "./ids.ts";
import type { Plan } from "./plan.ts";
import type { Session } from "./session.ts";
import type { SessionRegistry } from "./session-registry.ts";
import { type LoopDependencies, runTaskLoop } from "./task-loop.ts";
import type { Cell } from "./task-record.ts";
import {
  createFailedOutcome,
  isResumable,
  type TaskOutcome,
  type TaskRequest,
  type TaskState,
  type TaskStatus,
} from "./task-state.ts";
import type { TaskTarget } from "./task-targets.ts";

const MAX_PAGE_ERRORS = 200;

export interface TaskDependencies extends LoopDependencies {
  guards: Guard[];
  sessions: SessionRegistry;
  auditLog: AuditLog;
}

export interface TaskSpec extends TaskRequest, TaskTarget {
  /** The initial `Task.output`. */
  output?: Record<string, unknown>;
  /** Replaces the task loop. It runs with the session locked and under `maxMs`, and again when the task is resumed. */
  perform?(task: Task, session: Session, call: CallContext): Promise<TaskOutcome>;
  /** Reads the last page before the session is unlocked, unless the run failed. An error does not change the outcome. */
  inspect?(task: Task, session: Session, outcome: TaskOutcome, call: CallContext): Promise<void>;
}

/** One goal on one surface: its request, trace and outcome. */
export class Task implements TaskState {
  id = createId("t");
  readonly values: Record<string, string>;
  readonly startUrl: string | undefined;
  initialUrl: string | undefined;
  page: Observation | undefined;
  plan: Plan | undefined;
  readonly steps: TraceEntry[] = [];
  readonly evidence = new Evidence();
  readonly usage: Usage = { calls: 0, inputTokens: 0, outputTokens: 0, costUsd: 0, warnings: [] };
  readonly errors: (PageError & { step: number })[] = [];
  errorsDropped = 0;
  outcome: TaskOutcome = { status: "running", summary: "Not started yet." };
  /** The outcome that the last reply gave. */
  reportedOutcome: TaskOutcome | undefined;
  /** The tool's own result fields, as plain data. They are stored when a run ends. */
  readonly output: Record<string, unknown>;
  /** Text from the last page. Replies group the targets whose answers are equal. */
  answer: string | undefined;
  rowCount = 0;
  /** The run is waiting for a worker slot. */
  isQueued = false;
  isCancelled = false;
  session: Session | undefined;
  /** Resolves when the current run ends. Never rejects. */
  finished: Promise<void> = Promise.resolve();
  onProgress: CallContext["progress"] | undefined;
  onChange: (() => void) | undefined;
  onRows: ((columns: string[], rows: Cell[][]) => void) | undefined;
  private isReleased = false;
  private previousRunsMs = 0;
  private runStartedAt: number | undefined;
  private controller = new AbortController();

  constructor(
    private readonly dependencies: TaskDependencies,
    readonly spec: TaskSpec,
  ) {
    this.values = { ...spec.values };
    this.output = { ...spec.output };
    // A plan that begins with a navigation needs no start page.
    const deciders = spec.perform || spec.steps?.[0]?.action === "navigate" ? [] : dependencies.deciders;
    this.startUrl =
      spec.startUrl ??
      deciders.map((decider) => decider.getStartUrl?.(spec.goal, spec.context, spec.steps)).find(Boolean);
    this.initialUrl = this.startUrl;
  }

  get status(): TaskStatus {
    return this.outcome.status;
  }

  get elapsedMs(): number {
    const currentRunMs = this.runStartedAt === undefined ? 0 : performance.now() - this.runStartedAt;
    return Math.round(this.previousRunsMs + currentRunMs);
  }

  /** False once the session is closed, because the page that the task stopped on is gone. */
  get canResume(): boolean {
    const isSessionClosed = this.session && !this.dependencies.sessions.all.includes(this.session);
    return isResumable(this.outcome) && !this.isCancelled && !isSessionClosed;
  }

  /** Each run gets the full step and time budget. `hostAction` replaces the first decision. */
  run(hostAction?: ResolvedAction, id = this.id): void {
    this.id = id;
    this.isQueued = true;
    this.controller = new AbortController();
    this.outcome = { status: "running", summary: "Still working." };
    this.runStartedAt = performance.now();
    const call: CallContext = {
      signal: this.controller.signal,
      progress: (message) => this.onProgress?.(message),
      reportStall: (summary = "Still working.") => {
        if (this.status === "running") this.setOutcome({ status: "running", summary });
      },
      logFields: { task_id: this.id },
    };
    log.info("task.start", this.spec.scope, call);
    this.finished = this.schedule(hostAction, call)
      .catch(createFailedOutcome)
      .then((outcome) => this.endRun(outcome, call));
    if (this.isQueued) this.onChange?.();
  }

  /** A finished task keeps its outcome. */
  cancel(): void {
    if (this.isCancelled) return;
    this.isCancelled = true;
    if (this.status === "running")
      this.controller.abort(new Failure("cancelled", "The task was cancelled. No further input was sent."));
    else if (!this.isReleased) this.finished = this.releaseTarget(this.outcome);
  }

  /** Ends a resumable task with the host's own verdict. */
  conclude(outcome: TaskOutcome): void {
    this.setOutcome(outcome);
    this.finished = this.releaseTarget(outcome);
  }

  /** Stores `rows` at once. Each has a cell for each of `columns`, which may differ between calls. */
  addRows(columns: string[], rows: Cell[][]): void {
    this.rowCount += rows.length;
    this.onRows?.(columns, rows);
  }

  recordStep(entry: Omit<TraceEntry, "atMs">): void {
    this.steps.push({ ...entry, atMs: this.elapsedMs });
    this.collectPageErrors();
    this.onProgress?.(`${this.steps.length}. ${entry.detail} (${entry.decidedBy}): ${entry.outcome}`);
  }

  private setOutcome(outcome: TaskOutcome): void {
    if (this.outcome === outcome) return;
    this.outcome = outcome;
    this.onChange?.();
  }

  private async endRun(outcome: TaskOutcome, call: CallContext): Promise<void> {
    // A run that was cancelled in the queue, or whose session failed to open, has not released its target.
    if (this.isCancelled || !isResumable(outcome)) await this.releaseTarget(outcome);
    this.isQueued = false;
    this.previousRunsMs = this.elapsedMs;
    this.runStartedAt = undefined;
    this.setOutcome(outcome);
    const { status, failure } = outcome;
    const fields = { session_id: this.session?.id, status, code: failure?.code, error: failure };
    log.info("task.end", { ...fields, elapsed_ms: this.elapsedMs }, call);
    if (failure)
      this.dependencies.auditLog.recordOutcome(`a task on ${this.spec.label ?? this.spec.scope.driver}`, failure.data);
  }

  private async schedule(hostAction: ResolvedAction | undefined, call: CallContext): Promise<TaskOutcome> {
    const { workers = new Queue() } = this.spec;
    const firstAttempt = await workers.run(call, async () => {
      this.isQueued = false;
      this.onChange?.();
      const pendingSession = this.openSession(call);
      if (!(await finishesWithin(pendingSession, TIMEOUTS.slowOperationMs, call))) return { pendingSession };
      return this.execute(await pendingSession, hostAction, call);
    });
    if (!("pendingSession" in firstAttempt)) return firstAttempt;
    // A slow open releases its worker slot, and queues again when it completes. It has priority, because
    // the other tasks may be waiting for it to release its target.
    const session = await firstAttempt.pendingSession;
    return workers.run(call, () => this.execute(session, hostAction, call), true);
  }

  private async execute(session: Session, hostAction: ResolvedAction | undefined, call: CallContext) {
    const { throttle = new Queue(), maxMs } = this.spec;
    const sessionCall = addLogFields(call, { session_id: session.id });
    const createTimeoutFailure = () => new Failure("timeout", `Task timed out: max_seconds=${maxMs / 1000}.`);
    const runLocked = (timedCall: CallContext) =>
      session.runExclusive(timedCall, async () => {
        session.lastTask = this;
        const outcome = await (this.spec.perform?.(this, session, timedCall) ??
          runTaskLoop(this.dependencies, this, session, hostAction, timedCall));
        await this.spec.inspect?.(this, session, outcome, timedCall).catch(ignoreError("inspect last page", call));
        return outcome;
      });
    const outcome = await throttle
      .run(call, () => withDeadline(sessionCall, maxMs, createTimeoutFailure, runLocked))
      .catch(createFailedOutcome);
    this.collectPageErrors();
    // Closing a browser takes seconds, and a kill during them must not lose the result.
    if (!isResumable(outcome)) this.setOutcome(outcome);
    await this.releaseTarget(outcome);
    return outcome;
  }

  private async releaseTarget(outcome: TaskOutcome): Promise<void> {
    if (!this.session || this.isReleased) return;
    this.isReleased = this.isCancelled || !isResumable(outcome);
    const end = { status: outcome.status, isFinal: this.isReleased };
    await this.spec.release?.(this.session, end, BACKGROUND_CALL).catch(ignoreError("release target"));
  }

  private async openSession(call: CallContext): Promise<Session> {
    const { goal, open } = this.spec;
    const { guards, sessions } = this.dependencies;
    const scope = { ...this.spec.scope, url: this.startUrl };
    const refusal = await findRefusal(guards, (guard) => guard.beforeTask?.(goal, scope, call));
    logVerdict("beforeTask", refusal, scope, call);
    if (refusal) throw new RefusalFailure(refusal, "Nothing was done.");
    this.session = this.session ? sessions.get(this.session.id) : await open(call);
    return this.session;
  }

  private collectPageErrors(): void {
    const { errors = [], dropped = 0 } = this.session?.takeErrors() ?? {};
    const retained = errors.slice(0, MAX_PAGE_ERRORS - this.errors.length);
    this.errors.push(...retained.map((error) => ({ ...error, step: this.steps.length })));
    this.errorsDropped += dropped + errors.length - retained.length;
  }
}
