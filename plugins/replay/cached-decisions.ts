import type { Action, Decision, DecisionContext, Observation, Proposal } from "../../src/core/index.ts";
import { areInterchangeable } from "../../src/runtime/index.ts";
import { hashElement } from "./page-signature.ts";

/** A decision in a form that can be applied to another profile's page. */
export type CachedDecision = "done" | { action: Action; elementHash?: string; elementName?: string };

/** Returns undefined for a decision that must not be cached. */
export function toCachedDecision(decision: Decision, { goal, values }: DecisionContext): CachedDecision | undefined {
  if (decision.decidedBy === "replay") return undefined;
  // Only a model's verification is worth caching: postconditions run on every page anyway.
  if (decision.kind !== "act") return decision.kind === "done" && decision.verifiedBy ? "done" : undefined;
  const { action, control } = decision.resolvedAction;
  if (action.action === "navigate") return undefined;
  if (action.action === "type") {
    // Text from a page or a model is specific to one profile.
    const isCallerText = goal.includes(action.text) || Object.values(values).includes(action.text);
    if (action.credential || !isCallerText) return undefined;
  }
  const hasUnresolvedTarget = !control && "target" in action && action.target && !("focused" in action.target);
  if (hasUnresolvedTarget) return undefined;
  // `elementName` only ranks the controls of another page; `elementHash` identifies the match.
  return { action, elementHash: control && hashElement(control), elementName: control?.name };
}

/** Returns undefined if the cached decision does not apply to the current page. */
export async function toProposal(
  cachedDecision: CachedDecision,
  { page, observePage, isViableAction }: DecisionContext,
): Promise<Proposal | undefined> {
  if (cachedDecision === "done")
    return { kind: "done", reason: "The same steps led to a page equivalent to one on which the goal was met." };
  const { action, elementHash, elementName } = cachedDecision;
  const findMatches = ({ controls }: Observation) => controls.filter((control) => hashElement(control) === elementHash);
  let matches = findMatches(page);
  if (elementHash && matches.length === 0)
    matches = findMatches(await observePage({ query: elementName, controls: 200, textChars: 0 }));
  const [control] = matches;
  if (elementHash && (!control || !areInterchangeable(matches))) return undefined;
  if (action.action === "select" && control?.options?.includes(action.option) === false) return undefined;
  const resolvedAction = control ? { action: { ...action, target: { ref: control.ref } }, control } : { action };
  return (await isViableAction(resolvedAction)) ? { kind: "act", resolvedAction } : undefined;
}
