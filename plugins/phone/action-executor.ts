import type { Action, Control, Direction, Point, ResolvedAction } from "../../src/core/index.ts";
import { type CallContext, createActionabilityFailure, Failure, quoteText, TIMEOUTS } from "../../src/util/index.ts";
import { getFieldValue, isEditable, isSecret } from "./controls.ts";
import { hasFlag, type ViewNode } from "./hierarchy.ts";
import type { InputSender } from "./input-sender.ts";
import type { Screen } from "./screen.ts";
import type { ScreenCache, ScreenPredicate } from "./screen-cache.ts";
import type { ScreenCapture } from "./screen-capture.ts";

const SCROLL_GESTURE_MS = 400;
/** A faster swipe flings the list, which would skip the records that follow the anchor. */
const SLOW_SCROLL_GESTURE_MS = 1200;
const DRAG_GESTURE_MS = 1000;

const createNotOperableFailure = (detail: string, control: Control | undefined) =>
  createActionabilityFailure({ errorCode: "not_operable", detail }, control);

export function assertOnScreen({ x, y }: Point, screen: Screen | undefined): void {
  if (!screen || (x < screen.width && y < screen.height)) return;
  throw new Failure(
    "invalid_arguments",
    `The point x=${x}, y=${y} is outside the ${screen.width} × ${screen.height} screen. Nothing was done.`,
    {
      hint: "Use screen pixels, not those of a scaled screenshot, or tap by ref.",
    },
  );
}

function getScrollGesture(screen: Screen, direction: Direction): [from: Point, to: Point] {
  const [left, top, right, bottom] = screen.largestScrollableNode?.bounds ?? [0, 0, screen.width, screen.height];
  const getPoint = (fraction: number) =>
    /left|right/.test(direction)
      ? { x: left + (right - left) * fraction, y: (top + bottom) / 2 }
      : { x: (left + right) / 2, y: top + (bottom - top) * fraction };
  return /down|bottom|right/.test(direction) ? [getPoint(0.75), getPoint(0.25)] : [getPoint(0.25), getPoint(0.75)];
}

/** Translates actions into phone input. */
export class ActionExecutor {
  constructor(
    private readonly screenCache: ScreenCache,
    private readonly capture: ScreenCapture,
    private readonly inputSender: InputSender,
  ) {}

  /** Sends the input. Returns a predicate for the expected screen, or undefined if that screen is already cached. */
  async executeAction(
    { action, control, destination }: ResolvedAction,
    previousScreen: Screen | undefined,
    call: CallContext,
  ): Promise<ScreenPredicate | undefined> {
    const { inputSender } = this;
    const hasChanged = (screen: Screen) => screen.fingerprint !== previousScreen?.fingerprint;
    if (control?.disabled) throw createNotOperableFailure("it is disabled", control);
    switch (action.action) {
      case "click":
        await inputSender.sendTap("x" in action.target ? action.target : await this.getTapPoint(control, call), call);
        return hasChanged;
      case "type":
        return this.typeText(action, control, call);
      case "press":
        if (control && action.target && !("focused" in action.target)) await this.focusField(control, call);
        await inputSender.pressKey(action.key, call);
        return hasChanged;
      case "back":
        await inputSender.pressKey("Back", call);
        return hasChanged;
      case "swipe":
        for (const point of [action.from, action.to]) assertOnScreen(point, previousScreen);
        await inputSender.sendSwipe(action.from, action.to, action.durationMs, call);
        return hasChanged;
      case "drag": {
        const { target, to, offset = { x: 0, y: 0 } } = action;
        const start = "x" in target ? target : await this.getTapPoint(control, call);
        const { x, y } = !to ? start : "x" in to ? to : await this.getTapPoint(destination, call);
        const end = { x: Math.max(0, x + offset.x), y: Math.max(0, y + offset.y) };
        for (const point of [start, end]) assertOnScreen(point, previousScreen);
        await inputSender.sendSwipe(start, end, DRAG_GESTURE_MS, call);
        return hasChanged;
      }
      case "scroll": {
        const [from, to] = getScrollGesture(await this.screenCache.getScreen(call), action.direction);
        await inputSender.sendSwipe(from, to, action.anchor ? SLOW_SCROLL_GESTURE_MS : SCROLL_GESTURE_MS, call);
        return hasChanged;
      }
      case "navigate":
        await inputSender.openUrl(action.url, call);
        return (screen) => screen.url.startsWith("http") && hasChanged(screen) && screen.lines.length > 0;
      case "app":
        await (action.start ? inputSender.startApp(action.package, call) : inputSender.stopApp(action.package, call));
        return (screen) =>
          !action.start || screen.elements.some(({ node }) => node.attributes.package === action.package);
      case "wait": {
        const { text, seconds } = action;
        if (text) return (screen) => screen.lines.join(" ").includes(text);
        return seconds === undefined ? hasChanged : () => false;
      }
      default:
        throw createNotOperableFailure(`a phone does not support ${action.action}; tap it instead`, control);
    }
  }

