import {
  addTimeoutCause,
  type CallContext,
  finishesWithin,
  hasFailureCode,
  ignoreError,
  logDuration,
  logIgnoredError,
  TIMEOUTS,
  throwIfAborted,
} from "../../../src/util/index.ts";
import { DocumentReplacedError } from "../frame.ts";
import type { PageActivity } from "../injected/index.ts";
import { STILL_LOADING_NOTE } from "../load-state.ts";
import { createSiteTimeoutFailure } from "../navigation.ts";
import { probeDocument } from "../probe.ts";
import type { Tab } from "../tab.ts";
import {
  createWaitState,
  decideWait,
  excludeBlockedTime,
  mergePageActivity,
  planSample,
  restartForNewDocument,
  type SamplePlan,
  type WaitProfile,
} from "./wait-policy.ts";

/** Called as each sample is requested, so that another call can be batched with one that is likely the last. */
export type SampleListener = (isLikelyFinal: boolean) => void;

/** Resolves with undefined once a navigation is pending, which defers the response and makes it obsolete. */
export async function queryUnlessNavigating<T>(tab: Tab, query: () => Promise<T>): Promise<T | undefined> {
  if (tab.navigation.isPending) return undefined;
  const response = query().then((value) => ({ value }));
  response.catch(ignoreError("query a document that may be replaced", tab.logContext));
  try {
    while (!tab.navigation.isPending) {
      const result = await Promise.race([response, tab.waitForEvent()]);
      if (result) return result.value;
    }
  } catch (error) {
    if (!(error instanceof DocumentReplacedError) && !tab.channel.isTargetClosed) throw error;
  }
  return undefined;
}

async function samplePage(tab: Tab, plan: SamplePlan, call: CallContext, onSample?: SampleListener) {
  const samples = tab.listResponsiveFrames().map((frame) =>
    frame.invoke(call, "sampleActivity", plan.options).catch((error): PageActivity[] => {
      if (!frame.parent || !hasFailureCode(error, "stale", "unresponsive")) throw error;
      logIgnoredError("sample child frame", error, call);
      return [];
    }),
  );
  onSample?.(plan.isLikelyFinal);
  const probe = plan.shouldProbe && tab.waitForRenderer(probeDocument(tab.mainFrame), call);
  const [frameActivity] = await Promise.all([Promise.all(samples), probe]);
  return mergePageActivity(frameActivity.flat());
}

/** Waits for a pending navigation to commit, then up to `TIMEOUTS.effectMs` for its document to be parsed. */
async function waitForDocument(tab: Tab, call: CallContext): Promise<void> {
  const { navigation, channel } = tab;
  const deadline = performance.now() + TIMEOUTS.stallMs;
  let nextBrowserCheckAt = performance.now() + TIMEOUTS.rendererMs;
  const getParsingMs = () => performance.now() - navigation.committedAt;
  const isLoading = () => navigation.isPending || (navigation.isParsing && getParsingMs() < TIMEOUTS.effectMs);
  let livenessCheck: Promise<unknown> | undefined;
  // Rendering an outgoing or partial document would only slow the load.
  if (navigation.isPending) tab.renderKeepalive.stopRendering();
  try {
    while (!channel.closeReason && isLoading()) {
      if (performance.now() > Math.min(deadline, nextBrowserCheckAt)) {
        await tab.context.browser.checkResponsive(call);
        nextBrowserCheckAt = performance.now() + TIMEOUTS.eventMs;
        if (performance.now() > deadline && navigation.isPending) throw createSiteTimeoutFailure();
      }
      await finishesWithin(tab.waitForEvent(), TIMEOUTS.recheckMs, call);
      // Starts the renderer timeout early, for a script that freezes the page during parsing.
      if (!livenessCheck && navigation.isParsing && getParsingMs() > TIMEOUTS.recheckMs) {
        livenessCheck = queryUnlessNavigating(tab, () => tab.mainFrame.invoke(call, "getFieldValue", ""));
        livenessCheck.catch(ignoreError("check renderer liveness", call));
      }
    }
    await livenessCheck;
  } catch (error) {
    // A tab responds to no other command while its navigation is pending.
    if (!navigation.isPending) throw error;
    void channel.sendIgnoringErrors("Page.stopLoading");
    navigation.markIdle();
    throw addTimeoutCause(error, "site");
  }
}

function waitForDomChange(tab: Tab): Promise<unknown> {
  const frames = tab.mainFrame.listFrames().filter(({ isStalled }) => !isStalled);
  return Promise.race(frames.map((frame) => frame.invokeIgnoringErrors("waitForChange")));
}

async function runWaitLoop(tab: Tab, profile: WaitProfile, call: CallContext, onSample?: SampleListener) {
  const { navigation, requestTracker, renderKeepalive } = tab;
  const startedAt = performance.now();
  const deadline = startedAt + TIMEOUTS.loadMs + TIMEOUTS.slowOperationMs;
  let state = createWaitState(profile, startedAt);
  let { documentCount } = navigation;

  while (!tab.channel.closeReason) {
    throwIfAborted(call);
    await waitForDocument(tab, call);
    if (navigation.documentCount !== documentCount) {
      documentCount = navigation.documentCount;
      state = restartForNewDocument(state, performance.now());
      requestTracker.setPhase("settling");
    }
    const nextEvent = tab.waitForEvent();
    const plan = planSample(state, requestTracker.getActivity(), performance.now());
    if (plan.needsRendering) renderKeepalive.keepRendering();
    const page = await queryUnlessNavigating(tab, () => samplePage(tab, plan, call, onSample));
    requestTracker.setPhase("settling");
    const receivedAt = performance.now();
    if (receivedAt > deadline) break;
    if (!page || navigation.isPending || navigation.documentCount !== documentCount) continue;
    if (tab.popups.attachments.length > 0) break;

    state = excludeBlockedTime(state, receivedAt - plan.requestedAt);
    const decision = decideWait(state, {
      plan,
      receivedAt,
      page: { ...page, isParsing: page.isParsing || navigation.isParsing },
      network: requestTracker.getActivity(),
      hasPendingPopup: tab.popups.pendingCount > 0,
    });
    state = decision.state;
    if (decision.shouldProbeAgain) void tab.mainFrame.invokeIgnoringErrors("requireProbe");
    if (decision.waitMs === 0) {
      const hasLateRequest = !page.hasResult && requestTracker.getUnfinishedRequestAgeMs() < receivedAt - startedAt;
      if (decision.isLoading || hasLateRequest) tab.context.eventLog.addNote(STILL_LOADING_NOTE);
      break;
    }
    renderKeepalive.keepRendering();
    // Animations and timers can change the rendering without any event, hence `recheckMs`.
    const timeoutMs = Math.min(decision.waitMs, TIMEOUTS.recheckMs);
    await finishesWithin(Promise.race([nextEvent, waitForDomChange(tab)]), timeoutMs, call);
  }
  return state.hasPendingWork;
}

/**
 * Waits for the effects of an action: a navigation, its requests, a loading indicator, a transition, or a timer while
 * there is no result. Returns whether the action may have further effects.
 */
export const waitForStability = (
  tab: Tab,
  profile: WaitProfile,
  call: CallContext,
  onSample?: SampleListener,
): Promise<boolean> => logDuration("wait", { for: "stable page" }, runWaitLoop(tab, profile, call, onSample), call);
