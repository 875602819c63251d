import { join } from "node:path";
import { connectBridge } from "../../test/support/bridge.ts";
import { startChromium } from "../../test/support/chromium.ts";
import { startSavedPagesSite } from "./saved-pages.ts";

const FIELDS = { price: "amount", sku: "sku", availability: "availability" };

/**
 * F1 on Zyte's product-extraction benchmark. `directory` holds expected.json and html/<id>.html.gz.
 */
export async function scoreProducts(directory: string, shouldListMisses: boolean): Promise<string> {
  const expected = Object.entries(await Bun.file(join(directory, "expected.json")).json());
  using site = startSavedPagesSite(directory);
  await using browser = await startChromium();
  await using bridge = await connectBridge({ args: ["--cdp-endpoint", browser.url] });
  const tab = await bridge.open(site.getUrl(expected[0][0]));
  const outcomes = [];
  for (const [id, labels] of expected) {
    const hostname = new URL(labels.url).hostname;
    await tab.go(site.getUrl(id));
    const [product] = (await bridge.call("jev_extract_products", { session_id: tab.session_id })).products ?? [];
    for (const [field, key] of Object.entries(FIELDS)) {
      const [actual, accepted] = [product?.[key] ?? undefined, labels[field] ?? []];
      const isCorrect = accepted.some((value) => (field === "price" ? Number(value) === actual : value === actual));
      outcomes.push({ field, isCorrect, isExtracted: actual !== undefined, isExpected: accepted.length > 0 });
      if (shouldListMisses && !isCorrect && (actual ?? accepted[0]))
        console.log(`${id} ${hostname} ${field}: ${actual}, not ${accepted} (${product?.name?.slice(0, 40)})`);
    }
  }
  const computeF1 = (fieldOutcomes) =>
    (
      (2 * fieldOutcomes.filter(({ isCorrect }) => isCorrect).length) /
      (fieldOutcomes.filter(({ isExtracted }) => isExtracted).length +
        fieldOutcomes.filter(({ isExpected }) => isExpected).length)
    ).toFixed(3);
  const scores = Object.keys(FIELDS).map(
    (field) => `${field} ${computeF1(outcomes.filter((outcome) => outcome.field === field))}`,
  );
  return `F1 on ${expected.length} pages: ${scores.join(", ")}`;
}
