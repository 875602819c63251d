/** The decisions of the stability wait, as pure functions. All timestamps are `performance.now()` values. */
import { TIMEOUTS } from "../../../src/util/index.ts";
import type { PageActivity, SampleOptions } from "../injected/index.ts";
import type { NetworkActivity } from "../network/request-tracker.ts";

export interface WaitProfile {
  /** The wait for a result while the page has set a timer. */
  timerWaitMs: number;
  /** The wait for a first change while the page shows no activity. */
  firstChangeWaitMs: number;
}

/** By the kind of input. docs/replies.md states these values. */
export const WAIT_PROFILES = {
  /** A click, Enter or Space. */
  press: { timerWaitMs: 550, firstChangeWaitMs: 350 },
  /** Input that often has no visible effect: a hover, a scroll, a selection. */
  touch: { timerWaitMs: 550, firstChangeWaitMs: 0 },
  /** Typing in a field with suggestions. */
  autocomplete: { timerWaitMs: 700, firstChangeWaitMs: 0 },
  newDocument: { timerWaitMs: 500, firstChangeWaitMs: 0 },
  none: { timerWaitMs: 0, firstChangeWaitMs: 0 },
} satisfies Record<string, WaitProfile>;

/** Limits the wait for animations, and for requests once a result is visible, which they are unlikely to be part of. */
const MAX_WAIT_AFTER_RESULT_MS = 1200;
const ANIMATION_END_MARGIN_MS = 10;

export interface WaitState {
  profile: WaitProfile;
  /** When the wait started, or when its latest document was committed. */
  startedAt: number;
  hasNavigated: boolean;
  /** Until when a change is expected; 0 if none is. */
  changeDeadline: number;
  /** `diffKey` of the previous sample of this document. */
  lastDiffKey: string | undefined;
  lastSampleRequestedAt: number;
  /** The document's first sample showed timers or requests. */
  hasPendingWork: boolean;
}

export interface SamplePlan {
  options: SampleOptions;
  requestedAt: number;
  wasNetworkIdle: boolean;
  /** The page's next step may depend on an animation frame. */
  needsRendering: boolean;
  /** The sample validates the snapshot, and is probably the last one. */
  isLikelyFinal: boolean;
  /** A new document without subresource requests is probably observed next, which requires a probe. */
  shouldProbe: boolean;
}

export interface Sample {
  plan: SamplePlan;
  receivedAt: number;
  page: PageActivity;
  network: NetworkActivity;
  hasPendingPopup: boolean;
}

export interface WaitDecision {
  state: WaitState;
  /** The maximum remaining wait. 0 ends the wait. */
  waitMs: number;
  isLoading: boolean;
  /** The planned probe is outdated: the page's scripts may add listeners from a timer or during the wait. */
  shouldProbeAgain: boolean;
}

export const createWaitState = (profile: WaitProfile, now: number): WaitState => ({
  profile,
  startedAt: now,
  hasNavigated: false,
  changeDeadline: 0,
  lastDiffKey: undefined,
  lastSampleRequestedAt: 0,
  hasPendingWork: false,
});

export const restartForNewDocument = (state: WaitState, now: number): WaitState => ({
  ...state,
  profile: WAIT_PROFILES.newDocument,
  startedAt: now,
  hasNavigated: true,
  changeDeadline: 0,
  lastDiffKey: undefined,
});

/** While its main thread is blocked, a page cannot progress with anything else, so that time does not count. */
export const excludeBlockedTime = (state: WaitState, sampleMs: number): WaitState =>
  sampleMs < TIMEOUTS.eventMs ? state : { ...state, startedAt: state.startedAt + sampleMs };

export function planSample(state: WaitState, network: NetworkActivity, now: number): SamplePlan {
  const { hasNavigated } = state;
  const isFirstSample = state.lastDiffKey === undefined;
  const wasNetworkIdle = network.pendingMs === 0;
  const isImmediate = state.profile.timerWaitMs === 0;
  const hasLoadedAssetLast = wasNetworkIdle && network.lastEndedAt > network.lastDataEndedAt;
  const startupMs = hasLoadedAssetLast ? network.lastEndedAt + TIMEOUTS.pollMs - now : 0;
  const shouldRecheckStyles = (isFirstSample && !hasNavigated) || state.changeDeadline > 0;
  return {
    options: { shouldRecheckStyles, isImmediate, startupMs },
    requestedAt: now,
    wasNetworkIdle,
    needsRendering: (!hasNavigated && !isImmediate) || startupMs > 0,
    isLikelyFinal: isFirstSample && wasNetworkIdle && !hasNavigated,
    shouldProbe: isFirstSample && wasNetworkIdle && hasNavigated && network.lastEndedAt === 0,
  };
}

