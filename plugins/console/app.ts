import { Hono } from "hono";
import { NONCE, secureHeaders } from "hono/secure-headers";
import { createApi } from "./api.ts";
import { renderPage } from "./page.ts";
import type { Services } from "./services.ts";

const CONTENT_SECURITY_POLICY = {
  defaultSrc: ["'none'"],
  scriptSrc: [NONCE],
  styleSrc: [NONCE],
  connectSrc: ["'self'"],
  imgSrc: ["data:"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
  requireTrustedTypesFor: ["'script'"],
};

export const createConsoleApp = (services: Services) =>
  new Hono()
    // With the default policy, no-referrer, browsers send same-origin POSTs with the origin "null".
    .use(
      secureHeaders({ contentSecurityPolicy: CONTENT_SECURITY_POLICY, referrerPolicy: "same-origin" }),
      (context, next) => {
        context.header("Cache-Control", "no-store");
        return next();
      },
    )
    .get("/", (context) => context.html(renderPage(context.get("secureHeadersNonce") ?? "")))
    .route("/console", createApi(services));
