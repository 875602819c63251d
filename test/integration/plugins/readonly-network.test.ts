import { afterAll, expect, test } from "bun:test";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { connectBridge, createSharedFixture } from "../../support/bridge.ts";
import { startSite, waitUntil } from "../../support/site.ts";

/** A blocked speculative load produces no event, so its absence is checked after this delay. */
const PRELOAD_DELAY_MS = 500;

const protectedApi = startSite({ "*": "secret" });
const gemLogin = startFakeGemLogin();
const { bridge } = await createSharedFixture({ env: { ...gemLogin.env, GEMPHONEFARM_BASE: protectedApi.url } });
afterAll(async () => {
  await gemLogin[Symbol.asyncDispose]();
  protectedApi[Symbol.dispose]();
});

const createScriptRoute = (source) => () => new Response(source, { headers: { "content-type": "text/javascript" } });

/** Starts a site with one control for each mechanism that can request `targetUrl`. */
function startLinkingSite(targetUrl) {
  const scriptsByLabel = {
    Script: `location = '${targetUrl}'`,
    Fetch: `fetch('${targetUrl}', {mode: 'no-cors'})`,
    "Fetch redirect": "fetch('/redirect', {mode: 'no-cors'})",
    Image: `new Image().src = '${targetUrl}'`,
    "Image redirect": "new Image().src = '/redirect?image'",
    Frame: `document.body.append(Object.assign(document.createElement('iframe'), {src: '${targetUrl}'}))`,
    Popup: `window.open('${targetUrl}')`,
    "Popup redirect": "window.open('/redirect')",
    Worker: `new Worker('/worker.js')`,
    Prefetch: `document.head.append(Object.assign(document.createElement('link'), {rel: 'prefetch', href: '${targetUrl}'}))`,
  };
  const buttons = Object.entries(scriptsByLabel).map(
    ([label, script]) => `<button onclick="${script}">${label}</button>`,
  );
  return startSite({
    "/": `<a href="${targetUrl}">Link</a><a href=/redirect>Redirect</a><form action="${targetUrl}"><button>Form</button></form>${buttons.join("")}
      <img src="${targetUrl}"><script src="${targetUrl}"></script><link rel=stylesheet href="${targetUrl}">`,
    "/redirect": () => Response.redirect(targetUrl),
    "/worker.js": createScriptRoute(`fetch('${targetUrl}', {mode: 'no-cors'})`),
  });
}

async function expectEveryControlRefused(tab, siteUrl) {
  expect(tab.first.elements).toHaveLength(13);
  for (const { ref, name } of tab.first.elements) {
    const reply = await tab.act({ action: "click", ref });
    expect(reply.url, name).toBe(`${siteUrl}/`);
    expect(JSON.stringify(reply), name).toContain("was refused");
  }
}

test("no request mechanism reaches a control plane", async () => {
  const targetUrl = `${protectedApi.url}/api/devices`;
  using site = startLinkingSite(targetUrl);
  await using tab = await bridge.open(site.url);
  await expectEveryControlRefused(tab, site.url);
  expect((await tab.go(targetUrl)).kind).toBe("control_plane");
  expect(protectedApi.requests).toEqual([]);
});

test.each([
  ["an ephemeral session", (url) => bridge.open(url)],
  ["a profile", (url) => bridge.call("jev_gemlogin_navigate", { profile_id: 1, url })],
])("in %s, sockets, workers and speculative loads do not reach a control plane", async (_, openUrl) => {
  const { url } = protectedApi;
  const createAttemptRoute = (promise) => createScriptRoute(`${promise}.finally(() => fetch('/attempted'))`);
  using site = startSite({
    "/": `<script type=speculationrules>{"prefetch": [{"urls": ["${url}/a", "/redirect"]}], "prerender": [{"urls": ["${url}/b"]}]}</script>Page
      <script src=/socket.js></script><script>new Worker('/socket.js'); new SharedWorker('/fetch.js'); new EventSource('${url}/c')</script>`,
    "/redirect": () => Response.redirect(`${url}/d`),
    "/socket.js": createAttemptRoute(
      `new Promise((resolve) => { new WebSocket('${url.replace("http", "ws")}/x').onclose = resolve })`,
    ),
    "/fetch.js": createAttemptRoute(`fetch('${url}/e')`),
  });
  await openUrl(site.url);
  await waitUntil(() => site.getRequests("/attempted").length === 3, 15_000);
  await Bun.sleep(PRELOAD_DELAY_MS);
  expect(protectedApi.requests).toEqual([]);
});

