import type { ActionResult, ObserveOptions, Refusal, ResolvedAction } from "../../../src/core/index.ts";
import { type CallContext, raceAbort } from "../../../src/util/index.ts";
import { observeTab } from "../observe.ts";
import type { Tab } from "../tab.ts";
import { takeBlockingRefusal, waitForPageLoad } from "./act.ts";

interface GuardedOutcome<T> {
  value: T;
  refusal: Refusal | undefined;
  /** The action's document was discarded, and the tab shows its replacement. */
  wasDiscarded: boolean;
}

/** Runs an action as the only reporter of its tab's refusals, then discards the page if it holds a refused change. */
export async function runGuarded<T extends { requestRefusal?: Refusal }>(
  tab: Tab,
  run: () => Promise<T>,
  call: CallContext,
): Promise<GuardedOutcome<T>> {
  const { interceptor } = tab;
  const { discarder } = interceptor;
  tab.flushRefusalsToNotes();
  interceptor.refusals.isClaimed = true;
  let value: T;
  let refusal: Refusal | undefined;
  try {
    value = await run();
    await interceptor.waitForChecks();
    // A refusal that arrived while the result was being built still belongs to this action.
    refusal = value.requestRefusal ?? takeBlockingRefusal(tab);
  } finally {
    interceptor.endAction();
    tab.watchUserInput();
  }
  const wasDiscarded = discarder.pending !== undefined && (await raceAbort(discarder.pending, call));
  if (wasDiscarded) {
    await waitForPageLoad(tab, call);
    tab.watchUserInput();
  }
  if (wasDiscarded && refusal) refusal = { ...refusal, details: { ...refusal.details, page_reloaded: true } };
  return { value, refusal, wasDiscarded };
}

/** Adds the request guard's outcome to the result of `execute`. */
export async function executeGuardedAction(
  tab: Tab,
  { action }: ResolvedAction,
  options: ObserveOptions,
  call: CallContext,
  execute: () => Promise<ActionResult>,
): Promise<ActionResult> {
  const { interceptor } = tab;
  const { discarder } = interceptor;
  const { eventLog } = tab.context;
  const isLeaving = action.action === "navigate" || action.action === "back";
  if (isLeaving && interceptor.mayFlushOnLeaving) await raceAbort(discarder.discard("none"), call);
  try {
    const { value: result, refusal: requestRefusal, wasDiscarded } = await runGuarded(tab, execute, call);
    const page = wasDiscarded ? await observeTab(tab, options, call) : { ...result.diff, ...eventLog.takeNotes() };
    const diff = { ...page, notes: [...new Set([...result.diff.notes, ...page.notes])] };
    if (!wasDiscarded) return { ...result, diff, requestRefusal };
    return { navigated: true, changed: result.changed || !requestRefusal, diff, removedText: "", requestRefusal };
  } finally {
    if (discarder.isPlaceholderShown && !tab.navigation.isPending) discarder.loadReplacement("reload");
  }
}
