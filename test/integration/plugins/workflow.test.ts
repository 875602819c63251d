import { expect, test } from "bun:test";
import { join } from "node:path";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { connectBridge, createTempDirectory } from "../../support/bridge.ts";

const scripts = [
  {
    id: "V1StGXR8_Z5jdHi6B-myT",
    name: "อ่านฟีด",
    parameters: [
      { name: "keyword", label: "คำค้น", type: "string", required: true, defaultValue: "" },
      { name: "count", type: "number", required: true, defaultValue: "5" },
      { name: "headless", type: "checkbox" },
      { name: "endpoint", type: "string", defaultValue: "Default-Secret-1" },
      { name: "line", type: "divider" },
    ],
  },
  { id: "other", name: "Post", parameters: null },
];
const workflow_id = scripts[0].id;
const startGemLogin = () =>
  startFakeGemLogin(
    [
      { id: 1, name: "Main" },
      { id: 2, name: "Broken", broken: true },
    ],
    { scripts },
  );

test("a workflow is listed without its default values, run on each profile, polled and stopped", async () => {
  await using gemLogin = startGemLogin();
  await using bridge = await connectBridge({ env: gemLogin.env, config: '[workflow]\nallow = "*"' });
  const { workflows } = await bridge.call("jev_workflow_list");
  expect(workflows[0].parameters.map(({ name }) => name)).toEqual(["keyword", "count", "headless", "endpoint"]);
  expect(bridge.output.join()).not.toContain("Default-Secret");

  const runReply = await bridge.call("jev_workflow_run", {
    workflow_id,
    profile_ids: ["Main", 2, 99, 1],
    parameters: { keyword: 2027, count: "3", headless: "true" },
  });
  expect(runReply.results.map(({ ok }) => ok)).toEqual([true, false, false, true]);
  expect([...gemLogin.runs.values()]).toEqual([
    { profileId: ["1"], closeBrowser: false, parameters: { keyword: "2027", count: 3, headless: true } },
  ]);
  expect(gemLogin.requests.filter(({ path }) => path.includes("execute"))).toHaveLength(2);
  const isRunning = async () =>
    (await bridge.call("jev_workflow_status", { workflow_id, profile_ids: [1] })).results[0].is_running;
  expect(await isRunning()).toBe(true);
  await bridge.call("jev_workflow_stop", { workflow_id, profile_ids: [1] });
  expect(await isRunning()).toBe(false);
  const { tools } = await bridge.client.listTools();
  expect(tools.filter(({ annotations }) => annotations.destructiveHint).map(({ name }) => name)).toEqual([
    "jev_workflow_run",
  ]);
});

test("invalid parameters, unknown workflows and workflows outside the allow list run nothing", async () => {
  await using gemLogin = startGemLogin();
  await using bridge = await connectBridge({
    env: gemLogin.env,
    config: `[workflow]\nallow = ["${workflow_id}", "deleted"]`,
  });
  const cases = [
    [{ workflow_id }, "keyword is missing"],
    [{ workflow_id, parameters: { keyword: "a", cuont: 1 } }, 'no parameter "cuont"'],
    [{ workflow_id, parameters: { keyword: "a", count: "many" } }, "must be a number"],
    [{ workflow_id: "deleted" }, "no workflow"],
    [{ workflow_id: "other" }, "workflow.allow"],
  ];
  for (const [input, expectedError] of cases)
    expect((await bridge.call("jev_workflow_run", { profile_ids: [1], ...input })).error).toContain(expectedError);
  expect(gemLogin.runs.size).toBe(0);
});

