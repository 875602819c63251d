import { BACKGROUND_CALL, type CallContext, Failure, quoteText, sleep, TIMEOUTS } from "../../src/util/index.ts";
import { waitForPageLoad } from "./actions/act.ts";
import { isBlankUrl } from "./browser.ts";
import { Tab, type TabContext } from "./tab.ts";

const MAX_TABS = 8;

export interface TabStackOptions {
  /** Start in the user's most recently used tab instead of a new one. */
  joinCurrentTab?: boolean;
  browserContextId?: string;
  /** The target id of a blank tab that the driver has already opened. */
  firstTab?: string;
  /** Called whenever a tab becomes the active one. */
  onTab?(tab: Tab): void;
}

export interface ListedTab {
  id: string;
  title: string;
  url: string;
  isBlank: boolean;
  /** The session's active tab. */
  isCurrent: boolean;
  /** The most recently used tab that the bridge did not open. */
  isFront: boolean;
}

const isOpen = ({ channel }: Tab) => !channel.closeReason;

/** A session's tabs in a browser: the active tab and its chain of openers. */
export class TabStack {
  /** The last entry is the active tab. */
  private tabs: Tab[] = [];
  /** The tabs that close with the session. */
  private readonly createdTargetIds = new Set<string>();
  /** The tab below one of these is not its opener. */
  private readonly selectedTabs = new WeakSet<Tab>();

  constructor(
    private readonly context: TabContext,
    private readonly options: TabStackOptions,
  ) {}

  get all(): readonly Tab[] {
    return this.tabs;
  }

  get active(): Tab | undefined {
    return this.tabs.at(-1);
  }

  get lastOpen(): Tab | undefined {
    return this.tabs.findLast(isOpen);
  }

  get isActiveTabClosed(): boolean {
    return this.active?.channel.closeReason !== undefined;
  }

  get hasOpener(): boolean {
    const { active } = this;
    return active !== undefined && this.tabs.length > 1 && !this.selectedTabs.has(active);
  }

  activate(tab: Tab, shouldCloseWithSession: boolean): void {
    if (shouldCloseWithSession) this.createdTargetIds.add(tab.targetId);
    this.tabs = [...this.tabs.filter((other) => other !== tab && isOpen(other)), tab];
    if (!this.context.externalClient) this.releaseTabs(this.tabs.splice(0, Math.max(0, this.tabs.length - MAX_TABS)));
    this.options.onTab?.(tab);
  }

  addInactive(tab: Tab, shouldCloseWithSession: boolean): void {
    if (shouldCloseWithSession) this.createdTargetIds.add(tab.targetId);
    this.tabs.unshift(tab);
  }

  clear(): void {
    this.tabs = [];
  }

  releaseActive(): void {
    this.releaseTabs(this.tabs.splice(-1));
  }

  /** If the active tab was closed, the next call attaches to the user's current one. */
  resetIfClosed(): void {
    if (this.isActiveTabClosed) this.releaseTabs(this.tabs.splice(0).filter(isOpen));
  }

  /** After a popup has closed, activates its nearest open opener. */
  returnToOpener(): Tab | undefined {
    const opener = this.hasOpener ? this.lastOpen : undefined;
    if (!opener) return undefined;
    this.tabs = this.tabs.filter(isOpen);
    this.context.eventLog.addNote("The tab closed. The session continues in the tab that opened it.");
    return opener;
  }

  /** Every tab of the browser, most recently used first. */
  async listBrowserTabs(): Promise<ListedTab[]> {
    const { browser } = this.context;
    const tabs = await browser.listTabsByRecency();
    // A tab that is created in the background is listed first too.
    const frontTab = tabs.find(({ targetId }) => !browser.createdTabIds.has(targetId)) ?? tabs[0];
    return tabs.map(({ targetId: id, title, url }) => {
      const isFront = id === frontTab?.targetId;
      return { id, title, url, isBlank: isBlankUrl(url), isCurrent: id === this.active?.targetId, isFront };
    });
  }

