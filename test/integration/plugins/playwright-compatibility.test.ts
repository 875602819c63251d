import { afterAll, expect, test } from "bun:test";
import { copyFileSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { BINARY, connectBridge, createTempDirectory } from "../../support/bridge.ts";
import { startChromium } from "../../support/chromium.ts";
import { waitUntil } from "../../support/site.ts";
import { startPlaywrightSite } from "./playwright-site.ts";

const UPSTREAM_CLI = resolve(import.meta.dir, "../../../node_modules/@playwright/mcp/cli.js");
const PLUGIN_ARGS = ["--plugins", "playwright"];

const site = startPlaywrightSite();
afterAll(() => site[Symbol.dispose]());

const connectUpstream = (...args) => connectBridge({ binary: "node", args: [UPSTREAM_CLI, ...args] });

test("the tool list equals upstream's plus two tools, and has jev_* tools only if their plugin is enabled", async () => {
  const listTools = async (pendingBridge) => {
    await using bridge = await pendingBridge;
    return (await bridge.client.listTools()).tools;
  };
  // Upstream uses a later Playwright build, in which one tool's description differs.
  const normalizeListings = (tools) =>
    JSON.parse(JSON.stringify(tools), function (key, value) {
      return key === "description" && /network requests (?:of|since|from)/.test(this.description) ? undefined : value;
    });
  const pluginTools = await listTools(connectBridge({ args: ["--jev-mode=all", "--", "--headless"] }));
  expect(normalizeListings(pluginTools.slice(0, -2))).toEqual(normalizeListings(await listTools(connectUpstream())));
  expect(pluginTools.slice(-2).map(({ name }) => name)).toEqual(["browser_set_goal", "browser_jev_status"]);
  const combinedNames = (
    await listTools(connectBridge({ args: ["--plugins", "playwright,jev", "--caps", "pdf"] }))
  ).map(({ name }) => name);
  expect(combinedNames.filter((name) => !pluginTools.some((tool) => tool.name === name))).toEqual([
    "jev_decide",
    "browser_pdf_save",
  ]);
});

async function callEveryTool(bridge) {
  const uploadPath = join(bridge.home, "letter.txt");
  await Bun.write(uploadPath, "hello");
  const outcomes = [];
  const steps = [
    ["navigate", { url: site.url }],
    ["snapshot"],
    ["resize", { width: 900, height: 700 }],
    ["emulate_media", { colorScheme: "dark" }],
    ["evaluate", { function: "() => [innerWidth, matchMedia('(prefers-color-scheme: dark)').matches]" }],
    ["evaluate", { function: "(heading) => heading.tagName", target: "e2" }],
    ["click", { target: "text=Fetch" }],
    ["find", { text: "arrived" }],
    ["wait_for", { text: "arrived late" }],
    ["network_requests"],
    ["network_request", { index: 1, part: "response-body" }],
    ["console_messages", { level: "warning" }],
    ["hover", { target: "text=Hover here" }],
    ["click", { target: "text=Ask" }],
    ["snapshot"],
    ["click", { target: "text=Fetch" }],
    ["handle_dialog", { accept: true, promptText: "สมชาย" }],
    ["find", { text: "สมชาย" }],
    ["click", { target: "[type=file]" }],
    ["file_upload", { paths: [uploadPath] }],
    ["drag", { startTarget: "text=Handle", endTarget: "text=Bin" }],
    ["drop", { target: "text=Bin", data: { "text/plain": "a word" } }],
    ["select_option", { target: "select", values: ["L"] }],
    ["fill_form", { fields: [{ target: "[name=ok]", name: "Agree", type: "checkbox", value: "true" }] }],
    ["type", { target: "[name=note]", text: "Huế" }],
    ["press_key", { key: "!" }],
    ["take_screenshot"],
    ["take_screenshot", { type: "webp", fullPage: true }],
    ["press_key", { key: "Enter" }],
    ["navigate_back"],
    ["click", { target: "e9999" }],
    ["click", {}],
    ["tabs", { action: "new", url: `${site.url}/other` }],
    ["tabs", { action: "select", index: 0 }],
    ["tabs", { action: "close", index: 1 }],
    ["click", { target: "text=Elsewhere" }],
    ["tabs", { action: "list" }],
    ["navigate", { url: Bun.pathToFileURL(uploadPath).href }],
    ["close"],
  ];
  for (const [name, input] of steps) {
    // The popup of the previous step loads asynchronously.
    if (input?.action === "list")
      await waitUntil(async () => /Test\]\(.*\/other/.test((await bridge.callUpstream(name, input)).text));
    const { text, isError, image, file } = await bridge.callUpstream(name, input);
    const getSection = (title) =>
      new RegExp(`^### ${title}(?: r\\d+)?\n(.*?)(?=^### |$(?!.))`, "ms").exec(text)?.[1].trim();
    const result = name === "take_screenshot" ? image.mimeType : getSection("Result");
    // browser_navigate_back replies before the page has rendered.
    const snapshot = name === "navigate_back" ? undefined : (file ?? getSection("Snapshot"));
    outcomes.push({
      name,
      isError,
      result,
      error: isError && /modal state/.test(text),
      modal: getSection("Modal state"),
      snapshot,
    });
  }
  return outcomes;
}

test("the standalone binary and upstream return the same results for every tool", async () => {
  await using browser = await startChromium();
  await using upstream = await connectUpstream("--cdp-endpoint", browser.url, "--timeout-settle", "200");
  using directory = createTempDirectory();
  copyFileSync(BINARY, join(directory.path, "jev-bridge"));
  const binary = join(directory.path, "jev-bridge");
  await using bridge = await connectBridge({
    binary,
    args: [...PLUGIN_ARGS, "--isolated", "--output-dir", directory.path],
  });
  const [expected, outcomes] = await Promise.all([callEveryTool(upstream), callEveryTool(bridge)]);
  expect(outcomes).toEqual(expected);
  expect(outcomes.find(({ name }) => name === "click").snapshot).toContain("arrived late");
  expect(site.getRequests("/sent").map(({ body }) => body)).toEqual(Array(2).fill("note=Hu%E1%BA%BF%21&ok=on&size=L"));
  const calledTools = new Set(outcomes.map(({ name }) => `browser_${name}`));
  const untestedTools = (await upstream.client.listTools()).tools
    .map(({ name }) => name)
    .filter((name) => !calledTools.has(name));
  expect(untestedTools).toEqual(["browser_run_code_unsafe"]);
  expect(await bridge.callUpstream("run_code_unsafe", { code: "() => 1" })).toMatchObject({ isError: true });
  expect(readdirSync(bridge.home).sort()).toEqual(expect.not.arrayContaining([".playwright-mcp", "playwright-output"]));
});
