import type { Reply } from "../core/index.ts";
import { addLogFields, type CallContext, isLogEnabled, isRecord, log } from "../util/index.ts";

/** Any other string argument may hold typed text or a credential, so only its length is logged. */
const LOGGED_ARGUMENT = /^(?:action|ref|role|name|format|direction|url|\w+_(?:url|ids?))$/;
const MAX_LOGGED_DEPTH = 4;

let callCount = 0;

function summarizeArguments(value: unknown, key = "", depth = 0): unknown {
  if (typeof value === "string") return LOGGED_ARGUMENT.test(key) ? value : `[${value.length} chars]`;
  if (typeof value !== "object" || value === null) return /^(?:text|value)$/.test(key) ? "[omitted]" : value;
  if (depth >= MAX_LOGGED_DEPTH || key === "values") return "[omitted]";
  if (Array.isArray(value)) return value.map((item) => summarizeArguments(item, key, depth + 1));
  const entries = Object.entries(value).map(([name, item]) => [name, summarizeArguments(item, name, depth + 1)]);
  return Object.fromEntries(entries);
}

const pickIds = (data: unknown) => (isRecord(data) ? { session_id: data.session_id, task_id: data.task_id } : {});

/** Logs a tool call and its result. Entries between the two carry the same `call_id`. */
export async function logToolCall(
  tool: string,
  input: unknown,
  call: CallContext,
  runTool: (call: CallContext) => Promise<Reply>,
): Promise<Reply> {
  if (!isLogEnabled("info")) return runTool(call);
  const loggedCall = addLogFields(call, { call_id: ++callCount, ...pickIds(input) });
  log.debug("tool.call", { tool, arguments: summarizeArguments(input) }, loggedCall);
  const startedAt = performance.now();
  const reply = await runTool(loggedCall);
  const { status, code, error } = reply.data;
  const result = { tool, ok: !reply.isError, status, code, error };
  const duration_ms = Math.round(performance.now() - startedAt);
  const replyIds = Object.entries(pickIds(reply.data)).filter(([, id]) => id !== undefined);
  log.info("tool.result", { ...Object.fromEntries(replyIds), ...result, duration_ms }, loggedCall);
  return reply;
}
