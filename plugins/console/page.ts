import { html, raw } from "hono/html";
import { TIMEOUTS } from "../../src/util/index.ts";
import { buildClientAsset } from "./bundle.macro.ts" with { type: "macro" };

const SCRIPT = buildClientAsset("main.tsx");
const STYLESHEET = buildClientAsset("style.css");

/** The same document for every route. It has no task data: the client fetches that as JSON. */
export const renderPage = (nonce: string) => html`<!doctype html>
<html lang="en" data-timeouts="${JSON.stringify(TIMEOUTS)}">
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>jev-bridge</title>
<link rel="icon" href="data:,">
<style nonce="${nonce}">${raw(STYLESHEET)}</style>
<body><noscript>The console needs JavaScript.</noscript><script type="module" nonce="${nonce}">${raw(SCRIPT)}</script></body>
</html>`;
