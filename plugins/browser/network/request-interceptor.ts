import type { Protocol } from "devtools-protocol";
import type { RequestGuard, ResolvedAction } from "../../../src/core/index.ts";
import type { Channel } from "../cdp/connection.ts";
import { type DiscardedTab, DocumentDiscarder, type Replacement } from "./document-discarder.ts";
import { addDeliveryWarning, RefusalQueue } from "./refusal-queue.ts";
import { type SocketFrame, SocketInterceptor } from "./socket-interceptor.ts";
import { type CheckedTab, TrafficChecker, type Transmission } from "./traffic-checker.ts";

const MAX_BODY_BYTES = 256_000;
const DATA_RESOURCE_TYPES = ["XHR", "Fetch", "Ping"] as const;

export type PausedRequest = Protocol.Fetch.RequestPausedEvent;

interface InterceptedTab extends CheckedTab, DiscardedTab {
  navigation: CheckedTab["navigation"] & DiscardedTab["navigation"];
  isMainFrame(frameId: string): boolean;
  documents: {
    expectsDocument(url: string): boolean;
    shouldPauseResponse(request: PausedRequest): boolean;
    handleResponse(channel: Channel, response: PausedRequest): Promise<void>;
  };
}

function decodeBody({ hasPostData, postDataEntries }: Protocol.Network.Request): string {
  if (!hasPostData) return "";
  // CDP omits the content of files and streams. A NUL byte replaces it, which marks the body as binary.
  const chunks = postDataEntries?.map(({ bytes }) =>
    bytes === undefined ? Buffer.of(0) : Buffer.from(bytes, "base64"),
  );
  return Buffer.concat(chunks ?? [Buffer.of(0)])
    .subarray(0, MAX_BODY_BYTES)
    .toString();
}

/** Stops each request and socket frame of a tab until the request guard has checked it. */
export class RequestInterceptor {
  readonly traffic: TrafficChecker;
  readonly sockets: SocketInterceptor;
  readonly discarder: DocumentDiscarder;
  readonly refusals = new RefusalQueue();
  /** The asset patterns that every channel has, joined. */
  private appliedPatternsKey = "";
  private readonly pendingChecks = new Set<Promise<unknown>>();
  /** Set if the document is to be discarded when the running action ends. */
  private plannedReplacement: Replacement | undefined;

  constructor(
    private readonly requestGuard: RequestGuard,
    private readonly tab: InterceptedTab,
    trustsUserGestures: boolean,
  ) {
    this.traffic = new TrafficChecker(requestGuard, tab, trustsUserGestures);
    this.discarder = new DocumentDiscarder(tab, () => {
      this.traffic.document.isDiscarded = true;
      this.sockets.hasRefusedFrame = true;
    });
    this.sockets = new SocketInterceptor({
      isOwned: tab.isOwned,
      requestGuard,
      getPageUrl: () => tab.url,
      checkFrame: (frame) => this.checkFrame(frame),
      onUnblockedSocket: (url) => void this.checkUnblockedSocket(url),
    });
  }

  /** A request that is sent now would be attributed to one of the bridge's recent inputs. */
  get isAttributing(): boolean {
    return this.traffic.isAttributing;
  }

  /** The browser does not report a frame that a `pagehide` handler sends, so such a document is discarded first. */
  get mayFlushOnLeaving(): boolean {
    const { tab, traffic, sockets } = this;
    return tab.isOwned && traffic.document.isDirty && sockets.hasOpenSocket;
  }

  interceptChannel(channel: Channel): Promise<unknown> {
    channel.on("Network.requestWillBeSent", ({ requestId, hasUserGesture }) => {
      if (hasUserGesture) this.traffic.addUserGestureRequest(requestId);
    });
    channel.on("Page.frameRequestedNavigation", ({ url, reason }) => {
      if (reason !== "formSubmissionPost") this.traffic.noteNavigation(url, false);
    });
    channel.on("Fetch.requestPaused", (request) => this.handlePausedRequest(channel, request));
    const { key, patterns } = this.buildPatterns();
    this.appliedPatternsKey ||= key;
    return channel.send("Fetch.enable", { patterns });
  }

