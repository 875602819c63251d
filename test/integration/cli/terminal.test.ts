import { afterAll, expect, test } from "bun:test";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { createTempDirectory, runCli, runCliOnTerminal } from "../../support/bridge.ts";
import { startChromium } from "../../support/chromium.ts";
import { startSite } from "../../support/site.ts";

const ESCAPES = "\x1b]0;title\x07\x1b[2J\u009b2J\u202e";
const site = startSite({
  "/": "<a href=/guide>Guide</a>",
  "/guide": `<nav>Menu</nav><h1>คู่มือ</h1><p>The guide</p><script>document.title = "คู่มือ"; document.body.append(${JSON.stringify(`Before${ESCAPES}after`)})</script>`,
});
const browser = await startChromium();
const home = createTempDirectory();
const profiles = startFakeGemLogin([
  { id: 1, name: "ร้านน้ำดื่ม", group_id: 7, address: browser.address },
  { id: 2, name: "Nguyễn Thị".normalize("NFD"), group_id: 7, broken: true },
  { id: 3, name: `Shop${ESCAPES}`, group_id: 7, broken: true, raw_proxy: "proxy.invalid:80:ann:Proxy-Pass-1" },
  { id: 4, name: "ชื่อที่ยาวมาก".repeat(9), group_id: 7, broken: true },
  ...Array.from({ length: 400 }, (_, index) => ({ id: 100 + index, name: `Profile ${index}` })),
]);
const env = { ...profiles.env, JEV_BRIDGE_HOME: home.path };
const ENDPOINT_ARGS = ["--cdp-endpoint", browser.url];
afterAll(async () => {
  await profiles[Symbol.asyncDispose]();
  await browser.stop();
  for (const resource of [site, home]) resource[Symbol.dispose]();
});

/** The only escape codes are the bridge's own: bold, dim, and erasing the status line. */
function expectNoPageEscapes(output) {
  const withoutOwnCodes = ["1m", "2m", "22m", "K"].reduce((text, code) => text.replaceAll(`\x1b[${code}`, ""), output);
  expect(withoutOwnCodes.replace(/[\r\n]/g, "")).not.toMatch(/[\p{Cc}\u202e]/u);
}

test("profiles prints aligned tables on a terminal, and the whole listing as JSON to a pipe", async () => {
  const { output, text } = await runCliOnTerminal(["profiles"], { env, columns: 50 });
  const [profileLines, groupLines] = text
    .trimEnd()
    .split("\n\n")
    .map((table) => table.split("\n"));
  expect(profileLines).toHaveLength(405);
  // In these scripts, each character but a combining mark takes one cell.
  const countCells = (line) => line.replace(/\p{Mn}/gu, "").length;
  const groupOffsets = profileLines.slice(0, 5).map((line) => countCells(line.split(/Group|ร้านค้า/)[0]));
  expect(new Set(groupOffsets).size).toBe(1);
  expect(Math.max(...profileLines.map(countCells))).toBeLessThanOrEqual(50);
  expect(groupLines[2]).toMatch(/^7 +ร้านค้า +4$/);
  expectNoPageEscapes(output);
  expect(output).not.toContain("Proxy-Pass");

  const listing = JSON.parse((await runCli(["profiles"], { env })).stdout);
  expect([listing.profiles.length, listing.left_out]).toEqual([404, undefined]);
  const filtered = await runCliOnTerminal(["profiles", "--name", "shop", "--json"], { env });
  expect(JSON.parse(filtered.text).profiles).toMatchObject([{ name: `Shop${ESCAPES}` }]);
  expect(filtered.output).not.toContain("\u009b");
});

test("run prints its steps and a short result, and tasks shows and exports it later", async () => {
  const { code, output, text } = await runCliOnTerminal(["run", "Open Guide", site.url, ...ENDPOINT_ARGS], { env });
  expect(text).toMatch(
    / s {2}1\. click link "Guide".*\n(?:.*\n)*done in [\d.]+ s\n(?:.*\n)*คู่มือ\nhttp.*\/guide\n +คู่มือ\n +The guide\n +Before.*after/,
  );
  expect([code, text.includes("{")]).toEqual([0, false]);
  expectNoPageEscapes(output);

  const [, taskId] = /^Task (\S+)/m.exec(text);
  const runTasks = async (...args) => (await runCliOnTerminal(["tasks", ...args], { env })).text;
  expect(await runTasks()).toMatch(new RegExp(`^Open Guide\\n +\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d +${taskId} +done`));
  expect(await runTasks(taskId)).toContain("The guide");
  expect(await runTasks("--query", "absent")).toBe("No stored task was found.\n");
  expect(await Bun.file((await runTasks(taskId, "--export", "csv")).trim()).text()).toContain("คู่มือ");
  expect(await runTasks("t_unknown")).toMatch(/^jev-bridge: There is no task .* "jev-bridge tasks"\.\n$/);
});

test("an escalation gives advice that applies on the command line", async () => {
  const args = ["run", "Do something vague", site.url, ...ENDPOINT_ARGS];
  const [{ text }, { stdout }] = await Promise.all([runCliOnTerminal(args, { env }), runCli(args, { env })]);
  expect(text).toMatch(/^escalated[\s\S]*click link "Guide"[\s\S]*Name each step/m);
  expect(JSON.parse(stdout)).toMatchObject({
    status: "escalated",
    next_step: expect.stringContaining("Name each step"),
  });
  expect(text + stdout).not.toContain("jev_continue");
});

test("a run on a group prints one row for each profile", async () => {
  const { text } = await runCliOnTerminal(["run", "Open Guide", site.url, "--group", "ร้านค้า"], { env });
  expect(text).toMatch(/^1 +done +คู่มือ\n2 +failed +GemLogin rejected[\s\S]*^failed: 2, 3, 4\n[\s\S]*1 done, 3 failed/m);
});

test("a pipe gets every result of a task whose reply has a cursor", async () => {
  const ids = Array.from({ length: 60 }, (_, index) => `missing-${index}`);
  const { stdout } = await runCli(["run", "Open Guide", site.url, ...ids.flatMap((id) => ["--profile", id])], { env });
  const { results, left_out, task_id } = JSON.parse(stdout);
  expect([results.map(({ profile_id }) => profile_id), left_out]).toEqual([ids, undefined]);
  const stored = JSON.parse((await runCli(["tasks", task_id], { env })).stdout);
  expect(stored.results.map(({ profile_id }) => profile_id)).toEqual(ids);
});

test("a value that the tool rejects refers to the command's help", async () => {
  const { code, text } = await runCliOnTerminal(["tasks", "--export", "pdf"], { env });
  expect([code, text]).toEqual([
    1,
    expect.stringMatching(/^jev-bridge: .*export.*csv.* See jev-bridge tasks --help\.\n$/),
  ]);
});

test.each([
  [["profiles", "extra"], /Unexpected "extra"\. Write: jev-bridge profiles/],
  [["profiles", "--max-steps", "3"], /Unknown option '--max-steps'/],
  [["profiles", "--plugins", "browse"], /profiles needs jev_gemlogin_profiles, whose plugin is not enabled/],
  [["profile", "--name", "a"], /no command "profile".*profiles/],
  [["run", "Open Guide", "--max-steps", "3"], /Write: jev-bridge run "<task>" <url>/],
  [["run", "Open", "the", "guide"], /Put the task between quotation marks/],
])("the command line %j is rejected with its cause", async (args, message) => {
  expect(await runCli(args)).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
});