test("by default no workflow runs, and the refusal gives the line that allows it", async () => {
  await using gemLogin = startGemLogin();
  const input = { workflow_id: "other", profile_ids: [1] };
  await using bridge = await connectBridge({ env: gemLogin.env });
  const { code, hint } = await bridge.call("jev_workflow_run", input);
  expect([code, gemLogin.runs.size]).toEqual(["refused", 0]);
  expect((await bridge.call("jev_workflow_list")).workflows.map(({ allowed }) => allowed)).toEqual([false, false]);

  const config = `[workflow]\n${/allow = .*/.exec(hint)[0]}`;
  await using allowingBridge = await connectBridge({ env: gemLogin.env, config });
  expect((await allowingBridge.call("jev_workflow_run", input)).results[0].status).toBe("started");
});

test.each([false, true])("an unlisted workflow runs only after each confirmation (http: %p)", async (http) => {
  await using gemLogin = startGemLogin();
  const messages = [];
  const responses = [
    { action: "decline" },
    { action: "cancel" },
    { action: "accept", content: { confirm: false } },
    { action: "accept", content: { confirm: true } },
    { action: "decline" },
  ];
  const onElicit = ({ message }) => responses[messages.push(message) - 1];
  await using bridge = await connectBridge({ env: gemLogin.env, http, onElicit });
  const codes = [];
  for (const _ of responses) {
    const input = { workflow_id, profile_ids: ["Main"], parameters: { keyword: "ข่าว" } };
    codes.push((await bridge.call("jev_workflow_run", input)).code);
  }
  expect(codes).toEqual(["refused", "refused", "refused", undefined, "refused"]);
  expect(gemLogin.requests.filter(({ path }) => path.includes("execute"))).toHaveLength(1);
  expect(messages[0]).toMatch(/"อ่านฟีด".*"Main".*keyword = "ข่าว"/s);
});

test("library blocks are listed with field names but no values, with or without BOM and CRLF", async () => {
  using library = createTempDirectory();
  const createNode = (label, data) => ({ id: "n", type: "BlockBasic", label, data });
  const serializeWorkflow = (nodes, rest = {}) =>
    JSON.stringify({ extVersion: 2, name: "Value-Secret", drawflow: { nodes, edges: [] }, ...rest }, null, 1);
  const group = createNode("blocks-group", {
    blocks: [{ id: "browser-request", data: { url: "Value-Secret", headers: { "Value-Secret": 1 } } }],
  });
  const included = { includedWorkflows: { a: JSON.parse(serializeWorkflow([createNode("brand-new", {})])) } };
  const text = serializeWorkflow(
    [createNode("open-url", { url: "Value-Secret", icon: "x" }), group, createNode("forms", { disableBlock: true })],
    included,
  );
  const files = {
    "clean.gemlogin": text,
    "โฟลเดอร์/WINDOWS.GemLogin": `\ufeff${text.replaceAll("\n", "\r\n")}`,
    "broken.ptcbrowser": "{Value-Secret",
    "locked.gemlogin": JSON.stringify({ isProtected: true, drawflow: "U2FsdGVkX1Value-Secret" }),
    "notes.txt": "ignored",
  };
  for (const [name, content] of Object.entries(files)) await Bun.write(join(library.path, name), content);
  await using bridge = await connectBridge({ env: { GEMLOGIN_SCRIPT_LIBRARY: library.path } });
  const { blocks, workflows, unreadable } = await bridge.call("jev_gemlogin_workflow_blocks");

  expect(unreadable).toEqual([
    { file: "broken.ptcbrowser", reason: "it is not JSON in UTF-8" },
    { file: "locked.gemlogin", reason: "it is encrypted" },
  ]);
  expect({ ...workflows[0], file: "" }).toEqual({ ...workflows[1], file: "" });
  expect(workflows[0]).toMatchObject({
    nested: ["browser-request", "brand-new"],
    disabled: ["forms"],
    capabilities: ["navigate and read", "control", "send data out", "unclassified"],
  });
  expect(blocks.find(({ block }) => block === "browser-request")).toMatchObject({
    count: 2,
    fields: ["url", "headers"],
    guidance: expect.any(String),
  });
  expect(bridge.output.join()).not.toContain("Value-Secret");
});
