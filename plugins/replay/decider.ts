import QuickLRU from "quick-lru";
import type { Decider, DecisionContext, Observation, ResolvedAction } from "../../src/core/index.ts";
import { finishesWithin, logDuration, TIMEOUTS } from "../../src/util/index.ts";
import { type CachedDecision, toCachedDecision, toProposal } from "./cached-decisions.ts";
import { areSignaturesSimilar, createPageSignature, type PageSignature } from "./page-signature.ts";

/** Pages with the same signature key can have different layouts. */
const MAX_ENTRIES_PER_KEY = 6;
/** An action is shared immediately, but retained longer only after it has changed the page. */
const UNVERIFIED_RETENTION_MS = 10_000;

interface CacheEntry {
  signature: PageSignature;
  /** Pending while the task that created the entry is deciding, so that concurrent tasks can wait for it. */
  decision: PromiseWithResolvers<CachedDecision | undefined>;
  expiresAt: number;
}

const isUnexpired = ({ expiresAt }: CacheEntry) => expiresAt > Date.now();

/** Reuses the decisions of a model or the MCP host on equivalent pages. */
export function createReplayDecider(maxKeys: number, retentionMs: number): Decider {
  const cache = new QuickLRU<string, CacheEntry[]>({ maxSize: maxKeys });
  const pendingEntryByPage = new WeakMap<Observation, CacheEntry>();
  const verifiedPages = new WeakSet<Observation>();
  const entryByAction = new WeakMap<ResolvedAction, CacheEntry>();

  const getEntries = ({ key }: PageSignature) => cache.peek(key)?.filter(isUnexpired) ?? [];

  function addEntry(signature: PageSignature): CacheEntry {
    const entry: CacheEntry = {
      signature,
      decision: Promise.withResolvers(),
      expiresAt: Date.now() + TIMEOUTS.requestMs,
    };
    cache.set(signature.key, [entry, ...getEntries(signature)].slice(0, MAX_ENTRIES_PER_KEY));
    return entry;
  }

  /** An action is retained once it has changed the page, and dropped if it has not. */
  function updateRetention({ history }: DecisionContext): void {
    const lastStep = history.at(-1);
    const lastEntry = lastStep?.resolvedAction && entryByAction.get(lastStep.resolvedAction);
    if (lastEntry && !lastStep.changed) lastEntry.expiresAt = 0;
    else if (lastEntry && lastStep.decidedBy !== "replay") lastEntry.expiresAt = Date.now() + retentionMs;
  }

  return {
    name: "replay",
    async decide(decisionContext, call) {
      updateRetention(decisionContext);
      // The task would wait for its own decision.
      if (pendingEntryByPage.has(decisionContext.page)) return undefined;
      const signature = createPageSignature(decisionContext);
      const entry = getEntries(signature).find((candidate) => areSignaturesSimilar(candidate.signature, signature));
      if (!entry) {
        pendingEntryByPage.set(decisionContext.page, addEntry(signature));
        return undefined;
      }
      const isDecided = finishesWithin(entry.decision.promise, TIMEOUTS.requestMs, call);
      if (!(await logDuration("wait", { for: "cached decision" }, isDecided, call))) return undefined;
      const cachedDecision = await entry.decision.promise;
      const proposal = cachedDecision && (await toProposal(cachedDecision, decisionContext));
      if (proposal?.kind === "act") entryByAction.set(proposal.resolvedAction, entry);
      if (proposal?.kind === "done") verifiedPages.add(decisionContext.page);
      return proposal;
    },

    verify: async ({ page }) =>
      verifiedPages.has(page)
        ? {
            status: "pass",
            evidence: "The same steps led to a page equivalent to one on which a model verified the goal.",
          }
        : undefined,

    recordDecision(decisionContext, decision) {
      updateRetention(decisionContext);
      const cachedDecision = decision && toCachedDecision(decision, decisionContext);
      const entry =
        pendingEntryByPage.get(decisionContext.page) ??
        (cachedDecision && addEntry(createPageSignature(decisionContext)));
      if (!entry) return;
      entry.decision.resolve(cachedDecision);
      const lifetimeMs = cachedDecision === "done" ? retentionMs : UNVERIFIED_RETENTION_MS;
      entry.expiresAt = cachedDecision ? Date.now() + lifetimeMs : 0;
      if (cachedDecision && decision?.kind === "act") entryByAction.set(decision.resolvedAction, entry);
    },
  };
}
