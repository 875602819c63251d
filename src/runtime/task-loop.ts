import type {
  Blocker,
  Decider,
  Decision,
  DecisionContext,
  Observation,
  ObserveOptions,
  ResolvedAction,
  StepInterpreter,
} from "../core/index.ts";
import { type CallContext, Failure, log, sleep, TIMEOUTS, throwIfAborted } from "../util/index.ts";
import { createNavigateAction, describeAction } from "./actions.ts";
import { listCandidates, logDecision, runDeciders } from "./decider-chain.ts";
import { OBSERVED_TEXT_CHARS } from "./evidence.ts";
import { isRepeatedAction, isStalled, RepeatedStepFailure } from "./loop-detection.ts";
import { createPlan, listPendingClauses, type Plan } from "./plan.ts";
import { PlanRunner } from "./plan-runner.ts";
import type { Session } from "./session.ts";
import { isRecoverable, NO_CHANGE, StepExecutor } from "./step-executor.ts";
import type { TaskOutcome, TaskState } from "./task-state.ts";

/** A page with less text and no controls may be an application that has not rendered yet. */
const MAX_APP_SHELL_CHARS = 40;
const DEFAULT_CONTROL_COUNT = 60;

export interface LoopDependencies {
  deciders: Decider[];
  stepInterpreter: StepInterpreter;
}

type ActDecision = Decision & { kind: "act" };

/** Ends a run from inside a step, which can take several actions. */
class MaxStepsError extends Error {}

function createBlockedOutcome(blocker: Blocker): TaskOutcome {
  const summary = `Stopped at a ${blocker.kind.replace("_", " ")} blocker (${blocker.evidence}). The page is left for a person.`;
  return { status: "blocked", summary, blocker };
}

const createStuckOutcome = async (summary: string, context: DecisionContext): Promise<TaskOutcome> => ({
  status: "stuck",
  summary,
  candidates: await listCandidates(context),
});

/** Runs the plan, asks the deciders where it cannot proceed, and stops when the goal is verified or no step is left. */
class TaskLoop {
  private readonly executor: StepExecutor;
  private actionCount = 0;
  private isRunningPlan = false;

  constructor(
    private readonly dependencies: LoopDependencies,
    private readonly task: TaskState,
    private readonly session: Session,
    private readonly call: CallContext,
  ) {
    const observeOptions: ObserveOptions = {
      query: [task.spec.goal, ...Object.keys(task.values)].join(" "),
      includeNonMatching: true,
      controls: dependencies.deciders[0]?.looksAt ?? DEFAULT_CONTROL_COUNT,
      textChars: OBSERVED_TEXT_CHARS,
    };
    this.executor = new StepExecutor(
      {
        session,
        interpreter: dependencies.stepInterpreter,
        observeOptions,
        values: task.values,
        startUrl: task.startUrl,
        isUnattended: true,
        getHistory: () => this.history,
        beforeAction: (resolvedAction) => this.checkLimits(resolvedAction),
        onAction: (entry) => task.recordStep(entry),
      },
      call,
    );
  }

  private get history() {
    return this.task.steps.filter((step) => step.resolvedAction);
  }

  /** The tab still shows what it had before a plan that begins by navigating away. */
  private get isOnUnrelatedPage(): boolean {
    const { spec, startUrl, steps } = this.task;
    return spec.steps?.[0]?.action === "navigate" && !startUrl && steps.length === 0;
  }

  async run(hostAction: ResolvedAction | undefined): Promise<TaskOutcome> {
    await this.openStartUrl();
    try {
      let outcome = await this.runIteration(hostAction);
      while (!outcome) outcome = await this.runIteration();
      return outcome;
    } catch (error) {
      if (!(error instanceof MaxStepsError)) throw error;
      await this.observeUntil("content", () => true);
      return { status: "max_steps", summary: `Stopped after ${this.actionCount} steps, short of the goal.` };
    }
  }

  /** A resumed task does not reload a start page that was busy, because that would restart its script. */
  private async openStartUrl(): Promise<void> {
    const { task } = this;
    if (!task.startUrl || task.page || task.isStartPageOpen) return;
    try {
      await this.executor.actUnrecorded(createNavigateAction(task.startUrl));
    } catch (error) {
      task.isStartPageOpen = error instanceof Failure && error.details.stalled === "busy";
      throw error;
    }
  }

