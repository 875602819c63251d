import { lookup } from "node:dns/promises";
import { hostname as getMachineName, networkInterfaces } from "node:os";
import ipaddr from "ipaddr.js";
import type { Refusal } from "../../src/core/index.ts";
import { type ControlPlane, getPort } from "../../src/runtime/index.ts";
import {
  BACKGROUND_CALL,
  finishesWithin,
  ignoreError,
  type LogContext,
  logDuration,
  TIMEOUTS,
} from "../../src/util/index.ts";

const DEBUGGING_PORT_LABEL = "a browser's debugging port";

/** Protected even when their plugins are disabled, because the services may still be running. */
const DEFAULT_CONTROL_PLANES: ControlPlane[] = [
  { port: 1010, label: "GemLogin's API" },
  { port: 1011, label: "GemLogin's API" },
  { port: 1256, label: "GemPhoneFarm's API" },
  { port: 5037, label: "the ADB server" },
  { port: 7912, label: "a phone's agent" },
  { port: 9008, label: "a phone's agent" },
  { port: 9222, label: DEBUGGING_PORT_LABEL },
].map((plane) => ({ ...plane, hostname: "localhost" }));

/** Identifies the debugging endpoint of a browser that the bridge never attached to, whose port is unknown. */
const DEBUGGING_PATH = /^\/(?:json(?:\/(?:version|list|protocol|new|(?:close|activate)\/\w+))?\/?|devtools\/.*)$/;

const normalizeHostname = (hostname: string) => hostname.replace(/^\[|\]$|\.$/g, "");
const isDefaultWebPort = (port: number) => port === 80 || port === 443;

let lastIpRange: { host: string; range: string | undefined } | undefined;

/** Returns undefined for a domain name. Caches the last result, because most links of a page have the same host. */
function getIpRange(host: string): string | undefined {
  if (lastIpRange?.host !== host)
    lastIpRange = { host, range: ipaddr.isValid(host) ? ipaddr.process(host).range() : undefined };
  return lastIpRange.range;
}

/** Cloud metadata services use these hosts. `hostname` must come from a parsed URL, which normalizes IP notations. */
export function isLinkLocal(hostname: string): boolean {
  const host = normalizeHostname(hostname);
  return getIpRange(host) === "linkLocal" || /^(?:metadata\.google\.internal|fd00:ec2::254)$/.test(host);
}

function isLocalHost(host: string): boolean {
  const range = getIpRange(host);
  if (!range) return /(?:^|\.)localhost$/.test(host) || host.replace(/\.local$/, "") === getMachineName().toLowerCase();
  if (range === "loopback" || range === "unspecified") return true;
  const ipAddress = ipaddr.process(host).toString();
  return Object.values(networkInterfaces()).some((entries) => entries?.some(({ address }) => address === ipAddress));
}

/** Returns undefined if the DNS lookup fails or times out. */
async function resolveIpAddresses(host: string, logContext?: LogContext): Promise<string[] | undefined> {
  if (getIpRange(host) || isLocalHost(host)) return [host];
  const ipAddresses = logDuration("dns.lookup", { host }, lookup(host, { all: true }), logContext).then(
    (records) => records.map(({ address }) => address),
    ignoreError("resolve host", logContext),
  );
  return (await finishesWithin(ipAddresses, TIMEOUTS.graceMs, BACKGROUND_CALL)) ? ipAddresses : undefined;
}

/** Refuses URLs of control planes and link-local hosts. */
export class ControlPlaneFilter {
  constructor(private readonly listRegisteredPlanes: () => ControlPlane[]) {}

  private listPlanes(): ControlPlane[] {
    return [...this.listRegisteredPlanes(), ...DEFAULT_CONTROL_PLANES];
  }

  /** URL patterns of the assets to intercept. They match by port where possible, because a host has many aliases. */
  getAssetPatterns(): string[] {
    const planePatterns = this.listPlanes().map(({ hostname, port }) =>
      isDefaultWebPort(port) ? `*://${hostname}/*` : `*:${port}/*`,
    );
    return [
      ...new Set(planePatterns),
      "*://169.254.*",
      "*://[*",
      "*://metadata.*",
      "*/json/close/*",
      "*/json/activate/*",
      "*/json/new*",
    ];
  }

  getSocketPatterns(): string[] {
    const authorities = this.listPlanes().map(({ hostname, port }) =>
      isDefaultWebPort(port) ? hostname.replaceAll(":", "\\:") : `*:${port}`,
    );
    return [...new Set([...authorities, "169.254.*:*"])].map((authority) => `ws{s}?://${authority}/*`);
  }

  async checkUrl(url: URL, logContext?: LogContext): Promise<Refusal | undefined> {
    const label = isLinkLocal(url.hostname) ? "a link-local address" : await this.findPlaneLabel(url, logContext);
    if (!label) return undefined;
    return {
      kind: "control_plane",
      reason: `A request to ${url.host} was refused, because that is ${label}, which pages may not access.`,
      hint: "Use the bridge's tools for that service. Other local sites can be opened.",
    };
  }

  private async findPlaneLabel(url: URL, logContext?: LogContext): Promise<string | undefined> {
    const host = normalizeHostname(url.hostname);
    const port = getPort(url);
    const planes = this.listPlanes().filter((plane) => plane.port === port);
    const isDebuggingUrl = url.port !== "" && DEBUGGING_PATH.test(url.pathname);
    if (planes.length === 0 && !isDebuggingUrl) return undefined;
    const exactMatch = planes.find(({ hostname }) => normalizeHostname(hostname) === host);
    if (exactMatch) return exactMatch.label;
    // A DNS lookup for each URL on port 80 or 443 would slow page loads and bypass the profile's proxy.
    const ipAddresses = url.port === "" ? [host] : await resolveIpAddresses(host, logContext);
    if (!ipAddresses || ipAddresses.some(isLocalHost)) return planes[0]?.label ?? DEBUGGING_PORT_LABEL;
    return planes.find(({ hostname }) => ipAddresses.includes(normalizeHostname(hostname)))?.label;
  }
}
