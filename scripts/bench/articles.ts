/** Measures Markdown's main content. Each argument is a directory with expected.json.gz and html/<id>.html.gz. */
import { hash } from "node:crypto";
import { join } from "node:path";
import { connectBridge } from "../../test/support/bridge.ts";
import { startChromium } from "../../test/support/chromium.ts";
import { startSavedPagesSite } from "./saved-pages.ts";

const SHINGLE_WORDS = 4;
const MIN_POST_WORD_SHARE = 0.8;

const [articlesDirectory, forumsDirectory] = process.argv.slice(2);
if (!articlesDirectory) throw new Error("Usage: bun scripts/bench/articles.ts ARTICLES_DIRECTORY [FORUMS_DIRECTORY]");

const listWords = (text: string) => text.match(/[\p{L}\p{N}_]+/gu) ?? [];
const getMean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

const removeImagesAndUrls = (markdown: string) =>
  markdown.replace(/!\[(?:\\.|[^\]])*\]\((?:[^()]|\([^()]*\))*\)/g, "").replace(/\]\((?:[^()\s]|\([^()]*\))*\)/g, "]");

function listShingles(text: string): string[] {
  const words = listWords(text);
  const shingleCount = Math.max(1, words.length - SHINGLE_WORDS + 1);
  return Array.from({ length: shingleCount }, (_, index) => words.slice(index, index + SHINGLE_WORDS).join(" "));
}

function compareShingles(actualText: string, expectedText: string) {
  const [actual, expected] = [listShingles(actualText), listShingles(expectedText)];
  const unmatched = Map.groupBy(expected, (shingle) => shingle);
  const matchCount = actual.filter((shingle) => unmatched.get(shingle)?.pop()).length;
  return { precision: matchCount / actual.length, recall: matchCount / expected.length };
}

/** The hosts are ordered by a hash, and the second half is held out. */
function splitByHost(pages) {
  const getKey = ({ url }) => {
    const digest = hash("sha1", new URL(url).hostname.replace(/^www\./, ""), "buffer");
    return `${digest[0] % 2}${digest.toString("hex")}`;
  };
  const keys = [...new Set(pages.map(getKey))].sort();
  return Map.groupBy(pages, (page) => (keys.indexOf(getKey(page)) < keys.length >> 1 ? "tuning" : "held-out"));
}

await using browser = await startChromium();
await using bridge = await connectBridge({ args: ["--cdp-endpoint", browser.url] });

async function readPages(directory: string) {
  const json = Bun.gunzipSync(await Bun.file(join(directory, "expected.json.gz")).bytes());
  const labelsById = JSON.parse(new TextDecoder().decode(json));
  using site = startSavedPagesSite(directory);
  await using tab = await bridge.open(site.getUrl(site.ids[0]));
  const pages = [];
  for (const id of site.ids) {
    await tab.go(site.getUrl(id));
    const reply = await tab.read({ format: "markdown", max_bytes: 1_000_000 });
    if (reply.isError) throw new Error(`Reading page ${id} failed: ${reply.error}`);
    pages.push({ ...labelsById[id], text: removeImagesAndUrls(reply.text) });
  }
  return pages;
}

for (const [split, pages] of splitByHost(await readPages(articlesDirectory))) {
  const scores = pages.map(({ text, body }) => compareShingles(text, body));
  const [precision, recall] = ["precision", "recall"].map((name) => getMean(scores.map((score) => score[name])));
  const figures = [precision, recall, (2 * precision * recall) / (precision + recall)].map((value) => value.toFixed(3));
  console.log(`${split}, ${pages.length} articles: precision ${figures[0]}, recall ${figures[1]}, F1 ${figures[2]}`);
}

if (forumsDirectory) {
  const outcomes = (await readPages(forumsDirectory)).flatMap(({ text, posts }) => {
    const pageWords = new Set(listWords(text));
    return posts
      .map((post) => listWords(post.text))
      .map((words) => words.filter((word) => pageWords.has(word)).length >= words.length * MIN_POST_WORD_SHARE);
  });
  console.log(`Forum posts kept: ${outcomes.filter(Boolean).length} of ${outcomes.length}`);
}
