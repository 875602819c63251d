import type { CallContext } from "../util/index.ts";
import type { ResolvedAction } from "./action.ts";
import type { Observation, ObservePage } from "./observation.ts";
import type { CompiledGoal, Step, Verification } from "./plan.ts";
import type { ModelScores, TraceEntry } from "./trace.ts";

/** A task's model usage. */
export interface Usage {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  costUsd: number;
  model?: string;
  provider?: string;
  /** The model that generated text for a field. */
  writer?: { provider: string; model: string };
  warnings: { code: string; step: number; message: string; provider?: string; model?: string }[];
}

export interface DecisionContext {
  goal: string;
  /** The caller's description of the target. */
  context?: string;
  startUrl?: string;
  values: Record<string, string>;
  allowTyping: boolean;
  /** See `Driver.authenticated`. */
  authenticated: boolean;
  /** See `Driver.native`. */
  native: boolean;
  /** The page, with its controls ranked against the goal. */
  page: Observation;
  history: readonly TraceEntry[];
  /** The clauses of the goal that no postcondition has passed yet. */
  pendingClauses: string[];
  /** Deciders add their own usage to it. */
  usage: Usage;
  /** A `type` action that an earlier decider chose, but had no text for. */
  actionMissingText?: ResolvedAction;
  observePage: ObservePage;
  /** The action was already executed on this page state. */
  wasTried(resolvedAction: ResolvedAction): boolean;
  /** False for an action that was tried, is not possible, or would be refused. */
  isViableAction(resolvedAction: ResolvedAction): Promise<boolean>;
}

export interface Candidate {
  resolvedAction: ResolvedAction;
  probability?: number;
}

export type Proposal = { scores?: ModelScores } & (
  | { kind: "act"; resolvedAction: ResolvedAction }
  /** `done` is a proposal: the task loop grants it only if every clause of the goal is verified. */
  | { kind: "done" | "stuck"; reason: string }
  /** Defers to the next decider. If all defer, the task escalates with the last reason and candidates. */
  | { kind: "unsure"; reason: string; candidates?: Candidate[]; actionMissingText?: ResolvedAction }
);

/** `decidedBy` is the decider's name, or `host`. `verifiedBy` names the decider whose `verify` a `done` relied on. */
export type Decision = Proposal & { decidedBy: string; verifiedBy?: string };

export interface Decider {
  name: string;
  /** The number of ranked controls in `page`. Only the first decider's value applies. */
  looksAt?: number;
  /** A start URL for a task that has none. */
  getStartUrl?(goal: string, context: string | undefined, steps: Step[] | undefined): string | undefined;
  /** Receives every decision, from any decider. `decision` is undefined after an error or a blocker. */
  recordDecision?(decisionContext: DecisionContext, decision: Decision | undefined): void;
  /** Compiles the goal to a plan, once, on the first page. The plan runs before any decider is asked for an action. */
  compile?(decisionContext: DecisionContext): CompiledGoal | undefined;
  /** Judges `pendingClauses` against the page, where their postconditions are `unknown`. It cannot override a `fail`. */
  verify?(decisionContext: DecisionContext, call: CallContext): Promise<Verification | undefined>;
  decide?(decisionContext: DecisionContext, call: CallContext): Promise<Proposal | undefined>;
}
