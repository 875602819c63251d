import { getElementAtPoint } from "./flat-tree.ts";
import { describeOverlay, type HitPredicate } from "./hit-test.ts";
import { CLICK_INTERCEPTION_TIMEOUT_MS } from "./timing.ts";

const CLICK_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];

interface ClickResult {
  hasHitTarget: boolean;
  coveredBy?: string;
}

let listenerController: AbortController | undefined;
let result: ClickResult = { hasHitTarget: false };

/** The layout can change between the hit test and the click. Events that would hit another element are canceled. */
export function beginClickInterception(isValidHit: HitPredicate): void {
  endClickInterception();
  listenerController = new AbortController();
  result = { hasHitTarget: false };
  const deadline = performance.now() + CLICK_INTERCEPTION_TIMEOUT_MS;
  const checkEvent = (event: Event) => {
    // `timeStamp` is when the input was sent, however late a busy page handles it.
    if (event.timeStamp >= deadline || !event.isTrusted || !(event instanceof MouseEvent) || result.hasHitTarget)
      return;
    const hit = getElementAtPoint(event.clientX, event.clientY);
    if (!result.coveredBy && hit && isValidHit(hit)) {
      result.hasHitTarget = true;
      return;
    }
    result.coveredBy ??= hit ? describeOverlay(hit) : "nothing";
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of CLICK_EVENTS)
    addEventListener(type, checkEvent, { capture: true, signal: listenerController.signal });
}

export function endClickInterception(): ClickResult {
  listenerController?.abort();
  return result;
}
