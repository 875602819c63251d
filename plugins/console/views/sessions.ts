import type { Session } from "../../../src/runtime/index.ts";
import type { Services } from "../services.ts";

function describeStopEffect({ connected, runningTask }: Session, closesBrowser: boolean): string {
  if (!connected) return "Removes it from this list.";
  const effect = closesBrowser ? "Closes the browser." : "Only detaches. The browser stays open.";
  return runningTask ? `${effect} Cancels its task.` : effect;
}

function summarizeSession({ host, gemlogin }: Services, session: Session) {
  const { id, driver, target, url, busy, connected, lastTask } = session;
  const profiles = driver === gemlogin?.profileManager.driver ? gemlogin.profileManager : undefined;
  const name = profiles?.getProfileName(target);
  const objective = lastTask && (host.taskRegistry.find(lastTask.id)?.batch.spec.objective ?? lastTask.spec.goal);
  return {
    key: id,
    name: name || target || "Browser",
    targetId: name ? target : undefined,
    driverName: driver.name,
    status: connected ? (busy ? "busy" : "idle") : "disconnected",
    url,
    task: lastTask && { id: lastTask.id, objective },
    /** Only a profile can be stopped. */
    stopEffect: profiles && describeStopEffect(session, profiles.willStopClose(target)),
  };
}

/** Each session also masks the secrets that only it knows. */
export const getSessionsView = (services: Services) => ({
  sessions: services.host.sessions.all.map((session) => session.redact(summarizeSession(services, session))),
});

export type SessionsView = ReturnType<typeof getSessionsView>;
export type SessionSummary = SessionsView["sessions"][number];
