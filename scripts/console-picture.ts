/** Writes the README's screenshot of the console: a task that is running on fake profiles. */
import { createProfiles } from "../test/fakes/gemlogin.ts";
import { startChromium } from "../test/support/chromium.ts";
import { startPopulatedBridge } from "../test/support/populated-bridge.ts";
import { createHtmlResponse, respondNever, startSite } from "../test/support/site.ts";

const PROFILE_COUNT = 16;
const ANSWERED_COUNT = 9;

let requestCount = 0;
using site = startSite({
  "/tea"() {
    if (++requestCount > ANSWERED_COUNT) return respondNever();
    const price = requestCount % 4 === 0 ? "฿99 for members" : "฿120";
    return createHtmlResponse(`<title>Thai tea</title><p>ชาไทย 500 g: ${price}</p>`);
  },
});
await using sharedBrowser = await startChromium();
const profiles = createProfiles(PROFILE_COUNT, (id) => ({
  name: id % 2 ? `Shopper ${id}` : `ลูกค้า ${id}`,
  address: sharedBrowser.address,
}));
await using bridge = await startPopulatedBridge({ profiles, quarantinedNames: ["News", "Weather"] });
const page = await bridge.openConsole({ viewport: { width: 1100, height: 780 } });
const objective = "What price does each account see for Thai tea?";
const reply = bridge.call("jev_gemlogin_task", {
  profile_ids: profiles.map(({ id }) => id),
  objective,
  steps: [{ action: "navigate", url: `${site.url}/tea` }],
  read: {},
});
await page.getByRole("link", { name: objective }).click();
await page.getByRole("button", { name: `${ANSWERED_COUNT} done` }).waitFor();
await page.mouse.move(0, 0);
await page.screenshot({ path: "docs/console.png" });
await page.getByRole("button", { name: "Cancel" }).click();
await reply;