  /** The watched assets change as browsers start, so they are refreshed before each input. */
  prepareForInput({ action }: ResolvedAction): Promise<unknown> {
    const isNavigation = action.action === "navigate" || action.action === "back";
    const framesHeld = this.sockets.prepareForInput(!isNavigation && !this.requestGuard.isWritable());
    const { key, patterns } = this.buildPatterns();
    if (key === this.appliedPatternsKey) return framesHeld;
    this.appliedPatternsKey = key;
    const channels = this.tab.listChannels();
    return Promise.all([framesHeld, ...channels.map((channel) => channel.send("Fetch.enable", { patterns }))]);
  }

  markInputSent(): void {
    this.traffic.markInputSent();
    this.sockets.resume();
  }

  async handlePausedRequest(channel: Channel, request: PausedRequest): Promise<void> {
    const { requestId, resourceType } = request;
    const { documents } = this.tab;
    if (request.responseStatusCode || request.responseErrorReason) return documents.handleResponse(channel, request);
    const isPage = resourceType === "Document" && this.tab.isMainFrame(request.frameId);
    const placeholder = isPage && this.discarder.servePlaceholder(channel, requestId, request.request.method);
    if (placeholder) return placeholder;
    const checkedForm = isPage ? this.discarder.takeForm(request.request) : undefined;
    if (checkedForm || (await this.checkRequest(request))) {
      const interceptResponse = documents.shouldPauseResponse(request);
      return channel.sendIgnoringErrors("Fetch.continueRequest", { requestId, interceptResponse, ...checkedForm });
    }
    // An aborted navigation keeps the current document, whereas a blocked one commits an error page.
    const errorReason = resourceType === "Document" ? "Aborted" : "BlockedByClient";
    return channel.sendIgnoringErrors("Fetch.failRequest", { requestId, errorReason });
  }

  /** Resolves with whether the request may continue. */
  checkRequest(request: PausedRequest): Promise<boolean> {
    const check = this.decideRequest(request).finally(() => this.pendingChecks.delete(check));
    this.pendingChecks.add(check);
    return check;
  }

  async waitForChecks(): Promise<void> {
    await Promise.all([...this.pendingChecks, this.sockets.waitForChecks()]);
  }

  /** Ends a running action's claim on the refusals, and starts the discard that one of them requires. */
  endAction(): void {
    this.refusals.isClaimed = false;
    this.sockets.resume();
    if (this.plannedReplacement) this.planDiscard(this.plannedReplacement);
  }

  resetForDocument(previousUrl: string, isRestored: boolean): void {
    this.plannedReplacement = undefined;
    this.traffic.resetForDocument(previousUrl, isRestored);
    this.sockets.resetForDocument(this.traffic.document.hasInput && !this.requestGuard.isWritable());
  }

  /** What the page sends from now on may be the person's. */
  releaseToPerson(): void {
    if (this.traffic.isActionRunning || this.discarder.pending) return;
    this.traffic.document.clearInputs();
    this.sockets.setArmed(false);
  }

  /** Returns true if the caller must abort this GET navigation, which is repeated after a discard. */
  deferNavigation({ url, urlFragment = "", method, headers }: Protocol.Network.Request): boolean {
    if (method !== "GET" || !this.mayFlushOnLeaving) return false;
    this.planDiscard({ url: url + urlFragment, referrer: headers.Referer });
    return true;
  }

  /**
   * An HTTP server handles a WebSocket handshake as an ordinary GET, so a page that sends one to a control plane gets
   * no second attempt. Resolves with whether it did.
   */
  async checkUnblockedSocket(socketUrl: string): Promise<boolean> {
    const url = socketUrl.replace(/^ws/, "http");
    const handshake: Transmission = { url, method: "OPTIONS", type: "asset", headers: {}, body: "", isRedirect: false };
    const { refusal } = await this.traffic.check(handshake);
    if (refusal?.kind === "origin") this.refusals.add(addDeliveryWarning(refusal, "socket"));
    if (refusal?.kind !== "control_plane") return false;
    this.refusals.add(addDeliveryWarning({ ...refusal, incidental: false }, "handshake"));
    if (this.tab.isOwned) void this.discarder.discard({ url: "about:blank" });
    return true;
  }

