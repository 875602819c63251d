import { join, normalize } from "node:path";

export const createPageHtml = (body, title = "Test") =>
  `<!doctype html><html><head><meta charset="utf-8"><title>${title}</title></head><body>${body}</body></html>`;

export const createHtmlResponse = (text, init = {}) =>
  new Response(text.startsWith("<!doctype") ? text : createPageHtml(text), {
    ...init,
    headers: { "content-type": "text/html; charset=utf-8", ...init.headers },
  });

/** A loopback site. A route is a page's body or a handler, `*` matches every other path, and every request is recorded. */
export function startSite(routes = {}, { directory = "", hostname = "127.0.0.1" } = {}) {
  const requests = [];
  const server = Bun.serve({
    hostname,
    port: 0,
    idleTimeout: 0,
    websocket: { message: (_, body) => void requests.push({ method: "SOCKET", path: "/socket", body }) },
    async fetch(request, server) {
      const url = new URL(request.url);
      if (url.pathname === "/favicon.ico") return new Response(null, { status: 204 });
      if (url.pathname === "/socket" && server.upgrade(request)) return undefined;
      const body = await request.text();
      requests.push({ method: request.method, path: url.pathname, search: url.search, body, headers: request.headers });
      const route = routes[url.pathname] ?? routes["*"];
      const result = typeof route === "function" ? await route({ url, body, request }) : route;
      if (result !== undefined) return typeof result === "string" ? createHtmlResponse(result) : result;
      const file = Bun.file(join(directory, normalize(decodeURIComponent(url.pathname)).replace(/\/$/, "/index.html")));
      return directory && (await file.exists())
        ? new Response(file, { headers: { "cache-control": "max-age=600" } })
        : createHtmlResponse("<h1>Not found</h1>", { status: 404 });
    },
  });
  return {
    url: server.url.origin,
    port: server.port,
    /** The same server under another host name, so that its frames run in a separate process. */
    crossSiteUrl: `http://localhost:${server.port}`,
    routes,
    requests,
    getRequests: (path) => requests.filter((request) => request.path === path),
    [Symbol.dispose]: () => void server.stop(true),
  };
}

export const respondAfter = (delayMs, body) => async () => {
  await Bun.sleep(delayMs);
  return new Response(body);
};

export const respondNever = () => new Promise(() => {});

/** Polls `condition` until it is truthy. The default timeout allows for a loaded machine. */
export async function waitUntil(condition, timeoutMs = 30_000) {
  const deadline = performance.now() + timeoutMs;
  while (!(await condition())) {
    if (performance.now() > deadline)
      throw new Error(`waitUntil timed out: timeoutMs=${timeoutMs}, condition=${condition}`);
    await Bun.sleep(20);
  }
}

/** Returns the URL of a closed loopback port. */
export function getUnusedUrl() {
  using site = startSite();
  return site.url;
}

export const PYTHON_DOCS = "/usr/share/doc/python3.11/html";
export const startPythonDocs = () => startSite({}, { directory: PYTHON_DOCS });
