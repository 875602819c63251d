import { containsElement, getFocusedElement } from "./flat-tree.ts";
import { KEY_INTERCEPTION_TIMEOUT_MS } from "./timing.ts";

const KEY_EVENTS = ["keydown", "keypress", "keyup", "beforeinput"];

let listenerController: AbortController | undefined;

/**
 * The page can move the focus while text is typed. The remaining keys would then act as shortcuts, or fill a field that
 * no guard has checked, so they are canceled.
 */
export function beginKeyInterception(field: Element): void {
  endKeyInterception();
  listenerController = new AbortController();
  const deadline = performance.now() + KEY_INTERCEPTION_TIMEOUT_MS;
  const checkEvent = (event: Event) => {
    const focused = getFocusedElement();
    // Some search boxes are replaced by a script-rendered copy at the first key.
    const isReplacement = !field.isConnected && focused instanceof HTMLInputElement && focused.matches(":read-write");
    if (
      !event.isTrusted ||
      event.timeStamp >= deadline ||
      isReplacement ||
      (focused && containsElement(field, focused))
    )
      return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of KEY_EVENTS)
    addEventListener(type, checkEvent, { capture: true, signal: listenerController.signal });
}

export function endKeyInterception(): void {
  listenerController?.abort();
}
