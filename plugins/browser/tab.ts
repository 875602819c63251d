import type { Protocol } from "devtools-protocol";
import type { GuardScope, ResolvedAction } from "../../src/core/index.ts";
import {
  BACKGROUND_CALL,
  type CallContext,
  Failure,
  finishesWithin,
  ignoreError,
  type LogContext,
  TIMEOUTS,
} from "../../src/util/index.ts";
import type { Channel } from "./cdp/connection.ts";
import { DialogHandler } from "./dialogs.ts";
import { DocumentTracker } from "./documents/document-tracker.ts";
import { Frame, type FrameHost } from "./frame.ts";
import { NavigationTracker } from "./navigation.ts";
import { getDownloadMarker } from "./network/downloads.ts";
import { disablePreloading } from "./network/preloading.ts";
import { formatRefusalNote } from "./network/refusal-queue.ts";
import { RequestInterceptor } from "./network/request-interceptor.ts";
import { RequestTracker } from "./network/request-tracker.ts";
import { hasSharedWorkerSocket, type RequestTarget } from "./network/shared-workers.ts";
import { PopupTracker } from "./popup-tracker.ts";
import { RenderKeepalive } from "./render-keepalive.ts";
import { RendererWatchdog } from "./renderer-watchdog.ts";
import { TabChannels } from "./tab-channels.ts";
import type { SessionContext, TabState } from "./tab-context.ts";

export interface TabContext extends SessionContext {
  externalClient?: ExternalClient;
}

/** The callbacks of another CDP client that operates on the same tabs. */
export interface ExternalClient {
  onPopup(tab: Tab): void;
  onPassword(value: string): void;
}

/** One attached tab, with its frames and its navigation, network and dialog state. */
export class Tab implements FrameHost, RequestTarget, TabState {
  readonly interceptor: RequestInterceptor;
  readonly requestTracker = new RequestTracker(() => this.notifyWaiters());
  readonly navigation: NavigationTracker;
  readonly documents: DocumentTracker;
  readonly dialogs: DialogHandler;
  readonly renderKeepalive: RenderKeepalive;
  readonly interceptionEnabled: Promise<unknown>;
  /** Resolves once interception is enabled and the main frame is known. */
  readonly initialized: Promise<unknown>;
  mainFrame: Frame;
  url = "";
  readonly popups: PopupTracker<Tab>;
  firstRequestUrl: string | undefined;
  mayHaveUnreportedDialog: boolean;
  private readonly channels: TabChannels;
  private readonly watchdog: RendererWatchdog;
  private nextEvent = Promise.withResolvers<void>();
  /** Random, so that a page cannot pose as a person by logging it. */
  private readonly userInputMarker = crypto.randomUUID();
  private isFocusEmulated = false;
  private fileChooserTimer: ReturnType<typeof setTimeout> | undefined;

