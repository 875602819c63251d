import type { Decider, Decision, DecisionContext, Step, StepInterpreter, Verification } from "../core/index.ts";
import { type CallContext, log, quoteText } from "../util/index.ts";
import { createDefaultAction } from "./actions.ts";
import { LookupFailure } from "./element-lookup.ts";
import { checkExpectation } from "./expectation.ts";
import { RepeatedStepFailure } from "./loop-detection.ts";
import { describeStep, joinEvidence, listPendingClauses, type Plan } from "./plan.ts";
import { isRecoverable, type StepExecutor, type StepRun } from "./step-executor.ts";

const joinSentences = (...sentences: (string | undefined)[]) => sentences.filter(Boolean).join(" ");

/** Advances a plan, and decides whether a task is done. No other code grants `done`. */
export class PlanRunner {
  constructor(
    readonly plan: Plan,
    private readonly executor: StepExecutor,
    private readonly interpreter: StepInterpreter,
    private readonly call: CallContext,
  ) {}

  /** Performs or verifies the current step. Returns false if the plan has ended or cannot proceed. */
  async advance(): Promise<boolean> {
    const run = this.getRun(this.plan.index);
    if (!run) return false;
    const { attempt } = run;
    this.plan.attempt = attempt;
    if (attempt.isPerformed) return this.completeStep(run, await this.verifyStep(run));
    const context = this.executor.createContext(run);
    const lastAction = context.actions.at(-1);
    if (!lastAction || lastAction.planIndex !== undefined) return this.performStep(run);

    // A decider or the MCP host acted in the step's place.
    const verification = await this.interpreter.verify(run.step, context);
    attempt.isPerformed = verification.status === "pass";
    if (attempt.isPerformed) return true;
    if (run.step.isAmbiguous) return false;
    if (await this.performStep(run)) return true;
    // A model sees the whole goal, so it needs no help with the rest of a compiled plan.
    const maySkip = lastAction.changed && (lastAction.decidedBy === "host" || this.plan.author === "host");
    return maySkip && verification.status === "unknown" && !run.step.expect && this.skipStep(run);
  }

  /** True before the first attempt at a step whose clause has several parses. */
  get isAtAmbiguousStep(): boolean {
    return !this.plan.attempt && this.plan.steps[this.plan.index]?.isAmbiguous === true;
  }

  /** Makes the following actions count toward the current step. */
  beginStep(): void {
    this.plan.attempt = this.getRun(this.plan.index)?.attempt;
  }

  /** The decision that the plan's state implies without a decider, if any. */
  getOwnDecision(): Decision | undefined {
    const { plan } = this;
    const decidedBy = plan.author;
    if (plan.attempt?.problem?.isFinal) return this.explainEscalation({ kind: "unsure", decidedBy, reason: "" });
    if (plan.steps.length === 0 || listPendingClauses(plan).length > 0) return undefined;
    return { kind: "done", decidedBy, reason: joinEvidence(plan.verifications, "pass") };
  }

  /** Adds what the plan did and what remains. */
  explainEscalation(decision: Decision & { kind: "unsure" }): Decision {
    const { attempt, verifications, unhandled, author } = this.plan;
    const reason = joinSentences(
      attempt?.problem?.reason,
      decision.reason,
      unhandled.length > 0 ? `No step covers ${unhandled.map(quoteText).join(", ")}.` : undefined,
      joinEvidence(verifications, "unknown"),
      joinEvidence(verifications, "pass"),
    );
    const candidates = decision.candidates?.length ? decision.candidates : attempt?.problem?.candidates;
    return { ...decision, reason, candidates, decidedBy: decision.reason ? decision.decidedBy : author };
  }

  /** Grants a decider's `done` if no postcondition fails, and a verifier passes those that are `unknown`. */
  async judgeCompletion(proposal: Decision, deciders: Decider[], context: DecisionContext): Promise<Decision> {
    const { decidedBy, scores } = proposal;
    const deny = (cause: string): Decision =>
      this.explainEscalation({ kind: "unsure", decidedBy, scores, reason: `${decidedBy} proposed done, but ${cause}` });
    const pageError = await this.interpreter.findPageError(this.executor.createContext());
    if (pageError) return deny(`the page cannot meet the goal. ${pageError}`);

    const verifications = [...this.plan.verifications];
    for (let run = this.getRun(verifications.length); run; run = this.getRun(verifications.length))
      verifications.push(await this.verifyRemainingStep(run));
    const failure = joinEvidence(verifications, "fail");
    if (failure)
      return deny(`a postcondition failed. ${failure === this.plan.attempt?.problem?.reason ? "" : failure}`);
    const evidence = joinEvidence(verifications, "pass");
    const pendingClauses = listPendingClauses({ ...this.plan, verifications });
    if (pendingClauses.length === 0) return { kind: "done", decidedBy, scores, reason: evidence };
    if (context.history.length > 0 && !context.history.some(({ changed }) => changed))
      return deny("no step changed the page.");

    for (const verifier of deciders) {
      const verdict = await verifier.verify?.({ ...context, pendingClauses }, this.call);
      if (!verdict) continue;
      if (verdict.status !== "pass") return deny(`it is not verified. ${verdict.evidence}`);
      const reason = joinSentences(evidence, verdict.evidence);
      return { kind: "done", decidedBy, verifiedBy: verifier.name, scores, reason };
    }
    return deny("no postcondition verifies it.");
  }

