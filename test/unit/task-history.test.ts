import { expect, setSystemTime, test } from "bun:test";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { parse } from "csv-parse/sync";
import { strFromU8, unzipSync } from "fflate";
import { sleep } from "../../src/util/index.ts";
import { addPage, createLabels, setAnswer, startScriptedHost } from "../support/scripted-tasks.ts";
import { waitUntil } from "../support/site.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const getDatabasePath = (home) => join(home.path, "history.sqlite");
const listObjectives = async (bridge) => (await bridge.call("jev_tasks")).tasks.map(({ objective }) => objective);

test("two bridges share the file, which is private and holds no secret", async () => {
  using home = createTempDirectory();
  await using writer = startScriptedHost(home.path);
  await using reader = startScriptedHost(home.path);
  writer.host.secrets.add("key-0123456789");
  const { task_id } = await writer.runTask({
    objective: "Find key-0123456789 and Pa55word!",
    perform(task, session) {
      session.registerSecret("Pa55word!");
      task.answer = "Pa55word!";
      addPage(task, "https://shop.example/", "key-0123456789");
      task.addRows(["text"], [["Pa55word! key-0123456789"]]);
    },
  });
  expect((await reader.call("jev_tasks", { task_id })).rows).toEqual([["[redacted] [redacted]"]]);
  expect(await listObjectives(reader)).toEqual(["Find [redacted] and [redacted]"]);
  expect((await reader.call("jev_continue", { task_id })).hint).toContain("jev_tasks");
  for (const name of readdirSync(home.path)) {
    expect(statSync(join(home.path, name)).mode & 0o077).toBe(0);
    expect(readFileSync(join(home.path, name)).includes("key-0123456789")).toBe(false);
  }
});

test("a task is running for other bridges while its own is alive, and interrupted after it exits", async () => {
  using home = createTempDirectory();
  const writer = startScriptedHost(home.path);
  await using reader = startScriptedHost(home.path);
  const pending = writer.runTask({
    labels: ["1", "2"],
    perform: ({ spec }, _, call) => (spec.label === "2" ? sleep(60_000, call) : undefined),
  });
  await waitUntil(async () => (await reader.call("jev_tasks", { status: "running" })).tasks[0]?.counts.done === 1);
  await writer[Symbol.asyncDispose]();
  await pending;
  const { tasks } = await reader.call("jev_tasks", { status: "interrupted" });
  expect(tasks).toMatchObject([{ status: "interrupted", counts: { done: 1, interrupted: 1 } }]);
});

test("tasks are deleted by age and by size, oldest first", async () => {
  using home = createTempDirectory();
  await using bridge = startScriptedHost(home.path, { settings: { history: { retention_days: 2, max_megabytes: 1 } } });
  setSystemTime(Date.now() - 3 * 86_400_000);
  await bridge.runTask({ objective: "expired" });
  setSystemTime();
  await bridge.runTask({ objective: "recent" });
  expect(await listObjectives(bridge)).toEqual(["recent"]);
  const rows = createLabels(300).map(() => ["x".repeat(1000)]);
  for (const objective of createLabels(6))
    await bridge.runTask({ objective, perform: (task) => task.addRows(["text"], rows) });
  expect(await listObjectives(bridge)).toEqual(["6", "5", "4"]);
});

test.each([
  ["corrupt", (path) => writeFileSync(path, "not a database ".repeat(500)), "not a database"],
  ["of a newer format", (path) => new DatabaseSync(path).exec("PRAGMA user_version = 99"), "format 99"],
])(
  "with a file that is %s, tasks run, stay readable, and name the cause; the file is kept",
  async (_, damage, cause) => {
    using home = createTempDirectory();
    damage(getDatabasePath(home));
    const content = readFileSync(getDatabasePath(home));
    await using bridge = startScriptedHost(home.path);
    expect((await bridge.call("jev_tasks")).error).toContain(cause);
    const { status, notes, task_id } = await bridge.runTask({ perform: (task) => setAnswer(task, "฿120") });
    expect(status).toBe("done");
    expect(notes[0]).toContain(getDatabasePath(home));
    expect(notes[0]).toContain(cause);
    expect((await bridge.call("jev_tasks", { task_id })).answers[0].text).toBe("฿120");
    expect(readFileSync(getDatabasePath(home))).toEqual(content);
  },
);

