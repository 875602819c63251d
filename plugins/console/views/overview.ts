import type { PluginHost } from "../../../src/runtime/index.ts";
import { Failure } from "../../../src/util/index.ts";
import type { Services } from "../services.ts";

const MAX_RUNNING_TASKS = 2000;

async function countQuarantined({ quarantine }: Services): Promise<{ count?: number; note?: string }> {
  try {
    return { count: (await quarantine?.listEntries())?.length };
  } catch (error) {
    const { message, hint = "" } = Failure.from(error);
    return { note: `${message} ${hint}`.trim() };
  }
}

/** The header's figures, and what is wrong with the stores. */
export async function getOverviewView(services: Services) {
  const { taskStore, sessions, auditLog } = services.host;
  // Before `notes`, which describes the outcome of the last read.
  const runningTaskCount = taskStore.listTasks({ status: "running", limit: MAX_RUNNING_TASKS }).length;
  const quarantined = await countQuarantined(services);
  return {
    runningTaskCount,
    sessionCount: sessions.all.length,
    quarantineCount: quarantined.count,
    refusalCount: auditLog.refusals.length,
    modelCalls: auditLog.modelCalls,
    costUsd: auditLog.costUsd,
    notes: [...(taskStore.notes ?? []), ...(quarantined.note ? [quarantined.note] : [])],
  };
}

export const getRefusalsView = ({ auditLog }: PluginHost) => ({ refusals: auditLog.refusals.toReversed() });

export type OverviewView = Awaited<ReturnType<typeof getOverviewView>>;
export type RefusalsView = ReturnType<typeof getRefusalsView>;
