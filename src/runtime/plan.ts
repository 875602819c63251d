import type { Candidate, CompiledGoal, Observation, Step, Verification } from "../core/index.ts";

/** The state of the step at `Plan.index`. */
export interface StepAttempt {
  /** The number of actions that preceded the step. */
  historyOffset: number;
  /** Its input was sent, so only its postcondition remains. */
  isPerformed?: boolean;
  baseline?: Observation;
  /** Why the plan stopped at the step. */
  problem?: { reason: string; candidates?: Candidate[]; isFinal?: boolean };
}

/** A task's steps and its progress through them. */
export interface Plan extends CompiledGoal {
  /** The name of the decider that compiled it, or `host`. */
  author: string;
  /** The index of the next step. */
  index: number;
  /** One for each step before `index`. None is a `fail`. */
  verifications: Verification[];
  attempt?: StepAttempt;
}

export const createPlan = (author: string, { steps, unhandled }: CompiledGoal): Plan => ({
  author,
  steps: [...steps],
  unhandled,
  index: 0,
  verifications: [],
});

/** The clause of a compiled step; else its action and operand. Typed text is omitted, since it may be a secret. */
export function describeStep(step: Step): string {
  const target = "target" in step && step.target && "name" in step.target ? step.target.name : undefined;
  const text = "text" in step && step.action !== "type" ? step.text : undefined;
  return step.clause ?? [step.action.replace("_", " "), text, target].filter(Boolean).join(" ");
}

/** The clauses without a passed postcondition. */
export function listPendingClauses({ steps, verifications, unhandled }: Plan): string[] {
  const pendingSteps = steps.filter((_, index) => verifications[index]?.status !== "pass");
  return [...new Set([...pendingSteps.map(describeStep), ...unhandled])];
}

export const joinEvidence = (verifications: Verification[], status: Verification["status"]): string =>
  [...new Set(verifications.flatMap((entry) => (entry.status === status && entry.evidence) || []))].join(" ");
