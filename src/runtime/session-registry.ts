import type { Driver, Guard, RequestGuard, WatchedAssets } from "../core/index.ts";
import {
  addLogFields,
  addLogRedactor,
  BACKGROUND_CALL,
  type CallContext,
  Failure,
  log,
  quoteText,
  raceAbort,
} from "../util/index.ts";
import { findRefusal, logVerdict, RefusalFailure } from "./guard-chain.ts";
import { createId } from "./ids.ts";
import { Secrets } from "./secrets.ts";
import { Session } from "./session.ts";

const MAX_EPHEMERAL_SESSIONS = 32;

/** The open sessions: one for each named target, and up to `MAX_EPHEMERAL_SESSIONS` without a target. */
export class SessionRegistry {
  private readonly sessionsById = new Map<string, Session>();
  private readonly pendingOpens = new Map<string, Promise<Session>>();

  constructor(
    private readonly drivers: Driver[],
    private readonly guards: Guard[],
  ) {}

  get all(): Session[] {
    return [...this.sessionsById.values()];
  }

  list(driver?: Driver): Session[] {
    return this.all.filter((session) => (driver ? session.driver === driver : !session.driver.exclusive));
  }

  get(id: string): Session {
    const session = this.sessionsById.get(id);
    if (session && !session.driver.exclusive) return session;
    throw new Failure("not_found", `There is no session ${quoteText(id)}. It was stopped, or it expired while idle.`, {
      hint: "Open a new one, and use the session_id from that reply.",
    });
  }

  find(driver: Driver, target: string): Session | undefined {
    return this.list(driver).find((session) => session.target === target);
  }

  /** Throws if a guard refuses any use of `target`. */
  async assertUsable({ name }: Driver, target: string, call: CallContext): Promise<void> {
    const scope = { driver: name, target };
    const refusal = await findRefusal(this.guards, (guard) => guard.beforeUse?.(scope, call));
    logVerdict("beforeUse", refusal, scope, call);
    if (refusal) throw new RefusalFailure(refusal, "Nothing was done.");
  }

  /** Returns the session of `target`. Opens one if there is none, or if it has lost its connection. */
  async open(driver: Driver, target: string, call: CallContext): Promise<Session> {
    await this.assertUsable(driver, target, call);
    const existing = this.find(driver, target);
    if (existing?.connected) return existing;
    if (existing) void this.close(existing);
    const key = `${driver.name} ${target}`;
    // Callers share one attempt, so one caller's cancellation must not abort it.
    const sharedCall = { ...BACKGROUND_CALL, logFields: call.logFields };
    const pending =
      this.pendingOpens.get(key) ??
      this.create(driver, target, sharedCall).finally(() => this.pendingOpens.delete(key));
    this.pendingOpens.set(key, pending);
    return raceAbort(pending, call);
  }

  /** Opens a new session with `driver`, by default the first ephemeral one. */
  async openEphemeral(call: CallContext, driver = this.drivers.find(({ ephemeral }) => ephemeral)): Promise<Session> {
    if (!driver) {
      throw new Failure("invalid_arguments", "No session_id was given, and there is no default browser.", {
        hint: "Pass a session_id, or enable the chromium plugin.",
      });
    }
    const ephemeralSessions = this.list().filter(({ target }) => !target);
    if (ephemeralSessions.length >= MAX_EPHEMERAL_SESSIONS) {
      const [leastRecent] = ephemeralSessions.filter(({ busy }) => !busy).sort((a, b) => a.usedAt - b.usedAt);
      if (!leastRecent) {
        throw new Failure("busy", `All ${MAX_EPHEMERAL_SESSIONS} browser sessions are busy.`, {
          hint: "Try again when a task has finished.",
        });
      }
      void this.close(leastRecent);
    }
    return this.create(driver, "", call);
  }

  async close(session: Session): Promise<void> {
    if (!this.sessionsById.delete(session.id)) return;
    log.info("session.close", { session_id: session.id });
    await session.close();
  }

  async closeAll(): Promise<void> {
    await Promise.all(this.all.map((session) => this.close(session)));
  }

  /** Closing a named target's session only detaches from it. */
  closeIdle(ephemeralIdleMs: number, namedIdleMs: number): void {
    for (const session of this.list()) {
      const maxIdleMs = session.target ? namedIdleMs : ephemeralIdleMs;
      if (!session.busy && Date.now() - session.usedAt > maxIdleMs) void this.close(session);
    }
  }

  private createRequestGuard(driver: Driver, target: string): RequestGuard {
    const { guards, sessionsById } = this;
    const sessionId = createId("s");
    const getScope = (url: string) => ({ driver: driver.name, target, url, writable: driver.writable });
    return {
      sessionId,
      secrets: new Secrets(),
      async checkRequest(request, pageUrl) {
        const scope = getScope(pageUrl);
        const hook = request.type === "socket" ? "beforeSocketFrame" : "beforeRequest";
        const refusal = await findRefusal(guards, (guard) => guard[hook]?.(request, scope));
        const logFields = { session_id: sessionId, task_id: sessionsById.get(sessionId)?.runningTask?.id };
        // A query string can hold typed text.
        const subject = { type: request.type, method: request.method, url: request.url.split("?", 1)[0] };
        logVerdict(hook, refusal, subject, { logFields });
        return refusal;
      },
      mayLeaveChange: (input, pageUrl) => guards.some((guard) => guard.mayLeaveChange?.(input, getScope(pageUrl))),
      isWritable: () => driver.writable === true,
      watchedAssets() {
        const lists = guards.flatMap((guard) => guard.watchedAssets?.() ?? []);
        const mergeLists = (key: keyof WatchedAssets) => lists.flatMap((list) => list[key] ?? []);
        return {
          anyAsset: mergeLists("anyAsset"),
          images: mergeLists("images"),
          scripts: mergeLists("scripts"),
          blockedSockets: mergeLists("blockedSockets"),
          allowedSockets: mergeLists("allowedSockets"),
        };
      },
    };
  }

  private async create(driver: Driver, target: string, call: CallContext): Promise<Session> {
    const requestGuard = this.createRequestGuard(driver, target);
    const { sessionId: id, secrets } = requestGuard;
    const surface = await driver.open(target, requestGuard, addLogFields(call, { session_id: id }));
    const onClosed = addLogRedactor(secrets);
    const session = new Session({ id, driver, target, surface, guards: this.guards, secrets, onClosed });
    this.sessionsById.set(id, session);
    log.info("session.open", { session_id: id, driver: driver.name, target: target || undefined }, call);
    return session;
  }
}
