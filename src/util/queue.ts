import { type CallContext, raceAbort } from "./call-context.ts";

/** Runs jobs in FIFO order, those with priority first, at most `concurrency` at once. A cancelled job leaves the queue. */
export class Queue {
  private runningCount = 0;
  private readonly waiters = new Set<() => void>();
  private readonly priorityWaiters = new Set<() => void>();

  constructor(private readonly concurrency = 1) {}

  get busy(): boolean {
    return this.runningCount > 0;
  }

  async run<T>(call: CallContext, job: () => Promise<T>, hasPriority = false): Promise<T> {
    if (this.runningCount < this.concurrency) this.runningCount++;
    else await this.waitForSlot(call, hasPriority ? this.priorityWaiters : this.waiters);
    try {
      return await job();
    } finally {
      this.release();
    }
  }

  private async waitForSlot(call: CallContext, waiters: Set<() => void>): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    waiters.add(resolve);
    try {
      await raceAbort(promise, call);
    } catch (error) {
      // The slot may have been granted in the same tick as the abort.
      if (!waiters.delete(resolve)) this.release();
      throw error;
    }
  }

  private release(): void {
    const waiters = this.priorityWaiters.size > 0 ? this.priorityWaiters : this.waiters;
    const [next] = waiters;
    if (next) {
      waiters.delete(next);
      next();
    } else this.runningCount--;
  }
}
