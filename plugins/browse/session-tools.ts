import * as v from "valibot";
import type { Control, Observation, Tool, TraceEntry } from "../../src/core/index.ts";
import {
  acceptsText,
  defineTool,
  Goal,
  type PluginHost,
  SessionId,
  Task,
  type TaskState,
  Values,
  WebUrl,
} from "../../src/runtime/index.ts";
import { truncateText } from "../../src/text/index.ts";
import { formatTaskStatus, formatUsage, parseTaskSteps, TaskSteps } from "../../src/tools/index.ts";
import {
  countJsonBytes,
  fitLastItems,
  fitText,
  fitTextAndItems,
  getRemainingBytes,
  MAX_REPLY_BYTES,
  scaleTextBytes,
} from "../../src/util/index.ts";

const MAX_STEPS = 30;
const MAX_TASK_SECONDS = 180;
const MAX_PASSAGE_BYTES = 1600;
const OBSERVE_OPTIONS = { controls: 80, textChars: 6000 };

const formatVisibleElement = (control: Control) => ({
  index: Number(/\d+$/.exec(control.ref)?.[0]),
  ref: control.ref,
  role: control.role,
  label: control.name,
  context: control.context,
  value: control.value ?? control.checked,
  operations: [control.options ? "SELECT" : acceptsText(control) ? "TYPE_TEXT" : "CLICK"],
  options: control.options?.slice(0, 20),
});

const formatRecentAction = (
  { resolvedAction, detail, scores, changed, before, atMs, decidedBy }: TraceEntry,
  index: number,
) => ({
  step: index + 1,
  action: truncateText(detail, 120),
  kind: resolvedAction?.action.action,
  target: resolvedAction?.control?.ref,
  text:
    resolvedAction?.action.action === "type" && !resolvedAction.action.credential
      ? truncateText(resolvedAction.action.text, 100)
      : undefined,
  by: decidedBy,
  probability: scores?.probability,
  confidence: scores?.confidence,
  page_changed: changed,
  url: truncateText(before.url, 120),
  elapsed_ms: atMs,
});

function formatSessionSummary(task: TaskState | undefined, page: Observation | undefined) {
  const actionSteps = task?.steps.filter(({ resolvedAction }) => resolvedAction) ?? [];
  const taskFields = {
    ok: task?.status !== "failed",
    ...(task ? formatTaskStatus(task, 1800) : { status: "ready" }),
    goal: task && truncateText(task.spec.goal, 300),
    steps_executed: actionSteps.filter(({ failure }) => !failure).length,
    elapsed_ms: task?.elapsedMs,
    usage: task && formatUsage(task),
    recent_actions: fitLastItems(actionSteps.map(formatRecentAction).slice(-12), 1800),
    last_error: task?.outcome.failure?.message ?? null,
  };
  if (!page) return taskFields;
  const isLongPage = page.text.length < page.total.textChars || countJsonBytes(page.text) > MAX_PASSAGE_BYTES;
  const passages =
    (isLongPage && fitText(page.passages ?? "", scaleTextBytes(page.text, MAX_PASSAGE_BYTES))) || undefined;
  const remainingBytes = getRemainingBytes(MAX_REPLY_BYTES, taskFields, [page.url, page.title, passages], 300);
  const { text: visible_text, items: visible_elements } = fitTextAndItems(
    page.text,
    page.controls.map(formatVisibleElement),
    remainingBytes,
  );
  const isComplete = visible_elements.length === page.total.controls && visible_text.length >= page.total.textChars;
  return {
    ...taskFields,
    page: { url: page.url, title: page.title, passages, visible_text, scroll: page.scroll },
    visible_elements,
    left_out: isComplete ? undefined : "Use jev_read for the rest of the page.",
  };
}

export const createSessionTools = (host: PluginHost): Tool[] => [
  defineTool({
    title: "Browse for a goal",
    name: "jev_browse",
    description:
      "Open a URL in a fresh browser session and pursue a read-only goal. The session stays open until jev_stop.",
    readOnly: false,
    input: v.strictObject({
      url: WebUrl,
      goal: Goal,
      steps: TaskSteps,
      max_steps: v.optional(v.pipe(v.number(), v.integer()), 20),
      values: Values,
    }),
    run({ url, goal, steps, max_steps, values }, call) {
      const task = new Task(host, {
        goal,
        steps: parseTaskSteps(steps),
        values,
        startUrl: url,
        maxSteps: Math.min(MAX_STEPS, Math.max(1, max_steps)),
        maxMs: MAX_TASK_SECONDS * 1000,
        scope: { driver: "chromium", target: "" },
        open: (timedCall) => host.sessions.openEphemeral(timedCall),
      });
      const formatReply = async () => {
        const isError = task.status === "failed" || (!task.page && task.status !== "running");
        const data = { ...formatSessionSummary(task, task.page), ok: !isError, created: task.session !== undefined };
        return { data: isError ? { ...data, error: task.outcome.summary } : data, isError };
      };
      return host.taskRegistry.start(
        { tool: "jev_browse", objective: goal, createTasks: () => [task], formatReply },
        call,
      );
    },
  }),
  defineTool({
    title: "Browser status",
    name: "jev_status",
    description: "A session's live page, and the status of its last task. Takes no action.",
    readOnly: true,
    input: v.strictObject({ session_id: SessionId }),
    async run({ session_id }, call) {
      const session = host.sessions.get(session_id);
      // Observing sends no input, so it does not wait for a task that holds the session's lock.
      const page = await session.observe(OBSERVE_OPTIONS, call);
      return { data: { ...formatSessionSummary(session.lastTask, page), ok: true, session_id } };
    },
  }),
  defineTool({
    title: "Close a session",
    name: "jev_stop",
    description: "Cancel a session's task and end the session. Only tabs that the bridge opened are closed.",
    readOnly: false,
    input: v.strictObject({ session_id: SessionId }),
    async run({ session_id }) {
      const session = host.sessions.get(session_id);
      session.lastTask?.cancel();
      await host.sessions.close(session);
      return { data: { ok: true, session_id, status: "stopped" } };
    },
  }),
];
