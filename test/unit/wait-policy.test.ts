import { expect, test } from "bun:test";
import {
  createWaitState,
  decideWait,
  mergePageActivity,
  planSample,
  restartForNewDocument,
  WAIT_PROFILES,
} from "../../plugins/browser/actions/wait-policy.ts";

const START = 10_000;
const IDLE_PAGE = {
  diffKey: "",
  hasResult: false,
  isBusy: false,
  animationMs: 0,
  hasNewTimers: false,
  isBlank: false,
  isParsing: false,
};
const RESULT = { diffKey: "result", hasResult: true };

/** Times are milliseconds since the wait started. */
const createNetwork = ({ pendingMs = 0, endedMs, dataEndedMs = endedMs } = {}) => ({
  pendingMs,
  lastEndedAt: endedMs === undefined ? 0 : START + endedMs,
  lastDataEndedAt: dataEndedMs == null ? 0 : START + dataEndedMs,
});

function createState(profileName) {
  const state = createWaitState(WAIT_PROFILES[profileName], START);
  return profileName === "newDocument" ? restartForNewDocument(state, START) : state;
}

/** Returns the decision for each sample. `network` is the state before the sample, and by default also after it. */
function runSamples(profileName, samples) {
  let state = createState(profileName);
  return samples.map(
    ({ ms = 0, durationMs = 0, network, networkAfter = network, hasPendingPopup = false, ...page }) => {
      const decision = decideWait(state, {
        plan: planSample(state, createNetwork(network), START + ms),
        receivedAt: START + ms + durationMs,
        page: { ...IDLE_PAGE, ...page },
        network: createNetwork(networkAfter),
        hasPendingPopup,
      });
      state = decision.state;
      return decision;
    },
  );
}

const PENDING = { pendingMs: Infinity };

test.each([
  ["no activity after a click", "press", [{}, { ms: 250 }, { ms: 350 }], [350, 100, 0]],
  ["no activity after a hover", "touch", [{}], [0]],
  ["an immediate change", "press", [{ diffKey: "a" }], [0]],
  ["a late first change", "press", [{}, { ms: 100, diffKey: "a" }], [350, 0]],
  ["a timer without a result", "press", [{ hasNewTimers: true }, { ms: 300, ...RESULT }], [550, 0]],
  [
    "a timer after a small change",
    "press",
    [
      { hasNewTimers: true, diffKey: "a" },
      { ms: 50, diffKey: "a" },
    ],
    [550, 500],
  ],
  ["a timer with a result", "press", [{ hasNewTimers: true, ...RESULT }], [0]],
  ["a timer in an autocomplete field", "autocomplete", [{ hasNewTimers: true }], [700]],
  ["a timer in a plain field", "none", [{ hasNewTimers: true }], [0]],
  ["a timer in a new document", "newDocument", [{ hasNewTimers: true, diffKey: "a" }], [500]],
  ["a pending request", "press", [{ network: PENDING }, { ms: 5000, network: PENDING }], [5000, 0]],
  ["a request with its own deadline", "touch", [{ network: { pendingMs: 50 } }], [50]],
  ["a pending request after a result", "press", [{ ms: 200, network: PENDING, ...RESULT }], [1000]],
  ["a pending request with a busy result", "press", [{ network: PENDING, ...RESULT, isBusy: true }], [5000]],
  ["an unrendered response", "touch", [{ network: PENDING }, { ms: 410, network: { endedMs: 400 } }], [5000, 90]],
  [
    "a rendered response",
    "touch",
    [{ network: PENDING }, { ms: 410, network: { endedMs: 400 }, ...RESULT }],
    [5000, 0],
  ],
  [
    "a response during the sample",
    "touch",
    [{ network: PENDING }, { ms: 400, durationMs: 20, network: PENDING, networkAfter: { endedMs: 410 }, ...RESULT }],
    [5000, 90],
  ],
  [
    "a timer after a response",
    "touch",
    [{ network: PENDING }, { ms: 410, network: { endedMs: 400 }, hasNewTimers: true }],
    [5000, 540],
  ],
  ["a response before the first sample", "press", [{ ms: 30, network: { endedMs: 20 }, ...RESULT }], [90]],
  [
    "a new document's scripts",
    "newDocument",
    [{ ms: 30, network: { endedMs: 20, dataEndedMs: null }, ...RESULT }],
    [0],
  ],
  ["a loading indicator", "press", [{ isBusy: true }, { ms: 5001, isBusy: true }], [5000, 0]],
  ["a blank document", "newDocument", [{ ms: 1000, isBlank: true }], [2000]],
  ["a blank document that is being parsed", "newDocument", [{ ms: 1000, isBlank: true, isParsing: true }], [14_000]],
  ["an animation", "touch", [{ animationMs: 300 }, { ms: 1100, animationMs: 300 }], [310, 100]],
  [
    "a pending popup",
    "touch",
    [
      { ms: 100, hasPendingPopup: true },
      { ms: 3000, hasPendingPopup: true },
    ],
    [2900, 0],
  ],
])("waitMs for %s", (_, profileName, samples, expected) => {
  expect(runSamples(profileName, samples).map(({ waitMs }) => waitMs)).toEqual(expected);
});

