/** Times jev_collect beside a Playwright script, and against the number of rows. See docs/collect.md. */
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { chromium } from "playwright-core";
import { connectBridge } from "../../test/support/bridge.ts";
import { startChromium } from "../../test/support/chromium.ts";
import { createGrowingList, createPagedRoute, createRecyclingFeed } from "../../test/support/lists.ts";
import { startSite } from "../../test/support/site.ts";

const [PAGE_COUNT, PAGE_SIZE, LATENCY_MS] = [20, 20, 100];

const { values: options } = parseArgs({
  options: { only: { type: "string", default: "" }, runs: { type: "string", default: "5" } },
});

const load = { activeCount: 0, maxActiveCount: 0 };
async function delayResponse() {
  load.maxActiveCount = Math.max(load.maxActiveCount, ++load.activeCount);
  await Bun.sleep(LATENCY_MS);
  load.activeCount--;
}

using site = startSite({
  "/latency": createPagedRoute({ pageCount: PAGE_COUNT, pageSize: PAGE_SIZE, respond: delayResponse }),
  "/pages": createPagedRoute({ pageCount: 100, pageSize: 100 }),
  "/growing": createGrowingList({ count: 10_000, batchSize: 100 }),
  "/recycling": createRecyclingFeed({ count: 10_000 }),
});
await using browser = await startChromium();
const connect = () => connectBridge({ args: ["--cdp-endpoint", browser.url] });

async function collectRows(bridge, path: string, max_items: number): Promise<number> {
  let reply = await bridge.call("jev_collect", { url: site.url + path, max_items, max_pages: 500 });
  while (reply.status === "running") reply = await bridge.call("jev_continue", { task_id: reply.task_id });
  return reply.row_count;
}

/** Each run opens and closes its own browser context, as jev_collect does. */
async function runPlaywrightScript(connection): Promise<number> {
  await using context = await connection.newContext();
  const page = await context.newPage();
  const rows = [];
  for (let url = `${site.url}/latency`; url;) {
    await page.goto(url);
    const readRows = (results) =>
      results.map((row) => [row.innerText, row.querySelector("h3").innerText, row.querySelector("a").href]);
    rows.push(...(await page.$$eval(".result", readRows)));
    url = await page.$$eval(".pagination a", (links) => links.find((link) => link.textContent === "Next")?.href);
  }
  return rows.length;
}

async function measureMs(run: () => Promise<number>, expectedCount: number): Promise<number> {
  const startedAt = performance.now();
  const rowCount = await run();
  if (rowCount !== expectedCount) throw new Error(`Wrong result: rowCount=${rowCount}, expected=${expectedCount}`);
  return Math.round(performance.now() - startedAt);
}

/** The median of the runs after a first one, which warms up the process. */
async function measureMedianMs(run: () => Promise<number>): Promise<number> {
  const durations = [];
  for (let index = 0; index <= Number(options.runs); index++)
    durations.push(await measureMs(run, PAGE_COUNT * PAGE_SIZE));
  return durations.slice(1).sort((a, b) => a - b)[Number(options.runs) >> 1];
}

if (new RegExp(options.only).test("latency")) {
  const connection = await chromium.connectOverCDP(browser.url);
  const scriptMs = await measureMedianMs(() => runPlaywrightScript(connection));
  await connection.close();
  await using bridge = await connect();
  const collectMs = await measureMedianMs(() => collectRows(bridge, "/latency", 1000));
  console.log(
    `${PAGE_COUNT} pages: Playwright ${scriptMs} ms, jev_collect ${collectMs} ms, ratio ${(collectMs / scriptMs).toFixed(2)}, at most ${load.maxActiveCount} loads at once`,
  );
}

const ROW_COUNTS = { pages: [2500, 10_000], growing: [2500, 10_000], recycling: [1000, 4000] };
for (const [name, counts] of Object.entries(ROW_COUNTS).filter(([name]) => new RegExp(options.only).test(name))) {
  for (const count of counts) {
    await using bridge = await connect();
    const durationMs = await measureMs(() => collectRows(bridge, `/${name}`, count), count);
    const peakKilobytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${bridge.pid}/status`, "utf8"))?.[1]);
    console.log(`${name}, ${count} rows: ${durationMs} ms, peak ${Math.round(peakKilobytes / 1024)} MB`);
  }
}
