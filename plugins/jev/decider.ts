import type {
  Candidate,
  Decider,
  DecisionContext,
  ModelScores,
  Observation,
  Proposal,
  ResolvedAction,
  Verification,
} from "../../src/core/index.ts";
import { createPressAction, createTypeAction } from "../../src/runtime/index.ts";
import { type CallContext, countJsonBytes, describeControl, quoteText } from "../../src/util/index.ts";
import { createOptionBatch, getRankedControls, MAX_RANKED_CONTROLS, type OptionBatch } from "./action-options.ts";
import { type Answers, getChoice, type Question } from "./answers.ts";
import type { JevClient } from "./client.ts";
import { RequestBlockedFailure, RequestTooLargeFailure } from "./http-errors.ts";
import type { JevSettings } from "./providers.ts";
import {
  createActionQuestion,
  createState,
  createStepQuestions,
  createTextQuestion,
  GOAL_QUESTION,
  getPairLabel,
  NO_TEXT_LABEL,
} from "./questions.ts";
import { collectTextCandidates } from "./text-candidates.ts";

const HIGH_PROBABILITY = 0.85;
const MAJORITY_PROBABILITY = 0.5;
const MAX_BATCHES = 6;
const PAGE_TEXT_SHARE = 0.22;

/** The `goal_done` answer for each page, which `verify` reuses. */
const goalProbabilities = new WeakMap<Observation, number>();

/** Decides one step with one request, plus a follow-up request if the answers are inconsistent. */
class StepDecision {
  private readonly textCandidates;
  private state: unknown;
  private optionBatch: OptionBatch = { options: new Map(), nextOffset: undefined };

  constructor(
    private readonly client: JevClient,
    private readonly settings: JevSettings,
    private readonly decisionContext: DecisionContext,
    private readonly call: CallContext,
  ) {
    this.textCandidates = collectTextCandidates(decisionContext);
  }

  async decideStep(): Promise<Proposal> {
    const { usage } = this.decisionContext;
    const maxTaskUsd = this.settings.max_task_usd;
    for (let [offset, batchNumber] = [0, 1]; ; batchNumber++) {
      if (usage.costUsd >= maxTaskUsd)
        return {
          kind: "unsure",
          reason: `The task reached its spending cap: jev.max_task_usd=${maxTaskUsd}.`,
        };
      const answers = await this.askStepQuestions(offset, 1).catch((error) => {
        if (error instanceof RequestTooLargeFailure) return this.askStepQuestions(offset, 1 / 3);
        throw error;
      });
      const { nextOffset } = this.optionBatch;
      const needsMoreControls =
        getChoice(answers, "action").choice === "more_controls" &&
        (answers.answers.goal_done?.noul ?? 0) < HIGH_PROBABILITY;
      if (!needsMoreControls || !nextOffset || batchNumber === MAX_BATCHES) return this.createProposal(answers);
      offset = nextOffset;
    }
  }

  private askQuestions(questions: Record<string, Question>): Promise<Answers> {
    return this.client.askQuestions(this.state, questions, this.call, this.decisionContext.usage);
  }

  private async askStepQuestions(offset: number, budgetScale: number): Promise<Answers> {
    const { provider } = this.client;
    const budgetBytes = provider.budgetBytes * budgetScale;
    // A server that rejects the size may be one that accepts only about 24 options.
    const maxOptions = budgetScale < 1 ? Math.min(24, provider.maxOptions) : provider.maxOptions;
    this.state = createState(this.decisionContext, budgetBytes * PAGE_TEXT_SHARE);
    const remainingBytes = Math.max(budgetBytes / 3, budgetBytes + 500 - countJsonBytes(this.state));
    const rankedControls = await getRankedControls(this.decisionContext, offset);
    this.optionBatch = await createOptionBatch(this.decisionContext, rankedControls, maxOptions, remainingBytes);
    const textQuestionBytes = countJsonBytes(
      createStepQuestions(this.decisionContext, this.optionBatch, this.textCandidates, maxOptions).text,
    );
    if (textQuestionBytes > 300)
      this.optionBatch = await createOptionBatch(
        this.decisionContext,
        rankedControls,
        maxOptions,
        Math.max(budgetBytes / 3, remainingBytes - textQuestionBytes),
      );
    return this.askQuestions(
      createStepQuestions(this.decisionContext, this.optionBatch, this.textCandidates, maxOptions),
    );
  }

