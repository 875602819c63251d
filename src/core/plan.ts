import type { Action, NamedTarget, ResolvedAction, Target } from "./action.ts";
import type { Control, Observation, ObservePage } from "./observation.ts";
import type { TraceEntry } from "./trace.ts";

/** The caller's own postcondition. The strings are substrings. */
export interface Expectation {
  url?: string;
  text?: string;
  absentText?: string;
  minItems?: number;
  timeoutMs?: number;
}

/** An action, or an operation that takes zero or more actions, depending on the page. */
export type Operation =
  | Action
  | { action: "search"; text: string }
  /** `index` is one-based, and -1 is the last. Without it, the result that matches `name` or the query. */
  | { action: "open_result"; index?: number; name?: string }
  /** Does nothing on the page with that name. If no link has the name, searches the site for `text`. */
  | { action: "open"; target: Target; text?: string }
  | { action: "check" | "uncheck" | "expand" | "collapse"; target: Target }
  /** Selects an option of any kind of list or group. With `submit`, also applies it as a filter. */
  | { action: "choose"; text: string; target?: NamedTarget; submit?: boolean }
  | { action: "sort"; text: string }
  | { action: "next_page" | "submit" | "sign_in" };

/** The unit of `jev_act` and of every task. */
export type Step = Operation & {
  expect?: Expectation;
  /** The clause of the goal that the step was compiled from. Its names are then matched loosely. */
  clause?: string;
  /** Less literal parses of the clause. The page determines which one applies. */
  alternatives?: Operation[];
  /** The page cannot determine the right parse, so the deciders are asked first. */
  isAmbiguous?: boolean;
  /** The goal says to look for the control in the page's tabs and sections. */
  shouldExplore?: boolean;
  /** For `type`: parses of the field or label whose value on the page is the text. */
  textSources?: NamedTarget[];
};

export interface CompiledGoal {
  steps: Step[];
  /** The clauses that no step covers. */
  unhandled: string[];
}

/** The result of a postcondition. */
export interface Verification {
  status: "pass" | "fail" | "unknown";
  /** A sentence that says what was done and seen. */
  evidence: string;
  /** The evidence also decides the preceding step, if that was `unknown`. */
  confirmsPrevious?: boolean;
}

export interface StepContext {
  /** See `Driver.native`. */
  native: boolean;
  values: Record<string, string>;
  startUrl?: string;
  previousSteps: readonly Step[];
  /** Every action so far, failed ones included. */
  history: readonly TraceEntry[];
  /** The successful actions since the step started. Those without a `planIndex` came from a decider or the MCP host. */
  actions: readonly TraceEntry[];
  /** The page before the step. */
  baseline?: Observation;
  /** The text that the latest action which showed any has added, including one that the step itself executed. */
  getNewText(): string;
  /** The current page, observed at most once between two actions. */
  getPage(): Promise<Observation>;
  observePage: ObservePage;
  renderMarkdown(): Promise<string>;
}

export interface ActingContext extends StepContext {
  /** Executes one action through the guards. Throws a `Failure` if it fails. */
  act(resolvedAction: ResolvedAction): Promise<TraceEntry>;
}

export interface PerformedStep {
  /** The operation in the page's own terms. It replaces the step in the plan. */
  operation?: Operation;
  /** Replaces `StepContext.baseline` for the postcondition. */
  baseline?: Observation;
}

/** Holds the knowledge of pages that steps require: where the search field is, what a result looks like. */
export interface StepInterpreter {
  /** Throws a `Failure` if the page has no control for the step. It may then be called again. */
  perform(step: Step, context: ActingContext): Promise<PerformedStep>;
  /** Sends no input. Also called for a step that was not performed, which the page may satisfy anyway. */
  verify(step: Step, context: StepContext): Promise<Verification>;
  /** Acts to find evidence for a postcondition that is `unknown`, and restores the page. */
  investigate(step: Step, context: ActingContext): Promise<Verification | undefined>;
  /** Returns the reason why the page cannot satisfy any goal, such as an error status. */
  findPageError(context: StepContext): Promise<string | undefined>;
  /** Returns the control that closes the overlay which `failedAction` hit. */
  findDismissControl(failedAction: TraceEntry, context: StepContext): Promise<Control | undefined>;
  /** The length of the page's main list. */
  countItems(context: StepContext): Promise<number>;
}
