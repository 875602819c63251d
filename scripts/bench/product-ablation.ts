/**
 * Estimates price accuracy on unseen shops, by removing signals that such a shop may lack. See docs/accuracy.md.
 * Usage: product-ablation.ts DIRECTORY [--cache FILE] [--misses]. FILE keeps the pages' markup between runs.
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import * as v from "valibot";
import { extractProducts } from "../../plugins/browse/products/extract.ts";
import { createBridge, definePlugin, defineTool } from "../../plugins/index.ts";
import { startChromium } from "../../test/support/chromium.ts";
import { createTempDirectory } from "../../test/support/temp-directory.ts";
import { startSavedPagesSite } from "./saved-pages.ts";

const { values: options, positionals } = parseArgs({
  options: { cache: { type: "string" }, misses: { type: "boolean" } },
  allowPositionals: true,
});
const [directory] = positionals;
if (!directory) throw new Error("Pass the directory that holds expected.json and html/.");
const labelsById = await Bun.file(join(directory, "expected.json")).json();

async function capturePages() {
  const pages = [];
  const capture = definePlugin({
    name: "capture",
    setup: ({ sessions }) => ({
      tools: [
        defineTool({
          name: "capture",
          description: "Keeps the markup of a session's page.",
          readOnly: true,
          input: v.strictObject({ session_id: v.string(), id: v.string() }),
          async run({ session_id, id }, call) {
            const { page, content } = await sessions.get(session_id).render("markup", call);
            pages.push({ id, url: page.url, title: page.title, markup: content });
            return { data: {} };
          },
        }),
      ],
    }),
  });
  using site = startSavedPagesSite(directory);
  using home = createTempDirectory();
  await using browser = await startChromium();
  const settings = { chromium: { cdp_endpoint: browser.url } };
  const bridge = createBridge({ plugins: ["chromium", capture], settings, env: { JEV_BRIDGE_HOME: home.path } });
  let session_id: unknown;
  for (const id of site.ids) {
    const { data } = await bridge.call("jev_act", {
      session_id,
      steps: [{ action: "navigate", url: site.getUrl(id) }],
    });
    session_id ??= data.session_id;
    await bridge.call("capture", { session_id, id });
  }
  await bridge.close();
  return pages;
}

const removeStructuredData = (markup) =>
  markup.replace(/^<data>.*?<\/data>/s, "<data></data>").replace(/ item\w+="[^"]*"/g, "");
const removeNames = (markup) => markup.replace(/ (?:class|id)="[^"]*"/g, "");
/** Shifts each letter of a long word, as in a language without patterns. Currency words are short, and remain. */
const encipher = (text) =>
  text.replace(/(?<![&\p{L}])\p{L}{4,}/gu, (word) =>
    word.replace(/[^zZяЯ]/g, (c) => String.fromCharCode(c.charCodeAt(0) + 1)),
  );
const encipherText = (markup) => markup.replace(/(?<=>)[^<]+/g, encipher);

const ABLATIONS = {
  Nothing: (page) => page,
  "Class names": (page) => ({ ...page, markup: removeNames(page.markup) }),
  "Structured data": (page) => ({ ...page, markup: removeStructuredData(page.markup) }),
  "Structured data, class names": (page) => ({ ...page, markup: removeNames(removeStructuredData(page.markup)) }),
  "Structured data, known words": (page) => ({
    ...page,
    title: encipher(page.title),
    markup: encipherText(removeStructuredData(page.markup)),
  }),
};

const cache = options.cache ? Bun.file(options.cache) : undefined;
const pages = (await cache?.exists()) ? await cache.json() : await capturePages();
if (options.cache) await Bun.write(options.cache, JSON.stringify(pages));
for (const [name, ablate] of Object.entries(ABLATIONS)) {
  let [correctCount, answerCount] = [0, 0];
  for (const page of pages) {
    const { markup, url, title } = ablate(page);
    const [product] = extractProducts(markup, url, title);
    const { price: accepted = [], url: sourceUrl } = labelsById[page.id];
    const actual = product?.amount ?? undefined;
    const isCorrect = accepted.some((value) => Number(value) === actual);
    correctCount += Number(isCorrect);
    answerCount += Number(actual !== undefined) + Number(accepted.length > 0);
    if (options.misses && !isCorrect && (actual ?? accepted[0]))
      console.log(
        `  ${page.id} ${new URL(sourceUrl).host}: ${product?.price}, not ${accepted} (${product?.name?.slice(0, 30)})`,
      );
  }
  console.log(`Removed: ${name}. Price F1 ${((2 * correctCount) / answerCount).toFixed(3)}`);
}
