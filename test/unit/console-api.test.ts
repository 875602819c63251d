import { afterAll, expect, test } from "bun:test";
import { join } from "node:path";
import { getTaskCounts, getTaskStatus } from "../../plugins/console/views/statuses.ts";
import { sleep } from "../../src/util/index.ts";
import { createLabels, startScriptedHost } from "../support/scripted-tasks.ts";
import { waitUntil } from "../support/site.ts";
import { LAST_SENTENCE, storeSampleTasks } from "../support/stored-tasks.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

async function startConsole(home) {
  const bridge = startScriptedHost(home, { plugins: ["history", "console"] });
  const handleRequest = await bridge.host.webHandlerLoaders[0]();
  const send = (path, init) => handleRequest(new Request(`http://bridge.invalid/console/${path}`, init));
  const post = (path, body) => send(path, { method: "POST", body: JSON.stringify(body) });
  return { ...bridge, send, post, get: async (path) => (await send(path)).json() };
}

const sharedHome = createTempDirectory();
const taskIds = await storeSampleTasks(sharedHome.path);
const shared = await startConsole(sharedHome.path);
afterAll(async () => {
  await shared[Symbol.asyncDispose]();
  sharedHome[Symbol.dispose]();
});

test.each([
  ["failed", { failed: 1 }, 1, "cancelled", { cancelled: 1 }],
  ["failed", {}, 1, "cancelled", {}],
  ["failed", { failed: 3 }, 0, "failed", { failed: 3 }],
  ["failed", { failed: 3 }, 1, "mixed", { failed: 2, cancelled: 1 }],
  ["mixed", { done: 2, failed: 3 }, 3, "cancelled", { done: 2, cancelled: 3 }],
  ["running", { failed: 1, running: 1 }, 1, "running", { cancelled: 1, running: 1 }],
  ["running", { queued: 4 }, 0, "queued", { queued: 4 }],
  ["interrupted", { failed: 1, interrupted: 1 }, 1, "interrupted", { cancelled: 1, interrupted: 1 }],
])("status=%s, counts=%j, cancelled_count=%d is shown as %s", (status, counts, cancelled_count, ...expected) => {
  const task = { status, counts, cancelled_count };
  expect([getTaskStatus(task, getTaskCounts(task)), getTaskCounts(task)]).toEqual(expected);
});

test("the task list pages through an earlier bridge's tasks, and finds them by text, status and id", async () => {
  const first = await shared.get("tasks");
  const second = await shared.get(`tasks?before=${encodeURIComponent(first.nextCursor)}`);
  expect([first.tasks.length, second.tasks.length, second.nextCursor]).toEqual([25, 8, undefined]);
  expect(second.tasks.at(-1).objective).toBe("Open page 1");
  for (const query of ["query=฿99", "query=บัญชี 70", "status=failed", "status=blocked", `query=${taskIds.prices}`])
    expect((await shared.get(`tasks?${query}`)).tasks.map(({ id }) => id)).toEqual([taskIds.prices]);
  expect((await shared.get("tasks?status=cancelled")).tasks).toEqual([]);
});

test("a task's results are paged and filtered, and equal answers are grouped", async () => {
  const listIds = async (query) =>
    (await shared.get(`tasks/${taskIds.prices}?${query}`)).results.items.map(({ targetId }) => Number(targetId));
  const { task, results, answers } = await shared.get(`tasks/${taskIds.prices}`);
  expect(task.counts).toEqual({ done: 64, blocked: 1, failed: 5 });
  expect([results.items.length, results.total]).toEqual([50, 70]);
  expect(answers.items.map(({ text, count }) => [text, count])).toEqual([
    ["ราคา ฿120", 58],
    ["ราคา ฿99", 6],
  ]);
  expect(await listIds(`answer=${answers.items[1].resultIndex}`)).toEqual([10, 20, 30, 40, 50, 60]);
  expect(await listIds("status=failed&offset=50")).toEqual([66, 67, 68, 69, 70]);
  expect(await listIds("query=captcha")).toEqual([7]);
  const { result } = await shared.get(`tasks/${results.items[0].id}`);
  expect(result.evidence.pages[0].text).toEndWith(LAST_SENTENCE);
});

