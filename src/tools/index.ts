export { createActTool, executeSteps } from "./act-tool.ts";
export { formatBatchReply } from "./batch-reply.ts";
export { createContinueTool } from "./continue-tool.ts";
export { type Cursor, decodeCursor, encodeCursor } from "./cursor.ts";
export { loadHost } from "./load-host.ts";
export { formatActionResult, formatPage, formatPageHeader, REPLY_OBSERVE_OPTIONS } from "./page-reply.ts";
export { createFormatReader, createReadTool, formatRecords, readControls } from "./read-tool.ts";
export { serializeReply } from "./reply-serializer.ts";
export { createFormatArgument, type FormatArgument, type ResultFormatter } from "./result-format.ts";
export { fitAnswers, listAnswers, listAttentionGroups } from "./result-groups.ts";
export {
  CONTINUATION_BYTES,
  fitResults,
  formatContinuation,
  formatShortResult,
  getLabelField,
  omitLists,
  RESULTS_FORMAT,
} from "./result-page.ts";
export { parseTaskSteps, StepInput, TargetFields, TaskSteps, TypedText, toAction } from "./step-schema.ts";
export { createTaskRenderer, formatCounts } from "./task-rendering.ts";
export { formatTaskResult, formatTaskStatus, formatUsage, getChoiceId } from "./task-reply.ts";
export { formatRowPage, padCells, ROWS_FORMAT } from "./task-rows.ts";
export { callForWholeReply } from "./whole-reply.ts";
