import { afterAll, expect, test } from "bun:test";
import { basename, join } from "node:path";
import { createProfiles } from "../../fakes/gemlogin.ts";
import { createTimeoutEnv } from "../../support/bridge.ts";
import { startPopulatedBridge, TOKEN } from "../../support/populated-bridge.ts";
import { createLabels } from "../../support/scripted-tasks.ts";
import { respondNever, startSite, waitUntil } from "../../support/site.ts";
import { LAST_SENTENCE, MARKUP_PAYLOAD } from "../../support/stored-tasks.ts";

const site = startSite({ "/": "<h1>News</h1><button>Like</button>", "/stalled": respondNever });
const bridge = await startPopulatedBridge({
  profiles: createProfiles(70),
  quarantinedNames: ["ร้านชา", "Shop A", "Shop B", "Shop C", "Shop D", "Shop E"],
  env: createTimeoutEnv({ eventMs: 200, recheckMs: 50 }),
});
const { origin, taskIds, gemLogin } = bridge;
const page = await bridge.openConsole();
const pageErrors = [];
page.on("pageerror", (error) => pageErrors.push(error.message));
page.on(
  "console",
  (message) => /Content Security Policy|Trusted/.test(message.text()) && pageErrors.push(message.text()),
);
afterAll(async () => {
  await bridge[Symbol.asyncDispose]();
  site[Symbol.dispose]();
});

const openRoute = (path) => page.goto(`${origin}/#/${path}`);
const getButton = (name) => page.getByRole("button", { name, exact: true });
const getRow = (text) => page.locator("tbody tr", { hasText: text });
const waitForText = (text, scope = page) => scope.getByText(text).first().waitFor();
const waitForRowCount = (count) => waitUntil(async () => (await page.locator("tbody tr").count()) === count);
const getFocusedText = () => page.evaluate(() => document.activeElement.textContent);
const listQuarantinedNames = async () =>
  (await bridge.call("jev_gemlogin_quarantine_status", {})).profiles.map(({ name }) => name);
const startStalledTask = (profile_ids, objective) =>
  bridge.call("jev_gemlogin_task", { profile_ids, objective, start_url: `${site.url}/stalled` });

test("every route needs the token and the bridge's own origin", async () => {
  const createBasicAuth = (password) => ({ authorization: `Basic ${btoa(`any:${password}`)}` });
  const fetchStatus = async (path, headers, method = "GET") => (await fetch(origin + path, { method, headers })).status;
  const cancelPath = `/console/tasks/${taskIds.prices}/cancel`;
  expect([
    await fetchStatus("/"),
    await fetchStatus("/console/tasks", createBasicAuth("wrong")),
    await fetchStatus("/mcp", createBasicAuth(TOKEN), "POST"),
    await fetchStatus(cancelPath, { ...createBasicAuth(TOKEN), origin: "http://other.invalid" }, "POST"),
    await fetchStatus(cancelPath, createBasicAuth(TOKEN)),
    await fetchStatus("/", { authorization: `Bearer ${TOKEN}` }),
  ]).toEqual([401, 401, 401, 403, 404, 200]);
  expect(await (await fetch(origin, { headers: createBasicAuth("wrong") })).text()).toContain("The token is wrong.");
  const { headers } = await fetch(origin, { headers: createBasicAuth(TOKEN) });
  expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'nonce-[^' ]+';/);
  expect(await page.evaluate(() => [...document.links].map(({ href }) => href).join())).not.toContain(TOKEN);
});

test("the keyboard reaches a stored task, its failures and a profile's full evidence", async () => {
  await waitForRowCount(25);
  await getButton("Older").last().press("Enter");
  await waitForRowCount(8);
  await page.getByRole("searchbox").pressSequentially("ราคาชา");
  await waitForRowCount(1);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await waitForText("58 profiles");
  expect(page.url()).toBe(`${origin}/#/tasks/${taskIds.prices}`);

  await getButton("5 failed").press("Space");
  await waitForRowCount(5);
  await page.reload();
  await waitForText("HTTP 503", getRow("บัญชี 70"));
  await page.getByRole("link", { name: "6 profiles" }).press("Enter");
  await page.getByRole("link", { name: "บัญชี 20" }).press("Enter");
  const pageText = page.getByText(LAST_SENTENCE);
  const isClipped = () => pageText.evaluate(({ scrollHeight, clientHeight }) => scrollHeight > clientHeight);
  expect(await isClipped()).toBe(true);
  await getButton("Show all").press("Enter");
  expect(await isClipped()).toBe(false);
});

test("page text stays text, and only web URLs are links", async () => {
  for (const id of [taskIds.sources, taskIds.rows]) {
    await openRoute(`tasks/${id}`);
    await waitForText(id);
    await waitForText(MARKUP_PAYLOAD, page.locator("section"));
    expect(await page.locator("main img, main script").count()).toBe(0);
    const links = await page
      .locator("main a")
      .evaluateAll((anchors) => anchors.map(({ protocol, rel }) => `${protocol} ${rel}`));
    expect(new Set(links)).toEqual(new Set(["https: noreferrer noopener"]));
  }
});

