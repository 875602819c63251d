import type {
  ActionabilityError,
  Control,
  Direction,
  ListOptions,
  LocatedTarget,
  ObserveOptions,
  Point,
} from "../../../src/core/index.ts";
import { foldText } from "../../../src/text/index.ts";
import { serializeAria } from "./aria-snapshot.ts";
import { beginClickInterception, endClickInterception } from "./click-interceptor.ts";
import { getFrameContent } from "./content-blocks.ts";
import { getCurrentValue } from "./control-state.ts";
import { describeItem, getElementByRef, getItemByRef } from "./controls.ts";
import { registerRootClickListener } from "./delegation.ts";
import { beginAction, endAction, getDiff } from "./diff.ts";
import { getLabels } from "./document-indexes.ts";
import { waitForAnimationFrame, waitForNextTask } from "./event-loop.ts";
import { focusElement, prepareTyping, readTypedValue } from "./fields.ts";
import { getElementAtPoint, getFocusedElement, iterateAncestors } from "./flat-tree.ts";
import { getContentOrigin, getFrameByKey, getFrameKey } from "./frames.ts";
import { allowGeneratedDownloads, cancelGeneratedDownloads } from "./generated-downloads.ts";
import {
  createHitPredicate,
  findDropPoint,
  findHitPoint,
  type HitTestResult,
  mapPointFromFrame,
  waitForStablePosition,
} from "./hit-test.ts";
import { endKeyInterception } from "./key-interceptor.ts";
import { getListContent, scrollFromNode } from "./list-content.ts";
import { getCachedPage, getFreshPage, invalidateAll, stopTracking, waitForChange } from "./mutation-tracker.ts";
import { divertNewTabLinks, stopDivertingNewTabLinks } from "./new-tab-links.ts";
import { observePage } from "./observation.ts";
import { sampleActivity } from "./page-activity.ts";
import { isProbeRequired, registerProbeResults, requireProbe, takeProbeCandidates } from "./probes.ts";
import { getFieldKind } from "./roles.ts";
import { scrollContent } from "./scrolling.ts";
import { selectOption } from "./select-options.ts";
import { getStructuredData, serializeHtml } from "./serialization.ts";
import { readSlider } from "./sliders.ts";
import type { SnapshotItem } from "./snapshot.ts";
import { addTextTargets } from "./text-targets.ts";
import { SECRET_MASK_TIMEOUT_MS } from "./timing.ts";
import { stopWatchingUserInput, watchUserInput } from "./user-input.ts";

const STALE_ERROR: ActionabilityError = { errorCode: "stale", detail: "" };

/** `click` also starts click interception. `drop` has no hit test, because the dragged element may cover the control. */
export type PointerUse = "click" | "hover" | "drop";

/** The control at a target, or the child frame in which to continue the lookup. */
type LocateResult = { control?: Control } | { frameKey: number; frameTarget: LocatedTarget };

function runOnControl<T>(ref: string, operation: (element: Element) => T): T | ActionabilityError {
  const item = getItemByRef(ref, getCachedPage());
  return item ? operation(item.element) : STALE_ERROR;
}

function locateControl(target: LocatedTarget): LocateResult {
  const page = getCachedPage();
  const toResult = (item: SnapshotItem | undefined) => ({ control: item && describeItem(item, page) });
  if ("ref" in target) return toResult(getItemByRef(target.ref, page));
  const element = "x" in target ? getElementAtPoint(target.x, target.y) : getFocusedElement();
  if (!element) return {};
  if (page.snapshot.frames.includes(element)) {
    const { left, top, scale } = getContentOrigin(element);
    const frameTarget = "x" in target ? { x: (target.x - left) / scale, y: (target.y - top) / scale } : target;
    return { frameKey: getFrameKey(element), frameTarget };
  }
  const getItem = (ancestor: Element) =>
    page.getItem((ancestor instanceof HTMLLabelElement && ancestor.control) || ancestor);
  return toResult(iterateAncestors(element).map(getItem).find(Boolean));
}

async function findInputPoint(ref: string, use: PointerUse): Promise<HitTestResult> {
  const boundElement = getElementByRef(ref);
  if (use === "drop") return boundElement?.isConnected ? findDropPoint(boundElement) : STALE_ERROR;
  if (boundElement) await waitForStablePosition(boundElement);
  return runOnControl(ref, (element) => {
    const isValidHit = createHitPredicate(element, getCachedPage());
    const result = findHitPoint(element, isValidHit);
    if (use === "click" && !("errorCode" in result)) beginClickInterception(isValidHit);
    return result;
  });
}

let maskAnimations: Animation[] = [];

