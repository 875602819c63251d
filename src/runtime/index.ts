export {
  acceptsText,
  createClickAction,
  createDefaultAction,
  createHoverAction,
  createNavigateAction,
  createPressAction,
  createSelectAction,
  createTypeAction,
  describeAction,
  getActionLogFields,
  isCredentialAction,
  isCredentialEntry,
  PAGE_ACTIONS,
} from "./actions.ts";
export {
  coerceToSchema,
  createIntegerSchema,
  createTextSchema,
  explainIssue,
  Goal,
  Id,
  parseArguments,
  ServiceUrl,
  SessionId,
  Values,
  WebUrl,
  withDescription,
} from "./arguments.ts";
export { AuditLog } from "./audit-log.ts";
export {
  type Command,
  type CommandArguments,
  type CommandFlag,
  createRenderer,
  type OutputBlock,
  type RunArguments,
  type RunTarget,
  type ToolCall,
} from "./command.ts";
export { findLegacyHomes, getConfigDirectory, getUserDirectories, listRedirectedAppData } from "./config-directory.ts";
export type {
  Extractor,
  Finding,
  HealthCheck,
  PluginContributions,
  Prompt,
  TargetArgument,
  WebHandler,
} from "./contributions.ts";
export { type ControlPlane, ControlPlanes, getPort } from "./control-planes.ts";
export { listCandidates, logDecision, runDeciders } from "./decider-chain.ts";
export { formatElement } from "./element-format.ts";
export { areInterchangeable, findControlByName, getEquivalentRoles, LookupFailure } from "./element-lookup.ts";
export { EMPTY_EVIDENCE, Evidence, type EvidenceRecord, summarizeEvidence } from "./evidence.ts";
export { describeConsequence, findRefusal, logVerdict, RefusalFailure, RequestRefusalFailure } from "./guard-chain.ts";
export { createId } from "./ids.ts";
export { LIMITS, type Limits } from "./limits.ts";
export { LoadLimiter, MAX_LOADS_PER_ORIGIN } from "./load-limiter.ts";
export { isRepeatedAction, isStalled } from "./loop-detection.ts";
export { listPendingClauses, type Plan } from "./plan.ts";
export { definePlugin, type Flag, type Plugin } from "./plugin.ts";
export { callUntilFinished, PluginHost } from "./plugin-host.ts";
export { getEnabledNames, listWithVisibleNeeds, loadPlugins } from "./plugin-loader.ts";
export { isSecretCookie, isSecretName } from "./secret-names.ts";
export { MASK, Secrets } from "./secrets.ts";
export { type ExecutedAction, METADATA_ONLY, Session, type SessionContent } from "./session.ts";
export { SessionRegistry } from "./session-registry.ts";
export { type ConfigTable, parseConfig, type Settings } from "./settings.ts";
export { NO_CHANGE, StepExecutor } from "./step-executor.ts";
export { Task, type TaskDependencies, type TaskSpec } from "./task.ts";
export { type BatchView, countStatuses, createResultUpdate } from "./task-batch.ts";
export {
  type Cell,
  formatTraceEntry,
  getSearchText,
  getSortKey,
  listTargetNames,
  markResultInterrupted,
  markTaskInterrupted,
  type ResultRecord,
  type StoredRow,
  type TaskFilter,
  type TaskRecord,
  type TaskStore,
  type TaskUpdate,
} from "./task-record.ts";
export {
  createFailedOutcome,
  isResumable,
  type TaskOutcome,
  type TaskRequest,
  type TaskState,
  type TaskStatus,
} from "./task-state.ts";
export type { TaskTarget, TaskTargetProvider } from "./task-targets.ts";
export { logToolCall } from "./tool-call-log.ts";
export { defineTool, toInputJsonSchema } from "./tool-definition.ts";
