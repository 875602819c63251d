import { afterAll, expect, test } from "bun:test";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { startFakeJev } from "../../fakes/jev.ts";
import { connectBridge, createSharedFixture, runCli } from "../../support/bridge.ts";
import { readPdfFixture, respondWithFile } from "../../support/documents.ts";
import { createHtmlResponse, createPageHtml, startSite, waitUntil } from "../../support/site.ts";
import { startSharedBrowser } from "./gemlogin-fixture.ts";

const QUESTION = "How much does the ferry to Koh Tao cost?";
const ANSWER = "The ferry to Koh Tao costs 650 baht, and the crossing takes two hours.";
const FILLER =
  "<p>The harbour has a market, a temple and several guest houses, all within a short walk of one another.</p>";
const CAPTCHA = "<h1>Verify you are human</h1>";

const renderArticle = (title, body) =>
  createPageHtml(
    `<meta property=article:published_time content=2026-03-01><nav><a href=/>Ferry to Koh Tao</a></nav>
    <article><h1>${title}</h1>${FILLER}${body}</article>`,
    title,
  );
const renderResults = (...results) =>
  `<main><h1>Search results</h1><ul class=results>${results
    .map(
      ([href, title, label = ""]) =>
        `<li>${label}<h3><a href="${href}">${title}</a></h3><p>A page about travel.</p></li>`,
    )
    .join("")}</ul></main>`;

const engine = startSite();
const { browser, resetTabs } = await startSharedBrowser();
const gemLogin = startFakeGemLogin([1, 2].map((id) => ({ id, name: `Profile ${id}`, address: browser.address })));
const env = { ...gemLogin.env, JEV_BRIDGE_SEARCH_URL: `${engine.url}/search?q={query}` };
const { bridge, site } = await createSharedFixture({ env });
afterAll(async () => {
  await gemLogin[Symbol.asyncDispose]();
  engine[Symbol.dispose]();
});
Object.assign(site.routes, {
  "/fares": renderArticle("Island fares", `<h2>From Chumphon</h2><p>${ANSWER}</p>`),
  "/weather": renderArticle("Weather", "<p>It rains in November.</p>"),
  "/captcha": CAPTCHA,
});
const research = (input, options) => bridge.call("jev_research", { question: QUESTION, ...input }, options);
const listReasons = ({ skipped }) =>
  Object.fromEntries(skipped.map(({ url, reason }) => [new URL(url).pathname, reason]));

test("the search engine's results are cited, and adverts, duplicates and blocked pages are skipped", async () => {
  Object.assign(site.routes, {
    "/copy": site.routes["/fares"],
    "/members": createPageHtml("<h1>Log in</h1><form><input name=user><input type=password></form>", "Log in"),
  });
  const wrapUrl = (path) => `/url?q=${encodeURIComponent(site.url + path)}`;
  engine.routes["/search"] = renderResults(
    [wrapUrl("/advert"), "Cheap ferry to Koh Tao", "<span>Sponsored</span>"],
    ...["/captcha", "/members", "/fares", "/missing", "/weather", "/copy"].map((path) => [
      wrapUrl(path),
      `Ferry ${path}`,
    ]),
  );
  const messages = [];
  const reply = await research({}, { onprogress: ({ message }) => messages.push(message) });
  expect(reply).toMatchObject({ status: "done", judged_by: "keywords" });
  const passages = [{ text: ANSWER, heading: "From Chumphon" }];
  expect(reply.sources).toEqual([
    { url: `${site.url}/fares`, title: "Island fares", published: "2026-03-01", passages },
  ]);
  expect(listReasons(reply)).toEqual({
    "/advert": "advert",
    "/captcha": expect.stringContaining("captcha"),
    "/members": expect.stringContaining("login"),
    "/missing": expect.stringContaining("404"),
    "/weather": "no relevant passage",
    "/copy": `duplicate of ${site.url}/fares`,
  });
  expect(site.getRequests("/advert")).toEqual([]);
  expect(messages[0]).toContain("6 results");
  expect((await bridge.call("jev_tasks", { task_id: reply.task_id })).results[0].sources).toEqual(reply.sources);
  const { file } = await bridge.call("jev_tasks", { task_id: reply.task_id, export: "jsonl" });
  expect(await Bun.file(file).json()).toMatchObject({ ...passages[0], url: `${site.url}/fares` });
});

test("a site's search is retried with fewer keywords, and a result's links are followed unless they write", async () => {
  const links = `<a href=/fares>Ferry fares to Koh Tao</a> <a href=/t/7>Delete the ferry to Koh Tao</a>`;
  Object.assign(site.routes, {
    "/home": "<form action=/find><input type=search name=q></form>",
    "/find": ({ url }) =>
      url.searchParams.get("q") === "Koh Tao" ? renderResults(["/guide", "Koh Tao guide"]) : "<p>No results found.</p>",
    "/guide": renderArticle("Guide", `<p>${links}</p>`),
  });
  const reply = await research({ start_url: `${site.url}/home` });
  expect(reply.status).toBe("done");
  expect(reply.sources[0].passages[0].text).toBe(ANSWER);
  expect(site.getRequests("/t/7")).toEqual([]);
});

