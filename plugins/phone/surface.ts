import type {
  Action,
  ActionResult,
  ContentOptions,
  Control,
  LocatedTarget,
  Observation,
  ObserveOptions,
  PageContent,
  RenderFormat,
  RequestGuard,
  ResolvedAction,
  Surface,
} from "../../src/core/index.ts";
import { type CallContext, Failure, hasFailureCode, quoteText, TIMEOUTS } from "../../src/util/index.ts";
import { ActionExecutor, assertOnScreen } from "./action-executor.ts";
import type { InputSender } from "./input-sender.ts";
import type { Screen } from "./screen.ts";
import { ScreenCache } from "./screen-cache.ts";
import type { ScreenCapture } from "./screen-capture.ts";
import { getScreenContent } from "./screen-content.ts";

const EMPTY_OBSERVATION: Observation = {
  url: "",
  title: "",
  heading: "",
  text: "",
  controls: [],
  total: { controls: 0, textChars: 0 },
  fingerprint: "",
  frames: [],
  notes: [],
};

/** Returns how long to wait for the screen that `action` is expected to produce. */
function getEffectTimeoutMs(action: Action): number {
  if (action.action !== "wait")
    return action.action === "navigate" || action.action === "app" ? TIMEOUTS.busyMs : TIMEOUTS.eventMs;
  if (action.seconds !== undefined) return action.seconds * 1000;
  return action.text ? TIMEOUTS.requestMs : TIMEOUTS.graceMs;
}

/** A change of URL, or of more than half of the lines, counts as a navigation. */
function diffScreens(before: Screen | undefined, after: Screen, options: ObserveOptions): ActionResult {
  const [oldLines, newLines] = [new Set(before?.lines), new Set(after.lines)];
  const addedLines = after.lines.filter((line) => !oldLines.has(line));
  const changed = before?.fingerprint !== after.fingerprint;
  if (!before || before.url !== after.url || addedLines.length * 2 > after.lines.length)
    return { navigated: true, changed, diff: after.toObservation(options), removedText: "" };
  const oldStateKeys = new Set(before.elements.map(({ stateKey }) => stateKey));
  const changedElements = after.elements.filter(({ stateKey }) => !oldStateKeys.has(stateKey));
  return {
    navigated: false,
    changed,
    diff: after.toObservation({ ...options, query: undefined }, addedLines, changedElements),
    removedText: before.lines.filter((line) => !newLines.has(line)).join("\n"),
  };
}

export class PhoneSurface implements Surface {
  /** Each command opens a new ADB connection, so the surface stays usable after the phone reconnects. */
  readonly connected = true;
  private readonly screenCache: ScreenCache;
  private readonly executor: ActionExecutor;

  constructor(
    private readonly capture: ScreenCapture,
    inputSender: InputSender,
    requestGuard: RequestGuard,
  ) {
    this.screenCache = new ScreenCache(capture, requestGuard.secrets);
    this.executor = new ActionExecutor(this.screenCache, capture, inputSender);
  }

  async observe(options: ObserveOptions, call: CallContext): Promise<Observation> {
    return (await this.screenCache.getScreen(call)).toObservation(options);
  }

  async locate(target: LocatedTarget, call: CallContext): Promise<Control | undefined> {
    const screen = await this.screenCache.getScreen(call);
    if ("x" in target) {
      assertOnScreen(target, screen);
      return screen.findControlAt(target.x, target.y);
    }
    const element = "ref" in target ? screen.getElement(target.ref) : screen.focusedElement;
    if (!element) return undefined;
    const control = screen.toControl(element);
    // For static text, guards check the view that would receive the tap.
    const point = control.role === "text" ? screen.findTapPoint(element.node) : undefined;
    return point && "x" in point
      ? { ...control, ...screen.findControlAt(point.x, point.y), ref: control.ref }
      : control;
  }

  async act(resolvedAction: ResolvedAction, options: ObserveOptions, call: CallContext): Promise<ActionResult> {
    const { action } = resolvedAction;
    const { screenCache } = this;
    const before = screenCache.peekScreen(call);
    const isExpectedScreen = await this.executor.executeAction(resolvedAction, before, call);
    let after: Screen;
    try {
      after = await (isExpectedScreen
        ? screenCache.waitForScreen(isExpectedScreen, getEffectTimeoutMs(action), call)
        : screenCache.getScreen(call));
    } catch (error) {
      if (!hasFailureCode(error, "unresponsive") || action.action === "wait") throw error;
      const diff = { ...EMPTY_OBSERVATION, notes: [`The input was sent. ${error.message}`] };
      return { navigated: false, changed: true, diff, removedText: "" };
    }
    if (action.action === "wait" && action.text && !isExpectedScreen?.(after))
      throw new Failure("not_found", `The text ${quoteText(action.text)} did not appear.`);
    return { ...diffScreens(before, after, options), hasPendingWork: true };
  }

  async render(format: RenderFormat, call: CallContext): Promise<string> {
    if (format === "text" || format === "markdown") return (await this.screenCache.getScreen(call)).lines.join("\n");
    throw new Failure("invalid_arguments", `A phone does not support format=${format}.`, {
      hint: "Use controls, text or screenshot, or jev_phone_dump_ui.",
    });
  }

  async readContent({ list }: ContentOptions, call: CallContext): Promise<PageContent> {
    const { lines, largestScrollableNode, appWindow } = await this.screenCache.getScreen(call);
    const root = largestScrollableNode ?? appWindow;
    if (list && root) return getScreenContent(root);
    return { blocks: lines.map((text) => ({ type: "paragraph", text })), containers: [] };
  }

  screenshot(call: CallContext) {
    return this.capture.takeScreenshot(call);
  }

  takeErrors() {
    return { errors: [], dropped: 0 };
  }

  async close(): Promise<void> {}
}
