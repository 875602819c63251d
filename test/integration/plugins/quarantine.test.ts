import { afterAll, expect, test } from "bun:test";
import { createProfiles, startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { startFakeProxy } from "../../fakes/proxy.ts";
import { connectBridge, createTempDirectory, createTimeoutEnv } from "../../support/bridge.ts";
import { getUnusedUrl, startSite } from "../../support/site.ts";
import { startSharedBrowser } from "./gemlogin-fixture.ts";

const LOGIN_HTML =
  "<h1>Log in</h1><form><input name=email aria-label=Email><input name=pass type=password aria-label=Password></form>";
const site = startSite({
  "/": ({ url }) =>
    `<a href=/about>About</a><a href="http://localhost:${url.port}/login/">Our page</a><a href="http://localhost:${url.port}/checkpoint/828281030927956/">Notices</a>`,
  "/about": "<h1>About</h1><p>We suspended your account, said the post. /checkpoint</p>",
  "/login/": LOGIN_HTML,
  "/welcome": LOGIN_HTML,
  "/checkpoint/828281030927956/": "<h1>Confirm that it is you</h1>",
});
afterAll(() => site[Symbol.dispose]());
const { browser, resetTabs } = await startSharedBrowser();
const shortOutageEnv = createTimeoutEnv({ outageMs: 100 });
const mainProfile = { id: 1, name: "Main", address: browser.address };

const runTask = async (bridge, profile_ids, input = {}) =>
  (await bridge.call("jev_gemlogin_task", { profile_ids, objective: "Open About", start_url: site.url, ...input }))
    .results;
const listEntries = async (bridge) => (await bridge.call("jev_gemlogin_quarantine_status")).profiles;

test("a proxy error quarantines the profile before it is started, and no password is output", async () => {
  using httpProxy = startFakeProxy("http");
  using socksProxy = startFakeProxy("socks5");
  const proxies = [
    getUnusedUrl(),
    ...[httpProxy, socksProxy].map(({ address }) => `${address}:ann:wrong-password`),
    httpProxy.raw,
  ];
  await using gemLogin = startFakeGemLogin(
    proxies.map((raw_proxy, index) => ({ ...mainProfile, id: index + 1, raw_proxy })),
  );
  await using bridge = await connectBridge({
    env: { ...gemLogin.env, ...shortOutageEnv, NO_PROXY: "*", JEV_BRIDGE_LOG: "debug" },
  });
  const quarantinedResult = { status: "quarantined", issue_group: "Issue-Proxy" };
  expect(await runTask(bridge, [1, 2, 3, 4])).toMatchObject([...Array(3).fill(quarantinedResult), { status: "done" }]);
  expect(httpProxy.targets.at(-1)).toBe(`${site.url}/`);
  expect(gemLogin.requests.filter(({ path }) => /start\/[123]$/.test(path))).toEqual([]);
  expect(bridge.output.join()).toContain("proxy.probe");
  expect(bridge.output.join()).not.toMatch(/word-1|wrong-password/);
});

test("a group behind one proxy costs one listing and few probes, and is released in bulk", async () => {
  using proxy = startFakeProxy("http");
  const raw_proxy = `${proxy.address}:ann:wrong-password`;
  await using gemLogin = startFakeGemLogin(
    createProfiles(100, (id) => ({ raw_proxy, group_id: id <= 90 ? "7" : "9" })),
  );
  await using bridge = await connectBridge({ env: { ...gemLogin.env, ...shortOutageEnv } });
  const countStatuses = async (input) =>
    (await bridge.call("jev_gemlogin_task", { objective: "Open About", start_url: site.url, ...input })).counts;
  expect(await countStatuses({ group: "ร้านค้า" })).toEqual({ quarantined: 90 });
  expect(await countStatuses({ profile_ids: Array.from({ length: 10 }, (_, index) => 91 + index) })).toEqual({
    quarantined: 10,
  });
  expect(proxy.targets.length).toBeLessThan(45);
  expect(gemLogin.requests.filter(({ path }) => path.startsWith("/api/profile/"))).toEqual([]);

  const release = (input) => bridge.call("jev_gemlogin_quarantine_release", input);
  expect((await release({})).error).toContain("profile_id is missing");
  expect((await release({ profile_id: 1, issue_group: "Issue-Proxy" })).error).toContain("does not go with");
  expect(await release({ profile_ids: [1, "P2", 999] })).toMatchObject({
    profile_ids: ["1", "2"],
    not_quarantined: ["999"],
  });
  expect((await release({ profile_ids: [1, 2] })).code).toBe("not_found");
  expect((await release({ group: 9 })).released_count).toBe(10);
  expect((await release({ issue_group: "Issue-Unknown" })).released_count).toBe(0);
  expect((await release({ issue_group: "Issue-Proxy" })).released_count).toBe(88);
  expect(await listEntries(bridge)).toEqual([]);
});

test("a checkpoint always quarantines, and a login page only in a task that starts on Facebook", async () => {
  await resetTabs("about:blank");
  await using gemLogin = startFakeGemLogin([mainProfile]);
  // `localhost` represents Facebook, and `127.0.0.1` any other site.
  await using bridge = await connectBridge({
    env: gemLogin.env,
    config: '[quarantine]\nfacebook_hosts = ["localhost"]',
  });
  const getOutcome = async (input) => {
    const [{ status, issue_group }] = await runTask(bridge, [1], input);
    if (issue_group) await bridge.call("jev_gemlogin_quarantine_release", { profile_id: "Main" });
    return issue_group ?? status;
  };
  expect(await getOutcome({ start_url: `${site.crossSiteUrl}/?next=/checkpoint` })).toBe("done");
  expect(await getOutcome({ objective: "Open Our page" })).toBe("blocked");
  expect(await getOutcome({ start_url: `${site.url}/checkpoint/828281030927956/` })).toBe("escalated");
  expect(await getOutcome({ start_url: `${site.crossSiteUrl}/login/` })).toBe("Issue-Facebook-Login");
  expect(await getOutcome({ start_url: `${site.crossSiteUrl}/welcome` })).toBe("Issue-Facebook-Login");
  expect(await getOutcome({ objective: "Open Notices" })).toBe("Issue-Facebook-Checkpoint");
  // The tab still shows the checkpoint, which the next task detects before it navigates.
  const requestCount = site.getRequests("/").length;
  expect([await getOutcome({}), site.getRequests("/").length]).toEqual(["Issue-Facebook-Checkpoint", requestCount]);
});

test("every bridge with the same home directory refuses a quarantined profile until it is released", async () => {
  await resetTabs("about:blank");
  using home = createTempDirectory();
  await using gemLogin = startFakeGemLogin([mainProfile], { scripts: [{ id: "w1", name: "Warm up", parameters: [] }] });
  const env = { ...gemLogin.env, ...shortOutageEnv, JEV_BRIDGE_HOME: home.path };
  await Bun.write(`${env.JEV_BRIDGE_HOME}/jev-bridge.toml`, '[workflow]\nallow = ["w1"]');
  await using firstBridge = await connectBridge({ env });
  await using secondBridge = await connectBridge({ env });
  const { session_id } = await secondBridge.call("jev_gemlogin_navigate", { profile_id: 1, url: site.url });
  const session = secondBridge.session(session_id);
  gemLogin.find(1).raw_proxy = getUnusedUrl();
  await runTask(firstBridge, [1]);
  const replies = await Promise.all([
    ...["start", "inspect"].map((name) => firstBridge.call(`jev_gemlogin_${name}`, { profile_id: 1 })),
    secondBridge.call("jev_gemlogin_navigate", { url: site.url }),
    session.click("About"),
    session.read({ format: "html" }),
    secondBridge
      .call("jev_workflow_run", { workflow_id: "w1", profile_ids: ["Main"] })
      .then(({ results }) => results[0]),
  ]);
  expect(replies.map(({ kind }) => kind)).toEqual(replies.map(() => "quarantined"));
  expect(gemLogin.runs.size).toBe(0);
  expect(await listEntries(secondBridge)).toMatchObject([
    { profile_id: "1", name: "Main", issue_group: "Issue-Proxy" },
  ]);
  await firstBridge.call("jev_gemlogin_quarantine_release", { profile_id: 1 });
  expect((await session.click("About")).ok).toBe(true);
});

test("apply moves only quarantined profiles, to an existing group, and preserves proxy and user agent", async () => {
  const proxyUrl = getUnusedUrl();
  const profileOptions = [
    { raw_proxy: `${proxyUrl}:ann:secret-1` },
    { raw_proxy: proxyUrl, broken: true },
    { raw_proxy: proxyUrl.replace("//", "//ann:secret-1@") },
    {},
  ];
  const ids = [1, 2, 3, 4];
  await using gemLogin = startFakeGemLogin(ids.map((id) => ({ id, name: `P${id}`, ...profileOptions[id - 1] })));
  await using bridge = await connectBridge({ env: { ...gemLogin.env, ...shortOutageEnv } });
  await runTask(bridge, [1, 2, 3]);
  const getLaunchSettings = () => ids.map((id) => ({ ...gemLogin.find(id).launch }));
  const initialSettings = getLaunchSettings();
  const applyGroup = (group_name) => bridge.call("jev_gemlogin_quarantine_apply", { profile_ids: ids, group_name });
  expect((await applyGroup("Issue-Unknown")).error).toContain("no group");
  expect((await applyGroup("Issue-Proxy")).results.map(({ ok }) => ok)).toEqual([true, false, false, false]);
  expect(ids.map((id) => gemLogin.find(id).group_id)).toEqual(["9", null, null, null]);
  expect([getLaunchSettings(), await gemLogin.isOpen(1)]).toEqual([initialSettings, false]);
  expect((await listEntries(bridge)).find(({ profile_id }) => profile_id === "1").moved_to).toBe("Issue-Proxy");
});
