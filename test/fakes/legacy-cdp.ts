/** Methods and events that Chromium 127 lacks. */
const NEWER_METHODS = new Set(["Network.emulateNetworkConditionsByRule", "Network.overrideNetworkState"]);
const NEWER_EVENTS = new Set(["Page.frameStartedNavigating"]);
const METHOD_NOT_FOUND = -32601;

/** A proxy for the debugging port at `browserUrl` that speaks the protocol of an older Chromium. */
export function startLegacyCdpProxy(browserUrl, majorVersion = 127) {
  const browserHost = new URL(browserUrl).host;
  const rejectedMethods = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request, server) {
      const { pathname, search, host } = new URL(request.url);
      if (!request.headers.has("upgrade")) {
        const response = await fetch(browserUrl + pathname + search, { method: request.method });
        return new Response((await response.text()).replaceAll(browserHost, host), { status: response.status });
      }
      const upstream = new WebSocket(`ws://${browserHost}${pathname}`);
      await new Promise((resolve, reject) => Object.assign(upstream, { onopen: resolve, onerror: reject }));
      server.upgrade(request, { data: upstream });
    },
    websocket: {
      open(client) {
        client.data.onmessage = ({ data }) =>
          NEWER_EVENTS.has(JSON.parse(data).method) ||
          client.send(data.replace(/(?<="product":"\w+\/)\d+/, majorVersion));
        client.data.onclose = () => client.close();
      },
      message(client, text) {
        const { id, method, sessionId } = JSON.parse(text);
        if (!NEWER_METHODS.has(method)) return client.data.send(text);
        rejectedMethods.push(method);
        const error = { code: METHOD_NOT_FOUND, message: `'${method}' wasn't found` };
        client.send(JSON.stringify({ id, sessionId, error }));
      },
      close: (client) => client.data.close(),
    },
  });
  return { url: server.url.origin, rejectedMethods, [Symbol.dispose]: () => void server.stop(true) };
}
