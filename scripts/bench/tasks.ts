import { createProfiles, startFakeGemLogin } from "../../test/fakes/gemlogin.ts";
import { startFakeJev } from "../../test/fakes/jev.ts";
import { BINARY, createIsolatedEnv, createTempDirectory } from "../../test/support/bridge.ts";
import { startChromium } from "../../test/support/chromium.ts";
import { BASELINE_NAME, connectBareCdp } from "./bare-cdp.ts";
import { startBenchmarkSite, TASK_CONTROLS } from "./pages.ts";
import { configureJevBrowser, SUBJECTS } from "./peers.ts";
import { startServer } from "./rpc.ts";
import { measureDuration, SampleTable } from "./samples.ts";

const [BRIDGE, , TUNED_PLAYWRIGHT] = SUBJECTS;
const GOAL = `Click ${TASK_CONTROLS.join(", then click ")}`;
const STEPS = TASK_CONTROLS.map((name) => ({ action: "click", name }));
/** A pause that keeps a subject's background work out of the next subject's sample. */
export const COOLDOWN_MS = 300;

/** A fake Jev that picks the next task control for any agent, from the stage in the request's URL. */
export function startTaskJev(delayMs: number) {
  return startFakeJev(
    ({ state }) => {
      const stateJson = JSON.stringify(state);
      const stage = Number(/stage=(\d)\D*"title"/.exec(stateJson)?.[1] ?? 0);
      const next = TASK_CONTROLS[stage > 0 ? stage + 1 : Number(stateJson.includes("Counted once"))];
      return next ? { action: new RegExp(`"${next}"`) } : { action: "done", goal_done: 0.97 };
    },
    { delayMs },
  );
}

