import type { Protocol } from "devtools-protocol";
import { TIMEOUTS } from "../../../src/util/index.ts";
import type { Channel } from "../cdp/connection.ts";
import { computeRequestSignature, RequestCounter } from "./request-counter.ts";

/** The resource types that can produce a result, and the maximum wait for each. */
const MAX_WAIT_MS_BY_TYPE: Partial<Record<Protocol.Network.ResourceType, number>> = {
  Fetch: Infinity,
  XHR: Infinity,
  Script: TIMEOUTS.effectMs,
  Stylesheet: TIMEOUTS.eventMs,
  Document: TIMEOUTS.renderMs,
  // Only long enough to receive the request guard's verdict.
  Ping: 50,
};
/** Equivalent requests that are further apart than this count as polling. */
const MIN_POLLING_INTERVAL_MS = 80;
const FRAME_PARSE_MS = 400;

/** In the `input` phase every request is tracked, because the input's event handler sent it. */
type Phase = "idle" | "input" | "settling";

interface TrackedRequest {
  deadline: number;
  /** Set for the document of a child frame. */
  frameId?: string;
  isAsset?: boolean;
}

/** Timestamps are `performance.now()` values, or 0 if no tracked request has ended. */
export interface NetworkActivity {
  /** The remaining wait for the pending requests. */
  pendingMs: number;
  lastEndedAt: number;
  /** Excludes the scripts and styles of a loading document, whose effect the load event signals. */
  lastDataEndedAt: number;
}

/** Tracks the requests that an action caused, and excludes the page's background requests. */
export class RequestTracker {
  private lastEndedAt = 0;
  private lastDataEndedAt = 0;
  private isDocumentLoading = false;
  private phase: Phase = "idle";
  private readonly pendingRequests = new Map<string, TrackedRequest>();
  /** The send time of each tracked data request. Unlike `pendingRequests`, it outlives the action. */
  private readonly unfinishedRequests = new Map<string, number>();
  private readonly firstSentAtBySignature = new Map<string, number>();
  private readonly backgroundRequests = new RequestCounter();

  constructor(private readonly notifyWaiters: () => void) {}

  observeChannel(channel: Channel, isMainFrame: (frameId: string | undefined) => boolean): void {
    channel.on("Network.requestWillBeSent", (event) => {
      if (event.type !== "Document" || !isMainFrame(event.frameId)) this.trackRequest(event);
    });
    // The renderer reports a frame's navigation before the browser reports its request.
    channel.on("Page.frameRequestedNavigation", ({ frameId, url }) => {
      if (this.phase === "idle" || isMainFrame(frameId) || !url.startsWith("http")) return;
      this.pendingRequests.set(frameId, { deadline: performance.now() + FRAME_PARSE_MS, frameId });
    });
    channel.on("Network.responseReceived", ({ requestId, response: { mimeType, status, headers } }) => {
      // An event stream never finishes, and neither may an empty response whose body the page does not read.
      if (mimeType === "text/event-stream" || status === 204 || headers["Content-Length"] === "0")
        this.endRequest(requestId);
    });
    channel.on("Network.loadingFinished", ({ requestId }) => {
      const request = this.pendingRequests.get(requestId);
      if (request?.frameId) this.unfinishedRequests.delete(requestId);
      // A frame's document is not parsed yet, and may contain further frames.
      if (request?.frameId) request.deadline = Math.min(request.deadline, performance.now() + FRAME_PARSE_MS);
      else this.endRequest(requestId);
    });
    channel.on("Network.loadingFailed", ({ requestId }) => this.endRequest(requestId));
    channel.on("Page.loadEventFired", () => {
      this.isDocumentLoading = false;
    });
    channel.on("Page.frameStoppedLoading", ({ frameId }) => {
      for (const [id, request] of this.pendingRequests) if (request.frameId === frameId) this.endRequest(id);
    });
  }

  setPhase(phase: Phase): void {
    if (this.phase === "idle" || phase === "idle") this.clearRequests();
    // A document restored from the back/forward cache fires no load event.
    if (phase === "idle") this.isDocumentLoading = false;
    this.phase = phase;
  }

  resetForDocument(): void {
    this.clearRequests();
    this.backgroundRequests.clear();
    this.unfinishedRequests.clear();
    this.isDocumentLoading = true;
  }

  getActivity(): NetworkActivity {
    const now = performance.now();
    const pendingMs = this.pendingRequests.values().reduce((max, { deadline }) => Math.max(max, deadline - now), 0);
    return { pendingMs, lastEndedAt: this.lastEndedAt, lastDataEndedAt: this.lastDataEndedAt };
  }

  /** The age of the latest data request that an action caused and that has not ended; `Infinity` if there is none. */
  getUnfinishedRequestAgeMs(): number {
    return performance.now() - this.unfinishedRequests.values().reduce((a, b) => Math.max(a, b), -Infinity);
  }

  private clearRequests(): void {
    this.pendingRequests.clear();
    this.firstSentAtBySignature.clear();
    this.lastEndedAt = this.lastDataEndedAt = 0;
  }

  private trackRequest(event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId, request, type = "Other", frameId, redirectResponse } = event;
    const maxWaitMs = MAX_WAIT_MS_BY_TYPE[type];
    if (!maxWaitMs || redirectResponse || !request.url.startsWith("http")) return;
    const now = performance.now();
    const signature = computeRequestSignature(request.method, request.url);
    const firstSentAt = this.firstSentAtBySignature.get(signature) ?? now;
    if (this.phase === "idle" || now - firstSentAt > MIN_POLLING_INTERVAL_MS)
      this.backgroundRequests.increment(signature);
    if (this.phase === "idle") return;
    this.firstSentAtBySignature.set(signature, firstSentAt);
    if (this.phase === "settling" && this.backgroundRequests.getCount(signature) >= 2) return;
    // A script or a frame that loads after the document is probably the action's result, like data.
    const canHoldResult =
      maxWaitMs === Infinity || (!this.isDocumentLoading && (type === "Script" || type === "Document"));
    if (canHoldResult) this.unfinishedRequests.set(requestId, now);
    this.pendingRequests.set(requestId, {
      deadline: now + maxWaitMs,
      frameId: type === "Document" ? frameId : undefined,
      isAsset: type === "Script" || type === "Stylesheet",
    });
    this.notifyWaiters();
  }

  private endRequest(requestId: string): void {
    if (this.unfinishedRequests.delete(requestId)) this.notifyWaiters();
    const request = this.pendingRequests.get(requestId);
    if (!request) return;
    this.pendingRequests.delete(requestId);
    this.lastEndedAt = performance.now();
    if (!request.isAsset || !this.isDocumentLoading) this.lastDataEndedAt = this.lastEndedAt;
    this.notifyWaiters();
  }
}