test("allow_origins and block_origins apply to every request and redirect", async () => {
  using unlistedSite = startSite({ "*": "secret" });
  using blockedSite = startSite({ "*": "secret" });
  using site = startLinkingSite(`${unlistedSite.url}/page`);
  await using restrictedBridge = await connectBridge({
    args: ["--cdp-endpoint", (await gemLogin.open(1)).url],
    config: `[readonly]\nallow_origins = ["${site.url}", "${blockedSite.url}"]\nblock_origins = ["${blockedSite.url}"]`,
  });
  const tab = await restrictedBridge.open(site.url);
  await expectEveryControlRefused(tab, site.url);
  for (const { url, requests } of [unlistedSite, blockedSite]) {
    expect((await tab.go(url)).kind).toBe("origin");
    expect(requests).toEqual([]);
  }
});

test("every configured control plane is refused, and other loopback sites are allowed", async () => {
  using gemLoginApi = startSite({ "*": "secret" });
  using adbServer = startSite({ "*": "secret" });
  using site = startSite({ "*": "Allowed" });
  const browser = await gemLogin.open(1);
  await using httpBridge = await connectBridge({
    env: { GEMLOGIN_BASE: gemLoginApi.url, ANDROID_ADB_SERVER_PORT: String(adbServer.port) },
    http: true,
    args: ["--cdp-endpoint", browser.url],
  });
  const tab = await httpBridge.open(site.url);
  const protectedUrls = [
    gemLoginApi.url,
    gemLoginApi.crossSiteUrl,
    adbServer.url,
    browser.url,
    `${site.url}/json/list`,
    new URL("/health", httpBridge.url).href,
  ];
  for (const url of protectedUrls) expect((await tab.go(url)).kind, url).toBe("control_plane");
  expect([...gemLoginApi.requests, ...adbServer.requests, ...site.getRequests("/json/list")]).toEqual([]);
  expect((await tab.go(site.crossSiteUrl)).text).toBe("Allowed");
});

test("allow_origins and block_origins apply to the sockets of a page and of a worker", async () => {
  using unlistedSite = startSite({ "*": "secret" });
  using blockedSite = startSite({ "*": "secret" });
  using site = startSite({
    "/": "Page<script src=/sockets.js></script><script>new Worker('/sockets.js')</script>",
    "/sockets.js": createScriptRoute(`
      const waitForClose = (url) => new Promise((resolve) => { new WebSocket(url + '/x').onclose = resolve });
      Promise.all(${JSON.stringify([unlistedSite.url, blockedSite.url, protectedApi.url])}.map(waitForClose)).then(() => {
        const socket = new WebSocket('/socket');
        socket.onopen = () => socket.send('ping');
      })`),
  });
  const allowedOrigins = JSON.stringify([site.url, blockedSite.url, protectedApi.url]);
  await using restrictedBridge = await connectBridge({
    args: ["--cdp-endpoint", (await gemLogin.open(1)).url],
    env: { GEMPHONEFARM_BASE: protectedApi.url },
    config: `[readonly]\nallow_origins = ${allowedOrigins}\nblock_origins = ["${blockedSite.url}"]`,
  });
  await using _tab = await restrictedBridge.open(site.url);
  await waitUntil(() => site.getRequests("/socket").length === 2, 15_000);
  expect([unlistedSite, blockedSite, protectedApi].flatMap(({ requests }) => requests)).toEqual([]);
});

test("while a shared worker has an open socket, an unrecognized control gets no input", async () => {
  using site = startSite({
    "/": `<button onclick="worker.port.postMessage('op 4')">Blue</button><button onclick="worker.port.postMessage('op 5')">Show more</button>
      <script>worker = new SharedWorker('/worker.js'); worker.port.onmessage = () => document.body.append('Connected')</script>`,
    "/worker.js": createScriptRoute(`onconnect = ({ ports: [port] }) => {
      const socket = new WebSocket('/socket');
      socket.onopen = () => port.postMessage('');
      port.onmessage = ({ data }) => socket.send(data);
    }`),
  });
  await using tab = await bridge.open(site.url);
  await tab.act({ action: "wait", text: "Connected" });
  expect(await tab.click("Blue")).toMatchObject({ page_reacted: false, error: expect.stringContaining("cannot hold") });
  expect((await tab.click("Show more")).ok).toBe(true);
  await waitUntil(() => site.getRequests("/socket").length > 0);
  expect(site.getRequests("/socket").map(({ body }) => body)).toEqual(["op 5"]);
});

test("a shared worker's socket to a control plane is reported, and its page is closed", async () => {
  using controlPlane = startSite({ "*": "secret" });
  using site = startSite({
    "/": `<button onclick="new SharedWorker('/worker.js')">Blue</button>`,
    "/worker.js": createScriptRoute(`new WebSocket('${controlPlane.url}/devtools/browser/1')`),
  });
  await using tab = await bridge.open(site.url);
  const replies = [await tab.click("Blue")];
  await waitUntil(async () => replies[replies.push(await tab.read()) - 1].url === "about:blank");
  expect(JSON.stringify(replies)).toContain("its handshake may have reached that port");
});
