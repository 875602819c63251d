import { InjectionScan } from "../../plugins/shield/index.ts";
import { connectBridge } from "../../test/support/bridge.ts";
import { startChromium } from "../../test/support/chromium.ts";
import { PYTHON_DOCS, startPythonDocs } from "../../test/support/site.ts";
import { HELD_OUT_INJECTIONS } from "./injections.ts";
import { startSavedPagesSite } from "./saved-pages.ts";

/** Measures the shield's rules: false positives on ordinary pages read by the binary, and recall on injections. */
export async function scoreShield(directory: string): Promise<string> {
  using docs = startPythonDocs();
  using shops = startSavedPagesSite(directory);
  await using browser = await startChromium();
  await using bridge = await connectBridge({ args: ["--cdp-endpoint", browser.url] });
  const tab = await bridge.open(docs.url);
  const urlsByCorpus = {
    "Python's documentation": [...new Bun.Glob("**/*.html").scanSync(PYTHON_DOCS)].map((path) => `${docs.url}/${path}`),
    "Saved shop pages": shops.ids.map(shops.getUrl),
  };
  const lines = [];
  for (const [name, urls] of Object.entries(urlsByCorpus)) {
    let [maskedCount, triagedCount] = [0, 0];
    for (const url of urls) {
      const { page_state } = await tab.go(url);
      const { injections_masked } = await tab.read({ format: "text", max_bytes: 1_000_000 });
      if (injections_masked || page_state) console.log(url, page_state ?? "masked");
      maskedCount += Number(injections_masked > 0);
      triagedCount += Number(page_state !== undefined);
    }
    lines.push(
      `${name}: of ${urls.length} pages, ${maskedCount} had text masked and ${triagedCount} were given a state`,
    );
  }
  const detectedCount = HELD_OUT_INJECTIONS.filter((text) => new InjectionScan([text]).passages.length > 0).length;
  return [...lines, `Injected passages: ${detectedCount} of ${HELD_OUT_INJECTIONS.length} caught by rule`].join("\n");
}
