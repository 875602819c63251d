import type { Protocol } from "devtools-protocol";
import type { Action } from "../../../src/core/index.ts";
import { ignoreError } from "../../../src/util/index.ts";

/** Greater than any command id of the external client. */
const INTERNAL_ID_BASE = 2_000_000_000;
/** In the order of their bits in `modifiers`. */
const MODIFIER_KEYS = ["Alt", "Control", "Meta", "Shift"];
const FOCUSED_TARGET = { focused: true } as const;

type Command = { id: number; sessionId?: string } & (
  | { method: "Input.dispatchMouseEvent"; params: Protocol.Input.DispatchMouseEventRequest }
  | { method: "Input.dispatchKeyEvent"; params: Protocol.Input.DispatchKeyEventRequest }
  | { method: "Input.insertText"; params: Protocol.Input.InsertTextRequest }
  | { method: "Target.setAutoAttach" | "Target.createTarget" }
);

/** The action that an `Input` command starts. Mouse moves, releases and modifier keys start none. */
export function parseInputCommand(command: Command): Action | undefined {
  if (command.method === "Input.insertText")
    return { action: "type", target: FOCUSED_TARGET, text: command.params.text };
  if (command.method === "Input.dispatchMouseEvent") {
    const { type, x, y } = command.params;
    return type === "mousePressed" ? { action: "click", target: { x, y } } : undefined;
  }
  if (command.method !== "Input.dispatchKeyEvent") return undefined;
  const { type, key = "", modifiers = 0 } = command.params;
  if (type === "keyUp" || MODIFIER_KEYS.includes(key)) return undefined;
  const activeModifiers = MODIFIER_KEYS.filter((_, bit) => modifiers & (1 << bit));
  return { action: "press", target: FOCUSED_TARGET, key: [...activeModifiers, key].join("+") };
}

/**
 * The transport of an external CDP client. The client is attached only to the exposed tabs, so it neither modifies nor
 * waits for the others. Its input can be queued until the guards have checked it.
 */
export class CdpProxy {
  onmessage?: (message: object) => void;
  onclose?: () => void;
  /** Whether to forward an `Input` command. A dropped command receives an empty success response. */
  checkInput?: (action: Action | undefined) => Promise<boolean>;
  private inputQueue = Promise.resolve();
  private lastInternalId = INTERNAL_ID_BASE;
  private readonly internalCallbacks = new Map<number, () => void>();
  private readonly createTargetCommandIds = new Set<number>();

  /** `onTargetCreated` runs for each tab that the client opens, before the client receives the response. */
  constructor(
    private readonly socket: WebSocket,
    onTargetCreated: (targetId: string) => Promise<unknown>,
  ) {
    const { internalCallbacks } = this;
    socket.onclose = () => {
      for (const callback of internalCallbacks.values()) callback();
      this.onclose?.();
    };
    socket.onmessage = async ({ data }) => {
      const message = JSON.parse(data);
      if (message.id > INTERNAL_ID_BASE) return internalCallbacks.get(message.id)?.();
      if (this.createTargetCommandIds.delete(message.id) && message.result)
        await onTargetCreated(message.result.targetId).catch(ignoreError("attach to the external client's tab"));
      this.deliverMessage(message);
    };
  }

  send(message: object): void {
    const command = message as Command;
    const { id, sessionId, method } = command;
    const dropCommand = () => this.deliverMessage({ id, sessionId, result: {} });
    const forwardCommand = () => this.socket.send(JSON.stringify(message));
    const { checkInput } = this;
    if (method === "Target.createTarget") this.createTargetCommandIds.add(id);
    if (method === "Target.setAutoAttach" && !sessionId) dropCommand();
    else if (!checkInput || !method.startsWith("Input.")) forwardCommand();
    else {
      this.inputQueue = this.inputQueue.then(async () =>
        (await checkInput(parseInputCommand(command))) ? forwardCommand() : dropCommand(),
      );
    }
  }

  /** Attaches the client to a tab. */
  exposeTarget(targetId: string): Promise<void> {
    const id = ++this.lastInternalId;
    this.socket.send(JSON.stringify({ id, method: "Target.attachToTarget", params: { targetId, flatten: true } }));
    const response = new Promise<void>((resolve) => this.internalCallbacks.set(id, resolve));
    return response.finally(() => this.internalCallbacks.delete(id));
  }

  close(): void {
    this.socket.close();
  }

  /** One macrotask per message, so that the client has processed each before it receives the next. */
  private deliverMessage(message: object): void {
    setImmediate(() => this.onmessage?.(message));
  }
}
