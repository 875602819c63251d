import type { Protocol } from "devtools-protocol";
import { type CallContext, Failure, hasFailureCode, ignoreError } from "../../src/util/index.ts";
import { type Channel, ProtocolError } from "./cdp/connection.ts";
import { type CallOptions, IsolatedWorld } from "./cdp/isolated-world.ts";
import type { PageApi } from "./injected/index.ts";

/** These resolve only on a page event, so they would block the other calls of a batch. */
const UNBATCHED_METHODS: (keyof PageApi)[] = ["waitForChange", "waitForPaint"];

type PageResult<M extends keyof PageApi> = Awaited<ReturnType<PageApi[M]>>;

/** What a frame requires from its tab. */
export interface FrameHost {
  /** Applies the renderer timeout of `frame` to `operation`. */
  waitForRenderer<T>(operation: Promise<T>, call: CallContext, frame: Frame): Promise<T>;
  /** A unique ref prefix for a new document, so that refs of earlier documents cannot resolve in it. */
  createRefPrefix(): string;
  /** Defined only for an out-of-process frame. */
  getFrameChannel(frameId: string): Channel | undefined;
}

export class DocumentReplacedError extends Failure {
  constructor() {
    super("stale", "The document was replaced during the operation.", { hint: "Read the page again." });
  }
}

/** One frame, whose document is accessed through the injected script. */
export class Frame {
  /** A call timed out. The frame is skipped until that call settles. */
  isStalled = false;
  /** An action has targeted one of its controls, so it is awaited like the main frame. */
  isTargeted = false;
  private world: IsolatedWorld | undefined;
  private readonly children = new Map<number, Frame>();

  constructor(
    private readonly host: FrameHost,
    readonly id: string,
    private readonly defaultChannel: Channel,
    /** `key` identifies the frame element in the parent's injected script. */
    readonly parent?: { frame: Frame; key: number },
  ) {}

  get channel(): Channel {
    return this.host.getFrameChannel(this.id) ?? this.parent?.frame.channel ?? this.defaultChannel;
  }

  get refPrefix(): string | undefined {
    return this.world?.refPrefix;
  }

  get hasWorld(): boolean {
    return this.world !== undefined;
  }

  /** This frame and its known descendants. */
  listFrames(): Frame[] {
    return [this, ...this.children.values().flatMap((child) => child.listFrames())];
  }

  markStalledDuring(operation: Promise<unknown>): void {
    this.isStalled = true;
    void Promise.allSettled([operation]).then(() => {
      this.isStalled = false;
    });
  }

  resetDocument(): void {
    this.world = undefined;
    this.children.clear();
  }

  /** Calls a method of the injected script, under the renderer timeout. */
  invoke<M extends keyof PageApi>(
    call: CallContext,
    method: M,
    ...args: Parameters<PageApi[M]>
  ): Promise<PageResult<M>> {
    return this.host.waitForRenderer(this.invokeWithoutTimeout(method, ...args), call, this);
  }

  /** For callers that apply their own timeout. */
  invokeWithoutTimeout<M extends keyof PageApi>(method: M, ...args: Parameters<PageApi[M]>): Promise<PageResult<M>> {
    const isUnbatched = UNBATCHED_METHODS.includes(method);
    return this.runInWorld((world) => world.invoke([method, ...args], isUnbatched) as Promise<PageResult<M>>);
  }

  /** For calls whose failure does not affect the caller. Has no timeout. */
  invokeIgnoringErrors<M extends keyof PageApi>(method: M, ...args: Parameters<PageApi[M]>): Promise<unknown> {
    return this.invokeWithoutTimeout(method, ...args).catch(ignoreError(method, this.channel.logContext));
  }

  /** For methods that take or return DOM nodes. Has no timeout. */
  invokeWithNodes(method: keyof PageApi, args: Protocol.Runtime.CallArgument[] = [], options: CallOptions = {}) {
    return this.runInWorld((world) => world.invokeWithNodes(method, args, options));
  }

  ensureWorld(): IsolatedWorld {
    const { id: frameId, channel, parent, host } = this;
    const sharesParentChannel = channel === parent?.frame.channel;
    this.world ??= new IsolatedWorld({ channel, frameId, sharesParentChannel }, host.createRefPrefix());
    return this.world;
  }

  /** Returns the child frame for each of `keys`, and discards all other children. */
  async syncChildren(keys: number[], call: CallContext): Promise<(Frame | undefined)[]> {
    for (const key of this.children.keys()) if (!keys.includes(key)) this.children.delete(key);
    return Promise.all(keys.map((key) => this.getChild(key, call)));
  }

  async getChild(key: number, call: CallContext): Promise<Frame | undefined> {
    return this.children.get(key) ?? this.host.waitForRenderer(this.resolveChild(key), call, this);
  }

  private async resolveChild(key: number): Promise<Frame | undefined> {
    const { objectId } = await this.invokeWithNodes("getFrameElement", [{ value: key }]);
    if (!objectId) return undefined;
    const description = await this.channel
      .send("DOM.describeNode", { objectId })
      .catch(ignoreError("DOM.describeNode", this.channel.logContext));
    void this.channel.sendIgnoringErrors("Runtime.releaseObject", { objectId });
    const frameId = description?.node.frameId;
    if (!frameId) return undefined;
    const parent = { frame: this, key };
    return this.children.getOrInsertComputed(key, () => new Frame(this.host, frameId, this.channel, parent));
  }

  private async runInWorld<T>(operation: (world: IsolatedWorld) => Promise<T>): Promise<T> {
    const world = this.ensureWorld();
    try {
      return await operation(world);
    } catch (error) {
      const isFrameDetached = this.parent && hasFailureCode(error, "not_found");
      if (!(error instanceof ProtocolError) && !isFrameDetached) throw error;
      if (this.world === world) this.resetDocument();
      throw new DocumentReplacedError();
    }
  }
}
