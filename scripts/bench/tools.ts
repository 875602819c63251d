import { join, resolve } from "node:path";
import { startAdbServer, startFakeAdbd } from "../../test/fakes/adbd.ts";
import { createProfiles, startFakeGemLogin } from "../../test/fakes/gemlogin.ts";
import { startFakeJev } from "../../test/fakes/jev.ts";
import { createField, startFakePhone } from "../../test/fakes/phone.ts";
import { connectBridge, createIsolatedEnv, createTempDirectory, runCli } from "../../test/support/bridge.ts";
import { startPythonDocs, startSite } from "../../test/support/site.ts";
import { startBenchmarkSite } from "./pages.ts";
import { createScreenXml } from "./phone.ts";
import { formatMarkdownTable, formatNumber, getMedian, measureDuration } from "./samples.ts";
import { startSavedPagesSite } from "./saved-pages.ts";

/** The large inputs are at least ten times the usual ones. */
const SCALES = {
  usual: { controls: 200, profiles: 50, files: 20, rows: 66, depth: 1, docs: "library/json.html" },
  large: { controls: 5000, profiles: 5000, files: 1000, rows: 1666, depth: 10, docs: "library/stdtypes.html" },
};
const WORKFLOW = JSON.stringify({
  drawflow: {
    nodes: Array.from({ length: 40 }, (_, index) => ({ id: `n${index}`, label: `block-${index}`, data: { url: "x" } })),
  },
});

/** Starts every service that the tools call, at one scale. */
async function startServices(resources, { profiles: profileCount, files, rows }) {
  const library = resources.use(createTempDirectory());
  for (let index = 0; index < files; index++) await Bun.write(join(library.path, `${index}.gemlogin`), WORKFLOW);
  const scripts = Array.from({ length: files }, (_, index) => ({
    id: `w${index}`,
    name: `Workflow ${index}`,
    parameters: [],
  }));
  const profiles = resources.use(startFakeGemLogin(createProfiles(profileCount), { scripts }));
  const adb = resources.use(await startAdbServer());
  const interactivePhone = resources.use(
    await startFakePhone({ app: "com.example.app", views: [createField("search")] }),
  );
  const screens = [0, 1].map((revision) => createScreenXml(revision, rows));
  let inputCount = 0;
  const shell = async (command) => {
    if (/^(?:input|monkey|am) /.test(command)) inputCount++;
    return command.startsWith("uiautomator") ? screens[inputCount % 2] : Buffer.alloc(0);
  };
  const largePhone = await startFakeAdbd({ shell });
  resources.defer(() => largePhone.unplug());
  for (const phone of [interactivePhone, largePhone]) await adb.plug(phone);
  const env = {
    ...profiles.env,
    ...adb.env,
    ...resources.use(startFakeJev()).env,
    GEMLOGIN_SCRIPT_LIBRARY: library.path,
  };
  return {
    env,
    interactivePhone: { device_id: interactivePhone.serial },
    largePhone: { device_id: largePhone.serial },
  };
}

/** `measureCall` verifies and times one call. */
async function callEveryTool(
  measureCall,
  { interactivePhone, largePhone },
  { shop, docs, frames, savedPageUrl, checkpoint },
) {
  const callGemLogin = (name, input) => measureCall(`jev_gemlogin_${name}`, input);
  const [firstProfile, workflow] = [{ profile_id: 1 }, { workflow_id: "w1", profile_ids: [1] }];
  for (const name of ["status", "profiles", "sessions", "quarantine_status", "workflow_blocks"])
    await callGemLogin(name);
  await callGemLogin("start_many", { profile_ids: [1, 2] });
  await callGemLogin("start", firstProfile);
  await callGemLogin("navigate", { ...firstProfile, url: shop });
  await callGemLogin("inspect", { ...firstProfile, query: "Product 77" });
  await callGemLogin("type", { ...firstProfile, name: "Nickname", text: "Mai" });
  await callGemLogin("click", { ...firstProfile, name: "Count" });
  await callGemLogin("task", { profile_ids: [1], objective: "Open Onward", start_url: shop });
  await measureCall("jev_gemlogin_task", { profile_ids: [2], objective: "Open Onward", start_url: checkpoint }, "");
  await callGemLogin("quarantine_apply", { profile_ids: [2], group_name: "Issue-Proxy" });
  await callGemLogin("quarantine_release", { profile_id: 2 });
  await callGemLogin("stop", { profile_id: 2 });
  await measureCall("jev_workflow_list");
  for (const name of ["run", "status", "stop"]) await measureCall(`jev_workflow_${name}`, workflow);

  const callPhone = (name, input) => measureCall(`jev_phone_${name}`, input);
  for (const name of ["status", "list_devices"]) await callPhone(name);
  for (const name of ["device_info", "screenshot"]) await callPhone(name, interactivePhone);
  await callPhone("dump_ui", { ...largePhone, query: "Row 20" });
  await callPhone("tap", { ...largePhone, x: 500, y: 73 });
  await callPhone("swipe", { ...largePhone, x1: 500, y1: 400, x2: 500, y2: 100 });
  await callPhone("press_key", { ...largePhone, key: "back" });
  for (const name of ["start_app", "stop_app"]) await callPhone(name, { ...largePhone, package: "com.example" });
  await callPhone("task", { ...largePhone, objective: 'Tap "Row 20"' });
  const { elements } = await measureCall("jev_phone_dump_ui", interactivePhone, "");
  await callPhone("type_text", { ...interactivePhone, ref: elements[0].ref, text: "hello" });

  await measureCall(
    "jev_stop",
    await measureCall("jev_navigate", { task: "Open Onward", start_url: shop }, "jev_navigate", true),
  );
  const { session_id, task_id } = await measureCall("jev_browse", { url: shop, goal: "Find the cheapest thing" });
  await measureCall("jev_continue", { task_id, choice: "done" });
  await measureCall("jev_status", { session_id });
  await measureCall("jev_decide", {
    session_id,
    instruction: "Judge the page",
    questions: { shop: { type: "noul", instructions: "Is it a shop?" } },
  });
  await measureCall("jev_extract_products", { session_id });
  const openUrl = (url, description) =>
    measureCall("jev_act", { session_id, steps: [{ action: "navigate", url }] }, `jev_act: open ${description}`);
  await openUrl(frames, "nested frames");
  await openUrl(docs, "documentation");
  for (const format of ["controls", "text", "markdown", "html", "aria", "screenshot"])
    await measureCall("jev_read", { session_id, format }, `jev_read: ${format}`);
  await measureCall("jev_read", { session_id, query: "default encoding" }, "jev_read: a query");
  if (savedPageUrl) {
    await openUrl(savedPageUrl, "a saved shop page");
    await measureCall("jev_extract_products", { session_id }, "jev_extract_products: a saved shop page");
  }
  await measureCall("jev_stop", { session_id }, "");
}