test.each([
  ["no activity", [{}], false],
  ["a timer in the first sample", [{ hasNewTimers: true }, {}], true],
  ["a request in the first sample", [{ network: PENDING }, {}], true],
  ["a timer in a later sample", [{}, { hasNewTimers: true }], false],
])("hasPendingWork for %s", (_, samples, expected) => {
  expect(runSamples("press", samples).at(-1).state.hasPendingWork).toBe(expected);
});

test.each([
  [{}, false],
  [{ isParsing: true }, true],
  [{ isBusy: true }, true],
  [{ network: PENDING }, true],
])("isLoading for %j", (sample, expected) => {
  expect(runSamples("press", [{ ms: 6000, ...RESULT, ...sample }])[0]).toMatchObject({
    waitMs: 0,
    isLoading: expected,
  });
});

test.each([
  ["a static document", "newDocument", RESULT, false],
  ["a document with a timer", "newDocument", { ...RESULT, hasNewTimers: true }, true],
  ["a document that is waited for", "newDocument", { isBlank: true }, true],
  ["a document that was not probed", "press", { hasNewTimers: true }, false],
])("shouldProbeAgain for %s", (_, profileName, sample, expected) => {
  expect(runSamples(profileName, [sample])[0].shouldProbeAgain).toBe(expected);
});

test.each([
  ["a click", "press", {}, { needsRendering: true, isLikelyFinal: true, options: { shouldRecheckStyles: true } }],
  ["a plain field", "none", {}, { needsRendering: false, isLikelyFinal: true, options: { isImmediate: true } }],
  ["a plain field with a request", "none", PENDING, { isLikelyFinal: false }],
  [
    "a document without requests",
    "newDocument",
    {},
    { needsRendering: false, shouldProbe: true, options: { shouldRecheckStyles: false, startupMs: 0 } },
  ],
  [
    "a document whose script has just loaded",
    "newDocument",
    { endedMs: 20, dataEndedMs: null },
    { needsRendering: true, shouldProbe: false, options: { startupMs: 70 } },
  ],
])("the first sample plan for %s", (_, profileName, network, expected) => {
  expect(planSample(createState(profileName), createNetwork(network), START + 50)).toMatchObject(expected);
});

test.each([
  ["a change", { diffKey: "a" }, false],
  ["no change", {}, true],
  ["a change with an animation", { diffKey: "a", animationMs: 100 }, true],
])("shouldRecheckStyles after %s", (_, sample, expected) => {
  const [{ state }] = runSamples("press", [sample]);
  expect(planSample(state, createNetwork(), START + 50).options.shouldRecheckStyles).toBe(expected);
});

test("a new document restarts the timeouts and discards the previous diff", () => {
  const [{ state }] = runSamples("press", [{ hasNewTimers: true, diffKey: "a" }]);
  expect(restartForNewDocument(state, START + 400)).toMatchObject({
    profile: WAIT_PROFILES.newDocument,
    startedAt: START + 400,
    changeDeadline: 0,
    lastDiffKey: undefined,
  });
});

test("merged activity includes every frame, but only the main frame can be blank or parsing", () => {
  const child = { ...RESULT, isBusy: true, hasNewTimers: true, animationMs: 40, isBlank: true, isParsing: true };
  expect(mergePageActivity([{ ...IDLE_PAGE, diffKey: "main " }, child])).toEqual({
    ...child,
    diffKey: "main result",
    isBlank: false,
    isParsing: false,
  });
});
