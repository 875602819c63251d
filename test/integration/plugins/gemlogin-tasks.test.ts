import { afterAll, afterEach, expect, test } from "bun:test";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { connectBridge, createTimeoutEnv } from "../../support/bridge.ts";
import { respondNever, startSite, waitUntil } from "../../support/site.ts";
import { createGemLoginCaller, startSharedBrowser } from "./gemlogin-fixture.ts";

const RENDERER_TIMEOUT_MS = 1000;

const startSearchableSite = (name) =>
  startSite({
    "/": `<h1>${name}</h1><form action=/find><input type=search name=q aria-label=ค้นหา></form><a href=/about>About</a>`,
    "/find": ({ url }) =>
      `<main><h1>${name}</h1><ul><li><a href=/story>${url.searchParams.get("q")}</a><li><a href=/story>อ่านต่อ</a></ul></main>`,
    "/story": "<h1>Story</h1>",
    "/about": "<h1>About</h1>",
    "/stalled": respondNever,
  });
const [socialSite, newsSite] = ["Social", "News"].map(startSearchableSite);
const searchEngine = startSite({
  "/search": ({ url }) =>
    `<ul><li><a href=/settings>Search settings for ${url.searchParams.get("q")}</a></ul><h3><a href="${newsSite.url}/story">ข่าวน้ำท่วมล่าสุด</a></h3>`,
});
const { browser, resetTabs } = await startSharedBrowser();
const gemLogin = startFakeGemLogin(
  ["facebook-profile", "news-profile", "url-profile"].map((name, index) => ({
    id: index + 1,
    name,
    address: browser.address,
  })),
);
const sitesConfig = `[rules]\nsites = { facebook = "${socialSite.url}" }`;
const SERIAL_CONFIG = "[gemlogin]\nmax_parallel = 1";
const bridge = await connectBridge({
  config: sitesConfig,
  env: {
    ...gemLogin.env,
    ...createTimeoutEnv({ rendererMs: RENDERER_TIMEOUT_MS }),
    JEV_BRIDGE_SEARCH_URL: `${searchEngine.url}/search?q={query}`,
  },
});
const callTool = createGemLoginCaller(bridge);
afterEach(async () => {
  for (const { profile_id } of (await callTool("sessions")).sessions) await callTool("stop", { profile_id });
});
afterAll(async () => {
  await bridge[Symbol.asyncDispose]();
  await gemLogin[Symbol.asyncDispose]();
  for (const site of [socialSite, newsSite, searchEngine]) site[Symbol.dispose]();
});

const runTask = async (input) =>
  (await callTool("task", { profile_ids: [1], objective: "Search for floods", ...input })).results[0];
const THAI_SEARCH_OBJECTIVE = "ค้นหาข่าวน้ำท่วมล่าสุด";

test("without start_url, each profile starts at the site in its context, else at its current tab", async () => {
  await resetTabs(newsSite.url);
  await browser.waitUntilLoaded(newsSite.url);
  // These fake profiles share a browser, so in parallel one could reuse the blank tab that another just opened.
  await using serialBridge = await connectBridge({ env: gemLogin.env, config: `${sitesConfig}\n${SERIAL_CONFIG}` });
  const { results } = await serialBridge.call("jev_gemlogin_task", {
    profile_ids: ["news-profile", "facebook-profile", 3],
    objective: THAI_SEARCH_OBJECTIVE,
    profile_contexts: {
      "facebook-profile": "ใช้ Facebook",
      "news-profile": "ใช้เว็บไซต์ข่าวที่เปิดอยู่",
      "url-profile": `Dùng ${socialSite.crossSiteUrl}.`,
    },
  });
  expect(results.map(({ status, evidence }) => [status, decodeURI(evidence.pages.at(-1).url)])).toEqual(
    [newsSite.url, socialSite.url, socialSite.crossSiteUrl].map((origin) => ["done", `${origin}/find?q=ข่าวน้ำท่วมล่าสุด`]),
  );
  expect(results[1].evidence.links).toEqual([
    { url: `${socialSite.url}/story`, text: "ข่าวน้ำท่วมล่าสุด" },
    { url: `${socialSite.url}/about`, text: "About" },
  ]);
});

