import type { Driver } from "../../src/core/index.ts";
import type { PluginHost, Session } from "../../src/runtime/index.ts";
import { type CallContext, Failure, ignoreError, quoteText, raceAbort } from "../../src/util/index.ts";
import { type Browser, BrowserSurface } from "../browser/index.ts";
import type { CloseResult, ProfileBrowsers } from "./profile-browsers.ts";
import type { ProfileConnection } from "./profile-connection.ts";
import { normalizeProfileName, type ProfileDirectory, type ProfileIdentity } from "./profile-directory.ts";

/** Manages the sessions of attached profiles. */
export class ProfileManager {
  private readonly attachmentsById = new Map<string, { connection: ProfileConnection; surface: BrowserSurface }>();
  /** The ids of names that GemLogin's listing resolved. */
  private readonly idsByName = new Map<string, string>();
  /** The profiles that a task is opening. */
  private readonly taskOpenIds = new Set<string>();
  private readonly pendingStops = new Map<string, Promise<CloseResult>>();

  readonly driver: Driver = {
    name: "gemlogin",
    authenticated: true,
    open: async (id, requestGuard, call) => {
      const connection = await this.browsers.connect(id, this.taskOpenIds.has(id) ? "task" : "tool", call);
      const { browser } = connection;
      const release = async () => {
        if (this.getConnection(id) === connection) this.attachmentsById.delete(id);
        browser.disconnect();
      };
      const surface = new BrowserSurface(browser, requestGuard, { authenticated: true, joinCurrentTab: true, release });
      this.attachmentsById.set(id, { connection, surface });
      return surface;
    },
  };

  constructor(
    private readonly host: PluginHost,
    readonly directory: ProfileDirectory,
    readonly browsers: ProfileBrowsers,
  ) {}

  get sessions(): Session[] {
    return this.host.sessions.list(this.driver);
  }

  get connectedSessions(): Session[] {
    return this.sessions.filter(({ connected }) => connected);
  }

  findSession(id: string): Session | undefined {
    return this.host.sessions.find(this.driver, id);
  }

  describeSession({ id, target }: Session) {
    return { profile_id: target, name: this.getProfileName(target), session_id: id };
  }

  getProfileName(id: string): string | undefined {
    return this.directory.getName(id);
  }

  /** Whether `stopProfile` would close the browser. It sends no request. */
  willStopClose(id: string): boolean {
    const connection = this.getConnection(id);
    if (!connection?.browser.connected || !connection.record?.startedBy) return false;
    return !this.browsers.registry.listProfilesInOtherBridges().has(id);
  }

  getConnection(id: string): ProfileConnection | undefined {
    return this.attachmentsById.get(id)?.connection;
  }

  getSurface(id: string): BrowserSurface | undefined {
    return this.attachmentsById.get(id)?.surface;
  }

  getBrowser(id: string): Browser | undefined {
    const browser = this.getConnection(id)?.browser;
    return browser?.connected ? browser : undefined;
  }

  /** Runs `operation` without guards or a tab. A browser that is launched for it is closed afterwards. */
  async runWithBrowser<T>(id: string, call: CallContext, operation: (browser: Browser) => Promise<T>): Promise<T> {
    const attachedBrowser = this.getBrowser(id);
    if (attachedBrowser) return operation(attachedBrowser);
    const previousUrl = this.browsers.registry.findRecord(id)?.socketUrl;
    const connection = await this.browsers.connect(id, "tool", call);
    const { browser } = connection;
    const closeIfNew = async () => {
      if (browser.socketUrl.href !== previousUrl && !this.findSession(id))
        await this.browsers.closeIfOwned(connection, call);
    };
    return operation(browser).finally(() => closeIfNew().finally(() => browser.disconnect()));
  }

  /** An attached profile is resolved without a request. */
  async resolveProfile(idOrName: string, call: CallContext): Promise<ProfileIdentity> {
    const name = normalizeProfileName(idOrName);
    const attachedId = [idOrName, this.idsByName.get(name)].find((id) => id && this.findSession(id));
    if (attachedId) return { id: attachedId, name: this.getProfileName(attachedId) ?? "" };
    const profile = await this.directory.resolveProfile(idOrName, call);
    if (profile.id !== idOrName) this.idsByName.set(name, profile.id);
    return { id: profile.id, name: profile.name };
  }

  /** Starts or attaches to the profile, even if its previous session was disconnected. */
  async startProfile(profile: ProfileIdentity, call: CallContext): Promise<Session> {
    const session = await this.openSession(profile, call);
    session.reattach();
    // The caller asked for an open browser, so it is no longer closed to make way for tasks.
    this.getConnection(profile.id)?.updateRecord({ startedBy: "tool" });
    return session;
  }

