import { afterAll, expect, test } from "bun:test";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { createScriptedAnswers, startFakeJev } from "../../fakes/jev.ts";
import { connectBridge } from "../../support/bridge.ts";
import { GOAL, getProfileId, startHelpSite, startHelpSiteJev } from "../../support/replay-comparison.ts";
import { startSite } from "../../support/site.ts";

/** The help site serves its alternative layout to profile 4. */
const PROFILE_IDS = [1, 2, 4];

const gemLogin = startFakeGemLogin(PROFILE_IDS.map((id) => ({ id, name: `P${id}` })));
await Promise.all(PROFILE_IDS.map(gemLogin.open));
afterAll(() => gemLogin[Symbol.asyncDispose]());

/**
 * Runs `objective` on profile 1 and then on profile 2, and returns the second result.
 * Without `answerQuestions` there is no Jev key, and the host chooses "Beta" for profile 1.
 */
async function runSequentially(pagesByPath, objective, answerQuestions, input = {}) {
  const routes = Object.entries(pagesByPath).map(([path, renderPage]) => [
    path,
    ({ request }) => renderPage(getProfileId(request)),
  ]);
  using site = startSite({ ...Object.fromEntries(routes), "*": "<h1>Elsewhere</h1>" });
  using jev = startFakeJev(answerQuestions);
  await using bridge = await connectBridge({ env: { ...gemLogin.env, ...(answerQuestions && jev.env) } });
  const runOnProfile = async (id) =>
    (await bridge.call("jev_gemlogin_task", { profile_ids: [id], objective, start_url: site.url, ...input }))
      .results[0];
  const firstResult = await runOnProfile(1);
  if (!answerQuestions) await bridge.call("jev_continue", { task_id: firstResult.task_id, choice: "Beta" });
  const secondResult = await runOnProfile(2);
  return { ...secondResult, deciders: secondResult.steps.map(({ by }) => by), site };
}

test("concurrent profiles share one Jev call per step and layout", async () => {
  using site = startHelpSite();
  using jev = startHelpSiteJev({ delayMs: 160 });
  await using bridge = await connectBridge({ env: { ...gemLogin.env, ...jev.env } });
  let reply = await bridge.call("jev_gemlogin_task", {
    profile_ids: PROFILE_IDS,
    objective: GOAL,
    start_url: site.url,
  });
  while (reply.status === "running") reply = await bridge.call("jev_continue", { task_id: reply.task_id });
  for (const [index, { status, session_id }] of reply.results.entries()) {
    const { url, text } = await bridge.session(session_id).read();
    expect([status, url, text.split("\n")[0]]).toEqual([
      "done",
      `${site.url}/visit`,
      `Hello, Person${PROFILE_IDS[index]}`,
    ]);
  }
  const [layoutCount, stepCount] = [2, 3];
  expect(reply.results).toHaveLength(PROFILE_IDS.length);
  expect(jev.requests).toHaveLength(layoutCount * stepCount);
});

test("a later task replays a model's decisions and a host's choice", async () => {
  const pages = { "/": () => "<a href=/a>Alpha</a> <a href=/b>Beta</a>" };
  const afterJev = await runSequentially(pages, "The second one", createScriptedAnswers(/Beta/));
  expect(afterJev.deciders).toEqual(["replay", "replay"]);
  const afterHost = await runSequentially(pages, "The second one", undefined);
  expect(afterHost.steps[0]).toMatchObject({ by: "replay", detail: 'click link "Beta"' });
});

test("a page with a different price or an error message is a cache miss", async () => {
  const shopPages = { "/": (id) => `<p><a href=/a>Alpha</a> ฿${id === 1 ? 10 : 30}<p><a href=/b>Beta</a> ฿20` };
  const selectCheaper = (body) => createScriptedAnswers(body.state.page.text.includes("฿10") ? /Alpha/ : /Beta/)(body);
  expect((await runSequentially(shopPages, "Which costs less?", selectCheaper)).url).toEndWith("/b");

  const reportPages = {
    "/": () => "<a href=/report>Open</a>",
    "/report": (id) => `<h1>Figures</h1><p>${id === 1 ? "All is well" : "Sorry, try later"}</p>`,
  };
  const openReport = (body) => (body.state.page.text.includes("Sorry") ? {} : createScriptedAnswers(/Open/)(body));
  expect(await runSequentially(reportPages, "How are things?", openReport)).toMatchObject({
    status: "escalated",
    deciders: ["replay", "jev"],
  });
});

test("typed text is replayed if it came from values, but not if it came from a profile's page", async () => {
  const pages = {
    "/": (id) => `<p>Your code is AB${id}00X</p><form action=/x><input name=q type=search aria-label=Lookup></form>`,
  };
  const searchFor = (text) => createScriptedAnswers({ action: /^search_/, text });
  expect(await runSequentially(pages, "Track it", searchFor(/AB\d/))).toMatchObject({
    deciders: ["jev", "jev"],
    url: expect.stringContaining("AB200X"),
  });
  expect(await runSequentially(pages, "Track it", searchFor(/parcel/), { values: { what: "parcel" } })).toMatchObject({
    deciders: ["replay", "replay"],
    url: expect.stringContaining("parcel"),
  });
});

test("a replayed step is checked by the guards, and one without effect is not reported as done", async () => {
  const runWithHandler = (secondProfileHandler) =>
    runSequentially(
      { "/": (id) => `<button onclick="${id === 1 ? "this.after('Shown')" : secondProfileHandler}">Go on</button>` },
      "Carry on",
      createScriptedAnswers(/Go on/),
    );
  const { status, deciders, site } = await runWithHandler("fetch('/x', {method: 'DELETE'})");
  expect([status, deciders, site.getRequests("/x")]).toEqual(["blocked", ["replay"], []]);
  expect((await runWithHandler("")).status).toBe("escalated");
});
