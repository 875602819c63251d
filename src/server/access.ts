import { hash, timingSafeEqual } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { isLoopback } from "../util/index.ts";

export const respondWithRpcError = (context: Context, status: ContentfulStatusCode, message: string): Response =>
  context.json({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }, status);

const hashToken = (text: string) => hash("sha256", text, "buffer");

/** Rejects cross-origin requests and DNS rebinding. */
export function requireSameSite(boundHostname: string, allowedHosts: string[]): MiddlewareHandler {
  // Off loopback the machine's hostnames are unknown, and the token provides the protection.
  const allowsAnyHost = !isLoopback(boundHostname) && allowedHosts.length === 0;
  const isAllowedHost = (hostname = "") => isLoopback(hostname) || allowedHosts.includes(hostname);
  return async (context, next) => {
    const host = URL.parse(`http://${context.req.header("host")}`);
    if (!allowsAnyHost && !isAllowedHost(host?.hostname)) {
      return respondWithRpcError(
        context,
        403,
        "The Host header names another site. If it is yours, add it to allowed_hosts.",
      );
    }
    const origin = context.req.header("origin");
    const originUrl = URL.parse(origin ?? "");
    if (
      origin !== undefined &&
      !(originUrl && (originUrl.host === host?.host || allowedHosts.includes(originUrl.hostname)))
    ) {
      return respondWithRpcError(context, 403, "The Origin header names another site.");
    }
    return next();
  };
}

/** A browser cannot send a Bearer token when it opens a page, so for pages the token is taken as a password too. */
export function requireToken(token: string): MiddlewareHandler {
  return async (context, next) => {
    const isWebPage = context.req.path !== "/mcp";
    const [, scheme = "", credentials = ""] =
      /^(bearer|basic) +(.+)$/i.exec(context.req.header("authorization") ?? "") ?? [];
    const password = isWebPage
      ? Buffer.from(credentials, "base64")
          .toString()
          .replace(/^[^:]*:/, "")
      : "";
    const receivedToken = scheme.toLowerCase() === "basic" ? password : credentials;
    if (timingSafeEqual(hashToken(receivedToken), hashToken(token))) return next();
    // A Basic challenge would suspend a script's request behind the browser's password dialog.
    const canPrompt = isWebPage && !context.req.header("x-requested-with");
    context.header("WWW-Authenticate", canPrompt ? 'Basic realm="jev-bridge", charset="UTF-8"' : "Bearer");
    return respondWithRpcError(
      context,
      401,
      `${credentials ? "The token is wrong. " : ""}Send the bridge's token as ${isWebPage ? "the password, or " : ""}a Bearer token. It is JEV_BROWSER_AUTH_TOKEN if set, else the file http-token in the home directory.`,
    );
  };
}
