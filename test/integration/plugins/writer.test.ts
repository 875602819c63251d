import { afterAll, beforeEach, expect, test } from "bun:test";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { createScriptedAnswers, startFakeJev } from "../../fakes/jev.ts";
import { connectBridge } from "../../support/bridge.ts";
import { startSite } from "../../support/site.ts";

const GOAL = "something for cold feet";
const COMPLETION_PATH = "/v1/chat/completions";

const site = startSite({
  "/": "<form action=/results><input name=q type=search aria-label=Search></form>",
  "/results": "<h1>Results</h1>",
});
const model = startSite();
const jev = startFakeJev(createScriptedAnswers(/^search_/));
const profiles = startFakeGemLogin();
const env = {
  ...jev.env,
  ...profiles.env,
  JEV_BROWSER_TYPE_BASE_URL: `${model.url}/v1`,
  OPENAI_API_KEY: "sk-test-key-1",
};

beforeEach(() => {
  model.requests.length = 0;
  model.routes[COMPLETION_PATH] = () => Response.json({ choices: [{ message: { content: '"warm socks"' } }] });
});
afterAll(async () => {
  await profiles[Symbol.asyncDispose]();
  for (const server of [site, model, jev]) server[Symbol.dispose]();
});

const runProfileTask = async (bridge) =>
  (await bridge.call("jev_gemlogin_task", { profile_ids: [1], objective: GOAL, start_url: site.url })).results[0];
const runNavigateTask = (bridge) =>
  bridge.call("jev_navigate", { task: GOAL, start_url: site.url, screenshot: "none" });

test("an auto-detected provider fills a field in an ephemeral session, but never on a profile", async () => {
  await using bridge = await connectBridge({ env });
  expect((await runProfileTask(bridge)).status).toBe("escalated");
  expect(model.requests).toEqual([]);
  expect(await runNavigateTask(bridge)).toMatchObject({
    final_url: `${site.url}/results?q=warm+socks`,
    typing_provider: "compatible",
  });
  expect(model.requests[0].headers.get("authorization")).toBeNull();
});

test("an explicit provider fills a field on a profile, and its failure is a warning", async () => {
  const args = ["--cdp-endpoint", (await profiles.open(1)).url];
  await using bridge = await connectBridge({ args, env: { ...env, JEV_BROWSER_TYPE_PROVIDER: "openai" } });
  expect((await runProfileTask(bridge)).url).toEndWith("q=warm+socks");
  expect(model.requests[0].headers.get("authorization")).toBe("Bearer sk-test-key-1");
  model.routes[COMPLETION_PATH] = () =>
    Response.json([{ error: { code: 404, message: "This model is no longer available." } }], { status: 404 });
  expect(await runNavigateTask(bridge)).toMatchObject({
    status: "escalated",
    degraded: true,
    summary: expect.stringMatching(/HTTP 404 for model=.*no longer available/),
    warnings: [{ code: "typing_generator_error" }],
  });
});
