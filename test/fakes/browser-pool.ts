import { once } from "node:events";
import { connect, createServer } from "node:net";
import { startChromium } from "../support/chromium.ts";
import { waitUntil } from "../support/site.ts";

/** No real browser launches faster, and the bridge takes a faster start for an already open profile. */
const MIN_LAUNCH_MS = 100;

/**
 * Launches "browsers" that reuse Chromium processes. Each has a process to itself, one new tab and a new debugging
 * port, which closes when it stops.
 */
export function createBrowserPool() {
  const processes = [];
  const idleProcesses = [];
  const usage = { current: 0, peak: 0 };

  async function takeProcess(startUrl) {
    const idleProcess = idleProcesses.pop();
    if (!idleProcess) return processes[processes.push(startChromium(startUrl)) - 1];
    const oldTabs = await idleProcess.tabs();
    await idleProcess.openTab(startUrl);
    await Promise.all(oldTabs.map(idleProcess.closeTab));
    await waitUntil(async () => (await idleProcess.tabs()).length === 1, 20_000);
    return idleProcess;
  }

  async function launch(startUrl = "about:blank") {
    usage.peak = Math.max(usage.peak, ++usage.current);
    const [chromium] = await Promise.all([takeProcess(startUrl), Bun.sleep(MIN_LAUNCH_MS)]);
    const sockets = new Set();
    const server = createServer({ noDelay: true }, (client) => {
      const upstream = connect({ port: Number(new URL(chromium.url).port), host: "127.0.0.1", noDelay: true });
      for (const [socket, peer] of [
        [client, upstream],
        [upstream, client],
      ]) {
        sockets.add(socket);
        socket.on("error", () => {}).on("close", () => peer.destroy());
        socket.pipe(peer);
      }
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    let isRunning = true;
    async function stop() {
      if (!isRunning) return;
      isRunning = false;
      usage.current--;
      server.close();
      for (const socket of sockets) socket.destroy();
      idleProcesses.push(chromium);
    }
    return { ...chromium, address: `127.0.0.1:${server.address().port}`, running: () => isRunning, stop };
  }

  return {
    launch,
    /** The number of browsers that are open at once. */
    usage,
    [Symbol.asyncDispose]: () => Promise.all(processes.map(async (chromium) => (await chromium).stop())),
  };
}
