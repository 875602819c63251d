import { expect, test } from "bun:test";
import { startFakeJev } from "../fakes/jev.ts";
import { connectBridge, createTimeoutEnv } from "../support/bridge.ts";
import { startSite, waitUntil } from "../support/site.ts";

test("a task that exceeds the reply timeout replies running, and jev_continue returns its result", async () => {
  using site = startSite({ "/": "<a href=/a>Alpha</a>", "/a": "<h1>Page A</h1>" });
  const secondDecision = Promise.withResolvers();
  using jev = startFakeJev(({ state }) => (state.steps_taken ? secondDecision.promise : { action: /Alpha/ }));
  const env = { ...jev.env, ...createTimeoutEnv({ replyMs: 100 }), JEV_MCP_TIMEOUT_MS: "100000" };
  await using bridge = await connectBridge({ env });
  const { status, task_id } = await bridge.call("jev_navigate", { task: "The first one", start_url: site.url });
  expect(status).toBe("running");
  const continueTask = () => bridge.call("jev_continue", { task_id });

  await waitUntil(() => jev.requests.length === 2, 30_000);
  const runningReply = await continueTask();
  expect(runningReply).toMatchObject({ status: "running", steps_total: 1 });
  expect((await bridge.call("jev_status", { session_id: runningReply.session_id })).page.url).toBe(`${site.url}/a`);

  secondDecision.resolve({ action: "done", goal_done: 0.99 });
  let finalReply = runningReply;
  await waitUntil(async () => {
    finalReply = await continueTask();
    return finalReply.status !== "running";
  }, 20_000);
  expect(finalReply.status).toBe("done");
});
