import type { Protocol } from "devtools-protocol";
import * as v from "valibot";
import type { ControlPlanes } from "../../src/runtime/index.ts";
import {
  BACKGROUND_CALL,
  type CallContext,
  createStallFailure,
  Failure,
  fetchDirect,
  finishesWithin,
  hasFailureCode,
  ignoreError,
  raceAbort,
  TIMEOUTS,
} from "../../src/util/index.ts";
import { type Channel, Connection, openSocket } from "./cdp/connection.ts";
import type { PausedRequest } from "./network/request-interceptor.ts";
import { interceptSharedWorkers, type RequestTarget, type SharedWorkerSockets } from "./network/shared-workers.ts";
import { USER_ACTIVATION_MS } from "./network/traffic-checker.ts";

/** The injected script needs `URL.parse` and iterator helpers. */
export const MIN_CHROMIUM_VERSION = 127;
const MAX_TABS_FOR_AGE_CHECK = 3;

const VersionResponse = v.object({ webSocketDebuggerUrl: v.string() });
const TargetListResponse = v.array(v.object({ id: v.string() }));

/** Continues or fails a popup's document request, or its response, which `channel` has paused. */
export type PopupRequestCheck = (channel: Channel, request: PausedRequest) => Promise<void>;

/** Coordinates a browser's tabs with other processes, and is told who uses them. */
export interface TabMonitor {
  /** Returns false if another bridge is using the tab or, with `isExclusive`, any other connection. */
  lockTab(targetId: string, isExclusive: boolean): boolean;
  unlockTab(targetId: string): void;
  /** The bridge is about to navigate the tab, or send input to it. */
  onAction(targetId: string): void;
  onUserInput(): void;
}

export const isBlankUrl = (url: string): boolean =>
  /^(?:$|about:blank|(?:chrome|edge):\/\/(?:newtab|new-tab-page)|chrome-search:)/.test(url);

/** A connection to a running browser. It attaches to a tab only on request. */
export class Browser {
  readonly root: Channel;
  /** Resolves when the connection has closed. */
  readonly disconnected: Promise<unknown>;
  /** Undefined if the browser does not report one. Never rejects. */
  readonly majorVersion: Promise<number | undefined>;
  tabMonitor: TabMonitor | undefined;
  /** The open tabs that this connection or its input created. */
  readonly createdTabIds = new Set<string>();
  /** Every open page target, according to the events so far. */
  readonly pageIds = new Set<string>();
  readonly requestTargets = new Set<RequestTarget>();
  readonly sharedWorkerSockets: SharedWorkerSockets = new Map();
  /** By the opener's target id. A handler returns undefined to ignore the popup. */
  readonly popupHandlers = new Map<string, (popupId: string) => PopupRequestCheck | undefined>();
  private readonly popupRequestChecks = new Map<string, PopupRequestCheck>();
  private pausedPopupRequestCount = 0;
  private popupInterceptionTimer: ReturnType<typeof setTimeout> | undefined;

  private constructor(
    private readonly connection: Connection,
    readonly socketUrl: URL,
  ) {
    const { root } = connection;
    this.root = root;
    this.disconnected = new Promise((resolve) => {
      root.onClose = resolve;
    });
    root.on("Target.targetCreated", ({ targetInfo: { targetId, openerId = "" } }) => {
      this.pageIds.add(targetId);
      const checkRequest = this.popupHandlers.get(openerId)?.(targetId);
      if (checkRequest) this.popupRequestChecks.set(targetId, checkRequest);
    });
    root.on("Target.targetDestroyed", ({ targetId }) => {
      for (const collection of [this.popupRequestChecks, this.createdTabIds, this.pageIds]) collection.delete(targetId);
    });
    root.on("Fetch.requestPaused", async (request) => {
      const { requestId, frameId } = request;
      const checkRequest = this.popupRequestChecks.get(frameId);
      if (!checkRequest) return root.sendIgnoringErrors("Fetch.continueRequest", { requestId });
      this.pausedPopupRequestCount++;
      await checkRequest(root, request).finally(() => this.pausedPopupRequestCount--);
    });
    this.majorVersion = root
      .send("Browser.getVersion")
      .then(
        ({ product }) => Number(/(?:Chrome|Chromium|Edg)\/(\d+)/.exec(product)?.[1]) || undefined,
        ignoreError("Browser.getVersion"),
      );
    interceptSharedWorkers(root, this.requestTargets, this.sharedWorkerSockets);
    void root.sendIgnoringErrors("Target.setDiscoverTargets", { discover: true, filter: [{ type: "page" }] });
  }

