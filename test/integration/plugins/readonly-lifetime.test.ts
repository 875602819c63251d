/** The guard lasts for the life of a document, and a refused change never arrives later. */
import { afterAll, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { connectBridge, createTempDirectory, createTimeoutEnv } from "../../support/bridge.ts";
import { startSite, waitUntil } from "../../support/site.ts";

const EFFECT_MS = 300;
/** Longer than `EFFECT_MS`, so that no recent input accounts for a request after this delay. */
const LATE_MS = 900;
/** A request that does not arrive produces no event, so its absence is checked after this delay. */
const ARRIVAL_DELAY_MS = 200;
const WAIT_FOR_SOCKET = { action: "wait", text: "Connected" };
const SOCKET_SETUP =
  "<script>socket = new WebSocket('/socket'); socket.onopen = () => document.body.append('Connected')</script>";
const RETRYING_PAGE = `<label><input type=checkbox onchange="save()">Gas bill</label><button onclick="save()">Show more</button>
  <script>function save() { fetch('/item/3', {method: 'DELETE'}).catch(() => { fetch('/failed'); setTimeout(save, 400) }) }</script>`;

const gemLogin = startFakeGemLogin();
const browser = await gemLogin.open(1);
const bridge = await connectBridge({
  args: ["--cdp-endpoint", browser.url],
  env: { ...gemLogin.env, ...createTimeoutEnv({ effectMs: EFFECT_MS }) },
});
afterAll(async () => {
  await bridge[Symbol.asyncDispose]();
  await gemLogin[Symbol.asyncDispose]();
});

const listWrites = (site) =>
  site.requests.filter(({ method }) => method !== "GET").map(({ path, body }) => `${path} ${body}`);

async function expectNoWrite(site) {
  await Bun.sleep(ARRIVAL_DELAY_MS);
  expect(listWrites(site)).toEqual([]);
}

/** Opens `url` as a person would, and attaches a session to that tab. */
async function joinUserTab(url) {
  const userTab = await browser.openTab(url);
  await browser.waitUntilLoaded(url);
  const { session_id } = await bridge.call("jev_gemlogin_start", { profile_id: 1 });
  return { ...bridge.session(session_id), userTab };
}

async function pressKeyAsPerson(browserTab) {
  await browser.send(browserTab, "Input.dispatchKeyEvent", { type: "keyDown", key: "a" });
}

test.each([
  ["a same-site navigation", (tab, site) => tab.go(`${site.url}/other`)],
  ["a cross-site navigation", (tab, site) => tab.go(`${site.crossSiteUrl}/other`)],
  ["a link", (tab) => tab.click("Elsewhere")],
  ["a form's POST", (tab) => tab.click("Search")],
  ["a link to a document", (tab) => tab.click("Prices"), "/prices.txt"],
  ["a link to a page with a document's name", (tab) => tab.click("Manual"), "/manual.pdf"],
  ["the end of the session", (tab) => tab[Symbol.asyncDispose]()],
])("neither an autosave nor a beacon or frame on leaving arrives after %s", async (...row) => {
  const [, leavePage, expectedPath] = row;
  using site = startSite({
    "/": `<textarea aria-label=Remarks oninput="
        setTimeout(() => fetch('/draft', {method: 'PUT', body: value}).catch(() => fetch('/failed')), ${LATE_MS});
        onpagehide = () => { navigator.sendBeacon('/x', '1'); socket.send('op 4') }">Old text</textarea>
      <a href=/other>Elsewhere</a> <a href=/prices.txt>Prices</a> <a href=/manual.pdf>Manual</a>
      <form method=post action=/search/other><input type=search name=q value=น้ำ><button>Search</button></form>${SOCKET_SETUP}`,
    "/search/other": ({ body }) => `Results for ${new URLSearchParams(body).get("q")}`,
    "/prices.txt": () => new Response("Tea 40"),
    "/manual.pdf": "Sign in to read the manual",
    "/other": `Other ${SOCKET_SETUP}`,
  });
  await using tab = await bridge.open(site.url);
  await tab.act(WAIT_FOR_SOCKET, { action: "type", name: "Remarks", text: "New text" });
  await waitUntil(() => site.getRequests("/failed").length > 0);
  const reply = await leavePage(tab, site);
  expect(reply.error).toBeUndefined();
  if (reply.url) expect(reply.url).toEndWith(typeof expectedPath === "string" ? expectedPath : "/other");
  const searches = site.getRequests("/search/other");
  if (reply.url?.includes("/search")) {
    expect(searches.map(({ headers }) => headers.get("origin"))).toEqual([site.url]);
    expect((await tab.read()).text).toContain("Results for น้ำ");
  }
  await Bun.sleep(ARRIVAL_DELAY_MS);
  expect(listWrites(site).filter((write) => !write.startsWith("/search"))).toEqual([]);
});

test("a beacon on leaving is refused on a page without a socket", async () => {
  using site = startSite({
    "*": `<label><input type=checkbox onchange="onpagehide = () => navigator.sendBeacon('/x', '1')">Gas bill</label>`,
  });
  {
    await using tab = await bridge.open(site.url);
    for (const url of [`${site.url}/b`, site.crossSiteUrl])
      expect((await tab.act({ action: "click", name: "Gas bill" }, { action: "navigate", url })).ok).toBe(true);
    await tab.click("Gas bill");
  }
  await expectNoWrite(site);
});

test("controls that look like reading are refused when they save", async () => {
  using site = startSite({
    "/": `<a href="" onclick="fetch('/tickets/8/close', {method: 'POST'}); return false">Close</a>
      <a href=/tickets/9 onclick="fetch('/rpc', {method: 'POST', body: '9'}); return false">Spring</a>
      <a href="" onclick="location = '/notes/visibility?token=5d1e88a0c47b92f36e&level=all&id=8'; return false">Make visible</a>
      <select aria-label=Category onchange="fetch('/adverts/8', {method: 'POST', body: JSON.stringify({category: 3})})"><option>Kitchen<option>Garden</select>`,
  });
  await using tab = await bridge.open(site.url);
  for (const name of ["Close", "Spring", "Make visible"]) expect((await tab.click(name)).code, name).toBe("refused");
  expect((await tab.act({ action: "select", name: "Category", text: "Garden" })).code).toBe("refused");
  expect(site.requests.filter(({ path }) => path !== "/")).toEqual([]);
});

test("in the bridge's tab, a refused change is discarded with its retry, and the reply says so", async () => {
  using site = startSite({ "*": RETRYING_PAGE });
  await using tab = await bridge.open(site.url);
  const reply = await tab.click("Gas bill");
  expect(reply).toMatchObject({ code: "refused", page_reacted: true, page_reloaded: true });
  expect(reply.error).toMatch(/never left.*reloaded/);
  expect(reply.elements.find(({ name }) => name === "Gas bill").checked).toBeFalsy();
  await tab.go(site.crossSiteUrl);
  await expectNoWrite(site);
});

test("a refused write that the page stores is refused again after the reload", async () => {
  using site = startSite({
    "*": `<button onclick="sessionStorage.queued = 1; save()">Blue</button>
      <script>function save() { fetch('/rpc', {method: 'POST', body: 'paid'}).catch(() => fetch('/failed')) }
      if (sessionStorage.queued) save()</script>`,
  });
  await using tab = await bridge.open(site.url);
  expect((await tab.click("Blue")).page_reloaded).toBe(true);
  await waitUntil(() => site.getRequests("/failed").length === 2);
  expect(listWrites(site)).toEqual([]);
});

test("an editor is refused on the control, and held frames never arrive", async () => {
  using site = startSite({
    "*": `${SOCKET_SETUP}<div contenteditable role=textbox aria-label=report.txt oninput="socket.send('edit ' + innerText)">Monthly totals</div>
      <button onclick="socket.send('op 4')">Remove block</button> <button onclick="socket.send('op 9')">Run block</button>
      <button onclick="socket.send('op 7'); location = '/other'">Blue</button>
      <button onclick="const other = new WebSocket('/socket'); other.onopen = () => other.send('op 8')">Green</button>`,
  });
  {
    await using tab = await bridge.open(site.url);
    expect(await tab.type("report.txt", "New text")).toMatchObject({ kind: "edit", page_reacted: false });
    for (const name of ["Remove block", "Run block", "Blue", "Green"]) {
      await tab.act(WAIT_FOR_SOCKET);
      expect((await tab.click(name)).code, name).toBe("refused");
    }
    await tab.go(site.crossSiteUrl);
  }
  await expectNoWrite(site);
});

test("a concurrent jev_status does not consume a running action's refusal", async () => {
  const slowResponse = Promise.withResolvers();
  using site = startSite({
    "/": `<button onclick="fetch('/slow'); fetch('/items/4', {method: 'PUT'}).catch(() => fetch('/failed'))">Blue</button>`,
    "/slow": () => slowResponse.promise,
  });
  await using tab = await bridge.open(site.url);
  const click = tab.click("Blue");
  await waitUntil(() => site.getRequests("/failed").length > 0);
  await bridge.call("jev_status", { session_id: tab.session_id });
  slowResponse.resolve("Done");
  expect((await click).code).toBe("refused");
});

test("in a person's tab, unrecognized controls get no input, and traffic is held until their next input", async () => {
  using site = startSite({ "*": RETRYING_PAGE });
  await using tab = await joinUserTab(`${site.url}/bills`);
  expect(await tab.click("Gas bill")).toMatchObject({
    page_reacted: false,
    error: expect.stringContaining("person's tab"),
  });
  expect(site.getRequests("/failed")).toEqual([]);
  const reply = await tab.click("Show more");
  expect(reply).toMatchObject({
    kind: "delete",
    may_reach_site: true,
    error: expect.stringContaining("may still send"),
  });
  await waitUntil(() => site.getRequests("/failed").length >= 3);
  expect([listWrites(site), site.getRequests("/bills").length]).toEqual([[], 1]);
  await pressKeyAsPerson(tab.userTab);
  await waitUntil(() => listWrites(site).length > 0);
  await browser.closeTab(tab.userTab);
});

test("a download that the bridge causes is cancelled and reported, and a person's is saved", async () => {
  using outputDirectory = createTempDirectory();
  using site = startSite({
    "/": `<a href=/invoice.exe>Invoice</a> <a href=/invoice.exe target=_blank>Copy</a> <button onclick="blob.click()">Tool</button>
      <button onclick="csv.click()">Table</button><a id=csv download=prices.csv></a>
      <script>csv.href = URL.createObjectURL(new Blob(['Tea,40']))</script>
      <a id=blob download=tool.exe></a><script>blob.href = URL.createObjectURL(new Blob(['MZ']))</script>`,
    "/invoice.exe": () => new Response("MZ", { headers: { "content-type": "application/x-msdownload" } }),
  });
  await using tab = await bridge.open(`${site.url}/?downloads`);
  // The setting lasts as long as the connection that made it.
  const browserTab = await browser.findTab("/?downloads");
  const socket = new WebSocket(browserTab.webSocketDebuggerUrl);
  const params = { behavior: "allow", downloadPath: outputDirectory.path, eventsEnabled: true };
  const events = [];
  socket.onmessage = ({ data }) => events.push(data);
  socket.onopen = () => socket.send(JSON.stringify({ id: 1, method: "Browser.setDownloadBehavior", params }));
  await new Promise((resolve) => socket.addEventListener("message", resolve));
  expect((await tab.click("Invoice")).notes.join()).toContain(
    `application/x-msdownload, from ${site.url}/invoice.exe); it was cancelled`,
  );
  for (const name of ["Tool", "Copy"]) expect(JSON.stringify(await tab.click(name))).toContain("it was cancelled");
  await Bun.sleep(ARRIVAL_DELAY_MS);
  expect(readdirSync(outputDirectory.path)).toEqual([]);
  // A generated file is saved at once, so its download must not even begin.
  expect(events.join()).not.toContain("tool.exe");
  expect((await tab.click("Table")).text).toContain("Tea");
  await pressKeyAsPerson(browserTab);
  await browser.evaluate(browserTab, "blob.click()");
  await waitUntil(() => readdirSync(outputDirectory.path).includes("tool.exe") && events.join().includes("tool.exe"));
  socket.close();
});

test("a frame that names a collection is sent only if its click changes the route", async () => {
  using site = startSite({
    "*": `${SOCKET_SETUP}<script>const sendAction = (action) => socket.send(JSON.stringify({ action, group: 'office' }))</script>
      <button onclick="sendAction('groupMembers'); history.pushState(null, '', '?group=office')">Office</button>
      <button onclick="sendAction('wakeDevices')">Blue</button>`,
  });
  await using tab = await bridge.open(site.url);
  expect((await tab.act(WAIT_FOR_SOCKET, { action: "click", name: "Office" })).error).toBeUndefined();
  await waitUntil(() => site.getRequests("/socket").length > 0);
  expect((await tab.click("Blue")).code).toBe("refused");
  expect(site.getRequests("/socket").map(({ body }) => JSON.parse(body).action)).toEqual(["groupMembers"]);
});
