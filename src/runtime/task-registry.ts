import type { Reply } from "../core/index.ts";
import { type CallContext, Failure, finishesWithin, quoteText, TIMEOUTS } from "../util/index.ts";
import type { Secrets } from "./secrets.ts";
import type { Task } from "./task.ts";
import { type BatchSpec, type BatchView, TaskBatch } from "./task-batch.ts";
import type { LayeredTaskStore } from "./task-store.ts";

const MAX_LIVE_TASKS = 2000;

/** The tasks that this process can still wait for, resume or cancel. The task store keeps their results for longer. */
export class TaskRegistry {
  /** Names a tool that suits an objective better than the task loop does. */
  getObjectiveHint: ((objective: string, isNative: boolean) => string | undefined) | undefined;
  /** In order of last use. Not an LRU cache, because a running task must never be evicted. */
  private readonly usedAtByBatch = new Map<TaskBatch, number>();

  constructor(
    private readonly store: LayeredTaskStore,
    private readonly secrets: Secrets,
  ) {}

  /** The least recently used task comes first. */
  get tasks(): Task[] {
    return [...this.usedAtByBatch.keys()].flatMap(({ tasks }) => tasks);
  }

  start(spec: BatchSpec, call: CallContext): Promise<Reply> {
    this.evictExpired(Infinity);
    const batch = new TaskBatch(spec, this.store, this.secrets, call);
    this.markUsed(batch);
    return this.waitForReply({ id: batch.id, batch, tasks: [] }, call);
  }

  /** `id` is a batch's, or that of one of its tasks. */
  find(id: string): BatchView | undefined {
    for (const batch of this.usedAtByBatch.keys()) {
      const tasks = batch.id === id ? batch.tasks : batch.tasks.filter((task) => task.id === id);
      if (batch.id === id || tasks.length > 0) return { id, batch, tasks };
    }
    return undefined;
  }

  get(id: string): BatchView {
    const view = this.find(id);
    if (view) this.markUsed(view.batch);
    if (view) return view;
    const status = this.store.findTask(id)?.status;
    const cause =
      status === "running" ? "It is running in another bridge" : "It expired while idle, or its bridge exited";
    throw status
      ? new Failure("not_found", `Task ${quoteText(id)} cannot be continued. ${cause}.`, {
          hint: "Call jev_tasks with this task_id for its results.",
        })
      : new Failure("not_found", `There is no task ${quoteText(id)}.`, {
          hint: "Use the task_id of an earlier reply or of jev_tasks, or start the task again.",
        });
  }

  /** Stops the running tasks. A finished one keeps its result, and can no longer be resumed. */
  cancel({ batch, tasks }: BatchView): void {
    batch.cancelStart();
    for (const task of tasks) task.cancel();
  }

  /** Waits for at most `TIMEOUTS.replyMs`. Aborting `call` cancels the running tasks. */
  async waitForReply(view: BatchView, call: CallContext): Promise<Reply> {
    const { id, batch } = view;
    const listTasks = () => (id === batch.id ? batch.tasks : view.tasks);
    const deadline = performance.now() + TIMEOUTS.replyMs;
    try {
      await finishesWithin(batch.started, TIMEOUTS.replyMs, call);
      for (const task of listTasks()) {
        const prefix = listTasks().length > 1 ? `${task.spec.label}: ` : "";
        task.onProgress = (message) => call.progress(prefix + message);
      }
      await finishesWithin(Promise.all(listTasks().map((task) => task.finished)), deadline - performance.now(), call);
    } catch (error) {
      this.cancel({ ...view, tasks: listTasks().filter(({ status }) => status === "running") });
      throw error;
    } finally {
      for (const task of listTasks()) task.onProgress = undefined;
    }
    if (batch.failure) throw batch.failure;
    batch.ensureSaved();
    return this.createReply({ ...view, tasks: listTasks() }, call);
  }

  interruptAll(): void {
    for (const batch of this.usedAtByBatch.keys()) batch.interrupt();
  }

  evictExpired(maxIdleMs: number): void {
    let taskCount = this.usedAtByBatch.keys().reduce((count, { tasks }) => count + (tasks.length || 1), 0);
    for (const [batch, usedAt] of this.usedAtByBatch) {
      // A result's idle time counts from the last sweep at which its task was running.
      if (batch.isRunning) this.usedAtByBatch.set(batch, Date.now());
      else if (taskCount > MAX_LIVE_TASKS || Date.now() - usedAt > maxIdleMs) {
        this.usedAtByBatch.delete(batch);
        taskCount -= batch.tasks.length || 1;
      }
    }
  }

  private async createReply(view: BatchView, call: CallContext): Promise<Reply> {
    const { id, batch, tasks } = view;
    const outcomes = tasks.map(({ outcome }) => outcome);
    const next_step = "The targets are still being listed. Call jev_continue with this task_id to wait for the result.";
    const reply: Reply =
      tasks.length > 0
        ? await batch.spec.formatReply(view, call)
        : { data: { counts: {}, ok: true, status: "running", task_id: id, next_step, results: [] } };
    for (const [index, task] of tasks.entries()) task.reportedOutcome = outcomes[index];
    const loopTask = tasks.find(({ spec, session }) => !spec.perform && session);
    if (loopTask && reply.data.status !== "running" && !reply.data.answers)
      reply.data.hint ??= this.getObjectiveHint?.(loopTask.spec.goal, loopTask.session?.driver.native ?? false);
    const { notes } = this.store;
    return notes ? { ...reply, data: { ...reply.data, notes: [reply.data.notes ?? [], notes].flat() } } : reply;
  }

  private markUsed(batch: TaskBatch): void {
    this.usedAtByBatch.delete(batch);
    this.usedAtByBatch.set(batch, Date.now());
  }
}
