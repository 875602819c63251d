import { afterAll } from "bun:test";
import { startChromium } from "../../support/chromium.ts";
import { waitUntil } from "../../support/site.ts";

export const createGemLoginCaller = (bridge) => (name, input) => bridge.call(`jev_gemlogin_${name}`, input);

/** One browser for a test file. Fake profiles with its `address` attach to it instead of launching their own. */
export async function startSharedBrowser() {
  const browser = await startChromium();
  afterAll(() => browser.stop());
  await browser.waitUntilLoaded("about:blank");

  /** Replaces all tabs with one new tab at `url`, and returns it without waiting for the load. */
  async function resetTabs(url) {
    const oldTabs = await browser.tabs();
    const tab = await browser.openTab(url);
    await Promise.all(oldTabs.map(browser.closeTab));
    await waitUntil(async () => (await browser.tabs()).length === 1, 20_000);
    return tab;
  }
  return { browser, resetTabs };
}
