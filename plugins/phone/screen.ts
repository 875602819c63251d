import { hash } from "node:crypto";
import type { Control, Observation, ObserveOptions, Point } from "../../src/core/index.ts";
import {
  findPassages,
  foldText,
  parseQuery,
  rankItems,
  summarizePassages,
  truncateText,
} from "../../src/text/index.ts";
import { createActionabilityFailure } from "../../src/util/index.ts";
import {
  createControl,
  getFieldValue,
  getName,
  getRole,
  isAddressBar,
  isControl,
  isEditable,
  isSecret,
  isTouchable,
} from "./controls.ts";
import { containsPoint, hasArea, hasFlag, parseHierarchy, type ViewNode } from "./hierarchy.ts";
import { PromptReader } from "./prompt-reader.ts";
import { collectElements, type RefRegistry, type ScreenElement } from "./screen-elements.ts";

/** Candidate tap positions on each axis, as fractions of a node's size, in order of preference. */
const TAP_POSITION_FRACTIONS = [0.5, 0.25, 0.75, 0.08, 0.92];
const SYSTEM_PACKAGE_PATTERN = /systemui|inputmethod|keyboard/;
/** Longer text inside a control is content, not the label of a button. */
const MAX_BUTTON_LABEL_WORDS = 3;

/** Returns the HTTP(S) URL in a browser's address bar, unless the bar is being edited. */
function readAddressBar(nodes: ViewNode[]): string | undefined {
  const label = nodes.find((node) => isAddressBar(node) && !hasFlag(node, "focused"))?.label ?? "";
  const url = /^\S+$/.test(label) ? URL.parse(label.includes("://") ? label : `https://${label}`) : undefined;
  return url?.protocol.startsWith("http") ? url.href : undefined;
}

/** One parsed dump of a phone's screen. */
export class Screen {
  readonly capturedAt = performance.now();
  readonly width: number;
  readonly height: number;
  readonly url: string;
  readonly lines: string[];
  readonly fingerprint: string;
  readonly elements: ScreenElement[];
  private readonly promptReader = new PromptReader();
  private readonly nodes: ViewNode[];
  private readonly windows: ViewNode[];
  private readonly isTruncated: boolean;
  private readonly packageName: string;

  constructor(xml: string, refRegistry: RefRegistry) {
    ({ nodes: this.nodes, windows: this.windows, isTruncated: this.isTruncated } = parseHierarchy(xml));
    this.width = Math.max(...this.windows.map(({ bounds }) => bounds[2]));
    this.height = Math.max(...this.windows.map(({ bounds }) => bounds[3]));
    const appNodes = this.nodes.filter(
      (node) => hasArea(node) && !SYSTEM_PACKAGE_PATTERN.test(node.attributes.package ?? ""),
    );
    this.packageName = (appNodes[0] ?? this.nodes[0])?.attributes.package ?? "";
    this.url = readAddressBar(appNodes) ?? `android-app://${this.packageName}`;
    this.lines = (appNodes.length > 0 ? appNodes : this.nodes.filter(hasArea))
      .filter((node) => node.label && !isEditable(node))
      .map(({ label }) => label)
      .filter((line, index, lines) => line !== lines[index - 1]);

    this.elements = collectElements(this.nodes, refRegistry);
    const controlStates = this.elements
      .filter(({ isOperable }) => isOperable)
      .map(({ stateKey, node }) => [stateKey, node.bounds]);
    this.fingerprint = hash("sha1", JSON.stringify([this.url, this.lines, controlStates]));
  }

  /** The values of secret fields that the dump does not mask. */
  get secretValues(): string[] {
    return this.nodes
      .filter(isSecret)
      .map(getFieldValue)
      .filter((value) => !/^[•*·●]*$/.test(value));
  }

  get focusedElement(): ScreenElement | undefined {
    const focusedElements = this.elements.filter(({ node }) => hasFlag(node, "focused"));
    return focusedElements.find(({ node }) => isEditable(node)) ?? focusedElements[0];
  }

  get appWindow(): ViewNode | undefined {
    return this.windows.findLast(({ attributes }) => attributes.package === this.packageName);
  }

  get largestScrollableNode(): ViewNode | undefined {
    const getArea = ({ bounds: [left, top, right, bottom] }: ViewNode) => (right - left) * (bottom - top);
    return this.nodes.filter((node) => hasFlag(node, "scrollable")).sort((a, b) => getArea(b) - getArea(a))[0];
  }

  /** Throws `stale` if no element has `ref`. */
  getElement(ref: string): ScreenElement {
    const element = this.elements.find((candidate) => candidate.ref === ref);
    if (!element) throw createActionabilityFailure({ errorCode: "stale", detail: "" });
    return element;
  }

