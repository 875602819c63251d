import { afterAll, describe, expect, test } from "bun:test";
import { classifySignInState } from "../../plugins/blockers/sign-in-state.ts";
import { BACKGROUND_CALL, sleep } from "../../src/util/index.ts";
import { addPage, createLabels, setAnswer, startScriptedHost } from "../support/scripted-tasks.ts";
import { waitUntil } from "../support/site.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const MAX_BYTES = 10 * 1024;
const LOGIN_OUTCOME = { status: "blocked", summary: "Stopped at a login.", blocker: { kind: "login", evidence: "" } };
const THAI_TEXT = "ชาไทยหอมอร่อย ราคาพิเศษเฉพาะสมาชิกวันนี้ ".repeat(70);

describe.each([[["history"]], [[]]])("with plugins %j", (plugins) => {
  const home = createTempDirectory();
  const bridge = startScriptedHost(home.path, { plugins });
  afterAll(async () => {
    await bridge[Symbol.asyncDispose]();
    home[Symbol.dispose]();
  });

  test.each([
    [10, "numeric"],
    [500, "numeric"],
    [500, "UUID"],
  ])(
    "%d profiles with %s ids: every reply fits, and the cursor has each answer and result once",
    async (count, idKind) => {
      const labels = createLabels(count).map((label) =>
        idKind === "UUID" ? `0e984725-c51c-4bf4-9960-${label.padStart(12, "0")}` : label,
      );
      const getIndex = (task) => labels.indexOf(task.spec.label);
      const first = await bridge.runTask({
        labels,
        perform(task) {
          addPage(task, "https://shop.example/tea", THAI_TEXT);
          if (getIndex(task) % 50 === 7) return LOGIN_OUTCOME;
          task.answer = getIndex(task) % 10 === 0 ? "ราคา ฿99" : "ราคา ฿120";
        },
      });
      const blocked = labels.filter((_, index) => index % 50 === 7);
      expect(Object.keys(first).slice(1, 3)).toEqual(["counts", "answers"]);
      expect(first.counts).toEqual({ done: count - blocked.length, blocked: blocked.length });
      expect(first.answers.slice(0, 2).map(({ text }) => text)).toEqual(["ราคา ฿120", "ราคา ฿99"]);
      expect(first.attention).toEqual([
        { status: "blocked", kind: "login", summary: LOGIN_OUTCOME.summary, profile_ids: blocked },
      ]);

      const replies = await bridge.followCursor(first);
      expect(Math.max(...replies.map(({ bytes }) => bytes))).toBeLessThanOrEqual(MAX_BYTES);
      expect(replies.length === 1).toBe(count === 10);
      const results = replies.flatMap((reply) => reply.results);
      expect(results.map(({ profile_id }) => profile_id)).toEqual(labels);
      expect(new Set(results.map(({ evidence }) => evidence.pages[0].url))).toEqual(
        new Set(["https://shop.example/tea"]),
      );
      const answered = replies.flatMap(({ answers = [] }) => answers).flatMap(({ profile_ids }) => profile_ids);
      expect(answered.toSorted()).toEqual(labels.filter((label) => !blocked.includes(label)).toSorted());
    },
  );

  test("without answers, each of 40 results has page text", async () => {
    const perform = (task) => addPage(task, "https://shop.example/tea", "Green tea costs 120 baht. ".repeat(100));
    const replies = await bridge.followCursor(await bridge.runTask({ labels: createLabels(40), perform }));
    const lengths = replies.flatMap(({ results }) => results).map(({ evidence }) => evidence.pages[0].text.length);
    expect(lengths).toHaveLength(40);
    expect(Math.min(...lengths)).toBeGreaterThan(150);
  });

  test("long answers that all differ are shortened in the reply, and whole in jev_tasks", async () => {
    const getAnswer = (label) => `${label} ${THAI_TEXT.slice(0, 1500)}`;
    const first = await bridge.runTask({
      labels: createLabels(30),
      perform: (task) => setAnswer(task, getAnswer(task.spec.label)),
    });
    expect(first.bytes).toBeLessThanOrEqual(MAX_BYTES);
    expect(first.answers[0].truncated).toBe(true);
    const replies = await bridge.followCursor(await bridge.call("jev_tasks", { task_id: first.task_id }));
    expect(Math.max(...replies.map(({ bytes }) => bytes))).toBeLessThanOrEqual(MAX_BYTES);
    expect(replies.flatMap(({ answers = [] }) => answers).map(({ text }) => text)).toEqual(
      createLabels(30).map(getAnswer),
    );
    expect(replies.flatMap(({ results }) => results)).toHaveLength(30);
  });

  test("a result that exceeds a reply continues behind the cursor, and nothing is lost", async () => {
    const links = createLabels(200).map((label) => `https://shop.example/item/${label}`);
    const { task_id } = await bridge.runTask({
      perform(task) {
        for (const name of ["a", "b", "c"]) addPage(task, `https://shop.example/${name}`, name + THAI_TEXT, links);
        task.output.sources = createLabels(30).map((label) => ({ label, text: "x".repeat(500) }));
      },
    });
    const replies = await bridge.followCursor(await bridge.call("jev_tasks", { task_id }));
    expect(Math.max(...replies.map(({ bytes }) => bytes))).toBeLessThanOrEqual(MAX_BYTES);
    const parts = replies.flatMap(({ results }) => results);
    const pages = parts.flatMap(({ evidence }) => evidence.pages);
    expect(pages.map(({ text }) => text).join("")).toBe(["a", "b", "c"].map((name) => name + THAI_TEXT).join(""));
    expect(parts.flatMap(({ evidence }) => evidence.links).map(({ url }) => url)).toEqual(links);
    expect(parts.flatMap(({ sources = [] }) => sources).map(({ label }) => label)).toEqual(createLabels(30));
  });

  test("rows are readable while the task runs, in order, with columns that appear later", async () => {
    const gate = Promise.withResolvers();
    const pending = bridge.runTask({
      objective: "Collect prices",
      async perform(task) {
        task.addRows(
          ["name", "2024"],
          createLabels(1500).map((label) => [`ชา ${label}`, Number(label)]),
        );
        await gate.promise;
        task.addRows(["2023", "name", "name"], [[5, "last", "again"]]);
      },
    });
    await waitUntil(async () => (await bridge.call("jev_tasks", { status: "running" })).tasks[0]?.row_count === 1500);
    gate.resolve();
    const replies = await bridge.followCursor(await bridge.call("jev_tasks", { task_id: (await pending).task_id }));
    expect(Math.max(...replies.map(({ bytes }) => bytes))).toBeLessThanOrEqual(MAX_BYTES);
    expect(replies[0].columns).toEqual(["name", "2024", "2023", "name 2"]);
    expect(replies.flatMap(({ rows }) => rows)).toEqual([
      ...createLabels(1500).map((label) => [`ชา ${label}`, Number(label), null, null]),
      ["last", null, 5, "again"],
    ]);
  });

  test("a cancel stops the running results, keeps the finished ones, and releases each target once", async () => {
    const released = [];
    const pending = bridge.runTask({
      objective: "Cancel me",
      labels: ["a", "b", "c"],
      perform: ({ spec }, _, call) =>
        ({ a: LOGIN_OUTCOME, b: undefined, c: spec.label === "c" && sleep(60_000, call) })[spec.label],
      release: async ({ target }, { isFinal }) => isFinal && released.push(target),
    });
    const findTask = async () => (await bridge.call("jev_tasks", { query: "cancel me" })).tasks[0];
    await waitUntil(async () => (await findTask())?.counts.running === 1);
    const { task_id } = await findTask();
    const cancelled = await bridge.call("jev_continue", { task_id, cancel: true });
    await pending;
    expect(cancelled.results.map(({ status, code }) => [status, code])).toEqual([
      ["blocked", undefined],
      ["done", undefined],
      ["failed", "cancelled"],
    ]);
    expect(released.toSorted()).toEqual(["a", "b", "c"]);
    expect((await bridge.call("jev_continue", { task_id })).counts).toEqual({ blocked: 1, done: 1, failed: 1 });
    expect(await findTask()).toMatchObject({ status: "mixed", cancelled_count: 1 });
  });

  test("a result is not resumed, and not rewritten, after its session has closed", async () => {
    const { task_id } = await bridge.runTask({ labels: ["closed"], perform: () => LOGIN_OUTCOME });
    await bridge.host.sessions.close(bridge.host.sessions.all.find(({ target }) => target === "closed"));
    expect((await bridge.call("jev_continue", { task_id })).results[0]).toMatchObject({
      status: "blocked",
      next_step: expect.stringContaining("cannot be resumed"),
    });
  });

  test("the list is newest first, pages by cursor, and filters by profile, status and text", async () => {
    const ids = [];
    for (const label of createLabels(80)) {
      const perform = (task) => (label === "7" ? LOGIN_OUTCOME : setAnswer(task, `Giá ${label}0k`));
      ids.push(
        (await bridge.runTask({ objective: `Tìm trà ${label}`, labels: [`p${label}`, "common"], perform })).task_id,
      );
      await sleep(1, BACKGROUND_CALL);
    }
    const listIds = async (input) =>
      (await bridge.followCursor(await bridge.call("jev_tasks", input)))
        .flatMap(({ tasks }) => tasks)
        .map(({ task_id }) => task_id);
    expect(await listIds({ query: "tim tra", max_bytes: 3000 })).toEqual(ids.toReversed());
    expect(await listIds({ profile_id: "บัญชี p9" })).toEqual([ids[8]]);
    expect(await listIds({ profile_id: "common", status: "Blocked" })).toEqual([ids[6]]);
    expect(await listIds({ query: "giá 330K" })).toEqual([ids[32]]);
    expect(await listIds({ query: "%" })).toEqual([]);
    const { results } = await bridge.call("jev_tasks", { task_id: ids[0], profile_id: "common" });
    expect(results.map(({ profile_id, name }) => [profile_id, name])).toEqual([["common", "บัญชี common"]]);
    expect((await bridge.call("jev_tasks", { task_id: results[0].task_id })).results).toEqual(results);
  });

  test.each([
    [{ task_id: "t_1" }, "not_found"],
    [{ export: "csv" }, "invalid_arguments"],
    [{ cursor: "abc" }, "invalid_arguments"],
  ])("jev_tasks refuses %j", async (input, code) => expect((await bridge.call("jev_tasks", input)).code).toBe(code));
});

test.each([
  [["Home", "Log out"], true],
  [["ออกจากระบบ", "Sign in to another account"], true],
  [["Đăng xuất"], true],
  [["Open user navigation menu"], true],
  [["My account", "Sign in"], false],
  [["สมัครสมาชิก / เข้าสู่ระบบ"], false],
  [["Đăng Nhập"], false],
  [["Log in problems are rising, says the regulator in a new report"], null],
  [["Home", "Blog inside"], null],
])("signed_in for the controls %j is %p", (names, expected) =>
  expect(classifySignInState(names.map((name) => ({ name })))).toBe(expected),
);
