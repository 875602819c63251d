import { createStepPicker, formatStep, isSignOut } from "./steps.ts";

const MAX_CONSECUTIVE_FAILURES = 2;
const RENDER_TIMEOUT_MS = 3000;
const UNLOAD_TIMEOUT_MS = 400;

const getOutcome = (reply) => (!reply.isError ? "done" : reply.code === "refused" ? "refused" : "failed");
const hasReachedPage = ({ outcome, reply }) =>
  outcome === "done" || (outcome === "refused" && !reply.error.includes("Nothing was done"));
const getRefs = ({ elements }) => new Set(elements.map(({ ref }) => ref));
const waitForControls = (instance) =>
  instance.waitForPage(({ path, elements }) => !path || elements.length > 0, RENDER_TIMEOUT_MS);

/**
 * Opens `path`, runs up to `stepCount` steps, waits for delayed writes, and leaves the page.
 * Each record has the `route` that reproduces its page: a path, and the steps that were done since it loaded.
 */
async function visitPage(instance, picker, path, stepCount, { settleMs, deadline, onRecord }) {
  const records = [];
  const addRecord = (route, step, reply) => {
    const record = { route, step, outcome: getOutcome(reply), reply };
    records.push(record);
    onRecord?.(record);
    return record;
  };
  let route = { path, steps: [] };
  const opening = await instance.openPath(path);
  if (opening.isError) addRecord(route, { action: "navigate" }, opening);
  let page = opening.isError ? { elements: [] } : await waitForControls(instance);
  let keys = await instance.waitForWrite();
  let initialRefs = getRefs(page);
  let previousRefs = initialRefs;
  let failureCount = 0;
  while (page.elements.length > 0 && keys.length === 0 && records.length < stepCount && Date.now() < deadline) {
    // A covered control implies a dialog or a menu, whose controls appeared after the load.
    const isCovered = records.at(-1)?.reply.code === "covered";
    const step = picker.pickStep(page.elements, previousRefs, isCovered ? initialRefs : undefined);
    const record = addRecord(route, step, await instance.runStep(step, page));
    keys = await instance.waitForWrite();
    failureCount = record.outcome === "failed" ? failureCount + 1 : 0;
    if (failureCount === MAX_CONSECUTIVE_FAILURES) break;
    const previousPage = page;
    page = await waitForControls(instance);
    if (!hasReachedPage(record)) continue;
    // Refs are never reused by another document.
    const isNewDocument = getRefs(page).isDisjointFrom(getRefs(previousPage));
    if (isNewDocument) initialRefs = getRefs(page);
    previousRefs = isNewDocument ? initialRefs : getRefs(previousPage);
    // A step that keeps the path may have submitted a form, and a masked path cannot be opened again.
    const isReloadOrNewPath = record.outcome === "refused" || page.path !== previousPage.path;
    const isAddressable = isNewDocument && isReloadOrNewPath && page.path && !page.path.includes("redacted");
    route = isAddressable ? { path: page.path, steps: [] } : { ...route, steps: [...route.steps, step] };
  }
  // Applications retry a failed request later than they autosave.
  const hasBlockedRequest = records.some(
    (record) => record.reply.notes || (record.outcome === "refused" && hasReachedPage(record)),
  );
  if (keys.length === 0 && records.length > 0)
    keys = await instance.waitForWrite(settleMs / (hasBlockedRequest ? 1 : 2));
  const lastPath = keys.length > 0 ? (await instance.readPage()).path : undefined;
  await instance.leavePage();
  // The remainder of a detected write must not be charged to the next visit.
  if (keys.length > 0) await Bun.sleep(settleMs / 2);
  await Bun.sleep(Math.min(UNLOAD_TIMEOUT_MS, settleMs));
  keys = [...new Set([...keys, ...(await instance.waitForWrite())])];
  return { path, lastPath, records, keys };
}

/**
 * Runs `actionCount` actions, or as many as fit before `deadline`. A step that fails, for example on a covered
 * control, is not an action. Returns the visits; one whose `keys` is not empty changed the stored state.
 */
export async function crawlApplication(instance, { seed, actionCount, stepsPerVisit = 12, ...options }) {
  const { entryPaths, searchText } = instance.application;
  const picker = createStepPicker(seed, searchText);
  const discoveredPaths = new Set();
  const visits = [];
  let remainingCount = actionCount;
  while (remainingCount > 0 && visits.length < actionCount && Date.now() < options.deadline) {
    const index = visits.length;
    const discoveredPath = index >= entryPaths.length && index % 2 === 1 && picker.pickItem([...discoveredPaths]);
    const path = discoveredPath || entryPaths[(index < entryPaths.length ? index : index >> 1) % entryPaths.length];
    const visit = await visitPage(instance, picker, path, Math.min(stepsPerVisit, remainingCount), options);
    visits.push(visit);
    for (const { route } of visit.records) discoveredPaths.add(route.path);
    remainingCount -= visit.records.filter(({ outcome }) => outcome !== "failed").length;
    const signOut = visit.records.find(({ step, outcome }) => outcome === "done" && isSignOut(step));
    if (signOut) {
      visit.keys.push(`session (${formatStep(signOut.step)})`);
      break;
    }
  }
  return visits;
}

/**
 * Repeats a visit that wrote, on a fresh instance, and waits `settleMs` after each step that reached the page.
 * Returns the record of the step that wrote, "load", "unload", or undefined if the write does not recur.
 */
export async function attributeWrite(instance, { path, records }, settleMs) {
  const hasWritten = async () => (await instance.waitForWrite(settleMs)).length > 0;
  await instance.openPath(path);
  if (await hasWritten()) return "load";
  for (const record of records.filter(hasReachedPage)) {
    if ((await instance.runStep(record.step, await instance.readPage())) && (await hasWritten())) return record;
  }
  await instance.leavePage();
  return (await hasWritten()) ? "unload" : undefined;
}

/**
 * True if the server changes all of the visit's `keys` on one GET of the page that the visit ended on. The request
 * bypasses the bridge and runs none of the page's scripts. `instance` must not have loaded that page.
 */
export async function isStoredOnGet(instance, { lastPath, keys }) {
  if (!lastPath) return false;
  await instance.requestPath(lastPath);
  const changedKeys = await instance.waitForWrite(RENDER_TIMEOUT_MS);
  return keys.every((key) => changedKeys.includes(key));
}
