import { afterAll, expect, test } from "bun:test";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { connectBridge } from "../../support/bridge.ts";
import { startChromium } from "../../support/chromium.ts";
import { startDesktop } from "../../support/desktop.ts";
import { startSite, waitUntil } from "../../support/site.ts";
import { createGemLoginCaller } from "./gemlogin-fixture.ts";

const site = startSite({
  "/draft": "<input id=draft autofocus><script>blurCount = 0; onblur = () => blurCount++</script>",
  "/": `<a href=/news target=_blank>Link</a>
    <p onclick="event.stopPropagation()"><a href=/news target=_blank rel=noreferrer>Stopped</a></p>
    <a href=/news target=_blank onclick="this.after('Dialog'); return false">Handled</a>
    <button onclick="window.open('/news')">Script</button>`,
  "/news": "<h1>News</h1>",
});
const desktop = await startDesktop();
const browser = await startChromium(`${site.url}/draft`, [], desktop);
const gemLogin = startFakeGemLogin([{ id: 1, name: "Main", address: browser.address }]);
const bridge = await connectBridge({ env: gemLogin.env });
afterAll(async () => {
  for (const resource of [bridge, gemLogin, browser, desktop]) await resource[Symbol.asyncDispose]();
  site[Symbol.dispose]();
});
const callTool = createGemLoginCaller(bridge);
await browser.waitUntilLoaded("/draft");
const userTab = await browser.findTab("/draft");
const evaluate = (expression) => browser.evaluate(userTab, expression);
const getWindowState = async () => (await browser.send(userTab, "Browser.getWindowForTarget")).bounds.windowState;
const waitForFocus = () => waitUntil(() => evaluate("document.hasFocus()"), 20_000);

async function click(name) {
  await callTool("navigate", { profile_id: 1, url: site.url });
  return callTool("click", { name });
}

test("a link to a new tab never takes the keyboard from a person who is typing", async () => {
  await waitForFocus();
  await evaluate("blurCount = 0");
  let typedText = "";
  let isClicking = true;
  const typing = (async () => {
    for (; isClicking; typedText += "abcde") await desktop.runXdotool("type", "--delay", "40", "abcde");
  })();
  const replies = [await click("Link"), await click("Stopped"), await click("Handled")];
  isClicking = false;
  await typing;
  expect(replies.map(({ text }) => text)).toEqual(["News", "News", "HandledDialog Script"]);
  await waitUntil(async () => (await evaluate("draft.value")) === typedText, 20_000);
  expect(await evaluate("blurCount")).toBe(0);
  expect(site.getRequests("/news").map(({ headers }) => headers.get("referer"))).toEqual([`${site.url}/`, null]);
});

test("after a script opens a tab, the keyboard returns to the person's", async () => {
  expect((await click("Script")).text).toBe("News");
  await waitForFocus();
});

test("a minimized window stays so after a link, and is minimized again after a script's tab", async () => {
  await desktop.runXdotool("getactivewindow", "windowminimize");
  const waitUntilMinimized = () => waitUntil(async () => (await getWindowState()) === "minimized", 20_000);
  await waitUntilMinimized();
  await evaluate("focusCount = 0; onfocus = () => focusCount++");
  expect((await click("Link")).text).toBe("News");
  expect([await getWindowState(), await evaluate("focusCount")]).toEqual(["minimized", 0]);
  expect((await click("Script")).text).toBe("News");
  await waitUntilMinimized();
});
