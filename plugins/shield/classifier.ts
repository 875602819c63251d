import { hash } from "node:crypto";
import QuickLRU from "quick-lru";
import type { Usage } from "../../src/core/index.ts";
import {
  type CallContext,
  Failure,
  fitItems,
  logIgnoredError,
  throwIfAborted,
  withDeadline,
} from "../../src/util/index.ts";
import { type Answers, type JevClient, KeyRejectedFailure, type Question } from "../jev/index.ts";

const CACHE_SIZE = 5000;

export type Classification = Answers["answers"][string];

/** A subject to classify. `createQuestion` receives the subject's key in the request state. */
export interface ClassifierItem {
  kind: string;
  subject: unknown;
  createQuestion(name: string): Question;
}

/** Classifies all items of one reply in a single Jev request, and caches the results by content. */
export class Classifier {
  readonly usage: Usage = { calls: 0, inputTokens: 0, outputTokens: 0, costUsd: 0, warnings: [] };
  failureCount = 0;
  cacheHits = 0;
  keyStatus: "missing" | "untested" | "accepted" | "rejected";
  /** The error message of the last request, if it failed. */
  lastFailure: string | undefined;
  private readonly cache = new QuickLRU<string, Classification>({ maxSize: CACHE_SIZE });

  constructor(
    private readonly client: JevClient | undefined,
    private readonly settings: { budget_usd: number; no_cache: boolean },
  ) {
    this.keyStatus = client ? "untested" : "missing";
  }

  get isConfigured(): boolean {
    return this.client !== undefined;
  }

  /** See `Provider.allowsAuthenticated`. */
  get allowsAuthenticated(): boolean {
    return this.client?.provider.allowsAuthenticated ?? false;
  }

  get isBudgetExhausted(): boolean {
    return this.isConfigured && this.usage.costUsd >= this.settings.budget_usd;
  }

  /** Returns a result for each item that is cached, or fits in one request that completes within `timeoutMs`. */
  async classifyItems(
    items: ClassifierItem[],
    timeoutMs: number,
    call: CallContext,
  ): Promise<Map<ClassifierItem, Classification>> {
    const { client, cache } = this;
    const entries = items.map((item, index) => ({
      item,
      name: `${item.kind}_${index + 1}`,
      cacheKey: hash("sha1", JSON.stringify([item.subject, item.createQuestion("")])),
    }));
    const resultsByKey = new Map(entries.map(({ cacheKey }) => [cacheKey, cache.get(cacheKey)]));
    const cacheMisses = entries.filter(({ cacheKey }) => !resultsByKey.get(cacheKey));
    const uniqueMisses = [...new Map(cacheMisses.map((entry) => [entry.cacheKey, entry])).values()];
    this.cacheHits += resultsByKey.size - uniqueMisses.length;
    const subjects = uniqueMisses.map(({ name, item }) => [name, item.subject] as const);
    const state = client && timeoutMs > 0 ? fitItems(subjects, 2 * client.provider.budgetBytes) : [];
    const requestedEntries = uniqueMisses.slice(0, state.length);
    if (client && requestedEntries.length > 0) {
      const questions = Object.fromEntries(requestedEntries.map(({ name, item }) => [name, item.createQuestion(name)]));
      const answers = await this.requestAnswers(client, Object.fromEntries(state), questions, timeoutMs, call);
      for (const { name, cacheKey } of requestedEntries) resultsByKey.set(cacheKey, answers?.[name]);
    }
    const results = new Map<ClassifierItem, Classification>();
    for (const { item, cacheKey } of entries) {
      const result = resultsByKey.get(cacheKey);
      if (!result) continue;
      results.set(item, result);
      if (!this.settings.no_cache) cache.set(cacheKey, result);
    }
    return results;
  }

  private async requestAnswers(
    client: JevClient,
    state: object,
    questions: Record<string, Question>,
    timeoutMs: number,
    call: CallContext,
  ) {
    const createTimeoutFailure = () =>
      new Failure("model_failed", `Jev request timed out after ${Math.round(timeoutMs)} ms.`);
    try {
      const { answers } = await withDeadline(call, timeoutMs, createTimeoutFailure, (timedCall) =>
        client.askQuestions(state, questions, timedCall, this.usage),
      );
      [this.keyStatus, this.lastFailure] = ["accepted", undefined];
      return answers;
    } catch (error) {
      throwIfAborted(call);
      const { code, message } = Failure.from(error);
      // `message` can quote the response body, so only `code` is logged.
      logIgnoredError("classify with Jev", code, call);
      if (error instanceof KeyRejectedFailure) this.keyStatus = "rejected";
      this.failureCount++;
      this.lastFailure = message;
      return undefined;
    }
  }
}
