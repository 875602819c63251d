import { expect, test } from "bun:test";
import { createScriptedAnswers, startFakeJev } from "../../fakes/jev.ts";
import { connectBridge, runCli } from "../../support/bridge.ts";
import { createPhoneFixture, createScreen, createSettingsScreen, showOnTap } from "./phone-fixture.ts";

const { env, connectPhone } = await createPhoneFixture();

test.each([
  ["Search Google for gemlogin.io and open the gemlogin.io result", "gemlogin.io", "gemlogin.io"],
  ["search for browser profiles, then open gemlogin.io", "browser profiles", "gemlogin.io"],
  ["ค้นหาข่าวน้ำท่วมใน Google แล้วเปิดผลลัพธ์จาก news.example", "ข่าวน้ำท่วม", "news.example"],
])("without a Jev key: %s", async (objective, query, host) => {
  using phone = await connectPhone(createScreen({ text: "Home" }));
  const result = await phone.callTool("task", { objective });
  expect(result, JSON.stringify(result.steps)).toMatchObject({ status: "done", url: `https://${host}/` });
  expect(new URL(phone.commands.find(([name]) => name === "am").at(-1)).searchParams.get("q")).toBe(query);
  expect([phone.taps.length, result.evidence.pages.at(-1).text]).toEqual([1, expect.stringContaining("Welcome")]);
});

test("a tap is retried once if the result moved", async () => {
  using phone = await connectPhone(createScreen({ text: "Home" }));
  phone.beforeTap = () => {
    phone.screen.views.splice(2, 0, { text: "An advert" });
    phone.beforeTap = undefined;
  };
  const result = await phone.callTool("task", { objective: "Search Google for gemlogin.io and open gemlogin.io" });
  expect([result.status, result.url, phone.taps.length]).toEqual(["done", "https://gemlogin.io/", 2]);
});

test("ten phones navigate three screens concurrently, with one dump per step and shared Jev decisions", async () => {
  using jev = startFakeJev(createScriptedAnswers(/Network/, /Wi-Fi/, /Home network/));
  await using jevBridge = await connectBridge({ env: { ...env, ...jev.env } });
  using disposables = new DisposableStack();
  const phones = (await Promise.all(Array.from({ length: 10 }, () => connectPhone(createSettingsScreen())))).map(
    (phone) => disposables.use(phone),
  );
  const results = await Promise.all(
    phones.map((phone) => phone.callTool("task", { objective: "How good is my signal?" }, jevBridge)),
  );
  expect(results.map(({ status, evidence }) => [status, evidence.pages.at(-1).text])).toEqual(
    phones.map(() => ["done", "Signal: strong"]),
  );
  expect([phones.map(({ dumps }) => dumps), jev.requests.length]).toEqual([phones.map(() => 4), 4]);
});

test("an unlabeled control is escalated, and the host can choose it", async () => {
  using jev = startFakeJev(createScriptedAnswers(/button ""/));
  await using jevBridge = await connectBridge({ env: { ...env, ...jev.env } });
  using phone = await connectPhone(
    createScreen({ text: "Gallery" }, { id: "x1", tap: showOnTap(createScreen({ text: "Opened" })) }),
  );
  const { status, task_id } = await phone.callTool("task", { objective: "Look further" }, jevBridge);
  expect([status, phone.taps]).toEqual(["escalated", []]);
  expect((await jevBridge.call("jev_continue", { task_id, choice: "c1" })).status).toBe("done");
});

test("run --device works, denied input fails a task, and unplugging disconnects it", async () => {
  using phone = await connectPhone(createSettingsScreen());
  const objective = "Open Network, then Wi-Fi";
  expect(JSON.parse((await runCli(["run", objective, "--device", phone.serial], { env })).stdout).status).toBe("done");
  Object.assign(phone, { screen: createSettingsScreen(), denyInput: true });
  expect(await phone.callTool("task", { objective })).toMatchObject({
    status: "failed",
    next_step: expect.stringContaining("Security settings"),
    steps: [{ step: 1 }],
  });
  Object.assign(phone, { denyInput: false, beforeTap: phone.unplug });
  expect((await phone.callTool("task", { objective })).status).toBe("disconnected");
});