function computeChangeDeadline(state: WaitState, { plan, receivedAt, page, network }: Sample): number {
  const { timerWaitMs, firstChangeWaitMs } = state.profile;
  const isFirstSample = state.lastDiffKey === undefined;
  const hasChanged = page.diffKey !== (state.lastDiffKey ?? "");
  const isTimerResultExpected = page.hasNewTimers && !page.hasResult;

  let deadline = hasChanged ? 0 : state.changeDeadline;
  if (isFirstSample) {
    const waitMs = isTimerResultExpected ? timerWaitMs : hasChanged ? 0 : firstChangeWaitMs;
    deadline = waitMs ? receivedAt + waitMs : 0;
  }

  const hasNewResponse = network.lastEndedAt > state.lastSampleRequestedAt;
  const isResponseRendered = hasChanged && !isFirstSample && network.lastEndedAt <= plan.requestedAt;
  if (!hasNewResponse || isResponseRendered) return deadline;
  if (isTimerResultExpected) return Math.max(deadline, network.lastEndedAt + timerWaitMs);
  // With `startupMs`, the sample itself has waited for the document's scripts and styles to take effect.
  const hasAwaitedStartup = plan.wasNetworkIdle && network.lastEndedAt < plan.requestedAt;
  return Math.max(deadline, (hasAwaitedStartup ? network.lastDataEndedAt : network.lastEndedAt) + TIMEOUTS.pollMs);
}

/** Decides from one sample how much longer to wait. */
export function decideWait(state: WaitState, sample: Sample): WaitDecision {
  const { plan, receivedAt, page, network } = sample;
  const getRemainingMs = (timeoutMs: number) => state.startedAt + timeoutMs - receivedAt;
  const changeDeadline = computeChangeDeadline(state, sample);
  const requestTimeoutMs = page.hasResult && !page.isBusy ? MAX_WAIT_AFTER_RESULT_MS : TIMEOUTS.busyMs;
  const isAwaitingContent = (page.isBusy || page.isBlank) && !page.hasResult;
  const animationMs = page.animationMs && page.animationMs + ANIMATION_END_MARGIN_MS;
  const waitMs = Math.max(
    0,
    changeDeadline - receivedAt,
    Math.min(network.pendingMs, getRemainingMs(requestTimeoutMs)),
    page.isBusy ? getRemainingMs(TIMEOUTS.busyMs) : 0,
    isAwaitingContent ? Math.min(network.pendingMs, getRemainingMs(TIMEOUTS.slowOperationMs)) : 0,
    page.isBlank ? getRemainingMs(page.isParsing ? TIMEOUTS.slowOperationMs : TIMEOUTS.renderMs) : 0,
    Math.min(animationMs, getRemainingMs(MAX_WAIT_AFTER_RESULT_MS)),
    sample.hasPendingPopup ? getRemainingMs(TIMEOUTS.renderMs) : 0,
  );
  const isFirstSample = state.lastDiffKey === undefined;
  return {
    state: {
      ...state,
      // During an animation, a nonzero deadline makes the next sample recheck the styles.
      changeDeadline: changeDeadline || (page.animationMs ? receivedAt : 0),
      lastDiffKey: page.diffKey,
      lastSampleRequestedAt: plan.requestedAt,
      hasPendingWork: isFirstSample ? page.hasNewTimers || network.pendingMs > 0 : state.hasPendingWork,
    },
    waitMs,
    isLoading: page.isParsing || page.isBusy || network.pendingMs > 0,
    shouldProbeAgain: plan.shouldProbe && (page.hasNewTimers || waitMs > 0),
  };
}

/** Merges the activity of a tab's frames. The first entry is the main frame's. */
export function mergePageActivity(frames: PageActivity[]): PageActivity {
  return {
    diffKey: frames.map(({ diffKey }) => diffKey).join(""),
    hasResult: frames.some(({ hasResult }) => hasResult),
    isBusy: frames.some(({ isBusy }) => isBusy),
    hasNewTimers: frames.some(({ hasNewTimers }) => hasNewTimers),
    animationMs: Math.max(...frames.map(({ animationMs }) => animationMs)),
    isBlank: frames[0]?.isBlank ?? false,
    isParsing: frames[0]?.isParsing ?? false,
  };
}
