import { expect, test } from "bun:test";
import { availableParallelism } from "node:os";
import { CpuThrottle } from "../../plugins/gemlogin/cpu-throttle.ts";
import { BACKGROUND_CALL } from "../../src/util/index.ts";

const coreCount = availableParallelism();

test("one job per core starts immediately, and the rest start in order while none has finished", async () => {
  const [throttle, startedIndexes, allStarted] = [new CpuThrottle(), [], Promise.withResolvers()];
  const indexes = [...Array(coreCount * 3).keys()];
  const jobs = indexes.map((index) =>
    throttle.run(BACKGROUND_CALL, async () => {
      if (startedIndexes.push(index) === indexes.length) allStarted.resolve();
      await allStarted.promise;
    }),
  );
  await new Promise(setImmediate);
  expect(startedIndexes).toHaveLength(coreCount);
  await Promise.all(jobs);
  expect(startedIndexes).toEqual(indexes);
});

test("a job that is cancelled while queued never starts, and does not consume a slot", async () => {
  const [throttle, controller, completion] = [new CpuThrottle(), new AbortController(), Promise.withResolvers()];
  const runningJobs = Array.from({ length: coreCount }, () => throttle.run(BACKGROUND_CALL, () => completion.promise));
  const cancelledJob = throttle.run({ ...BACKGROUND_CALL, signal: controller.signal }, async () => "started");
  const nextJob = throttle.run(BACKGROUND_CALL, async () => "started");
  controller.abort();
  await expect(cancelledJob).rejects.toThrow("cancelled");
  completion.resolve();
  await Promise.all(runningJobs);
  expect(await nextJob).toBe("started");
});
