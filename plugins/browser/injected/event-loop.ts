import { ANIMATION_FRAME_TIMEOUT_MS, CLOCK_TOLERANCE_MS, MAX_IDLE_PERIOD_MS } from "./timing.ts";

/** Timer and animation frame ids are sequential across worlds, so a gap shows that the page has allocated some. */
function createIdGapDetector(allocateId: () => number): () => boolean {
  let lastId = 0;
  return () => {
    const id = allocateId();
    const hasGap = id - lastId > 1;
    lastId = id;
    return hasGap;
  };
}

/** Whether the page has set a timer since the previous call. */
export const pollNewTimers = createIdGapDetector(() => {
  const id = Number(setTimeout(() => {}));
  clearTimeout(id);
  return id;
});

/** Whether the page has requested an animation frame since the previous call. */
export const pollNewAnimationFrames = createIdGapDetector(() => {
  const id = requestAnimationFrame(() => {});
  cancelAnimationFrame(id);
  return id;
});

export function waitForAnimationFrame(): Promise<unknown> {
  const frame = new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, ANIMATION_FRAME_TIMEOUT_MS);
  });
  // Consumes the two ids, so that they are not attributed to the page.
  pollNewAnimationFrames();
  pollNewTimers();
  return frame;
}

/** Uses a message, which, unlike a timer, is not throttled in a hidden tab. */
export const waitForNextTask = (): Promise<unknown> =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });

const sleepUntil = (deadline: number) =>
  scheduler.postTask(() => {}, { delay: Math.max(0, deadline - performance.now()) });

/** Resolves when the document has loaded and has no queued task or animation frame, or at `deadline`. */
export function waitForQueuedTasks(deadline: number): Promise<unknown> {
  const drainTaskQueue = () => scheduler.postTask(() => {}, { priority: "background" });
  const waitForIdle = async () => {
    if (document.readyState !== "complete")
      await new Promise((resolve) => addEventListener("load", resolve, { once: true }));
    await drainTaskQueue();
    if (!pollNewAnimationFrames()) return;
    await new Promise(requestAnimationFrame);
    await drainTaskQueue();
  };
  return Promise.race([waitForIdle(), sleepUntil(deadline)]);
}

/** Resolves when no timer is due before `deadline`. An idle period ends at the next timer, so its length shows that. */
export function waitForDueTimers(deadline: number): Promise<unknown> {
  const waitForIdlePeriod = async () => {
    await sleepUntil(deadline - MAX_IDLE_PERIOD_MS);
    for (let idleUntil = performance.now(); idleUntil < deadline - CLOCK_TOLERANCE_MS;) {
      const period = await new Promise<IdleDeadline>((resolve) => requestIdleCallback(resolve));
      idleUntil = performance.now() + period.timeRemaining();
    }
  };
  return Promise.race([waitForIdlePeriod(), sleepUntil(deadline)]);
}
