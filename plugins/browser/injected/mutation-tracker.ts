import { clearIndexes, invalidatesIndexes } from "./document-indexes.ts";
import { takeSnapshot } from "./dom-traversal.ts";
import { getParent } from "./flat-tree.ts";
import { SnapshotIndex } from "./snapshot-index.ts";
import { StyleMonitor } from "./style-monitor.ts";
import { SubtreeCache } from "./subtree-cache.ts";
import { clearTickerUpdates, recordTickerUpdates } from "./tickers.ts";
import { BACKGROUND_ANIMATION_TTL_MS, SNAPSHOT_REBUILD_AGE_MS } from "./timing.ts";

/** A larger batch of mutation records discards the subtree cache. */
const MAX_TRACKED_RECORDS = 500;
/** These change their target's value or size without a mutation. */
const ELEMENT_EVENTS = ["input", "change", "load", "error", "toggle"];
/** These signal a change that the style monitor can locate. */
const STYLE_EVENTS = ["focusin", "mouseover", "transitionend", "animationend"];
const LAYOUT_EVENTS = ["scroll", "resize", "slotchange"];
const INPUT_EVENTS =
  "pointerdown mousedown pointermove mousemove pointerup mouseup click submit keydown keypress keyup input change focusin mouseover drop".split(
    " ",
  );
const OBSERVER_OPTIONS = { subtree: true, childList: true, attributes: true, characterDataOldValue: true };

let page: SnapshotIndex | undefined;
/** The snapshot must be validated before its next use. */
let isStale = true;
let hasMutations = false;
/** Undefined when the next traversal must be a full one. */
let cache: SubtreeCache | undefined;
let styleMonitor: StyleMonitor | undefined;
let lastInputEvent: Event | undefined;
let lastFullTraversalAt = 0;
let lastScrollKey = "";
let isActionRunning = false;
let lastBackgroundStyleChangeAt = -Infinity;
/** Script animations are detected by their inline style changes. */
export let inlineStyleChangeCount = 0;
let resolveChangeWait: (() => void) | undefined;
const listenerController = new AbortController();
const observer = new MutationObserver(onMutations);

const getScrollKey = () => `${scrollX} ${scrollY}`;

/** A script animation is running that no action started. */
export const hasBackgroundAnimation = (): boolean =>
  performance.now() - lastBackgroundStyleChangeAt < BACKGROUND_ANIMATION_TTL_MS;

function invalidateCacheForRecord({ type, target, addedNodes, removedNodes }: MutationRecord): void {
  const parent = target instanceof Element ? target : target instanceof ShadowRoot ? target.host : getParent(target);
  const elements = [parent, ...addedNodes, ...removedNodes].filter((node) => node instanceof Element);
  if (!parent || elements.some(({ localName }) => localName === "style" || localName === "link")) cache = undefined;
  if (type === "characterData") cache?.markDirty(target, false);
  for (const element of elements) {
    cache?.markDirty(element, element !== parent || type === "attributes");
    const labeledControl = element.closest("label")?.control;
    if (labeledControl) cache?.markDirty(labeledControl, false);
  }
}

function onEvent(event: Event): void {
  const { type, target } = event;
  if (INPUT_EVENTS.includes(type)) lastInputEvent = event;
  if (LAYOUT_EVENTS.includes(type) || target instanceof HTMLLinkElement) invalidateAll();
  else if (ELEMENT_EVENTS.includes(type) && target instanceof Element) invalidateElement(target, false);
  else if (STYLE_EVENTS.includes(type)) markStale();
}

function onMutations(records: MutationRecord[]): void {
  if (records.length === 0) return;
  markStale();
  hasMutations = true;
  if (records.some(invalidatesIndexes)) {
    clearIndexes();
    // A label anywhere in the document may now refer to another field.
    for (const field of page?.snapshot.fields ?? []) field.cachedLabel = undefined;
  }
  if (records.length > MAX_TRACKED_RECORDS) cache = undefined;
  if (cache) records.forEach(invalidateCacheForRecord);
  if (records.some(({ attributeName }) => attributeName === "style")) {
    inlineStyleChangeCount++;
    if (!isActionRunning) lastBackgroundStyleChangeAt = performance.now();
  }
  // An observer's callback runs as soon as a listener returns, while its event is still being dispatched.
  const phase = !isActionRunning ? "idle" : lastInputEvent?.eventPhase ? "input" : "action";
  if (!recordTickerUpdates(records, phase) && isActionRunning) resolveChangeWait?.();
}

