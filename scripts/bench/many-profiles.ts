/** One task with `read` on many profiles: `bun scripts/bench/many-profiles.ts [profile count]`. Linux only. */
import { readFileSync } from "node:fs";
import { createBrowserPool } from "../../test/fakes/browser-pool.ts";
import { createProfiles, startFakeGemLogin } from "../../test/fakes/gemlogin.ts";
import { BINARY, createIsolatedEnv, createTempDirectory } from "../../test/support/bridge.ts";
import { startSite } from "../../test/support/site.ts";
import { startServer } from "./rpc.ts";
import { formatMarkdownTable } from "./samples.ts";

const MAX_MEMORY_MB = 250;
const MAX_OPEN_BROWSERS = 16;
const PRICES = ["฿990", "฿1,090", "฿1,290"];
const profileCount = Number(process.argv[2] ?? 500);

const getPeakMemoryMb = (pid: number | undefined) =>
  Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
const getPrice = (id: number | string | null) => PRICES[Number(id) % PRICES.length];

const reviews = Array.from(
  { length: 40 },
  (_, index) => `<p>รีวิว ${index}: ${"หุงข้าวได้เร็วและล้างง่าย ".repeat(6)}</p>`,
).join("");
// Each profile's start page has its id, which stands for its account.
using site = startSite({
  "/": ({ url }) => `<h1>Shop</h1><a href="/cooker${url.search}">Rice cooker</a>`,
  "/cooker": ({ url }) =>
    `<main><h1>Rice cooker</h1><p>Price ${getPrice(url.searchParams.get("account"))}</p><h2>Reviews</h2>${reviews}</main>`,
});
using home = createTempDirectory();
await using pool = createBrowserPool();
await using gemLogin = startFakeGemLogin(
  createProfiles(profileCount, (id) => ({ group_id: "7", startUrl: `${site.url}/?account=${id}` })),
  { pool },
);
const bridge = await startServer([BINARY], createIsolatedEnv(home.path, gemLogin.env), home.path);
await using _ = { [Symbol.asyncDispose]: bridge.stop };
const callTool = async (name: string, input: object) => JSON.parse(await bridge.call(name, input));

const startedAt = performance.now();
let reply = await callTool("jev_gemlogin_task", {
  group: "7",
  objective: "Open Rice cooker",
  read: { query: "price" },
});
const { task_id } = reply;
while (reply.status === "running") {
  console.error(`${JSON.stringify(reply.counts)}, ${Math.round(bridge.getMemoryMb())} MB`);
  reply = await callTool("jev_continue", { task_id });
}
const elapsedSeconds = (performance.now() - startedAt) / 1000;

let readableCount = 0;
for (let id = 1; id <= profileCount; id++) {
  const text = await bridge.call("jev_tasks", { task_id, profile_id: id });
  if (text.includes('"status":"done"') && text.includes(`Price ${getPrice(id)}`)) readableCount++;
  else console.error(`Profile ${id}: ${text.slice(0, 600)}`);
}
const peakMemoryMb = getPeakMemoryMb(bridge.pid);
const rows = [
  ["Statuses", JSON.stringify(reply.counts)],
  ["Results with the right price in jev_tasks", `${readableCount} of ${profileCount}`],
  ["Distinct answers", reply.answers.length],
  ["Last reply, bytes", Buffer.byteLength(JSON.stringify(reply))],
  ["Most browsers open", pool.usage.peak],
  ["Most requests open to GemLogin", gemLogin.load.peak],
  ["Peak resident memory, MB", Math.round(peakMemoryMb)],
  ["Seconds", Math.round(elapsedSeconds)],
];
console.log(formatMarkdownTable(["Measure", "Value"], rows));
if (readableCount < profileCount || peakMemoryMb > MAX_MEMORY_MB || pool.usage.peak > MAX_OPEN_BROWSERS)
  process.exitCode = 1;
