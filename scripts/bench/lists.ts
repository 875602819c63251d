/** Measures the next-page finder and the record finder on saved pages. See docs/accuracy.md. */
import { hash } from "node:crypto";
import { join } from "node:path";
import { builtIn } from "../../plugins/index.ts";
import { findNextPageAction } from "../../plugins/steps/index.ts";
import { MASK, METADATA_ONLY } from "../../src/runtime/index.ts";
import { loadHost } from "../../src/tools/index.ts";
import { BACKGROUND_CALL as call } from "../../src/util/index.ts";
import { createIsolatedEnv, createTempDirectory } from "../../test/support/bridge.ts";
import { startChromium } from "../../test/support/chromium.ts";
import { startSavedPagesSite } from "./saved-pages.ts";

const [paginationDirectory, forumsDirectory] = process.argv.slice(2);
if (!paginationDirectory) throw new Error("Usage: bun scripts/bench/lists.ts PAGINATION_DIRECTORY [FORUMS_DIRECTORY]");

await using browser = await startChromium();
using home = createTempDirectory();
const file = { chromium: { cdp_endpoint: browser.url } };
const host = loadHost(builtIn, { plugins: ["collect"], file, env: createIsolatedEnv(home.path) });
const session = await host.sessions.openEphemeral(call);

const listWords = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
const getSplit = (url: string) =>
  hash("sha1", new URL(url).hostname.replace(/^www\./, ""), "buffer")[0] % 2 ? "held-out" : "tuning";

/** `scorePage` returns the numbers of matches, results and labels. */
async function printScores(name: string, directory: string, labelsById, scorePage) {
  using site = startSavedPagesSite(directory);
  const totals = { tuning: [0, 0, 0], "held-out": [0, 0, 0] };
  for (const id of site.ids) {
    const counts = await scorePage(site.getUrl(id), labelsById[id], id);
    for (const [index, count] of counts.entries()) totals[getSplit(labelsById[id].url)][index] += count;
  }
  for (const [split, [matchCount, resultCount, labelCount]] of Object.entries(totals)) {
    const f1 = ((2 * matchCount) / (resultCount + labelCount)).toFixed(3);
    console.log(`${name}, ${split}: ${matchCount} right of ${resultCount} found and ${labelCount} labelled, F1 ${f1}`);
  }
}

async function scoreNextLink(url: string, { next }, id: string) {
  await session.act({ action: "navigate", url }, METADATA_ONLY, call);
  const found = await findNextPageAction((options) => session.observe(options, call));
  const html = new TextDecoder().decode(
    Bun.gunzipSync(await Bun.file(join(paginationDirectory, "html", `${id}.html.gz`)).bytes()),
  );
  const baseUrl = new URL(/<base[^>]+href=["']([^"']+)/i.exec(html)?.[1] ?? "", url);
  // A session id in the link is masked.
  const pattern = new RegExp(
    `^${(found?.control?.href ?? found?.action.url ?? "").split(MASK).map(RegExp.escape).join(".*")}$`,
  );
  const isRight = next.some((href) => pattern.test(URL.parse(href, baseUrl)?.href ?? href));
  return [Number(isRight), Number(found !== undefined), Number(next.length > 0)];
}

/** A row matches a post if it has 80% of the post's words, and at most three times as many plus 60. */
async function scorePosts(url: string, { posts }) {
  const input = { url, session_id: session.id, max_pages: 1, max_bytes: 1_000_000 };
  const { columns, rows = [] } = (await host.call("jev_collect", input, call)).data;
  const unmatched = new Set(rows.map((row) => listWords(row[columns.indexOf("text")])));
  const matches = posts.filter(({ text }) => {
    const words = listWords(text);
    const isMatch = (rowWords) =>
      rowWords.length <= words.length * 3 + 60 &&
      words.filter((word) => rowWords.includes(word)).length >= words.length * 0.8;
    return unmatched.delete(unmatched.values().find(isMatch));
  });
  return [matches.length, rows.length, posts.length];
}

await printScores(
  "Next link",
  paginationDirectory,
  await Bun.file(join(paginationDirectory, "expected.json")).json(),
  scoreNextLink,
);
if (forumsDirectory) {
  const json = Bun.gunzipSync(await Bun.file(join(forumsDirectory, "expected.json.gz")).bytes());
  await printScores("Forum posts", forumsDirectory, JSON.parse(new TextDecoder().decode(json)), scorePosts);
}
await host.close();
