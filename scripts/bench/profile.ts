import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { Connection, openSocket } from "../../plugins/browser/cdp/connection.ts";
import { createIsolatedEnv, createTempDirectory } from "../../test/support/bridge.ts";
import { startChromium } from "../../test/support/chromium.ts";
import { startBenchmarkSite } from "./pages.ts";
import { SUBJECTS } from "./peers.ts";
import { startServer } from "./rpc.ts";
import { formatMarkdownTable, formatNumber, getMedian, measureDuration } from "./samples.ts";
import { runStepScenario } from "./steps.ts";
import { COOLDOWN_MS, runTask, startNavigator, startTaskJev } from "./tasks.ts";

const CATEGORIES = ["devtools", "devtools.timeline", "v8.execute"];
/** The pages have almost no script, so all script time is attributed to the bridge. */
const SCRIPT_EVENT_PATTERN = /^(?:DevToolsSession::DispatchProtocolCommand|FunctionCall|EvaluateScript|RunMicrotasks)$/;
/** A script can force these early, but the page needs them regardless. */
const LAYOUT_EVENT_PATTERN = /^(?:UpdateLayoutTree|Layout|PrePaint)$/;

const containsEvent = (outer, inner) =>
  outer.tid === inner.tid && outer.ts <= inner.ts && inner.ts < outer.ts + outer.dur;
const sumThreadMs = (events) => events.reduce((sum, { tdur = 0 }) => sum + tdur / 1000, 0);

function findOutermostEvents(events, pattern) {
  const outermostEvents = [];
  for (const event of events.filter(({ name }) => pattern.test(name)))
    if (!outermostEvents.some((outer) => containsEvent(outer, event))) outermostEvents.push(event);
  return outermostEvents;
}

/** The renderer's CPU time in our commands and scripts between two markers, with DOM calls and garbage collection. */
function getScriptMs(events, [startTime, endTime]) {
  const eventsInRange = events.filter(({ ph, ts }) => ph === "X" && ts >= startTime && ts < endTime);
  const scripts = findOutermostEvents(eventsInRange, SCRIPT_EVENT_PATTERN);
  const layouts = findOutermostEvents(eventsInRange, LAYOUT_EVENT_PATTERN).filter((event) =>
    scripts.some((script) => containsEvent(script, event)),
  );
  return sumThreadMs(scripts) - sumThreadMs(layouts);
}

/** Runs `scenario` under Chromium's tracing, and returns the script time of each operation. */
async function runTraced(browser, scenario): Promise<[string, number][]> {
  const { webSocketDebuggerUrl } = await (await fetch(`${browser.url}/json/version`)).json();
  const connection = new Connection(await openSocket(new URL(webSocketDebuggerUrl)));
  const { root } = connection;
  const [chunks, operations, complete] = [[], [], Promise.withResolvers()];
  root.on("Tracing.dataCollected", ({ value }) => chunks.push(value));
  root.on("Tracing.tracingComplete", complete.resolve);
  await root.send("Tracing.start", { traceConfig: { includedCategories: CATEGORIES } });
  const recordMarker = () => root.send("Tracing.recordClockSyncMarker", { syncId: "mark" });
  await scenario(async (operation, action) => {
    operations.push(operation);
    await recordMarker();
    return action().finally(recordMarker);
  });
  await Promise.all([root.send("Tracing.end"), complete.promise]);
  connection.close();
  const events = chunks.flat().sort((a, b) => a.ts - b.ts || (b.dur ?? 0) - (a.dur ?? 0));
  const markerTimes = events.filter(({ name }) => name === "clock_sync").map(({ ts }) => ts);
  if (markerTimes.length !== operations.length * 2)
    throw new Error(`Expected ${operations.length * 2} trace markers, found ${markerTimes.length}.`);
  return operations.map((operation, index) => [operation, getScriptMs(events, markerTimes.slice(index * 2))]);
}

/** Returns the debugging URL of the browser that the bridge with `pid` launched. */
function findLaunchedBrowser({ pid }) {
  const [file] = new Bun.Glob(`jev-bridge-${pid}-*/DevToolsActivePort`).scanSync({ cwd: tmpdir(), absolute: true });
  return { url: `http://127.0.0.1:${readFileSync(file, "utf8").split("\n")[0]}` };
}

/** Splits each step, and a whole task, into the bridge's process, its script in the page, and the rest. Needs Linux. */
export async function profileSteps(roundCount: number, controlCounts: number[], shape?: string): Promise<string> {
  const [{ command, createDriver }] = SUBJECTS;
  using site = startBenchmarkSite(0, shape);
  using home = createTempDirectory();
  const rows = new Map();
  const addSample = (operation, column, durationMs) => {
    rows.set(operation, rows.get(operation) ?? [[], [], []]);
    rows.get(operation)[column].push(durationMs);
  };
  async function profileScenario(server, getBrowser, scenario) {
    const getProcessCpuMs = () => Number(readFileSync(`/proc/${server.pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;
    const measureUntraced = async (operation, action) => {
      const startCpuMs = getProcessCpuMs();
      const [durationMs, result] = await measureDuration(action);
      addSample(operation, 0, durationMs);
      addSample(operation, 1, getProcessCpuMs() - startCpuMs);
      return result;
    };
    await scenario((_, action) => action());
    for (let round = 0; round < roundCount; round++) await scenario(measureUntraced);
    // Tracing slows the browser down, so it runs in separate rounds.
    for (let round = 0; round < roundCount; round++)
      for (const [operation, durationMs] of await runTraced(getBrowser(), scenario))
        addSample(operation, 2, durationMs);
  }

  {
    await using browser = await startChromium();
    const server = await startServer(command(browser), createIsolatedEnv(home.path), home.path);
    const driver = createDriver(server);
    for (const controlCount of controlCounts)
      await profileScenario(
        server,
        () => browser,
        (measure) => runStepScenario(driver, browser, site.url, controlCount, measure),
      );
    await server.stop();
  }
  using jev = startTaskJev(0);
  const server = await startNavigator(home.path, jev);
  for (const controlCount of controlCounts) {
    await profileScenario(
      server,
      () => findLaunchedBrowser(server),
      async (measure) => {
        await measure(`The task, ${controlCount} controls`, () => runTask(server, `${site.url}/trail/${controlCount}`));
        await Bun.sleep(COOLDOWN_MS);
      },
    );
  }
  await server.stop();
  return formatMarkdownTable(
    ["Operation", "Total", "The bridge's process", "Its script in the page", "Chromium and the sockets"],
    [...rows].map(([operation, columns]) => {
      const [totalMs, processMs, scriptMs] = columns.map(getMedian);
      return [
        operation,
        ...[totalMs, processMs, scriptMs, Math.max(0, totalMs - processMs - scriptMs)].map(formatNumber),
      ];
    }),
  );
}
