import { createResultUpdate, type PluginHost, type ResultRecord } from "../../../src/runtime/index.ts";
import { parseOutput } from "./output.ts";
import { getResultStatus } from "./statuses.ts";

/** A running result is stored only when it starts, so its current steps and page come from the live task. */
export function getLiveResult({ taskRegistry }: PluginHost, result: ResultRecord) {
  const task = getResultStatus(result) === "running" ? taskRegistry.find(result.task_id)?.tasks[0] : undefined;
  return task && { ...createResultUpdate(task, result.index), rowCount: task.rowCount };
}

export const getTargetName = ({ name, label, target_id }: ResultRecord) => ({
  name: name || label || target_id || "Browser",
  targetId: name && name !== target_id ? target_id : undefined,
});

export function summarizeResult(result: ResultRecord & { rowCount?: number }) {
  const status = getResultStatus(result);
  const lastStep = result.steps.at(-1);
  const progress = [
    lastStep && `Step ${lastStep.step}: ${lastStep.detail}`,
    result.rowCount ? `${result.rowCount} rows so far` : undefined,
  ].filter(Boolean);
  const summary = status === "running" && progress.length > 0 ? progress.join(" · ") : result.summary;
  return {
    id: result.task_id,
    ...getTargetName(result),
    status,
    kind: result.kind === status ? undefined : result.kind,
    summary: status === "queued" ? "Waiting for a free slot." : summary,
    url: result.url,
    title: result.title,
    answer: result.answer,
    elapsedMs: status === "queued" ? undefined : result.elapsed_ms,
  };
}

export type ResultSummary = ReturnType<typeof summarizeResult>;

export function getResultDetail(host: PluginHost, taskId: string, stored: ResultRecord) {
  const live = getLiveResult(host, stored);
  const result = live ?? stored;
  return {
    ...summarizeResult(result),
    index: result.index,
    unhandled: result.unhandled ?? [],
    costUsd: result.cost_usd,
    steps: result.steps,
    evidence: live?.evidence ?? host.taskStore.getEvidence(taskId, result.index),
    ...parseOutput(result),
  };
}

export type ResultDetail = ReturnType<typeof getResultDetail>;
