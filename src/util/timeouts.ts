import * as v from "valibot";

/** Every timeout and polling interval, by purpose. An outside system's own constants stay beside the code for it. */
const DEFAULT_TIMEOUTS = {
  /** A job in an outside system: a profile start, a workflow launch. */
  externalJobMs: 120_000,
  /** A whole tool call. MCP hosts drop a call at about 60 s. */
  toolCallMs: 55_000,
  /** How long a call waits for its tasks before it replies `running`. */
  replyMs: 45_000,
  /** One command to a browser or a device, and one `doctor` check. */
  commandMs: 40_000,
  /** A page that stays busy, or a site that has not responded. Less than `replyMs`, so that a task's reply names it. */
  stallMs: 40_000,
  /** A loading page, a process start, or a capture of a whole page or screen. */
  loadMs: 30_000,
  /** An operation that is slow by nature, or the point at which a start counts as slow. */
  slowOperationMs: 15_000,
  /** A connection or request to a service, and a wait for expected text. */
  requestMs: 10_000,
  /** A page, process or machine that is visibly busy. */
  busyMs: 5_000,
  /** How long a service must keep failing before the failure counts as more than a brief outage. */
  outageMs: 5_000,
  /** A blank page or screen that may still render. */
  renderMs: 3_000,
  /** A renderer's reply to a script call, after which the cause of the delay is examined. */
  rendererMs: 2_400,
  /** How long an input or a response can have effects. */
  effectMs: 2_000,
  /** A change that is possible but not indicated, and a liveness check. */
  graceMs: 1_500,
  /** An event that has been announced or is due: a popup, a navigation start, a frame's reply. */
  eventMs: 1_000,
  /** The interval of a check that also wakes on events. */
  recheckMs: 250,
  /** The interval of a check that has no event, and the delay between a response and its paint. */
  pollMs: 100,
  /** About two animation frames. */
  frameMs: 30,
  /** Between keys, for a field that did not keep text that was typed at once. */
  keystrokeMs: 15,
};

const Overrides = v.pipe(
  v.string(),
  v.parseJson(),
  v.record(v.picklist(Object.keys(DEFAULT_TIMEOUTS)), v.pipe(v.number(), v.minValue(0))),
);

/** Tests override entries with a JSON object in `JEV_BRIDGE_TEST_TIMEOUTS`. */
export const TIMEOUTS: Readonly<typeof DEFAULT_TIMEOUTS> = {
  ...DEFAULT_TIMEOUTS,
  ...v.parse(Overrides, process.env.JEV_BRIDGE_TEST_TIMEOUTS || "{}"),
};
