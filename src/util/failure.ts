import { getPrefix } from "./reply-limits.ts";

export type FailureCode =
  | "invalid_arguments"
  | "invalid_settings"
  | "unreachable"
  | "not_found"
  | "ambiguous"
  | "stale"
  | "covered"
  | "not_operable"
  | "expectation_failed"
  | "refused"
  | "navigation_failed"
  | "unresponsive"
  | "disconnected"
  | "model_failed"
  | "busy"
  | "timeout"
  | "cancelled"
  | "internal";

interface FailureOptions {
  /** What the caller can do next. */
  hint?: string;
  /** Additional reply fields. */
  details?: Record<string, unknown>;
  cause?: unknown;
}

/** An error meant for the caller: its message says what happened and whether anything was done. */
export class Failure extends Error {
  readonly hint: string | undefined;
  readonly details: Record<string, unknown>;

  constructor(
    readonly code: FailureCode,
    message: string,
    { hint, details = {}, cause }: FailureOptions = {},
  ) {
    super(message, { cause });
    this.hint = hint;
    this.details = details;
  }

  static from(error: unknown): Failure {
    if (error instanceof Failure) return error;
    const message = error instanceof Error ? error.message : String(error);
    return new Failure("internal", `Unexpected error: ${message}`, {
      hint: "Read the page for its current state, then try again.",
      cause: error,
    });
  }

  get data(): Record<string, unknown> {
    return { ok: false, code: this.code, error: this.message, hint: this.hint, ...this.details };
  }
}

/** An optional outside system is not installed or not running. `doctor` reports it as a note. */
export class AbsentSystemFailure extends Failure {}

export const hasFailureCode = (error: unknown, ...codes: FailureCode[]): error is Failure =>
  error instanceof Failure && codes.includes(error.code);

/** Quotes a user's or a page's text inside a message. */
export const quoteText = (text: string): string =>
  JSON.stringify(text.length > 120 ? `${getPrefix(text, 120).toWellFormed()}…` : text);
