import { Failure, hasFailureCode } from "./failure.ts";

/** Why a target that is still alive did not respond. The reply's `stalled` field. */
type StallCause = "busy" | "dialog" | "browser" | "site";

export const createStallFailure = (cause: StallCause, message: string, hint: string): Failure =>
  new Failure(cause === "site" ? "navigation_failed" : "unresponsive", message, { hint, details: { stalled: cause } });

/** More time may resolve such a failure, so it leaves a task resumable. */
export const isStallFailure = ({ details }: Failure): boolean => details.stalled !== undefined;

/** Appends to a deadline's failure what was being awaited. Returns any other error unchanged. */
export function addTimeoutCause(error: unknown, cause: "busy" | "site"): unknown {
  if (!hasFailureCode(error, "timeout") || isStallFailure(error)) return error;
  const sentence = cause === "busy" ? "The page was still busy." : "The site had not responded yet.";
  const details = { ...error.details, stalled: cause };
  return new Failure("timeout", `${error.message} ${sentence}`, { hint: error.hint, details });
}