test("a blank profile starts at the search engine, unless the objective names a site", async () => {
  await resetTabs("about:blank");
  expect(await runTask({ objective: THAI_SEARCH_OBJECTIVE })).toMatchObject({
    status: "done",
    url: `${newsSite.url}/story`,
  });
  const { url, session_id } = await runTask({ objective: "Search for floods on Facebook and open the first result" });
  expect(url).toBe(`${socialSite.url}/story`);
  const { evidence } = await bridge.session(session_id).read({ format: "evidence" });
  expect(evidence.filter(({ title }) => title)).toHaveLength(3);
});

test("a task waits for a start page that responds after the renderer timeout", async () => {
  newsSite.routes["/slow"] = () => Bun.sleep(RENDERER_TIMEOUT_MS * 1.5).then(() => newsSite.routes["/"]);
  await resetTabs(`${newsSite.url}/slow`);
  expect(await runTask()).toMatchObject({ status: "done", url: `${newsSite.url}/find?q=floods` });
});

test("a task with start_url does not wait for a stalled start page", async () => {
  await resetTabs(`${socialSite.url}/stalled`);
  expect(await runTask({ start_url: newsSite.url })).toMatchObject({
    status: "done",
    url: `${newsSite.url}/find?q=floods`,
  });
});

test("a task attaches to a tab during a navigation to a page that never finishes loading", async () => {
  newsSite.routes["/next"] = () =>
    Bun.sleep(RENDERER_TIMEOUT_MS * 0.6).then(() => `${newsSite.routes["/"]}<img src=/stalled>`);
  const tab = await resetTabs(newsSite.url);
  await browser.waitUntilLoaded(newsSite.url);
  await browser.evaluate(tab, "void setTimeout(() => location.assign('/next'))");
  await waitUntil(() => newsSite.getRequests("/next").length);
  expect(await runTask()).toMatchObject({ status: "done", url: `${newsSite.url}/find?q=floods` });
});

test("concurrent tasks and a click on one profile are serialized", async () => {
  await resetTabs("about:blank");
  await callTool("navigate", { profile_id: 1, url: newsSite.url });
  const search = (query) => runTask({ profile_ids: "[1]", objective: `Search for ${query}`, start_url: newsSite.url });
  const [first, second] = await Promise.all([
    search("floods"),
    search("elections"),
    callTool("click", { name: "About" }),
  ]);
  expect([first, second].map(({ status, url }) => [status, new URL(url).search])).toEqual([
    ["done", "?q=floods"],
    ["done", "?q=elections"],
  ]);
});

test("close_after stays within GemLogin's limit of open browsers, and does not close the user's profile", async () => {
  await resetTabs(newsSite.url);
  await browser.waitUntilLoaded(newsSite.url);
  await using limitedGemLogin = startFakeGemLogin(
    [
      { id: 1, name: "User", address: browser.address },
      { id: 2, name: "P2" },
      { id: 3, name: "P3" },
    ],
    { maxOpen: 1 },
  );
  await using serialBridge = await connectBridge({ env: limitedGemLogin.env, config: SERIAL_CONFIG });
  const input = { profile_ids: [1, 2, 3], objective: "Open About", start_url: newsSite.url, close_after: true };
  const { results } = await serialBridge.call("jev_gemlogin_task", input);
  expect(results.map(({ status }) => status)).toEqual(["done", "done", "done"]);
  expect(limitedGemLogin.requests.flatMap(({ path }) => /close\/(\d+)/.exec(path)?.[1] ?? [])).toEqual(["2", "3"]);
});
