import { afterAll, afterEach, expect, test } from "bun:test";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { connectBridge, createTimeoutEnv, getElementNames } from "../../support/bridge.ts";
import { respondNever, startSite, waitUntil } from "../../support/site.ts";
import { createGemLoginCaller, startSharedBrowser } from "./gemlogin-fixture.ts";

const site = startSite({
  "/": "<h1>Home</h1><a href=/news>News</a>",
  "/news": "<h1>News</h1>",
  "/draft": "<input id=draft aria-label=Title><a href=/news>News</a>",
  "/dialog": "<script>alert('Waiting for the user')</script>",
  "/stalled": respondNever,
  "/frozen": "<script>onload = () => setTimeout(() => { for (;;); })</script>",
  "/fade": `<style>#menu{opacity:0;transition:opacity .3s}</style><div id=menu><a href=/news>Item</a></div>
    <button onclick="requestAnimationFrame(() => requestAnimationFrame(() => menu.style.opacity = 1))">Menu</button>`,
  // At the throttled frame rate of a background tab, this animation would exceed the wait's timeout.
  "/slide": `<button onclick="slide(0)">Slide</button><p id=bar>Bar</p><script>function slide(frame) {
    bar.style.marginLeft = frame + "px"; frame < 60 ? requestAnimationFrame(() => slide(frame + 1)) : bar.append(" finished") }</script>`,
});
const { browser, resetTabs } = await startSharedBrowser();
const gemLogin = startFakeGemLogin([{ id: 1, name: "Main", address: browser.address }]);
const bridge = await connectBridge({
  env: { ...gemLogin.env, ...createTimeoutEnv({ rendererMs: 1000, stallMs: 4000 }) },
});
const callTool = createGemLoginCaller(bridge);
afterEach(() => callTool("stop"));
afterAll(async () => {
  await bridge[Symbol.asyncDispose]();
  await gemLogin[Symbol.asyncDispose]();
  site[Symbol.dispose]();
});

/** Makes `/draft` the user's only tab. */
async function resetToDraft() {
  const tab = await resetTabs(`${site.url}/draft`);
  await browser.waitUntilLoaded("/draft");
  return tab;
}

const openSession = async (path) =>
  bridge.session((await callTool("navigate", { profile_id: 1, url: site.url + path })).session_id);
const getDraftVisibility = async () => browser.evaluate(await browser.findTab("/draft"), "document.visibilityState");
/** The command gets no response, because the renderer exits. */
const crashTab = (tab) => void browser.send(tab, "Page.crash").catch(() => {});

test("attaching, running a task and detaching leave the user's tab unchanged", async () => {
  const tab = await resetToDraft();
  await browser.evaluate(tab, "draft.value = 'unsaved text'");
  const getTabState = () =>
    browser.evaluate(
      tab,
      "[location.href, draft.value, document.documentElement.outerHTML, Object.keys(window), innerWidth, matchMedia('(prefers-color-scheme: dark)').matches]",
    );
  const initialState = await getTabState();
  await callTool("start", { profile_id: 1 });
  expect((await callTool("inspect")).elements[0].value).toBe("unsaved text");
  const { results } = await callTool("task", { profile_ids: [1], objective: "Open News", start_url: site.url });
  expect(results[0].status).toBe("done");
  expect((await callTool("stop")).closed).toBe(false);
  await waitUntil(async () => (await browser.tabs()).length === 1);
  expect(await getTabState()).toEqual(initialState);
});

test("a tab that the user closes is reported, and no other tab is attached automatically", async () => {
  await resetToDraft();
  await openSession("/news");
  await browser.closeTab(await browser.findTab("/news"));
  await waitUntil(async () => !(await browser.findTab("/news")));
  expect((await callTool("inspect")).tab_closed).toBe(true);
  await callTool("start", { profile_id: 1 });
  expect((await callTool("inspect")).url).toEndWith("/draft");
});

