import { BACKGROUND_CALL, finishesWithin, ignoreError, TIMEOUTS } from "../../src/util/index.ts";
import { type Browser, readTabActivity, type TabActivity, type TabMonitor } from "../browser/index.ts";
import type { BrowserRecord, BrowserRegistry } from "./browser-registry.ts";

/** The activity of a tab that the launch opened, and that no bridge has used. */
const UNUSED_TAB: Partial<TabActivity> = { hasBeenActive: false };

/** Whether someone pressed a key or a button in the tab, or navigated it. `previous` is partial if it was never read. */
function hasNewActivity(previous: Partial<TabActivity>, current: TabActivity): boolean {
  if (current.timeOrigin === previous.timeOrigin) return current.inputCount > (previous.inputCount ?? 0);
  if (current.inputCount > 0) return true;
  if (previous.historyPosition === undefined) return previous.hasBeenActive === false && current.hasBeenActive;
  // A reload or a replacing redirect keeps the position.
  return current.historyPosition !== previous.historyPosition;
}

/** A connection to a profile's browser. It holds a lease in the registry, and keeps the browser's record current. */
export class ProfileConnection implements TabMonitor {
  /** Resolves once the registry has the browser's record. */
  registered: Promise<void> = Promise.resolve();
  /** The tabs that the bridge acted in since their activity was recorded. */
  private readonly changedTabIds = new Set<string>();
  private pendingSnapshot: Promise<void> = Promise.resolve();
  /** A browser opens its start pages and restored tabs after its debugging port. */
  private isLaunching = false;

  constructor(
    readonly profileId: string,
    readonly browser: Browser,
    readonly leaseId: string,
    private readonly registry: BrowserRegistry,
  ) {
    browser.tabMonitor = this;
    void browser.disconnected.then(() => registry.releaseLease(leaseId));
  }

  get record(): BrowserRecord | undefined {
    const record = this.registry.findRecord(this.profileId);
    return record?.socketUrl === this.browser.socketUrl.href ? record : undefined;
  }

  /** Creates the record. `isLaunched` resolves with whether this connection's request launched the browser. */
  register(isLaunched: Promise<boolean>, startedBy: BrowserRecord["startedBy"]): void {
    const { profileId, browser, registry } = this;
    const createRecord = () => ({ profileId, socketUrl: browser.socketUrl.href, idleSince: Date.now(), tabs: {} });
    if (this.record?.startedBy) return;
    this.registered = isLaunched.then((wasLaunched) => {
      if (this.record?.startedBy || !browser.connected) return;
      registry.saveRecord({ ...createRecord(), startedBy: wasLaunched ? startedBy : undefined });
      if (!wasLaunched || startedBy !== "task") return;
      this.isLaunching = true;
      this.updateTabs([...this.changedTabIds].map((id) => [id, {}]));
      setTimeout(() => void this.endLaunch(), TIMEOUTS.effectMs).unref();
    });
  }

  updateRecord(changes: Partial<BrowserRecord>): void {
    const { record } = this;
    if (record?.startedBy === "task") this.registry.saveRecord({ ...record, ...changes });
  }

  lockTab(targetId: string, isExclusive: boolean): boolean {
    return this.registry.lockTab(this.leaseId, targetId, isExclusive);
  }

  unlockTab(targetId: string): void {
    this.registry.unlockTab(this.leaseId, targetId);
  }

  onAction(targetId: string): void {
    if (this.changedTabIds.has(targetId)) return;
    this.changedTabIds.add(targetId);
    this.updateTabs([[targetId, {}]]);
  }

  onUserInput(): void {
    void this.registered.then(() => this.updateRecord({ isUsedByPerson: true }));
  }

  /** Records the state in which a task left a browser that a task started. */
  async markIdle(): Promise<void> {
    if (this.record?.startedBy !== "task") return;
    this.updateRecord({ idleSince: Date.now() });
    this.pendingSnapshot = this.takeSnapshot().catch(ignoreError("record tab activity"));
    // A slow tab must not delay the task's result.
    await finishesWithin(this.pendingSnapshot, TIMEOUTS.recheckMs, BACKGROUND_CALL);
  }

  /** A browser that has only just been launched is not examined. */
  async detectEarlierPersonUse(): Promise<void> {
    if (!this.isLaunching) await this.detectPersonUse();
  }

  /** Compares the tabs with the record, and records a positive result. */
  async detectPersonUse(): Promise<boolean> {
    await this.pendingSnapshot;
    const { record, browser } = this;
    if (record?.startedBy !== "task" || record.isUsedByPerson) return record?.isUsedByPerson ?? false;
    const results = (await browser.listTabs()).map(async ({ targetId, openerId }) => {
      // Here the counters include the bridge's input, and `onUserInput` reports a person's.
      if (this.changedTabIds.has(targetId)) return false;
      const previous = record.tabs[targetId];
      if (!previous && !openerId && !this.isLaunching) return true;
      const current = await readTabActivity(browser, targetId);
      return current !== undefined && !this.changedTabIds.has(targetId) && hasNewActivity(previous ?? {}, current);
    });
    if ((await Promise.all(results)).includes(true)) this.updateRecord({ isUsedByPerson: true });
    return this.record?.isUsedByPerson ?? false;
  }

  private async endLaunch(): Promise<void> {
    if (!this.isLaunching) return;
    const tabs = (await this.browser.listTabs().catch(ignoreError("list launch tabs"))) ?? [];
    this.isLaunching = false;
    const knownTabs = this.record?.tabs;
    this.updateTabs(
      tabs.filter(({ targetId }) => !knownTabs?.[targetId]).map(({ targetId }) => [targetId, UNUSED_TAB]),
    );
  }

  private async takeSnapshot(): Promise<void> {
    await this.endLaunch();
    const previousTabs = this.record?.tabs ?? {};
    const openIds = (await this.browser.listTabs()).map(({ targetId }) => targetId);
    const entries = openIds.map(async (targetId): Promise<[string, Partial<TabActivity>][]> => {
      const previous = previousTabs[targetId];
      const wasChanged = this.changedTabIds.delete(targetId);
      if (!previous || (!wasChanged && previous.timeOrigin)) return previous ? [[targetId, previous]] : [];
      const current = await readTabActivity(this.browser, targetId);
      if (!current && wasChanged) this.changedTabIds.add(targetId);
      if (current && !wasChanged && hasNewActivity(previous, current)) this.updateRecord({ isUsedByPerson: true });
      return [[targetId, current ?? previous]];
    });
    const tabs = Object.fromEntries((await Promise.all(entries)).flat());
    // The bridge may have acted again meanwhile.
    for (const targetId of this.changedTabIds) tabs[targetId] = {};
    this.updateRecord({ tabs });
  }

  private updateTabs(entries: [string, Partial<TabActivity>][]): void {
    this.updateRecord({ tabs: { ...this.record?.tabs, ...Object.fromEntries(entries) } });
  }
}
