import { expect, test } from "bun:test";
import { createTimeoutEnv, getElementNames } from "../../support/bridge.ts";
import { getUnusedUrl, respondNever, waitUntil } from "../../support/site.ts";
import { createPooledFixture, OUTPUT_HTML } from "./fixture.ts";

const { openPage, openIsolatedPage, site, bridge } = await createPooledFixture({
  env: createTimeoutEnv({ stallMs: 5000 }),
});

test.each([
  ["a confirm", "out.textContent = 'answer ' + confirm('Sure?')", "answer false", '"Sure?"'],
  [
    "a confirm from a timer",
    "setTimeout(() => out.textContent = 'answer ' + confirm('Late?'), 200)",
    "answer false",
    '"Late?"',
  ],
  ["a prompt", "out.textContent = 'answer ' + prompt('Name?')", "answer null", '"Name?"'],
  ["two alerts", "alert('One'); alert('Two'); out.textContent = 'after'", "after", '"Two"'],
])("%s is handled and reported in a note", async (_, script, expectedText, expectedNote) => {
  await using tab = await openPage(`<button onclick="${script}">Ask</button>${OUTPUT_HTML}`);
  const reply = await tab.click("Ask");
  expect(reply.text).toBe(expectedText);
  expect(reply.notes.join()).toContain(expectedNote);
});

test("an alert on load and a beforeunload dialog do not block navigation", async () => {
  await using tab = await openPage(
    `<script>alert('Welcome'); onbeforeunload = e => e.preventDefault()</script><a href=/other>Away</a>`,
    { "/other": "Other" },
  );
  expect(tab.first.notes.join()).toContain("Welcome");
  expect((await tab.click("Away")).text).toBe("Other");
});

test.concurrent.each([
  ["an infinite alert loop", "for (;;) alert('Again')", "dialog"],
  ["an infinite script loop", "for (;;);", "busy"],
])("%s fails as unresponsive, does not affect other sessions, and ends on navigation", async (_, script, stalled) => {
  await using tab = await openIsolatedPage(`<button onclick="${script}">Freeze</button>`, { "/fresh": "Fresh" });
  const reply = await tab.click("Freeze");
  expect(reply).toMatchObject({ code: "unresponsive", stalled });
  expect(reply.error).toContain("outcome is unknown");
  await using otherTab = await openPage("<button>Fine</button>");
  expect(getElementNames(otherTab.first)).toEqual(["Fine"]);
  expect((await tab.go(`${site.url}/fresh`)).text).toBe("Fresh");
});

test.each([
  ["a link", `<a href=/popup target=_blank>Open</a>`],
  ["a script", `<button onclick="window.open('/popup')">Open</button>`],
  ["a timer", `<button onclick="setTimeout(() => window.open('/popup', '', 'noopener'), 150)">Open</button>`],
])("the session switches to a tab opened by %s, and back returns to the opener", async (_, body) => {
  await using tab = await openPage(`${body}<p>Opener</p>`, { "/popup": "<h1>Popup</h1>" });
  expect(await tab.click("Open")).toMatchObject({ url: `${site.url}/popup`, text: "Popup" });
  expect((await tab.read()).text).toBe("Popup");
  expect((await tab.act({ action: "back" })).text).toContain("Opener");
});

test("when a popup closes itself, the session returns to its opener", async () => {
  await using tab = await openPage(`<button onclick="window.open('/closing')">Open</button><p>Opener</p>`, {
    "/closing": `<button onclick="window.close()">Close</button>`,
  });
  await tab.click("Open");
  const reply = await tab.click("Close");
  expect(reply.text).toContain("Opener");
  expect(reply.notes.join()).toContain("The tab closed");
});

test("a download and a file chooser are reported, and the URL is unchanged", async () => {
  await using tab = await openPage(
    `<a href=/report.zip>Report</a><input type=file id=f hidden><button onclick="f.click()">Browse</button>`,
    {
      "/report.zip": () =>
        new Response("PK", {
          headers: { "content-type": "application/zip", "content-disposition": "attachment; filename=report.zip" },
        }),
    },
  );
  const download = await tab.click("Report");
  expect([download.url, download.notes.join()]).toEqual([tab.first.url, expect.stringContaining("report.zip")]);
  expect((await tab.click("Browse")).notes.join()).toContain("No file was selected");
});

test("an unreachable site fails with the network error, and back recovers", async () => {
  await using tab = await openPage(`<a href="${getUnusedUrl()}/">Unreachable</a><a href=/empty>Empty</a>`, {
    "/empty": () => new Response(null, { status: 204 }),
  });
  expect((await tab.click("Empty")).changed).toBe(false);
  expect(await tab.click("Unreachable")).toMatchObject({
    code: "navigation_failed",
    error: expect.stringContaining("ERR_CONNECTION_REFUSED"),
  });
  expect(getElementNames(await tab.act({ action: "back" }))).toEqual(["Unreachable", "Empty"]);
});

test("canceling a stalled navigation releases the session and skips the remaining steps", async () => {
  await using tab = await openPage(`<a href=/stalled>Stall</a><button onclick="fetch('/later')">Later</button>`, {
    "/stalled": respondNever,
  });
  const controller = new AbortController();
  const steps = ["Stall", "Later"].map((name) => ({ action: "click", name }));
  const pendingCall = bridge
    .call("jev_act", { session_id: tab.session_id, steps }, { signal: controller.signal })
    .catch(() => "cancelled");
  await waitUntil(() => site.getRequests("/stalled").length > 0);
  controller.abort();
  expect(await pendingCall).toBe("cancelled");
  expect(getElementNames(await tab.read())).toEqual(["Stall", "Later"]);
  expect(site.getRequests("/later")).toEqual([]);
});

test("console and network errors are recorded in the trace, up to a limit", async () => {
  site.routes["/noisy"] =
    // A blocking script fixes the order: its request fails before the page logs, and both precede the link.
    `<script src=/missing.js></script><script>console.warn('careful'); null.x</script>
    <script>for (let n = 0; n < 500; n++) console.error('noise ' + n)</script><a href=/quiet>Quiet</a>`;
  site.routes["/quiet"] = "<h1>Quiet</h1>";
  const result = await bridge.call("jev_navigate", {
    task: "Click Quiet",
    start_url: `${site.url}/noisy`,
    screenshot: "none",
  });
  expect(new Set(result.console_events.map(({ type }) => type))).toEqual(
    new Set(["console_warning", "page_error", "request_failed", "console_error"]),
  );
  expect(result.console_events_dropped).toBeGreaterThan(400);
  expect(result.bytes).toBeLessThan(10_240);
});