function assertTaskFinished(reply: string) {
  if (!reply.includes("stage=3") || /"status": ?"(?!done|goal_achieved)/.test(reply))
    throw new Error(`The task did not finish. Reply: ${reply.slice(0, 900)}`);
}

export const startNavigator = (home: string, jev) =>
  startServer([BINARY, "--plugins", "browse,jev,shield"], createIsolatedEnv(home, jev.env), home);

export async function runTask(server, start_url: string, steps = undefined) {
  assertTaskFinished(await server.call("jev_navigate", { task: GOAL, start_url, steps }));
}

/** Runs the same task with one tool call per step. Returns the bytes that the host reads. */
async function runStepByStep(driver, url: string): Promise<number> {
  const replies = [await driver.navigate(url)];
  let snapshot = "";
  for (const [index, name] of TASK_CONTROLS.entries()) {
    // The first click does not navigate, so the host needs no new snapshot after it.
    if (index !== 1) {
      snapshot = await driver.read();
      replies.push(snapshot);
    }
    replies.push(await driver.click(driver.find(snapshot, name)));
  }
  assertTaskFinished(replies.at(-1));
  return Buffer.byteLength(replies.join(""));
}

/** Runs the task over bare CDP, with Jev's delay before each step. */
async function runBaselineTask(baseline, url: string, delayMs: number) {
  await baseline.navigate(url);
  for (const name of [...TASK_CONTROLS, undefined]) {
    const controlsJson = await baseline.read();
    if (delayMs) await Bun.sleep(delayMs);
    if (name) await baseline.click(baseline.find(controlsJson, name));
  }
}

/** One in-place click, three that navigate, and the final `done`: five requests to Jev. */
export async function compareTasks(roundCount: number, controlCounts: number[]): Promise<string> {
  const samples = new SampleTable();
  using site = startBenchmarkSite();
  using home = createTempDirectory();
  await using browser = await startChromium();
  const baseline = await connectBareCdp(browser);
  for (const delayMs of [0, 160]) {
    using jev = startTaskJev(delayMs);
    const peer = configureJevBrowser(home.path, jev);
    const startersByName = {
      [BRIDGE.name]: () => startNavigator(home.path, jev),
      "jev-browser": () => startServer(peer.command, createIsolatedEnv(home.path, peer.env), home.path),
    };
    const measureTask = async (server, controlCount) => {
      const previousRequestCount = jev.requests.length;
      const [durationMs] = await measureDuration(() => runTask(server, `${site.url}/trail/${controlCount}`));
      if (jev.requests.length - previousRequestCount !== 5)
        throw new Error(`Expected 5 Jev requests, received ${jev.requests.length - previousRequestCount}.`);
      await Bun.sleep(COOLDOWN_MS);
      return durationMs;
    };
    const servers = await Promise.all(
      Object.entries(startersByName).map(async ([name, start]) => [name, await start()]),
    );
    for (const controlCount of controlCounts)
      for (let round = 0; round <= roundCount; round++) {
        const addSample = (name, durationMs) =>
          round > 0 && samples.add(`Warm, Jev in ${delayMs} ms, ${controlCount} controls`, name, durationMs);
        const durations = [];
        for (const [name, server] of servers) {
          durations.push(await measureTask(server, controlCount));
          addSample(name, durations.at(-1));
        }
        const url = `${site.url}/trail/${controlCount}`;
        if (delayMs && round > 0) {
          // The peer takes no steps, so its time is that of the same task with Jev.
          const operation = `With steps, ${controlCount} controls`;
          samples.add(operation, BRIDGE.name, (await measureDuration(() => runTask(servers[0][1], url, STEPS)))[0]);
          samples.add(operation, "jev-browser", durations[1]);
          await Bun.sleep(COOLDOWN_MS);
          samples.add(
            operation,
            BASELINE_NAME,
            (await measureDuration(() => runBaselineTask(baseline, url, 0).then(baseline.screenshot)))[0],
          );
        }
        addSample(
          BASELINE_NAME,
          (
            await measureDuration(() =>
              runBaselineTask(baseline, `${site.url}/trail/${controlCount}`, delayMs).then(baseline.screenshot),
            )
          )[0],
        );
      }
    await Promise.all(servers.map(([, server]) => server.stop()));
    for (let round = 0; round < roundCount; round++)
      for (const [name, start] of Object.entries(startersByName)) {
        const server = await start();
        samples.add(
          `Cold, Jev in ${delayMs} ms, 200 controls`,
          name,
          await measureTask(server, 200).finally(server.stop),
        );
      }
  }
  baseline.close();
  return samples.formatTable([BRIDGE.name, "jev-browser", BASELINE_NAME]);
}

/** The task on open profiles: one bridge with `steps`, and one Playwright MCP server for each profile. */
export async function compareThroughput(roundCount: number, profileCount: number): Promise<string> {
  const samples = new SampleTable();
  using site = startBenchmarkSite();
  using home = createTempDirectory();
  const url = `${site.url}/trail/200`;
  const profiles = createProfiles(profileCount);
  await using gemLogin = startFakeGemLogin(profiles);
  const browsers = [];
  for (const { id } of profiles) browsers.push(await gemLogin.open(id));

  /** Each returns a function that runs the task once, and resolves with the bytes that the host reads. */
  const preparersByName = {
    async [BRIDGE.name](startSubjectServer) {
      const bridge = await startSubjectServer([BINARY], gemLogin.env);
      const input = { profile_ids: profiles.map(({ id }) => id), objective: GOAL, steps: STEPS, start_url: url };
      return async () => {
        const replies = [await bridge.call("jev_gemlogin_task", input)];
        const { task_id } = JSON.parse(replies[0]);
        while (JSON.parse(replies.at(-1)).status === "running")
          replies.push(await bridge.call("jev_continue", { task_id }));
        if (JSON.parse(replies.at(-1)).counts.done !== profileCount)
          throw new Error(`Not done: ${replies.at(-1).slice(0, 900)}`);
        return Buffer.byteLength(replies.join(""));
      };
    },
    async [TUNED_PLAYWRIGHT.name](startSubjectServer) {
      const drivers = [];
      // With the CPU saturated, a click can exceed the default timeout of 5 s.
      const flags = ["--timeout-action", "60000"];
      for (const browser of browsers)
        drivers.push(
          TUNED_PLAYWRIGHT.createDriver(await startSubjectServer([...TUNED_PLAYWRIGHT.command(browser), ...flags])),
        );
      return async () => Math.sumPrecise(await Promise.all(drivers.map((driver) => runStepByStep(driver, url))));
    },
    async [BASELINE_NAME](_, resources) {
      const pages = await Promise.all(browsers.map(connectBareCdp));
      for (const { close } of pages) resources.defer(close);
      return () => Promise.all(pages.map((page) => runBaselineTask(page, url, 0))).then(() => undefined);
    },
  };
  // The subjects take turns on the same browsers, since the memory would not hold a set for each.
  for (const [name, prepare] of Object.entries(preparersByName)) {
    await using resources = new AsyncDisposableStack();
    const startSubjectServer = async (command, env = {}) =>
      resources.adopt(await startServer(command, createIsolatedEnv(home.path, env), home.path), (server) =>
        server.stop(),
      );
    const run = await prepare(startSubjectServer, resources);
    for (let round = 0; round <= roundCount; round++) {
      const [durationMs, byteCount] = await measureDuration(run);
      if (round > 0) samples.add(`The task on ${profileCount} profiles at once`, name, durationMs);
      if (round > 0 && byteCount) samples.add("Bytes that the host reads", name, byteCount);
    }
  }
  return samples.formatTable(Object.keys(preparersByName));
}
