import type { ActionResult, ObserveOptions, Refusal, ResolvedAction } from "../../../src/core/index.ts";
import { METADATA_ONLY } from "../../../src/runtime/index.ts";
import { type CallContext, Failure, hasFailureCode, ignoreError, logIgnoredError } from "../../../src/util/index.ts";
import type { FrameDiff } from "../injected/index.ts";
import { formatRefusalNote } from "../network/refusal-queue.ts";
import { mergeFrameObservations, observeTab } from "../observe.ts";
import type { Tab } from "../tab.ts";
import type { InputResult } from "./control-input.ts";
import { DiffCollector } from "./diff-collector.ts";
import { executeWaitAction } from "./explicit-wait.ts";
import { InputSender } from "./input.ts";
import { type PopupCause, selectPopup } from "./popup-selection.ts";
import { type SampleListener, waitForStability } from "./stability-wait.ts";
import { WAIT_PROFILES } from "./wait-policy.ts";

/** Records the baseline for the diff in each frame. */
function beginAction(tab: Tab, { action, control }: ResolvedAction, call: CallContext): Promise<unknown> {
  // A navigation must succeed on an unresponsive page.
  const frames = action.action === "navigate" || tab.dialogs.open ? [] : tab.listResponsiveFrames();
  const responses = frames.map((frame) =>
    frame.invoke(call, "beginAction", control?.ref, action.action === "wait").catch((error) => {
      if (!hasFailureCode(error, "stale") && !(frame.parent && hasFailureCode(error, "unresponsive"))) throw error;
      logIgnoredError("beginAction", error, call);
    }),
  );
  return Promise.all(responses);
}

export function endAction(tab: Tab): void {
  for (const frame of tab.mainFrame.listFrames()) if (frame.hasWorld) void frame.invokeIgnoringErrors("endAction");
}

/** Runs `sendInput` and waits for its effects. Returns whether it may have further effects. */
export async function sendInputAndWait(
  tab: Tab,
  resolvedAction: ResolvedAction,
  sendInput: () => Promise<InputResult>,
  call: CallContext,
  onSample?: SampleListener,
): Promise<boolean> {
  const { action, control } = resolvedAction;
  const { interceptor, requestTracker } = tab;
  // The click's result will need a frame, and the screencast has a startup latency.
  if (action.action === "click" && !control?.href) tab.renderKeepalive.keepRendering();
  const baselineRecorded = beginAction(tab, resolvedAction, call);
  if (action.action === "wait") {
    await baselineRecorded;
    requestTracker.setPhase("settling");
    await executeWaitAction(tab, action, call).finally(() => requestTracker.setPhase("idle"));
    return false;
  }
  // The page executes calls in order, so an input that starts with a hit test need not await the baseline.
  const startsWithHitTest =
    control &&
    tab.mainFrame.listFrames().length === 1 &&
    (action.action === "type" || (action.action === "click" && !("x" in action.target)));
  if (startsWithHitTest) baselineRecorded.catch(ignoreError("beginAction", call));
  await Promise.all([
    startsWithHitTest || baselineRecorded,
    tab.waitForRenderer(tab.prepareForInput(resolvedAction), call),
  ]);
  let hasPendingWork = true;
  interceptor.traffic.beginInput(resolvedAction);
  requestTracker.setPhase("input");
  try {
    const { verification, ...profile } = await sendInput();
    interceptor.markInputSent();
    const [waitResult, verificationResult] = await Promise.allSettled([
      waitForStability(tab, profile, call, onSample),
      verification,
    ]);
    if (verificationResult.status === "rejected") throw verificationResult.reason;
    if (waitResult.status === "rejected") throw waitResult.reason;
    const hasSentMoreInput = verificationResult.value === true;
    hasPendingWork = hasSentMoreInput ? await waitForStability(tab, profile, call, onSample) : waitResult.value;
    return hasPendingWork;
  } finally {
    interceptor.traffic.endInput(hasPendingWork);
    requestTracker.setPhase("idle");
  }
}

/** Returns the first request refusal that fails the action. The others become notes. */
export function takeBlockingRefusal(...tabs: Tab[]): Refusal | undefined {
  const refusals = tabs.flatMap((tab) => tab.interceptor.refusals.takeAll());
  const blocking = refusals.filter(({ incidental }) => !incidental);
  const blockingRefusal = blocking.find(({ consequence }) => consequence) ?? blocking[0];
  for (const refusal of refusals)
    if (refusal.reason !== blockingRefusal?.reason) tabs[0]?.context.eventLog.addGuardNote(formatRefusalNote(refusal));
  return blockingRefusal;
}

/** Waits for a navigation that started before the tab was attached. */
export async function waitForPageLoad(tab: Tab, call: CallContext): Promise<void> {
  tab.requestTracker.setPhase("settling");
  await waitForStability(tab, WAIT_PROFILES.none, call).finally(() => tab.requestTracker.setPhase("idle"));
}

