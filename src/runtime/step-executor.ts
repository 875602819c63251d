import type {
  Expectation,
  Observation,
  ObserveOptions,
  PerformedStep,
  ResolvedAction,
  Step,
  StepContext,
  StepInterpreter,
  TraceEntry,
  Verification,
} from "../core/index.ts";
import { truncateText } from "../text/index.ts";
import { type CallContext, type Failure, hasFailureCode, logDuration, quoteText, TIMEOUTS } from "../util/index.ts";
import { createClickAction, describeAction } from "./actions.ts";
import { checkExpectation } from "./expectation.ts";
import { RefusalFailure } from "./guard-chain.ts";
import type { StepAttempt } from "./plan.ts";
import { type ExecutedAction, METADATA_ONLY, type Session } from "./session.ts";

/** A step can meet an overlay, a re-rendered control and a late one, in any order. */
const MAX_RECOVERIES = 4;
const MAX_NEW_TEXT_CHARS = 400;
export const NO_CHANGE = { changed: false, navigated: false, newText: "" };

export type ActionOrigin = Pick<TraceEntry, "decidedBy" | "planIndex" | "scores">;

/** A step with its position. */
export interface StepRun {
  step: Step;
  previousSteps: readonly Step[];
  attempt: StepAttempt;
  decidedBy: string;
}

interface ExecutorOptions {
  session: Session;
  interpreter: StepInterpreter;
  /** For `getPage`, and for the result of each action. */
  observeOptions: ObserveOptions;
  values?: Record<string, string>;
  startUrl?: string;
  /** No caller sees a failed action, so the executor dismisses overlays and waits for late controls. */
  isUnattended?: boolean;
  getHistory(): readonly TraceEntry[];
  /** May throw to prevent the action. */
  beforeAction?(resolvedAction: ResolvedAction): void;
  /** `result` is undefined if the action failed. */
  onAction(entry: Omit<TraceEntry, "atMs">, result?: ExecutedAction): void;
}

/** Only a failure that sent no input may be followed by more input. */
export const isRecoverable = (error: unknown): error is Failure =>
  hasFailureCode(error, "stale", "covered", "not_operable", "not_found", "ambiguous");

function describeResult({ navigated, changed, diff }: ExecutedAction): string {
  if (navigated) return `opened ${quoteText(diff.title || diff.url)}`;
  return [changed ? "the page changed" : "nothing changed", ...diff.notes].join("; ");
}

/** Performs and verifies steps in a session that the caller has locked. `jev_act` and the task loop share it. */
export class StepExecutor {
  /** The last action left timers or requests behind. */
  hasPendingWork = false;
  /** The page may have changed since the last action's result. */
  hasWaited = false;
  private page: Observation | undefined;
  private readonly observations = new Map<string, Promise<Observation>>();

  constructor(
    private readonly options: ExecutorOptions,
    private readonly call: CallContext,
  ) {}

  async getPage(): Promise<Observation> {
    this.page ??= await this.observePage(this.options.observeOptions);
    return this.page;
  }

  /** Discards the cached observations. */
  invalidate(): void {
    this.page = undefined;
    this.observations.clear();
  }

  /** Executes an action that is not part of the trace. */
  async actUnrecorded({ action }: ResolvedAction): Promise<ExecutedAction> {
    this.invalidate();
    const result = await this.options.session.act(action, this.options.observeOptions, this.call);
    this.hasPendingWork = result.hasPendingWork ?? false;
    // A navigation returns the new page, which saves an observation.
    if (result.navigated) this.page = result.diff;
    return result;
  }

  async act(resolvedAction: ResolvedAction, origin: ActionOrigin): Promise<TraceEntry> {
    const { session, beforeAction, onAction } = this.options;
    beforeAction?.(resolvedAction);
    const before = { url: this.page?.url ?? session.url ?? "", fingerprint: this.page?.fingerprint ?? "" };
    const createEntry = (action: ResolvedAction) => ({
      ...origin,
      before,
      resolvedAction: action,
      detail: describeAction(action),
    });
    try {
      const result = await this.actUnrecorded(resolvedAction);
      const { changed, navigated, diff } = result;
      const newText = navigated ? "" : truncateText(diff.text, MAX_NEW_TEXT_CHARS);
      const executedAction = resolvedAction.control ? resolvedAction : result.resolvedAction;
      const entry = { ...createEntry(executedAction), outcome: describeResult(result), changed, navigated, newText };
      onAction(entry, result);
      return { ...entry, atMs: 0 };
    } catch (error) {
      if (!(error instanceof Error) || hasFailureCode(error, "cancelled", "timeout")) throw error;
      const failure = isRecoverable(error) ? error.code : "internal";
      onAction({ ...createEntry(resolvedAction), ...NO_CHANGE, outcome: error.message, failure });
      throw error;
    }
  }

  /** Sends the step's input. */
  async perform(run: StepRun): Promise<PerformedStep> {
    const origin = { decidedBy: run.decidedBy, planIndex: run.previousSteps.length };
    const act = (resolvedAction: ResolvedAction) => this.act(resolvedAction, origin);
    const deadline = performance.now() + TIMEOUTS.loadMs;
    for (let recoveryCount = 0; ; recoveryCount++) {
      try {
        return await this.options.interpreter.perform(run.step, { ...this.createContext(run), act });
      } catch (error) {
        if (!isRecoverable(error) || recoveryCount >= MAX_RECOVERIES || run.step.action === "wait") throw error;
        if (!(await this.recover(error, run, origin, deadline))) throw error;
      }
    }
  }