  /** Continues in the tab with that target id, or in the user's with `front`. The tab is not raised. */
  async select(idOrFront: string, call: CallContext): Promise<void> {
    const listedTabs = await this.listBrowserTabs();
    const listedTab = listedTabs.find(({ id, isFront }) => (idOrFront === "front" ? isFront : id === idOrFront));
    if (!listedTab) {
      throw new Failure("not_found", `The browser has no tab ${quoteText(idOrFront)}. Nothing was done.`, {
        hint: 'Pass "front", or an id from tabs.',
      });
    }
    const attachedTab = this.tabs.find((tab) => tab.targetId === listedTab.id && isOpen(tab));
    if (attachedTab && attachedTab === this.active) return;
    const tab = attachedTab ?? (await Tab.attach(this.context, listedTab.id, listedTab.isBlank));
    const previousUserTabs = this.tabs.filter((other) => other !== tab && !other.isOwned);
    this.tabs = this.tabs.filter((other) => !previousUserTabs.includes(other));
    this.releaseTabs(previousUserTabs);
    this.selectedTabs.add(tab);
    await this.joinTab(tab, call);
  }

  async attachFirstTab(call: CallContext): Promise<void> {
    const { browser, eventLog } = this.context;
    const tabs = this.options.joinCurrentTab ? await browser.listTabsByRecency() : [];
    const freeTab = tabs.find(({ targetId }) => browser.lockTab(targetId, false));
    if (freeTab !== tabs[0])
      eventLog.addNote("Another bridge is using the current tab, so this session is in another.");
    const isBlank = freeTab !== undefined && isBlankUrl(freeTab.url);
    if (!freeTab || (isBlank && !browser.lockTab(freeTab.targetId, true))) return this.openTab();
    await this.joinTab(await Tab.attach(this.context, freeTab.targetId, isBlank), call);
  }

  /** A navigation never uses a tab that has the user's content or is unresponsive. */
  async ensureOwnedTab(call: CallContext): Promise<void> {
    const { browser } = this.context;
    if (this.tabs.length === 0 && this.options.joinCurrentTab) {
      const currentTab = await browser.getCurrentTab();
      if (currentTab && isBlankUrl(currentTab.url) && browser.lockTab(currentTab.targetId, true))
        this.activate(await Tab.attach(this.context, currentTab.targetId, true), false);
    }
    const tab = this.active;
    tab?.dialogs.beginCall();
    if (!tab?.isOwned || !(await tab.isResponsive(call))) await this.openTab();
  }

  async closeOrDetachTabs(): Promise<void> {
    const { browser } = this.context;
    const { createdTargetIds } = this;
    const listUserTabs = () => this.tabs.filter(({ targetId }) => !createdTargetIds.has(targetId));
    // A delayed request from the last input must still be intercepted.
    const delaysMs = listUserTabs().map(({ isOwned, interceptor: { traffic } }) =>
      traffic.document.hasInput && !(isOwned && traffic.document.isDirty) ? traffic.remainingAttributionMs : 0,
    );
    const delay = sleep(Math.min(TIMEOUTS.graceMs, Math.max(0, ...delaysMs)), BACKGROUND_CALL);
    const openTabs = await browser.listTabs();
    // Closing the last tab would close the browser.
    const tabsToClose = openTabs.filter(({ targetId }) => createdTargetIds.has(targetId)).slice(0, openTabs.length - 1);
    const willClose = (tab: Tab) => tabsToClose.some(({ targetId }) => targetId === tab.targetId);
    await Promise.all([delay, ...this.tabs.map((tab) => tab.discardChanges(willClose(tab)))]);
    await Promise.all([
      ...tabsToClose.map(({ targetId }) => browser.root.sendIgnoringErrors("Target.closeTarget", { targetId })),
      ...listUserTabs().map((tab) => tab.detach()),
    ]);
  }

  private async joinTab(tab: Tab, call: CallContext): Promise<void> {
    this.activate(tab, false);
    await tab.waitForRenderer(tab.initialized, call);
    // A profile's start page is blank until its navigation commits.
    if (tab.navigation.isPending || tab.navigation.isParsing) await waitForPageLoad(tab, call);
  }

  private async openTab(): Promise<void> {
    const { context, options } = this;
    const background = context.isAuthenticated || context.isBackground;
    const targetId =
      options.firstTab ?? (await context.browser.createTab({ browserContextId: options.browserContextId, background }));
    options.firstTab = undefined;
    this.createdTargetIds.add(targetId);
    const tab = await Tab.attach(context, targetId, true);
    this.releaseTabs(this.tabs.splice(0));
    this.activate(tab, true);
  }

  private releaseTabs(tabs: Tab[]): void {
    for (const tab of tabs) {
      const { targetId, interceptor } = tab;
      const willClose = this.createdTargetIds.delete(targetId);
      void tab.discardChanges(willClose).then(() => {
        if (willClose) void this.context.browser.root.sendIgnoringErrors("Target.closeTarget", { targetId });
        else setTimeout(() => tab.detach(), interceptor.traffic.remainingAttributionMs).unref();
      });
    }
  }
}
