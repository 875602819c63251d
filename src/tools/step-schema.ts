import * as v from "valibot";
import type { Action, Expectation, NamedTarget, Operation, Step, Target } from "../core/index.ts";
import {
  createIntegerSchema,
  createTextSchema,
  Id,
  parseArguments,
  toInputJsonSchema,
  WebUrl,
  withDescription,
} from "../runtime/index.ts";
import { isSecretFieldLabel } from "../text/index.ts";
import { Failure } from "../util/index.ts";
import { DragFields, formatDragFields, parseDragAction } from "./drag-step.ts";

export const TargetFields = {
  ref: v.optional(withDescription(Id, "An element's ref; replaces role and name.")),
  role: v.optional(createTextSchema(40)),
  name: v.optional(createTextSchema(1000)),
};
export const TypedText = v.pipe(v.string(), v.maxLength(10_000));

const Coordinate = v.optional(v.pipe(v.number(), v.minValue(0)));
const ExpectInput = v.pipe(
  v.strictObject({
    url: v.optional(createTextSchema(2000)),
    text: v.optional(createTextSchema(2000)),
    absent_text: v.optional(createTextSchema(2000)),
    min_items: v.optional(createIntegerSchema(1, 10_000)),
  }),
  v.check((fields) => Object.keys(fields).length > 0, "must have url, text, absent_text or min_items"),
  v.description("Awaited after the step. Strings are substrings."),
);
const ACTIONS = ["navigate", "click", "type", "select", "press", "hover", "drag", "scroll", "back", "wait"] as const;
const OPERATIONS = [
  "search",
  "open_result",
  "next_page",
  "sort",
  "open",
  "check",
  "uncheck",
  "expand",
  "collapse",
  "choose",
  "submit",
  "sign_in",
] as const;

export const StepInput = v.strictObject({
  action: v.picklist([...ACTIONS, ...OPERATIONS]),
  ...TargetFields,
  within: v.optional(withDescription(createTextSchema(300), "Text of the element's row.")),
  index: v.optional(withDescription(createIntegerSchema(1, 1000), "Which result or match; 1 is the first.")),
  x: Coordinate,
  y: Coordinate,
  ...DragFields,
  text: v.optional(withDescription(TypedText, "What to type, search for, select, sort by or wait for.")),
  option: v.optional(createTextSchema(1000)),
  value: v.optional(withDescription(TypedText, "Same as text.")),
  submit: v.optional(withDescription(v.boolean(), "Press Enter after typing.")),
  url: v.optional(WebUrl),
  key: v.optional(withDescription(createTextSchema(40), "Enter, Escape, Tab, ArrowDown, Shift+Tab…")),
  direction: v.optional(v.picklist(["down", "up", "left", "right", "top", "bottom"])),
  seconds: v.optional(
    withDescription(
      v.pipe(v.number(), v.minValue(0), v.maxValue(30)),
      "How long to wait, or at most for text or expect.",
    ),
  ),
  expect: v.optional(ExpectInput),
});
export type StepInput = v.InferOutput<typeof StepInput>;

export const StepList = v.pipe(v.array(StepInput), v.minLength(1, "must hold at least one step"), v.maxLength(50));
/** Lists `steps` by reference, which keeps the tool list short. `parseTaskSteps` validates it. */
export const TaskSteps = v.optional(
  withDescription(
    v.array(v.looseObject({ action: v.string() })),
    "jev_act's steps, run with no model. Write them for anything beyond a plain search or named clicks.",
  ),
);
const StepsArgument = v.object({ steps: StepList });

/** These do not depend on the focus, so they work on a native screen that cannot be observed. */
const SYSTEM_KEY = /^(?:Back|Home|AppSwitch|Wakeup)$/;

function parseTarget({ ref, role, name, within, index, x, y }: StepInput): Target | undefined {
  if (ref) return { ref };
  if (name || role) return { role, name: name ?? "", within, index };
  return x === undefined || y === undefined ? undefined : { x, y };
}