const LISTENER_OPTIONS = { capture: true, passive: true, signal: listenerController.signal };

/** Deferred until the first traversal. Otherwise every node that the parser inserts would produce a record. */
function startTracking(): void {
  observer.observe(document, OBSERVER_OPTIONS);
  // `load` and `error` events do not propagate to the window. For the others, it is first in the capture phase.
  for (const type of new Set([...ELEMENT_EVENTS, ...STYLE_EVENTS, ...LAYOUT_EVENTS, ...INPUT_EVENTS]))
    (type === "load" || type === "error" ? document : window).addEventListener(type, onEvent, LISTENER_OPTIONS);
}

export function stopTracking(): void {
  observer.disconnect();
  listenerController.abort();
  resolveChangeWait?.();
  page = cache = styleMonitor = undefined;
}

/** Forces a validation of the snapshot. */
export function markStale(): void {
  isStale = true;
}

export function invalidateAll(): void {
  markStale();
  cache = undefined;
}

export function invalidateElement(element: Element, includeSubtree: boolean): void {
  markStale();
  cache?.markDirty(element, includeSubtree);
}

export function setActionRunning(isRunning: boolean): void {
  isActionRunning = isRunning;
  if (!isRunning) clearTickerUpdates();
  resolveChangeWait?.();
}

/** Marks the elements that were restyled without a mutation, or discards the cache if they cannot be located. */
function validateCache(): void {
  const changes = (cache && styleMonitor?.takeChanges(cache.snapshot, hasMutations)) ?? "all";
  if (changes === "all") cache = undefined;
  else for (const element of changes) cache?.markDirty(element, true);
  cache?.checkWatchedElements();
  isStale = hasMutations = false;
}

/** The indexed snapshot, reused unless a mutation or an event has signaled a change. For the steps within one action. */
export function getCachedPage(): SnapshotIndex {
  if (!page) startTracking();
  onMutations(observer.takeRecords());
  // The scroll event fires only at the next paint.
  if (lastScrollKey !== getScrollKey()) invalidateAll();
  if (page && !isStale) return page;
  validateCache();
  if (page && cache?.isClean) return page;
  if (!cache) clearIndexes();
  const snapshot = takeSnapshot(cache);
  if (!cache) lastFullTraversalAt = performance.now();
  if (!cache || snapshot.shadowRoots.length !== page?.snapshot.shadowRoots.length)
    styleMonitor = snapshot.isPartial ? undefined : StyleMonitor.create(snapshot);
  page = new SnapshotIndex(snapshot);
  lastScrollKey = getScrollKey();
  cache = snapshot.isPartial ? undefined : new SubtreeCache(snapshot);
  for (const root of snapshot.shadowRoots) {
    observer.observe(root, OBSERVER_OPTIONS);
    // These events do not leave a shadow tree.
    for (const type of LAYOUT_EVENTS) root.addEventListener(type, onEvent, LISTENER_OPTIONS);
  }
  return page;
}

/** The indexed snapshot, validated against the changes that have no signal. For everything that a reply contains. */
export function getFreshPage(): SnapshotIndex {
  if (performance.now() - lastFullTraversalAt > SNAPSHOT_REBUILD_AGE_MS) invalidateAll();
  // A partial snapshot cannot be validated, and another traversal would use the whole time budget again.
  else if (!page?.snapshot.isPartial) markStale();
  return getCachedPage();
}

/** Resolves at the next change. The caller applies the timeout, because a hidden tab's timers are throttled. */
export function waitForChange(): Promise<void> {
  resolveChangeWait?.();
  if (isStale) return Promise.resolve();
  return new Promise((resolve) => {
    resolveChangeWait = resolve;
  });
}
