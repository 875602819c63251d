import { afterAll, expect, test } from "bun:test";
import { createProfiles, startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { connectBridge, createTimeoutEnv } from "../../support/bridge.ts";
import { getUnusedUrl, respondNever, startSite, waitUntil } from "../../support/site.ts";
import { createGemLoginCaller, startSharedBrowser } from "./gemlogin-fixture.ts";

const site = startSite({
  "/": "<h1>Home</h1><a href=/news>News</a><a href=/news target=_blank>New tab</a><button>Duplicate</button><button>Duplicate</button><form action=/news><input name=q aria-label=Search></form>",
  "/news": ({ url }) => `<h1>News</h1><p>About ${url.searchParams.get("q")}</p><a href=/>Home</a>`,
  "/stalled": respondNever,
  "/slow": `<button onclick="fetch('/clicked'); fetch('/stalled')">Slow</button>`,
});
afterAll(() => site[Symbol.dispose]());
const { browser } = await startSharedBrowser();
const { address } = browser;

test("a profile is started, operated, reconnected after a crash only on request, and stopped", async () => {
  await using gemLogin = startFakeGemLogin([{ id: 7, name: "ร้านหนึ่ง" }]);
  await using bridge = await connectBridge({ env: gemLogin.env });
  const callTool = createGemLoginCaller(bridge);
  expect(await callTool("status")).toMatchObject({ gemlogin_reachable: true, jev_key_configured: false });
  const [byId, byName] = await Promise.all([7, "ร้านหนึ่ง"].map((profile_id) => callTool("start", { profile_id })));
  expect(byName).toMatchObject({ profile_id: "7", session_id: byId.session_id });

  await callTool("navigate", { url: `${site.url}/slow` });
  const pendingClick = callTool("click", { name: "Slow" });
  await waitUntil(() => site.getRequests("/clicked").length === 1);
  await (await gemLogin.open(7)).stop();
  expect((await pendingClick).code).toBe("disconnected");
  expect((await callTool("navigate", { profile_id: 7, url: site.url })).code).toBe("disconnected");
  expect(await gemLogin.isOpen(7)).toBe(false);
  await callTool("start", { profile_id: 7 });

  expect((await callTool("navigate", { url: site.url })).text).toContain("Home");
  expect(site.getRequests("/clicked")).toHaveLength(1);
  const typeReply = await callTool("type", { role: "textbox", name: "Search", text: "น้ำท่วม", submit: true });
  expect(typeReply.text).toContain("About น้ำท่วม");
  await callTool("click", { role: "link", name: "Home" });
  await callTool("click", { role: "link", name: "New tab" });
  expect((await callTool("inspect")).url).toBe(`${site.url}/news`);
  expect((await callTool("sessions")).sessions).toMatchObject([{ profile_id: "7", status: "ready" }]);
  expect(await (await gemLogin.open(7)).tabs()).toHaveLength(2);
  expect((await callTool("stop")).closed).toBe(true);
  expect(await gemLogin.isOpen(7)).toBe(false);
});

test("each error reports its cause and a hint, and the server stays usable", async () => {
  await using gemLogin = startFakeGemLogin([1, 2, 3].map((id) => ({ id, name: id === 1 ? "Main" : "Same", address })));
  await using bridge = await connectBridge({ env: gemLogin.env });
  await using offlineBridge = await connectBridge({ env: { GEMLOGIN_BASE: getUnusedUrl() } });
  const [callTool, callOffline] = [bridge, offlineBridge].map(createGemLoginCaller);
  const cases = [
    [await callOffline("start", { profile_id: 1 }), /GemLogin did not answer/, /Open GemLogin/],
    [await callOffline("status"), /GemLogin did not answer/, /GEMLOGIN_BASE/],
    [await callTool("inspect"), /No profile is open/, /jev_gemlogin_start/],
    [await callTool("start", { profile_id: 99 }), /no profile with the id or name "99"/, /jev_gemlogin_profiles/],
    [await callTool("start", { profile_id: "../delete/1" }), /no profile/, /jev_gemlogin_profiles/],
    [await callTool("start", { profile_id: "Same" }), /ids 2, 3/, /Pass the id/],
    [await callTool("navigate", { profile_id: 1, url: "file:///etc/hosts" }), /only http/, /Call it again/],
  ];
  await callTool("navigate", { profile_id: 1, url: site.url });
  cases.push(
    [await callTool("click", { role: "link", name: "Missing" }), /no visible link "Missing"/, /jev_read/],
    [await callTool("click", { role: "button", name: "Duplicate" }), /More than one/, /ref/],
    [await callTool("click", { rol: "link" }), /rol is not a known name/, /role/],
    [await callTool("task", { profile_ids: [1] }), /objective is missing/, /profile_ids/],
  );
  for (const [{ isError, error, hint }, errorPattern, hintPattern] of cases)
    expect([isError, error, hint]).toEqual([
      true,
      expect.stringMatching(errorPattern),
      expect.stringMatching(hintPattern),
    ]);
  expect(gemLogin.requests.filter(({ path }) => path.includes("delete"))).toEqual([]);
  expect((await callTool("inspect")).ok).toBe(true);
});

test.each(["127.0.0.1", "::1"])(
  "localhost reaches an API bound only to %s, ignoring proxy variables",
  async (hostname) => {
    await using gemLogin = startFakeGemLogin([{ id: 1, name: "Main", address }], { hostname });
    const proxyUrl = getUnusedUrl();
    const proxyEnv = { HTTP_PROXY: proxyUrl, http_proxy: proxyUrl, ALL_PROXY: proxyUrl };
    await using bridge = await connectBridge({
      env: { ...proxyEnv, GEMLOGIN_BASE: `http://localhost:${gemLogin.port}` },
    });
    expect((await bridge.call("jev_gemlogin_navigate", { profile_id: 1, url: site.url })).text).toContain("Home");
  },
);

test("profiles are listed across pages, filtered by group or name, without secrets", async () => {
  await using gemLogin = startFakeGemLogin(
    createProfiles(420, (id) => ({
      group_id: id % 2 ? "7" : null,
      raw_proxy: "socks5://proxy.invalid:1080:user:Proxy-Secret-1",
      note: "Proxy-Secret-2",
    })),
  );
  await using bridge = await connectBridge({ env: gemLogin.env });
  const listProfiles = (input) => bridge.call("jev_gemlogin_profiles", input);
  const ids = [];
  for (let input = { group: "ร้านค้า" }; input;) {
    const { bytes, profiles, cursor } = await listProfiles(input);
    expect(bytes).toBeLessThan(10_240);
    ids.push(...profiles.map(({ id }) => Number(id)));
    input = cursor && { cursor };
  }
  expect(ids).toEqual(Array.from({ length: 210 }, (_, index) => 2 * index + 1));
  expect((await listProfiles({ name: "p419" })).profiles).toEqual([
    { id: "419", name: "P419", group: "ร้านค้า", has_proxy: true },
  ]);
  expect((await listProfiles({ group: "Unknown group" })).hint).toContain("ร้านค้า");
  expect(bridge.output.join()).not.toContain("Proxy-Secret");
});

test("a row with an unexpected field type does not fail the listing", async () => {
  await using gemLogin = startFakeGemLogin([
    { id: 1, name: { th: "ร้าน" }, note: ["a"], group_id: false, raw_proxy: 0, browser_type: 3, browser_version: {} },
    { id: null, name: "No id" },
    { id: 3, name: "Plain" },
  ]);
  await using bridge = await connectBridge({ env: gemLogin.env });
  expect((await bridge.call("jev_gemlogin_profiles")).profiles).toEqual([
    { id: "1", name: "" },
    { id: "3", name: "Plain" },
  ]);
});

test("group selects profiles, and the requests to a slow GemLogin are bounded", async () => {
  const profiles = createProfiles(43, (id) => ({ address, group_id: id <= 40 ? "7" : id <= 42 ? "1" : null }));
  await using gemLogin = startFakeGemLogin(profiles, { latencyMs: 20, scripts: [{ id: "w1", name: "Warm up" }] });
  await using bridge = await connectBridge({ env: gemLogin.env });
  const callTool = createGemLoginCaller(bridge);
  expect((await bridge.call("jev_workflow_status", { workflow_id: "w1", group: "ร้านค้า" })).succeeded).toBe(40);
  expect(gemLogin.load.peak).toBeLessThanOrEqual(8);
  expect((await callTool("start_many", { group: 1 })).results).toMatchObject([{ name: "P41" }, { name: "P42" }]);
  expect((await callTool("start_many", { group: 9 })).error).toContain("has no profiles");
  expect((await callTool("task", { group: "Unknown", objective: "Open News" })).hint).toContain("ร้านค้า");
  expect((await callTool("start_many", { group: 1, profile_ids: [1] })).error).toContain("does not go with");
});

test.concurrent("start_many retries starts that a rate limit rejected", async () => {
  await using gemLogin = startFakeGemLogin(
    createProfiles(3, () => ({ address })),
    { minGapMs: 900 },
  );
  await using bridge = await connectBridge({ env: gemLogin.env });
  expect((await bridge.call("jev_gemlogin_start_many", { profile_ids: [1, 2, 3] })).succeeded).toBe(3);
});

test.concurrent("start_many reports each failure without affecting other profiles", async () => {
  await using gemLogin = startFakeGemLogin(createProfiles(2, (id) => ({ address, broken: id === 1 })));
  await using bridge = await connectBridge({ env: gemLogin.env });
  expect((await bridge.call("jev_gemlogin_start_many", { profile_ids: [1, 99, 2] })).results).toMatchObject([
    { profile_id: "1", ok: false },
    { profile_id: "99", ok: false },
    { profile_id: "2", ok: true },
  ]);
  expect(gemLogin.requests.filter(({ path }) => path.endsWith("start/1"))).toHaveLength(3);
});

test.concurrent("a task replies running with its task_id while a slow GemLogin is still listing the group", async () => {
  await using gemLogin = startFakeGemLogin([{ id: 1, name: "Main", address, group_id: "7" }], { latencyMs: 200 });
  await using bridge = await connectBridge({ env: { ...gemLogin.env, ...createTimeoutEnv({ replyMs: 100 }) } });
  const input = { group: 7, objective: "Open News", start_url: site.url };
  const { status, task_id } = await bridge.call("jev_gemlogin_task", input);
  expect(status).toBe("running");
  await waitUntil(async () => (await bridge.call("jev_continue", { task_id })).counts.done === 1);
});

test.concurrent("a start that exceeds the reply timeout is pending, and completes in the background", async () => {
  await using gemLogin = startFakeGemLogin([{ id: 1, name: "Main", address, startMs: 300 }]);
  await using bridge = await connectBridge({ env: { ...gemLogin.env, ...createTimeoutEnv({ replyMs: 0 }) } });
  expect((await bridge.call("jev_gemlogin_start", { profile_id: 1 })).status).toBe("pending");
  await waitUntil(async () => (await bridge.call("jev_gemlogin_sessions")).sessions.length === 1, 20_000);
});
