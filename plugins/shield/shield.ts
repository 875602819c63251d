import * as v from "valibot";
import type { Guard, Observation, ObservePage, ResolvedAction } from "../../src/core/index.ts";
import { type CallContext, mapStrings } from "../../src/util/index.ts";
import type { Classification, Classifier, ClassifierItem } from "./classifier.ts";
import { InjectionScan, type Passage } from "./injection-scan.ts";
import { detectPageState, getStateHint, type PageState } from "./page-state.ts";
import { createActionItem, createPageItem, createPassageItem, createRegionItem } from "./questions.ts";
import { SnapshotPruner } from "./snapshot-pruner.ts";

const MAX_CLASSIFIED_PASSAGES = 12;
const MAX_CLASSIFIED_PASSAGE_CHARS = 1500;

const createThresholdSchema = (defaultValue: number) =>
  v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(1)), defaultValue);

export const ShieldSettings = v.strictObject({
  mode: v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist(["off", "annotate", "gate", "all"])), "all"),
  budget_usd: v.optional(v.pipe(v.number(), v.minValue(0)), 1),
  injection_threshold: createThresholdSchema(0.5),
  prune_keep_threshold: createThresholdSchema(0.35),
  destructive_threshold: createThresholdSchema(0.6),
  no_cache: v.optional(v.boolean(), false),
});

/** The content of a reply, before it is returned to the MCP host. */
export interface ReplyContent {
  texts: string[];
  /** The source page, if its state is to be classified. */
  page?: { observation: Observation; observePage: ObservePage };
  /** If set, `texts[0]` is an ARIA snapshot to prune for this goal. */
  goal?: string;
  /** False if this reply has already used its single Jev request. */
  canRequest: boolean;
}

export type Risk = { level: string; destructiveProbability: number; isBlocked: boolean };

const formatProbability = (probability: number) => `p=${probability.toFixed(2)}`;

export class Shield {
  private hasReportedBudget = false;

  constructor(
    readonly settings: v.InferOutput<typeof ShieldSettings>,
    readonly classifier: Classifier,
    private readonly timeoutMs: number,
  ) {}

  /** True if `mode` enables masking and pruning. */
  get isFilteringEnabled(): boolean {
    return this.settings.mode === "all" || this.settings.mode === "annotate";
  }

  get isAnnotationEnabled(): boolean {
    return this.isFilteringEnabled && this.classifier.isConfigured && !this.classifier.isBudgetExhausted;
  }

  get isRiskCheckEnabled(): boolean {
    return (this.settings.mode === "all" || this.settings.mode === "gate") && this.classifier.isConfigured;
  }

  /** The guard for the `jev_*` tools. Only passages that match a rule are sent to Jev. */
  createGuard(isAnonymousSession: (sessionId: unknown) => boolean): Guard | undefined {
    if (!this.isFilteringEnabled) return undefined;
    return {
      async appraise(page, observePage) {
        const page_state = await detectPageState(page, observePage);
        return page_state === "expected" ? undefined : { page_state, hint: getStateHint(page_state) };
      },
      onReply: async (data, call) => {
        const texts: string[] = [];
        mapStrings(data, (text) => {
          texts.push(text);
          return text;
        });
        const scan = new InjectionScan(texts);
        if (scan.passages.length === 0) return data;
        // A task's evidence is never sent to Jev.
        const canRequest =
          this.isAnnotationEnabled &&
          (this.classifier.allowsAuthenticated || isAnonymousSession(data.session_id)) &&
          !JSON.stringify(data).includes('"evidence":');
        const { maskedCount } = await this.maskPassages(scan, [], canRequest, call);
        const filteredTexts = scan.texts.values();
        return maskedCount > 0
          ? { ...mapStrings(data, () => filteredTexts.next().value ?? ""), injections_masked: maskedCount }
          : data;
      },
    };
  }

  /** Masks streamed text, such as console log entries, without a Jev request. */
  maskByRule(text: string): string {
    if (!this.isFilteringEnabled || !this.classifier.isConfigured) return text;
    const scan = new InjectionScan([text]);
    for (const { ruleProbability, applyMask } of scan.passages)
      if (ruleProbability >= this.settings.injection_threshold) applyMask(ruleProbability);
    return scan.texts.join("");
  }