test("a PDF is cited with its page, and a query in another language ranks the passages", async () => {
  site.routes["/report.pdf"] = respondWithFile(readPdfFixture("report"), "application/pdf");
  const input = { question: "ท่าเรือฝั่งเหนือมีเรืออะไร", queries: ["ferry northern pier"], urls: [`${site.url}/report.pdf`] };
  const { sources, ...reply } = await research(input);
  expect(reply).toMatchObject({ status: "done", skipped: [] });
  expect(sources[0].passages[0]).toMatchObject({ page: 2, text: expect.stringContaining("northern pier") });
});

test("a question that no page answers is not done", async () => {
  const reply = await research({ question: "Who painted the Mona Lisa?", urls: [`${site.url}/fares`] });
  expect(reply).toMatchObject({ status: "stuck", sources: [], summary: expect.stringContaining("Nothing relevant") });
});

test("a captcha on the search page blocks the task, and jev_continue resumes it", async () => {
  engine.routes["/search"] = CAPTCHA;
  const { status, wall, task_id } = await research();
  expect([status, wall.kind]).toEqual(["blocked", "captcha"]);
  engine.routes["/search"] = renderResults([`${site.url}/fares`, "Ferry fares"]);
  expect(await bridge.call("jev_continue", { task_id })).toMatchObject({ status: "done", skipped: [] });
});

test("a 429 response is retried after Retry-After, and a long delay blocks further loads", async () => {
  const delays = ["0", "600"];
  using limited = startSite({
    "*": () => createHtmlResponse("Slow down", { status: 429, headers: { "retry-after": delays.shift() } }),
  });
  for (const path of ["/a", "/b"])
    expect(await research({ urls: [limited.url + path] })).toMatchObject({ status: "blocked", kind: "rate_limit" });
  expect(limited.requests.map(({ path }) => path)).toEqual(["/a", "/a"]);
});

test("profiles read with their cookies in background tabs, which are closed, and a cursor has the rest", async () => {
  site.routes["/mine"] = () => createHtmlResponse("<h1>Mine</h1>", { headers: { "set-cookie": "member=1" } });
  const userTab = await resetTabs(`${site.url}/mine`);
  await browser.waitUntilLoaded("/mine");
  const urls = [1, 2, 3].map((number) => {
    const text = `เรือไปเกาะเต่าลำที่ ${number} ราคา 650 บาท ${"ผู้โดยสารควรมาถึงก่อนเวลาออกเดินทาง ".repeat(20)}`;
    site.routes[`/boat${number}`] = ({ request }) =>
      request.headers.get("cookie") ? renderArticle(`เรือ ${number}`, `<p>${text}</p>`) : CAPTCHA;
    return `${site.url}/boat${number}`;
  });
  const reply = await research({ question: "เรือไปเกาะเต่าราคาเท่าไหร่", urls, profile_ids: ["1", "2"] });
  expect(reply).toMatchObject({ counts: { done: 2 }, left_out: { sources: expect.any(Number) } });
  expect(reply.bytes).toBeLessThan(10_240);
  const remainder = await bridge.call("jev_tasks", { cursor: reply.cursor });
  const citations = [...reply.sources, ...remainder.sources].map(({ profile_id, url }) => `${profile_id} ${url}`);
  expect(citations.sort()).toEqual(["1", "2"].flatMap((id) => urls.map((url) => `${id} ${url}`)));
  await waitUntil(async () => (await browser.tabs()).length === 1);
  expect(await browser.tabs()).toMatchObject([{ id: userTab.id, url: `${site.url}/mine` }]);
});

test("with a key, Jev judges the passages, and keywords decide if it fails", async () => {
  const responses = [{ p1: 0.9, answered: 0.9 }, { p1: 0.1 }, new Response("No credit", { status: 402 })];
  using jev = startFakeJev(() => responses.shift());
  await using keyedBridge = await connectBridge({
    env: { ...jev.env, JEV_PROVIDER: "typesafe" },
    args: ["--cdp-endpoint", browser.url],
  });
  const askQuestion = () => keyedBridge.call("jev_research", { question: QUESTION, urls: [`${site.url}/fares`] });
  expect(await askQuestion()).toMatchObject({ status: "done", judged_by: "jev", usage: { jev_calls: 1 } });
  expect(jev.requests[0].state.passages.p1.text).toBe(ANSWER);
  expect(await askQuestion()).toMatchObject({ status: "stuck", judged_by: "jev", sources: [] });
  expect(await askQuestion()).toMatchObject({ status: "done", judged_by: "keywords", notes: [expect.any(String)] });
});

test("the command prints the sources", async () => {
  const { stdout, code } = await runCli([
    "research",
    QUESTION,
    "--source",
    `${site.url}/fares`,
    "--cdp-endpoint",
    browser.url,
  ]);
  expect([code, JSON.parse(stdout).sources[0].passages[0].text]).toEqual([0, ANSWER]);
});

test("a task's reply has the answer from the end of a long page, and points to jev_research", async () => {
  site.routes["/long"] = renderArticle("Guide", `${FILLER.repeat(200)}<p>${ANSWER}</p>`);
  const reply = await bridge.call("jev_gemlogin_task", {
    profile_ids: ["1"],
    objective: QUESTION,
    start_url: `${site.url}/long`,
  });
  expect(reply.results[0].evidence.pages[0].text.slice(0, 100)).toContain(ANSWER);
  expect(reply.hint).toContain("jev_research");
});
