import { createIsolatedEnv, createTempDirectory } from "../../test/support/bridge.ts";
import { startChromium } from "../../test/support/chromium.ts";
import { waitUntil } from "../../test/support/site.ts";
import { CONTROL_COUNTS, RESPONSE_DELAY_MS, startBenchmarkSite } from "./pages.ts";
import { startServer } from "./rpc.ts";
import { measureDuration, SampleTable } from "./samples.ts";

const MAX_READ_COUNT = 5000;

/** Calls `act`, then `read` until a reply contains `text`. */
export async function actUntilText(text, act, read) {
  let reply = await act();
  for (let readCount = 0; !reply.includes(text); readCount++) {
    if (readCount > MAX_READ_COUNT) throw new Error(`No reply contained "${text}" after ${MAX_READ_COUNT} reads.`);
    reply = await read();
  }
}

/** The fewest calls after which the host has the page's controls. */
export async function navigateAndRead(driver, url: string): Promise<string> {
  const reply = await driver.navigate(url);
  return driver.isPageInNavigationReply ? reply : driver.read();
}

/** Runs each single step once on a page, and verifies its outcome. */
export async function runStepScenario(driver, browser, origin, controlCount, recordDuration) {
  const waitForText = (text, act) =>
    actUntilText(text, act, text.startsWith("Arrived") ? driver.read : (driver.readText ?? driver.read));
  const measure = (operation, action) => recordDuration(`${operation}, ${controlCount} controls`, action);
  const coolDown = () => Bun.sleep(controlCount > 1000 ? 600 : 150);
  await measure("Navigate and read", () => navigateAndRead(driver, `${origin}/shop/${controlCount}`));
  await coolDown();
  await measure("Repeated read", driver.read);
  // Some subjects read the page while they navigate, so an externally loaded page is timed too.
  await browser.evaluate(await browser.findTab("/shop/"), "location.search = 'again'");
  await waitUntil(() => browser.findTab("?again"));
  await coolDown();
  await measure("First read", driver.read);
  const snapshot = await driver.read();

  await measure("Fill", () => driver.fill(driver.find(snapshot, "Nickname"), "twelve chars"));
  await measure("Click and know what changed", () =>
    waitForText("Counted once", () => driver.click(driver.find(snapshot, "Count"))),
  );
  if ((await browser.evaluate(await browser.findTab("/shop/"), "field.value")) !== "twelve chars")
    throw new Error(`The Nickname field was not filled: controlCount=${controlCount}`);
  if (controlCount === CONTROL_COUNTS[0]) {
    const target = driver.find(await driver.read(), "Fetch");
    await measure(`Click with a result after ${RESPONSE_DELAY_MS} ms`, () =>
      waitForText("Fetched late", () => driver.click(target)),
    );
  }
  const link = driver.find(await driver.read(), "Onward");
  await measure("Click a link and read", () => waitForText("Arrived", () => driver.click(link)));
}

/** Starts a separate Chromium for each subject. */
export async function createInstances(subjects, resources: AsyncDisposableStack) {
  const instances = [];
  for (const { name, command, env, createDriver, attach, browserFlags } of subjects) {
    const home = resources.use(createTempDirectory());
    const browser = resources.use(await startChromium("about:blank", browserFlags));
    const start = () =>
      startServer(command(browser), createIsolatedEnv(home.path, env?.(browser, home.path)), home.path);
    const driver = await attach?.(browser);
    if (driver) resources.defer(driver.close);
    instances.push({ name, browser, start, createDriver, driver });
  }
  return instances;
}

/** Starts the servers, and times each scenario on every instance in turn. Round 0 is a warm-up. */
export async function runInterleaved(
  instances,
  scenarios,
  roundCount: number,
  samples: SampleTable,
  resources: AsyncDisposableStack,
) {
  for (const instance of instances.filter(({ createDriver }) => createDriver)) {
    const server = await instance.start();
    instance.driver = instance.createDriver(server);
    resources.defer(() => Promise.resolve(instance.driver.close?.()).finally(server.stop));
  }
  for (const scenario of scenarios) {
    for (let round = 0; round <= roundCount; round++) {
      for (const { name, driver, browser } of instances) {
        await scenario(driver, browser, async (operation, action) => {
          const [durationMs, result] = await measureDuration(action);
          if (round > 0) samples.add(operation, name, durationMs);
          return result;
        });
      }
    }
  }
}

export async function compareSteps(
  subjects,
  roundCount: number,
  controlCounts: number[],
  shape?: string,
): Promise<SampleTable> {
  const samples = new SampleTable();
  using site = startBenchmarkSite(0, shape);
  await using resources = new AsyncDisposableStack();
  const instances = await createInstances(subjects, resources);
  for (let round = 0; round <= roundCount; round++) {
    for (const { name, start, createDriver } of instances.filter(({ createDriver }) => createDriver)) {
      const server = await start();
      await Bun.sleep(300);
      if (round > 0) {
        samples.add("Start to tool list", name, server.startMs);
        samples.add("Idle memory, MB", name, server.getMemoryMb());
        samples.add("Tool list, bytes", name, server.listBytes);
      }
      const driver = createDriver(server);
      const [firstCallMs] = await measureDuration(() =>
        navigateAndRead(driver, `${site.url}/shop/${CONTROL_COUNTS[0]}`),
      );
      if (round > 0) samples.add("First navigation and read after start", name, firstCallMs);
      await driver.close?.();
      await server.stop();
    }
  }
  const scenarios = controlCounts.map(
    (controlCount) => (driver, browser, recordDuration) =>
      runStepScenario(driver, browser, site.url, controlCount, recordDuration),
  );
  await runInterleaved(instances, scenarios, roundCount, samples, resources);
  return samples;
}
