import QuickLRU from "quick-lru";
import type { PageRequest, Refusal, RequestGuard, ResolvedAction } from "../../../src/core/index.ts";
import { BACKGROUND_CALL, finishesWithin, sleep, TIMEOUTS } from "../../../src/util/index.ts";
import { DocumentTraffic } from "./document-traffic.ts";
import { TrafficPatterns } from "./traffic-patterns.ts";

/** Chromium's transient activation period: how long after an input a page may open a popup. */
export const USER_ACTIVATION_MS = 5000;
const MAX_CACHED_DOCUMENTS = 8;
const MAX_ROUTINE_ENDPOINTS = 200;
const MAX_USER_GESTURE_REQUESTS = 200;

const NO_INPUT = { recentActions: [], earlierActions: [], hasInput: false, isRetry: false };

export interface CheckedTab {
  isOwned: boolean;
  url: string;
  navigation: { isPending: boolean };
}

/** A request or socket frame, as the browser reports it. */
export interface Transmission extends Pick<PageRequest, "url" | "method" | "type" | "headers" | "body" | "isRedirect"> {
  /** Replaces `body` in comparisons with earlier traffic. */
  pattern?: string;
  networkId?: string;
  isBeacon?: boolean;
}

const getRoute = (url: string) => url.replace(/#(?!!?\/.).*/, "");
const getEndpoint = (url = "") => url.split(/[?#]/, 1)[0];

/** Attributes a tab's traffic to the bridge's inputs, for the life of each document, and has the guards check it. */
export class TrafficChecker {
  document = new DocumentTraffic();
  isActionRunning = false;
  /** A dirty document sends its `pagehide` requests after the next one has committed. */
  private unloading: { document: DocumentTraffic; url: string; deadline: number } | undefined;
  /** Dirty documents by URL, which the back/forward cache may restore with their timers. */
  private readonly cachedDocuments = new QuickLRU<string, DocumentTraffic>({ maxSize: MAX_CACHED_DOCUMENTS });
  /** A page may store a refused write, and send it again from its next document. */
  private readonly refusedInTab = new TrafficPatterns();
  private readonly userGestureRequestIds = new QuickLRU<string, true>({ maxSize: MAX_USER_GESTURE_REQUESTS });
  private readonly routineEndpoints = new QuickLRU<string, true>({ maxSize: MAX_ROUTINE_ENDPOINTS });
  private linkNavigation = Promise.withResolvers<void>();
  private routeChange = Promise.withResolvers<void>();

  constructor(
    private readonly requestGuard: RequestGuard,
    private readonly tab: CheckedTab,
    /** A person can operate the tab, and no other client's scripts simulate a user gesture in it. */
    private readonly trustsUserGestures: boolean,
  ) {}

  /** A request that is sent now would be attributed to one of the bridge's recent inputs. */
  get isAttributing(): boolean {
    return this.isActionRunning || this.remainingAttributionMs > 0;
  }

  get remainingAttributionMs(): number {
    const sentAt = Math.min(this.document.records.at(-1)?.sentAt ?? -Infinity, performance.now());
    return Math.max(0, sentAt + TIMEOUTS.effectMs - performance.now());
  }

  beginInput(resolvedAction: ResolvedAction): void {
    this.markInputSent(false);
    this.document.addInput(resolvedAction, this.requestGuard.mayLeaveChange(resolvedAction, this.tab.url));
    this.isActionRunning = true;
  }

  markInputSent(shouldOverwrite = true): void {
    const lastRecord = this.document.records.at(-1);
    if (lastRecord && (shouldOverwrite || lastRecord.sentAt === Infinity)) lastRecord.sentAt = performance.now();
  }

  endInput(hasPendingWork: boolean): void {
    this.markInputSent(false);
    const lastRecord = this.document.records.at(-1);
    if (lastRecord && this.isActionRunning) lastRecord.hasPendingWork = hasPendingWork;
    this.isActionRunning = false;
  }

  /** Forgets the last input, which was a placeholder for one that an external client would send. */
  cancelInput(): void {
    if (this.isActionRunning && !this.document.records.at(-1)?.input.control) this.document.records.pop();
    this.isActionRunning = false;
  }

  /** A popup's requests are attributed to the inputs of its opener. */
  inheritInputs(opener: TrafficChecker): void {
    const now = performance.now();
    this.document.records = opener.document.records.map((record) => ({
      ...record,
      sentAt: Math.min(record.sentAt, now),
    }));
  }

  addUserGestureRequest(networkId: string): void {
    this.userGestureRequestIds.set(networkId, true);
  }

  /** A clicked link counts as navigated if the route changes, or if its own URL is requested. */
  noteNavigation(url: string, isSameDocument: boolean): void {
    const record = this.document.records.at(-1);
    const href = record?.input.control?.href;
    const isRouteChange = isSameDocument && getRoute(url) !== getRoute(this.tab.url);
    if (record?.input.action.action === "click" && this.isActionRunning && isRouteChange) {
      record.input = { ...record.input, hasChangedRoute: true };
      this.routeChange.resolve();
      this.routeChange = Promise.withResolvers();
    }
    if (!record || !href || record.input.hasNavigated || !this.isAttributing) return;
    if (isSameDocument ? getRoute(url) === getRoute(this.tab.url) : getEndpoint(url) !== getEndpoint(href)) return;
    // A link without a destination resolves to its own document.
    if (getRoute(href) === getRoute(this.tab.url)) return;
    record.input = { ...record.input, hasNavigated: true };
    record.mayLeaveChange = this.requestGuard.mayLeaveChange(record.input, this.tab.url);
    this.linkNavigation.resolve();
    this.linkNavigation = Promise.withResolvers();
  }

  /** The previous document's timers are gone, so later requests are attributed to the navigation or to a sign-in. */
  resetForDocument(previousUrl: string, isRestored: boolean): void {
    const { document, tab } = this;
    if (document.hasInput && document.isDirty) {
      this.unloading = { document, url: previousUrl, deadline: performance.now() + TIMEOUTS.effectMs };
      this.cachedDocuments.set(previousUrl, document);
    }
    const lastRecord = this.isAttributing ? document.records.at(-1) : undefined;
    this.document = (isRestored ? this.cachedDocuments.get(tab.url) : undefined) ?? new DocumentTraffic();
    if (!lastRecord) return;
    const isSignIn = lastRecord.input.action.action === "type" && lastRecord.input.action.credential;
    const input: ResolvedAction = isSignIn ? lastRecord.input : { action: { action: "navigate", url: tab.url } };
    const sentAt = Math.min(lastRecord.sentAt, performance.now());
    this.document.records.push({ input, sentAt, hasPendingWork: false, mayLeaveChange: false });
  }

  /** `isCurrentDocument` is false if the sender has been replaced. */
  async check(transmission: Transmission): Promise<{ refusal?: Refusal; isCurrentDocument: boolean }> {
    const unloading = this.findUnloadingSender(transmission);
    const { document, url: pageUrl } = unloading ?? { document: this.document, url: this.tab.url };
    const { type, method, url, body, pattern = body, networkId = "" } = transmission;
    const message = { method, url, body: pattern };
    const isBackground = !document.hasInput || !this.isActionRunning;
    let request = this.describeRequest(transmission, document);
    let refusal = await this.requestGuard.checkRequest(request, pageUrl);
    const overrides = refusal?.isWrite && !unloading && (await this.waitForLateEvidence(request, networkId));
    if (overrides) {
      request = { ...request, ...overrides };
      refusal = await this.requestGuard.checkRequest(request, pageUrl);
    }
    const isRepeatable = type === "data" || type === "socket";
    if (isRepeatable && !refusal && isBackground && !this.userGestureRequestIds.has(networkId))
      document.addBackgroundMessage(message);
    if (method !== "GET" && (refusal ? refusal.incidental && !request.isRetry : request.onLoad))
      this.routineEndpoints.set(`${method} ${getEndpoint(url)}`, true);
    if (isRepeatable && refusal?.isWrite && !refusal.incidental) {
      document.hasRefusedWrite = true;
      document.refused.add(message);
      if (this.tab.isOwned) this.refusedInTab.add(message);
    }
    return { refusal, isCurrentDocument: document === this.document };
  }

  /** The browser reports no network id for a request that outlives its document. */
  private findUnloadingSender({ type, networkId, isBeacon, headers }: Transmission) {
    const { unloading } = this;
    if (!unloading || performance.now() > unloading.deadline || type === "page" || type === "socket") return undefined;
    const hasPreviousReferrer = headers.referer === unloading.url.split("#")[0] && unloading.url !== this.tab.url;
    return type === "data" && (!networkId || isBeacon || hasPreviousReferrer) ? unloading : undefined;
  }

  private describeRequest(transmission: Transmission, document: DocumentTraffic): PageRequest {
    const { url, method, type, headers, body, isRedirect, pattern = body } = transmission;
    const message = { method, url, body: pattern };
    const isCurrent = document === this.document;
    const attribution = document.getAttribution(isCurrent && this.isActionRunning);
    const isRepeatable = type === "data" || type === "socket";
    const isRetry = document.hasInput ? document.refused.hasSimilar(message) : this.refusedInTab.hasEqual(message);
    return {
      ...{ url, method, type, headers, body, isRedirect },
      ...attribution,
      isBackgroundRequest: isRepeatable && document.background.hasSimilar(message),
      isRoutineEndpoint: this.routineEndpoints.has(`${method} ${getEndpoint(url)}`),
      backgroundParameters: [...document.backgroundParameters],
      // Frames are not held before the first input.
      isRetry: isRetry && (type === "data" || (type === "socket" && document.hasInput)),
      isUnloading:
        type !== "page" && document.hasInput && (!isCurrent || document.isDiscarded || this.tab.navigation.isPending),
      onLoad: type !== "page" && !document.hasInput,
      ours: this.tab.isOwned || attribution.recentActions.length > 0,
    };
  }

  /** Two facts can arrive after a request: that a link navigated, and that a person caused it. */
  private async waitForLateEvidence(
    request: PageRequest,
    networkId: string,
  ): Promise<Partial<PageRequest> | undefined> {
    const { document, tab } = this;
    const record = document.records.at(-1);
    if (this.trustsUserGestures && !this.isActionRunning && request.inputAgeMs > USER_ACTIVATION_MS) {
      if (!this.userGestureRequestIds.has(networkId)) await sleep(TIMEOUTS.pollMs, BACKGROUND_CALL);
      const hasPersonTakenOver = request.hasInput && !document.hasInput;
      return this.userGestureRequestIds.has(networkId) || hasPersonTakenOver ? NO_INPUT : undefined;
    }
    const input = request.recentActions.at(-1);
    // A handler may send its frame before it changes the route.
    if (record && request.type === "socket" && input?.action.action === "click" && !input.hasChangedRoute) {
      if (!record.input.hasChangedRoute)
        await finishesWithin(this.routeChange.promise, TIMEOUTS.recheckMs, BACKGROUND_CALL);
      if (record.input.hasChangedRoute) return { recentActions: request.recentActions.with(-1, record.input) };
    }
    const isLinkPending = input?.control?.href && !input.hasNavigated && request.type !== "page";
    if (!record || !isLinkPending) return undefined;
    if (!record.input.hasNavigated)
      await finishesWithin(this.linkNavigation.promise, TIMEOUTS.recheckMs, BACKGROUND_CALL);
    if (!record.input.hasNavigated) return undefined;
    const isUnloading = document !== this.document || tab.navigation.isPending;
    return { recentActions: request.recentActions.with(-1, record.input), isUnloading };
  }
}