  /** Returns undefined if the task continues. */
  private async runIteration(hostAction?: ResolvedAction): Promise<TaskOutcome | undefined> {
    throwIfAborted(this.call);
    const page = await this.observeUntil("content", (observation) => !this.isBlank(observation));
    this.task.plan ??= this.compilePlan(page);
    const context = this.createDecisionContext(page);
    const runner = new PlanRunner(this.task.plan, this.executor, this.dependencies.stepInterpreter, this.call);
    const decision = await this.decideAndNotify(runner, context, hostAction);
    if (!decision) return undefined;
    if ("evidence" in decision)
      return decision.kind === "captcha" && (await this.waitForChallenge())
        ? undefined
        : createBlockedOutcome(decision);
    if (decision.kind !== "act") {
      const mayChange = decision.kind !== "done" && this.executor.hasPendingWork;
      return mayChange && (await this.executor.waitForChange()) ? undefined : this.endTask(decision, context);
    }
    const stallReason = this.findStallReason(decision, context.page);
    if (stallReason) return createStuckOutcome(stallReason, context);
    const { resolvedAction, decidedBy, scores } = decision;
    await this.executor.act(resolvedAction, { decidedBy, scores }).catch((error) => {
      if (!isRecoverable(error)) throw error;
    });
    return undefined;
  }

  private compilePlan(page: Observation): Plan {
    const { steps, goal } = this.task.spec;
    if (steps) return createPlan("host", { steps, unhandled: [] });
    for (const decider of this.dependencies.deciders) {
      const compiled = decider.compile?.(this.createDecisionContext(page));
      if (compiled) return createPlan(decider.name, compiled);
    }
    return createPlan("bridge", { steps: [], unhandled: [goal] });
  }

  private checkLimits(resolvedAction: ResolvedAction): void {
    const { spec, page, plan, steps } = this.task;
    if (this.actionCount >= spec.maxSteps) throw new MaxStepsError();
    if (spec.allowTyping === false && resolvedAction.action.action === "type" && this.isRunningPlan)
      throw new Failure("not_operable", "The step types text, and allow_typing=false.");
    // A step that failed is tried again after each action of a decider, but never with the same input.
    if (this.isRunningPlan && plan?.attempt?.problem && page && isRepeatedAction(resolvedAction, page, steps))
      throw new RepeatedStepFailure(resolvedAction);
    this.actionCount++;
  }

  private async observeUntil(
    subject: string,
    isReady: (page: Observation) => boolean | Promise<boolean>,
  ): Promise<Observation> {
    const startedAt = performance.now();
    const firstPage = await this.executor.getPage();
    let page = firstPage;
    while (!(await isReady(page)) && performance.now() - startedAt < TIMEOUTS.busyMs) {
      await sleep(TIMEOUTS.pollMs, this.call);
      this.executor.invalidate();
      page = await this.executor.getPage();
    }
    if (page !== firstPage)
      log.debug("wait", { for: subject, duration_ms: Math.round(performance.now() - startedAt) }, this.call);
    this.task.page = page;
    this.task.initialUrl ??= page.url;
    if (!this.isOnUnrelatedPage) this.task.evidence.add(page);
    return page;
  }

  /** Some challenges complete without input in a real browser. Returns whether this one did. */
  private async waitForChallenge(): Promise<boolean> {
    const isPassed = async (page: Observation) => (await this.detectBlocker(page))?.kind !== "captcha";
    return isPassed(await this.observeUntil("challenge", isPassed));
  }

  private isBlank({ url, total }: Observation): boolean {
    const mayBeAppShell = this.executor.hasPendingWork && !this.session.driver.native;
    return url !== "about:blank" && total.controls === 0 && total.textChars < (mayBeAppShell ? MAX_APP_SHELL_CHARS : 1);
  }

  private detectBlocker(page: Observation): Promise<Blocker | undefined> {
    return this.session.detectBlocker(page, this.task.spec.goal, this.call);
  }

