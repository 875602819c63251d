import type { Snapshot } from "./snapshot.ts";
import { type DynamicSelector, findDynamicSelectors, readStyleSheets, type StyleSheets } from "./style-sheets.ts";

/** Above these limits, monitoring would cost about as much as the traversal that it avoids. */
const MAX_DYNAMIC_SELECTORS = 120;
const MIN_RULE_BUDGET = 200;
/** The states that are monitored when the selectors are unknown. */
const ALL_STATES =
  ":hover :active :focus :focus-visible :target :checked :indeterminate :placeholder-shown :invalid :user-valid :user-invalid :out-of-range :autofill :popover-open :modal :fullscreen :not(:defined)".split(
    " ",
  );
/** The user agent's sheet shows a popover without a mutation. */
const USER_AGENT_SELECTORS = [":popover-open"];

/** The elements whose subtrees may be rendered differently, or `all`. */
export type StyleChanges = Element[] | "all";

export const listAnimations = ({ shadowRoots }: Snapshot): Animation[] =>
  [document, ...shadowRoots].flatMap((root) => root.getAnimations());

const getLayoutState = () =>
  `${innerWidth} ${innerHeight} ${document.fonts.status} ${document.fullscreenElement?.localName}`;

const getRuleBudget = ({ visitedElements }: Snapshot) => Math.max(MIN_RULE_BUDGET, visitedElements.length);

/** Detects the style changes that a `MutationObserver` cannot: CSSOM edits, states, non-local selectors, animations. */
export class StyleMonitor {
  private readonly roots: (Document | ShadowRoot)[];
  private readonly layoutState = getLayoutState();
  /** Undefined if the dependencies are unknown, so that any mutation or state change can restyle any element. */
  private readonly selectors: DynamicSelector[] | undefined;
  private readonly states: string[];
  private readonly matchesBySelector = new Map<string, Element[]>();
  private animationStates = new Map<Animation, { target: Element | null; progress: string }>();

  /** Returns undefined if a traversal is cheaper than monitoring. */
  static create(snapshot: Snapshot): StyleMonitor | undefined {
    const maxRules = getRuleBudget(snapshot);
    const sheets = readStyleSheets([document, ...snapshot.shadowRoots], maxRules);
    return sheets && new StyleMonitor(snapshot, sheets, maxRules);
  }

  private constructor(
    snapshot: Snapshot,
    private readonly sheets: StyleSheets,
    private readonly maxRules: number,
  ) {
    this.roots = [document, ...snapshot.shadowRoots];
    // `:host`, `::slotted` and `::part` cross tree boundaries, which `querySelectorAll` does not.
    const isOpaque = sheets.isOpaque || this.roots.length > 1;
    const selectors = isOpaque ? undefined : findDynamicSelectors([...USER_AGENT_SELECTORS, ...sheets.selectorTexts]);
    const isValid = ({ selector, states }: DynamicSelector) =>
      [selector, ...states].every((each) => CSS.supports(`selector(${each})`));
    if (selectors && selectors.length <= MAX_DYNAMIC_SELECTORS && selectors.every(isValid)) this.selectors = selectors;
    this.states = this.selectors ? [...new Set(this.selectors.flatMap(({ states }) => states))] : ALL_STATES;
    this.updateStates();
    for (const { selector } of this.selectors ?? []) this.updateMatches(selector);
    this.updateAnimations(snapshot);
  }

  /** Returns the changes since the previous call. After `all`, the monitor must be replaced. */
  takeChanges(snapshot: Snapshot, hasMutations: boolean): StyleChanges {
    const { selectors, roots } = this;
    if ((hasMutations && !selectors) || this.layoutState !== getLayoutState()) return "all";
    if (readStyleSheets(roots, this.maxRules)?.text !== this.sheets.text) return "all";
    // `attachShadow` produces no mutation record.
    const knownRoots = new Set(roots);
    if (snapshot.visitedElements.some(({ shadowRoot }) => shadowRoot && !knownRoots.has(shadowRoot))) return "all";
    const changedStates = this.updateStates();
    if (!selectors && changedStates.length > 0) return "all";
    const restyledElements = (selectors ?? [])
      .filter(({ states }) => hasMutations || states.some((state) => changedStates.includes(state)))
      .flatMap(({ selector }) => this.updateMatches(selector));
    return [...restyledElements, ...this.updateAnimations(snapshot)];
  }

  /** Returns the states whose set of elements has changed. In quirks mode, a bare `:hover` matches only links. */
  private updateStates(): string[] {
    return this.states.filter((state) => this.updateMatches(`:where(*)${state}`).length > 0);
  }

  /** Returns the elements that have started or stopped matching `selector`. */
  private updateMatches(selector: string): Element[] {
    const previous = this.matchesBySelector.get(selector);
    const current = this.roots.flatMap((root) => [...root.querySelectorAll(selector)]);
    this.matchesBySelector.set(selector, current);
    if (!previous || (previous.length === current.length && previous.every((each, index) => each === current[index])))
      return [];
    return [...new Set(previous).symmetricDifference(new Set(current))];
  }

  /** Returns the targets of the animations that have started, advanced or ended. */
  private updateAnimations(snapshot: Snapshot): Element[] {
    const previous = this.animationStates;
    const current: typeof previous = new Map();
    for (const animation of listAnimations(snapshot)) {
      const { effect, currentTime, playState } = animation;
      const target = effect instanceof KeyframeEffect ? effect.target : null;
      current.set(animation, { target, progress: `${currentTime}${playState}` });
    }
    this.animationStates = current;
    return [...previous, ...current]
      .filter(([animation]) => previous.get(animation)?.progress !== current.get(animation)?.progress)
      .flatMap(([, { target }]) => target ?? []);
  }
}