test("a task lists each profile's best source first, and a result shows every output field", async () => {
  using home = createTempDirectory();
  await using bridge = await startConsole(home.path);
  const { task_id } = await bridge.runTask({
    labels: createLabels(2),
    perform({ output, spec }) {
      const sources = ["a", "b"].map((path) => ({ url: `https://news.example/${path}${spec.label}`, passages: [] }));
      Object.assign(output, { sources, skipped: 3, notes: ["One.", "Two."], signed_in: false, empty: [], unset: null });
    },
  });
  const { items } = (await bridge.get(`tasks/${task_id}`)).sources;
  expect(items.map(({ url }) => url.slice(-2))).toEqual(["a1", "a2", "b1", "b2"]);
  expect((await bridge.get(`tasks/${items[1].reader.id}`)).result.fields).toEqual([
    { name: "skipped", text: "3" },
    { name: "notes", text: "One.\nTwo." },
    { name: "signed_in", text: "no" },
  ]);
});

test("an unchanged view is not sent again", async () => {
  const path = `tasks/${taskIds.rows}/rows?offset=200`;
  const response = await shared.send(path);
  expect(await response.json()).toMatchObject({ total: 250, hasNext: false, items: { length: 50 } });
  expect((await shared.send(path, { headers: { "if-none-match": response.headers.get("etag") } })).status).toBe(304);
});

test("the console enables neither profiles nor quarantine", async () => {
  expect(shared.host.plugins).toEqual(["scripted", "history", "console"]);
  expect(await shared.get("quarantine")).toEqual({ isEnabled: false, profiles: [] });
});

test.each([
  ["tasks/t_missing", undefined, 410, 'There is no task "t_missing".'],
  [`tasks/${taskIds.rows}/rows?offset=-1`, undefined, 400, "offset: must be an integer"],
  [`tasks/${taskIds.rows}/export`, { format: "pdf" }, 400, "format"],
  [`tasks/${taskIds.rows}/cancel`, {}, 410, "The task has already ended."],
  ["sessions/s_missing/stop", {}, 410, "no longer open"],
  ["quarantine/release", { profileIds: [] }, 400, "profileIds"],
])("request %# is rejected with its cause", async (path, body, status, message) => {
  const response = await (body ? shared.post(path, body) : shared.send(path));
  expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(message)]);
});

test("a running task shows its current step, and only its own bridge cancels it", async () => {
  using home = createTempDirectory();
  await using owner = await startConsole(home.path);
  await using other = await startConsole(home.path);
  const reply = owner.runTask({
    labels: createLabels(3),
    async perform(task, _session, call) {
      if (task.spec.label === "1") return;
      task.recordStep({ decidedBy: "rules", detail: "click Next", outcome: "changed" });
      await sleep(60_000, call);
    },
  });
  await waitUntil(async () => (await owner.get("tasks")).tasks[0]?.counts.done);
  const [{ id }] = (await owner.get("tasks")).tasks;
  expect((await owner.get(`tasks/${id}`)).results.items[1].summary).toBe("Step 1: click Next");

  expect((await other.get(`tasks/${id}`)).task).toMatchObject({ status: "running", canCancel: false });
  expect((await (await other.post(`tasks/${id}/cancel`)).json()).error).toContain("Another bridge");
  expect((await owner.post(`tasks/${id}/cancel`)).status).toBe(200);
  await reply;
  expect((await other.get("tasks?status=cancelled")).tasks).toMatchObject([
    { status: "cancelled", counts: { done: 1, cancelled: 2 } },
  ]);
  expect((await other.get("tasks?status=failed")).tasks).toEqual([]);
});

test("a corrupt history is reported, and this bridge's tasks are still listed", async () => {
  using home = createTempDirectory();
  await Bun.write(join(home.path, "history.sqlite"), "not a database".repeat(100));
  await using bridge = await startConsole(home.path);
  expect((await bridge.get("overview")).notes).toEqual([expect.stringContaining("history.sqlite")]);
  await bridge.runTask({ objective: "Read the price" });
  expect((await bridge.get("tasks")).tasks).toMatchObject([{ objective: "Read the price", status: "done" }]);
});