  private async createProposal(answers: Answers): Promise<Proposal> {
    const { page, history } = this.decisionContext;
    const getProbability = (id: string) => answers.answers[id]?.noul;
    const [goalMet = 0, stuck = 0] = [getProbability("goal_done"), getProbability("stuck")];
    goalProbabilities.set(page, goalMet);
    let actionChoice = getChoice(answers, "action");
    let hasFollowUp = false;
    if (actionChoice.choice === "done" && goalMet < MAJORITY_PROBABILITY) {
      const remainingOptions = new Map([...this.optionBatch.options].filter(([label]) => label !== "done"));
      actionChoice = getChoice(await this.askQuestions({ action: createActionQuestion(remainingOptions) }), "action");
      hasFollowUp = true;
    }
    const { choice, probability, confidence, ranked } = actionChoice;
    const scores: ModelScores = { confidence, probability, goalMet, stuck };
    const candidates = ranked.flatMap(([label, optionProbability]): Candidate[] => {
      const resolvedAction = this.optionBatch.options.get(label)?.resolvedAction;
      return resolvedAction && optionProbability > 0 ? [{ resolvedAction, probability: optionProbability }] : [];
    });
    const createUnsureProposal = (reason: string, actionMissingText?: ResolvedAction): Proposal => ({
      kind: "unsure",
      reason,
      candidates,
      scores,
      actionMissingText,
    });

    if (goalMet >= HIGH_PROBABILITY || choice === "done") {
      if (goalMet < HIGH_PROBABILITY && probability < HIGH_PROBABILITY)
        return createUnsureProposal(
          `Jev reports the goal as met, but goal_done=${goalMet} is below ${HIGH_PROBABILITY}.`,
        );
      return {
        kind: "done",
        reason: `Jev reports the goal as met (goal_done=${goalMet}) on ${quoteText(page.title || page.url)}.`,
        scores,
      };
    }
    // A page change that `prev_ok` confirms overrides a high `stuck` probability.
    const hasProgressed = history.at(-1)?.changed === true && (getProbability("prev_ok") ?? 1) >= MAJORITY_PROBABILITY;
    const resolvedAction =
      choice === "press_key" && !hasFollowUp
        ? createPressAction(getChoice(answers, "key").choice)
        : this.optionBatch.options.get(choice)?.resolvedAction;
    if (stuck >= HIGH_PROBABILITY && !(hasProgressed && resolvedAction))
      return {
        kind: "stuck",
        reason: `Jev reports that no progress is possible from this page (stuck=${stuck}).`,
        scores,
      };
    if (!resolvedAction) return createUnsureProposal("Jev selected none of the offered actions.");
    if (probability < this.settings.min_probability)
      return createUnsureProposal(
        `Jev's best option has probability ${probability}, below jev.min_probability=${this.settings.min_probability}.`,
      );
    if (resolvedAction.action.action !== "type" || !resolvedAction.control)
      return { kind: "act", resolvedAction, scores };
    const text = await this.selectText(resolvedAction, answers, hasFollowUp);
    if (text === undefined)
      return createUnsureProposal(
        `The ${describeControl(resolvedAction.control)} needs text, and neither values nor the goal contains it.`,
        resolvedAction,
      );
    return {
      kind: "act",
      resolvedAction: createTypeAction(resolvedAction.control, text, resolvedAction.action.submit),
      scores,
    };
  }

  private async selectText(
    { control }: ResolvedAction,
    answers: Answers,
    hasFollowUp: boolean,
  ): Promise<string | undefined> {
    if (!control) return undefined;
    const getPairedText = (reply: Answers) =>
      this.textCandidates.find((_, index) => getPairLabel(control, index) === getChoice(reply, "text").choice)?.text;
    const question = createTextQuestion([control], this.textCandidates, this.client.provider.maxOptions);
    const wasEveryPairOffered = Object.keys(question.criteria ?? {}).every(
      (label) => answers.answers.text?.probabilities?.[label] !== undefined,
    );
    const isDeclined = wasEveryPairOffered && getChoice(answers, "text").choice === NO_TEXT_LABEL;
    if (
      getPairedText(answers) !== undefined ||
      isDeclined ||
      hasFollowUp ||
      Object.keys(question.criteria ?? {}).length < 2
    )
      return getPairedText(answers);
    // The `text` answer names a different field from the `action` answer.
    return getPairedText(await this.askQuestions({ text: question }));
  }
}

/** An undecided answer among the step's questions is asked again alone, with more of the page. */
async function verifyGoal(
  client: JevClient,
  settings: JevSettings,
  context: DecisionContext,
  call: CallContext,
): Promise<Verification> {
  const { page, usage, pendingClauses } = context;
  let goalMet = goalProbabilities.get(page);
  const isUndecided = goalMet === undefined || (goalMet >= MAJORITY_PROBABILITY && goalMet < HIGH_PROBABILITY);
  if (isUndecided && usage.costUsd < settings.max_task_usd) {
    const state = createState(context, client.provider.budgetBytes / 2);
    goalMet = (await client.askQuestions(state, { goal_done: GOAL_QUESTION }, call, usage)).answers.goal_done?.noul;
  }
  const subject = `${pendingClauses.map(quoteText).join(", ")} on ${quoteText(page.title || page.url)} (goal_done=${goalMet})`;
  return (goalMet ?? 0) >= HIGH_PROBABILITY
    ? { status: "pass", evidence: `Jev verified ${subject}.` }
    : { status: "unknown", evidence: `Jev did not verify ${subject}.` };
}

/** The MCP host can decide a step on a page whose text the provider's firewall blocks. Other errors end the task. */
function describeBlockedRequest(error: unknown): string {
  if (error instanceof RequestBlockedFailure) return `${error.message} ${error.hint}`;
  throw error;
}

export const createJevDecider = (client: JevClient, settings: JevSettings): Decider => ({
  name: "jev",
  looksAt: MAX_RANKED_CONTROLS,
  decide: (decisionContext, call) =>
    new StepDecision(client, settings, decisionContext, call)
      .decideStep()
      .catch((error): Proposal => ({ kind: "unsure", reason: describeBlockedRequest(error) })),
  verify: (decisionContext, call) =>
    verifyGoal(client, settings, decisionContext, call).catch(
      (error): Verification => ({
        status: "unknown",
        evidence: describeBlockedRequest(error),
      }),
    ),
});
