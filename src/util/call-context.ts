import { Failure } from "./failure.ts";
import { isLogEnabled, type LogContext, type LogFields } from "./log.ts";

/** The context of one tool call or task run. Every wait within it honors `signal`. */
export interface CallContext extends LogContext {
  signal: AbortSignal;
  progress(message: string): void;
  /** Set by a task, which outlives a reply: a busy page is awaited until `signal` aborts. Undefined ends the report. */
  reportStall?(reason: string | undefined): void;
  /** Asks the user, not the model, to approve an operation. Undefined if the caller cannot ask. */
  confirm?(message: string): Promise<boolean>;
}

/** For cleanup and other work that no caller awaits. It is never aborted. */
export const BACKGROUND_CALL: CallContext = { signal: new AbortController().signal, progress() {} };

export const addLogFields = (call: CallContext, fields: LogFields): CallContext =>
  isLogEnabled("info") ? { ...call, logFields: { ...call.logFields, ...fields } } : call;

function getAbortFailure(signal: AbortSignal): Failure {
  return signal.reason instanceof Failure
    ? signal.reason
    : new Failure("cancelled", "The call was cancelled. No further input was sent.");
}

export function throwIfAborted({ signal }: CallContext): void {
  if (signal.aborted) throw getAbortFailure(signal);
}

/** Runs `operation` with a context that also aborts after `timeoutMs`. */
export async function withDeadline<T>(
  call: CallContext,
  timeoutMs: number,
  createTimeoutFailure: () => Failure,
  operation: (call: CallContext) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(createTimeoutFailure()), timeoutMs);
  try {
    return await operation({ ...call, signal: AbortSignal.any([call.signal, deadline.signal]) });
  } finally {
    clearTimeout(timer);
  }
}

/** Rejects when the call aborts. `operation` itself continues, so it must be shared or harmless. */
export function raceAbort<T>(operation: Promise<T>, { signal }: CallContext): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = () => reject(getAbortFailure(signal));
    if (signal.aborted) onAbort();
    else signal.addEventListener("abort", onAbort, { once: true });
    operation.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}

export async function finishesWithin(
  operation: Promise<unknown>,
  timeoutMs: number,
  call: CallContext,
): Promise<boolean> {
  const timeout = Promise.withResolvers<boolean>();
  const timer = setTimeout(timeout.resolve, Math.max(0, timeoutMs), false);
  try {
    return await raceAbort(Promise.race([operation.then(() => true), timeout.promise]), call);
  } finally {
    clearTimeout(timer);
  }
}

export async function sleep(durationMs: number, call: CallContext): Promise<void> {
  await finishesWithin(new Promise(() => {}), durationMs, call);
}
