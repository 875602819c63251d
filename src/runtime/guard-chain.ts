import type { ActionResult, Guard, Refusal, Verdict } from "../core/index.ts";
import { Failure, hasFailureCode, isLogEnabled, type LogContext, type LogFields, log } from "../util/index.ts";

/** Returns the first refusal. A guard that throws has refused. */
export async function findRefusal(guards: Guard[], check: (guard: Guard) => Verdict): Promise<Refusal | undefined> {
  for (const guard of guards) {
    try {
      const refusal = await check(guard);
      if (refusal) return refusal;
    } catch (error) {
      if (hasFailureCode(error, "cancelled", "timeout")) throw error;
      const { message, hint } = Failure.from(error);
      return { kind: "guard_error", reason: `A guard could not decide: ${message}`, hint };
    }
  }
  return undefined;
}

export function logVerdict(hook: keyof Guard, refusal: Refusal | undefined, subject: LogFields, context: LogContext) {
  if (!isLogEnabled("debug")) return;
  const verdict = refusal ? "refuse" : "allow";
  log.debug("guard.verdict", { hook, ...subject, verdict, kind: refusal?.kind, reason: refusal?.reason }, context);
}

export class RefusalFailure extends Failure {
  /** `consequence` is a sentence that says what did and did not happen. */
  constructor(
    readonly refusal: Refusal,
    consequence: string,
    details: Record<string, unknown> = {},
  ) {
    super("refused", `${refusal.reason} ${consequence}`, {
      hint: refusal.hint,
      details: { kind: refusal.kind, ...refusal.details, ...details },
    });
  }
}

/** What did and did not reach the site after a refused request. `whenStopped` applies if it can never arrive. */
export function describeConsequence({ consequence, details }: Refusal, whenStopped: string): string {
  const reloadNotice = details?.page_reloaded
    ? " The page was reloaded to discard the change, so its refs are new."
    : "";
  return (consequence ?? whenStopped) + reloadNotice;
}

/** The input was sent, and a request that it caused was refused. */
export class RequestRefusalFailure extends RefusalFailure {
  constructor(
    refusal: Refusal,
    readonly result: ActionResult,
  ) {
    const consequence = result.changed
      ? `The request never left, but the page had already reacted${refusal.details?.page_reloaded ? "" : ", so it may show a change that was not saved"}.`
      : "The request never left, and the page did not change.";
    super(refusal, describeConsequence(refusal, consequence), { page_reacted: result.changed });
  }
}
