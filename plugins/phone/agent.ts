import type { ControlPlanes } from "../../src/runtime/index.ts";
import {
  type CallContext,
  fetchDirect,
  hasFailureCode,
  isRecord,
  logIgnoredError,
  parseJson,
  throwIfAborted,
} from "../../src/util/index.ts";
import type { AdbClient } from "./adb.ts";

const ATX_AGENT_PORT = 7912;
const UIAUTOMATOR2_PORT = 9008;
/** atx-agent can restart its UI Automator service before it responds. */
const ATX_SERVICE_RESTART_MS = 42_000;

export type AgentRoute = "atx-agent" | "uiautomator2";
/** atx-agent also exposes a shell and an installer, so only these paths may be requested. */
type AtxPath = "/version" | "/dump/hierarchy" | "/screenshot/0" | "/jsonrpc/0";

/** A client for the automation service that another program runs on the phone. It never starts or stops the service. */
export class AgentClient {
  constructor(
    private readonly adb: AdbClient,
    private readonly serial: string,
    private readonly controlPlanes: ControlPlanes,
  ) {}

  /** Returns the response body, or undefined if atx-agent is unavailable or the request fails. */
  async requestAtx(path: AtxPath, call: CallContext, body?: string): Promise<Buffer | undefined> {
    const port = await this.adb.findForwardedPort(this.serial, ATX_AGENT_PORT, call);
    if (!port) return undefined;
    const url = new URL(`http://127.0.0.1:${port}${path}`);
    this.controlPlanes.addTransient("a phone's agent", url);
    const init = {
      method: body ? "POST" : "GET",
      body,
      headers: { "content-type": "application/json", connection: "close" },
      signal: AbortSignal.any([call.signal, AbortSignal.timeout(ATX_SERVICE_RESTART_MS)]),
    };
    try {
      const response = await fetchDirect(url, init, call);
      return response.ok ? Buffer.from(await response.arrayBuffer()) : undefined;
    } catch (error) {
      throwIfAborted(call);
      return logIgnoredError("request atx-agent", error, call);
    }
  }

  /** Returns the JSON-RPC result, or undefined if the service is unavailable or the method fails. */
  async callMethod(route: AgentRoute, method: string, params: unknown[], call: CallContext): Promise<unknown> {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const responseBody =
      route === "atx-agent"
        ? await this.requestAtx("/jsonrpc/0", call, body)
        : await this.requestUiautomator2(body, call);
    const response = parseJson(String(responseBody));
    return isRecord(response) ? response.result : undefined;
  }

  /** Uses an ADB stream, which needs no port forward, and HTTP/1.0, which rules out chunked encoding. */
  private async requestUiautomator2(body: string, call: CallContext): Promise<string | undefined> {
    const request = `POST /jsonrpc/0 HTTP/1.0\r\nHost: localhost\r\nContent-Type: application/json; charset=utf-8\r\nContent-Length: ${Buffer.byteLength(body)}\r\nConnection: close\r\n\r\n${body}`;
    try {
      const response = String(
        await this.adb.readStream(
          this.serial,
          `tcp:${UIAUTOMATOR2_PORT}`,
          (device) => device.openTcp(UIAUTOMATOR2_PORT),
          call,
          request,
        ),
      );
      return response.slice(response.indexOf("\r\n\r\n") + 4);
    } catch (error) {
      if (!hasFailureCode(error, "unreachable")) throw error;
      return logIgnoredError("request uiautomator2", error, call);
    }
  }
}
