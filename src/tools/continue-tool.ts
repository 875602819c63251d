import * as v from "valibot";
import type { Control, ResolvedAction } from "../core/index.ts";
import {
  createDefaultAction,
  createSelectAction,
  createTextSchema,
  createTypeAction,
  defineTool,
  Id,
  isResumable,
  PAGE_ACTIONS,
  type PluginHost,
  type Task,
  Values,
  withDescription,
} from "../runtime/index.ts";
import { normalizeText } from "../text/index.ts";
import { Failure, quoteText } from "../util/index.ts";
import { ENDED_HINT, getChoiceId } from "./task-reply.ts";

type ValueMap = Record<string, string>;

function findValue(control: Control, values: ValueMap, task: Task): string | undefined {
  const names = [control.ref, normalizeText(control.name)];
  const matches = Object.entries(task.values).find(([key]) => names.includes(normalizeText(key)));
  const [onlyValue, secondValue] = Object.values(values);
  return matches?.[1] ?? (secondValue === undefined ? onlyValue : undefined);
}

function applyValue(resolvedAction: ResolvedAction, values: ValueMap, task: Task): ResolvedAction {
  const { action, control } = resolvedAction;
  const value = control && findValue(control, values, task);
  if (control?.options && value !== undefined && action.action === "click") return createSelectAction(control, value);
  if (!control || action.action !== "type") return resolvedAction;
  if (value === undefined && !action.text) {
    throw new Failure("invalid_arguments", `The field ${quoteText(control.name)} needs its text. Nothing was done.`, {
      hint: `Call jev_continue again with values like ${JSON.stringify({ [control.name || control.ref]: "…" })}.`,
    });
  }
  return createTypeAction(control, value ?? action.text, action.submit);
}

function resolveChoice(choice: string, values: ValueMap, task: Task): ResolvedAction {
  const candidates = (task.outcome.candidates ?? []).map(({ resolvedAction }) => resolvedAction);
  const pageActions = (task.page?.controls ?? []).map(createDefaultAction);
  const allActions = [...candidates, ...pageActions];
  const matches = allActions.filter(({ control }) => control && normalizeText(control.name) === normalizeText(choice));
  const resolvedAction =
    candidates.find((_, index) => choice === getChoiceId(index)) ??
    allActions.find(({ control }) => control?.ref === choice) ??
    Object.entries(PAGE_ACTIONS).find(([name]) => name === choice)?.[1] ??
    (new Set(matches.map(({ control }) => control?.ref)).size === 1 ? matches[0] : undefined);
  if (resolvedAction) return applyValue(resolvedAction, values, task);
  // A ref from jev_read, of a control that the task's observation omitted.
  if (/^[a-z]*\d*e\d+$/.test(choice)) return { action: { action: "click", target: { ref: choice } } };
  throw new Failure("invalid_arguments", `${quoteText(choice)} is not one of this task's choices. Nothing was done.`, {
    hint: `Choose one of ${[...candidates.map((_, index) => getChoiceId(index)), ...Object.keys(PAGE_ACTIONS), "done"].join(", ")}, or a ref.`,
  });
}

function resumeTask(task: Task, choice: string | undefined, values: ValueMap): void {
  if (!task.canResume) {
    if (choice === undefined) return;
    throw new Failure("invalid_arguments", `The task's status is ${task.status}, and it takes no choice.`, {
      hint: isResumable(task.outcome) ? ENDED_HINT : "Call jev_continue with the task_id alone for its result.",
    });
  }
  Object.assign(task.values, values);
  if (choice?.toLowerCase() === "done")
    task.conclude({ status: "done", summary: "The host judged the goal met. It was not verified by the bridge." });
  else task.run(choice === undefined ? undefined : resolveChoice(choice, values, task));
}

export const createContinueTool = ({ taskRegistry }: PluginHost) =>
  defineTool({
    title: "Continue a task",
    name: "jev_continue",
    description: "Wait on a running task, resume one that escalated or ran out of steps, or cancel it.",
    readOnly: false,
    input: v.strictObject({
      task_id: Id,
      choice: v.optional(
        withDescription(createTextSchema(300), 'A candidate\'s choice, a ref, "scroll_down", "back" or "done".'),
      ),
      values: Values,
      cancel: v.optional(v.boolean()),
    }),
    async run({ task_id, choice, values = {}, cancel }, call) {
      const view = taskRegistry.get(task_id);
      if (view.tasks.length > 1 && choice !== undefined) {
        throw new Failure("invalid_arguments", "This task_id stands for several tasks, and a choice is for one.", {
          hint: "Pass the task_id from that target's own entry in results.",
        });
      }
      // While the caller still expects a result, the call only waits.
      const isUnreported = (task: Task) => task.status === "running" || task.reportedOutcome !== task.outcome;
      const isPolling = choice === undefined && view.tasks.some(isUnreported);
      if (cancel) taskRegistry.cancel(view);
      else if (!isPolling) for (const task of view.tasks) resumeTask(task, choice, values);
      return taskRegistry.waitForReply(view, call);
    },
  });