test("collected rows are paged, fit a phone, and download as the saved file", async () => {
  await openRoute(`tasks/${taskIds.rows}`);
  await getButton("Last").click();
  await waitForText("201–250 of 250");
  await page.setViewportSize({ width: 360, height: 700 });
  const [download] = await Promise.all([page.waitForEvent("download"), getButton("Export CSV").dblclick()]);
  const savedPaths = await Array.fromAsync(
    new Bun.Glob("*").scan({ cwd: join(bridge.home, "exports"), absolute: true }),
  );
  expect(savedPaths.map((path) => basename(path))).toEqual([download.suggestedFilename()]);
  await waitForText(savedPaths[0]);
  const text = await Bun.file(await download.path()).text();
  expect(text).toBe(await Bun.file(savedPaths[0]).text());
  expect(text).toContain('"ชาไทย 249",249');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  await page.setViewportSize({ width: 1280, height: 720 });
});

test("a repeated click releases one profile, and a filtered selection is released in bulk", async () => {
  await openRoute("quarantine");
  const { x, y } = await getButton("Release Shop B").boundingBox();
  await page.mouse.dblclick(x + 10, y + 10);
  await waitForText("Released.", getRow("Shop B"));
  await getRow("Shop B").getByText("released", { exact: true }).waitFor();
  await page.mouse.click(x + 10, y + 10);
  expect(await getFocusedText()).toBe("Release");
  expect(await listQuarantinedNames()).toEqual(["ร้านชา", "Shop A", "Shop C", "Shop D", "Shop E"]);

  // A release from elsewhere moves no row while the pointer is over the table.
  await bridge.call("jev_gemlogin_quarantine_release", { profile_id: "Shop A" });
  await getRow("Shop A").getByText("released", { exact: true }).waitFor();
  expect(await getButton("Release Shop B").boundingBox()).toMatchObject({ x, y });

  await page.getByLabel("Select all").check();
  await page.getByLabel("Issue").selectOption("Issue-Proxy");
  await getButton("Release 3 selected").click();
  await waitForText("Released 3 profiles.");
  expect(await listQuarantinedNames()).toEqual(["ร้านชา"]);
});

test("a running task keeps the selection and focus through updates, and has one Cancel", async () => {
  await gemLogin.open(2);
  await openRoute("tasks");
  await waitForRowCount(25);
  await page.getByRole("link", { name: "Collect the teas" }).evaluate((link) => {
    link.focus();
    getSelection().selectAllChildren(link);
    // A context menu swallows the pointerup event.
    for (const type of ["pointerdown", "contextmenu"]) link.dispatchEvent(new PointerEvent(type, { bubbles: true }));
  });
  const reply = startStalledTask(createLabels(70), "Open the weather page");
  await waitForText("2 running, 68 queued");
  await waitUntil(() => site.getRequests("/stalled").length === 2);
  expect([await getFocusedText(), await page.evaluate(() => String(getSelection()))]).toEqual([
    "Collect the teas",
    "Collect the teas",
  ]);

  await page.getByRole("link", { name: "Open the weather page" }).click();
  await getButton("2 running").click();
  await waitForRowCount(2);
  await getButton("Cancel").dblclick();
  expect(new Set((await reply).results.map(({ code }) => code))).toEqual(new Set(["cancelled"]));
  await getButton("70 cancelled").waitFor();
  await waitForText("Cancelled. Finished results are kept.");
  expect(await getFocusedText()).toBe("Cancel");
  expect(await page.locator("main").textContent()).not.toContain("failed");
});

test("Stop closes a profile that the bridge started, and says that the user's stays open", async () => {
  await bridge.call("jev_gemlogin_navigate", { profile_id: 1, url: site.url });
  await bridge.call("jev_gemlogin_click", { profile_id: 1, name: "Like" });
  await openRoute("profiles");
  await waitForText("Closes the browser", getRow("P1"));
  await waitForText("The browser stays open", getRow("P2"));
  await getButton("Stop P1").dblclick();
  await waitForText("The browser was closed.", getRow("P1"));
  expect((await bridge.call("jev_gemlogin_sessions", {})).sessions).toMatchObject([{ name: "P2" }]);
  await getButton("Stop P2").click();
  await waitForText(/Detached.+stays open/, getRow("P2"));
  expect([await gemLogin.isOpen(1), await gemLogin.isOpen(2)]).toEqual([false, true]);
  await page.getByRole("link", { name: "Refusals" }).click();
  await waitForText("would like");
});

test("a stopped bridge and a wrong token are told apart, and the tasks outlive a restart", async () => {
  await openRoute("quarantine");
  await getButton("Release ร้านชา").waitFor();
  await bridge.stopServer();
  await waitForText("The bridge is unreachable.", page.locator("header"));
  await getButton("Release ร้านชา").click();
  await waitForText("The bridge is unreachable.", getRow("ร้านชา"));
  await bridge.restartServer();
  await waitUntil(async () => (await page.getByText("unreachable").count()) === 0);
  await page.getByRole("link", { name: "Tasks" }).click();
  await waitForText("70 cancelled", getRow("Open the weather page"));

  await bridge.restartServer("Another-Token-456");
  await waitForText("The token is wrong", page.locator("header"));
  // The browser has now dropped the cached token, and a request without one must not wait for a password dialog.
  await page.getByRole("link", { name: "Profiles" }).click();
  await waitForText("The token is wrong", page.locator("main"));
  await page.context().setHTTPCredentials({ username: "", password: "Another-Token-456" });
  await getButton("Enter the token").click();
  await waitForText("Nothing is open.");
  expect(pageErrors).toEqual([]);
});
