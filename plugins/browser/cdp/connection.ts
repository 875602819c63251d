import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import {
  createStallFailure,
  Failure,
  ignoreError,
  isLogEnabled,
  type LogContext,
  logDuration,
  TIMEOUTS,
} from "../../../src/util/index.ts";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

/** The browser returned an error response to a command. */
export class ProtocolError extends Error {}

interface PendingCommand {
  channel: Channel;
  resolve(result: never): void;
  reject(error: Error): void;
  timer: ReturnType<typeof setTimeout>;
}

export const createDisconnectedFailure = (): Failure =>
  new Failure(
    "disconnected",
    "The browser was closed or crashed. An action in progress may or may not have been executed, and was not retried.",
    { hint: "Start the profile again, or open a new session." },
  );

export const createTabClosedFailure = (): Failure =>
  new Failure("not_found", "The tab was closed by the page or by the user. No other tab was affected.", {
    hint: "Navigate to open a new tab. On a profile, jev_gemlogin_start attaches to its current tab.",
    details: { tab_closed: true },
  });

/** The CDP session of one target: the browser, a tab, a worker or an out-of-process frame. */
export class Channel {
  /** Set once the channel is closed. Later commands reject with it. */
  closeReason: Failure | undefined;
  onClose: (reason: Failure) => void = () => {};
  /** Identifies the owning session in log entries. Child channels inherit it. */
  logContext: LogContext | undefined;
  /** Operations for which a busy renderer is being awaited. */
  overdueCount = 0;
  private readonly listeners = new Map<string, ((event: never) => void)[]>();

  constructor(
    private readonly connection: Connection,
    readonly id?: string,
  ) {}

  /** The target was closed, as opposed to crashed or disconnected. */
  get isTargetClosed(): boolean {
    return this.closeReason?.code === "not_found";
  }

  send<M extends keyof Commands>(
    method: M,
    ...[params]: Commands[M]["paramsType"]
  ): Promise<Commands[M]["returnType"]> {
    if (this.closeReason) return Promise.reject(this.closeReason);
    const response = this.connection.sendCommand<Commands[M]["returnType"]>(this, method, params);
    return isLogEnabled("debug") ? logDuration("cdp.command", { method }, response, this.logContext) : response;
  }

  /** For commands whose failure does not affect the caller. The error is logged at debug level. */
  async sendIgnoringErrors<M extends keyof Commands>(method: M, ...params: Commands[M]["paramsType"]): Promise<void> {
    await this.send(method, ...params).catch(ignoreError(method, this.logContext));
  }

  /** A busy renderer responds to its commands late, and a rejected one would leave the tab unusable after it recovers. */
  suspendTimeoutsDuring(operation: Promise<unknown>): void {
    this.overdueCount++;
    void Promise.allSettled([operation]).then(() => this.overdueCount--);
  }

  on<E extends keyof Events>(event: E, listener: (params: Events[E][0]) => unknown): void {
    this.listeners.set(event, [...(this.listeners.get(event) ?? []), listener]);
  }

  emit(event: string, params: never): void {
    for (const listener of this.listeners.get(event) ?? []) listener(params);
  }

  getChild(sessionId: string): Channel {
    const child = this.connection.getChannel(sessionId);
    child.logContext ??= this.logContext;
    return child;
  }

  async attach(targetId: string): Promise<Channel> {
    const { sessionId } = await this.send("Target.attachToTarget", { targetId, flatten: true });
    return this.getChild(sessionId);
  }

  detach({ id }: Channel): Promise<void> {
    return this.sendIgnoringErrors("Target.detachFromTarget", { sessionId: id });
  }

  markClosed(reason: Failure): void {
    if (this.closeReason) return;
    this.closeReason = reason;
    this.connection.removeChannel(this, reason);
    this.onClose(reason);
  }
}

export function openSocket(url: URL): Promise<WebSocket> {
  const { promise, resolve, reject } = Promise.withResolvers<WebSocket>();
  const socket = new WebSocket(url);
  const timer = setTimeout(() => socket.close(), TIMEOUTS.requestMs);
  socket.onopen = () => {
    clearTimeout(timer);
    resolve(socket);
  };
  socket.onclose = () => {
    clearTimeout(timer);
    reject(new Error("its CDP WebSocket did not open"));
  };
  return logDuration("cdp.connect", { host: url.host }, promise);
}

/** One WebSocket to a browser, shared by all of its targets. */
export class Connection {
  readonly root = new Channel(this);
  private readonly channels = new Map<string | undefined, Channel>([[undefined, this.root]]);
  private readonly pendingCommands = new Map<number, PendingCommand>();
  private lastCommandId = 0;

  constructor(private readonly socket: WebSocket) {
    socket.onmessage = ({ data }) => this.handleMessage(data);
    socket.onclose = () => this.closeChannels();
  }

  getChannel(sessionId: string): Channel {
    return this.channels.getOrInsertComputed(sessionId, () => new Channel(this, sessionId));
  }

  /** `TIMEOUTS.commandMs` is the upper bound. Callers that wait on a page apply shorter timeouts. */
  sendCommand<T>(channel: Channel, method: string, params: unknown): Promise<T> {
    const id = ++this.lastCommandId;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        if (channel.overdueCount > 0) return void timer.refresh();
        const message = `The browser did not respond to ${method} within ${TIMEOUTS.commandMs / 1000} s.`;
        this.takeCommand(id)?.reject(createStallFailure("browser", message, "Try again, or restart the browser."));
      }, TIMEOUTS.commandMs);
      this.pendingCommands.set(id, { channel, resolve, reject, timer });
      this.socket.send(JSON.stringify({ id, method, params, sessionId: channel.id }));
    });
  }

  removeChannel(channel: Channel, reason: Failure): void {
    this.channels.delete(channel.id);
    for (const [id, command] of this.pendingCommands)
      if (command.channel === channel) this.takeCommand(id)?.reject(reason);
  }

  close(): void {
    this.closeChannels();
    this.socket.close();
  }

  private closeChannels(): void {
    for (const channel of [...this.channels.values()]) channel.markClosed(createDisconnectedFailure());
  }

  private takeCommand(id: number): PendingCommand | undefined {
    const command = this.pendingCommands.get(id);
    clearTimeout(command?.timer);
    this.pendingCommands.delete(id);
    return command;
  }

  private handleMessage(data: string): void {
    const { id, sessionId, method, params, result, error } = JSON.parse(data);
    if (id !== undefined) {
      if (error) this.takeCommand(id)?.reject(new ProtocolError(error.message));
      else this.takeCommand(id)?.resolve(result as never);
      return;
    }
    if (method === "Target.detachedFromTarget")
      this.channels.get(params.sessionId)?.markClosed(createTabClosedFailure());
    this.channels.get(sessionId)?.emit(method, params as never);
  }
}
