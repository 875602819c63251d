import { expect, test } from "bun:test";
import { getElementNames } from "../../support/bridge.ts";
import { createHtmlResponse, respondAfter, respondNever, waitUntil } from "../../support/site.ts";
import { createPooledFixture, OUTPUT_HTML } from "./fixture.ts";

// These tests mostly wait on timers and delayed responses, so they run concurrently.
const { openPage, site, bridge } = await createPooledFixture({ poolSize: 3 });
const createFetchScript = (path) => `fetch('${path}').then(r => r.text()).then(t => out.textContent = t)`;

test.concurrent.each([
  ["a slow request", createFetchScript("/slow")],
  ["a timer", "setTimeout(() => out.textContent = 'Result', 300)"],
  ["a request after a debounce", `setTimeout(() => ${createFetchScript("/slow")}, 250)`],
  ["a chain of requests", `fetch('/slow').then(() => ${createFetchScript("/slow?2")})`],
  ["a timer after a request", "fetch('/slow').then(() => setTimeout(() => out.textContent = 'Result', 200))"],
  ["a request behind a loading indicator", `out.textContent = 'Loading…'; ${createFetchScript("/slower")}`],
  [
    "a timer behind a loading indicator",
    "out.textContent = 'กำลังโหลด'; setTimeout(() => out.textContent = 'Result', 900)",
  ],
  [
    "a timer after a small change",
    "this.setAttribute('aria-pressed', true); setTimeout(() => out.textContent = 'Result', 300)",
  ],
  [
    "a button that disables itself",
    "this.disabled = true; setTimeout(() => { this.disabled = false; out.textContent = 'Result' }, 1500)",
  ],
  [
    "an opacity animation",
    "out.style.opacity = 0; out.textContent = 'Result'; out.animate({opacity: [0, 0, 1]}, {duration: 300, fill: 'forwards'})",
  ],
  [
    "a dynamically loaded script",
    "document.head.append(Object.assign(document.createElement('script'), {src: '/slow.js'}))",
  ],
  [
    "animation frames",
    "let n = 0; const f = () => ++n < 8 ? requestAnimationFrame(f) : out.textContent = 'Result'; f()",
  ],
  [
    "a worker",
    "new Worker(URL.createObjectURL(new Blob(['setTimeout(() => postMessage(1), 100)']))).onmessage = () => out.textContent = 'Result'",
  ],
])("the result of %s is in the click's reply", async (_, script) => {
  await using tab = await openPage(
    `<button onclick="${script.replace("URL.", "window.URL.")}">Show</button>${OUTPUT_HTML}`,
    {
      "/slow": respondAfter(300, "Result"),
      "/slower": respondAfter(1500, "Result"),
      "/slow.js": respondAfter(300, "out.textContent = 'Result'"),
    },
  );
  expect((await tab.click("Show")).text).toContain("Result");
});

const createTaskChainScript = (finalScript) =>
  `let n = 0; const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => { for (const t = Date.now(); Date.now() - t < 2; ); ++n < 8 ? port2.postMessage(0) : ${finalScript} };
  port2.postMessage(0)`;

test.concurrent.each([
  ["a task chain", createTaskChainScript("out.textContent = 'Result'")],
  ["a task chain followed by a request", createTaskChainScript(createFetchScript("/slow"))],
  ["a short timer", "setTimeout(() => out.textContent = 'Result', 70)"],
  [
    "the next animation frame",
    "addEventListener('load', () => requestAnimationFrame(() => out.textContent = 'Result'))",
  ],
  [
    "timers after the load event",
    `addEventListener('load', () => setTimeout(() => setTimeout(() => ${createFetchScript("/slow")})))`,
  ],
])("the reply to a navigation includes content that the page adds in %s", async (_, script) => {
  await using tab = await openPage("<a href=/full>Open</a>", {
    "/full": `<p>${"Plenty of text. ".repeat(40)}</p>${OUTPUT_HTML}<script src=/start.js></script>`,
    "/start.js": () => new Response(script),
    "/slow": respondAfter(300, "Result"),
  });
  expect((await tab.click("Open")).text).toContain("Result");
});

test.concurrent("typing in a combobox returns its suggestions, after a debounce and a request", async () => {
  await using tab = await openPage(
    `<input role=combobox aria-label=City oninput="clearTimeout(window.t); t = setTimeout(async () => options.innerHTML = await (await fetch('/suggest')).text(), 450)"><ul id=options role=listbox></ul>`,
    { "/suggest": respondAfter(150, "<li role=option>Hanoi</li>") },
  );
  expect(getElementNames(await tab.type("City", "Han"))).toContain("Hanoi");
});

test.concurrent.each([
  ["instant", ""],
  ["smooth", "<style>html{scroll-behavior:smooth}</style>"],
])("a fragment link with %s scrolling returns the content at its target", async (_, style) => {
  const createFiller = (name) =>
    `<p>${name} filler that runs on for a good while, as the text of a page does.</p>`.repeat(60);
  await using tab = await openPage(
    `${style}<a href=#far>Jump</a>${createFiller("Early")}<h2 id=far>Far</h2>${createFiller("Late")}`,
  );
  expect((await tab.click("Jump")).text.slice(0, 1500)).toContain("Far\nLate filler");
});

