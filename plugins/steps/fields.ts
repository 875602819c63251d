import type {
  ActingContext,
  Control,
  NamedTarget,
  Operation,
  ResolvedAction,
  Step,
  StepContext,
} from "../../src/core/index.ts";
import {
  acceptsText,
  createClickAction,
  createPressAction,
  createSelectAction,
  createTypeAction,
  LookupFailure,
} from "../../src/runtime/index.ts";
import { hasPhrase, normalizeText, splitIdentifier } from "../../src/text/index.ts";
import { quoteText } from "../../src/util/index.ts";
import { performDatePick, showsDate } from "./calendar.ts";
import { parseGoalDates, parseTime } from "./dates.ts";
import { type MatchMode, matchLabels } from "./label-matching.ts";
import { SEARCH_LABEL, SUBMIT_LABEL } from "./patterns.ts";
import { findSearchControl } from "./search.ts";
import { findControls, getSingleItem, listParses, toPageTarget } from "./target-lookup.ts";

const FIELD_ROLES = ["textbox", "searchbox", "combobox", "spinbutton", "listbox", "slider"];
const OPTION_ROLE = /^(?:option|radio|menuitemradio|menuitem|menuitemcheckbox|checkbox|switch|tab|treeitem)$/;

/** How to give a control a value. `resolvedAction` is absent if it already has it. */
interface Assignment {
  operation: Operation;
  resolvedAction?: ResolvedAction;
  /** Set if `resolvedAction` only opens a calendar: the readings of the date to pick in it. */
  dates?: string[];
}

export const isCheckable = ({ checked, pressed }: Control): boolean => checked !== undefined || pressed !== undefined;
export const isChecked = ({ checked, pressed, selected }: Control): boolean =>
  (checked ?? pressed ?? selected) === true;
export const isValueField = (control: Control): boolean => FIELD_ROLES.includes(control.role) && !isCheckable(control);
const isDropdownButton = ({ role, expanded }: Control) => role === "button" && expanded !== undefined;

/** A list with several selected options shows them separated by commas. */
export const hasOption = ({ value = "" }: Control, option: string): boolean =>
  `, ${normalizeText(value)}, `.includes(`, ${normalizeText(option)}, `);

export const listFields = async ({ observePage }: StepContext): Promise<Control[]> =>
  (await observePage({ roles: FIELD_ROLES, controls: 80, textChars: 0 })).controls;

/** Matches by label. In fuzzy mode, falls back to the field's markup name. */
async function findField(target: NamedTarget, context: StepContext, mode: MatchMode): Promise<Control | undefined> {
  const isEligible = (control: Control) => isValueField(control) || isDropdownButton(control);
  const { matches } = await findControls([target], context, mode, isEligible);
  const { name, within, index } = target;
  if (matches.length > 0 || mode === "exact" || !name || within || index) return getSingleItem(matches);
  const searchControl = SEARCH_LABEL.test(name) && !name.includes(" ") && (await findSearchControl(context));
  if (searchControl) return acceptsText(searchControl) ? searchControl : undefined;
  const hasMarkupName = ({ traits }: Control) => hasPhrase(splitIdentifier(traits.hints), splitIdentifier(name));
  return getSingleItem((await listFields(context)).filter(hasMarkupName));
}

/** Converts a date or a time to the format of a native field. */
function formatValue({ traits: { picker } }: Control, text: string, clause?: string): string {
  if (picker?.type === "time") return parseTime(text) ?? text;
  return (picker && parseGoalDates(text, clause).at(picker.isMonthFirst ? 0 : -1)) ?? text;
}

function assignToField(
  control: Control,
  fieldTarget: NamedTarget | undefined,
  text: string,
  clause?: string,
): Assignment | undefined {
  const target = toPageTarget(control, fieldTarget);
  const value = formatValue(control, text, clause);
  const dates = control.readonly && control.traits.field ? parseGoalDates(text, clause) : [];
  if (dates.length > 0) {
    const resolvedAction = showsDate(control, text, dates) ? undefined : createClickAction(control);
    return { operation: { action: "choose", target, text }, resolvedAction, dates };
  }
  const isEditable = (control.traits.field && !control.readonly) || control.role === "slider";
  if (isEditable && !control.options) {
    const resolvedAction = control.value === value ? undefined : createTypeAction(control, value);
    return { operation: { action: "type", target, text: value }, resolvedAction };
  }
  const option = control.options ? getSingleItem(matchLabels(control.options, value, "fuzzy")) : value;
  if (option === undefined) return undefined;
  const resolvedAction = hasOption(control, option) ? undefined : createSelectAction(control, option);
  return { operation: { action: "select", target, option }, resolvedAction };
}

function assignState(control: Control, expectedState: boolean, within?: string): Assignment {
  const target = toPageTarget(control, { name: "", within });
  const action = isCheckable(control) ? (expectedState ? "check" : "uncheck") : "click";
  const isSatisfied = isCheckable(control) && isChecked(control) === expectedState;
  return { operation: { action, target }, resolvedAction: isSatisfied ? undefined : createClickAction(control) };
}