/** `path` is the step's position in the arguments, such as `steps.2.`. */
function createFieldReaders(step: StepInput, path: string) {
  const requireField = <T>(value: T | undefined, field: string, description: string): T => {
    if (value !== undefined) return value;
    const message = `Bad arguments: ${path}${field} is missing: ${step.action} needs ${description}. Nothing was done.`;
    throw new Failure("invalid_arguments", message, { hint: "Add it and call again." });
  };
  const target = parseTarget(step);
  const requireTarget = () => requireField(target, "name", "a ref, a role and a name, or x and y");
  return { requireField, requireTarget, target, text: step.text ?? step.value };
}

export function toAction(step: StepInput & { action: (typeof ACTIONS)[number] }, path = ""): Action {
  const { action } = step;
  const { requireField, requireTarget, target, text } = createFieldReaders(step, path);
  switch (action) {
    case "navigate":
      return { action, url: requireField(step.url, "url", "a url") };
    case "type":
      return { action, target: requireTarget(), text: requireField(text, "text", "text"), submit: step.submit };
    case "select":
      return {
        action,
        target: requireTarget(),
        option: requireField(step.option ?? text, "option", "the option's text"),
      };
    case "press":
      return {
        action,
        target: target ?? (SYSTEM_KEY.test(step.key ?? "") ? undefined : { focused: true }),
        key: requireField(step.key, "key", "a key"),
      };
    case "drag":
      return requireField(parseDragAction(requireTarget(), step), "to", "to, to_ref, dx or dy");
    case "scroll":
      return { action, target, direction: step.direction ?? "down" };
    case "back":
      return { action };
    case "wait":
      return { action, text, seconds: step.seconds };
    default:
      return { action, target: requireTarget() };
  }
}

function toOperation(step: StepInput, path: string): Operation {
  const { action, index, name, submit } = step;
  const { requireField, target, text } = createFieldReaders(step, path);
  const requireText = () => requireField((step.option ?? text)?.trim() || undefined, "text", "text");
  const requireElement = () => requireField(target && "x" in target ? undefined : target, "name", "a ref or a name");
  switch (action) {
    case "search":
    case "sort":
      return { action, text: requireText() };
    case "open_result":
      return { action, index: index ?? (name ? undefined : 1), name };
    case "next_page":
    case "submit":
    case "sign_in":
      return { action };
    case "open":
      return { action, target: requireElement(), text };
    case "check":
    case "uncheck":
    case "expand":
    case "collapse":
      return { action, target: requireElement() };
    case "choose":
      return { action, text: requireText(), target: target && "name" in target ? target : undefined, submit };
    default:
      return toAction({ ...step, action }, path);
  }
}

export function toStep(step: StepInput, index: number): Step {
  const operation = toOperation(step, `steps.${index}.`);
  if (!step.expect) return operation;
  const { url, text, absent_text: absentText, min_items: minItems } = step.expect;
  const timeoutMs = step.seconds === undefined ? undefined : step.seconds * 1000;
  const expect: Expectation = { url, text, absentText, minItems, timeoutMs };
  // A `wait` with only an `expect` waits for nothing else.
  const isBareWait = operation.action === "wait" && !operation.text;
  return isBareWait ? { action: "wait", seconds: 0, expect } : { ...operation, expect };
}

export function parseTaskSteps(steps: unknown[] | undefined): Step[] | undefined {
  return steps && parseArguments(StepsArgument, toInputJsonSchema(StepsArgument), { steps }).steps.map(toStep);
}

/** The inverse of `toStep`, so that a task's `plan` can be passed as `steps`. The text for a secret field is omitted. */
export function formatStep(step: Step) {
  const {
    target,
    expect,
    clause: _clause,
    alternatives: _alternatives,
    isAmbiguous: _isAmbiguous,
    shouldExplore: _shouldExplore,
    textSources: _textSources,
    ...fields
  } = { target: undefined, ...step };
  const namedTarget: Partial<NamedTarget> =
    target && "name" in target ? { ...target, name: target.name || undefined } : {};
  return {
    ...fields,
    ...(target && !("focused" in target) && { ...target, ...namedTarget }),
    ...(step.action === "drag" && formatDragFields(step)),
    ...(step.action === "type" && isSecretFieldLabel(namedTarget.name ?? "") && { text: "[redacted]" }),
    expect: expect && {
      url: expect.url,
      text: expect.text,
      absent_text: expect.absentText,
      min_items: expect.minItems,
    },
  };
}
