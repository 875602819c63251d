import type { ActionabilityError, Control, Point } from "../../../src/core/index.ts";
import {
  type CallContext,
  createActionabilityFailure,
  Failure,
  finishesWithin,
  hasFailureCode,
  logIgnoredError,
  TIMEOUTS,
  throwIfAborted,
} from "../../../src/util/index.ts";
import { ProtocolError } from "../cdp/connection.ts";
import type { Frame } from "../frame.ts";
import type { PointerUse } from "../injected/index.ts";
import type { Tab } from "../tab.ts";
import { createKeyEvents, type KeyboardInput } from "./keys.ts";
import { queryUnlessNavigating } from "./stability-wait.ts";
import type { WaitProfile } from "./wait-policy.ts";

const MOUSE_EVENTS = {
  move: { type: "mouseMoved" },
  press: { type: "mousePressed", button: "left", buttons: 1, clickCount: 1 },
  drag: { type: "mouseMoved", button: "left", buttons: 1 },
  release: { type: "mouseReleased", button: "left", clickCount: 1 },
} as const;

/** How to wait after an input. */
export interface InputResult extends WaitProfile {
  /** Verifies the input's effect, concurrently with the wait. Resolves with true if it sent further input. */
  verification?: Promise<unknown>;
}

export function getFrameByRef(tab: Tab, ref: string): Frame {
  const prefix = ref.replace(/e\d+$/, "");
  const frame = tab.mainFrame.listFrames().find(({ refPrefix }) => refPrefix === prefix);
  if (!frame) throw createActionabilityFailure({ errorCode: "stale", detail: "" });
  frame.isTargeted = true;
  return frame;
}

/** The input primitives for one control of a tab. */
export class ControlInput {
  constructor(
    readonly tab: Tab,
    readonly control: Control | undefined,
    readonly call: CallContext,
  ) {}

  get ref(): string {
    if (this.control) return this.control.ref;
    throw createActionabilityFailure({ errorCode: "not_found", detail: "there is no control at the target position" });
  }

  get frame(): Frame {
    return getFrameByRef(this.tab, this.ref);
  }

  unwrapResult<T>(result: T | ActionabilityError): T {
    if (typeof result === "object" && result !== null && "errorCode" in result)
      throw createActionabilityFailure(result, this.control);
    return result;
  }

  /** Chromium acknowledges input after the page has handled it. A navigation or a closing tab can prevent that. */
  async waitForAcknowledgement(commands: Promise<unknown>[]): Promise<void> {
    const { tab, call } = this;
    const responses = Promise.all(commands).catch((error) => {
      if (!(error instanceof ProtocolError) && !tab.channel.isTargetClosed) throw error;
      logIgnoredError("acknowledge input", error, call);
    });
    try {
      await tab.waitForRenderer(responses, call);
    } catch (error) {
      if (!hasFailureCode(error, "unresponsive")) throw error;
      const message = `${error.message} The input was sent, and its outcome is unknown.`;
      throw new Failure(error.code, message, { hint: error.hint, details: error.details });
    }
  }

  sendMouseEvents({ x, y }: Point, ...names: (keyof typeof MOUSE_EVENTS)[]): Promise<void> {
    // A pressed button is released even if the call was cancelled.
    if (names[0] !== "release") throwIfAborted(this.call);
    const { channel } = this.tab;
    const commands = names.map((name) => channel.send("Input.dispatchMouseEvent", { ...MOUSE_EVENTS[name], x, y }));
    return this.waitForAcknowledgement(commands);
  }

  /** Sends all events without awaiting each. A string is inserted as text. */
  sendKeyboardInput(inputs: KeyboardInput[]): Promise<void> {
    throwIfAborted(this.call);
    const { channel } = this.tab;
    const send = (input: KeyboardInput) =>
      typeof input === "string"
        ? channel.send("Input.insertText", { text: input })
        : channel.send("Input.dispatchKeyEvent", input);
    return this.waitForAcknowledgement(inputs.map(send));
  }

  sendKeys(...keys: string[]): Promise<void> {
    return this.sendKeyboardInput(keys.flatMap(createKeyEvents));
  }

  /** A hidden window may never paint, hence the short timeout. */
  waitForPaint(frames: Frame[]): Promise<boolean> {
    this.tab.renderKeepalive.keepRendering();
    const paints = Promise.all(frames.map((frame) => frame.invokeIgnoringErrors("waitForPaint")));
    return finishesWithin(paints, TIMEOUTS.pollMs, this.call);
  }

  /** Returns a point, in main frame coordinates, that passes the hit test in the control's frame and in each ancestor. */
  async findPoint(use: PointerUse, isFinalAttempt = false): Promise<Point> {
    const { tab, frame, call } = this;
    let point = this.unwrapResult(await frame.invoke(call, "findInputPoint", this.ref, use));
    let { hasScrolled } = point;
    for (let { parent } = frame; parent; parent = parent.frame.parent) {
      point = this.unwrapResult(await parent.frame.invoke(call, "mapPointFromFrame", parent.key, point));
      hasScrolled ||= point.hasScrolled;
    }
    if (!frame.parent || isFinalAttempt || (!hasScrolled && frame.channel === tab.channel)) return point;
    // Chromium routes input between processes by the last painted frame, which lags under load.
    const deadline = performance.now() + TIMEOUTS.renderMs;
    do {
      await this.waitForPaint([tab.mainFrame, frame]);
      if (use !== "click" || frame.channel === tab.channel) break;
      await this.sendMouseEvents(point, "move");
    } while (!(await frame.invoke(call, "isHovered", this.ref)) && performance.now() < deadline);
    return this.findPoint(use, true);
  }

  /** Ends the interception that `findPoint("click")` began. */
  async verifyClick(frame: Frame): Promise<void> {
    const { tab, control } = this;
    const result = await queryUnlessNavigating(tab, () => frame.invoke(this.call, "endClickInterception"));
    if (result?.coveredBy)
      throw createActionabilityFailure({ errorCode: "covered", detail: result.coveredBy }, control);
    if (result && !result.hasHitTarget)
      tab.context.eventLog.addNote("The control received no click event; the page may have intercepted it.");
  }
}