  /** Also restarts a profile whose browser has exited. `call` must not abort, or the start would have no owner. */
  openForTask(profile: ProfileIdentity, call: CallContext): Promise<Session> {
    this.taskOpenIds.add(profile.id);
    return this.openSession(profile, call).finally(() => this.taskOpenIds.delete(profile.id));
  }

  /** Starts the profile if it has no session. A disconnected session is an error until `startProfile` is called. */
  async ensureSession(profile: ProfileIdentity, call: CallContext): Promise<Session> {
    const session = this.findSession(profile.id);
    if (!session) return this.openSession(profile, call);
    if (session.connected) return session;
    throw new Failure(
      "disconnected",
      `The browser of profile ${profile.id} was closed or crashed. It was not restarted.`,
      {
        hint: "Call jev_gemlogin_start to reconnect.",
      },
    );
  }

  /** With `canStart`, a named profile that has no session is started. */
  async getSession(idOrName: string | undefined, canStart: boolean, call: CallContext): Promise<Session> {
    if (!idOrName || !canStart) return this.getAttachedSession(idOrName, call);
    return this.ensureSession(await this.resolveProfile(idOrName, call), call);
  }

  /** Returns an existing session. `idOrName` is optional while there is only one. */
  async getAttachedSession(idOrName: string | undefined, call: CallContext): Promise<Session> {
    if (idOrName === undefined) return this.getOnlySession();
    const { id } = await this.resolveProfile(idOrName, call);
    const session = this.findSession(id);
    if (session) return session;
    await this.host.sessions.assertUsable(this.driver, id, call);
    throw new Failure("not_found", `Profile ${quoteText(idOrName)} is not open in this bridge. Nothing was done.`, {
      hint: "Call jev_gemlogin_start first.",
    });
  }

  /** Detaches from the profile, and closes its browser if a bridge started it and no other is using it. */
  stopProfile(id: string, call: CallContext): Promise<CloseResult> {
    return this.pendingStops.getOrInsertComputed(id, () =>
      this.detachAndClose(id, call).finally(() => this.pendingStops.delete(id)),
    );
  }

  async waitForStop(id: string, call: CallContext): Promise<void> {
    const pendingStop = this.pendingStops.get(id);
    if (pendingStop) await raceAbort(pendingStop.catch(ignoreError("stop profile", call)), call);
  }

  /** Stops the profile unless a person or another bridge has used it. `isIdle` is checked last. */
  async evictProfile(id: string, isIdle: () => boolean, call: CallContext): Promise<void> {
    const attached = this.getBrowser(id) && this.getConnection(id);
    const connection = attached ?? (await this.browsers.reconnect(id, call));
    const isUsedByPerson = await connection
      ?.detectPersonUse()
      .finally(() => attached || connection.browser.disconnect());
    const isShared = this.browsers.registry.listProfilesInOtherBridges().has(id);
    if (connection && !isUsedByPerson && !isShared && isIdle()) await this.stopProfile(id, call);
  }

  private async detachAndClose(id: string, call: CallContext): Promise<CloseResult> {
    const session = this.findSession(id);
    const attached = this.getBrowser(id) && this.getConnection(id);
    // Cancelling a task releases its target, which can stop the profile again, so `pendingStops` must be set first.
    await Promise.resolve();
    session?.lastTask?.cancel();
    const connection = attached ?? (await this.browsers.reconnect(id, call));
    const closing = connection && this.browsers.closeIfOwned(connection, call);
    const result = await closing?.finally(() => attached || connection?.browser.disconnect());
    if (session) await this.host.sessions.close(session);
    return result ?? "not_open";
  }

  private async openSession({ id }: ProfileIdentity, call: CallContext): Promise<Session> {
    await this.waitForStop(id, call);
    return this.host.sessions.open(this.driver, id, call);
  }

  private getOnlySession(): Session {
    const { connectedSessions, sessions } = this;
    const [session, secondSession] = connectedSessions.length > 0 ? connectedSessions : sessions;
    if (session && !secondSession) return session;
    const ids = sessions.map(({ target }) => target).join(", ");
    throw session
      ? new Failure("ambiguous", `Several profiles are open (${ids}). Nothing was done.`, { hint: "Pass profile_id." })
      : new Failure("not_found", "No profile is open. Nothing was done.", { hint: "Call jev_gemlogin_start first." });
  }
}