/** Returns the tab that the action opened, once it has loaded. A popup whose first request was refused is closed. */
export async function resolvePopup(
  tab: Tab,
  call: CallContext,
  cause?: PopupCause,
): Promise<{ popup?: Tab; refusal?: Refusal }> {
  const { browser, externalClient, eventLog } = tab.context;
  const { popups, ownPopup: popup, hasReplacedAdvert } = await selectPopup(tab, cause, call);
  tab.popups.pendingCount = 0;
  const closeTab = ({ targetId }: Tab) => void browser.root.sendIgnoringErrors("Target.closeTarget", { targetId });
  const extraPopups = externalClient ? [] : popups.filter((other) => other !== popup);
  for (const extraPopup of extraPopups) {
    extraPopup.flushRefusalsToNotes();
    closeTab(extraPopup);
  }
  if (extraPopups.length > 0)
    eventLog.addNote(`The page opened other tabs too, which were closed: ${extraPopups.length}.`);
  if (!popup) {
    // The wait for the opener ended at the first popup.
    if (popups.length > 0) await waitForPageLoad(tab, call);
    return {};
  }
  // The opener's script may navigate the popup from a timer.
  if (popup.navigation.documentCount === 0) popup.navigation.markPending(WAIT_PROFILES.newDocument.timerWaitMs);
  await waitForPageLoad(popup, call);
  // A back step must return to the opener.
  if (hasReplacedAdvert) void popup.channel.sendIgnoringErrors("Page.resetNavigationHistory");
  const refusal = takeBlockingRefusal(...(externalClient ? popups : [popup]));
  if (!popup.channel.closeReason && !(refusal && popup.navigation.documentCount === 0)) return { popup, refusal };
  closeTab(popup);
  return { refusal };
}

async function reportNavigation(
  tab: Tab,
  options: ObserveOptions,
  call: CallContext,
  requestRefusal?: Refusal,
): Promise<ActionResult> {
  const { error, httpStatus } = tab.navigation;
  // Chromium also shows its error page for a 404 or 429 without a body, which is still a response.
  if (error && !requestRefusal && (httpStatus ?? 0) < 400) {
    throw new Failure("navigation_failed", `${error.url} could not be loaded: ${error.text}.`, {
      hint: "Check the URL and the profile's proxy. A back step returns to the previous page.",
    });
  }
  return {
    navigated: true,
    changed: true,
    diff: await observeTab(tab, options, call),
    removedText: "",
    requestRefusal,
  };
}

async function reportChanges(
  tab: Tab,
  diffs: FrameDiff[],
  { hasScrolled, hasUrlChanged }: { hasScrolled: boolean; hasUrlChanged: boolean },
  options: ObserveOptions,
  call: CallContext,
): Promise<ActionResult> {
  const hasChanged = diffs.some((diff) => diff.hasChanged);
  // After a scroll or a fragment navigation, the result is the content of the viewport.
  if (hasScrolled || (!hasChanged && hasUrlChanged))
    return { navigated: false, changed: true, diff: await observeTab(tab, options, call), removedText: "" };
  const removedText = diffs.flatMap((diff) => diff.removedText || []).join("\n");
  return { navigated: false, changed: hasChanged, diff: mergeFrameObservations(tab, diffs, options), removedText };
}

/** Executes one action and builds its result. `onPopup` receives the new tab in which the session continues. */
export async function executeAction(
  tab: Tab,
  resolvedAction: ResolvedAction,
  options: ObserveOptions,
  call: CallContext,
  onPopup: (popup: Tab) => void,
): Promise<ActionResult> {
  const { action, control } = resolvedAction;
  tab.renderKeepalive.cancelFlush();
  const initial = { documentCount: tab.navigation.documentCount, url: tab.url };
  try {
    const sender = new InputSender(tab, control, call);
    const diffCollector = new DiffCollector(tab, options, call);
    const sendInput = () => sender.sendAction(resolvedAction);
    const hasPendingWork = await sendInputAndWait(tab, resolvedAction, sendInput, call, diffCollector.onSample);
    const hasOpenerNavigated = tab.url !== initial.url || tab.navigation.isPending;
    const cause = { control, url: initial.url, hasOpenerNavigated };
    const { popup, refusal: requestRefusal = takeBlockingRefusal(tab) } = await resolvePopup(tab, call, cause);
    if (popup) {
      onPopup(popup);
      tab.context.eventLog.addNote("A new tab opened. The session continues in it.");
    }
    const isNavigateAction = action.action === "navigate";
    if (popup || tab.navigation.documentCount !== initial.documentCount || (isNavigateAction && !requestRefusal))
      return { ...(await reportNavigation(popup ?? tab, options, call, requestRefusal)), hasPendingWork };
    if (isNavigateAction) {
      const diff = { ...(await observeTab(tab, METADATA_ONLY, call)), total: { controls: 0, textChars: 0 } };
      return { navigated: false, changed: false, diff, removedText: "", requestRefusal };
    }
    const diffs = await diffCollector.collectDiffs();
    const movement = { hasScrolled: sender.hasScrolled, hasUrlChanged: tab.url !== initial.url };
    return { ...(await reportChanges(tab, diffs, movement, options, call)), requestRefusal, hasPendingWork };
  } finally {
    endAction(tab);
    tab.renderKeepalive.scheduleFlush();
  }
}
