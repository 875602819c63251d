import type { Browser } from "./browser.ts";
import { IsolatedWorld } from "./cdp/isolated-world.ts";
import type { PageCall } from "./injected/index.ts";

const SAMPLE_HTML = `<h1>a</h1><form><label>a <input></label> <button>a</button></form>
<ul>${'<li><a href="#"><b>a</b></a> <span>a</span> <button>a</button>'.repeat(3)}</ul>`;
const OBSERVE_OPTIONS = { query: "a", includeNonMatching: true, controls: 20, textChars: 100 };
const WARMUP_CALLS: PageCall[] = [
  ["sampleActivity", { isImmediate: true }],
  ["takeProbeCandidates"],
  ["observePage", OBSERVE_OPTIONS],
  ["beginAction", "e1", false],
  ["getDiff", OBSERVE_OPTIONS],
  ["dispose"],
];

/**
 * Renders and observes a sample document in a blank tab, then clears it. Otherwise a new renderer would load its fonts
 * and compile the injected script on the first real page.
 */
export async function warmUpRenderer(browser: Browser, targetId: string): Promise<void> {
  const channel = await browser.sendWithTimeout(browser.root.attach(targetId));
  const setContent = (html: string) => channel.send("Page.setDocumentContent", { frameId: targetId, html });
  const runWarmup = async () => {
    await setContent(SAMPLE_HTML);
    const world = new IsolatedWorld({ channel, frameId: targetId, sharesParentChannel: false }, "");
    await Promise.all(WARMUP_CALLS.map((pageCall) => world.invoke(pageCall)));
    await setContent("");
  };
  await browser.sendWithTimeout(runWarmup()).finally(() => browser.root.detach(channel));
}
