import type { Protocol } from "devtools-protocol";
import { ignoreError } from "../../../src/util/index.ts";
import type { EntryPoint, PageApi, PageCall } from "../injected/index.ts";
import { buildInjectedBundle } from "./bundle.macro.ts" with { type: "macro" };
import { type Channel, ProtocolError } from "./connection.ts";

/** Identical for every document, so that the renderer compiles it once. */
const INSTALL_FUNCTION = `function(key,refPrefix){const exposeApi=api=>{globalThis[key]=api};${buildInjectedBundle()}}`;
/** Another document can reuse an execution context id. It lacks the key, so the call throws before it has any effect. */
const DISPATCH_FUNCTION = "function(key,entry,...args){if(!this[key])throw null;return this[key][entry](...args)}";

export type CallOptions = Partial<Protocol.Runtime.CallFunctionOnRequest>;

interface FrameLocation {
  channel: Channel;
  frameId: string;
  /** The frame is in its parent's process. */
  sharesParentChannel: boolean;
}

interface CallBatch {
  calls: PageCall[];
  results: PromiseWithResolvers<{ value?: unknown }[]>;
}

/** One world per frame: in a shared world, a node first accessed from another frame gets that frame's prototypes. */
export const getWorldName = (frameId: string): string => `bridge ${frameId}`;

/** The injected script in one document. After the document is replaced, every call rejects with a `ProtocolError`. */
export class IsolatedWorld {
  /** Backend ids of the nodes whose listeners the injected script already knows. */
  readonly reportedNodeIds = new Set<number>();
  readonly contextId: Promise<number>;
  /** The object id of `document` in the main world. Listing listeners from an isolated world later crashes the renderer. */
  readonly mainWorldDocumentId: Promise<string | undefined>;
  /** Undefined for a frame in its parent's process, whose main world has no known context id. */
  readonly mainWorldWindowId: Promise<string | undefined> | undefined;
  /** Whether the last probe found a listener that can observe single keystrokes. */
  hasKeyListeners = true;
  /** A probe has started. Until then, the injected script answers no observation. */
  isProbed = false;
  private readonly channel: Channel;
  private readonly globalKey = crypto.randomUUID();
  private installation: Promise<unknown> | undefined;
  private batch: CallBatch | undefined;

  constructor(
    { channel, frameId, sharesParentChannel }: FrameLocation,
    readonly refPrefix: string,
  ) {
    const { logContext } = channel;
    this.channel = channel;
    this.contextId = channel
      .send("Page.createIsolatedWorld", { frameId, worldName: getWorldName(frameId) })
      .then(({ executionContextId }) => {
        // The renderer executes commands in order, so later calls need not await the installation.
        this.installation = this.callFunction(INSTALL_FUNCTION, [{ value: refPrefix }], executionContextId);
        this.installation.catch(ignoreError("install injected script", logContext));
        return executionContextId;
      });
    this.contextId.catch(ignoreError("create isolated world", logContext));
    this.mainWorldDocumentId = this.resolveMainWorldDocument(sharesParentChannel).catch(
      ignoreError("resolve main world document", logContext),
    );
    this.mainWorldWindowId = sharesParentChannel
      ? undefined
      : channel
          .send("Runtime.evaluate", { expression: "window" })
          .then(({ result }) => result.objectId, ignoreError("resolve main world window", logContext));
  }

  /** Calls from one event loop iteration are sent as one command and run in order, unless `isUnbatched` is set. */
  async invoke(pageCall: PageCall, isUnbatched = false): Promise<unknown> {
    if (isUnbatched) this.flushBatch();
    if (!this.batch) {
      this.batch = { calls: [], results: Promise.withResolvers() };
      setImmediate(() => this.flushBatch());
    }
    const { calls, results } = this.batch;
    const index = calls.push(pageCall) - 1;
    if (isUnbatched) this.flushBatch();
    return (await results.promise)[index]?.value;
  }

  /** For methods that take or return DOM nodes. */
  invokeWithNodes(method: keyof PageApi, args: Protocol.Runtime.CallArgument[], options: CallOptions) {
    this.flushBatch();
    return this.callEntryPoint(method, args, options);
  }

  private flushBatch(): void {
    const { batch } = this;
    this.batch = undefined;
    if (!batch) return;
    const response = this.callEntryPoint("runBatch", [{ value: JSON.stringify(batch.calls) }], { awaitPromise: true });
    batch.results.resolve(response.then(({ value }) => JSON.parse(value)));
  }

  private async callEntryPoint(entryPoint: EntryPoint, args: Protocol.Runtime.CallArgument[], options: CallOptions) {
    const contextId = await this.contextId;
    const response = this.callFunction(DISPATCH_FUNCTION, [{ value: entryPoint }, ...args], contextId, options);
    return (await Promise.all([this.installation, response]))[1];
  }

  private async callFunction(
    functionDeclaration: string,
    args: Protocol.Runtime.CallArgument[],
    executionContextId: number,
    options?: CallOptions,
  ): Promise<Protocol.Runtime.RemoteObject> {
    const { result, exceptionDetails } = await this.channel.send("Runtime.callFunctionOn", {
      functionDeclaration,
      arguments: [{ value: this.globalKey }, ...args],
      executionContextId,
      ...options,
    });
    if (!exceptionDetails) return result;
    const { exception } = exceptionDetails;
    if (exception?.subtype === "null")
      throw new ProtocolError(`executionContextId=${executionContextId} belongs to another document`);
    throw new Error(`the injected script failed: ${exception?.description?.slice(0, 300)}`);
  }

  private async resolveMainWorldDocument(sharesParentChannel: boolean): Promise<string | undefined> {
    const { channel } = this;
    const contextId = sharesParentChannel ? await this.contextId : undefined;
    const { result } = await channel.send("Runtime.evaluate", { expression: "document", contextId });
    if (!sharesParentChannel) return result.objectId;
    const { node } = await channel.send("DOM.describeNode", { objectId: result.objectId, depth: 0 });
    return (await channel.send("DOM.resolveNode", { backendNodeId: node.backendNodeId })).object.objectId;
  }
}