/** Times `run` in a new process per round, and the library with a warm browser. */
async function measureCliAndLibrary(url, roundCount, addSample) {
  using home = createTempDirectory();
  const { createBridge } = await import(resolve("dist/library/index.js"));
  const library = createBridge({ env: createIsolatedEnv(home.path) });
  for (let round = 0; round <= roundCount; round++) {
    const [coldMs, { stdout }] = await measureDuration(() => runCli(["run", "Open Onward", url]));
    const [warmMs, { status }] = await measureDuration(() => library.navigate({ task: "Open Onward", start_url: url }));
    if (JSON.parse(stdout).status !== "done" || status !== "done") throw new Error(`run failed: ${stdout}`);
    if (round > 0) addSample("run, from the command line (cold)", coldMs);
    if (round > 0) addSample("navigate, from the library (warm)", warmMs);
  }
  await library.close();
}

/** Times every tool through stdio and HTTP, on usual and on large inputs. `directory` holds saved shop pages. */
export async function measureEveryTool(roundCount: number, directory: string | undefined): Promise<string> {
  using site = startBenchmarkSite();
  using docs = startPythonDocs();
  using framesSite = startSite({
    "*": ({ url }) => {
      const depth = Number(url.pathname.slice(1));
      return `<button>Level ${depth}</button>${depth ? `<iframe src=/${depth - 1} width=95% height=600></iframe>` : ""}`;
    },
  });
  using shops = directory ? startSavedPagesSite(directory) : undefined;
  const rows = new Map();
  const columns = [];
  for (const [scaleName, scale] of Object.entries(SCALES)) {
    const urls = {
      shop: `${site.url}/shop/${scale.controls}`,
      docs: `${docs.url}/${scale.docs}`,
      frames: `${framesSite.url}/${scale.depth}`,
      checkpoint: `${site.crossSiteUrl}/checkpoint/1/`,
    };
    for (const transport of ["stdio", "HTTP"]) {
      const column = columns.push(`${scaleName}, ${transport}`) - 1;
      const addSample = (label, durationMs) => {
        const row = rows.get(label) ?? [[], [], [], []];
        rows.set(label, row);
        row[column].push(durationMs);
      };
      await using resources = new AsyncDisposableStack();
      const services = await startServices(resources, scale);
      const config = '[quarantine]\nfacebook_hosts = ["localhost"]';
      const bridge = resources.use(await connectBridge({ env: services.env, config, http: transport === "HTTP" }));
      for (let round = 0; round <= roundCount; round++) {
        const measureCall = async (name, input = {}, label = name, shouldReturnOnlyId = false) => {
          const [durationMs, reply] = await measureDuration(() => bridge.call(name, input));
          if (reply.isError) throw new Error(`${name}: ${JSON.stringify(reply).slice(0, 500)}`);
          if (round > 0 && label) addSample(label, durationMs);
          return shouldReturnOnlyId ? { session_id: reply.session_id } : reply;
        };
        await callEveryTool(measureCall, services, {
          ...urls,
          savedPageUrl: shops?.getUrl(shops.ids[round + (scale.depth > 1 ? 30 : 0)]),
        });
      }
      if (transport === "stdio") await measureCliAndLibrary(urls.shop, roundCount, addSample);
    }
  }
  return formatMarkdownTable(
    ["Tool", ...columns],
    [...rows].map(([label, row]) => [label, ...row.map((durations) => formatNumber(getMedian(durations)))]),
  );
}
