import type { Candidate } from "../core/index.ts";
import {
  formatElement,
  formatTraceEntry,
  isResumable,
  summarizeEvidence,
  type TaskState,
  type TaskStatus,
} from "../runtime/index.ts";
import { truncateText } from "../text/index.ts";
import { fitItems, fitLastItems, fitText, getRemainingBytes } from "../util/index.ts";
import { formatStep } from "./step-schema.ts";

const CHOICE_HINT =
  'Call jev_continue with this task_id and a choice: a candidate\'s choice, any ref, "scroll_down", "back", or "done" if the page meets the goal. Put text for a field in values.';

export const ENDED_HINT =
  "The task was cancelled or its session was closed, so it cannot be resumed. Start a new task.";

const NEXT_STEP_BY_STATUS: Partial<Record<TaskStatus, string>> = {
  running: "Call jev_continue with this task_id to wait for the result, or with cancel to stop.",
  escalated: CHOICE_HINT,
  stuck: CHOICE_HINT,
  max_steps: "Call jev_continue with this task_id for more steps.",
  timeout: "Call jev_continue with this task_id for more time.",
};

export const getChoiceId = (index: number): string => `c${index + 1}`;

function formatCandidate({ resolvedAction: { action, control }, probability }: Candidate, index: number, url: string) {
  const { target: _, ...details } = { target: undefined, ...action };
  const needsText = action.action === "type" && !action.text;
  return {
    choice: getChoiceId(index),
    ...(needsText ? { action: "type", needs_value: true } : details),
    ...(control && formatElement({ ...control, options: control.options?.slice(0, 10) }, url)),
    probability,
  };
}

/** The fields that every task tool returns: the status, and the caller's next step. */
export function formatTaskStatus(task: TaskState, candidateBytes = 2500) {
  const summary = fitText(task.outcome.summary, Math.max(300, candidateBytes / 2));
  const { status, failure, blocker, candidates, statusDetails } = task.outcome;
  const { url = "", contentType, notes = [] } = task.page ?? {};
  const formatted = candidates?.map((candidate, index) => formatCandidate(candidate, index, url));
  return {
    status,
    summary,
    task_id: task.id,
    session_id: task.session?.id,
    reason: status === "escalated" ? summary : undefined,
    plan: task.plan && fitItems(task.plan.steps.map(formatStep), candidateBytes * 0.6),
    unhandled: task.plan?.unhandled.slice(0, 10).map((clause) => fitText(clause, Math.max(100, candidateBytes / 8))),
    candidates: formatted && fitItems(formatted, candidateBytes),
    content_type: contentType,
    // They name what a document omits, or why it could not be read.
    notes: contentType && notes.length > 0 ? fitItems(notes, 1000) : undefined,
    wall: blocker,
    kind: blocker?.kind ?? failure?.details.kind,
    ...statusDetails,
    code: failure?.code,
    error: status === "failed" || status === "disconnected" ? summary : undefined,
    next_step:
      isResumable(task.outcome) && !task.canResume ? ENDED_HINT : (NEXT_STEP_BY_STATUS[status] ?? failure?.hint),
  };
}

export function formatUsage({ usage }: TaskState) {
  return {
    jev_calls: usage.calls,
    input_tokens: usage.inputTokens,
    output_tokens: usage.outputTokens,
    est_cost_usd: Number(usage.costUsd.toFixed(8)),
  };
}

/** A task's status, trace and evidence, in about `bytes`. `jev_read` has the rest of the evidence. */
export function formatTaskResult(task: TaskState, bytes: number) {
  const { next_step, ...statusFields } = formatTaskStatus(task, bytes * 0.3);
  const { page } = task;
  const header = {
    ...statusFields,
    next_step: bytes > 2000 ? next_step : undefined,
    url: page && truncateText(page.url, bytes / 4),
    title: page && fitText(page.title, 100),
    steps: fitLastItems(task.steps.map(formatTraceEntry), bytes * 0.2),
    usage: task.usage.calls > 0 ? formatUsage(task) : undefined,
    elapsed_ms: task.elapsedMs,
  };
  return {
    ...header,
    evidence: summarizeEvidence(
      task.evidence.toRecord(),
      Math.max(200, Math.min(4000, getRemainingBytes(bytes, header, 20))),
    ),
  };
}
