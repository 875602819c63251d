import type { Protocol } from "devtools-protocol";
import { logIgnoredError, TIMEOUTS } from "../../src/util/index.ts";
import { ProtocolError } from "./cdp/connection.ts";
import type { Frame } from "./frame.ts";

const CLICK_EVENTS = new Set(["click", "mousedown", "mouseup", "pointerdown", "pointerup"]);
const KEY_EVENTS = new Set(["keydown", "keypress", "keyup", "beforeinput"]);
/** Each node costs one command. The remainder is left to the next probe. */
const MAX_LISTENER_NODES = 300;

let probeCount = 0;

type Listener = Protocol.DOMDebugger.EventListener;

interface SerializedNode {
  value?: { backendNodeId?: number; attributes?: { onclick?: string }; shadowRoot?: SerializedNode | null };
}

async function serializeCandidates(frame: Frame, objectGroup: string): Promise<SerializedNode[]> {
  const additionalParameters = { maxNodeDepth: 0, includeShadowTree: "all" };
  const serializationOptions = { serialization: "deep", maxDepth: 2, additionalParameters } as const;
  const options = { serializationOptions, objectGroup };
  const { deepSerializedValue } = await frame.invokeWithNodes("takeProbeCandidates", [], options);
  return deepSerializedValue?.value ?? [];
}

async function getListeners(frame: Frame, pendingId: Promise<string | undefined> | undefined, depth: number) {
  const objectId = await pendingId;
  if (!objectId) return [];
  return (await frame.channel.send("DOMDebugger.getEventListeners", { objectId, depth, pierce: true })).listeners;
}

/** `rootListeners` are the entries of `listeners` that are on the document or the window. */
async function listEventListeners(frame: Frame): Promise<{ listeners: Listener[]; rootListeners: Listener[] }> {
  const { mainWorldDocumentId, mainWorldWindowId } = frame.ensureWorld();
  const [treeListeners, documentListeners, windowListeners] = await Promise.all([
    getListeners(frame, mainWorldDocumentId, -1),
    getListeners(frame, mainWorldDocumentId, 1),
    getListeners(frame, mainWorldWindowId, 1),
  ]);
  return {
    listeners: [...treeListeners, ...windowListeners],
    rootListeners: [...documentListeners, ...windowListeners],
  };
}

/** Most sites handle their shortcuts in a `keydown` listener at the root, which ignores typing in a field. */
const hasKeyListeners = (listeners: Listener[], rootListeners: Listener[]) =>
  listeners.filter(({ type }) => KEY_EVENTS.has(type)).length >
  rootListeners.filter(({ type }) => type === "keydown").length;

/** Returns the ids of unreported nodes with click listeners, and adds them to `reportedNodeIds`. */
function takeListenerNodeIds(listeners: Listener[], reportedNodeIds: Set<number>): number[] {
  const unreported = listeners.filter(
    ({ type, backendNodeId = 0 }) => backendNodeId && CLICK_EVENTS.has(type) && !reportedNodeIds.has(backendNodeId),
  );
  // Rare handlers come first: one that is shared by hundreds of rows must not displace that of a custom button.
  const byHandler = Map.groupBy(unreported, (each) => `${each.scriptId}:${each.lineNumber}:${each.columnNumber}`);
  const sorted = [...byHandler.values()].sort((a, b) => a.length - b.length).flat();
  const nodeIds = [...new Set(sorted.map(({ backendNodeId = 0 }) => backendNodeId))].slice(0, MAX_LISTENER_NODES);
  for (const nodeId of nodeIds) reportedNodeIds.add(nodeId);
  return nodeIds;
}

/** Finds closed shadow roots and click listeners, and passes them to the injected script. Returns whether any were new. */
export async function probeDocument(frame: Frame): Promise<boolean> {
  const world = frame.ensureWorld();
  const { reportedNodeIds, contextId } = world;
  const objectGroup = `probe ${++probeCount}`;
  world.isProbed = true;
  try {
    const [candidates, { listeners, rootListeners }] = await Promise.all([
      serializeCandidates(frame, objectGroup),
      listEventListeners(frame),
    ]);
    world.hasKeyListeners = hasKeyListeners(listeners, rootListeners);
    if (rootListeners.some(({ type }) => CLICK_EVENTS.has(type)))
      void frame.invokeIgnoringErrors("registerRootClickListener");
    for (const { value } of candidates)
      if (value?.attributes?.onclick !== undefined) reportedNodeIds.add(value.backendNodeId ?? 0);
    const shadowRootIds = candidates.flatMap(({ value }) => value?.shadowRoot?.value?.backendNodeId ?? []);
    const nodeIds = [...shadowRootIds, ...takeListenerNodeIds(listeners, reportedNodeIds)];
    if (nodeIds.length === 0) return false;
    const executionContextId = await contextId;
    const results = await Promise.allSettled(
      nodeIds.map((backendNodeId) =>
        frame.channel.send("DOM.resolveNode", { backendNodeId, executionContextId, objectGroup }),
      ),
    );
    const nodeArguments = results
      .flatMap((result) => (result.status === "fulfilled" && result.value.object.objectId) || [])
      .map((objectId) => ({ objectId }));
    return (await frame.invokeWithNodes("registerProbeResults", nodeArguments)).value === true;
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    // The document was replaced. The next observation probes the new one.
    logIgnoredError("probe document", error, frame.channel.logContext);
    return false;
  } finally {
    // The renderer executes commands in order, so the observation that follows is sent first.
    const releaseObjects = () => frame.channel.sendIgnoringErrors("Runtime.releaseObjectGroup", { objectGroup });
    setTimeout(releaseObjects, TIMEOUTS.frameMs).unref();
  }
}
