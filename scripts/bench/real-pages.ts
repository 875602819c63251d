import { LATENCY_MS } from "./pages.ts";
import { SampleTable } from "./samples.ts";
import { startSavedPagesSite } from "./saved-pages.ts";
import { createInstances, navigateAndRead, runInterleaved } from "./steps.ts";

const PAGES_PER_ROUND = 4;
const COOLDOWN_MS = 200;
const MIN_REPLY_CHARS = 200;

/** First visits of saved articles: each subject loads each page once, so nothing is cached. */
export async function compareOnRealPages(subjects, roundCount: number, directory: string): Promise<string> {
  const samples = new SampleTable();
  using site = startSavedPagesSite(directory, LATENCY_MS);
  await using resources = new AsyncDisposableStack();
  const pageCounts = new Map();
  async function visitNextPage(driver, _, measure) {
    const index = pageCounts.get(driver) ?? 0;
    pageCounts.set(driver, index + 1);
    const url = site.getUrl(site.ids[index % site.ids.length]);
    const reply = await measure("Navigate and read, saved articles", () => navigateAndRead(driver, url));
    if (reply.length < MIN_REPLY_CHARS) throw new Error(`The reply for ${url} has no content: ${reply}`);
    await Bun.sleep(COOLDOWN_MS);
  }
  const instances = await createInstances(subjects, resources);
  await runInterleaved(instances, [visitNextPage], roundCount * PAGES_PER_ROUND, samples, resources);
  return samples.formatTable(subjects.map(({ name }) => name));
}