  private planDiscard(replacement: Replacement): void {
    this.plannedReplacement = this.refusals.isClaimed ? replacement : undefined;
    if (!this.refusals.isClaimed) void this.discarder.discard(replacement);
  }

  private async decideRequest(pausedRequest: PausedRequest): Promise<boolean> {
    const { request, resourceType, frameId, networkId, redirectedRequestId } = pausedRequest;
    const { tab, traffic, refusals } = this;
    const isData = DATA_RESOURCE_TYPES.some((type) => type === resourceType);
    const type =
      resourceType === "Document" ? (tab.isMainFrame(frameId) ? "page" : "frame") : isData ? "data" : "asset";
    const headers = Object.fromEntries(
      Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value]),
    );
    const { url, method } = request;
    const isRedirect = redirectedRequestId !== undefined;
    const isBeacon = resourceType === "Ping";
    const body = decodeBody(request);
    const transmission: Transmission = { url, method, type, headers, body, isRedirect, networkId, isBeacon };
    if (resourceType === "Document" && method === "GET") traffic.noteNavigation(url, false);
    const { refusal, isCurrentDocument } = await traffic.check(transmission);
    if (!refusal) return type !== "page" || isRedirect || this.checkLeaving(request);
    const leavesChange = isData && isCurrentDocument && refusal.isWrite && !refusal.incidental;
    refusals.add(leavesChange && !tab.isOwned ? addDeliveryWarning(refusal, "unsent") : refusal);
    // Between actions a reload would invalidate the caller's refs, and each retry is refused anyway.
    if (leavesChange && tab.isOwned && refusals.isClaimed) this.planDiscard("reload");
    return false;
  }

  /** Leaving a document sends its held frames. Resolves with false if the navigation must follow a discard. */
  private async checkLeaving(request: Protocol.Network.Request): Promise<boolean> {
    await this.sockets.waitForChecks();
    if (this.tab.isOwned && this.sockets.hasRefusedFrame) return false;
    if (request.method === "POST") return !this.deferFormSubmission(request);
    // A document leaves the page in place, so only the response shows whether a discard is needed.
    return this.tab.documents.expectsDocument(request.url) || !this.deferNavigation(request);
  }

  /** Like `deferNavigation`. CDP omits the content of a file, so a body with one cannot be sent again. */
  private deferFormSubmission({ url, headers, postDataEntries = [] }: Protocol.Network.Request): boolean {
    if (!this.mayFlushOnLeaving || postDataEntries.some(({ bytes }) => bytes === undefined)) return false;
    const body = Buffer.concat(postDataEntries.map(({ bytes = "" }) => Buffer.from(bytes, "base64")));
    this.planDiscard({ url, form: { postData: body.toString("base64"), headers } });
    return true;
  }

  private async checkFrame({ url, body, pattern, delivery }: SocketFrame): Promise<void> {
    if (this.traffic.document.isDiscarded && this.discarder.pending) return;
    const frame: Transmission = { url, method: "POST", type: "socket", headers: {}, body, pattern, isRedirect: false };
    const { refusal, isCurrentDocument } = await this.traffic.check(frame);
    // A frame that cannot be held has left, so only the input that caused it has anything to report.
    if (!refusal || (delivery === "sent" && !this.isAttributing)) return;
    const warning = delivery === "held" ? !this.tab.isOwned && "unsent" : delivery;
    this.refusals.add(warning ? addDeliveryWarning(refusal, warning) : refusal);
    if (delivery === "sent" || !isCurrentDocument) return;
    this.sockets.hasRefusedFrame = true;
    if (this.tab.isOwned) this.planDiscard("reload");
  }

  private buildPatterns(): { key: string; patterns: Protocol.Fetch.RequestPattern[] } {
    const { anyAsset, images, scripts = [] } = this.requestGuard.watchedAssets();
    return {
      key: [...anyAsset, ...images, ...scripts].join(),
      patterns: [
        ...(["Document", ...DATA_RESOURCE_TYPES] as const).map((resourceType) => ({ urlPattern: "*", resourceType })),
        ...anyAsset.map((urlPattern) => ({ urlPattern })),
        ...images.map((urlPattern) => ({ urlPattern, resourceType: "Image" as const })),
        ...scripts.map((urlPattern) => ({ urlPattern, resourceType: "Script" as const })),
      ],
    };
  }
}