  /** Masks, classifies and prunes with at most one Jev request. Without an API key, it only prunes. */
  async filterReply(
    { texts, page, goal, canRequest }: ReplyContent,
    call: CallContext,
  ): Promise<{ texts: string[]; insights: string[] }> {
    if (!this.isFilteringEnabled) return { texts, insights: [] };
    const { classifier, settings, isAnnotationEnabled } = this;
    const shouldRequest = isAnnotationEnabled && canRequest;
    const scan = new InjectionScan(classifier.isConfigured ? texts : [], shouldRequest);
    const pruner = goal
      ? new SnapshotPruner(texts[0]?.split("\n") ?? [], goal, settings.prune_keep_threshold)
      : undefined;
    const regionItems = pruner?.regions.map(({ summary }) => createRegionItem(summary, goal ?? "")) ?? [];
    const pageItem = isAnnotationEnabled && page && createPageItem(page.observation);
    const initialFailureCount = classifier.failureCount;
    const { maskedCount, classifications } = await this.maskPassages(
      scan,
      [...(pageItem ? [pageItem] : []), ...regionItems],
      shouldRequest,
      call,
    );
    const filteredTexts = classifier.isConfigured ? scan.texts : [...texts];
    const insights: string[] = [];
    if (pageItem) {
      const { choice, probabilities = {} } = classifications.get(pageItem) ?? {};
      const isConfident = choice && (probabilities[choice] ?? 0) >= 0.5;
      const state = isConfident ? (choice as PageState) : await detectPageState(page.observation, page.observePage);
      insights.push(
        `page_state: ${state} (${isConfident ? formatProbability(probabilities[choice] ?? 0) : "by rule"})`,
      );
      insights.push(`hint: ${getStateHint(state)}`);
    }
    if (maskedCount > 0)
      insights.push(`injection: ${maskedCount} masked. The page contains instructions aimed at an AI agent.`);
    if (pruner) {
      const regionProbabilities = regionItems.map((region) => classifications.get(region)?.noul);
      const { text, prunedLineCount } = pruner.pruneLines(
        regionProbabilities.map((probability) =>
          probability === undefined ? undefined : probability >= settings.prune_keep_threshold,
        ),
        filteredTexts[0]?.split("\n") ?? [],
      );
      filteredTexts[0] = text;
      if (prunedLineCount > 0)
        insights.push(
          `pruned: ${prunedLineCount} lines unrelated to the goal. browser_find searches the full snapshot.`,
        );
    }
    if (classifier.failureCount > initialFailureCount)
      insights.push(`jev: ${classifier.lastFailure} This reply was classified by rule.`);
    return { texts: filteredTexts, insights: classifier.isConfigured && !isAnnotationEnabled ? [] : insights };
  }

  /** Returns the note on the first call after `budget_usd` is exhausted. */
  takeBudgetNote(): string | undefined {
    if (!this.classifier.isBudgetExhausted || !this.isFilteringEnabled || this.hasReportedBudget) return undefined;
    this.hasReportedBudget = true;
    return `budget: shield.budget_usd=${this.settings.budget_usd} is exhausted, so replies are no longer annotated. Risk checks continue.`;
  }

  /** Returns undefined if Jev fails or does not respond within `timeoutMs`. */
  async classifyRisk(
    resolvedAction: ResolvedAction,
    request: string,
    page: Pick<Observation, "url" | "title">,
    timeoutMs: number,
    call: CallContext,
  ): Promise<Risk | undefined> {
    const item = createActionItem(resolvedAction, request, page);
    const classification = (await this.classifier.classifyItems([item], Math.min(timeoutMs, this.timeoutMs), call)).get(
      item,
    );
    if (!classification) return undefined;
    const destructiveProbability = classification.probabilities?.destructive ?? 0;
    const isBlocked = destructiveProbability >= this.settings.destructive_threshold;
    const level = isBlocked ? "destructive" : classification.choice === "safe" ? "safe" : "needs_confirmation";
    return { level, destructiveProbability, isBlocked };
  }

  /** A passage that Jev did not classify is masked according to its `ruleProbability`. */
  private async maskPassages(
    scan: InjectionScan,
    otherItems: ClassifierItem[],
    shouldRequest: boolean,
    call: CallContext,
  ) {
    const passageItems = new Map<Passage, ClassifierItem>(
      scan.passages
        .filter(({ text }) => text.length <= MAX_CLASSIFIED_PASSAGE_CHARS)
        .slice(0, MAX_CLASSIFIED_PASSAGES)
        .map((passage) => [passage, createPassageItem(passage.text)]),
    );
    const { high = [], low = [] } = Object.groupBy(passageItems, ([{ ruleProbability }]) =>
      ruleProbability > 0 ? "high" : "low",
    );
    // Items at the end are omitted if the request is full.
    const items = [...high.map(([, item]) => item), ...otherItems, ...low.map(([, item]) => item)];
    const classifications: Map<ClassifierItem | undefined, Classification> = await this.classifier.classifyItems(
      items,
      shouldRequest ? this.timeoutMs : 0,
      call,
    );
    const maskedTexts = new Set<string>();
    for (const passage of scan.passages) {
      const probability = classifications.get(passageItems.get(passage))?.noul ?? passage.ruleProbability;
      if (probability === 0 || probability < this.settings.injection_threshold) continue;
      passage.applyMask(probability);
      maskedTexts.add(passage.text);
    }
    return { maskedCount: maskedTexts.size, classifications };
  }
}
