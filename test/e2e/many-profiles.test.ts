import { expect, test } from "bun:test";
import { createProfiles, startFakeGemLogin } from "../fakes/gemlogin.ts";
import { connectBridge, createTimeoutEnv } from "../support/bridge.ts";
import { startChromium } from "../support/chromium.ts";
import { getUnusedUrl, startSite, waitUntil } from "../support/site.ts";

const PROFILE_COUNT = 200;
const STATUS_BY_BEHAVIOR = {
  hung: "running",
  broken: "failed",
  unknown: "failed",
  crashed: "done",
  slow: "done",
  healthy: "done",
};

function getBehavior(id) {
  if (id <= 3) return "hung";
  if (id === 5) return "slow";
  return { 4: "broken", 6: "healthy", 8: "crashed" }[id % 50] ?? "unknown";
}

test("200 healthy, slow, broken, hung, crashed and unknown profiles each get their own status", async () => {
  using site = startSite({ "/": "<a href=/about>About</a>", "/about": "<h1>About</h1>" });
  await using healthyBrowser = await startChromium(site.url);
  await using crashingBrowser = await startChromium();
  const optionsByBehavior = {
    hung: { address: getUnusedUrl(), startMs: 100_000 },
    broken: { broken: true },
    slow: { address: healthyBrowser.address, startMs: 500 },
    healthy: { address: healthyBrowser.address },
    crashed: { address: crashingBrowser.address },
  };
  const profiles = createProfiles(PROFILE_COUNT, (id) => optionsByBehavior[getBehavior(id)]);
  const ids = profiles.map(({ id }) => id);
  await using gemLogin = startFakeGemLogin(profiles.filter(({ id }) => getBehavior(id) !== "unknown"));
  await using bridge = await connectBridge({
    env: { ...gemLogin.env, ...createTimeoutEnv({ replyMs: 300 }) },
    config: "[gemlogin]\nstart_gap_ms = 0\nmax_starting = 8",
  });
  const crashedIds = ids.filter((id) => getBehavior(id) === "crashed");
  await bridge.call("jev_gemlogin_start_many", { profile_ids: crashedIds });
  await waitUntil(
    async () => (await bridge.call("jev_gemlogin_sessions")).sessions.length === crashedIds.length,
    30_000,
  );
  await crashingBrowser.stop();
  // The task starts these profiles again.
  for (const id of crashedIds) gemLogin.find(id).address = healthyBrowser.address;
  await waitUntil(async () => (await bridge.call("jev_gemlogin_status")).open_profiles.length === 0);
  await healthyBrowser.waitUntilLoaded(site.url);

  let reply = await bridge.call("jev_gemlogin_task", {
    profile_ids: ids,
    objective: "Open About",
    start_url: site.url,
  });
  await waitUntil(async () => {
    reply = await bridge.call("jev_continue", { task_id: reply.task_id });
    return reply.counts.running === 3 && !reply.counts.queued;
  }, 45_000);
  expect(reply.status).toBe("running");
  expect(reply.bytes).toBeLessThan(8000);
  const results = [...reply.results];
  while (reply.cursor) {
    reply = await bridge.call("jev_tasks", { cursor: reply.cursor });
    results.push(...reply.results);
  }
  expect(results.map(({ status }) => status)).toEqual(ids.map((id) => STATUS_BY_BEHAVIOR[getBehavior(id)]));
});
