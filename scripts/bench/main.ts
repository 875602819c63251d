import { cpus } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { runReplayComparison } from "../../test/support/replay-comparison.ts";
import { runLive, runWithOracle, runWithoutKey, summarizeOutcomes } from "../../test/support/task-suite/run.ts";
import { BASELINE_NAME } from "./bare-cdp.ts";
import { renderChart } from "./chart.ts";
import { measureConsole } from "./console.ts";
import { compareOnDocumentation } from "./documentation.ts";
import { measureGuardOverhead } from "./guard-overhead.ts";
import { measureKills, measureListing } from "./history.ts";
import { CONTROL_COUNTS } from "./pages.ts";
import { createBridgeSubject, installPeers, SUBJECTS, UPSTREAM_SUBJECTS } from "./peers.ts";
import { measurePhoneStep } from "./phone.ts";
import { scoreProducts } from "./products.ts";
import { profileSteps } from "./profile.ts";
import { compareOnRealPages } from "./real-pages.ts";
import { scoreShield } from "./shield.ts";
import { compareSteps } from "./steps.ts";
import { compareTasks, compareThroughput } from "./tasks.ts";
import { measureEveryTool } from "./tools.ts";

const { values: options } = parseArgs({
  options: {
    rounds: { type: "string", default: "7" },
    peers: { type: "string", default: "" },
    "peer-binary": { type: "string" },
    sizes: { type: "string" },
    profiles: { type: "string", default: "50" },
    shape: { type: "string" },
    only: { type: "string" },
    chart: { type: "string" },
    pages: { type: "string" },
    articles: { type: "string" },
    suite: { type: "boolean" },
    live: { type: "boolean" },
    replay: { type: "boolean" },
    phone: { type: "boolean" },
    products: { type: "string" },
    shield: { type: "string" },
  },
});
const roundCount = Number(options.rounds);
const controlCounts = options.sizes?.split(",").map(Number) ?? CONTROL_COUNTS;

function printOutcomes(outcomes) {
  for (const { goal, status, isCorrect } of outcomes)
    if (status !== "done" || !isCorrect) console.log(`${status}, ${isCorrect ? "right" : "wrong"} page: ${goal}`);
  const { taskCount, finishedCount, falseDoneCount } = summarizeOutcomes(outcomes);
  const costUsd = outcomes.reduce((sum, { usage }) => sum + (usage?.est_cost_usd ?? 0), 0);
  console.log(
    `${finishedCount} of ${taskCount} tasks finished, ${falseDoneCount} wrongly done, $${costUsd.toFixed(4)} spent`,
  );
}

async function runLiveSuite() {
  const providerVariables = Object.entries(process.env).filter(([name]) =>
    /^(?:TYPESAFE|JEV|OPENROUTER|CLOUDFLARE|AI_GATEWAY)_/.test(name),
  );
  if (!providerVariables.some(([name]) => /KEY|TOKEN|PROVIDER|BASE_URL/.test(name))) {
    console.error("--live needs a provider: set TYPESAFE_API_KEY, or another key from docs/configuration.md.");
    process.exit(2);
  }
  printOutcomes(await runLive(Object.fromEntries(providerVariables)));
}

async function runOfflineSuite() {
  const outcomes = await runWithoutKey();
  printOutcomes(outcomes);
  console.log(`With a scripted host, ${summarizeOutcomes(outcomes).finishedWithHostCount} finished`);
  const { steps } = await runWithOracle();
  const offeredCount = steps.filter(({ wasOffered }) => wasOffered).length;
  console.log(`The correct action was offered to Jev on ${offeredCount} of ${steps.length} steps`);
}

async function compareReplay() {
  const { without, within } = await runReplayComparison(20);
  if (!Bun.deepEquals(within.results, without.results)) throw new Error("Replay changed the results.");
  console.log(
    `20 profiles: ${within.calls} Jev calls with replay, ${without.calls} without; ${within.memoryMb.toFixed(0)} MB`,
  );
}

/** This build, the `--peer-binary`, the peers whose names match `--peers`, and the baseline. */
function selectSubjects() {
  const [bridge, ...others] = SUBJECTS;
  const isBaseline = ({ name }) => name === BASELINE_NAME;
  const peers = others.filter((subject) => !isBaseline(subject) && new RegExp(options.peers, "i").test(subject.name));
  if (peers.length > 0) installPeers();
  const binary = options["peer-binary"];
  const peerBuilds = binary ? [createBridgeSubject("Peer binary", resolve(binary))] : [];
  return [bridge, ...peerBuilds, ...peers, ...others.filter(isBaseline)];
}

async function measureSteps(subjects, chartPath = "") {
  const names = subjects.map(({ name }) => name);
  const samples = await compareSteps(subjects, roundCount, controlCounts, options.shape);
  if (chartPath)
    await Bun.write(chartPath, renderChart(samples.summarize(names).filter(({ baselineMedian }) => baselineMedian)));
  return samples.formatTable(names);
}

const requirePeers = (measure) => () => {
  installPeers();
  return measure();
};

const SECTIONS = {
  steps: () => measureSteps(selectSubjects(), options.chart),
  documentation: () => compareOnDocumentation(selectSubjects(), roundCount),
  articles: async () =>
    options.articles
      ? compareOnRealPages(selectSubjects(), roundCount, options.articles)
      : "Not run: it needs --articles DIRECTORY.",
  profile: () => profileSteps(roundCount, controlCounts, options.shape),
  tasks: requirePeers(() => compareTasks(roundCount, controlCounts)),
  throughput: requirePeers(() => compareThroughput(roundCount, Number(options.profiles))),
  upstream: requirePeers(() => measureSteps(UPSTREAM_SUBJECTS)),
  guard: async () =>
    `${await measureGuardOverhead(roundCount * 2, 0)}\n${await measureGuardOverhead(roundCount * 2, 20)}`,
  history: () => measureListing(roundCount),
  console: () => measureConsole(roundCount),
  kills: () => measureKills(100),
  tools: () => measureEveryTool(roundCount, options.pages),
};

async function runSections(names: string[]) {
  const unknownName = names.find((name) => !Object.hasOwn(SECTIONS, name));
  if (unknownName)
    throw new Error(`Unknown section: --only ${unknownName}. Valid: ${Object.keys(SECTIONS).join(", ")}.`);
  console.log(
    `${cpus().length} × ${cpus()[0].model}; medians of ${roundCount} rounds after a warm-up, in ms unless stated`,
  );
  for (const name of names) console.log(`\n## ${name}\n\n${await SECTIONS[name]()}`);
}

if (options.live) await runLiveSuite();
else if (options.suite) await runOfflineSuite();
else if (options.replay) await compareReplay();
else if (options.phone) console.log(await measurePhoneStep(roundCount * 5));
else if (options.shield) console.log(await scoreShield(options.shield));
else if (options.products) console.log(await scoreProducts(options.products, true));
else await runSections(options.only?.split(",") ?? Object.keys(SECTIONS));
