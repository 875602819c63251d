import type { Observation, ResolvedAction, TraceEntry } from "../core/index.ts";
import { Failure } from "../util/index.ts";
import { describeAction } from "./actions.ts";

const MAX_UNCHANGED_STEPS = 4;

/** A step that failed would send the same input again. The earlier failure is the cause to report. */
export class RepeatedStepFailure extends Failure {
  constructor(resolvedAction: ResolvedAction) {
    super("not_operable", `The step to ${describeAction(resolvedAction)} was already tried.`);
  }
}

/** Refs differ between visits to a page, so the key does not use them. */
const getActionKey = (resolvedAction: ResolvedAction) =>
  `${describeAction(resolvedAction)}|${resolvedAction.control?.href}|${resolvedAction.control?.context}`;

/** Whether the action was already executed on this page state. */
export function isRepeatedAction(
  resolvedAction: ResolvedAction,
  page: Observation,
  history: readonly TraceEntry[],
): boolean {
  const key = getActionKey(resolvedAction);
  return history.some((step, index) => {
    if (!step.resolvedAction || step.before.url !== page.url || getActionKey(step.resolvedAction) !== key) return false;
    // The control may have been re-rendered.
    if (step.failure === "stale") return false;
    if (step.before.fingerprint === page.fingerprint) return true;
    // A clock changes the fingerprint by itself, so check whether any later step changed the page.
    return !history.slice(index).some((later) => later.changed);
  });
}

export const isStalled = (history: readonly TraceEntry[]): boolean =>
  history.length >= MAX_UNCHANGED_STEPS &&
  history.slice(-MAX_UNCHANGED_STEPS).every((step) => step.resolvedAction && !step.changed);
