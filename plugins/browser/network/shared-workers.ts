import { ignoreError } from "../../../src/util/index.ts";
import type { Channel } from "../cdp/connection.ts";
import type { RequestInterceptor } from "./request-interceptor.ts";

/** An attached tab, which can check the requests of its origin. */
export interface RequestTarget {
  readonly url: string;
  readonly interceptor: RequestInterceptor;
}

async function resumeTarget(root: Channel, targetId: string): Promise<void> {
  const channel = await root.attach(targetId);
  await channel.sendIgnoringErrors("Runtime.runIfWaitingForDebugger");
  await root.detach(channel);
}

/** The origin of each open socket of a shared worker, by worker. No reload discards such a socket's frames. */
export type SharedWorkerSockets = Map<Channel, { origin: string | undefined; requestIds: Set<string> }>;

export const hasSharedWorkerSocket = (sockets: SharedWorkerSockets, pageUrl: string): boolean =>
  sockets.values().some(({ origin, requestIds }) => requestIds.size > 0 && origin === URL.parse(pageUrl)?.origin);

function trackSockets(worker: Channel, origin: string | undefined, sockets: SharedWorkerSockets): void {
  const requestIds = new Set<string>();
  sockets.set(worker, { origin, requestIds });
  worker.onClose = () => sockets.delete(worker);
  // A socket that was open before the bridge attached is reported only by its frames.
  for (const event of [
    "Network.webSocketCreated",
    "Network.webSocketFrameSent",
    "Network.webSocketFrameReceived",
  ] as const)
    worker.on(event, ({ requestId }) => requestIds.add(requestId));
  worker.on("Network.webSocketClosed", ({ requestId }) => requestIds.delete(requestId));
  void worker.sendIgnoringErrors("Network.enable", { maxTotalBufferSize: 0, maxResourceBufferSize: 0 });
}

/** A shared worker belongs to no single tab, so one of the `requestTargets` with its origin checks its requests. */
export function interceptSharedWorkers(
  root: Channel,
  requestTargets: Set<RequestTarget>,
  sockets: SharedWorkerSockets,
): void {
  root.on("Target.attachedToTarget", ({ sessionId, targetInfo: { type, url } }) => {
    if (type !== "shared_worker") return;
    const worker = root.getChild(sessionId);
    const origin = URL.parse(url)?.origin;
    function findTarget(): RequestTarget | undefined {
      const sameOriginTargets = [...requestTargets].filter((target) => URL.parse(target.url)?.origin === origin);
      return (
        sameOriginTargets.find(({ interceptor }) => interceptor.isAttributing) ??
        sameOriginTargets.find(({ interceptor }) => interceptor.traffic.document.isDirty) ??
        sameOriginTargets[0]
      );
    }
    worker.on("Fetch.requestPaused", (request) => {
      const target = findTarget();
      return target
        ? target.interceptor.handlePausedRequest(worker, request)
        : worker.sendIgnoringErrors("Fetch.continueRequest", { requestId: request.requestId });
    });
    trackSockets(worker, origin, sockets);
    // The browser accepts socket rules for a shared worker, but does not apply them.
    worker.on("Network.webSocketCreated", async ({ url: socketUrl }) => {
      const isControlPlane = await findTarget()?.interceptor.checkUnblockedSocket(socketUrl);
      if (isControlPlane) void worker.sendIgnoringErrors("Runtime.evaluate", { expression: "close()" });
    });
    void worker.sendIgnoringErrors("Fetch.enable", {});
    void worker.sendIgnoringErrors("Runtime.runIfWaitingForDebugger");
  });
  // With auto-attach enabled, a window opened by script starts paused, even if the filter excludes it.
  root.on("Target.targetCreated", ({ targetInfo: { targetId, canAccessOpener } }) => {
    if (canAccessOpener) resumeTarget(root, targetId).catch(ignoreError("resume popup"));
  });
  void root.sendIgnoringErrors("Target.setAutoAttach", {
    autoAttach: true,
    waitForDebuggerOnStart: true,
    flatten: true,
    filter: [{ type: "shared_worker" }],
  });
}
