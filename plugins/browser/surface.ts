import type {
  ActionResult,
  ContentOptions,
  Control,
  LocatedTarget,
  ObserveOptions,
  RenderFormat,
  RequestGuard,
  ResolvedAction,
  Surface,
} from "../../src/core/index.ts";
import {
  BACKGROUND_CALL,
  type CallContext,
  createActionabilityFailure,
  finishesWithin,
  hasFailureCode,
  ignoreError,
  raceAbort,
  TIMEOUTS,
} from "../../src/util/index.ts";
import { executeAction, waitForPageLoad } from "./actions/act.ts";
import { getFrameByRef } from "./actions/control-input.ts";
import { executeGuardedAction } from "./actions/guarded-action.ts";
import type { Browser } from "./browser.ts";
import { createDisconnectedFailure, createTabClosedFailure } from "./cdp/connection.ts";
import { readTabContent } from "./content/tab-content.ts";
import { actOnDocument, assertNoAttachment, renderDocument, reportAttachment } from "./documents/document-surface.ts";
import { EventLog } from "./event-log.ts";
import { observeTab } from "./observe.ts";
import { captureScreenshot, renderTab } from "./render.ts";
import type { ExternalClient, Tab, TabContext } from "./tab.ts";
import { TabStack, type TabStackOptions } from "./tab-stack.ts";

export interface SurfaceOptions extends TabStackOptions {
  authenticated: boolean;
  /** The browser context belongs to another surface. */
  isBackground?: boolean;
  externalClient?: ExternalClient;
  /** Releases the resources that the driver acquired for this surface. */
  release?(): Promise<void>;
}

/** Observes and acts on the active tab of a session. */
export class BrowserSurface implements Surface {
  readonly context: TabContext;
  readonly tabs: TabStack;
  private documentCount = 0;

  constructor(
    private readonly browser: Browser,
    requestGuard: RequestGuard,
    private readonly options: SurfaceOptions,
  ) {
    this.context = {
      browser,
      requestGuard,
      eventLog: new EventLog((text) => requestGuard.secrets.redact(text)),
      logContext: { logFields: { session_id: requestGuard.sessionId } },
      isAuthenticated: options.authenticated,
      isBackground: options.isBackground,
      createRefPrefix: () => (this.documentCount++ === 0 ? "" : `d${this.documentCount}`),
      externalClient: options.externalClient,
    };
    this.tabs = new TabStack(this.context, options);
  }

  get connected(): boolean {
    return this.browser.connected;
  }

  get irreversible() {
    return this.tabs.lastOpen?.irreversible;
  }

  observe(options: ObserveOptions, call: CallContext) {
    return this.runInActiveTab(call, (tab) => observeTab(tab, options, call));
  }

  render(format: RenderFormat, call: CallContext) {
    return this.runInActiveTab(call, async (tab) => {
      const document = tab.documents.current;
      return document ? renderDocument(tab, document, format, call) : renderTab(tab, format, call);
    });
  }

  readContent(options: ContentOptions, call: CallContext) {
    return this.runInActiveTab(call, (tab) => readTabContent(tab, options, call));
  }

  createBackground(): BrowserSurface {
    const { authenticated, browserContextId } = this.options;
    const options = { authenticated, browserContextId, isBackground: true };
    return new BrowserSurface(this.browser, this.context.requestGuard, options);
  }

  screenshot(call: CallContext) {
    return this.runInActiveTab(call, (tab) => {
      assertNoAttachment(tab);
      return captureScreenshot(tab, call);
    });
  }

  locate(target: LocatedTarget, call: CallContext): Promise<Control | undefined> {
    // Before any await, so that the observation which accompanies this lookup has the URL of the page.
    this.tabs.active?.documents.dismissAttachment();
    return this.runInActiveTab(call, async (tab) => {
      let frame = "ref" in target ? getFrameByRef(tab, target.ref) : tab.mainFrame;
      for (let frameTarget = target; ;) {
        const result = await frame.invoke(call, "locateControl", frameTarget);
        if (!("frameKey" in result)) {
          if (result.control || !("ref" in target)) return result.control;
          throw createActionabilityFailure({ errorCode: "stale", detail: "" });
        }
        const child = await frame.getChild(result.frameKey, call);
        if (!child) throw createActionabilityFailure({ errorCode: "not_operable", detail: "its frame cannot be read" });
        [frame, frameTarget] = [child, result.frameTarget];
      }
    });
  }

