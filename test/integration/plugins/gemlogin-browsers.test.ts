import { afterAll, expect, test } from "bun:test";
import { join } from "node:path";
import { createBrowserPool } from "../../fakes/browser-pool.ts";
import { createProfiles, startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { startLegacyCdpProxy } from "../../fakes/legacy-cdp.ts";
import { connectBridge, createTempDirectory, runCli } from "../../support/bridge.ts";
import { respondNever, startSite, waitUntil } from "../../support/site.ts";

const site = startSite({
  "/": "<h1>Home</h1><a href=/news>News</a>",
  "/news": "<h1>News</h1>",
  "/stalled": respondNever,
});
const pool = createBrowserPool();
afterAll(async () => {
  await pool[Symbol.asyncDispose]();
  site[Symbol.dispose]();
});

const UNKNOWN_OBJECTIVE = "Open Missing";

/** A GemLogin and a home directory, which any number of bridges can share. */
function createFixture(maxOpen = 16, getExtraFields = undefined) {
  const home = createTempDirectory();
  const gemLogin = startFakeGemLogin(createProfiles(8, getExtraFields), { pool });
  const env = { ...gemLogin.env, JEV_BRIDGE_HOME: home.path };
  async function connect() {
    const config = `[gemlogin]\nmax_open_browsers = ${maxOpen}\nmax_parallel = 1\nstart_gap_ms = 0`;
    await Bun.write(join(home.path, "jev-bridge.toml"), config);
    const bridge = await connectBridge({ env, config });
    const callTool = (name, input) => bridge.call(`jev_gemlogin_${name}`, input);
    const runTask = (profile_ids, input) =>
      callTool("task", { profile_ids, objective: "Open News", start_url: site.url, ...input });
    return { ...bridge, callTool, runTask };
  }
  return {
    gemLogin,
    env,
    connect,
    async [Symbol.asyncDispose]() {
      await gemLogin[Symbol.asyncDispose]();
      home[Symbol.dispose]();
    },
  };
}

async function pressKey(browser) {
  const [tab] = await browser.tabs();
  await browser.send(tab, "Input.dispatchKeyEvent", { type: "keyDown", key: "a", text: "a" });
}

test("past max_open_browsers the longest idle browser closes, an escalated one last, and never a person's", async () => {
  await using fixture = createFixture(3);
  const { gemLogin } = fixture;
  await using bridge = await fixture.connect();
  expect((await bridge.runTask([1], { objective: UNKNOWN_OBJECTIVE })).counts).toEqual({ escalated: 1 });
  expect((await bridge.runTask([2, 3, 4])).counts).toEqual({ done: 3 });
  expect(gemLogin.listOpenIds()).toEqual([1, 3, 4]);

  await pressKey(await gemLogin.open(3));
  await (await gemLogin.open(4)).openTab(`${site.url}/news`);
  await bridge.runTask([5, 6]);
  expect([gemLogin.listOpenIds(), pool.usage.peak]).toEqual([[3, 4, 6], 3]);

  // A browser that the user closed no longer counts, and a task starts it again.
  await (await gemLogin.open(3)).stop();
  await waitUntil(async () => !(await bridge.callTool("status")).open_profiles.includes("3"));
  expect((await bridge.runTask([3])).counts).toEqual({ done: 1 });
  expect([await gemLogin.isOpen(3), gemLogin.listOpenIds()]).toEqual([true, [3, 4, 6]]);
});

test("which browsers the bridge started, and which a person has used since, is known after SIGKILL", async () => {
  await using fixture = createFixture(3);
  const { gemLogin } = fixture;
  {
    await using killedBridge = await fixture.connect();
    await killedBridge.runTask([1, 2, 3]);
    const exited = new Promise((resolve) => Object.assign(killedBridge.client, { onclose: resolve }));
    process.kill(killedBridge.pid, "SIGKILL");
    await exited;
  }
  await pressKey(await gemLogin.open(1));
  await using bridge = await fixture.connect();
  expect((await bridge.callTool("stop", { profile_id: "P3" })).closed).toBe(true);
  await bridge.runTask([4, 5]);
  expect(gemLogin.listOpenIds()).toEqual([1, 4, 5]);

  // The user's own launch of a profile that the bridge once started.
  await (await gemLogin.open(1)).stop();
  await (await gemLogin.open(1)).waitUntilLoaded("about:blank");
  await bridge.callTool("start", { profile_id: 1 });
  expect((await bridge.callTool("sessions")).sessions.map(({ stop_closes }) => stop_closes)).toEqual([
    true,
    true,
    false,
  ]);
  expect((await bridge.callTool("stop", { profile_id: 1 })).closed).toBe(false);
});

test("close_after applies to a task that is resumed, concluded or cancelled, even during its start", async () => {
  await using fixture = createFixture(16, (id) => ({ startMs: id === 4 ? 500 : 0 }));
  const { gemLogin } = fixture;
  await using bridge = await fixture.connect();
  const input = { close_after: true, objective: UNKNOWN_OBJECTIVE };
  for (const [id, resumption] of [
    [1, { choice: "done" }],
    [2, { cancel: true }],
  ]) {
    const { task_id } = await bridge.runTask([id], input);
    expect(gemLogin.listOpenIds()).toEqual([id]);
    await bridge.call("jev_continue", { task_id, ...resumption });
    expect(gemLogin.listOpenIds()).toEqual([]);
  }
  const steps = [{ action: "click", name: "News" }, { action: "back" }];
  const { task_id } = await bridge.runTask([3], { close_after: true, max_steps: 1, steps });
  expect(gemLogin.listOpenIds()).toEqual([3]);
  expect((await bridge.call("jev_continue", { task_id })).counts).toEqual({ done: 1 });
  expect(gemLogin.listOpenIds()).toEqual([]);

  const controller = new AbortController();
  const taskInput = { profile_ids: [4], start_url: `${site.url}/stalled`, ...input };
  const pendingTask = bridge.call("jev_gemlogin_task", taskInput, { signal: controller.signal });
  await waitUntil(() => gemLogin.listOpenIds().includes(4));
  controller.abort();
  await expect(pendingTask).rejects.toThrow();
  await waitUntil(() => gemLogin.listOpenIds().length === 0, 20_000);
});

test("two bridges use separate tabs, and neither closes a browser that the other is using", async () => {
  await using fixture = createFixture(1);
  const { gemLogin } = fixture;
  await using first = await fixture.connect();
  await using second = await fixture.connect();
  await first.runTask([1]);
  await second.callTool("start", { profile_id: 1 });
  const { url, tabs, notes } = await second.callTool("inspect");
  expect([url, notes[0]]).toEqual(["about:blank", expect.stringContaining("Another bridge")]);
  expect((await second.callTool("inspect", { tab: tabs[1].id })).code).toBe("busy");
  await second.callTool("navigate", { url: site.url });
  expect((await first.callTool("inspect")).url).toBe(`${site.url}/news`);

  await first.runTask([2]);
  expect(await first.callTool("stop", { profile_id: 1 })).toMatchObject({
    closed: false,
    note: expect.stringContaining("Another bridge"),
  });
  expect((await second.callTool("click", { name: "News" })).text).toContain("News");
  expect((await second.callTool("stop")).closed).toBe(true);
  expect(gemLogin.listOpenIds()).toEqual([2]);
});

test("with a corrupt registry, tasks run and the limit holds", async () => {
  await using fixture = createFixture(1);
  await Bun.write(join(fixture.env.JEV_BRIDGE_HOME, "browsers.sqlite"), "not a database, ".repeat(50));
  await using bridge = await fixture.connect();
  expect([(await bridge.runTask([1, 2])).counts, fixture.gemLogin.listOpenIds()]).toEqual([{ done: 2 }, [2]]);
  expect(bridge.output.join()).toContain("browsers.sqlite");
});

test("an old browser is refused by version, and doctor reports versions without starting a profile", async () => {
  await using fixture = createFixture(16, (id) => ({ browser_version: id <= 3 ? "136" : "150" }));
  const { gemLogin } = fixture;
  using oldBrowser = startLegacyCdpProxy((await gemLogin.open(2)).url, 120);
  gemLogin.find(1).address = new URL(oldBrowser.url).host;
  await using bridge = await fixture.connect();
  const { error } = await bridge.callTool("navigate", { profile_id: 1, url: site.url });
  expect(error).toContain("Chromium 120, and the bridge needs 127");
  gemLogin.requests.length = 0;
  const { stdout } = await runCli(["doctor", "--plugins", "gemlogin"], { env: fixture.env });
  expect(stdout).toMatch(/P1.* is open in Chromium 120.*minimum is 127/);
  expect(stdout).toMatch(/P2.* is open in Chromium 136, which cannot hold WebSocket frames/);
  expect(stdout).toMatch(/4, 5, 6, 7, 8: set to Chromium 150/);
  expect(gemLogin.requests.filter(({ path }) => path.includes("/start/"))).toEqual([]);
});
