import { Failure, log, quoteText, TIMEOUTS } from "../util/index.ts";
import { MemoryTaskStore, sortNewestFirst } from "./memory-task-store.ts";
import type { TaskFilter, TaskRecord, TaskStore, TaskUpdate } from "./task-record.ts";

const MAX_MEMORY_TASKS = 2000;
/** For tasks that exist only in memory, and for those that the persistent store has too. */
const MAX_MEMORY_CHARS = 100_000_000;
const MAX_CACHED_CHARS = 8_000_000;

/**
 * Writes each task to memory and to the persistent store, if a plugin supplies one. While that store fails, tasks
 * stay readable from memory, and their writes wait for it to recover.
 */
export class LayeredTaskStore implements TaskStore {
  persistent: TaskStore | undefined;
  private readonly memory = new MemoryTaskStore();
  private pendingUpdates: TaskUpdate[] = [];
  private lastFailure: { failure: Failure; at: number } | undefined;
  private retryTimer: ReturnType<typeof setTimeout> | undefined;

  /** Why the persistent store cannot be used now. */
  get failure(): Failure | undefined {
    return this.lastFailure?.failure;
  }

  /** For a reply's `notes`. */
  get notes(): string[] | undefined {
    const { failure } = this;
    return (
      failure && [`${failure.message} New tasks are kept only until the bridge exits. ${failure.hint ?? ""}`.trim()]
    );
  }

  /** The first write of a task. */
  addTask(update: TaskUpdate): void {
    this.memory.saveUpdate({ task: update.task });
    this.saveUpdate(update);
  }

  /** Never throws. */
  saveUpdate(update: TaskUpdate): void {
    if (this.memory.has(update.task.task_id)) this.memory.saveUpdate(update);
    if (this.persistent) this.pendingUpdates.push(update);
    this.flushUpdates();
    if (this.persistent && this.pendingUpdates.length === 0)
      this.memory.evictTasks(MAX_MEMORY_TASKS, MAX_CACHED_CHARS, ({ status }) => status !== "running");
    else if (update.task.status !== "running") this.evictUnstoredTasks(update.task);
  }

  listTasks(filter: TaskFilter): TaskRecord[] {
    const stored = this.usePersistent((store) => store.listTasks(filter));
    if (stored && this.pendingUpdates.length === 0) return stored;
    const older = stored?.filter(({ task_id }) => !this.memory.has(task_id)) ?? [];
    return sortNewestFirst([...this.memory.listTasks(filter), ...older]).slice(0, filter.limit);
  }

  findTask(id: string): TaskRecord | undefined {
    return this.memory.findTask(id) ?? this.usePersistent((store) => store.findTask(id));
  }

  getTask(id: string): TaskRecord {
    const task = this.findTask(id);
    if (task) return task;
    throw (
      this.failure ??
      new Failure("not_found", `There is no task ${quoteText(id)}.`, { hint: "List the tasks with jev_tasks." })
    );
  }

  listResults(taskId: string) {
    return this.selectStore(taskId).listResults(taskId);
  }

  /** All results if `id` is the task's own, else the one result with that id. */
  listResultsById({ task_id: taskId }: TaskRecord, id: string | undefined) {
    return this.listResults(taskId).filter(({ task_id }) => id === taskId || id === task_id);
  }

  getEvidence(taskId: string, resultIndex: number) {
    return this.selectStore(taskId).getEvidence(taskId, resultIndex);
  }

  listRows(taskId: string, range: Parameters<TaskStore["listRows"]>[1]) {
    return this.selectStore(taskId).listRows(taskId, range);
  }

  /** Tries the pending writes once more, and detaches from the persistent store. */
  close(): void {
    this.lastFailure = undefined;
    this.flushUpdates();
    clearTimeout(this.retryTimer);
    this.persistent = undefined;
  }

  private selectStore(taskId: string): TaskStore {
    return this.memory.has(taskId) ? this.memory : (this.persistent ?? this.memory);
  }

  private flushUpdates(): void {
    if (this.pendingUpdates.length === 0) return;
    this.usePersistent((store) => {
      for (let update = this.pendingUpdates[0]; update; update = this.pendingUpdates[0]) {
        store.saveUpdate(update);
        this.pendingUpdates.shift();
      }
    });
    if (this.pendingUpdates.length === 0 || this.retryTimer) return;
    this.retryTimer = setTimeout(() => {
      this.retryTimer = undefined;
      this.flushUpdates();
    }, TIMEOUTS.busyMs).unref();
  }

  private evictUnstoredTasks(latest: TaskRecord): void {
    this.memory.evictTasks(MAX_MEMORY_TASKS, MAX_MEMORY_CHARS, (task) => task.status !== "running" && task !== latest);
    this.pendingUpdates = this.pendingUpdates.filter(({ task }) => this.memory.has(task.task_id));
  }

  /** After a failure the store is not called for a while, since a locked file blocks the process at each attempt. */
  private usePersistent<T>(operation: (store: TaskStore) => T): T | undefined {
    if (!this.persistent || performance.now() - (this.lastFailure?.at ?? -Infinity) < TIMEOUTS.busyMs) return undefined;
    try {
      const result = operation(this.persistent);
      if (this.pendingUpdates.length === 0) this.lastFailure = undefined;
      return result;
    } catch (error) {
      if (!this.lastFailure) log.warn("task_store.failure", { error });
      this.lastFailure = { failure: Failure.from(error), at: performance.now() };
      return undefined;
    }
  }
}
