import type { Protocol } from "devtools-protocol";
import type { RequestGuard } from "../../../src/core/index.ts";
import { BACKGROUND_CALL, finishesWithin, logIgnoredError, TIMEOUTS } from "../../../src/util/index.ts";
import { type Channel, ProtocolError } from "../cdp/connection.ts";
import { describeBinaryFrame } from "./traffic-patterns.ts";

const MAX_FRAME_CHARS = 256_000;
const TEXT_OPCODE = 1;
const UNTHROTTLED = { latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
/** At this rate no frame is ever sent. The page sees no change in `readyState` or `bufferedAmount`. */
const HOLDING = { ...UNTHROTTLED, uploadThroughput: 0.001 };
const OFFLINE = { ...UNTHROTTLED, offline: true };
const ANY_SOCKET = "ws{s}?://*:*/*";

export interface SocketFrame {
  url: string;
  body: string;
  /** Equal for frames that repeat, such as binary heartbeats with a counter. */
  pattern: string;
  /** `racing`: the page sent it while earlier frames were being released. */
  delivery: "held" | "racing" | "sent";
}

interface SocketInterceptorHost {
  isOwned: boolean;
  requestGuard: RequestGuard;
  getPageUrl(): string;
  /** Sets `hasRefusedFrame` before it resolves, if the frame may not be sent. */
  checkFrame(frame: SocketFrame): Promise<void>;
  /** The browser cannot block this socket's handshake. */
  onUnblockedSocket(url: string): void;
}

interface OpenSocket {
  url: string;
  channel: Channel;
  /** It was opened before the bridge attached, so no rule applies to it. */
  isUnmanaged?: boolean;
}

/** The first rule that matches a socket applies. */
function createSocketRules(requestGuard: RequestGuard, shouldHold: boolean) {
  const { blockedSockets, allowedSockets = [] } = requestGuard.watchedAssets();
  const isRestricted = allowedSockets.length > 0;
  const openPatterns = isRestricted ? allowedSockets : shouldHold ? [ANY_SOCKET] : [];
  return [
    ...blockedSockets.map((urlPattern) => ({ urlPattern, ...OFFLINE })),
    ...openPatterns.map((urlPattern) => ({ urlPattern, ...(shouldHold ? HOLDING : UNTHROTTLED) })),
    ...(isRestricted ? [{ urlPattern: ANY_SOCKET, ...OFFLINE }] : []),
  ];
}

function decodeFrame({ opcode, payloadData }: Protocol.Network.WebSocketFrame): { body: string; pattern: string } {
  const data = payloadData.slice(0, MAX_FRAME_CHARS);
  if (opcode === TEXT_OPCODE) return { body: data, pattern: data };
  const bytes = Buffer.from(data, "base64");
  return { body: bytes.toString(), pattern: describeBinaryFrame(bytes) };
}

/**
 * Holds a tab's outgoing WebSocket frames in the browser's network service until they have been checked. Setting the
 * rules again releases every held frame, so a single frame cannot be dropped: only a reload discards the queue.
 */
export class SocketInterceptor {
  /** A refused frame is in the queue, so nothing may be released. */
  hasRefusedFrame = false;
  private channels: Channel[] = [];
  private readonly unsupportedChannels = new WeakSet<Channel>();
  private readonly sockets = new Map<string, OpenSocket>();
  private readonly pendingChecks = new Set<Promise<unknown>>();
  private isArmed = false;
  private isInputPending = false;
  private isHolding: boolean;
  private isReleasing = false;
  private hasHeldFrames = false;
  private appliedRulesKey = "";
  private updates: Promise<unknown> = Promise.resolve();
  private isUpdateQueued = false;

  constructor(private readonly host: SocketInterceptorHost) {
    this.isHolding = this.shouldHold;
  }

  get hasOpenSocket(): boolean {
    return this.listSockets().length > 0;
  }

  get hasUnholdableSocket(): boolean {
    return this.listSockets().some((socket) => !this.canHold(socket));
  }

  /**
   * In the bridge's own tab the rule is already set while there is no socket. An input then needs no command, and a
   * socket that it opens cannot send before the rule arrives.
   */
  private get shouldHold(): boolean {
    return this.hasOpenSocket ? this.isArmed : this.host.isOwned;
  }

  /** For a tab, an out-of-process frame or a dedicated worker. Requires the Network domain. */
  addChannel(channel: Channel): void {
    this.channels = [...this.channels.filter(({ closeReason }) => !closeReason), channel];
    channel.on("Network.webSocketCreated", ({ requestId, url }) => {
      this.sockets.set(requestId, { url, channel });
      if (this.unsupportedChannels.has(channel)) this.host.onUnblockedSocket(url);
      this.scheduleUpdate();
    });
    channel.on("Network.webSocketClosed", ({ requestId }) => {
      this.sockets.delete(requestId);
      this.scheduleUpdate();
    });
    channel.on("Network.webSocketFrameSent", ({ requestId, response }) => {
      const socket = this.sockets.getOrInsertComputed(requestId, () => ({
        url: this.host.getPageUrl().replace(/^http/, "ws"),
        channel,
        isUnmanaged: true,
      }));
      this.onFrameSent(socket, response);
    });
    const rules = this.buildRules(this.isHolding);
    this.appliedRulesKey ||= JSON.stringify(rules);
    void this.sendRules(channel, rules);
  }

  /** Holds frames from now on, and releases none until `resume`, because the input's own frames would race with them. */
  async prepareForInput(shouldArm: boolean): Promise<void> {
    this.isArmed ||= shouldArm;
    this.isInputPending = true;
    const update = this.enqueueUpdate(true);
    if (this.hasOpenSocket) await finishesWithin(update, TIMEOUTS.busyMs, BACKGROUND_CALL);
  }

  resume(): void {
    if (!this.isInputPending) return;
    this.isInputPending = false;
    if (this.hasHeldFrames || this.isHolding !== this.shouldHold) this.scheduleUpdate();
  }

  resetForDocument(isArmed: boolean): void {
    this.sockets.clear();
    // The previous document's sockets may outlive the commit briefly, so their frames are not released.
    this.hasHeldFrames = false;
    this.setArmed(isArmed);
  }

  /** Also releases refused frames. */
  setArmed(isArmed: boolean): void {
    this.isArmed = isArmed;
    this.hasRefusedFrame = false;
    if (this.hasHeldFrames || this.isHolding !== this.shouldHold) this.scheduleUpdate();
  }

  async waitForChecks(): Promise<void> {
    while (this.pendingChecks.size > 0) await Promise.all(this.pendingChecks);
  }

  private listSockets(): OpenSocket[] {
    return [...this.sockets.values()].filter(({ channel }) => !channel.closeReason);
  }

  private canHold({ channel, isUnmanaged }: OpenSocket): boolean {
    return !isUnmanaged && !this.unsupportedChannels.has(channel);
  }

  private onFrameSent(socket: OpenSocket, frame: Protocol.Network.WebSocketFrame): void {
    const isHeld = this.isHolding && this.canHold(socket);
    const delivery = isHeld ? (this.isReleasing ? "racing" : "held") : "sent";
    this.hasHeldFrames ||= isHeld;
    const check = this.host
      .checkFrame({ url: socket.url, ...decodeFrame(frame), delivery })
      .finally(() => this.pendingChecks.delete(check));
    this.pendingChecks.add(check);
    if (isHeld) this.scheduleUpdate();
  }

  private scheduleUpdate(): void {
    if (this.isUpdateQueued) return;
    this.isUpdateQueued = true;
    void this.enqueueUpdate(false);
  }

  private enqueueUpdate(isBeforeInput: boolean): Promise<unknown> {
    this.updates = this.updates.then(() => {
      if (!isBeforeInput) this.isUpdateQueued = false;
      return this.updateRules(isBeforeInput);
    });
    return this.updates;
  }

  /** Resolves once each renderer has finished its current task and reported that task's frames. */
  private async synchronizeRenderers(): Promise<void> {
    const channels = new Set(this.listSockets().map(({ channel }) => channel));
    await Promise.all(
      [...channels].map((channel) => channel.sendIgnoringErrors("Runtime.evaluate", { expression: "0" })),
    );
  }

  private async updateRules(isBeforeInput: boolean): Promise<void> {
    const isCurrent = () => JSON.stringify(this.buildRules(this.shouldHold)) === this.appliedRulesKey;
    if (!this.hasHeldFrames && isCurrent()) return;
    if (this.isHolding && this.isArmed) {
      do {
        await this.waitForChecks();
        await this.synchronizeRenderers();
        // A check that needs no wait finishes within this turn of the event loop.
        await new Promise(setImmediate);
      } while (this.pendingChecks.size > 0);
      if (this.hasRefusedFrame || (this.isInputPending && !isBeforeInput)) return;
      // The document may have been replaced meanwhile.
      if (!this.hasHeldFrames && isCurrent()) return;
    }
    this.isHolding = this.shouldHold;
    const rules = this.buildRules(this.isHolding);
    this.appliedRulesKey = JSON.stringify(rules);
    this.hasHeldFrames = false;
    this.isReleasing = true;
    await Promise.all(this.channels.map((channel) => this.sendRules(channel, rules)));
    if (this.isArmed) await this.synchronizeRenderers();
    this.isReleasing = false;
  }

  private buildRules(shouldHold: boolean): Protocol.Network.NetworkConditions[] {
    return createSocketRules(this.host.requestGuard, shouldHold);
  }

  /** Chromium 141 and earlier lack the method. */
  private async sendRules(channel: Channel, matchedNetworkConditions: Protocol.Network.NetworkConditions[]) {
    if (this.unsupportedChannels.has(channel)) return;
    await channel.send("Network.emulateNetworkConditionsByRule", { matchedNetworkConditions }).catch((error) => {
      if (error instanceof ProtocolError) this.unsupportedChannels.add(channel);
      logIgnoredError("set socket rules", error, channel.logContext);
    });
  }
}