test.concurrent("a fragment navigation waits for the result of its timer", async () => {
  await using tab = await openPage(
    `<a href=#out onclick="setTimeout(() => out.textContent = 'Result', 300)">Jump</a>${OUTPUT_HTML}`,
  );
  expect((await tab.click("Jump")).text).toContain("Result");
});

test.concurrent("a fragment navigation waits for lazily loaded content", async () => {
  await using tab = await openPage(
    `<a href=#out>Jump</a><div style="height:3000px"></div>${OUTPUT_HTML}
    <script>new IntersectionObserver(([entry]) => entry.isIntersecting && ${createFetchScript("/slow")}).observe(out)</script>`,
    { "/slow": respondAfter(300, "Result") },
  );
  expect((await tab.click("Jump")).text).toContain("Result");
});

test.concurrent("typing in a plain field does not wait for a timer", async () => {
  await using tab = await openPage(
    `<input aria-label=Street oninput="setTimeout(() => out.textContent = 'Late', 500)">${OUTPUT_HTML}`,
  );
  expect((await tab.type("Street", "Main")).text).toBe("");
});

test.concurrent("polling, clocks and pending background requests neither delay an action nor count as its result", async () => {
  await using tab = await openPage(
    `<p>${"Plenty of text. ".repeat(20)}</p><img src=/never><p id=clock></p><button onclick="out.textContent = 'Result'">Show</button><button>Idle</button>${OUTPUT_HTML}
    <script>setInterval(() => fetch('/poll?t=' + Date.now()), 200); setInterval(() => clock.textContent = new Date().toISOString(), 50); fetch('/never')</script>`,
    { "/never": respondNever, "/poll": respondAfter(150, "ok") },
  );
  const initialPollCount = site.getRequests("/poll").length;
  await waitUntil(() => site.getRequests("/poll").length >= initialPollCount + 3);
  const reply = await tab.click("Show");
  expect([reply.text, reply.notes]).toEqual(["Result", undefined]);
  expect((await tab.click("Idle")).changed).toBe(false);
});

test.concurrent("the wait for a request that never ends times out with a note", async () => {
  await using tab = await openPage(
    `<button onclick="fetch('/never'); out.textContent = 'A result that is long enough to stand on its own. '.repeat(3)">Show</button>${OUTPUT_HTML}`,
    { "/never": respondNever },
  );
  expect((await tab.click("Show")).notes.join()).toContain("still loading");
});

test.concurrent("a document that never finishes loading is read partially", async () => {
  const respondWithOpenStream = () =>
    new Response(
      new ReadableStream({
        start: (stream) => stream.enqueue(`<!doctype html><button>Early</button>${" ".repeat(2000)}`),
      }),
      { headers: { "content-type": "text/html" } },
    );
  await using tab = await openPage(respondWithOpenStream);
  expect(getElementNames(tab.first)).toEqual(["Early"]);
  expect(tab.first.notes.join()).toContain("still loading");
});

test.concurrent("a navigation waits for an empty app shell to render", async () => {
  await using tab = await openPage(
    `<div id=app></div><script>setTimeout(() => app.innerHTML = '<button>Ready</button>', 900)</script>`,
  );
  expect(getElementNames(tab.first)).toEqual(["Ready"]);
});

test.concurrent("a task waits for main content that renders after the header", async () => {
  site.routes["/late"] =
    `<nav><a href=/>Home</a> ${"A header with plenty of words in it. ".repeat(10)}</nav><main id=app></main><script>setTimeout(() => app.innerHTML = '<a href=/pricing>Pricing</a>', 1000)</script>`;
  site.routes["/pricing"] = "<h1>Pricing</h1>";
  expect(await bridge.call("jev_browse", { url: `${site.url}/late`, goal: "Click Pricing" })).toMatchObject({
    status: "done",
    page: { url: `${site.url}/pricing` },
  });
});

test.concurrent.each([
  ["a slow site", `<a href=/slow-page>Go</a>`],
  ["a redirect", `<a href=/redirect>Go</a>`],
  ["a script redirect", `<a href=/script>Go</a>`],
  ["a meta refresh", `<a href=/refresh>Go</a>`],
  ["a timer", `<button onclick="setTimeout(() => location = '/end', 200)">Go</button>`],
  ["prerendering", `<a href=/end>Go</a><script type=speculationrules>{"prerender":[{"urls":["/end"]}]}</script>`],
])("a navigation through %s ends on the final page", async (_, body) => {
  await using tab = await openPage(body, {
    "/end": "<h1>The end</h1>",
    "/slow-page": () => Bun.sleep(3000).then(() => createHtmlResponse("<h1>The end</h1>")),
    "/redirect": () => Response.redirect(`${site.crossSiteUrl}/end`),
    "/script": "<script>location.replace('/end')</script>",
    "/refresh": "<meta http-equiv=refresh content='0;url=/end'>One moment",
  });
  expect(await tab.click("Go")).toMatchObject({ navigated: true, text: "The end" });
});

test.concurrent("a wait step waits for text, and fails on timeout", async () => {
  await using tab = await openPage(
    `<p>Start</p><button onclick="setTimeout(() => out.textContent = 'Đã xong', 1200)">Run</button>${OUTPUT_HTML}`,
  );
  await tab.click("Run");
  expect((await tab.act({ action: "wait", text: "Đã xong" })).text).toBe("Đã xong");
  expect((await tab.act({ action: "wait", text: "Never", seconds: 0.2 })).code).toBe("not_found");
});
