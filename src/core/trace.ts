import type { FailureCode } from "../util/index.ts";
import type { ResolvedAction } from "./action.ts";
import type { Observation } from "./observation.ts";

/** A model's scores for one decision. */
export interface ModelScores {
  confidence?: number;
  probability?: number;
  goalMet?: number;
  stuck?: number;
}

/** One action of a task. */
export interface TraceEntry {
  atMs: number;
  /** The decider's name, or `host`. */
  decidedBy: string;
  /** Absent on the entry that ends the task. */
  resolvedAction?: ResolvedAction;
  detail: string;
  outcome: string;
  changed: boolean;
  navigated: boolean;
  /** Text that the action added to the page. */
  newText: string;
  before: Pick<Observation, "url" | "fingerprint">;
  failure?: FailureCode;
  /** The index of the plan's step that the action was executed for. */
  planIndex?: number;
  scores?: ModelScores;
}