/** The methods that the bridge can call in a document. */
export const api = {
  dispose(): void {
    endClickInterception();
    endKeyInterception();
    stopDivertingNewTabLinks();
    stopTracking();
    stopWatchingUserInput();
    allowGeneratedDownloads();
  },

  // These two return undefined while a probe is required, because its results would invalidate theirs.
  observePage: (options: ObserveOptions) =>
    isProbeRequired ? undefined : observePage(addTextTargets(getFreshPage(), options), options),
  /** With `followsSample`, no task has run since a sample in the same batch validated the snapshot. */
  getDiff: (options: ObserveOptions, followsSample = false) =>
    isProbeRequired ? undefined : getDiff(followsSample ? getCachedPage() : getFreshPage(), options),

  locateControl,
  hasText: (text: string): boolean => foldText(getFreshPage().snapshot.lines.join(" ")).includes(foldText(text)),
  renderPage(format: "text" | "html" | "aria" | "markup"): string {
    const page = getFreshPage();
    if (format === "text") return page.snapshot.lines.join("\n");
    return format === "aria" ? serializeAria(page) : serializeHtml(page.snapshot, format === "markup");
  },
  getContent: () => getFrameContent(getFreshPage().snapshot),
  getListContent: (options: ListOptions) => getListContent(getFreshPage(), options),
  scrollFromNode,
  getStructuredData,

  requireProbe,
  registerRootClickListener,
  takeProbeCandidates: () => takeProbeCandidates(getCachedPage()),
  registerProbeResults: (...nodes: Node[]) => registerProbeResults(nodes, getCachedPage()),
  getViewport: () => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, pixelRatio: devicePixelRatio }),
  getFrameElement: getFrameByKey,

  findInputPoint,
  mapPointFromFrame(frameKey: number, point: Point): HitTestResult {
    const frame = getFrameByKey(frameKey);
    return frame ? mapPointFromFrame(frame, point) : STALE_ERROR;
  },
  isHovered(ref: string): boolean {
    const element = getElementByRef(ref);
    return element !== undefined && [element, ...getLabels(element)].some((part) => part.matches(":hover"));
  },
  endClickInterception,
  focusControl: (ref: string) => runOnControl(ref, focusElement),
  async prepareTyping(ref: string, text: string) {
    const result = await findInputPoint(ref, "hover");
    return "errorCode" in result ? result : runOnControl(ref, (field) => prepareTyping(field, text));
  },
  selectOption: (ref: string, option: string) => runOnControl(ref, (element) => selectOption(element, option)),
  getFieldValue(ref: string): string | undefined {
    const field = getElementByRef(ref);
    return field?.isConnected ? getCurrentValue(field) : undefined;
  },
  endTyping(ref: string) {
    endKeyInterception();
    return readTypedValue(getElementByRef(ref));
  },
  /** A slider's value is often rendered in the next frame. */
  async readSlider(ref: string) {
    await waitForAnimationFrame().then(waitForNextTask);
    const slider = getElementByRef(ref);
    return slider?.isConnected ? readSlider(slider) : STALE_ERROR;
  },
  scrollPage(direction: Direction, ref?: string) {
    const scrollFrom = (element?: Element) => {
      const hasScrolled = scrollContent(direction, element, getCachedPage());
      if (hasScrolled === true) invalidateAll();
      return hasScrolled;
    };
    return ref ? runOnControl(ref, scrollFrom) : scrollFrom();
  },

  beginAction(ref: string | undefined, isWait: boolean) {
    if (!isWait) stopWatchingUserInput();
    return beginAction(getElementByRef(ref ?? ""), isWait);
  },
  watchUserInput,
  cancelGeneratedDownloads,
  divertNewTabLinks,
  sampleActivity,
  waitForChange,
  waitForPaint: () =>
    new Promise<void>((resolve) => requestAnimationFrame(() => requestAnimationFrame(() => resolve()))),
  endAction(): void {
    stopDivertingNewTabLinks();
    endKeyInterception();
    endAction();
  },

  /** Hides the text of secret fields for a screenshot. An animation does so without mutating the DOM. */
  maskSecretFields(shouldMask: boolean): void {
    for (const animation of maskAnimations) animation.cancel();
    const fields = shouldMask
      ? getFreshPage().controls.filter(({ element }) => getFieldKind(element) === "secret")
      : [];
    const keyframe = { color: "transparent", webkitTextFillColor: "transparent" };
    maskAnimations = fields.map(({ element }) => element.animate([keyframe, keyframe], SECRET_MASK_TIMEOUT_MS));
  },
};

export type PageApi = typeof api;
