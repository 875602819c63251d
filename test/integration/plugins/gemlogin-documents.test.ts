import { afterAll, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { createSharedFixture, createTempDirectory } from "../../support/bridge.ts";
import { readPdfFixture, respondWithFile, THAI_SENTENCE } from "../../support/documents.ts";
import { startSite } from "../../support/site.ts";
import { startSharedBrowser } from "./gemlogin-fixture.ts";

const { browser, resetTabs } = await startSharedBrowser();
const gemLogin = startFakeGemLogin([{ id: 1, name: "Main", address: browser.address }]);
const protectedApi = startSite({ "*": respondWithFile("private,data", "text/csv") });
const downloads = createTempDirectory();
const { bridge, site } = await createSharedFixture({ env: { ...gemLogin.env, GEMPHONEFARM_BASE: protectedApi.url } });
afterAll(async () => {
  await gemLogin[Symbol.asyncDispose]();
  protectedApi[Symbol.dispose]();
  downloads[Symbol.dispose]();
});
const profile = { profile_id: "Main" };
const navigateTo = (path) => bridge.call("jev_gemlogin_navigate", { ...profile, url: site.url + path });

test("a PDF that the user has open is read by profile_id, and stays open", async () => {
  site.routes["/open"] = respondWithFile(readPdfFixture("report"), "application/pdf");
  await resetTabs(`${site.url}/open`);
  await browser.waitUntilLoaded("/open");
  expect((await bridge.call("jev_read", profile)).hint).toContain("jev_gemlogin_start");
  await bridge.call("jev_gemlogin_start", profile);
  const reply = await bridge.call("jev_read", { ...profile, format: "text" });
  expect(reply).toMatchObject({ content_type: "application/pdf", text: expect.stringContaining(THAI_SENTENCE) });
  expect((await browser.tabs()).map(({ url }) => url)).toEqual([`${site.url}/open`]);
});

test("attachments are read in a profile that saves downloads, and none is saved", async () => {
  const { webSocketDebuggerUrl } = await (await fetch(`${browser.url}/json/version`)).json();
  // The setting lasts as long as its connection.
  const socket = new WebSocket(webSocketDebuggerUrl);
  await new Promise((resolve) => {
    const params = { behavior: "allow", downloadPath: downloads.path };
    socket.onopen = () => socket.send(JSON.stringify({ id: 1, method: "Browser.setDownloadBehavior", params }));
    socket.onmessage = resolve;
  });
  const respondSlowly = async () => {
    await Bun.sleep(600);
    return respondWithFile("slow,file", "text/csv")();
  };
  Object.assign(site.routes, {
    "/": `<a href=/a.csv>Named</a><a href=/a>Plain</a><a href=/a download>Attribute</a><a href=/a target=_blank>Tab</a>
      <a href=/slow download>Slow</a>`,
    "/a.csv": respondWithFile("rice,120", "text/csv", "a.csv"),
    "/a": respondWithFile("rice,120", "text/csv", "a.csv"),
    "/slow": respondSlowly,
  });
  for (const name of ["Named", "Plain", "Attribute", "Tab", "Slow"]) {
    await navigateTo("/");
    const requestCount = site.requests.length;
    const { text } = await bridge.call("jev_gemlogin_click", { ...profile, name });
    expect(text, name).toBe(name === "Slow" ? "slow | file" : "rice | 120");
    expect([site.requests.length - requestCount, readdirSync(downloads.path)], name).toEqual([1, []]);
  }
  socket.close();
});

test("a document's redirect to a protected API is refused, also when its request is repeated", async () => {
  site.routes["/moved.csv"] = () => Response.redirect(protectedApi.url);
  expect((await navigateTo("/moved.csv")).code).toBe("refused");
  site.routes["/second"] = () =>
    site.getRequests("/second").length === 1
      ? respondWithFile(Buffer.from("ข้าว"), "text/plain")()
      : Response.redirect(protectedApi.url);
  expect((await navigateTo("/second")).text).not.toContain("private");
  expect([site.getRequests("/second").length, protectedApi.requests.length]).toEqual([2, 0]);
});

test("jev_extract_products takes profile_id, which must agree with session_id", async () => {
  site.routes["/cooker"] =
    "<style>.a{text-decoration:line-through}</style><main><h1>Rice cooker</h1><p><span class=a>฿1,590</span> <span>฿990</span></p><h2>Kettle</h2><p><del>฿700</del> ฿450</p></main>";
  const { session_id } = await navigateTo("/cooker");
  const { products } = await bridge.call("jev_extract_products", { ...profile, session_id });
  expect(products).toMatchObject([
    { name: "Rice cooker", amount: 990 },
    { name: "Kettle", amount: 450 },
  ]);
  await using other = await bridge.open(`${site.url}/cooker`);
  expect((await other.read(profile)).error).toContain("select different sessions");
  expect((await bridge.call("jev_extract_products")).error).toContain("session_id or profile_id is required");
});

test("non-ASCII URLs are shown decoded, and accepted back", async () => {
  const path = `/wiki/${"ประเทศไทย".repeat(4)}`;
  site.routes["/wiki"] = `<main><a href="${path}">Thailand</a></main>`;
  site.routes[encodeURI(path)] = "Found";
  expect((await navigateTo("/wiki")).elements[0].href).toBe(path);
  expect((await bridge.call("jev_read", { ...profile, format: "markdown" })).text).toContain(`(${site.url}${path})`);
  expect(await navigateTo(path)).toMatchObject({ url: site.url + path, text: "Found" });
});

test("jev_act and navigate reply in a format, and a first navigate step starts the profile", async () => {
  site.routes["/shop"] =
    `<main><h1>Lamp</h1><p class=price>$20</p><button onclick="alert('Hi'); this.after('Shown')">More</button></main>`;
  const url = `${site.url}/shop`;
  const act = (format, step) => bridge.call("jev_act", { ...profile, format, steps: [step] });
  await bridge.call("jev_gemlogin_stop", profile);
  expect((await act("text", { action: "back" })).hint).toContain("jev_gemlogin_start");
  const bareReply = await act("none", { action: "navigate", url });
  expect([bareReply.url, bareReply.navigated, bareReply.text, bareReply.elements]).toEqual([
    url,
    true,
    undefined,
    undefined,
  ]);
  expect(await act("markdown", { action: "click", name: "More" })).toMatchObject({
    changed: true,
    text: expect.stringMatching(/^# Lamp.*Shown/s),
    notes: [expect.stringContaining("Hi")],
  });
  const { products } = await bridge.call("jev_gemlogin_navigate", { ...profile, url, format: "products" });
  expect(products).toMatchObject([{ name: "Lamp", amount: 20 }]);
  site.routes["/list.csv"] = respondWithFile("a,b", "text/csv");
  const unreadReply = await act("screenshot", { action: "navigate", url: `${site.url}/list.csv` });
  expect([unreadReply.ok, unreadReply.notes.at(-1)]).toEqual([
    true,
    expect.stringContaining("format=screenshot failed"),
  ]);
});
