export { createActionabilityFailure, describeControl } from "./actionability-errors.ts";
export {
  addLogFields,
  BACKGROUND_CALL,
  type CallContext,
  finishesWithin,
  raceAbort,
  sleep,
  throwIfAborted,
  withDeadline,
} from "./call-context.ts";
export { AbsentSystemFailure, Failure, type FailureCode, hasFailureCode, quoteText } from "./failure.ts";
export { fetchDirect, isLoopback, isOnAnyHost } from "./fetch.ts";
export { createFileOnce } from "./files.ts";
export { isRecord, mapStrings, parseJson } from "./json.ts";
export {
  addLogRedactor,
  ignoreError,
  isLogEnabled,
  LOG_LEVELS,
  type LogContext,
  type LogFields,
  type LogLevel,
  log,
  logDuration,
  logIgnoredError,
  setLogLevel,
} from "./log.ts";
export { isProcessAlive } from "./processes.ts";
export { Queue } from "./queue.ts";
export {
  countJsonBytes,
  createReplyBudget,
  fitItems,
  fitLastItems,
  fitPageOfItems,
  fitText,
  fitTextAndItems,
  getRemainingBytes,
  getUntruncatedLimit,
  MAX_HREF_CHARS,
  MAX_REPLY_BYTES,
  type ReplyBudget,
  scaleTextBytes,
  stringifyWithin,
} from "./reply-limits.ts";
export { createCertificateFailure, extractErrorMessage } from "./service-errors.ts";
export { readFormatVersion, SqliteDatabase, type SqlParameters } from "./sqlite.ts";
export { addTimeoutCause, createStallFailure, isStallFailure } from "./stalls.ts";
export { TIMEOUTS } from "./timeouts.ts";
export { removeFragment } from "./urls.ts";