  /** `endpoint` is the HTTP URL of the debugging port, or the browser's WebSocket URL. */
  static async connect(endpoint: string, controlPlanes: ControlPlanes, call: CallContext): Promise<Browser> {
    const endpointUrl = new URL(endpoint);
    const socketUrl = endpointUrl.protocol.startsWith("http") ? await fetchSocketUrl(endpointUrl, call) : endpointUrl;
    const browser = new Browser(new Connection(await openSocket(socketUrl)), socketUrl);
    controlPlanes.addTransient("a browser's debugging port", socketUrl);
    return browser;
  }

  get connected(): boolean {
    return !this.root.closeReason;
  }

  async assertSupportedVersion(): Promise<void> {
    const version = await this.sendWithTimeout(this.majorVersion);
    if (version === undefined || version >= MIN_CHROMIUM_VERSION) return;
    throw new Failure(
      "unreachable",
      `The browser is Chromium ${version}, and the bridge needs ${MIN_CHROMIUM_VERSION} or later. Nothing was done.`,
      { hint: "Update the browser. For a profile, select a newer browser version in its settings, and restart it." },
    );
  }

  lockTab(targetId: string, isExclusive: boolean): boolean {
    return this.tabMonitor?.lockTab(targetId, isExclusive) ?? true;
  }

  /** Opens a blank tab, and returns its target id. */
  async createTab(options: { background?: boolean; browserContextId?: string }): Promise<string> {
    await this.assertSupportedVersion();
    for (;;) {
      const params = { url: "about:blank", ...options };
      const { targetId } = await this.sendWithTimeout(this.root.send("Target.createTarget", params));
      // Another bridge may have found the blank tab first.
      if (!this.lockTab(targetId, true)) continue;
      this.createdTabIds.add(targetId);
      return targetId;
    }
  }

  /** Involves no renderer, so a frozen tab does not delay it. */
  async listTabs(): Promise<Protocol.Target.TargetInfo[]> {
    const { targetInfos } = await this.sendWithTimeout(
      this.root.send("Target.getTargets", { filter: [{ type: "page" }] }),
    );
    return targetInfos.filter(({ url, subtype }) => !subtype && !/^(?:devtools|chrome-extension):/.test(url));
  }

  /** The most recently used or created tab comes first. Only `/json/list` is sorted. */
  async listTabsByRecency(): Promise<Protocol.Target.TargetInfo[]> {
    const tabs = await this.listTabs();
    if (tabs.length < 2) return tabs;
    const listUrl = new URL("/json/list", this.socketUrl.href.replace(/^ws/, "http"));
    const body = await fetchDirect(listUrl, { signal: AbortSignal.timeout(TIMEOUTS.requestMs) })
      .then((response) => response.json())
      .catch(ignoreError("fetch /json/list"));
    const ranksById = new Map((v.is(TargetListResponse, body) ? body : []).map(({ id }, rank) => [id, rank]));
    const getRank = ({ targetId }: Protocol.Target.TargetInfo) => ranksById.get(targetId) ?? ranksById.size;
    return tabs.sort((left, right) => getRank(left) - getRank(right));
  }

  async getCurrentTab(): Promise<Protocol.Target.TargetInfo | undefined> {
    return (await this.listTabsByRecency())[0];
  }

  /** The CPU time of each renderer process in milliseconds, by process id. */
  async getRendererCpuTimes(call: CallContext): Promise<Map<number, number>> {
    const response = this.root.send("SystemInfo.getProcessInfo").catch(ignoreError("SystemInfo.getProcessInfo", call));
    const processes = (await raceAbort(this.sendWithTimeout(response), call))?.processInfo ?? [];
    return new Map(processes.filter(({ type }) => type === "renderer").map(({ id, cpuTime }) => [id, cpuTime * 1000]));
  }