  private createDecisionContext(page: Observation): DecisionContext {
    const { task, session, call } = this;
    const allowTyping = task.spec.allowTyping ?? true;
    const wasTried = (resolvedAction: ResolvedAction) => isRepeatedAction(resolvedAction, page, task.steps);
    return {
      goal: task.spec.goal,
      context: task.spec.context,
      startUrl: task.startUrl,
      values: task.values,
      allowTyping,
      authenticated: session.driver.authenticated,
      native: session.driver.native ?? false,
      page,
      history: this.history,
      pendingClauses: task.plan ? listPendingClauses(task.plan) : [],
      usage: task.usage,
      observePage: (options) => session.observe(options, call),
      wasTried,
      isViableAction: async (resolvedAction) =>
        !resolvedAction.control?.disabled &&
        (allowTyping || resolvedAction.action.action !== "type") &&
        !wasTried(resolvedAction) &&
        !(await session.checkAction(resolvedAction, call)),
    };
  }

  /** Returns undefined if the plan advanced. */
  private async decideAndNotify(runner: PlanRunner, context: DecisionContext, hostAction?: ResolvedAction) {
    let decision: Decision | undefined;
    try {
      const result: Decision | Blocker | undefined = hostAction
        ? { kind: "act", resolvedAction: hostAction, decidedBy: "host" }
        : await this.decide(runner, context);
      if (result && "evidence" in result) log.debug("blocker", { ...result }, this.call);
      else decision = result;
      return result;
    } finally {
      if (decision) logDecision(decision, this.call);
      for (const decider of this.dependencies.deciders) decider.recordDecision?.(context, decision);
    }
  }

  private async decide(runner: PlanRunner, context: DecisionContext): Promise<Decision | Blocker | undefined> {
    const { deciders } = this.dependencies;
    const { priorityDecider } = this.task.spec;
    const proposal = await priorityDecider?.decide?.(context, this.call);
    if (priorityDecider && proposal && proposal.kind !== "done")
      return { ...proposal, decidedBy: priorityDecider.name };
    const blocker = this.isOnUnrelatedPage ? undefined : await this.detectBlocker(context.page);
    if (blocker) return blocker;
    if (runner.isAtAmbiguousStep) {
      runner.beginStep();
      const decision = await runDeciders(deciders, context, this.call);
      if (decision.kind === "act") return decision;
    }
    this.isRunningPlan = true;
    const hasAdvanced = await runner.advance().finally(() => {
      this.isRunningPlan = false;
    });
    if (hasAdvanced) return undefined;
    // A step that failed may have acted or waited first.
    const page = await this.observeUntil("content", () => true);
    if (page !== context.page) {
      Object.assign(context, this.createDecisionContext(page));
      const laterBlocker = await this.detectBlocker(page);
      if (laterBlocker) return laterBlocker;
    }
    const ownDecision = runner.getOwnDecision();
    if (ownDecision) return ownDecision;
    const decision = await runDeciders(deciders, context, this.call);
    if (decision.kind === "done") return runner.judgeCompletion(decision, deciders, context);
    return decision.kind === "unsure" ? runner.explainEscalation(decision) : decision;
  }

  private findStallReason({ decidedBy, resolvedAction }: ActDecision, page: Observation): string | undefined {
    if (decidedBy === "host") return undefined;
    if (isRepeatedAction(resolvedAction, page, this.task.steps))
      return `The next step would only repeat an earlier one: ${describeAction(resolvedAction)}.`;
    return isStalled(this.task.steps) ? "The last steps changed nothing." : undefined;
  }

  private async endTask(decision: Exclude<Decision, { kind: "act" }>, context: DecisionContext): Promise<TaskOutcome> {
    const { kind, decidedBy, reason, scores } = decision;
    const { url, fingerprint } = context.page;
    const detail = kind === "unsure" ? "escalate" : kind;
    this.task.recordStep({ ...NO_CHANGE, before: { url, fingerprint }, decidedBy, scores, detail, outcome: reason });
    if (kind === "done") return { status: "done", summary: reason };
    if (kind !== "unsure") return createStuckOutcome(reason, context);
    return { status: "escalated", summary: reason, candidates: await listCandidates(context, decision.candidates) };
  }
}

/** The caller holds the session's lock. */
export function runTaskLoop(
  dependencies: LoopDependencies,
  task: TaskState,
  session: Session,
  hostAction: ResolvedAction | undefined,
  call: CallContext,
): Promise<TaskOutcome> {
  return new TaskLoop(dependencies, task, session, call).run(hostAction);
}
