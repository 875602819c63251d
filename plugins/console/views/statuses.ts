/** The console's statuses. Records store `queued` as `running`, and `cancelled` as `failed`. */
import type { ResultRecord, TaskRecord } from "../../../src/runtime/index.ts";

export type Counts = Record<string, number>;

export const sumCounts = (counts: Counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);

export function getResultStatus({ status, queued, code }: ResultRecord): string {
  if (status === "running" && queued) return "queued";
  return status === "failed" && code === "cancelled" ? "cancelled" : status;
}

export function getTaskCounts({ counts, cancelled_count: cancelled = 0 }: TaskRecord): Counts {
  // A task that was cancelled before it had results has no counts.
  const entries = counts.failed ? { ...counts, failed: counts.failed - cancelled, cancelled } : counts;
  return Object.fromEntries(Object.entries(entries).filter(([, count]) => count > 0));
}

export function getTaskStatus({ status, cancelled_count }: TaskRecord, counts: Counts): string {
  if (status === "running") return counts.queued && Object.keys(counts).length === 1 ? "queued" : status;
  if (status === "interrupted" || !cancelled_count) return status;
  return Object.keys(counts).every((name) => name === "done" || name === "cancelled") ? "cancelled" : "mixed";
}
