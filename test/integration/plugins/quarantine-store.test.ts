import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { join } from "node:path";
import { createProfiles, startFakeGemLogin } from "../../fakes/gemlogin.ts";
import {
  BINARY,
  connectBridge,
  createIsolatedEnv,
  createTempDirectory,
  createTimeoutEnv,
} from "../../support/bridge.ts";
import { getUnusedUrl } from "../../support/site.ts";

const KILL_COUNT = 15;
const TASKS_PER_PROCESS = 10;

const getDatabasePath = (home) => join(home.path, "quarantine.sqlite");
const createTaskInput = (id) => ({ profile_ids: [id], objective: "Open About", start_url: getUnusedUrl() });

test.each([
  ["is corrupt", (path) => Bun.write(path, "not a database, ".repeat(50))],
  ["is empty", (path) => Bun.write(path, "")],
  ["has a newer format", (path) => new Database(path).run("PRAGMA user_version = 2")],
])("if the database %s, no profile runs and the file is not modified", async (_, writeDatabase) => {
  using home = createTempDirectory();
  const path = getDatabasePath(home);
  await writeDatabase(path);
  const initialBytes = await Bun.file(path).bytes();
  await using gemLogin = startFakeGemLogin();
  await using bridge = await connectBridge({ env: { ...gemLogin.env, JEV_BRIDGE_HOME: home.path } });
  const { results } = await bridge.call("jev_gemlogin_task", createTaskInput(1));
  expect(results).toMatchObject([{ status: "blocked", summary: expect.stringContaining("quarantine list") }]);
  expect((await bridge.call("jev_gemlogin_start", { profile_id: 1 })).isError).toBe(true);
  expect([await gemLogin.isOpen(1), await Bun.file(path).bytes()]).toEqual([false, initialBytes]);
});

test("a locked database fails a task on many profiles without blocking other calls, and works once it is unlocked", async () => {
  await using gemLogin = startFakeGemLogin(createProfiles(60));
  await using bridge = await connectBridge({ env: { ...gemLogin.env, ...createTimeoutEnv({ effectMs: 1000 }) } });
  await bridge.call("jev_gemlogin_quarantine_status");
  using database = new Database(getDatabasePath({ path: bridge.home }));
  database.run("BEGIN EXCLUSIVE");
  const profile_ids = Array.from({ length: 60 }, (_, index) => index + 1);
  const { counts, results } = await bridge.call("jev_gemlogin_task", { ...createTaskInput(1), profile_ids });
  expect([counts, results[0].summary]).toEqual([{ blocked: 60 }, expect.stringContaining("locked")]);
  database.run("COMMIT");
  expect((await bridge.call("jev_gemlogin_quarantine_status")).total).toBe(0);

  // A brief lock is awaited, and other calls are answered meanwhile.
  database.run("BEGIN EXCLUSIVE");
  const pendingStatus = bridge.call("jev_gemlogin_quarantine_status");
  await bridge.call("jev_gemlogin_sessions");
  database.run("COMMIT");
  expect((await pendingStatus).total).toBe(0);

  await Bun.write(getDatabasePath({ path: bridge.home }), "");
  expect((await bridge.call("jev_gemlogin_start", { profile_id: 1 })).error).toContain("emptied");
});

test("a database in format 1 is readable", async () => {
  using home = createTempDirectory();
  new Database(getDatabasePath(home)).run(`PRAGMA user_version = 1;
    CREATE TABLE quarantine (profile_id TEXT PRIMARY KEY, name TEXT NOT NULL, issue_group TEXT NOT NULL, reason TEXT NOT NULL, since TEXT NOT NULL, moved_to TEXT);
    INSERT INTO quarantine VALUES ('4', 'ร้าน', 'Issue-Unknown', 'Reason', '2027-01-04T00:00:00.000Z', 'Archive')`);
  await using bridge = await connectBridge({ env: { JEV_BRIDGE_HOME: home.path } });
  expect((await bridge.call("jev_gemlogin_quarantine_status")).profiles).toEqual([
    {
      profile_id: "4",
      name: "ร้าน",
      issue_group: "Issue-Unknown",
      reason: "Reason",
      since: "2027-01-04T00:00:00.000Z",
      moved_to: "Archive",
    },
  ]);
});

test("no acknowledged entry is lost when the process is repeatedly killed during writes", async () => {
  using home = createTempDirectory();
  const raw_proxy = getUnusedUrl();
  await using gemLogin = startFakeGemLogin(createProfiles(KILL_COUNT * TASKS_PER_PROCESS, () => ({ raw_proxy })));
  const acknowledgedIds = [];
  for (let iteration = 0; iteration < KILL_COUNT; iteration++) {
    const child = Bun.spawn([BINARY], {
      env: createIsolatedEnv(home.path, { ...gemLogin.env, ...createTimeoutEnv({ outageMs: 1 }) }),
      stdin: "pipe",
    });
    for (let index = 1; index <= TASKS_PER_PROCESS; index++) {
      const id = iteration * TASKS_PER_PROCESS + index;
      const params = { name: "jev_gemlogin_task", arguments: createTaskInput(id) };
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params })}\n`);
    }
    let stdout = "";
    const getCompleteLines = () => stdout.split("\n").slice(0, -1);
    for await (const chunk of child.stdout) {
      stdout += Buffer.from(chunk);
      if (getCompleteLines().length > iteration % 5) child.kill("SIGKILL");
    }
    for (const line of getCompleteLines())
      if (line.includes("Issue-Proxy")) acknowledgedIds.push(String(JSON.parse(line).id));
  }
  await using bridge = await connectBridge({ env: { JEV_BRIDGE_HOME: home.path } });
  expect((await bridge.call("jev_gemlogin_quarantine_status")).ok).toBe(true);
  const storedIds = new Database(getDatabasePath(home)).query("SELECT profile_id FROM quarantine").values().flat();
  expect(acknowledgedIds.length).toBeGreaterThanOrEqual(KILL_COUNT);
  expect(acknowledgedIds.filter((id) => !storedIds.includes(id))).toEqual([]);
});
