import type { Control, DecisionContext, ResolvedAction } from "../../src/core/index.ts";
import {
  acceptsText,
  createClickAction,
  createHoverAction,
  createSelectAction,
  createTypeAction,
  PAGE_ACTIONS,
} from "../../src/runtime/index.ts";
import { foldText, parseQuery, rankItems, truncateText } from "../../src/text/index.ts";
import { countJsonBytes, fitText } from "../../src/util/index.ts";

/** Exceeds the number of controls that fit in the largest request. */
export const MAX_RANKED_CONTROLS = 150;
const MAX_OPTIONS_PER_SELECT = 12;
const SEARCH_FIELD_PATTERN = /search|query|find|\bq\b|ค้น|tìm|搜/i;

export const KEY_NAMES = ["Enter", "Escape", "Tab", "ArrowDown", "ArrowUp", "ArrowRight", "ArrowLeft", "Space"];

export interface ActionOption {
  text: string;
  /** A `type` action has empty text at this stage. */
  resolvedAction?: ResolvedAction;
}

/** The options of one request. `nextOffset` is the index of the first ranked control that it omits. */
export interface OptionBatch {
  options: Map<string, ActionOption>;
  nextOffset: number | undefined;
}

function formatControl({
  role,
  name,
  placeholder,
  context = placeholder,
  value,
  checked,
  pressed,
  selected,
  expanded,
}: Control): string {
  const isOn = checked ?? pressed;
  const states = [
    isOn === undefined ? "" : isOn ? "on" : "off",
    selected ? "selected" : "",
    expanded === undefined ? "" : expanded ? "expanded" : "collapsed",
    value ? `now ${JSON.stringify(truncateText(value, 40))}` : "",
  ].filter(Boolean);
  const contextSuffix = context ? ` (${fitText(context, 70)})` : "";
  return `${role} "${fitText(name, 120)}"${contextSuffix}${states.length > 0 ? ` [${states.join(", ")}]` : ""}`;
}

function createControlOptions(control: Control, { goal, values }: DecisionContext): [label: string, ActionOption][] {
  const { ref, options, traits } = control;
  if (options) {
    const unselectedOptions = options.filter((option) => option && option !== control.value);
    const matchingOptions = rankItems(
      parseQuery(`${goal} ${Object.values(values).join(" ")}`),
      unselectedOptions,
      (option) => ({
        own: foldText(option),
      }),
    );
    return [...new Set([...matchingOptions, ...unselectedOptions])].slice(0, MAX_OPTIONS_PER_SELECT).map((option) => [
      `select_${ref}_${options.indexOf(option)}`,
      {
        text: `choose "${option}" in list "${fitText(control.name, 60)}"`,
        resolvedAction: createSelectAction(control, option),
      },
    ]);
  }
  const text = formatControl(control);
  if (!acceptsText(control)) {
    const hoverOption: [string, ActionOption] = [
      `hover_${ref}`,
      { text: `hover over ${text}`, resolvedAction: createHoverAction(control) },
    ];
    const canOpenMenu = /hover/i.test(goal) || (control.href !== undefined && traits.hints.includes("aria-haspopup"));
    return [
      [`click_${ref}`, { text, resolvedAction: createClickAction(control) }],
      ...(canOpenMenu ? [hoverOption] : []),
    ];
  }
  const searchOption: [string, ActionOption] = [
    `search_${ref}`,
    { text: `type into ${text} and press Enter`, resolvedAction: createTypeAction(control, "", true) },
  ];
  const typeOption: [string, ActionOption] = [
    `type_${ref}`,
    { text: `type into ${text}`, resolvedAction: createTypeAction(control, "") },
  ];
  const isSearchField =
    control.role === "searchbox" ||
    traits.region === "search" ||
    SEARCH_FIELD_PATTERN.test(`${control.name} ${traits.hints}`);
  const hasPopup = control.role === "combobox" || /date|picker|calendar|haspopup/i.test(traits.hints);
  if (!isSearchField)
    return hasPopup
      ? [typeOption, [`click_${ref}`, { text, resolvedAction: createClickAction(control) }]]
      : [typeOption];
  return control.role === "combobox" || (traits.form?.fields.length ?? 1) > 1
    ? [searchOption, typeOption]
    : [searchOption];
}

/** Returns the page's ranked controls, starting at `offset`. */
export async function getRankedControls({ page, goal, values, observePage }: DecisionContext, offset: number) {
  const query = [goal, ...Object.keys(values)].join(" ");
  const hasAllControls = offset === 0 && page.controls.length >= Math.min(MAX_RANKED_CONTROLS, page.total.controls);
  const { controls, total } = hasAllControls
    ? page
    : await observePage({
        query,
        includeNonMatching: true,
        controls: MAX_RANKED_CONTROLS,
        controlOffset: offset,
        textChars: 0,
      });
  return { controls, total, offset };
}

/** Returns the top-ranked actions that fit the limits, excluding those that fail `isViableAction`. */
export async function createOptionBatch(
  decisionContext: DecisionContext,
  { controls, total, offset }: Awaited<ReturnType<typeof getRankedControls>>,
  maxOptions: number,
  maxBytes: number,
): Promise<OptionBatch> {
  const { history, goal } = decisionContext;
  const pageOptions = new Map<string, ActionOption>([
    ["done", { text: "The goal is met; stop" }],
    ["none", { text: "No option helps" }],
  ]);
  const pageActionTexts = {
    scroll_down: "Scroll down to load more",
    ...(history.some(({ navigated }) => navigated) && { back: "Go back: this page was a wrong turn" }),
    wait: "Wait: the page is still loading",
  };
  for (const [label, text] of Object.entries(pageActionTexts)) {
    const resolvedAction = PAGE_ACTIONS[label as keyof typeof pageActionTexts];
    if (await decisionContext.isViableAction(resolvedAction)) pageOptions.set(label, { text, resolvedAction });
  }
  if (history.length > 0 || /press|key/i.test(goal)) pageOptions.set("press_key", { text: "Press a key" });

  const options = new Map<string, ActionOption>();
  const offeredIdentities = new Set<string>();
  let [usedBytes, controlCount] = [0, 0];
  for (const control of controls) {
    const controlOptions = createControlOptions(control, decisionContext).slice(
      0,
      Math.max(1, Math.floor(maxOptions / 4)),
    );
    const optionBytes = controlOptions.reduce(
      (sum, [label, { text }]) => sum + label.length + countJsonBytes(text) + 4,
      0,
    );
    if (
      controlCount > 0 &&
      (usedBytes + optionBytes > maxBytes || options.size + controlOptions.length + pageOptions.size >= maxOptions)
    )
      break;
    controlCount++;
    // Links with equal name and URL share one option; duplicates would split its probability.
    const identity =
      control.href?.startsWith("http") && !control.href.endsWith("#") ? `${control.name} ${control.href}` : control.ref;
    if (offeredIdentities.has(identity)) continue;
    offeredIdentities.add(identity);
    usedBytes += optionBytes;
    for (const [label, option] of controlOptions)
      if (option.resolvedAction && (await decisionContext.isViableAction(option.resolvedAction)))
        options.set(label, option);
  }
  const nextOffset = offset + controlCount < total.controls ? offset + controlCount : undefined;
  if (nextOffset)
    pageOptions.set("more_controls", { text: "The needed control is not listed; list more of this page" });
  return { options: new Map([...options, ...pageOptions]), nextOffset };
}
