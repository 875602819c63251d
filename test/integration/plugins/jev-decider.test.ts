import { afterAll, expect, test } from "bun:test";
import { CONTROL_COUNTS, startBenchmarkSite } from "../../../scripts/bench/pages.ts";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { createScriptedAnswers, startFakeJev } from "../../fakes/jev.ts";
import { connectBridge, createTimeoutEnv } from "../../support/bridge.ts";
import { startChromium } from "../../support/chromium.ts";
import { createHtmlResponse, startSite, waitUntil } from "../../support/site.ts";

const site = startSite({
  "/": "<h1>Home</h1><a href=/a>Alpha</a> <a href=/b>Beta</a> <button>Idle</button>",
  "/a": "<h1>Page A</h1><a href=/b>To B</a>",
  "/b": "<h1>Page B</h1><a href=/a>To A</a>",
  "/form": `<form action=/found><input name=from aria-label=From><input name=to aria-label=To>
    <select name=seat aria-label=Seat><option>Any<option>Window</select><button>Find trains</button></form>`,
  "/items": Array.from({ length: 100 }, (_, index) => `<a href=/found?${index}>Item ${index}</a>`).join(" "),
  "/found": "<h1>Trains</h1>",
  "/many": Array.from(
    { length: 3000 },
    (_, index) => `<a href=/n/${index}>${index === 900 ? "ประวัติศาสตร์อยุธยา" : `หัวข้อภาษาไทยที่ยาวมากลำดับที่ ${index}`}</a>`,
  ).join(" "),
  "/n/900": "<h1>อยุธยา</h1>",
  "/n/150": "<h1>150</h1>",
  "/challenge": () =>
    createHtmlResponse("<title>Just a moment...</title><p>Verify you are human. Cloudflare Ray ID: 1</p>", {
      status: 403,
    }),
  "/limited": () => createHtmlResponse("Slow down", { status: 429 }),
  "/login": "<h1>เข้าสู่ระบบ</h1><input aria-label=Email><input type=password aria-label=Password>",
  "/paywall": "<h1>Big story</h1><p>It began on Monday. Subscribe to continue reading.</p>",
  "/article": `<h1>How captchas work</h1>${"<p>Sites ask you to verify you are human, or to log in, and warn of too many requests.</p>".repeat(20)}`,
});

let getAnswers = createScriptedAnswers();
const jev = startFakeJev((...request) => getAnswers(...request));
const browser = await startChromium();
/** The pages are static, so waiting for a late change or for a challenge to pass cannot affect a result. */
const SHORT_TIMEOUT_ENV = createTimeoutEnv({ busyMs: 500, graceMs: 300 });
const ENDPOINT_ARGS = ["--cdp-endpoint", browser.url];
const JEV_ONLY_ARGS = ["--plugins", "jev,browse,gemlogin", ...ENDPOINT_ARGS];
const bridge = await connectBridge({
  env: { ...jev.env, ...SHORT_TIMEOUT_ENV },
  args: JEV_ONLY_ARGS,
});
afterAll(async () => {
  await bridge[Symbol.asyncDispose]();
  await browser.stop();
  for (const server of [jev, site]) server[Symbol.dispose]();
});

function runTask(path, task, script, input = {}, targetBridge = bridge) {
  getAnswers = script;
  jev.requests.length = 0;
  return targetBridge.call("jev_navigate", { task, start_url: site.url + path, screenshot: "none", ...input });
}

test("each form step is one request on a shared connection, and the trace reports the cost", async () => {
  const script = createScriptedAnswers(
    { action: /^type_.*"From"/, text: /Huế.*"From"/ },
    { action: /^type_.*"To"/, text: /Đà Nẵng.*"To"/ },
    /"Window"/,
    /Find trains/,
  );
  const result = await runTask("/form", 'Trains to "Đà Nẵng." with a window seat', script, {
    values: { origin: "Huế" },
  });
  expect(Object.fromEntries(new URL(result.final_url).searchParams)).toEqual({
    from: "Huế",
    to: "Đà Nẵng.",
    seat: "Window",
  });
  expect(result).toMatchObject({
    status: "done",
    model: "jev-1.14.0",
    jev_provider: "typesafe",
    usage: { jev_calls: 5 },
  });
  expect(result.steps[0]).toMatchObject({
    executed_action: expect.stringMatching(/^type_e\d+$/),
    top_probability: 0.9,
    goal_done: 0.02,
    stuck: 0.02,
  });
  expect(result.usage.est_cost_usd).toBeCloseTo((result.usage.input_tokens * 0.042) / 1e6, 7);
  expect(new Set(jev.requests.map(({ port }) => port)).size).toBe(1);
  expect(Object.keys(jev.requests[1].questions).sort()).toEqual([
    "action",
    "goal_done",
    "key",
    "prev_ok",
    "stuck",
    "text",
  ]);
});