  toControl({ node, ref, context }: ScreenElement, includeAttributes = false): Control {
    const control = createControl(node, ref, context, includeAttributes);
    return { ...control, traits: { ...control.traits, prompt: this.promptReader.getPrompt(node) } };
  }

  /** Returns the control for guards to check. A short label at the point, such as "Like", counts as a button too. */
  findControlAt(x: number, y: number): Control | undefined {
    const targetNode = this.findTouchTarget(x, y);
    const targetElement = this.elements.find(({ node }) => node === targetNode);
    const label = this.elements.findLast(
      ({ node, isOperable }) => node.children.length === 0 && containsPoint(node, x, y) && !isOperable,
    );
    const control = targetElement && this.toControl(targetElement);
    if (!label || control?.traits.field || (control && label.name.split(" ").length > MAX_BUTTON_LABEL_WORDS))
      return control;
    const button = { ...this.toControl(label), role: "button" };
    return control ? { ...control, traits: { ...control.traits, parts: [button] } } : button;
  }

  /** Returns a point at which a tap reaches `node`, or the name of the view that covers it. */
  findTapPoint(node: ViewNode): Point | { coveredBy: string } {
    const [left, top, right, bottom] = node.bounds;
    const points = TAP_POSITION_FRACTIONS.flatMap((yFraction) =>
      TAP_POSITION_FRACTIONS.map((xFraction) => ({
        x: Math.floor(left + (right - left) * xFraction),
        y: Math.floor(top + (bottom - top) * yFraction),
      })),
    );
    const isDispatchedToNode = (target: ViewNode | undefined) =>
      target === node ||
      (target !== undefined && !hasFlag(target, "clickable") && target.parent === node) ||
      !isControl(node);
    const point = points.find(
      ({ x, y }) => x < this.width && y < this.height && isDispatchedToNode(this.findTouchTarget(x, y)),
    );
    if (point) return point;
    const coveringNode = points[0] && this.findTouchTarget(points[0].x, points[0].y);
    return {
      coveredBy:
        (coveringNode && (getName(coveringNode) || coveringNode.attributes["resource-id"])) || "another window",
    };
  }

  /** `lines` and `elements` restrict the observation to a subset of the screen, for a diff. */
  toObservation(options: ObserveOptions, lines = this.lines, elements = this.elements): Observation {
    const { controlOffset = 0, textOffset = 0, roles, includeAllNodes, includeNonMatching } = options;
    const query = options.query?.trim() ? parseQuery(options.query) : undefined;
    const candidates = elements.filter(
      ({ node, isOperable }) => (includeAllNodes || isOperable) && (roles?.includes(getRole(node)) ?? true),
    );
    const matches =
      query &&
      rankItems(query, candidates, ({ name, context = "", node }) => ({
        own: foldText(name),
        around: foldText(`${context} ${node.attributes["resource-id"]}`),
      }));
    const rankedElements =
      matches && includeNonMatching ? [...new Set([...matches, ...candidates])] : (matches ?? candidates);
    const text = (query && !includeNonMatching ? findPassages(options.query ?? "", { lines }) : lines).join("\n");
    const webView = this.nodes.find(({ attributes, label }) => label && attributes.class?.endsWith("WebView"));
    return {
      url: this.url,
      title: webView?.label ?? this.packageName,
      heading: webView?.label ?? this.lines[0] ?? "",
      text: truncateText(text.slice(textOffset), options.textChars),
      passages: options.query && includeNonMatching ? summarizePassages(options.query, { lines }) : undefined,
      controls: rankedElements
        .slice(controlOffset, controlOffset + options.controls)
        .map((element) => this.toControl(element, includeAllNodes)),
      total: { controls: rankedElements.length, textChars: text.length },
      fingerprint: this.fingerprint,
      frames: [],
      notes: this.isTruncated ? ["The view hierarchy exceeds the size limit, so this result is partial."] : [],
    };
  }

  /** Hit-tests the topmost window at the point, and returns the deepest touchable view that is drawn last. */
  private findTouchTarget(x: number, y: number): ViewNode | undefined {
    const getDrawingOrder = ({ attributes }: ViewNode) => Number(attributes["drawing-order"] ?? 0);
    const searchSubtree = (node: ViewNode): ViewNode | undefined => {
      for (const child of node.children.toSorted((a, b) => getDrawingOrder(a) - getDrawingOrder(b)).reverse()) {
        const target = searchSubtree(child);
        if (target) return target;
      }
      return containsPoint(node, x, y) && (isControl(node) || isTouchable(node)) ? node : undefined;
    };
    const topWindow = this.windows.findLast((root) => containsPoint(root, x, y));
    return topWindow && searchSubtree(topWindow);
  }
}
