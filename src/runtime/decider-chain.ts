import type { Candidate, Decider, Decision, DecisionContext, Proposal } from "../core/index.ts";
import { type CallContext, isLogEnabled, log } from "../util/index.ts";
import { createDefaultAction, getActionLogFields } from "./actions.ts";

const MAX_CANDIDATES = 10;

/** On a native surface only the label shows what a control does, and its requests cannot be intercepted. */
function isUnlabelledNativeClick(proposal: Proposal & { kind: "act" }, { native }: DecisionContext): boolean {
  const { action, control } = proposal.resolvedAction;
  return native && action.action === "click" && !control?.name;
}

/** Returns the first decision that is not `unsure`, else the last `unsure` one. Its reason is empty if all deferred. */
export async function runDeciders(deciders: Decider[], context: DecisionContext, call: CallContext): Promise<Decision> {
  let escalation: Decision & { kind: "unsure" } = {
    kind: "unsure",
    decidedBy: "bridge",
    reason: "",
  };
  for (const decider of deciders) {
    const proposal: Proposal | undefined = await decider.decide?.(
      { ...context, actionMissingText: escalation.actionMissingText },
      call,
    );
    if (!proposal) continue;
    const decidedBy = decider.name;
    if (proposal.kind === "act" && isUnlabelledNativeClick(proposal, context)) {
      const candidates = [{ resolvedAction: proposal.resolvedAction }];
      return { kind: "unsure", decidedBy, reason: "The next tap would be on a control without a label.", candidates };
    }
    if (proposal.kind !== "unsure") return { ...proposal, decidedBy };
    escalation = { ...proposal, decidedBy };
  }
  return escalation;
}

export function logDecision(decision: Decision, call: CallContext): void {
  if (!isLogEnabled("debug")) return;
  const details = decision.kind === "act" ? getActionLogFields(decision.resolvedAction) : { reason: decision.reason };
  log.debug("decision", { by: decision.decidedBy, kind: decision.kind, ...details, ...decision.scores }, call);
}

/** The decider's own candidates, then the controls that best match the goal. */
export async function listCandidates(context: DecisionContext, proposed: Candidate[] = []): Promise<Candidate[]> {
  const candidates = proposed.slice(0, MAX_CANDIDATES);
  for (const control of context.page.controls) {
    if (candidates.length >= MAX_CANDIDATES) break;
    const resolvedAction = createDefaultAction(control);
    const isListed = candidates.some((candidate) => candidate.resolvedAction.control?.ref === control.ref);
    if (!isListed && (await context.isViableAction(resolvedAction))) candidates.push({ resolvedAction });
  }
  return candidates;
}