test("inconsistent answers cause one follow-up request", async () => {
  const getMismatchedAnswers = (body, requestNumber) =>
    requestNumber === 1
      ? { action: /^type_.*"To"/, text: /"From"/ }
      : requestNumber === 2
        ? { text: /Hue/ }
        : createScriptedAnswers()(body);
  const result = await runTask("/form", "Trains", getMismatchedAnswers, { values: { city: "Hue" } });
  expect(result.steps[0].detail).toBe('type "Hue" into textbox "To"');
  expect(Object.keys(jev.requests[1].questions)).toEqual(["text"]);

  const prematureDone = await runTask("/", "The first page", (body, requestNumber) =>
    requestNumber === 1 ? { action: "done", goal_done: 0.1 } : createScriptedAnswers(/Alpha/)(body),
  );
  expect([prematureDone.status, prematureDone.final_url]).toEqual(["done", `${site.url}/a`]);
});

test("a low-probability choice escalates with ranked candidates, and the host's choice resumes the task", async () => {
  const escalation = await runTask("/", "The second page", createScriptedAnswers({ action: [/Beta/, 0.3] }));
  expect(escalation).toMatchObject({
    status: "escalated",
    reason: expect.stringContaining("0.3"),
    page: { content: expect.stringContaining("Home") },
  });
  expect(escalation.candidates[0]).toMatchObject({ choice: "c1", name: "Beta", probability: 0.3 });
  expect((await bridge.call("jev_continue", { task_id: escalation.task_id, choice: "c99" })).code).toBe(
    "invalid_arguments",
  );
  expect(await bridge.call("jev_continue", { task_id: escalation.task_id, choice: "c1" })).toMatchObject({
    status: "done",
    final_url: `${site.url}/b`,
  });
});

test("a field without a text candidate escalates, and values resume the task", async () => {
  const escalation = await runTask("/form", "Trains home", createScriptedAnswers(/^type_.*"To"/));
  expect(escalation.candidates[0]).toMatchObject({ name: "To", needs_value: true });
  const resumed = await bridge.call("jev_continue", {
    task_id: escalation.task_id,
    choice: "c1",
    values: { To: "เชียงใหม่" },
  });
  expect(resumed.steps[1]).toMatchObject({ by: "host", detail: 'type "เชียงใหม่" into textbox "To"' });
});

test("ineffective and cyclic actions are not offered again, and the task never ends as done", async () => {
  const idleResult = await runTask("/", "Make it work", () => ({ action: /Idle/ }));
  expect([idleResult.status, idleResult.steps_total]).toEqual(["escalated", 2]);
  const cycleResult = await runTask("/a", "Find C", () => ({ action: /To [AB]/ }));
  expect([cycleResult.status, cycleResult.steps_total]).toEqual(["escalated", 3]);
  expect((await runTask("/", "Make it work", createScriptedAnswers(/Idle/))).status).toBe("escalated");
  expect((await runTask("/missing", "Open it", createScriptedAnswers())).status).toBe("escalated");
  expect((await runTask("/", "Fly", () => ({ stuck: 0.95 }))).status).toBe("stuck");
});

test("a task that reached max_steps resumes with jev_continue", async () => {
  const result = await runTask("/", "B by way of A", createScriptedAnswers(/Alpha/, /To B/), { max_steps: 1 });
  expect(result.status).toBe("max_steps");
  expect(await bridge.call("jev_continue", { task_id: result.task_id })).toMatchObject({
    status: "done",
    final_url: `${site.url}/b`,
  });
});

test.each([
  ["/challenge", "captcha"],
  ["/limited", "rate_limit"],
  ["/login", "login"],
  ["/paywall", "paywall"],
])("the blocker at %s ends the task before any Jev request", async (path, kind) => {
  const result = await runTask(path, "Read the story", createScriptedAnswers());
  expect([result.status, result.kind, jev.requests.length]).toEqual(["blocked", kind, 0]);
  if (kind === "captcha") expect(result.bot_protection).toMatchObject({ provider: "cloudflare", kind: "challenge" });
});

test("an article about blockers is not a blocker", async () => {
  expect((await runTask("/article", "Read the story", createScriptedAnswers())).status).toBe("done");
});

