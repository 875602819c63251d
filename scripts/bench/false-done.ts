/** Runs WebBench's reading goals on a site that satisfies none. Usage: false-done.ts DIRECTORY [tuning|held-out] */
import { hash } from "node:crypto";
import { join } from "node:path";
import { compileGoal } from "../../plugins/rules/goal-parser.ts";
import { DEFAULT_SITES, SiteRegistry } from "../../plugins/rules/site-registry.ts";
import { startFakeGemLogin } from "../../test/fakes/gemlogin.ts";
import { connectBridge } from "../../test/support/bridge.ts";
import { startSite } from "../../test/support/site.ts";

const INSTRUCTION_WORD =
  /\b(?:search|find|list|provide|extract|summari[sz]e|identify|filter|sort|compare|locate|navigate|click|then|collect|note|record)\b/i;
const MAX_UNQUOTED_WORDS = 8;

const [directory = "", half = "held-out"] = process.argv.slice(2);
const compressed = await Bun.file(join(directory, "webbench.json.gz")).bytes();
const entries: { category: string; goal: string }[] = JSON.parse(Buffer.from(Bun.gunzipSync(compressed)).toString());
const getHalf = (goal: string) => (hash("sha1", goal, "buffer").readUInt8() % 2 === 0 ? "tuning" : "held-out");
const goals = entries
  .filter(({ category, goal }) => category === "READ" && getHalf(goal) === half)
  .map(({ goal }) => goal);

const products = ["Blue mug", "Red mug", "Tea kettle"].map(
  (name, index) => `<li><a href=/item/${index}>${name}</a> $9`,
);
using site = startSite({
  "*": ({ url }: { url: URL }) =>
    `<header><a href=/>Home</a> <a href=/about>About</a> <a href=/help>Help</a><form action=/search><input type=search name=q aria-label=Search><button>Search</button></form></header>
    <main><h1>${url.searchParams.has("q") ? `Results for ${Bun.escapeHTML(url.searchParams.get("q") ?? "")}` : "Shop"}</h1><ul>${products.join("")}</ul></main>`,
});
await using gemLogin = startFakeGemLogin();
await using bridge = await connectBridge({ env: gemLogin.env });

const sites = new SiteRegistry(DEFAULT_SITES);
const counts = { goals: goals.length, run: 0, needsOtherSite: 0, done: 0, typed: 0, typedInstruction: 0 };
for (const objective of goals) {
  // A goal without steps sends no input and cannot be done. One that opens a real site is not run.
  const { steps } = compileGoal(objective, sites);
  if (steps.length === 0) continue;
  if (steps.some(({ action }) => action === "navigate")) {
    counts.needsOtherSite++;
    continue;
  }
  const requestCount = site.requests.length;
  const { results } = await bridge.call("jev_gemlogin_task", { profile_ids: [1], objective, start_url: site.url });
  const query = site.requests
    .slice(requestCount)
    .map(({ search }) => new URLSearchParams(search).get("q"))
    .find(Boolean);
  const isQuoted = query && new RegExp(`["“'‘]${RegExp.escape(query)}`).test(objective);
  const isInstruction =
    query && !isQuoted && (INSTRUCTION_WORD.test(query) || query.split(" ").length > MAX_UNQUOTED_WORDS);
  counts.run++;
  if (results[0].status === "done") counts.done++;
  if (query) counts.typed++;
  if (isInstruction) counts.typedInstruction++;
  if (results[0].status === "done" || (query && !isQuoted))
    console.log(results[0].status, JSON.stringify(query), isInstruction ? "INSTRUCTION" : "");
}
console.log(half, counts);
