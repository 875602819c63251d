import { Connection, openSocket } from "../../plugins/browser/cdp/connection.ts";
import { connectBridge } from "../../test/support/bridge.ts";
import { startChromium } from "../../test/support/chromium.ts";
import { startBenchmarkSite } from "./pages.ts";
import { getMedian } from "./samples.ts";

const LOAD_TIME_SCRIPT = `new Promise((done) => { const check = () => {
  const { loadEventStart } = performance.getEntriesByType("navigation")[0]; loadEventStart ? done(loadEventStart) : setTimeout(check, 20) }; check() })`;

/** The load time that the page reports, when the bridge navigates and when a bare CDP command does. */
export async function measureGuardOverhead(roundCount: number, assetDelayMs: number): Promise<string> {
  using site = startBenchmarkSite(assetDelayMs);
  await using baselineBrowser = await startChromium();
  await using guardedBrowser = await startChromium();
  await using bridge = await connectBridge({ args: ["--cdp-endpoint", guardedBrowser.url] });
  const tab = await bridge.open(`${site.url}/arrival`);
  const connection = new Connection(await openSocket(new URL((await baselineBrowser.tabs())[0].webSocketDebuggerUrl)));
  const url = `${site.url}/heavy`;
  const variants = [
    { browser: baselineBrowser, navigate: () => connection.root.send("Page.navigate", { url }), durations: [] },
    { browser: guardedBrowser, navigate: () => tab.go(url), durations: [] },
  ];
  for (let round = 0; round <= roundCount; round++) {
    for (const { browser, navigate, durations } of variants) {
      await navigate();
      await Bun.sleep(400);
      const durationMs = await browser.evaluate(await browser.findTab("/heavy"), LOAD_TIME_SCRIPT);
      if (round > 0) durations.push(durationMs);
    }
  }
  connection.close();
  const [baselineMs, guardedMs] = variants.map(({ durations }) => getMedian(durations));
  return `A page with 100 sub-resources, each delayed by ${assetDelayMs} ms, loads in ${baselineMs.toFixed(0)} ms alone and ${guardedMs.toFixed(0)} ms under the bridge (× ${(guardedMs / baselineMs).toFixed(2)}).`;
}