  private getRun(index: number): StepRun | undefined {
    const { steps, author, attempt } = this.plan;
    const step = steps[index];
    const historyOffset = this.executor.createContext().history.length;
    const stepAttempt = (index === this.plan.index && attempt) || { historyOffset };
    return step && { step, previousSteps: steps.slice(0, index), attempt: stepAttempt, decidedBy: author };
  }

  private async performStep(run: StepRun): Promise<boolean> {
    const { step, attempt, previousSteps } = run;
    try {
      const page = await this.executor.getPage();
      const { operation, baseline = page } = await this.executor.perform(run);
      const performedStep: Step = operation ? { ...operation, clause: step.clause, expect: step.expect } : step;
      this.plan.steps[previousSteps.length] = performedStep;
      Object.assign(attempt, { isPerformed: true, baseline, problem: undefined });
      return true;
    } catch (error) {
      if (!isRecoverable(error)) throw error;
      if (error instanceof RepeatedStepFailure) return false;
      const controls = error instanceof LookupFailure ? error.candidates : [];
      const candidates = controls.map((control) => ({ resolvedAction: createDefaultAction(control) }));
      // On an error page, the missing control is only a symptom.
      const { loadError } = await this.executor.getPage();
      attempt.problem = { reason: this.addStepNumber(loadError?.reason ?? error.message, run), candidates };
      return false;
    }
  }

  private async verifyStep(run: StepRun): Promise<Verification> {
    const verification = await this.executor.verify(run);
    const laterSteps = this.plan.steps.slice(this.plan.index + 1);
    const isConfirmedLater = laterSteps[0]?.action === "open_result" || laterSteps.some(({ expect }) => expect);
    // With an unhandled clause, the task is escalated whatever the result.
    if (verification.status !== "unknown" || isConfirmedLater || this.plan.unhandled.length > 0) return verification;
    return (await this.executor.investigate(run)) ?? verification;
  }

  /** An `unknown` does not stop the plan, since a later step can confirm it. */
  private completeStep(run: StepRun, verification: Verification): boolean {
    const { plan } = this;
    const { status, evidence, confirmsPrevious } = verification;
    log.debug("postcondition", { index: plan.index, action: run.step.action, status }, this.call);
    if (status === "fail") {
      run.attempt.problem = { reason: this.addStepNumber(evidence, run), isFinal: run.step.expect !== undefined };
      return false;
    }
    // A met `expect` is the caller's own postcondition for the procedure up to this step.
    const firstConfirmed = run.step.expect ? 0 : plan.index - (confirmsPrevious ? 1 : 0);
    plan.verifications = plan.verifications.map((earlier, index) =>
      index >= firstConfirmed && earlier.status === "unknown" ? { status: "pass", evidence: "" } : earlier,
    );
    plan.verifications.push(verification);
    plan.index++;
    plan.attempt = undefined;
    return true;
  }

  /** The step may have been completed through a control with another name. It is skipped if the next one works. */
  private async skipStep(run: StepRun): Promise<boolean> {
    const nextRun = this.getRun(this.plan.index + 1);
    if (!nextRun || !(await this.performStep(nextRun))) return false;
    this.completeStep(run, { status: "unknown", evidence: `${quoteText(describeStep(run.step))} is not verified.` });
    this.plan.attempt = nextRun.attempt;
    return true;
  }

  private verifyRemainingStep(run: StepRun): Promise<Verification> {
    const context = this.executor.createContext(run);
    const { expect } = run.step;
    return expect ? checkExpectation(expect, context, this.interpreter) : this.interpreter.verify(run.step, context);
  }

  private addStepNumber(reason: string, { step, previousSteps }: StepRun): string {
    return step.clause ? reason : `steps.${previousSteps.length} (${step.action}): ${reason}`;
  }
}
