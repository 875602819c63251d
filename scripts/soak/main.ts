/** Mixed calls from 8 HTTP clients with injected faults, on loopback. Needs Linux. The argument is the number of calls. */
import { mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { createProfiles, startFakeGemLogin } from "../../test/fakes/gemlogin.ts";
import { startFakeJev } from "../../test/fakes/jev.ts";
import { createTempDirectory, startHttp } from "../../test/support/bridge.ts";
import { startSite, waitUntil } from "../../test/support/site.ts";
import { getMedian } from "../bench/samples.ts";
import { createSeededRandom, runClient } from "./client.ts";

const [CALL_COUNT, CLIENT_COUNT, PROFILE_COUNT, SAMPLE_COUNT] = [Number(process.argv[2] ?? 10_000), 8, 3, 20];
const MAX_GROWTH_RATIO = { heap: 1.1, resident: 1.2 };
const getRandomInteger = createSeededRandom(0);

using site = startSite({
  "/": `<h1>Feed</h1><a href=/next>Next</a><input aria-label=Note><p id=out>0</p><button onclick="out.textContent++">Count</button>
    <button>Like</button><script>setInterval(() => fetch("/poll?" + Date.now()).then(() => console.error("noise")), 1000)</script>`,
  "/next": "<h1>Next</h1><a href=/>Home</a><button>Count</button>",
  "/poll": () => new Response("{}"),
  "/frozen": "<script>for (const end = Date.now() + 6000; Date.now() < end; );</script>",
});
const errorResponders = [500, 429, 529, 401].map((status) => () => new Response("", { status }));
using jev = startFakeJev(
  () =>
    [...errorResponders, () => Response.json({ answers: 1 })][getRandomInteger(15)]?.() ?? {
      action: "done",
      goal_done: 0.9,
    },
);
await using profiles = startFakeGemLogin(createProfiles(PROFILE_COUNT));
using home = createTempDirectory();
const tempDirectory = join(home.path, "tmp");
mkdirSync(tempDirectory);
await Bun.write(
  join(home.path, "jev-bridge.toml"),
  `plugins = ['${import.meta.dir}/heap.ts']\n[limits]\nidle_minutes = 0.2\nprofile_idle_minutes = 0.4`,
);
const bridge = await startHttp({ env: { ...profiles.env, ...jev.env, TMPDIR: tempDirectory }, home: home.path });

const procDirectory = `/proc/${bridge.pid}`;
const getMemoryMb = () => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`${procDirectory}/status`, "utf8"))[1]) / 1024;
const countSockets = () =>
  readdirSync(`${procDirectory}/fd`).filter((fd) => readlinkSync(`${procDirectory}/fd/${fd}`).startsWith("socket"))
    .length;
const listChildPids = () =>
  Bun.spawnSync(["pgrep", "-P", String(bridge.pid)])
    .stdout.toString()
    .split("\n")
    .filter(Boolean)
    .map(Number);
const fetchText = async (path) =>
  (await fetch(new URL(path, bridge.url), { headers: { ...bridge.headers, connection: "close" } })).text();

let [reservedCount, replyCount, slowestMs, killCount] = [0, 0, 0, 0];
const [outcomes, memorySamples, heapSamples, problems] = [new Map(), [], [], []];
const recorder = {
  reserveCall: () => reservedCount++ < CALL_COUNT,
  recordReply(name, { code, error, results }, durationMs) {
    const outcome = code ?? results?.[0].code ?? "ok";
    outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
    if (outcome === "UNANSWERED" || outcome === "internal") problems.push(`${name}: ${error ?? results[0].error}`);
    slowestMs = Math.max(slowestMs, durationMs);
    site.requests.length = jev.requests.length = profiles.requests.length = 0;
    if (++replyCount % (CALL_COUNT / SAMPLE_COUNT) === 0)
      console.log(`${replyCount} calls, ${memorySamples[memorySamples.push(getMemoryMb()) - 1].toFixed(0)} MB`);
    if (replyCount === CALL_COUNT / 4 || replyCount === CALL_COUNT) heapSamples.push(fetchText("/heap").then(Number));
    if (replyCount % 400 === 200) killNextBrowser().catch(() => {});
  },
};

/** Kills the bridge's browser and the profiles' browsers in rotation. */
async function killNextBrowser() {
  const targetIndex = killCount++ % (PROFILE_COUNT + 1);
  if (targetIndex === 0) for (const pid of listChildPids()) process.kill(pid, "SIGKILL");
  else if (await profiles.isOpen(targetIndex)) await (await profiles.open(targetIndex)).stop();
}

const initialSocketCount = countSockets();
await Promise.all(
  Array.from({ length: CLIENT_COUNT }, (_, id) => runClient(id + 1, bridge, site.url, PROFILE_COUNT, recorder)),
);

const hasEverythingExpired = async () =>
  /0 running · 0 open[\s\S]*Tasks<\/h2><p class="empty">/.test(await fetchText("/"));
await waitUntil(hasEverythingExpired, 90_000).catch(() => problems.push("Sessions or tasks did not expire."));
await Bun.sleep(3000);
const tabCounts = [];
for (const { id } of createProfiles(PROFILE_COUNT))
  if (await profiles.isOpen(id)) tabCounts.push((await (await profiles.open(id)).tabs()).length);
if (tabCounts.some((count) => count > 1)) problems.push(`Tabs leaked on profiles: tabCounts=${tabCounts}.`);
// The warm browser has a socket and three pipes, and GemLogin and Jev have kept-alive connections.
const extraSocketCount = countSockets() - initialSocketCount;
if (extraSocketCount > 4 + 2 * CLIENT_COUNT) problems.push(`${extraSocketCount} sockets leaked.`);
const browserPids = listChildPids();
await bridge[Symbol.asyncDispose]();
await Bun.sleep(1000);
if (browserPids.some((pid) => readdirSync("/proc").includes(String(pid))))
  problems.push("A browser process outlived the bridge.");
const leakedDirectories = readdirSync(tempDirectory).filter((name) => name.startsWith("jev-bridge"));
if (leakedDirectories.length > 0) problems.push(`Directories leaked: ${leakedDirectories}.`);
const [earlyMemoryMb, finalMemoryMb] = [memorySamples.slice(5, 10), memorySamples.slice(-5)].map(getMedian);
const [earlyHeapMb, finalHeapMb] = await Promise.all(heapSamples);
if (finalMemoryMb > earlyMemoryMb * MAX_GROWTH_RATIO.resident || finalHeapMb > earlyHeapMb * MAX_GROWTH_RATIO.heap)
  problems.push(`Memory grew by more than ${JSON.stringify(MAX_GROWTH_RATIO)}.`);

console.log(Object.fromEntries(outcomes));
console.log(`${replyCount} calls and ${killCount} kills; the slowest reply took ${(slowestMs / 1000).toFixed(1)} s.`);
console.log(
  `Memory: ${earlyMemoryMb.toFixed(0)} MB in the second quarter, ${finalMemoryMb.toFixed(0)} MB in the last. ${extraSocketCount} more sockets than at the start.`,
);
console.log(
  `Live heap: ${earlyHeapMb.toFixed(1)} MB after a quarter of the calls, ${finalHeapMb.toFixed(1)} MB after all.`,
);
console.log([...new Set(problems)].join("\n") || "No problems found.");
process.exitCode = Number(problems.length > 0);