  /** `timestamp` is a `performance.now()` value. CDP has no browser start time, so the age of the pages is used. */
  async hasStartedSince(timestamp: number): Promise<boolean> {
    const isPageNewer = async ({ targetId }: Protocol.Target.TargetInfo) => {
      const channel = await this.root.attach(targetId);
      void channel.sendIgnoringErrors("Performance.enable", {});
      const response = channel.send("Performance.getMetrics");
      const hasResponded = await finishesWithin(response, TIMEOUTS.busyMs, BACKGROUND_CALL);
      void this.root.detach(channel);
      if (!hasResponded) return false;
      const metrics = new Map((await response).metrics.map(({ name, value }) => [name, value]));
      const navigationStart = metrics.get("NavigationStart");
      if (!navigationStart) return true;
      return ((metrics.get("Timestamp") ?? Infinity) - navigationStart) * 1000 < performance.now() - timestamp;
    };
    const results = await this.listTabs()
      .then((tabs) => Promise.all(tabs.slice(0, MAX_TABS_FOR_AGE_CHECK).map(isPageNewer)))
      .catch(ignoreError("read page ages"));
    return results?.every(Boolean) ?? false;
  }

  /** A popup sends its first request before a client can attach to it, so it is intercepted on the browser target. */
  interceptPopupRequests(): Promise<void> | undefined {
    const isEnabled = this.popupInterceptionTimer !== undefined;
    clearTimeout(this.popupInterceptionTimer);
    this.popupInterceptionTimer = setTimeout(() => {
      // Disabling the domain would end the transfer of a document's body.
      if (this.pausedPopupRequestCount > 0) return void this.interceptPopupRequests();
      this.popupInterceptionTimer = undefined;
      void this.root.sendIgnoringErrors("Fetch.disable");
    }, USER_ACTIVATION_MS).unref();
    if (isEnabled) return undefined;
    return this.sendWithTimeout(
      this.root.send("Fetch.enable", { patterns: [{ urlPattern: "*", resourceType: "Document" }] }),
    );
  }

  /** Throws if the browser process itself does not respond, in which case neither a page nor a site is at fault. */
  async checkResponsive(call: CallContext): Promise<void> {
    const sentAt = performance.now();
    const ping = this.root.sendIgnoringErrors("Browser.getVersion");
    const message = "The browser does not respond: its process is stopped, suspended or hung.";
    const hasResponded = await finishesWithin(ping, TIMEOUTS.requestMs, call).catch((error) => {
      const isOverdue = hasFailureCode(error, "timeout") && performance.now() - sentAt > TIMEOUTS.eventMs;
      if (!isOverdue) throw error;
    });
    if (!hasResponded) throw createStallFailure("browser", message, "Resume or restart the browser.");
  }

  /** For a command to the browser process. A slow command is awaited for as long as the browser responds to others. */
  async sendWithTimeout<T>(command: Promise<T>): Promise<T> {
    while (!(await finishesWithin(command, TIMEOUTS.renderMs, BACKGROUND_CALL)))
      await Promise.race([command, this.checkResponsive(BACKGROUND_CALL)]);
    return command;
  }

  disconnect(): void {
    clearTimeout(this.popupInterceptionTimer);
    this.connection.close();
  }
}

async function fetchSocketUrl(endpoint: URL, call: CallContext): Promise<URL> {
  const pathname = `${endpoint.pathname.replace(/\/$/, "")}/json/version`;
  const signal = AbortSignal.any([call.signal, AbortSignal.timeout(TIMEOUTS.requestMs)]);
  const response = await fetchDirect(Object.assign(new URL(endpoint), { pathname }), { signal }, call);
  const body = await response.json().catch(ignoreError("parse /json/version", call));
  if (v.is(VersionResponse, body)) return new URL(body.webSocketDebuggerUrl);
  throw new Error(`/json/version returned HTTP ${response.status} without webSocketDebuggerUrl`);
}
