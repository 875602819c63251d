import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { getPort } from "../../src/runtime/index.ts";
import {
  type CallContext,
  ignoreError,
  logDuration,
  logIgnoredError,
  raceAbort,
  TIMEOUTS,
  throwIfAborted,
} from "../../src/util/index.ts";
import type { ProxyAddress } from "../gemlogin/index.ts";

export const CONNECTION_REFUSED = "refused the connection";

async function probeHttpProxy(
  socket: Socket,
  { user, password }: ProxyAddress,
  targetUrl: URL,
): Promise<string | undefined> {
  const authorizationHeader = user
    ? `Proxy-Authorization: Basic ${Buffer.from(`${user}:${password}`).toString("base64")}\r\n`
    : "";
  // Many proxies allow CONNECT only to port 443.
  const requestLine =
    targetUrl.protocol === "https:"
      ? `CONNECT ${targetUrl.hostname}:${getPort(targetUrl)}`
      : `HEAD ${targetUrl.origin}/`;
  socket.write(`${requestLine} HTTP/1.1\r\nHost: ${targetUrl.host}\r\n${authorizationHeader}Connection: close\r\n\r\n`);
  const [firstChunk] = await Promise.race([once(socket, "data"), once(socket, "close")]);
  return /^HTTP\/\S+ 407/.test(String(firstChunk)) ? "rejected the profile's credentials (HTTP 407)" : undefined;
}

async function probeSocksProxy(
  socket: Socket,
  { host, port, user, password }: ProxyAddress,
  targetUrl: URL,
): Promise<string | undefined> {
  const { SocksClient } = await import("socks");
  try {
    await SocksClient.createConnection({
      command: "connect",
      existing_socket: socket,
      proxy: { type: 5, host, port, userId: user, password },
      destination: { host: targetUrl.hostname.replace(/^\[|\]$/g, ""), port: getPort(targetUrl) },
      timeout: TIMEOUTS.busyMs,
    });
    return undefined;
  } catch (error) {
    if (error instanceof Error && /authentication/i.test(error.message))
      return "rejected the profile's credentials (SOCKS5)";
    throw error;
  }
}

async function sendProbe(socket: Socket, proxy: ProxyAddress, targetUrl: URL): Promise<string | undefined> {
  await once(socket, "connect");
  if (proxy.scheme.startsWith("socks5")) return probeSocksProxy(socket, proxy, targetUrl);
  return proxy.scheme === "http" ? probeHttpProxy(socket, proxy, targetUrl) : undefined;
}

/**
 * Describes an error that is certain to be the proxy's, or returns undefined. An unreachable target, a DNS failure and
 * a timeout also occur when this machine is offline, so they are inconclusive.
 */
export async function probeProxy(proxy: ProxyAddress, targetUrl: URL, call: CallContext): Promise<string | undefined> {
  const { scheme, host, port } = proxy;
  const socket = connect(port, host).on("error", ignoreError("proxy socket", call));
  const signal = AbortSignal.any([call.signal, AbortSignal.timeout(TIMEOUTS.busyMs)]);
  try {
    const probe = raceAbort(sendProbe(socket, proxy, targetUrl), { ...call, signal });
    return await logDuration("proxy.probe", { scheme, host, port }, probe, call);
  } catch (error) {
    throwIfAborted(call);
    if (error instanceof Error && "code" in error && error.code === "ECONNREFUSED") return CONNECTION_REFUSED;
    return logIgnoredError("probe proxy", error, call);
  } finally {
    socket.destroy();
  }
}
