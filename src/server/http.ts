import { WebStandardStreamableHTTPServerTransport as Transport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { PluginHost, WebHandler } from "../runtime/index.ts";
import { Failure, isLoopback, isRecord, parseJson } from "../util/index.ts";
import { requireSameSite, requireToken, respondWithRpcError } from "./access.ts";
import { loadAuthToken } from "./auth-token.ts";
import { createServer } from "./mcp.ts";

const MAX_BODY_BYTES = 4 * 1024 * 1024;
const MAX_CLIENTS = 500;

export interface HttpSettings {
  host: string;
  port: number;
  auth_token?: string;
  max_concurrency: number;
  allowed_hosts: string[];
}

interface Client {
  transport: Transport;
  /** For each running call, the abort signal of its HTTP request. */
  calls: Map<unknown, AbortSignal>;
}

/** A client that keeps its session id can cancel by notification. Any client can cancel by closing its connection. */
function createMcpHandler(host: PluginHost, version: string, maxCalls: number) {
  // In order of last use. Not an LRU cache, because a client with a running call must never be evicted.
  const clients = new Map<string, Client>();
  let runningCount = 0;

  async function createClient(isStateful: boolean): Promise<Client> {
    const calls: Client["calls"] = new Map();
    const transport: Transport = new Transport({
      sessionIdGenerator: isStateful ? () => crypto.randomUUID() : undefined,
      onsessioninitialized: (id) => void clients.set(id, { transport, calls }),
      onsessionclosed: (id) => void clients.delete(id),
    });
    const server = createServer(host, version, (id, cancelled, run) => {
      runningCount++;
      return run(calls.get(id)).finally(() => {
        runningCount--;
        calls.delete(id);
        // A cancelled call gets no response, so nothing else would end its stream.
        if (cancelled.aborted) transport.closeSSEStream(id);
      });
    });
    await server.connect(transport);
    for (const [id, leastRecent] of clients) {
      if (clients.size < MAX_CLIENTS) break;
      if (leastRecent.calls.size === 0 && clients.delete(id)) void leastRecent.transport.close();
    }
    return { transport, calls };
  }

  return async (context: Context): Promise<Response> => {
    const { raw, method } = context.req;
    const id = context.req.header("mcp-session-id");
    if (method !== "POST" && !id) return respondWithRpcError(context, 405, "Send MCP messages by POST.");
    const parsedBody = method === "POST" ? parseJson(await context.req.text()) : undefined;
    if (method === "POST" && parsedBody === undefined)
      return respondWithRpcError(context, 400, "The body is not JSON.");
    const messages = [parsedBody].flat().filter(isRecord);
    const client = id
      ? clients.get(id)
      : await createClient(messages.some((message) => message.method === "initialize"));
    if (!client) return respondWithRpcError(context, 404, "That MCP session has ended. Initialize a new one.");
    if (id && clients.delete(id)) clients.set(id, client);
    const calls = messages.filter((message) => message.method === "tools/call");
    if (calls.length > 0 && runningCount + calls.length > maxCalls) {
      context.header("Retry-After", "1");
      return respondWithRpcError(
        context,
        429,
        `${maxCalls} calls may run at once. Try again, or raise JEV_BROWSER_MAX_CONCURRENCY.`,
      );
    }
    for (const call of calls) client.calls.set(call.id, raw.signal);
    return client.transport.handleRequest(raw, { parsedBody });
  };
}

function createPluginHandler({ webHandlerLoaders }: PluginHost) {
  let handlers: Promise<WebHandler[]> | undefined;
  return async (context: Context): Promise<Response> => {
    handlers ??= Promise.all(webHandlerLoaders.map((load) => load()));
    for (const handle of await handlers) {
      const response = await handle(context.req.raw);
      if (response.status !== 404) return response;
    }
    return context.notFound();
  };
}

/** A token that the operator configured is never printed. */
function formatStartupMessage(host: PluginHost, version: string, url: URL, generatedToken?: string): string {
  const endpointLine = `jev-bridge ${version} serves MCP at ${new URL("/mcp", url)}`;
  if (!generatedToken) return endpointLine;
  const consoleLine = host.webHandlerLoaders.length > 0 ? `\nConsole: http://jev:${generatedToken}@${url.host}/` : "";
  return `${endpointLine} with the header Authorization: Bearer ${generatedToken}${consoleLine}`;
}

/** Starts serving, and returns the start-up message. */
export function serveHttp(host: PluginHost, version: string, settings: HttpSettings): string {
  const { host: hostname, port, auth_token: configuredToken } = settings;
  if (!configuredToken && !isLoopback(hostname)) {
    throw new Failure("invalid_settings", `Serving on ${hostname} would let other machines drive your browsers.`, {
      hint: "Set JEV_BROWSER_AUTH_TOKEN, or leave HOST at 127.0.0.1.",
    });
  }
  const token = configuredToken ?? loadAuthToken(host.home);
  host.secrets.add(token, true);
  const rejectLargeBody = (context: Context) =>
    respondWithRpcError(context, 413, `A request may have ${MAX_BODY_BYTES} bytes at most.`);
  const app = new Hono()
    .use(requireSameSite(hostname, settings.allowed_hosts))
    .get("/health", (context) => context.json({ ok: true, status: "ok", version }))
    .use(requireToken(token), bodyLimit({ maxSize: MAX_BODY_BYTES, onError: rejectLargeBody }))
    .all("/mcp", createMcpHandler(host, version, settings.max_concurrency))
    .all("*", createPluginHandler(host));
  try {
    // By default Bun drops a connection that is silent for 10 s, and a task can be.
    const { url } = Bun.serve({ hostname, port, idleTimeout: 0, fetch: app.fetch });
    host.controlPlanes.add("the bridge's own HTTP port", url.href);
    return formatStartupMessage(host, version, url, configuredToken ? undefined : token);
  } catch (cause) {
    throw new Failure("invalid_settings", `Cannot listen on ${hostname}:${port}: ${Failure.from(cause).cause}`, {
      hint: "Choose another PORT or HOST.",
      cause,
    });
  }
}
