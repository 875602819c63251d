import { afterAll, expect, test } from "bun:test";
import { createProfiles, startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { connectBridge, createTempDirectory, createTimeoutEnv, toLocalPath } from "../../support/bridge.ts";
import { respondNever, startSite, waitUntil } from "../../support/site.ts";
import { startSharedBrowser } from "./gemlogin-fixture.ts";

const CONFIG = "[gemlogin]\nmax_parallel = 1\nstart_gap_ms = 0";
const { browser } = await startSharedBrowser();
const gemLogin = startFakeGemLogin(createProfiles(4, () => ({ address: browser.address })));
afterAll(() => gemLogin[Symbol.asyncDispose]());

const createAccountPage = (user, price) =>
  `<header><p>สวัสดี ${user}</p><a href=/logout>ออกจากระบบ</a></header><h1>ชาไทย</h1><p>ราคา ฿${price}</p><h2>จัดส่ง</h2><p>ส่งฟรีทั่วประเทศ</p><p>คะแนนสะสมของ ${user}</p>`;

/** The profiles run in order, so the page of each is the next in `pages`. */
const startAccountSite = (pages) => startSite({ "/": () => pages.shift()() });

const createInput = (site, profile_ids) => ({
  profile_ids,
  objective: "Open the tea page",
  steps: [{ action: "navigate", url: site.url }],
  read: { query: "ราคา" },
});

test("read groups what the accounts see, and names the one that is signed out", async () => {
  using site = startAccountSite([
    () => createAccountPage("Ann", 120),
    () => createAccountPage("Bo", 99),
    () => "<h1>Sign in</h1><form method=post><input name=user><input type=password><button>Sign in</button></form>",
    () => createAccountPage("Chai", 120),
  ]);
  await using bridge = await connectBridge({ env: gemLogin.env, config: CONFIG });
  const reply = await bridge.call("jev_gemlogin_task", createInput(site, [1, 2, 3, "P4"]));
  expect(reply).toMatchObject({
    counts: { done: 3, blocked: 1 },
    answers: [
      { profile_ids: ["1", "P4"], text: expect.stringContaining("฿120") },
      { profile_ids: ["2"], text: expect.stringContaining("฿99") },
    ],
    attention: [{ status: "blocked", kind: "login", profile_ids: ["3"] }],
  });
  expect(reply.results.map(({ signed_in }) => signed_in)).toEqual([true, true, false, true]);

  await bridge.call("jev_gemlogin_stop", { profile_id: 3 });
  expect((await bridge.call("jev_tasks", { profile_id: 4 })).tasks).toMatchObject([{ counts: reply.counts }]);
  const { file } = await bridge.call("jev_tasks", { task_id: reply.task_id, export: "xlsx" });
  expect((await Bun.file(toLocalPath(file)).text()).slice(0, 2)).toBe("PK");
});

test("after SIGKILL, the finished results are stored and the task is interrupted", async () => {
  using home = createTempDirectory();
  using site = startAccountSite([() => createAccountPage("Ann", 120), respondNever]);
  const env = { ...gemLogin.env, ...createTimeoutEnv({ replyMs: 100 }), JEV_BRIDGE_HOME: home.path };
  await Bun.write(`${home.path}/jev-bridge.toml`, CONFIG);
  await using killed = await connectBridge({ env });
  const { task_id } = await killed.call("jev_gemlogin_task", createInput(site, [1, 2, 3]));
  await waitUntil(() => site.requests.length === 2);
  const progress = await killed.call("jev_continue", { task_id });
  expect(progress.counts).toEqual({ done: 1, running: 1, queued: 1 });
  expect((await killed.call("jev_continue", { task_id })).results[0]).toEqual({ profile_id: "1", status: "done" });
  process.kill(killed.pid, "SIGKILL");

  await using restarted = await connectBridge({ env });
  await waitUntil(async () => (await restarted.call("jev_tasks")).tasks[0].status === "interrupted");
  expect(await restarted.call("jev_tasks", { task_id })).toMatchObject({
    counts: { done: 1, interrupted: 2 },
    answers: [{ profile_ids: ["1"], text: expect.stringContaining("฿120") }],
    results: [
      { status: "done", signed_in: true, evidence: { pages: [{ url: `${site.url}/` }] } },
      { status: "interrupted" },
      { status: "interrupted" },
    ],
  });
});

test("a GemLogin that does not answer gives running with a task_id, which can be cancelled", async () => {
  using silentGemLogin = startSite({ "*": respondNever });
  await using bridge = await connectBridge({
    env: { GEMLOGIN_BASE: silentGemLogin.url, ...createTimeoutEnv({ replyMs: 100 }) },
  });
  const { status, task_id } = await bridge.call("jev_gemlogin_task", { profile_ids: ["P1"], objective: "Open About" });
  expect(status).toBe("running");
  await bridge.call("jev_continue", { task_id, cancel: true });
  expect(await bridge.call("jev_tasks", { task_id })).toMatchObject({ status: "failed", cancelled_count: 1 });
});
