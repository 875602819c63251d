import { afterAll } from "bun:test";
import { startAdbServer } from "../../fakes/adbd.ts";
import { createField, createRow, startFakePhone } from "../../fakes/phone.ts";
import { connectBridge, createTimeoutEnv } from "../../support/bridge.ts";
import { startSite } from "../../support/site.ts";

export const createScreen = (...views) => ({ app: "com.example.app", views });
export const showOnTap = (screen) => (phone) => phone.show(screen);

export function createSettingsScreen() {
  const signalScreen = createScreen({ text: "Signal: strong" });
  const wifiScreen = createScreen({ text: "Nearby" }, createRow("Home network", showOnTap(signalScreen)));
  const networkScreen = createScreen({ text: "Connections" }, createRow("Wi-Fi", showOnTap(wifiScreen)));
  return createScreen({ text: "Settings" }, createRow("Network", showOnTap(networkScreen)));
}

const SEARCH_RESULTS = [
  ["shop.example", "Other shop"],
  ["gemlogin.io", "GemLogin"],
  ["news.example", "ข่าวน้ำท่วมวันนี้"],
];

function createBrowserScreen(url) {
  const createChromeScreen = (addressText, ...views) => ({
    app: "com.android.chrome",
    views: [createField("url_bar", { text: addressText }), ...views],
  });
  const resultViews = SEARCH_RESULTS.map(([host, title]) => ({
    desc: `${host} https://${host} ${title}`,
    tap: showOnTap(createChromeScreen(host, { text: `Welcome to ${title}` })),
  }));
  const searchField = createField("", { text: url.searchParams.get("q") });
  return createChromeScreen(url.href.replace(/^https:\/\/(?:www\.)?/, ""), searchField, ...resultViews);
}

/** One ADB server, one fake GemPhoneFarm and one bridge for a test file. */
export async function createPhoneFixture(extraEnv = {}) {
  const adbServer = await startAdbServer();
  const farm = startSite({ "/api/devices": () => Response.json({ success: true, data: [] }) });
  const env = {
    ...adbServer.env,
    // The fake phone updates its screen synchronously, so the waits for a change can be short.
    ...createTimeoutEnv({ eventMs: 100, recheckMs: 50 }),
    GEMPHONEFARM_BASE: farm.url,
    // This URL is only passed to the fake phone, which sends no request.
    JEV_BRIDGE_SEARCH_URL: "https://www.google.com/search?q={query}",
    ...extraEnv,
  };
  const bridge = await connectBridge({ env });
  afterAll(async () => {
    await bridge[Symbol.asyncDispose]();
    await adbServer[Symbol.asyncDispose]();
    farm[Symbol.dispose]();
  });

  async function connectPhone(initialScreen, options = {}) {
    const phone = await startFakePhone(initialScreen, { browser: createBrowserScreen, ...options });
    await adbServer.plug(phone, options.authorized === false ? "unauthorized" : "device");
    if (options.agent === "atx") await adbServer.adb("-s", phone.serial, "forward", "tcp:0", "tcp:7912");
    const callTool = (name, input = {}, targetBridge = bridge) =>
      targetBridge.call(`jev_phone_${name}`, { device_id: phone.serial, ...input });
    return Object.assign(phone, { callTool });
  }
  return { adbServer, farm, env, bridge, connectPhone };
}
