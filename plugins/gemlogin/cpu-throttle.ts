import { availableParallelism, cpus } from "node:os";
import { type CallContext, finishesWithin, logDuration, Queue, TIMEOUTS } from "../../src/util/index.ts";

/** With less idle time than this fraction of one core, the CPU counts as saturated. */
const MIN_IDLE_CORE_FRACTION = 0.4;
/** With less CPU time than this fraction of one core, this process's tasks count as waiting on I/O. */
const MIN_ACTIVE_CORE_FRACTION = 0.01;

function sampleCpu() {
  const { user, system } = process.cpuUsage();
  const idleMs = cpus().reduce((sum, { times }) => sum + times.idle, 0);
  return { sampledAt: performance.now(), processMs: (user + system) / 1000, idleMs };
}

/**
 * Delays a task's start by up to `TIMEOUTS.busyMs` while the running tasks saturate the CPU. Browsers that compete
 * for the CPU load more slowly and keep painting meanwhile, which adds about 50% to the total time.
 */
export class CpuThrottle {
  private readonly coreCount = availableParallelism();
  private readonly admissionQueue = new Queue();
  private concurrencyLimit = this.coreCount;
  private runningCount = 0;
  private slotReleased = Promise.withResolvers<void>();

  async run<T>(call: CallContext, job: () => Promise<T>): Promise<T> {
    const deadline = performance.now() + TIMEOUTS.busyMs;
    const admission = this.admissionQueue.run(call, () => this.acquireSlot(deadline, call));
    await logDuration("wait", { for: "CPU capacity" }, admission, call);
    try {
      return await job();
    } finally {
      if (--this.runningCount === 0) this.concurrencyLimit = this.coreCount;
      this.slotReleased.resolve();
      this.slotReleased = Promise.withResolvers();
    }
  }

  private async acquireSlot(deadline: number, call: CallContext): Promise<void> {
    while (this.runningCount >= this.concurrencyLimit && performance.now() < deadline) {
      const startSample = sampleCpu();
      if (await finishesWithin(this.slotReleased.promise, TIMEOUTS.pollMs, call)) continue;
      this.concurrencyLimit = this.computeConcurrencyLimit(startSample);
    }
    this.runningCount++;
  }

  private computeConcurrencyLimit(startSample: ReturnType<typeof sampleCpu>): number {
    const endSample = sampleCpu();
    const elapsedMs = endSample.sampledAt - startSample.sampledAt;
    if (endSample.idleMs - startSample.idleMs >= elapsedMs * MIN_IDLE_CORE_FRACTION) return this.runningCount * 2;
    // If the tasks are waiting on I/O, another program is saturating the CPU, and a delay gains nothing.
    const isWaitingOnIo = endSample.processMs - startSample.processMs < elapsedMs * MIN_ACTIVE_CORE_FRACTION;
    return isWaitingOnIo ? this.runningCount + 1 : this.coreCount;
  }
}