  /** Awaits the step's postcondition while the page is still changing. A met `expect` decides an `unknown`. */
  async verify(run: StepRun): Promise<Verification> {
    const { expect } = run.step;
    const expected = expect && (await this.awaitExpectation(expect, run));
    if (expected?.status === "fail") return expected;
    const deadline = performance.now() + TIMEOUTS.loadMs;
    const verifyOnce = () => this.options.interpreter.verify(run.step, this.createContext(run));
    let verification = await verifyOnce();
    // The caller may expect what the default postcondition rejects, such as the text "No results".
    const isDecided = ({ status }: Verification) =>
      status === "pass" || (expected && status === "unknown") || expect?.text;
    while (!isDecided(verification) && (await this.waitForChange(deadline))) verification = await verifyOnce();
    if (!expected || !isDecided(verification)) return verification;
    return { status: "pass", evidence: `${verification.evidence} ${expected.evidence}`.trim() };
  }

  /** The goal did not ask for these actions, so their failure only leaves the postcondition `unknown`. */
  async investigate(run: StepRun): Promise<Verification | undefined> {
    const act = (resolvedAction: ResolvedAction) =>
      this.act(resolvedAction, { decidedBy: "bridge", planIndex: run.previousSteps.length });
    try {
      return await this.options.interpreter.investigate(run.step, { ...this.createContext(run), act });
    } catch (error) {
      if (isRecoverable(error) || error instanceof RefusalFailure) return undefined;
      throw error;
    }
  }

  async awaitExpectation(expectation: Expectation, run: StepRun): Promise<Verification> {
    const startedAt = performance.now();
    for (;;) {
      const verification = await checkExpectation(expectation, this.createContext(run), this.options.interpreter);
      if (verification.status === "pass") return verification;
      const { isLoading } = await this.observePage(METADATA_ONLY);
      const timeoutMs = expectation.timeoutMs ?? (isLoading ? TIMEOUTS.loadMs : TIMEOUTS.requestMs);
      if (performance.now() - startedAt >= timeoutMs) return verification;
      await this.wait("expectation", TIMEOUTS.recheckMs / 1000);
    }
  }

  /** Waits if the page is loading or has pending work. Returns whether it may have changed. */
  async waitForChange(deadline = Infinity): Promise<boolean> {
    const { isLoading, hasPendingRequests } = await this.getPage();
    if (!(isLoading || hasPendingRequests || this.hasPendingWork) || performance.now() > deadline) return false;
    this.hasPendingWork = false;
    return (await this.wait("pending work")) || isLoading === true;
  }

  createContext(run?: StepRun): StepContext {
    const { session, values = {}, startUrl, getHistory } = this.options;
    return {
      native: session.driver.native ?? false,
      values,
      startUrl,
      previousSteps: run?.previousSteps ?? [],
      history: getHistory(),
      actions: getHistory()
        .slice(run?.attempt.historyOffset)
        .filter(({ failure }) => !failure),
      baseline: run?.attempt.baseline,
      getNewText: () => getHistory().findLast(({ newText, navigated }) => newText || navigated)?.newText ?? "",
      getPage: () => this.getPage(),
      observePage: (options) => this.observePage(options),
      renderMarkdown: async () => (await session.render("markdown", this.call)).content,
    };
  }

  private observePage(options: ObserveOptions): Promise<Observation> {
    return this.observations.getOrInsertComputed(JSON.stringify(options), () =>
      this.options.session.observe(options, this.call),
    );
  }

  private async wait(subject: string, seconds?: number): Promise<boolean> {
    this.invalidate();
    this.hasWaited = true;
    const waiting = this.options.session.act({ action: "wait", seconds }, METADATA_ONLY, this.call);
    return (await logDuration("wait", { for: subject }, waiting, this.call)).changed;
  }

  /** Returns whether the step may succeed now. */
  private async recover({ code }: Failure, run: StepRun, origin: ActionOrigin, deadline: number): Promise<boolean> {
    const { isUnattended, interpreter, getHistory } = this.options;
    if (code === "not_found" && isUnattended && (await this.getPage()).hasPendingScripts) {
      while ((await this.getPage()).hasPendingScripts) await this.wait("scripts", TIMEOUTS.recheckMs / 1000);
      return true;
    }
    if (code === "not_found" && (isUnattended || (await this.observePage(METADATA_ONLY)).isLoading)) {
      let hasChanged = await this.waitForChange(deadline);
      while (hasChanged && (await this.getPage()).isLoading) hasChanged = await this.waitForChange(deadline);
      return hasChanged;
    }
    const failedAction = getHistory().at(-1);
    if (!isUnattended || !failedAction?.failure) return false;
    // A stale control was re-rendered, so a lookup by name finds its replacement.
    if (code === "stale") return !("target" in run.step && run.step.target && "ref" in run.step.target);
    const control = code === "covered" && (await interpreter.findDismissControl(failedAction, this.createContext(run)));
    return control ? (await this.act(createClickAction(control), origin)).changed : false;
  }
}
