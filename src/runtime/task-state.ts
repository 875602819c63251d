import type { Blocker, Candidate, Decider, Observation, Step, TraceEntry, Usage } from "../core/index.ts";
import { Failure, isStallFailure } from "../util/index.ts";
import type { Evidence } from "./evidence.ts";
import { RefusalFailure } from "./guard-chain.ts";
import type { Plan } from "./plan.ts";

export type TaskStatus =
  | "running"
  | "done"
  | "escalated"
  | "blocked"
  | "stuck"
  | "max_steps"
  | "timeout"
  | "disconnected"
  | "failed"
  /** The `kind` of a refusal with `isTaskStatus`. */
  | (string & {});

export interface TaskOutcome {
  status: TaskStatus;
  summary: string;
  failure?: Failure;
  blocker?: Blocker;
  candidates?: Candidate[];
  /** Reply fields that belong to a guard's own status. */
  statusDetails?: Record<string, unknown>;
}

/** What the caller asked for. */
export interface TaskRequest {
  goal: string;
  /** The whole plan, in place of the one that `goal` compiles to. */
  steps?: Step[];
  context?: string;
  values?: Record<string, string>;
  startUrl?: string;
  maxSteps: number;
  maxMs: number;
  allowTyping?: boolean;
  /** Runs before blocker detection, and before the other deciders. */
  priorityDecider?: Decider;
}

/** A task as its loop, its session and the reply formatters see it. */
export interface TaskState {
  readonly id: string;
  readonly spec: TaskRequest;
  readonly status: TaskStatus;
  readonly outcome: TaskOutcome;
  readonly elapsedMs: number;
  readonly canResume: boolean;
  readonly session: { id: string } | undefined;
  readonly values: Record<string, string>;
  readonly startUrl: string | undefined;
  /** `startUrl`, else the URL of the first observation. */
  initialUrl: string | undefined;
  /** `startUrl` has loaded, although it was too busy to be observed. */
  isStartPageOpen?: boolean;
  /** The last observation. */
  page: Observation | undefined;
  /** Set on the first page. */
  plan: Plan | undefined;
  readonly steps: TraceEntry[];
  readonly evidence: Evidence;
  readonly usage: Usage;
  recordStep(entry: Omit<TraceEntry, "atMs">): void;
  cancel(): void;
}

const STATUS_BY_FAILURE_CODE: Partial<Record<Failure["code"], TaskStatus>> = {
  refused: "blocked",
  timeout: "timeout",
  disconnected: "disconnected",
};

export function createFailedOutcome(error: unknown): TaskOutcome {
  const failure = Failure.from(error);
  const outcome = { summary: failure.message, failure };
  if (failure instanceof RefusalFailure && failure.refusal.isTaskStatus)
    return { ...outcome, status: failure.refusal.kind, statusDetails: failure.refusal.details };
  if (isStallFailure(failure)) return { ...outcome, status: "timeout" };
  return { ...outcome, status: STATUS_BY_FAILURE_CODE[failure.code] ?? "failed" };
}

/** A task that stopped at a blocker is resumable, since a person may get past it. */
export const isResumable = ({ status, blocker }: TaskOutcome): boolean =>
  ["escalated", "stuck", "max_steps", "timeout"].includes(status) || blocker !== undefined;
