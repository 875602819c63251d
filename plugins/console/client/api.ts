import { TIMEOUTS } from "./timeouts.ts";

export type Parameters = Record<string, string | number | undefined>;

export class ApiError extends Error {
  constructor(
    readonly kind: "unreachable" | "unauthorized" | "rejected",
    message: string,
  ) {
    super(message);
  }

  static from(error: unknown): ApiError {
    if (error instanceof ApiError) return error;
    const isTimeout = error instanceof DOMException && error.name === "TimeoutError";
    return new ApiError(
      "unreachable",
      isTimeout ? "The bridge did not respond in time." : "The bridge is unreachable.",
    );
  }
}

export function formatQuery(parameters: Parameters): string {
  const query = new URLSearchParams();
  for (const [name, value = ""] of Object.entries(parameters)) if (value !== "") query.set(name, String(value));
  return query.size > 0 ? `?${query}` : "";
}

async function readError(response: Response): Promise<ApiError> {
  if (response.status === 401) return new ApiError("unauthorized", "The token is wrong: the bridge now has another.");
  // The console's routes send `error` as text, the access checks as a JSON-RPC error, and a gateway sends no JSON.
  const body: { error?: string | { message: string }; hint?: string } = await response.json().catch(() => ({}));
  const message = typeof body.error === "object" ? body.error.message : body.error;
  if (!message) return new ApiError("unreachable", `The bridge is unreachable (HTTP ${response.status}).`);
  return new ApiError("rejected", `${message} ${body.hint ?? ""}`.trim());
}

async function sendRequest(path: string, init: RequestInit & { headers: Record<string, string> }): Promise<Response> {
  // Relative to the page, for a gateway's path prefix. `fetch` rejects a base URL that contains credentials.
  const url = new URL(`console/${path}`, location.origin + location.pathname);
  const response = await fetch(url, { ...init, headers: { ...init.headers, "x-requested-with": "fetch" } });
  if (response.ok || response.status === 304) return response;
  throw await readError(response);
}

/** The status is 304 if the resource still has `etag`. */
export const getResource = (path: string, etag: string | null, signal: AbortSignal) =>
  sendRequest(path, {
    headers: etag ? { "if-none-match": etag } : {},
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUTS.requestMs)]),
  });

export const postAction = (path: string, body: object = {}) =>
  sendRequest(path, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUTS.toolCallMs + TIMEOUTS.busyMs),
  });

/** Returns the bridge's description of what the action did. */
export async function runAction(path: string, body?: object): Promise<string> {
  const { message }: { message: string } = await (await postAction(path, body)).json();
  return message;
}