test("a task that ran while the file was locked is stored once the lock is released", async () => {
  using home = createTempDirectory();
  const bridge = startScriptedHost(home.path);
  await bridge.runTask({ objective: "before" });
  const lock = new DatabaseSync(getDatabasePath(home));
  lock.exec("BEGIN IMMEDIATE");
  expect((await bridge.runTask({ objective: "locked", labels: createLabels(20) })).notes[0]).toContain("locked");
  lock.close();
  await bridge[Symbol.asyncDispose]();
  await using restarted = startScriptedHost(home.path);
  expect((await restarted.call("jev_tasks")).tasks).toMatchObject([
    { objective: "locked", counts: { done: 20 } },
    { objective: "before" },
  ]);
});

test("a file of format 1 opens whole", async () => {
  using home = createTempDirectory();
  const database = new DatabaseSync(getDatabasePath(home));
  database.exec(readFileSync(join(import.meta.dir, "history-format-1.sql"), "utf8"));
  database.close();
  await using bridge = startScriptedHost(home.path, { settings: { history: { retention_days: 36_500 } } });
  const [collected, read] = (await bridge.call("jev_tasks")).tasks;
  expect(await bridge.call("jev_tasks", { task_id: collected.task_id })).toMatchObject({
    columns: ["ชื่อ", "giá"],
    rows: [["ชาไทย", 45]],
  });
  expect(await bridge.call("jev_tasks", { task_id: read.task_id })).toMatchObject({
    answers: [{ profile_ids: ["1", "2"], text: "฿120" }],
    results: [{ status: "done", evidence: { pages: [{ text: "ราคา ฿120" }] } }, { name: "บัญชี 2" }],
  });
});

test("exports keep Thai and Vietnamese, never hold a formula, and never overwrite a file", async () => {
  using home = createTempDirectory();
  await using bridge = startScriptedHost(home.path);
  const rows = [
    ["=1+1", 'ชา "ไทย",\nเย็น', -5],
    ["@SUM(A1)", "Trà sữa\u0001 <b>", null],
  ];
  const { task_id } = await bridge.runTask({ perform: (task) => task.addRows(["+name", "ข้อความ", "n"], rows) });
  const exportTask = async (format) => (await bridge.call("jev_tasks", { task_id, export: format })).file;

  const csvPath = await exportTask("csv");
  expect(csvPath).toStartWith(join(home.path, "exports"));
  expect(readFileSync(csvPath, "utf8")).toStartWith("\ufeff");
  expect(parse(readFileSync(csvPath), { bom: true })).toEqual([
    ["'+name", "ข้อความ", "n"],
    ["'=1+1", rows[0][1], "-5"],
    ["'@SUM(A1)", rows[1][1], ""],
  ]);
  expect(await exportTask("csv")).toBe(csvPath.replace(".csv", "-2.csv"));

  const lines = readFileSync(await exportTask("jsonl"), "utf8")
    .trimEnd()
    .split("\n");
  expect(lines.map((line) => Object.values(JSON.parse(line)))).toEqual(rows);

  const xml = Object.values(unzipSync(readFileSync(await exportTask("xlsx"))))
    .map((bytes) => strFromU8(bytes))
    .join("");
  for (const text of [">=1+1<", "เย็น", "Trà sữa", "&lt;b&gt;", "<v>-5</v>"]) expect(xml).toContain(text);
  for (const text of ["<f>", "\u0001"]) expect(xml).not.toContain(text);
});

test("a task without rows exports one line for each selected result, and a failed export names its directory", async () => {
  using home = createTempDirectory();
  await using bridge = startScriptedHost(home.path);
  const { task_id } = await bridge.runTask({
    labels: ["1", "2"],
    perform: (task) => setAnswer(task, `฿${task.spec.label}`),
  });
  writeFileSync(join(home.path, "exports"), "");
  expect((await bridge.call("jev_tasks", { task_id, export: "csv" })).error).toContain(join(home.path, "exports"));
  await using other = startScriptedHost(home.path, { settings: { tasks: { export_directory: "ผลลัพธ์" } } });
  const { file } = await other.call("jev_tasks", { task_id, profile_id: 2, export: "csv" });
  expect(parse(readFileSync(file), { bom: true, columns: true })).toEqual([
    { profile_id: "2", name: "บัญชี 2", status: "done", summary: "Read the page.", answer: "฿2" },
  ]);
});