  private constructor(
    readonly context: TabContext,
    readonly targetId: string,
    readonly channel: Channel,
    /** The bridge opened the tab or found it blank, so it holds no user content. */
    readonly isOwned: boolean,
    opener?: Tab,
  ) {
    const { eventLog, requestGuard, browser, isAuthenticated } = context;
    channel.logContext = context.logContext;
    this.mainFrame = new Frame(this, targetId, channel);
    this.mayHaveUnreportedDialog = !isOwned;
    this.interceptor = new RequestInterceptor(requestGuard, this, isAuthenticated && !context.externalClient);
    this.watchdog = new RendererWatchdog(this, browser);
    // In the bridge's own browser each session has a separate window, which renders even when occluded.
    this.renderKeepalive = new RenderKeepalive(channel, isAuthenticated || context.isBackground === true);
    this.navigation = new NavigationTracker(
      channel,
      (frameId) => this.isMainFrame(frameId),
      () => this.notifyWaiters(),
    );
    this.documents = new DocumentTracker(this, !context.externalClient, opener?.documents);
    this.dialogs = new DialogHandler(channel, eventLog, {
      isOwned,
      shouldHandleDialogs: () =>
        this.interceptor.isAttributing ||
        this.interceptor.discarder.pending !== undefined ||
        this.watchdog.hasPendingOperations ||
        !isAuthenticated,
      onNavigationCanceled: () => this.navigation.markIdle(),
    });
    if (opener) {
      this.url = opener.url;
      this.interceptor.traffic.inheritInputs(opener.interceptor.traffic);
    }
    channel.onClose = () => {
      browser.popupHandlers.delete(targetId);
      browser.requestTargets.delete(this);
      browser.tabMonitor?.unlockTab(targetId);
      this.notifyWaiters();
    };
    channel.on("Inspector.targetCrashed", () => {
      channel.markClosed(new Failure("unresponsive", "The tab crashed.", { hint: "Navigate to open a new tab." }));
    });
    // Reports a crash that happened before the tab was attached.
    void channel.sendIgnoringErrors("Inspector.enable");
    channel.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
      this.interceptor.traffic.noteNavigation(url, true);
      if (this.isMainFrame(frameId)) this.url = url;
    });
    browser.requestTargets.add(this);
    this.popups = new PopupTracker(this, {
      attachesAll: isOwned && context.externalClient !== undefined,
      opensLinksInBackground: isAuthenticated && !context.externalClient,
      attach: async (popupId) => {
        const popup = await Tab.attach(context, popupId, true, this);
        context.externalClient?.onPopup(popup);
        return popup;
      },
      onChange: () => this.notifyWaiters(),
    });
    browser.popupHandlers.set(targetId, (popupId) => this.popups.attachPopup(popupId));
    this.channels = new TabChannels(this, {
      onChannel: (frameChannel) => this.observeChannel(frameChannel),
      onFrameReset: (frameId) => this.resetFrame(frameId),
    });
    this.interceptionEnabled = this.channels.initializeChannel(channel);
    // The target id is not always the main frame's id.
    const frameTreeResponse = channel.send("Page.getFrameTree");
    this.initialized = Promise.all([this.interceptionEnabled, frameTreeResponse]).then(([, { frameTree }]) => {
      this.mayHaveUnreportedDialog = false;
      if (this.navigation.documentCount > 0) return;
      this.mainFrame = new Frame(this, frameTree.frame.id, channel);
      this.documents.setMainFrame(frameTree.frame);
      if (opener) return;
      this.url = frameTree.frame.url;
      // Commands are deferred during a navigation, so this response is from the next document, whose commit was missed.
      if (this.url.startsWith("http")) this.navigation.markIdle();
    });
    this.initialized.catch(ignoreError("initialize tab", this.logContext));
    if (isOwned) this.emulateFocus();
    // The bridge's own browser starts with preloading disabled.
    if (isOwned && isAuthenticated) void disablePreloading(channel, targetId);
  }

  static async attach(context: TabContext, targetId: string, isOwned: boolean, opener?: Tab): Promise<Tab> {
    const { browser } = context;
    // A popup is attached regardless, because its first request is waiting for the guards.
    if (!browser.lockTab(targetId, isOwned) && !opener) {
      throw new Failure("busy", `Another bridge is using the tab ${targetId}. Nothing was done.`, {
        hint: "Navigate to open a tab of this bridge's own, or stop the profile in the other bridge.",
      });
    }
    if (opener) browser.tabMonitor?.onAction(targetId);
    else await browser.assertSupportedVersion();
    return new Tab(context, targetId, await browser.sendWithTimeout(browser.root.attach(targetId)), isOwned, opener);
  }

  get logContext(): LogContext {
    return this.context.logContext;
  }

  isMainFrame(frameId: string | undefined): boolean {
    return frameId === this.mainFrame.id || frameId === this.targetId;
  }

  /** Why the effects of an input could be neither stopped nor discarded here. */
  get irreversible(): GuardScope["irreversible"] {
    if (!this.isOwned) return "user_tab";
    const { sharedWorkerSockets } = this.context.browser;
    const isUnholdable =
      this.interceptor.sockets.hasUnholdableSocket || hasSharedWorkerSocket(sharedWorkerSockets, this.url);
    return isUnholdable ? "open_socket" : undefined;
  }

  listChannels(): Channel[] {
    return [this.channel, ...this.channels.frameChannels.values()];
  }

  getFrameChannel(frameId: string): Channel | undefined {
    return this.channels.frameChannels.get(frameId);
  }

  createRefPrefix(): string {
    return this.context.createRefPrefix();
  }

  /** Omits stalled child frames. The main frame is always included, so that its timeout is reported. */
  listResponsiveFrames(): Frame[] {
    return this.mainFrame.listFrames().filter(({ isStalled, parent }) => !isStalled || !parent);
  }

  /** Resolves at the next navigation, request, popup or close event. */
  waitForEvent(): Promise<void> {
    return this.nextEvent.promise;
  }

  waitForRenderer<T>(operation: Promise<T>, call: CallContext, frame = this.mainFrame): Promise<T> {
    return this.watchdog.waitForResponse(operation, frame, call);
  }

  /** A quick check, for a caller that can use another tab instead of waiting. */
  async isResponsive(call: CallContext): Promise<boolean> {
    if (this.channel.closeReason || this.mainFrame.isStalled) return false;
    // A blank tab runs no script, so any delay is due to machine load.
    if (this.isOwned && this.navigation.isUnused && !this.url.startsWith("http")) return true;
    const ping = this.channel.sendIgnoringErrors("Page.getFrameTree");
    return (await finishesWithin(ping, TIMEOUTS.graceMs, call)) && !this.channel.closeReason;
  }

  /** Reports the refused requests in the next reply's notes, unless a running action will report them. */
  flushRefusalsToNotes(): void {
    const { refusals } = this.interceptor;
    if (refusals.isClaimed) return;
    for (const refusal of refusals.takeAll()) this.context.eventLog.addGuardNote(formatRefusalNote(refusal));
  }

  /** Until the next action, an input in this tab is a person's. The bridge's own browser has no person. */
  watchUserInput(): void {
    if (!this.context.isAuthenticated) return;
    for (const frame of this.mainFrame.listFrames())
      if (frame.hasWorld) void frame.invokeIgnoringErrors("watchUserInput", this.userInputMarker);
  }

  /** Keeps a change that the bridge's input left in the document from being sent once interception ends. */
  async discardChanges(willClose: boolean): Promise<void> {
    const { discarder, traffic } = this.interceptor;
    await discarder.pending;
    if (!this.isOwned || !traffic.document.isDirty) return;
    await (willClose ? discarder.setScriptsDisabled(true) : discarder.discard("reload"));
  }

  async prepareForInput(resolvedAction: ResolvedAction): Promise<void> {
    this.context.browser.tabMonitor?.onAction(this.targetId);
    if (resolvedAction.action.action !== "navigate") this.popups.prepareForInput(this.mainFrame.listFrames());
    this.emulateFocus();
    this.cancelGeneratedDownloads();
    if (this.fileChooserTimer === undefined)
      void this.channel.sendIgnoringErrors("Page.setInterceptFileChooserDialog", { enabled: true });
    clearTimeout(this.fileChooserTimer);
    // The timer starts before the input is sent, so it runs longer than `effectMs`.
    this.fileChooserTimer = setTimeout(() => {
      this.fileChooserTimer = undefined;
      void this.channel.sendIgnoringErrors("Page.setInterceptFileChooserDialog", { enabled: false });
    }, TIMEOUTS.effectMs + TIMEOUTS.eventMs).unref();
    await Promise.all([
      this.context.browser.interceptPopupRequests(),
      this.interceptor.prepareForInput(resolvedAction),
    ]);
  }

  /** Removes the injected script and detaches. The tab stays open. */
  async detach(): Promise<void> {
    clearTimeout(this.fileChooserTimer);
    const frames = this.mainFrame.listFrames().filter(({ hasWorld }) => hasWorld);
    const disposal = Promise.all(frames.map((frame) => frame.invokeIgnoringErrors("dispose")));
    await finishesWithin(disposal, TIMEOUTS.pollMs, BACKGROUND_CALL);
    await this.context.browser.root.detach(this.channel);
  }

  /** Lasts until a person's input. The bridge's own browser denies every download. */
  private cancelGeneratedDownloads(): void {
    if (!this.context.isAuthenticated || this.context.requestGuard.isWritable()) return;
    for (const frame of this.mainFrame.listFrames())
      if (frame.hasWorld) void frame.invokeIgnoringErrors("cancelGeneratedDownloads", getDownloadMarker(frame.id));
  }

  private notifyWaiters(): void {
    this.nextEvent.resolve();
    this.nextEvent = Promise.withResolvers();
  }

  /** Without focus emulation, a background tab stops rendering and its timers are throttled. */
  private emulateFocus(): void {
    if (this.isFocusEmulated) return;
    this.isFocusEmulated = true;
    void this.channel.sendIgnoringErrors("Emulation.setFocusEmulationEnabled", { enabled: true });
  }

  private observeChannel(channel: Channel): void {
    this.popups.observeChannel(channel);
    channel.on("Page.frameNavigated", (event) => this.onFrameNavigated(event, channel));
    channel.on("Console.messageAdded", ({ message }) => {
      if (message.text !== this.userInputMarker) return;
      if (!this.interceptor.traffic.isActionRunning) this.context.browser.tabMonitor?.onUserInput();
      this.interceptor.releaseToPerson();
    });
  }

  private onFrameNavigated({ frame, type }: Protocol.Page.FrameNavigatedEvent, channel: Channel): void {
    if (frame.parentId || channel !== this.channel) this.resetFrame(frame.id);
    else {
      const previousUrl = this.url;
      this.mainFrame = new Frame(this, frame.id, channel);
      this.url = frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? "");
      this.requestTracker.resetForDocument();
      this.interceptor.resetForDocument(previousUrl, type === "BackForwardCacheRestore");
      // Installs the injected script while the document is still loading.
      if (this.interceptor.isAttributing) this.mainFrame.ensureWorld();
    }
    this.notifyWaiters();
  }

  private resetFrame(frameId: string): void {
    const frame = this.mainFrame.listFrames().find(({ id }) => id === frameId);
    frame?.resetDocument();
  }
}
