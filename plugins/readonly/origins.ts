import * as v from "valibot";
import type { Refusal } from "../../src/core/index.ts";
import { getPort } from "../../src/runtime/index.ts";

const ORIGIN_SYNTAX = /^(?:(https?):\/\/)?(\*\.)?([^\s/*?#@]+?)(?::(\d+|\*))?\/?$/i;

/** `https://shop.example`, `shop.example` for either scheme and any port, or `*.example` with its subdomains. */
export const OriginPattern = v.pipe(
  v.string(),
  v.trim(),
  v.check(
    (pattern) => URL.canParse(`http://${ORIGIN_SYNTAX.exec(pattern)?.[3] ?? ""}`),
    'must be an origin such as "https://example.com" or "*.example.com"',
  ),
);

export function matchesOrigin(pattern: string, url: URL): boolean {
  const [, scheme, wildcard, patternHost, port] = ORIGIN_SYNTAX.exec(pattern) ?? [];
  const expectedHostname = new URL(`http://${patternHost}`).hostname;
  const hostname = url.hostname.replace(/\.$/, "");
  const expectedPort = port ?? (scheme && (scheme.toLowerCase() === "https" ? "443" : "80"));
  return (
    (hostname === expectedHostname || (wildcard !== undefined && hostname.endsWith(`.${expectedHostname}`))) &&
    (!scheme || url.protocol === `${scheme.toLowerCase()}:`) &&
    (!expectedPort || expectedPort === "*" || Number(expectedPort) === getPort(url))
  );
}

/** The URLPattern of the WebSockets that an origin pattern covers. */
export function toSocketPattern(pattern: string): string {
  const [, scheme, wildcard, patternHost, port] = ORIGIN_SYNTAX.exec(pattern) ?? [];
  const protocol = scheme ? scheme.toLowerCase().replace("http", "ws") : "ws{s}?";
  const hostname = new URL(`http://${patternHost}`).hostname.replaceAll(":", "\\:");
  const portPattern = port ?? (scheme ? "" : "*");
  return `${protocol}://${wildcard ? "{*.}?" : ""}${hostname}${portPattern && `:${portPattern}`}/*`;
}

export function checkOrigin(url: URL, allowOrigins: string[], blockOrigins: string[]): Refusal | undefined {
  const isListedIn = (patterns: string[]) => patterns.some((pattern) => matchesOrigin(pattern, url));
  const isBlocked = isListedIn(blockOrigins);
  if (!isBlocked && (allowOrigins.length === 0 || isListedIn(allowOrigins))) return undefined;
  const violation = isBlocked ? "is in block_origins" : "is not in allow_origins";
  return {
    kind: "origin",
    reason: `A request to ${url.origin} was refused, because that origin ${violation}.`,
    hint: "Only the operator can change allow_origins and block_origins, in jev-bridge.toml.",
  };
}
