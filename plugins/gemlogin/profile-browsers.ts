import type { ControlPlanes } from "../../src/runtime/index.ts";
import {
  type CallContext,
  Failure,
  finishesWithin,
  ignoreError,
  logDuration,
  sleep,
  TIMEOUTS,
} from "../../src/util/index.ts";
import { Browser } from "../browser/index.ts";
import type { GemLoginApi } from "./api.ts";
import type { BrowserRecord, BrowserRegistry } from "./browser-registry.ts";
import { ProfileConnection } from "./profile-connection.ts";
import type { ProfileStarter } from "./profile-starter.ts";

/** `closed`, or why the browser was not closed. */
export type CloseResult = "closed" | "not_open" | "opened_by_user" | "in_other_bridge";

/** Opens and closes the profiles' browsers, in agreement with the other bridges in the registry. */
export class ProfileBrowsers {
  constructor(
    private readonly api: GemLoginApi,
    private readonly starter: ProfileStarter,
    readonly registry: BrowserRegistry,
    private readonly controlPlanes: ControlPlanes,
  ) {}

  /** Starts the profile if it is not open. */
  async connect(id: string, startedBy: BrowserRecord["startedBy"], call: CallContext): Promise<ProfileConnection> {
    const leaseId = await this.acquireLease(id, call);
    try {
      const { browser, isLaunched } = await this.starter.startProfile(id, call);
      const connection = new ProfileConnection(id, browser, leaseId, this.registry);
      connection.register(isLaunched, startedBy);
      return connection;
    } catch (error) {
      this.registry.releaseLease(leaseId);
      throw error;
    }
  }

  /** Connects without GemLogin, so it never starts a profile. If the browser has exited, its record is removed. */
  async connectToRecorded(record: BrowserRecord, call: CallContext): Promise<Browser | undefined> {
    const connecting = Browser.connect(record.socketUrl, this.controlPlanes, call);
    const browser = await connecting.catch(ignoreError("connect to recorded browser", call));
    if (!browser) this.registry.removeRecord(record);
    return browser;
  }

  /** For a browser that a bridge started, and that has no session here. */
  async reconnect(id: string, call: CallContext): Promise<ProfileConnection | undefined> {
    const record = this.registry.findRecord(id);
    if (!record?.startedBy) return undefined;
    const leaseId = await this.acquireLease(id, call);
    const browser = await this.connectToRecorded(record, call);
    if (!browser) this.registry.releaseLease(leaseId);
    return browser && new ProfileConnection(id, browser, leaseId, this.registry);
  }

  async closeIfOwned(connection: ProfileConnection, call: CallContext): Promise<CloseResult> {
    await connection.registered;
    const { profileId, browser, leaseId, record } = connection;
    if (!browser.connected) return "not_open";
    if (!record?.startedBy) return "opened_by_user";
    if (!this.registry.markClosing(leaseId, profileId)) return "in_other_bridge";
    try {
      await this.api.closeProfile(profileId, call);
    } catch (error) {
      this.registry.unmarkClosing(leaseId);
      throw error;
    }
    // GemLogin responds before the browser exits, and a start in that interval would return the old endpoint.
    const exiting = finishesWithin(browser.disconnected, TIMEOUTS.busyMs, call);
    await logDuration("wait", { for: "browser exit", profile_id: profileId }, exiting, call);
    this.registry.removeRecord(record);
    return "closed";
  }

  private async acquireLease(id: string, call: CallContext): Promise<string> {
    const deadline = performance.now() + TIMEOUTS.loadMs;
    for (;;) {
      const leaseId = this.registry.acquireLease(id);
      if (leaseId) return leaseId;
      if (performance.now() > deadline) {
        const message = `Another bridge has been closing profile ${id} for ${TIMEOUTS.loadMs / 1000} s. Nothing was started.`;
        throw new Failure("busy", message, { hint: "Try again, or end the other bridge." });
      }
      await logDuration("wait", { for: "another bridge's close", profile_id: id }, sleep(TIMEOUTS.pollMs, call), call);
    }
  }
}