  private async getTapPoint(control: Control | undefined, call: CallContext): Promise<Point> {
    const screen = await this.screenCache.getScreen(call);
    const result = screen.findTapPoint(screen.getElement(control?.ref ?? "").node);
    if ("coveredBy" in result)
      throw createActionabilityFailure({ errorCode: "covered", detail: result.coveredBy }, control);
    return result;
  }

  /** Returns the focused node. A tap can replace the field with another, which is accepted only if it is a search field. */
  private async focusField(control: Control, call: CallContext): Promise<ViewNode> {
    const previousScreen = await this.screenCache.getScreen(call);
    const { node } = previousScreen.getElement(control.ref);
    if (!isEditable(node)) throw createNotOperableFailure("it is not a text field", control);
    if (hasFlag(node, "focused")) return node;
    await this.inputSender.sendTap(await this.getTapPoint(control, call), call);
    const hasFocusedField = ({ focusedElement }: Screen) =>
      focusedElement !== undefined &&
      isEditable(focusedElement.node) &&
      (focusedElement.ref === control.ref || !previousScreen.elements.some(({ ref }) => ref === focusedElement.ref));
    const screen = await this.screenCache.waitForScreen(hasFocusedField, TIMEOUTS.eventMs, call);
    const field = screen.focusedElement;
    if (field && hasFocusedField(screen) && !isSecret(field.node)) {
      if (field.ref === control.ref || /search|url_bar|query/i.test(screen.toControl(field).traits.hints))
        return field.node;
    }
    throw createNotOperableFailure("it did not receive focus", control);
  }

  private async typeText(
    action: Action & { action: "type" },
    control: Control | undefined,
    call: CallContext,
  ): Promise<ScreenPredicate | undefined> {
    if (!control) {
      throw new Failure("not_found", "No field has focus. Nothing was typed.", {
        hint: "Tap a field first, or pass its ref.",
      });
    }
    const field = await this.focusField(control, call);
    // A line break would be sent as Enter, which can submit the field.
    const text = action.text.replace(/\r\n|[\r\n\t]/g, " ");
    await this.inputSender.replaceText(text, getFieldValue(field).length, this.capture.agentRoute, call);
    const hasExpectedValue = ({ focusedElement }: Screen) =>
      focusedElement !== undefined && (text === "" || getFieldValue(focusedElement.node) === text);
    const typedScreen = await this.screenCache.waitForScreen(hasExpectedValue, TIMEOUTS.eventMs, call);
    if (!hasExpectedValue(typedScreen)) {
      const actualValue = typedScreen.focusedElement && typedScreen.toControl(typedScreen.focusedElement).value;
      throw new Failure(
        "not_operable",
        `The field's value is ${quoteText(actualValue ?? "")}, not the typed text. Nothing was submitted.`,
        {
          hint: "The field may limit its length or its characters.",
        },
      );
    }
    if (!action.submit) return undefined;
    await this.inputSender.pressKey("Enter", call);
    return (screen) => screen.fingerprint !== typedScreen.fingerprint;
  }
}
