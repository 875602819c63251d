/** What the console's buttons do. Each returns the feedback for its button, or throws a Failure. */
import type { PluginHost } from "../../src/runtime/index.ts";
import { BACKGROUND_CALL, Failure, finishesWithin, TIMEOUTS } from "../../src/util/index.ts";
import type { Services } from "./services.ts";

/** `id` is a task's or a result's. It creates no reply, which would count as the host having seen the outcome. */
export async function cancelTask({ taskRegistry, taskStore }: PluginHost, id: string): Promise<string> {
  const view = taskRegistry.find(id);
  if (!view && taskStore.getTask(id).status === "running")
    throw new Failure("not_found", "Another bridge runs this task. Cancel it there.");
  const isRunning = view?.tasks.length ? view.tasks.some(({ status }) => status === "running") : view?.batch.isRunning;
  if (!view || !isRunning) throw new Failure("not_found", "The task has already ended.");
  taskRegistry.cancel(view);
  const ended = Promise.all([view.batch.started, ...view.tasks.map(({ finished }) => finished)]);
  const hasEnded = await finishesWithin(ended, TIMEOUTS.busyMs, BACKGROUND_CALL);
  return `${hasEnded ? "Cancelled" : "Cancellation requested"}. Finished results are kept.`;
}

/** It takes a session's id, so that a stale row cannot stop the profile's next session. */
export async function stopProfile({ host, gemlogin }: Services, sessionId: string): Promise<string> {
  const session = gemlogin?.profileManager.sessions.find(({ id }) => id === sessionId);
  if (!session) throw new Failure("not_found", "This profile is no longer open in the bridge.");
  const wasConnected = session.connected;
  const { data, isError } = await host.call("jev_gemlogin_stop", { profile_id: session.target }, BACKGROUND_CALL);
  if (isError) throw new Failure("unreachable", String(data.error), { hint: data.hint?.toString() });
  if (data.closed) return "Stopped. The browser was closed.";
  return wasConnected ? `Detached. ${data.note ?? "The browser stays open."}` : "Removed. It was already disconnected.";
}

export async function releaseProfiles({ quarantine }: Services, profileIds: string[]): Promise<string> {
  if (!quarantine) throw new Failure("not_found", "The quarantine plugin is disabled.");
  const { released } = await quarantine.releaseProfiles({ profile_ids: profileIds }, BACKGROUND_CALL);
  if (released.length === 0) throw new Failure("not_found", "Already released.");
  if (profileIds.length === 1) return "Released.";
  const missingCount = profileIds.length - released.length;
  return missingCount > 0
    ? `Released ${released.length} of ${profileIds.length} profiles. The rest were already released.`
    : `Released ${released.length} profiles.`;
}