/** Resolves an option without a field: an option control, else an option of a select, else any control. */
async function assignOption(name: string, context: StepContext, caption?: string): Promise<Assignment | undefined> {
  const isOption = ({ role }: Control) => OPTION_ROLE.test(role);
  const { matches } = await findControls([{ name }], context, "exact", isOption);
  const within = matches.length > 1 ? caption : undefined;
  const options = within ? (await findControls([{ name, within }], context, "exact", isOption)).matches : matches;
  const lists = (await listFields(context)).filter(
    (list) => matchLabels(list.options ?? [], name, "fuzzy").length === 1,
  );
  if (options[0] && !(lists[0] && options[0].role === "option"))
    return options[1] ? undefined : assignState(options[0], true, within);
  if (lists[0]) return lists[1] ? undefined : assignToField(lists[0], undefined, name);
  const control = getSingleItem((await findControls([{ name }], context, "exact", (c) => !isValueField(c))).matches);
  return control && assignState(control, true);
}

/** Returns the assignment for the first parse of `step` that matches a control of the page. */
export async function findAssignment(step: Step, context: StepContext): Promise<Assignment | undefined> {
  const parses = listParses(step).flatMap((parse) => {
    if (parse.action !== "type" && parse.action !== "choose") return [];
    const target = parse.target && "name" in parse.target ? parse.target : undefined;
    return { target, text: parse.text };
  });
  for (const mode of ["exact", "fuzzy"] as const) {
    for (const { target, text } of parses) {
      const field = target && (await findField(target, context, mode));
      const assignment = target
        ? field && assignToField(field, target, text, step.clause)
        : await assignOption(text, context);
      if (assignment) return assignment;
    }
  }
  const pageText = normalizeText((await context.getPage()).text);
  for (const { target, text } of parses) {
    if (!target) continue;
    const [toggle] = (await findControls([target], context, "exact", isCheckable)).matches;
    const state = /^(?:(true|yes|on|1|checked)|false|no|off|0|unchecked)$/i.exec(text);
    if (toggle && state) return assignState(toggle, state[1] !== undefined);
    // A radio group or a menu has no field control, only a caption in the page's text.
    const hasCaption =
      !toggle && (target.name ? hasPhrase(pageText, normalizeText(target.name)) : step.action === "choose");
    const assignment = hasCaption && (await assignOption(text, context, target.name));
    if (assignment) return assignment;
  }
  return undefined;
}

/** Whether an earlier action, possibly on another page, entered `text` as often as `values` contains it. */
export function wasValueEntered(key: string, text: string, { values, history }: StepContext): boolean {
  if (values[key] !== text) return false;
  const entries = Object.entries(values);
  const occurrenceCount = entries
    .slice(0, entries.findIndex(([other]) => other === key) + 1)
    .filter(([, v]) => v === text).length;
  const entryCount = history.filter(({ resolvedAction, failure }) => {
    const { action, control } = resolvedAction ?? {};
    if (failure || !action) return false;
    if (action.action === "type") return action.text === text;
    if (action.action === "select") return matchLabels([action.option], text, "fuzzy").length > 0;
    return [key, text].some((label) => normalizeText(control?.name ?? "") === normalizeText(label));
  }).length;
  return entryCount >= occurrenceCount;
}

/** Enters each entry of `values` that has a field on the current page. */
export async function enterValues(context: ActingContext): Promise<void> {
  for (const [name, text] of Object.entries(context.values)) {
    if (wasValueEntered(name, text, context)) continue;
    const assignment = await findAssignment({ action: "type", target: { name }, text }, context);
    if (assignment?.resolvedAction && !assignment.dates) await context.act(assignment.resolvedAction);
  }
}

export async function performAssignment(step: Step, context: ActingContext): Promise<Operation> {
  const assignment = await findAssignment(step, context);
  if (!assignment) {
    const fieldName = "target" in step && step.target && "name" in step.target ? step.target.name : "";
    const subject = step.clause ?? (step.action === "choose" ? step.text : fieldName);
    throw new LookupFailure("not_found", `No single field or option matches ${quoteText(subject)}.`);
  }
  const { operation, resolvedAction, dates } = assignment;
  if (dates && resolvedAction?.control && operation.action === "choose") {
    await performDatePick(resolvedAction.control, operation.text, dates, context);
    return operation;
  }
  const entry = resolvedAction && (await context.act(resolvedAction));
  if (step.action !== "choose" || operation.action !== "type") return operation;
  // Typing into an autocomplete field does not select an option.
  const newLines = entry?.newText.split("\n") ?? [];
  const isSuggestion = ({ role, name }: Control) =>
    /^(?:option|menuitem)$/.test(role) || (role === "button" && name === operation.text && newLines.includes(name));
  const suggestion = getSingleItem(
    (await findControls([{ name: operation.text }], context, "fuzzy", isSuggestion)).matches,
  );
  if (suggestion) await context.act(createClickAction(suggestion));
  return operation;
}

/** Returns the action that submits the form of `lastControl`, else the page's only form. */
export async function findSubmitAction(lastControl: Control | undefined, { observePage }: StepContext) {
  const { controls: buttons } = await observePage({ roles: ["button"], controls: 100, textChars: 0 });
  const form = lastControl?.traits.form;
  const submitButtons = buttons.filter(
    ({ traits }) =>
      traits.submits && (!form || (traits.form?.action === form.action && traits.form.submitName === form.submitName)),
  );
  if (form && submitButtons[0]) return createClickAction(submitButtons[0]);
  const button = getSingleItem(buttons.filter(({ name }) => SUBMIT_LABEL.test(name))) ?? getSingleItem(submitButtons);
  if (button) return createClickAction(button);
  return lastControl?.traits.field ? createPressAction("Enter", lastControl) : undefined;
}