  async act(resolvedAction: ResolvedAction, options: ObserveOptions, call: CallContext): Promise<ActionResult> {
    const tab = this.tabs.active;
    const documentResult = tab?.documents.current && (await actOnDocument(tab, resolvedAction.action, call));
    if (documentResult) return documentResult;
    const hadAttachment = tab?.documents.dismissAttachment();
    if (hadAttachment && resolvedAction.action.action === "back") return this.reportTabSwitch(options, call);
    const hasAttachment = () => this.tabs.active?.documents.attachment !== undefined;
    try {
      const result = await this.actOnPage(resolvedAction, options, call);
      return hasAttachment() ? reportAttachment(result, await this.observe(options, call)) : result;
    } catch (error) {
      // The tab still shows the error page of an earlier navigation.
      if (!hasAttachment() || !hasFailureCode(error, "navigation_failed")) throw error;
      return reportAttachment(undefined, await this.observe(options, call));
    } finally {
      if (tab !== this.tabs.active) tab?.documents.dismissAttachment();
    }
  }

  private async actOnPage(resolvedAction: ResolvedAction, options: ObserveOptions, call: CallContext) {
    const { action } = resolvedAction.action;
    if (!this.connected) throw createDisconnectedFailure();
    if (action === "navigate") await this.tabs.ensureOwnedTab(call);
    if (action === "back" && (await this.closePopupWithoutHistory(call))) return this.reportTabSwitch(options, call);
    return this.runInActiveTab(call, async (tab) => {
      try {
        const onPopup = (popup: Tab) => {
          this.tabs.activate(popup, true);
          popup.watchUserInput();
        };
        const execute = () => executeAction(tab, resolvedAction, options, call, onPopup);
        return await executeGuardedAction(tab, resolvedAction, options, call, execute);
      } catch (error) {
        if (!tab.channel.isTargetClosed || !this.tabs.returnToOpener()) throw error;
        return this.reportTabSwitch(options, call);
      }
    });
  }

  takeErrors() {
    return this.context.eventLog.takeErrors();
  }

  reattach(): void {
    this.tabs.resetIfClosed();
  }

  async close(): Promise<void> {
    // The driver disposes of an ephemeral browser context with all of its tabs.
    const cleanup =
      this.options.authenticated || this.options.isBackground
        ? this.tabs.closeOrDetachTabs()
        : Promise.all(this.tabs.all.map((tab) => tab.discardChanges(true)));
    // The cleanup must fit in the 2 s that the process has to exit.
    const timeoutMs = TIMEOUTS.graceMs + TIMEOUTS.recheckMs;
    await finishesWithin(cleanup.catch(ignoreError("close tabs", this.context.logContext)), timeoutMs, BACKGROUND_CALL);
    await this.options.release?.();
    // A finished task keeps its session, which would keep each tab's frames and traffic.
    if (!this.connected) this.tabs.clear();
  }

  private async reportTabSwitch(options: ObserveOptions, call: CallContext): Promise<ActionResult> {
    return { navigated: true, changed: true, diff: await this.observe(options, call), removedText: "" };
  }

  private async runInActiveTab<T>(call: CallContext, operation: (tab: Tab) => Promise<T>): Promise<T> {
    try {
      if (!this.connected) throw createDisconnectedFailure();
      if (!this.tabs.active) await this.tabs.attachFirstTab(call);
      const tab = this.tabs.isActiveTabClosed ? this.tabs.returnToOpener() : this.tabs.active;
      if (!tab) throw this.tabs.active?.channel.closeReason ?? createTabClosedFailure();
      tab.dialogs.beginCall();
      await tab.waitForRenderer(tab.initialized, call);
      const { pending: discard } = tab.interceptor.discarder;
      if (discard && (await raceAbort(discard, call))) await waitForPageLoad(tab, call);
      return await operation(tab);
    } catch (error) {
      // A browser that is shutting down closes its tabs shortly before its socket.
      if (this.tabs.isActiveTabClosed) {
        const ping = this.browser.root.sendIgnoringErrors("Browser.getVersion");
        await finishesWithin(ping, TIMEOUTS.recheckMs, BACKGROUND_CALL);
      }
      throw this.connected ? error : createDisconnectedFailure();
    }
  }

  /** In a popup without a previous history entry, `back` returns to the opener. Returns whether it did. */
  private async closePopupWithoutHistory(call: CallContext): Promise<boolean> {
    if (!this.tabs.hasOpener) return false;
    const history = await this.runInActiveTab(call, (tab) =>
      tab.waitForRenderer(tab.channel.send("Page.getNavigationHistory"), call),
    );
    if (history.entries[history.currentIndex - 1]?.url.startsWith("http")) return false;
    this.tabs.releaseActive();
    return true;
  }
}