test("a request stays within 9 KB, offers link 900 of 3,000, and paginates the rest", async () => {
  expect((await runTask("/many", "อ่านประวัติศาสตร์อยุธยา", createScriptedAnswers(/อยุธยา/))).final_url).toEndWith("/n/900");
  const getPaginatedAnswers = (body) =>
    body.state.steps_taken ? createScriptedAnswers()(body) : { action: /ที่ 150"|^more_controls/ };
  const requestSizes = jev.requests.map(({ bytes }) => bytes);
  expect((await runTask("/many", "The right one", getPaginatedAnswers)).final_url).toEndWith("/n/150");
  using shop = startBenchmarkSite();
  getAnswers = createScriptedAnswers(/^type_.*Nickname/, /Count/);
  await bridge.call("jev_navigate", {
    task: "Count the stock",
    start_url: `${shop.url}/shop/${CONTROL_COUNTS[1]}`,
    values: { a: "b" },
  });
  expect(Math.max(...requestSizes, ...jev.requests.map(({ bytes }) => bytes))).toBeLessThanOrEqual(9000);
});

test("an invalid answer fails the task, and the reply keeps the completed steps", async () => {
  const invalidResponse = Response.json({ answers: {} });
  const result = await runTask("/", "B", ({ state }) => (state.steps_taken ? invalidResponse : { action: /Alpha/ }));
  expect(result).toMatchObject({ status: "error", code: "model_failed", final_url: `${site.url}/a`, steps_total: 1 });
});

test.each([
  ["ollama", { keyless: true, maxOptions: 26 }, 2],
  // These limits are not known in advance, so the first request is rejected and sent again with fewer options.
  ["compatible", { keyless: true, maxOptions: 26 }, 3],
  ["typesafe", { maxTokens: 1500 }, 3],
])("a task on %s stays within the limits %j", async (provider, limits, requestCount) => {
  using limitedJev = startFakeJev(createScriptedAnswers(/Item 77"/), limits);
  const config = `[jev]\nprovider = "${provider}"\nendpoint = "${limitedJev.endpoint}"`;
  const env = { TYPESAFE_API_KEY: limitedJev.key };
  await using limitedBridge = await connectBridge({ config, env, args: JEV_ONLY_ARGS });
  const result = await runTask("/items", "I want item 77", getAnswers, {}, limitedBridge);
  expect(result).toMatchObject({ status: "done", final_url: `${site.url}/found?77`, jev_provider: provider });
  expect(limitedJev.requests).toHaveLength(requestCount);
});

test("a rejected key fails the task without falling back to another decider", async () => {
  await using configuredBridge = await connectBridge({
    env: { ...jev.env, TYPESAFE_API_KEY: "not-the-right-key-1" },
    args: ENDPOINT_ARGS,
  });
  const result = await runTask("/", "Something vague", createScriptedAnswers(), {}, configuredBridge);
  expect([result.isError, result.error, result.next_step]).toEqual([
    true,
    expect.stringContaining("rejected the API key"),
    expect.stringContaining("TYPESAFE_API_KEY"),
  ]);
  expect(jev.requests).toHaveLength(1);
});

test("a firewall's HTML 403 escalates the task, and does not blame the key", async () => {
  const result = await runTask("/", "Something vague", () => createHtmlResponse("<h1>Blocked</h1>", { status: 403 }));
  expect(result).toMatchObject({ status: "escalated", reason: expect.stringContaining("firewall") });
  expect(result.reason).not.toContain("key");
  expect(result.candidates.map(({ name }) => name)).toContain("Alpha");
});

test("reaching max_task_usd escalates the task", async () => {
  await using configuredBridge = await connectBridge({
    env: jev.env,
    args: JEV_ONLY_ARGS,
    config: "[jev]\nmax_task_usd = 0.00001",
  });
  expect(await runTask("/", "B", createScriptedAnswers(/Alpha/, /To B/), {}, configuredBridge)).toMatchObject({
    status: "escalated",
    reason: expect.stringContaining("spending cap"),
    usage: { jev_calls: 1 },
  });
});

test("jev_decide sends the page of the only open session", async () => {
  getAnswers = () => ({ kind: "shop" });
  await using decideBridge = await connectBridge({ env: jev.env, args: JEV_ONLY_ARGS });
  const questions = { kind: { type: "choice", instructions: "What is it?", criteria: { news: null, shop: null } } };
  expect((await decideBridge.call("jev_decide", { questions })).code).toBe("not_found");
  await decideBridge.open(site.url);
  expect((await decideBridge.call("jev_decide", { instruction: "Classify", questions })).answers.kind.choice).toBe(
    "shop",
  );
  expect(jev.requests.at(-1).state.page.text).toContain("Home");
  const invalidInput = { questions: { q: { type: "score", criteria: ["one"] } } };
  expect((await decideBridge.call("jev_decide", invalidInput)).error).toContain("questions.q needs an array");
});

test.each([false, true])("progress is reported, and cancellation releases the session (HTTP: %p)", async (http) => {
  await using profiles = startFakeGemLogin([{ id: 1, name: "Main", address: browser.address }]);
  const args = ["--plugins", "jev,gemlogin"];
  await using profileBridge = await connectBridge({ env: { ...jev.env, ...profiles.env }, args, http });
  const [secondRequest, secondAnswer] = [Promise.withResolvers(), Promise.withResolvers()];
  getAnswers = ({ state }) => {
    if (!state.steps_taken) return { action: /Alpha/ };
    secondRequest.resolve();
    return secondAnswer.promise;
  };
  const [controller, progressMessages] = [new AbortController(), []];
  const options = { signal: controller.signal, onprogress: ({ message }) => progressMessages.push(message) };
  const pendingCall = profileBridge
    .call("jev_gemlogin_task", { profile_ids: [1], objective: "B", start_url: site.url }, options)
    .catch(() => "cancelled");
  await secondRequest.promise;
  await waitUntil(() => progressMessages.length > 0);
  controller.abort();
  expect(await pendingCall).toBe("cancelled");
  // This call queues behind the task, so it returns only after the task has released the session.
  expect((await profileBridge.call("jev_gemlogin_inspect")).url).toBe(`${site.url}/a`);
  secondAnswer.resolve({ action: /To B/ });
  expect((await profileBridge.call("jev_gemlogin_inspect")).url).toBe(`${site.url}/a`);
});
