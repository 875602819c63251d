import { afterAll, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseCsv } from "csv-parse/sync";
import { DRIVE_C, toWindowsPath } from "../../scripts/windows/wine.ts";
import { startFakeGemLogin } from "../fakes/gemlogin.ts";
import { BINARY, connectBridge, createTempDirectory, runCli, toLocalPath } from "../support/bridge.ts";
import { readPdfFixture, respondWithFile, THAI_SENTENCE } from "../support/documents.ts";
import { startSite, waitUntil } from "../support/site.ts";

const site = startSite({
  "/": "<a href=/guide>คู่มือ</a>",
  "/guide": "<h1>คู่มือ</h1><p>Hướng dẫn sử dụng</p>",
  "/report.pdf": respondWithFile(readPdfFixture("report"), "application/pdf"),
});
const profiles = startFakeGemLogin([{ id: 1, name: "ร้านค้า" }]);
afterAll(async () => {
  await profiles[Symbol.asyncDispose]();
  site[Symbol.dispose]();
});

const listTemporaryProfiles = () =>
  readdirSync(join(DRIVE_C, "users/root/AppData/Local/Temp")).filter((name) => name.startsWith("jev-bridge-"));

test("the executable runs as Windows, and doctor starts the installed Chrome", async () => {
  const { stdout, code } = await runCli(["doctor"], { env: profiles.env });
  expect(stdout).toMatch(/^jev-bridge \S+ on win32 [\s\S]*started from C:\\Program Files\\Google\\Chrome/);
  expect(code).toBe(0);
});

test("the executable has no reference to the build directory", () => {
  expect(readFileSync(`${BINARY}.exe`).includes(join(import.meta.dir, "../../node_modules"))).toBe(false);
});

test("a task with a Thai goal is stored in a Thai directory, and another process exports it", async () => {
  using home = createTempDirectory("ผู้ใช้ Nguyễn ");
  const env = { ...profiles.env, JEV_BRIDGE_HOME: toWindowsPath(home.path) };
  const { stdout } = await runCli(["run", "เปิดหน้าคู่มือ", site.url, "--profile", "ร้านค้า"], { env });
  const { task_id, results } = JSON.parse(stdout);
  expect(results).toMatchObject([{ status: "done", url: `${site.url}/guide` }]);

  await using bridge = await connectBridge({ env });
  const exportTask = async (format) => (await bridge.call("jev_tasks", { task_id, export: format })).file;
  const csvPath = await exportTask("csv");
  expect(csvPath).toStartWith(`${env.JEV_BRIDGE_HOME}\\exports\\`);
  expect(parseCsv(readFileSync(toLocalPath(csvPath)), { bom: true, columns: true })).toMatchObject([
    { status: "done", title: "Test" },
  ]);
  expect(readFileSync(toLocalPath(await exportTask("xlsx"))).includes("xl/workbook.xml")).toBe(true);
});

test("a launched browser reads a Thai PDF, and its profile is deleted when stdin closes", async () => {
  const earlierProfiles = listTemporaryProfiles();
  const listNewProfiles = () => listTemporaryProfiles().filter((name) => !earlierProfiles.includes(name));
  await using bridge = await connectBridge();
  const tab = await bridge.open(`${site.url}/report.pdf`);
  expect((await tab.read({ format: "text" })).text).toContain(THAI_SENTENCE);
  expect(listNewProfiles()).toHaveLength(1);
  await bridge.client.close();
  await waitUntil(() => listNewProfiles().length === 0);
});

test("a launched browser exits when the bridge is killed, as Codex ends a server", async () => {
  const pageClosed = Promise.withResolvers();
  const holdConnection = ({ request }) => {
    request.signal.addEventListener("abort", pageClosed.resolve);
    return new Response(new ReadableStream({ start: (stream) => stream.enqueue("data: open\n\n") }), {
      headers: { "content-type": "text/event-stream" },
    });
  };
  using liveSite = startSite({ "/": "Hello<script>new EventSource('/events')</script>", "/events": holdConnection });
  await using bridge = await connectBridge();
  await bridge.open(liveSite.url);
  await waitUntil(() => liveSite.requests.length >= 2);
  expect(Bun.peek.status(pageClosed.promise)).toBe("pending");
  process.kill(bridge.pid, "SIGKILL");
  await waitUntil(() => Bun.peek.status(pageClosed.promise) === "fulfilled");
});

test("the Playwright tools load, and write their snapshot", async () => {
  await using bridge = await connectBridge({ args: ["--jev-mode", "off", "--headless"] });
  const { content } = await bridge.client.callTool({ name: "browser_navigate", arguments: { url: site.url } });
  const snapshotPath = /\[Snapshot\]\((.+)\)/.exec(content[0].text)[1];
  expect(readFileSync(toLocalPath(snapshotPath), "utf8")).toContain("คู่มือ");
});
