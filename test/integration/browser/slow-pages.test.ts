import { expect, test } from "bun:test";
import { connectBridge, createSharedFixture, createTimeoutEnv, getElementNames } from "../../support/bridge.ts";
import { startChromium } from "../../support/chromium.ts";
import { createHtmlResponse, respondNever, startSite, waitUntil } from "../../support/site.ts";

const { bridge, site, openPage } = await createSharedFixture({
  env: createTimeoutEnv({ rendererMs: 300, busyMs: 300, slowOperationMs: 600 }),
});
site.routes["/prices"] = "<h1>Prices</h1><p>Tea costs 40 baht.</p>";

const createBusyScript = (durationMs) => `for (const end = Date.now() + ${durationMs}; Date.now() < end; );`;
/** Blocks the renderer without using the CPU, until `path` responds. */
const createBlockingScript = (path) =>
  `{ const request = new XMLHttpRequest(); request.open('GET', '${path}', false); request.send() }`;

/** A route that responds only after `release` is called. */
function createHeldRoute(body) {
  const { promise, resolve } = Promise.withResolvers();
  return { route: () => promise.then(() => body), release: resolve };
}

test.concurrent("a task waits for a start-up script that runs for seconds", async () => {
  site.routes["/busy"] =
    `<div id=app>Loading…</div><script>${createBusyScript(2500)} app.innerHTML = '<h1>Ready</h1><a href=/prices>Prices</a>'</script>`;
  const reply = await bridge.call("jev_browse", { url: `${site.url}/busy`, goal: "Open Prices" });
  expect(reply).toMatchObject({ status: "done", page: { url: `${site.url}/prices` } });
});

test.concurrent("a click and a read wait for a blocked renderer", async () => {
  const script = createBlockingScript("/late");
  await using tab = await openPage(
    `<button onclick="${script} out.textContent = 'Computed'">Run</button><p id=out></p>
    <script>fetch('/trigger').then(() => { ${createBlockingScript("/late-read")} out.textContent = 'Recomputed' })</script>`,
    {
      "/late": () => Bun.sleep(2000).then(() => "ok"),
      "/late-read": () => Bun.sleep(2000).then(() => "ok"),
      "/trigger": () => trigger.route(),
    },
  );
  expect(await tab.click("Run")).toMatchObject({ ok: true, text: "Computed" });
  trigger.release();
  await waitUntil(() => site.getRequests("/late-read").length > 0);
  expect((await tab.read()).text).toContain("Recomputed");
});
const trigger = createHeldRoute("ok");

test.concurrent.each([
  ["a message", "out.textContent = 'Loading…'"],
  ["a spinner", "out.innerHTML = '<progress></progress>'"],
  ["no indicator", ""],
])("a slow result with %s is reported as loading, and a wait step returns it", async (name, showIndicator) => {
  const path = `/result-${name.replace(" ", "-")}`;
  const { route, release } = createHeldRoute(new Response("Three mugs"));
  await using tab = await openPage(
    `<button onclick="${showIndicator}; fetch('${path}').then(r => r.text()).then(text => out.textContent = text)">Show</button><p id=out></p>`,
    { [path]: route },
  );
  expect((await tab.click("Show")).notes.join()).toContain("still loading");
  if (showIndicator) expect((await tab.read()).notes.join()).toContain("still loading");
  setTimeout(release, showIndicator ? 2000 : 0);
  const reply = await tab.act({ action: "wait" });
  expect([reply.text, reply.notes]).toEqual(["Three mugs", undefined]);
});

test.concurrent.each([
  ["a hanging image", "<h1>Prices</h1><img src=/never>"],
  ["a hanging script", "<h1>Prices</h1><script src=/never></script>"],
  ["a link that ends in an ellipsis", "<a href=/story>Flooding in the north…</a>"],
  ["a heading that starts like a progress message", "<h1>Working hours</h1>"],
  ["an indicator beside the content", `<p>Loading…</p><p>${"The article's text. ".repeat(20)}</p>`],
])("a page with %s is not reported as loading", async (_, body) => {
  await using tab = await openPage(body, { "/never": respondNever });
  expect((await tab.read()).notes).toBeUndefined();
});