test("inspect lists the tabs, says when the user's front tab is another, and moves to it on request", async () => {
  await resetToDraft();
  await openSession("/");
  const inspectTabs = async (tab) => {
    const { url, tabs, notes } = await callTool("inspect", { tab });
    const findPath = (flag) => URL.parse(tabs.find((entry) => entry[flag]).url)?.pathname;
    expect(findPath("current")).toBe(new URL(url).pathname);
    return { current: findPath("current"), front: findPath("front"), tabs, notes };
  };
  const { tabs, ...initial } = await inspectTabs();
  expect(initial).toEqual({ current: "/", front: "/draft", notes: [expect.stringContaining('tab="front"')] });
  await browser.openTab(`${gemLogin.url}/private`);
  const newsTab = await browser.openTab(`${site.url}/news`);
  await browser.waitUntilLoaded("/news");
  const front = await inspectTabs("front");
  expect([front.current, front.notes, front.tabs.length]).toEqual(["/news", undefined, 4]);
  expect(JSON.stringify(front.tabs)).not.toContain("private");
  expect((await callTool("inspect", { tab: "unknown" })).code).toBe("not_found");

  await browser.closeTab(newsTab);
  await waitUntil(async () => !(await browser.findTab("/news")));
  expect((await callTool("inspect")).tab_closed).toBe(true);
  expect((await inspectTabs(tabs[0].id)).current).toBe("/");
  expect((await callTool("click", { name: "News" })).text).toBe("News");
});

test("a tab opened in the background renders transitions, screenshots and animations without taking focus", async () => {
  await resetToDraft();
  const session = await openSession("/fade");
  expect(getElementNames(await session.click("Menu"))).toEqual(["Item"]);
  expect((await session.read({ format: "screenshot" })).image.type).toBe("image");
  await session.go(`${site.url}/slide`);
  expect(
    (await session.act({ action: "click", name: "Slide" }, { action: "wait", text: "finished", seconds: 6 })).ok,
  ).toBe(true);
  expect(await getDraftVisibility()).toBe("visible");
});

test("a tab that the user moves to the background keeps rendering animations", async () => {
  await resetTabs("about:blank");
  const session = await openSession("/slide");
  await browser.openTab(`${site.url}/draft`);
  await browser.waitUntilLoaded("/draft");
  expect(
    (await session.act({ action: "click", name: "Slide" }, { action: "wait", text: "finished", seconds: 6 })).ok,
  ).toBe(true);
  expect(await getDraftVisibility()).toBe("visible");
});

test("popups that the user opens are not paused, and do not join the session", async () => {
  await resetTabs("about:blank");
  await openSession("/");
  const tab = await browser.openTab(`${site.crossSiteUrl}/draft`);
  await browser.waitUntilLoaded("/draft");
  const openPopupScript = `new Promise((resolve) => {
    const popup = window.open('/news');
    popup.onload = () => [resolve(popup.document.querySelector('h1').textContent), popup.close()];
  })`;
  for (let iteration = 0; iteration < 10; iteration++)
    expect(await browser.evaluate(tab, openPopupScript)).toBe("News");
  expect((await callTool("inspect")).url).toBe(`${site.url}/`);
});

test.each([
  ["has an open dialog", () => resetTabs(`${site.url}/dialog`), "does not respond"],
  [
    "has crashed",
    async () => {
      const tab = await resetToDraft();
      crashTab(tab);
      return tab;
    },
    "The tab crashed",
  ],
])(
  "a current tab that %s is reported as unresponsive, and navigate recovers",
  async (_, createUnresponsiveTab, cause) => {
    await browser.waitUntilUnresponsive(await createUnresponsiveTab());
    await callTool("start", { profile_id: 1 });
    expect(await callTool("inspect")).toMatchObject({ code: "unresponsive", error: expect.stringContaining(cause) });
    expect((await callTool("navigate", { url: site.url })).text).toContain("Home");
  },
);

test("frozen, modal, stalled and crashed tabs do not block other tabs, and a frozen attached tab is an error", async () => {
  crashTab(await resetTabs("about:blank"));
  for (const path of ["/dialog", "/stalled", "/frozen"]) await browser.openTab(site.crossSiteUrl + path);
  await browser.openTab(`${site.url}/draft`);
  await browser.waitUntilLoaded("/draft");
  await callTool("start", { profile_id: 1 });
  expect(getElementNames(await callTool("inspect"))).toEqual(["Title", "News"]);
  await browser.freeze(await browser.findTab("/draft"));
  expect((await callTool("inspect")).code).toBe("unresponsive");
  expect((await callTool("navigate", { url: site.url })).text).toContain("Home");
});
