import type { Protocol } from "devtools-protocol";
import { getPort } from "../../src/runtime/index.ts";
import { createStallFailure, type Failure, type LogContext, logIgnoredError, TIMEOUTS } from "../../src/util/index.ts";
import type { Channel } from "./cdp/connection.ts";

type NavigationState = "idle" | "requested" | "parsing";

export const createSiteTimeoutFailure = (): Failure =>
  createStallFailure(
    "site",
    `The site did not respond within ${TIMEOUTS.stallMs / 1000} s.`,
    "Check the URL and the profile's proxy, then retry.",
  );

/** A proxy cannot write a response inside a TLS tunnel, so only `http:` counts. */
function isProxiedResponse({ url, remotePort }: Protocol.Network.Response): boolean {
  const parsedUrl = URL.parse(url);
  return parsedUrl?.protocol === "http:" && !!remotePort && remotePort !== Number(getPort(parsedUrl));
}

/** Tracks the navigations of a tab's main frame. */
export class NavigationTracker {
  /** The number of documents committed since the tab was attached. */
  documentCount = 0;
  committedAt = -Infinity;
  /** Set while the browser's error page is displayed. */
  error: { url: string; text: string } | undefined;
  httpStatus: number | undefined;
  retryAfter: string | undefined;
  isProxied = false;
  /** The request of a document whose body is still in transfer. */
  private receivingRequestId: string | undefined;
  private state: NavigationState = "idle";
  private pendingUntil = 0;
  private request:
    | { id: string; errorText?: string; status?: number; retryAfter?: string; isProxied?: boolean }
    | undefined;

  constructor(
    private readonly channel: Channel,
    isMainFrame: (frameId: string | undefined) => boolean,
    private readonly notifyWaiters: () => void,
  ) {
    channel.on("Page.frameRequestedNavigation", ({ frameId, url, disposition }) => {
      // The browser may never start a navigation that the page requested.
      if (isMainFrame(frameId) && disposition === "currentTab" && url.startsWith("http"))
        this.markPending(TIMEOUTS.renderMs);
    });
    channel.on("Page.frameStartedNavigating", ({ frameId, navigationType }) => {
      if (isMainFrame(frameId) && !/samedocument/i.test(navigationType)) this.markPending(Infinity);
    });
    channel.on("Network.requestWillBeSent", ({ type, frameId, requestId }) => {
      if (type !== "Document" || !isMainFrame(frameId)) return;
      this.request = { id: requestId };
      this.markPending(Infinity);
    });
    channel.on("Network.responseReceived", ({ requestId, response }) => {
      if (requestId !== this.request?.id) return;
      this.request.status = response.status;
      this.request.retryAfter = Object.entries(response.headers).find(([name]) => /^retry-after$/i.test(name))?.[1];
      this.request.isProxied = isProxiedResponse(response);
      this.receivingRequestId = requestId;
    });
    const endTransfer = ({ requestId }: { requestId: string }) => {
      if (requestId === this.receivingRequestId) this.receivingRequestId = undefined;
    };
    channel.on("Network.loadingFinished", endTransfer);
    channel.on("Network.loadingFailed", endTransfer);
    channel.on("Network.loadingFailed", ({ requestId, errorText, canceled }) => {
      if (requestId !== this.request?.id) return;
      this.request.errorText = errorText;
      if (canceled) this.markIdle();
    });
    channel.on("Page.frameNavigated", ({ frame, type }) => {
      if (frame.parentId) return;
      const { errorText = "it could not be loaded", status, retryAfter, isProxied = false } = this.request ?? {};
      this.error = frame.unreachableUrl ? { url: frame.unreachableUrl, text: errorText } : undefined;
      this.httpStatus = status;
      this.retryAfter = retryAfter;
      this.isProxied = isProxied;
      this.request = undefined;
      this.documentCount++;
      this.committedAt = performance.now();
      this.setState(type === "BackForwardCacheRestore" ? "idle" : "parsing");
    });
    channel.on("Page.domContentEventFired", () => {
      if (this.isParsing) this.markIdle();
    });
    channel.on("Page.navigatedWithinDocument", ({ frameId }) => {
      if (isMainFrame(frameId) && !this.request && this.isPending) this.markIdle();
    });
    channel.on("Page.frameStoppedLoading", ({ frameId }) => {
      if (isMainFrame(frameId) && this.pendingUntil === Infinity) this.markIdle();
    });
  }

  /** A navigation was requested and has not committed. */
  get isPending(): boolean {
    return this.state === "requested" && performance.now() < this.pendingUntil;
  }

  get isUnused(): boolean {
    return this.documentCount === 0 && this.state === "idle";
  }

  get isParsing(): boolean {
    return this.state === "parsing";
  }

  /** Unlike `isParsing`, false while the parser only waits for a script. */
  get isReceiving(): boolean {
    return this.isParsing && this.receivingRequestId !== undefined;
  }

  navigate(request: Protocol.Page.NavigateRequest, context: LogContext): void {
    this.markPending(Infinity);
    // Not awaited: the command resolves only when the site responds, and the stability wait applies the timeout.
    this.channel.send("Page.navigate", request).then(
      ({ loaderId, errorText }) => {
        if ((!loaderId || errorText === "net::ERR_ABORTED") && this.isPending) this.markIdle();
      },
      (error) => {
        logIgnoredError("Page.navigate", error, context);
        this.markIdle();
      },
    );
  }

  /** The pending state expires after `timeoutMs`, unless the navigation has already started. */
  markPending(timeoutMs: number): void {
    const hasStarted = this.isPending && this.pendingUntil === Infinity;
    if (!hasStarted) this.pendingUntil = performance.now() + timeoutMs;
    this.setState("requested");
  }

  markIdle(): void {
    this.request = undefined;
    this.setState("idle");
  }

  private setState(state: NavigationState): void {
    this.state = state;
    this.notifyWaiters();
  }
}
