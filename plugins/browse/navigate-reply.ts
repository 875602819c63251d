import type { Observation, RenderFormat, Reply, TraceEntry } from "../../src/core/index.ts";
import { formatTraceEntry, isCredentialEntry, type Task } from "../../src/runtime/index.ts";
import { truncateText } from "../../src/text/index.ts";
import { encodeCursor, formatTaskStatus, formatUsage } from "../../src/tools/index.ts";
import {
  type CallContext,
  Failure,
  fitItems,
  fitLastItems,
  fitText,
  getRemainingBytes,
  getUntruncatedLimit,
  MAX_REPLY_BYTES,
} from "../../src/util/index.ts";

const DEFAULT_MAX_CHARS = { text: 8000, markdown: 16_000, html: 1_000_000, aria: 16_000 };

export interface OutputOptions {
  format: keyof typeof DEFAULT_MAX_CHARS;
  max_chars?: number;
  screenshot: "final" | "none";
}

function getActionName({ resolvedAction, detail }: TraceEntry): string {
  if (!resolvedAction) return detail === "done" ? "done" : "stop";
  const { action, control } = resolvedAction;
  if (action.action === "scroll") return `scroll_${action.direction}`;
  const verb =
    action.action !== "type" ? action.action : action.credential ? "fill_password" : action.submit ? "search" : "type";
  return control ? `${verb}_${control.ref}` : verb;
}

function formatStep(step: TraceEntry, index: number) {
  const { scores, failure, resolvedAction, outcome } = step;
  return {
    ...formatTraceEntry(step, index),
    proposed_action: getActionName(step),
    executed_action: resolvedAction && !failure ? getActionName(step) : null,
    confidence: scores?.confidence ?? null,
    top_probability: scores?.probability ?? null,
    goal_done: scores?.goalMet ?? null,
    stuck: scores?.stuck ?? null,
    action_error: failure && truncateText(outcome, 200),
  };
}

function formatBotProtection({ outcome: { blocker } }: Task) {
  if (!blocker || (blocker.kind !== "captcha" && !blocker.provider)) return undefined;
  return {
    provider: blocker.provider ?? "unknown",
    kind: blocker.kind === "captcha" ? "challenge" : "block",
    evidence: [blocker.evidence],
    guidance: "The bridge never solves a challenge. Use a profile on which a person has passed it, or another source.",
  };
}

/** Renders the final page. Rendering and screenshot errors are returned in `problems`. */
async function captureFinalPage(task: Task, format: RenderFormat, shouldScreenshot: boolean, call: CallContext) {
  const { session } = task;
  const problems: string[] = [];
  const recordProblem = (error: unknown) => void problems.push(Failure.from(error).message);
  if (!session || !task.page || task.status === "running" || task.status === "failed") return { problems };
  const [rendered, capture] = await session.runExclusive(call, () =>
    Promise.all([
      session.render(format, call).catch(recordProblem),
      shouldScreenshot ? session.screenshot(call).catch(recordProblem) : undefined,
    ]),
  );
  return { problems, rendered, image: capture?.image };
}

function formatSummary(
  task: Task,
  { format, max_chars, screenshot }: OutputOptions,
  page: Observation | undefined,
  problems: string[],
) {
  const { usage, status } = task;
  const isPasswordFilled = task.steps.some(isCredentialEntry);
  const maxChars = max_chars ?? DEFAULT_MAX_CHARS[format];
  const consoleEvents = fitItems(task.errors, 1200);
  const taskStatus = formatTaskStatus(task, 1800);
  return {
    ...taskStatus,
    status: status === "failed" || status === "disconnected" ? ("error" as const) : status,
    final_url: page && truncateText(page.url, 2000),
    final_title: page && truncateText(page.title, 300),
    author: page?.author,
    published: page?.published,
    notes: page?.notes.length ? fitItems(page.notes, 1000) : taskStatus.notes,
    format,
    max_chars: maxChars,
    steps: fitLastItems(task.steps.map(formatStep), 3500),
    steps_total: task.steps.length,
    usage: { ...formatUsage(task), judgment_calls: usage.calls },
    elapsed_ms: task.elapsedMs,
    model: usage.model ?? null,
    jev_provider: usage.provider ?? null,
    judgment_provider: usage.provider ?? null,
    console_events: consoleEvents,
    console_events_dropped: task.errorsDropped + task.errors.length - consoleEvents.length,
    degraded: usage.warnings.length > 0,
    typing_provider: usage.writer?.provider ?? null,
    typing_model: usage.writer?.model ?? null,
    warnings: usage.warnings.slice(0, 5),
    password_filled: isPasswordFilled || undefined,
    screenshot_suppressed: isPasswordFilled && screenshot === "final" ? "credential-fill" : undefined,
    bot_protection: formatBotProtection(task),
    extraction_problems: problems.length > 0 ? problems : undefined,
  };
}

export type NavigateResult = ReturnType<typeof formatSummary> & {
  page?: { truncated: boolean; true_length: number; content: string };
  video_path: string | null;
};

export async function createNavigateReply(task: Task, outputOptions: OutputOptions, call: CallContext): Promise<Reply> {
  const { format, max_chars, screenshot } = outputOptions;
  const { status } = task;
  const shouldScreenshot = screenshot === "final" && !task.steps.some(isCredentialEntry);
  const { rendered, image, problems } = await captureFinalPage(task, format, shouldScreenshot, call);
  const summary = formatSummary(task, outputOptions, rendered?.page ?? task.page, problems);
  const maxChars = summary.max_chars;
  const isError = summary.status === "error" || (status === "blocked" && !task.page);
  if (!rendered) return { data: summary, isError };
  const fullContent = rendered.content;
  // Without `max_chars`, a `text` reply fits `MAX_REPLY_BYTES`; the other formats have larger defaults.
  const shouldFitReplyLimit = format === "text" && max_chars === undefined;
  const content = shouldFitReplyLimit
    ? fitText(truncateText(fullContent, maxChars), Math.max(1500, getRemainingBytes(MAX_REPLY_BYTES + 400, summary)))
    : truncateText(fullContent, maxChars);
  const truncated = content.length < fullContent.length;
  const cursor = truncated ? encodeCursor({ format, textOffset: content.length, itemOffset: 0 }) : undefined;
  const data = { ...summary, page: { truncated, true_length: fullContent.length, content }, cursor };
  return { data, image, isError, maxBytes: getUntruncatedLimit(data) };
}
