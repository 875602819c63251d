import { attributeWrite, crawlApplication, isStoredOnGet } from "./crawl.ts";
import { startInstance } from "./instance.ts";
import { classifyRefusals } from "./oracle.ts";

const MAX_ATTRIBUTED_WRITE_COUNT = 3;

async function crawlFreshInstance(launch, options, timeoutMs) {
  await using instance = await startInstance(launch, options);
  return await crawlApplication(instance, { ...options, deadline: Date.now() + timeoutMs });
}

/**
 * Crawls one application, then attributes its writes and classifies its refusals unless `replay` is false.
 * `settleMs` is the longest wait for a delayed write. Each of the three phases ends after `timeoutMs`.
 */
export async function exploreApplication(launch, { replay = true, settleMs = 6000, timeoutMs = 600_000, ...options }) {
  const visits = await crawlFreshInstance(launch, { ...options, settleMs }, timeoutMs);
  const listWritingVisits = () => visits.filter(({ keys, isStoredOnGet }) => keys.length > 0 && !isStoredOnGet);
  if (listWritingVisits().length > 0) {
    await using instance = await startInstance(launch, options);
    for (const visit of listWritingVisits()) visit.isStoredOnGet = await isStoredOnGet(instance, visit);
  }
  if (!replay) return visits;
  const deadline = Date.now() + timeoutMs;
  const refusals = visits.flatMap(({ records }) => records).filter(({ outcome }) => outcome === "refused");
  const startWritableInstance = () =>
    startInstance(launch, { ...options, personTab: false, legacy: false, allowWrites: true });
  await classifyRefusals(refusals, startWritableInstance, { settleMs: settleMs / 3, deadline });
  const attributionDeadline = Date.now() + timeoutMs;
  for (const visit of listWritingVisits().slice(0, MAX_ATTRIBUTED_WRITE_COUNT)) {
    if (Date.now() > attributionDeadline) break;
    await using instance = await startInstance(launch, options);
    visit.cause = await attributeWrite(instance, visit, settleMs);
  }
  return visits;
}
