/** Stored tasks: listing and start-up with many of them, and the results that survive SIGKILL. */
import { createProfiles, startFakeGemLogin } from "../../test/fakes/gemlogin.ts";
import { BINARY, createIsolatedEnv, createTempDirectory } from "../../test/support/bridge.ts";
import { startChromium } from "../../test/support/chromium.ts";
import { addPage, createLabels, setAnswer, startScriptedHost } from "../../test/support/scripted-tasks.ts";
import { startSite, waitUntil } from "../../test/support/site.ts";
import { startServer } from "./rpc.ts";
import { formatMarkdownTable, formatNumber, getMedian, measureDuration } from "./samples.ts";

const STORED_TASK_COUNT = 10_000;
const KILLED_PROFILE_COUNT = 6;
const MAX_KILL_DELAY_MS = 1500;
const PAGE_TEXT = "ชาไทยหอมอร่อย ราคาพิเศษเฉพาะสมาชิกวันนี้ ".repeat(30);

const LISTINGS = {
  "Newest tasks": {},
  "By a rare profile": { profile_id: "p7" },
  "By a status that no task has": { status: "stuck" },
  "By text that no task has": { query: "coffee" },
};

const startBridge = (home: string, env = {}) => startServer([BINARY], createIsolatedEnv(home, env), home);

export async function storeTasks(home: string) {
  await using writer = startScriptedHost(home);
  for (const label of createLabels(STORED_TASK_COUNT)) {
    await writer.runTask({
      objective: `ค้นหาราคาชา ${label}`,
      labels: [label === "7" ? "p7" : "p1"],
      perform(task) {
        addPage(task, `https://shop.example/${label}`, PAGE_TEXT);
        setAnswer(task, `ราคา ฿${label}`);
      },
    });
  }
}

export async function measureListing(roundCount: number): Promise<string> {
  using emptyHome = createTempDirectory();
  using fullHome = createTempDirectory();
  await storeTasks(fullHome.path);
  const durations = new Map<string, number[][]>();
  for (let round = 0; round < roundCount; round++) {
    for (const [column, home] of [emptyHome, fullHome].entries()) {
      const addSample = (name: string, ms: number) => durations.getOrInsert(name, [[], []])[column].push(ms);
      const bridge = await startBridge(home.path);
      addSample("Start to tool list", bridge.startMs);
      addSample("First listing", (await measureDuration(() => bridge.call("jev_tasks")))[0]);
      for (const [name, input] of Object.entries(LISTINGS))
        addSample(name, (await measureDuration(() => bridge.call("jev_tasks", input)))[0]);
      await bridge.stop();
    }
  }
  const rows = [...durations].map(([name, columns]) => [
    name,
    ...columns.map((values) => formatNumber(getMedian(values))),
  ]);
  return formatMarkdownTable(["Operation", "No task", `${STORED_TASK_COUNT} tasks`], rows);
}

/** The profiles run one at a time, so a profile has finished once the site has a request from the next. */
export async function measureKills(killCount: number): Promise<string> {
  using home = createTempDirectory();
  await Bun.write(`${home.path}/jev-bridge.toml`, "[gemlogin]\nmax_parallel = 1\nstart_gap_ms = 0");
  using site = startSite({ "*": "<h1>Tea</h1><p>Price 120</p>" });
  await using browser = await startChromium();
  await using gemLogin = startFakeGemLogin(createProfiles(KILLED_PROFILE_COUNT, () => ({ address: browser.address })));
  const totals = { finished: 0, lost: 0, interrupted: 0 };
  for (const round of createLabels(killCount)) {
    const killed = await startBridge(home.path, gemLogin.env);
    const objective = `Open page ${round}.`;
    const steps = [{ action: "navigate", url: `${site.url}/${round}` }];
    // The kill usually precedes the reply.
    killed
      .call("jev_gemlogin_task", {
        profile_ids: createLabels(KILLED_PROFILE_COUNT),
        objective,
        steps,
        read: {},
      })
      .catch(() => {});
    await waitUntil(() => site.getRequests(`/${round}`).length > 0);
    await Bun.sleep(Math.random() * MAX_KILL_DELAY_MS);
    const finishedCount = site.getRequests(`/${round}`).length - 1;
    process.kill(killed.pid, "SIGKILL");
    await killed.stop();

    const reader = await startBridge(home.path);
    const [{ task_id, status }] = JSON.parse(await reader.call("jev_tasks", { query: objective })).tasks;
    const { answers = [] } = JSON.parse(await reader.call("jev_tasks", { task_id }));
    await reader.stop();
    totals.finished += finishedCount;
    totals.lost += Math.max(0, finishedCount - answers.flatMap(({ profile_ids }) => profile_ids).length);
    totals.interrupted += Number(status === "interrupted");
    await Promise.all((await browser.tabs()).slice(1).map(browser.closeTab));
  }
  return `${killCount} kills: ${totals.lost} of ${totals.finished} finished results lost; ${totals.interrupted} tasks interrupted`;
}