test.concurrent("a task on a page that stays busy names the cause, waits for max_seconds, and resumes after the page recovers", async () => {
  const { route, release } = createHeldRoute("ok");
  Object.assign(site.routes, {
    "/held": route,
    "/blocked": `<script>${createBlockingScript("/held")}</script><a href=/prices>Prices</a>`,
  });
  await using shortTimeoutBridge = await connectBridge({
    env: createTimeoutEnv({ rendererMs: 300, stallMs: 1000, replyMs: 300 }),
  });
  const input = { start_url: `${site.url}/blocked`, task: "Open Prices", max_seconds: 10, screenshot: "none" };
  let reply = await shortTimeoutBridge.call("jev_navigate", input);
  const runningSummaries = [];
  const pollUntilEnded = async () => {
    do {
      reply = await shortTimeoutBridge.call("jev_continue", { task_id: reply.task_id });
      if (reply.status === "running") runningSummaries.push(reply.summary);
    } while (reply.status === "running");
  };
  await pollUntilEnded();
  expect(runningSummaries.at(-1)).toContain("has been busy");
  expect(reply).toMatchObject({
    status: "timeout",
    summary: expect.stringContaining("max_seconds=10. The page was still busy"),
  });
  release();
  await pollUntilEnded();
  expect(reply.status).toBe("done");
  expect(site.getRequests("/blocked")).toHaveLength(1);
});

test.concurrent("jev_continue reports a timeout that no call has seen before it grants more time", async () => {
  using slowSite = startSite({ "/": respondNever });
  const env = { ...createTimeoutEnv({ replyMs: 100, stallMs: 1000 }), JEV_BRIDGE_LOG: "info" };
  await using pollingBridge = await connectBridge({ env });
  const { status, task_id } = await pollingBridge.call("jev_browse", { url: slowSite.url, goal: "Open Prices" });
  expect(status).toBe("running");
  await waitUntil(() => pollingBridge.output.join().includes("task.end"));
  expect(await pollingBridge.call("jev_continue", { task_id })).toMatchObject({
    status: "timeout",
    summary: expect.stringContaining("The site did not respond"),
  });
  expect(slowSite.requests).toHaveLength(1);
  expect((await pollingBridge.call("jev_continue", { task_id })).status).toBe("running");
});

test.concurrent("a proxy's errors and a stopped browser are not attributed to the site", async () => {
  // The browser sends its requests for `.invalid` hosts to this server, as it would to any HTTP proxy.
  using proxy = startSite({
    "/quota": () => createHtmlResponse("Payment Required", { status: 402 }),
    "/gateway": () => createHtmlResponse("Bad Gateway", { status: 502 }),
    "/shop": "<a href=/never>Prices</a>",
    "/never": respondNever,
  });
  await using browser = await startChromium("about:blank", [`--proxy-server=${proxy.url}`]);
  await using proxiedBridge = await connectBridge({
    args: ["--cdp-endpoint", browser.url],
    env: createTimeoutEnv({ rendererMs: 300, requestMs: 3000 }),
  });
  await using tab = await proxiedBridge.open("http://shop.invalid/quota");
  expect(tab.first).toMatchObject({ page_state: "error", notes: [expect.stringContaining("proxy answered HTTP 402")] });
  expect((await tab.go("http://shop.invalid/gateway")).notes.join()).toContain("gateway answered HTTP 502");
  for (const [path, cause] of [
    ["quota", "proxy answered HTTP 402"],
    ["gateway", "gateway answered HTTP 502"],
  ]) {
    const input = { task: "Search for mug", start_url: `http://shop.invalid/${path}`, screenshot: "none" };
    const { status, summary } = await proxiedBridge.call("jev_navigate", input);
    expect([status, summary]).toEqual(["escalated", expect.stringContaining(cause)]);
  }

  expect(getElementNames(await tab.go("http://shop.invalid/shop"))).toEqual(["Prices"]);
  const pendingClick = tab.click("Prices");
  await waitUntil(() => proxy.getRequests("/never").length > 0);
  using _suspension = browser.suspend();
  expect(await pendingClick).toMatchObject({ code: "unresponsive", stalled: "browser" });
});
