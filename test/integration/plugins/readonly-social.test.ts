import { afterAll, expect, test } from "bun:test";
import { startLegacyCdpProxy } from "../../fakes/legacy-cdp.ts";
import { connectBridge } from "../../support/bridge.ts";
import { startChromium } from "../../support/chromium.ts";
import { startSite, waitUntil } from "../../support/site.ts";
import { SOCIAL_READS, SOCIAL_WRITES, startSocialSite } from "../../support/social-site.ts";

const browser = await startChromium();
const legacyProxy = startLegacyCdpProxy(browser.url);
const protectedApi = startSite({ "*": "secret" });
const connectTo = ({ url }) =>
  connectBridge({ args: ["--cdp-endpoint", url], env: { GEMPHONEFARM_BASE: protectedApi.url } });
const bridges = { current: await connectTo(browser), legacy: await connectTo(legacyProxy) };
afterAll(async () => {
  await Promise.all(Object.values(bridges).map((bridge) => bridge[Symbol.asyncDispose]()));
  legacyProxy[Symbol.dispose]();
  protectedApi[Symbol.dispose]();
  await browser.stop();
});

const WAIT_FOR_SOCKET = { action: "wait", text: "Connected" };
const HEARTBEAT = '"op":1,';

async function waitForBackgroundTraffic(site) {
  const counts = [HEARTBEAT, "/ajax/sync"].map((text) => [text, site.countArrivals(text)]);
  await waitUntil(() => counts.every(([text, count]) => site.countArrivals(text) > count));
}

test.each(["current", "legacy"])("on the %s protocol, every read of a social site arrives", async (protocol) => {
  using site = startSocialSite();
  await using tab = await bridges[protocol].open(site.url);
  await tab.act(WAIT_FOR_SOCKET);
  for (const { step, operation } of SOCIAL_READS) {
    expect((await tab.act(step)).error, JSON.stringify(step)).toBeUndefined();
    await waitUntil(() => site.countArrivals(operation) > 0);
  }
});

test.each(["current", "legacy"])("on the %s protocol, no write of a social site arrives", async (protocol) => {
  using site = startSocialSite();
  {
    await using tab = await bridges[protocol].open(site.url);
    for (const { step } of SOCIAL_WRITES) {
      await tab.act(WAIT_FOR_SOCKET);
      const reply = await tab.act(step);
      expect(reply.code, step.name).toBe("refused");
      expect(reply.may_reach_site, step.name).toBeUndefined();
    }
    await waitForBackgroundTraffic(site);
  }
  expect(SOCIAL_WRITES.filter(({ operation }) => site.countArrivals(operation) > 0)).toEqual([]);
});

test("after an unrecognized control, a named query, heartbeats and polls continue", async () => {
  using site = startSocialSite();
  await using tab = await bridges.current.open(site.url);
  const reply = await tab.act(WAIT_FOR_SOCKET, { action: "click", name: "Malee and 3 others" });
  expect(reply.error).toBeUndefined();
  await waitForBackgroundTraffic(site);
  expect(site.countArrivals("9114")).toBe(1);
  expect(site.getRequests("/")).toHaveLength(1);
});

test("on the legacy protocol, an unrecognized control is refused before the input only while a socket is open", async () => {
  using site = startSite({
    "/": "<button onclick=\"textContent = 'Done'\">Blue</button>",
    "/live": `<button onclick="socket.send('op 4')">Blue</button><button onclick="socket.send('delete 4')">Show more</button>
      <script>socket = new WebSocket('/socket'); socket.onopen = () => document.body.append('Connected')</script>`,
  });
  await using tab = await bridges.legacy.open(site.url);
  expect((await tab.click("Blue")).ok).toBe(true);
  await tab.act({ action: "navigate", url: `${site.url}/live` }, WAIT_FOR_SOCKET);
  expect(await tab.click("Blue")).toMatchObject({ page_reacted: false, error: expect.stringContaining("cannot hold") });
  expect(site.getRequests("/socket")).toEqual([]);
  expect(await tab.click("Show more")).toMatchObject({
    may_reach_site: true,
    error: expect.stringContaining("reached the site"),
  });
  expect(legacyProxy.rejectedMethods).toContain("Network.emulateNetworkConditionsByRule");
});

test("on the legacy protocol, a page that opens a socket to a control plane is closed and reported", async () => {
  using site = startSite({
    "/": `<button onclick="new WebSocket('ws://127.0.0.1:${protectedApi.port}/x')">Blue</button>`,
  });
  await using tab = await bridges.legacy.open(site.url);
  expect(await tab.click("Blue")).toMatchObject({ kind: "control_plane", may_reach_site: true });
  expect((await tab.read()).url).toBe("about:blank");
});
