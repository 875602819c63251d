export const LOG_LEVELS = ["error", "warn", "info", "debug"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];
export type LogFields = Record<string, unknown>;

/** A `CallContext`, or any object that names the `task_id` or `session_id` of an entry. */
export interface LogContext {
  logFields?: LogFields;
}

interface Redactor {
  redact<T>(value: T): T;
}

const MAX_VALUE_CHARS = 500;
const redactors = new Set<Redactor>();
let maxLevelIndex = LOG_LEVELS.indexOf("warn");

export function setLogLevel(level: LogLevel): void {
  maxLevelIndex = LOG_LEVELS.indexOf(level);
}

export const isLogEnabled = (level: LogLevel): boolean => LOG_LEVELS.indexOf(level) <= maxLevelIndex;

/** Applies `redactor` to every entry until the returned function is called. */
export function addLogRedactor(redactor: Redactor): () => void {
  redactors.add(redactor);
  return () => void redactors.delete(redactor);
}

function formatValue(value: unknown): string {
  // Redaction comes first: a truncated secret would no longer match.
  let redacted = value instanceof Error ? value.message : value instanceof URL ? value.href : value;
  for (const redactor of redactors) redacted = redactor.redact(redacted);
  const json = JSON.stringify(redacted);
  // JSON leaves C1 controls unescaped, and terminals interpret them.
  const line = json.replace(/[\p{Cc}\u2028\u2029]/gu, " ");
  if (line.length > MAX_VALUE_CHARS) return `${line.slice(0, MAX_VALUE_CHARS).toWellFormed()}…`;
  return /^"[\w.:/-]+"$/.test(line) ? line.slice(1, -1) : line;
}

const createLogMethod =
  (level: LogLevel) =>
  (event: string, fields: LogFields = {}, context?: LogContext): void => {
    if (!isLogEnabled(level)) return;
    const pairs = Object.entries({ ...context?.logFields, ...fields })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => `${key}=${formatValue(value)}`);
    process.stderr.write(`${[new Date().toISOString(), level, event, ...pairs].join(" ")}\n`);
  };

/** Writes one redacted line to stderr: `time level event key=value…`. */
export const log = {
  error: createLogMethod("error"),
  warn: createLogMethod("warn"),
  info: createLogMethod("info"),
  debug: createLogMethod("debug"),
};

/** For a `catch` block that continues without the result of `operation`. */
export function logIgnoredError(operation: string, error: unknown, context?: LogContext): undefined {
  log.debug("error.ignored", { operation, error }, context);
}

/** The same as a rejection handler: `promise.catch(ignoreError("close tab", call))`. */
export const ignoreError =
  (operation: string, context?: LogContext) =>
  (error: unknown): undefined =>
    logIgnoredError(operation, error, context);

/** Logs `event` with the duration and any error of `operation`, once it has settled. */
export function logDuration<T>(event: string, fields: LogFields, operation: Promise<T>, context?: LogContext) {
  if (!isLogEnabled("debug")) return operation;
  const startedAt = performance.now();
  const writeEntry = (result: LogFields) =>
    log.debug(event, { ...fields, ...result, duration_ms: Math.round(performance.now() - startedAt) }, context);
  operation.then(
    (result) => writeEntry(result instanceof Response ? { status: result.status } : {}),
    (error) => writeEntry({ error }),
  );
  return operation;
}
