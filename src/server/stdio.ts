import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import type { PluginHost } from "../runtime/index.ts";
import { ignoreError, isProcessAlive, log, TIMEOUTS } from "../util/index.ts";
import { createServer } from "./mcp.ts";
import { createLineLimiter } from "./request-limit.ts";

const MAX_REQUEST_BYTES = 10 * 1024 * 1024;

/** Serves until the MCP host disconnects or exits. */
export async function serveStdio(host: PluginHost, version: string): Promise<void> {
  const disconnected = Promise.withResolvers<void>();
  const server = createServer(host, version);
  server.onerror = (error) => log.warn("mcp.error", { error });
  server.onclose = disconnected.resolve;
  process.stdin.on("end", disconnected.resolve).on("close", disconnected.resolve);
  process.stdout.on("error", () => disconnected.resolve());
  // Another process may hold stdin open after the MCP host has exited.
  const parentPid = process.ppid;
  setInterval(
    () => (process.ppid !== parentPid || !isProcessAlive(parentPid)) && disconnected.resolve(),
    TIMEOUTS.recheckMs,
  ).unref();
  // The SDK's transport closes when a message exceeds its buffer.
  const lines = createLineLimiter(MAX_REQUEST_BYTES, (id, byteCount) => {
    const message = `The request has ${byteCount} bytes, and the limit is ${MAX_REQUEST_BYTES}. Nothing was done.`;
    log.warn("mcp.error", { error: message });
    transport
      .send({ jsonrpc: "2.0", id, error: { code: ErrorCode.InvalidRequest, message } })
      .catch(ignoreError("reject request"));
  });
  const transport = new StdioServerTransport(lines, process.stdout, { maxBufferSize: MAX_REQUEST_BYTES });
  await server.connect(transport);
  process.stdin.on("error", server.onerror).pipe(lines);
  return disconnected.promise;
}
