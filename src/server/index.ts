export { loadAuthToken } from "./auth-token.ts";
export { serveStdio } from "./stdio.ts";

/** Hono and the HTTP transport are not loaded in stdio mode. */
export const loadHttp = () => import("./http.ts");
