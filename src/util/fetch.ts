import { type LogContext, logDuration } from "./log.ts";

export const isLoopback = (hostname: string): boolean => /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/i.test(hostname);

/** `fetch` that keeps loopback traffic away from proxy variables, and tries both IP families for `localhost`. */
async function fetchWithoutLoopbackProxy(url: URL, init: RequestInit): Promise<Response> {
  if (!isLoopback(url.hostname)) return fetch(url, init);
  const direct: RequestInit = Object.assign({ proxy: false }, init);
  if (url.hostname !== "localhost" || url.protocol === "https:") return fetch(url, direct);
  const via = (hostname: string) => fetch(Object.assign(new URL(url), { hostname }), direct);
  return via("127.0.0.1").catch((error) => {
    // Only a refused connection shows that the request was not received.
    if (/ConnectionRefused|ECONNREFUSED/.test(`${error.code} ${error.cause?.code}`)) return via("[::1]");
    throw error;
  });
}

/** The `fetch` for every outside service. The log entry omits the query string, headers and body. */
export function fetchDirect(input: string | URL, init: RequestInit, context?: LogContext): Promise<Response> {
  const url = new URL(input);
  const fields = { method: init.method ?? "GET", url: url.origin + url.pathname };
  return logDuration("http.request", fields, fetchWithoutLoopbackProxy(url, init), context);
}

/** True if `url` has the host and port of one of `otherUrls`. */
export function isOnAnyHost(url: string | undefined, otherUrls: (string | undefined)[]): boolean {
  const host = URL.parse(url ?? "")?.host;
  return host !== undefined && otherUrls.some((otherUrl) => URL.parse(otherUrl ?? "")?.host === host);
}
