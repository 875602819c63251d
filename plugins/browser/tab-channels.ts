import { ignoreError } from "../../src/util/index.ts";
import type { Channel } from "./cdp/connection.ts";
import { watchDownloads } from "./network/downloads.ts";
import { ServiceWorkerBypass } from "./network/worker-bypass.ts";
import type { TabState } from "./tab-context.ts";

const NO_BODY_BUFFERING = { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 };

interface ChannelListener {
  /** For the tab and each out-of-process frame, before its domains are enabled. */
  onChannel(channel: Channel): void;
  /** The frame moved into or out of a process of its own. */
  onFrameReset(frameId: string): void;
}

/** Sets up the CDP sessions of a tab, its out-of-process frames and its workers. */
export class TabChannels {
  /** By frame id. */
  readonly frameChannels = new Map<string, Channel>();
  private readonly serviceWorkerBypass: ServiceWorkerBypass;

  constructor(
    private readonly tab: TabState,
    private readonly listener: ChannelListener,
  ) {
    this.serviceWorkerBypass = new ServiceWorkerBypass(tab.channel);
  }

  /** For the tab and each out-of-process frame. Resolves once request interception is enabled. */
  initializeChannel(channel: Channel): Promise<unknown> {
    const { tab } = this;
    const { browser, eventLog, isAuthenticated, requestGuard } = tab.context;
    eventLog.observeChannel(channel, () => tab.url);
    tab.requestTracker.observeChannel(channel, (frameId) => tab.isMainFrame(frameId));
    this.listener.onChannel(channel);
    channel.on("Page.fileChooserOpened", () =>
      eventLog.addNote("The page opened a file chooser. No file was selected."),
    );
    watchDownloads(channel, {
      root: browser.root,
      shouldCancel: () =>
        !requestGuard.isWritable() && (!isAuthenticated || tab.interceptor.traffic.document.records.length > 0),
      onGeneratedDownload: (download) => tab.documents.onDownload(download),
      onDownload: (note, wasCancelled) => {
        if (wasCancelled) eventLog.addGuardNote(note);
        else eventLog.addNote(note);
        tab.navigation.markIdle();
      },
    });
    channel.on("Target.attachedToTarget", ({ sessionId, targetInfo: { type, targetId } }) =>
      type === "iframe"
        ? this.onFrameAttached(channel.getChild(sessionId), targetId)
        : this.onWorkerAttached(channel.getChild(sessionId), type),
    );

    const interceptionEnabled = tab.interceptor.interceptChannel(channel);
    void channel.sendIgnoringErrors("Page.enable", {});
    void channel.sendIgnoringErrors("Network.enable", NO_BODY_BUFFERING);
    tab.interceptor.sockets.addChannel(channel);
    this.serviceWorkerBypass.addChannel(channel);
    void channel.sendIgnoringErrors("Console.enable");
    // Sites can detect the Runtime domain, so uncaught errors are not recorded on profiles.
    if (!isAuthenticated) void channel.sendIgnoringErrors("Runtime.enable");
    // No filter: an excluded worker would still wait for the debugger, and never start.
    void channel.sendIgnoringErrors("Target.setAutoAttach", {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
    });
    return interceptionEnabled;
  }

  private onWorkerAttached(channel: Channel, targetType: string): void {
    if (targetType === "service_worker")
      this.tab.interceptor.interceptChannel(channel).catch(ignoreError("intercept service worker", channel.logContext));
    // A dedicated worker's requests are already intercepted on its frame.
    if (targetType === "worker") {
      this.tab.requestTracker.observeChannel(channel, () => false);
      void channel.sendIgnoringErrors("Network.enable", NO_BODY_BUFFERING);
      this.tab.interceptor.sockets.addChannel(channel);
    }
    void channel.sendIgnoringErrors("Runtime.runIfWaitingForDebugger");
  }

  private onFrameAttached(channel: Channel, frameId: string): void {
    this.frameChannels.set(frameId, channel);
    this.listener.onFrameReset(frameId);
    channel.onClose = () => {
      if (this.frameChannels.get(frameId) !== channel) return;
      this.frameChannels.delete(frameId);
      this.listener.onFrameReset(frameId);
    };
    this.initializeChannel(channel).catch(ignoreError("initialize out-of-process frame", channel.logContext));
    void channel.sendIgnoringErrors("Runtime.runIfWaitingForDebugger");
  }
}
