import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { createField, createRow } from "../../fakes/phone.ts";
import { connectBridge, findElement, getElementNames } from "../../support/bridge.ts";
import { createPhoneFixture, createScreen, createSettingsScreen, showOnTap } from "./phone-fixture.ts";

const { adbServer, farm, bridge, connectPhone } = await createPhoneFixture({ JEV_BRIDGE_LOG: "debug" });

test("GemPhoneFarm numbers are mapped by serial, and each phone reports its state and remedy", async () => {
  using firstPhone = await connectPhone(createScreen({ text: "One" }));
  using secondPhone = await connectPhone(createScreen({ text: "Two" }));
  using unauthorizedPhone = await connectPhone(createScreen(), { authorized: false });
  const farmEntries = [
    { id: 7, name: "B", udid: secondPhone.serial },
    { id: 3, name: "Gone", udid: "R58M" },
    { id: 4, device_id: unauthorizedPhone.serial },
    { id: 5, a: firstPhone.serial, b: secondPhone.serial },
  ];
  farm.routes["/api/devices"] = () => Response.json({ success: true, data: farmEntries });
  const { devices } = await bridge.call("jev_phone_list_devices");
  expect(devices.map(({ device_id, state }) => [device_id, state])).toEqual([
    ["7", "device"],
    ["3", "absent"],
    ["4", "unauthorized"],
    ["5", "ambiguous"],
    [firstPhone.serial, "device"],
  ]);
  expect((await bridge.call("jev_phone_dump_ui", { device_id: 7 })).text).toBe("Two");
  expect((await bridge.call("jev_phone_dump_ui", { device_id: 4 })).hint).toContain("accept the USB debugging prompt");
  expect((await bridge.call("jev_phone_tap", { device_id: 99, x: 1, y: 1 })).code).toBe("not_found");
  await using bridgeWithoutFarm = await connectBridge({ env: adbServer.env });
  expect(await bridgeWithoutFarm.call("jev_phone_status")).toMatchObject({
    adb_reachable: true,
    gemphonefarm_reachable: false,
    ready: 2,
  });
  expect(await firstPhone.callTool("device_info", {}, bridgeWithoutFarm)).toMatchObject({
    model: "StandIn",
    screen: { width: 1080 },
    foreground_app: "com.example.app",
    unicode_input: "none",
  });
});

test("without an ADB server or executable, the error is unreachable", async () => {
  await using bridgeWithoutAdb = await connectBridge({ config: "[phone]\nadb = '/no/such/adb'" });
  expect(await bridgeWithoutAdb.call("jev_phone_list_devices")).toMatchObject({
    code: "unreachable",
    hint: expect.stringContaining("adb"),
  });
});

test.each([undefined, "atx", "u2"])(
  "dump, screenshot, tap and typing work, and no password or typed text is logged (agent: %s)",
  async (agent) => {
    using phone = await connectPhone(
      createScreen(
        createRow("ตั้งค่า 🙂", showOnTap(createSettingsScreen()), { id: "open" }),
        createField("query", { hint: "Search" }),
        createField("pin", { password: true, text: "Marker7pin" }),
      ),
      { agent, keyboard: true },
    );
    const dump = await phone.callTool("dump_ui");
    expect(dump.elements[0]).toMatchObject({
      role: "button",
      name: "ตั้งค่า 🙂",
      resource_id: "com.example.app:id/open",
      bounds: [0, 0, 1080, 150],
      center: [540, 75],
      selector: "//*[@resource-id='com.example.app:id/open']",
    });
    const screenshot = await phone.callTool("screenshot");
    expect([screenshot.image.mimeType, screenshot.width, screenshot.height, screenshot.screen]).toEqual([
      "image/jpeg",
      720,
      1600,
      { width: 1080, height: 2400 },
    ]);
    for (const text of ["น้ำท่วม Hà Nội 🙂", "plain"])
      expect(
        (await phone.callTool("type_text", { ref: findElement(dump, "Search").ref, text })).ok && phone.focus.text,
      ).toBe(text);
    expect(phone.ime).toContain("LatinIME");
    phone.serviceStopped = agent === "atx";
    expect(getElementNames(await phone.callTool("tap", { ref: dump.elements[0].ref }))).toEqual(["Network"]);
    expect((await phone.callTool("tap", { ref: dump.elements[0].ref })).code).toBe("stale");
    expect((await phone.callTool("press_key", { key: "KEYCODE_BACK" })).text).toContain("ตั้งค่า");
    expect(phone.commands.some(([name]) => name === "uiautomator")).toBe(!agent);
    expect(bridge.output.join()).not.toContain("Marker7");
    const logLines = bridge.output.filter((chunk) => !chunk.startsWith("{")).join();
    expect(logLines).toContain("adb.command");
    expect(logLines).not.toMatch(/plain|Hà Nội/);
  },
);

test("ASCII text passes through the shell unchanged, and other text fails with an installation hint", async () => {
  using phone = await connectPhone(createScreen(createField("query", { hint: "Search" })));
  await phone.callTool("tap", { x: 5, y: 5 });
  const shellFragments = fc.array(
    fc.oneof(fc.constantFrom("%s", "%", " ", "'", '"', "$(x)", "`", "\\", "#", "~", ";", "&", "*", "-"), fc.string()),
    { minLength: 1, maxLength: 8 },
  );
  const assertTypedUnchanged = async (parts) => {
    await phone.callTool("type_text", { text: parts.join("") });
    expect(phone.focus.text ?? "").toBe(parts.join(""));
  };
  await fc.assert(fc.asyncProperty(shellFragments, assertTypedUnchanged), { seed: 20_270_104, numRuns: 30 });
  await assertTypedUnchanged(["kept"]);
  expect((await phone.callTool("type_text", { text: "ไทย" })).hint).toContain("ADBKeyBoard");
  expect(phone.focus.text).toBe("kept");
});

test("package names and URLs are validated and quoted", async () => {
  using phone = await connectPhone(createScreen({ text: "Home" }), {
    apps: { "com.example.app": createSettingsScreen() },
  });
  const { session_id, text } = await phone.callTool("start_app", { package: "com.example.app" });
  expect(text).toContain("Settings");
  expect((await phone.callTool("start_app", { package: "com.example.missing" })).error).toContain(
    "No activities found",
  );
  expect((await phone.callTool("stop_app", { package: "a.b; reboot" })).code).toBe("invalid_arguments");
  expect((await phone.callTool("stop_app", { package: "com.example.app" })).text).toBe("Home");
  const url = "https://site.example/a?x=1&y=$(id);z='q'";
  await bridge.session(session_id).go(url);
  expect(phone.commands.findLast(([name]) => name === "am").at(-1)).toBe(new URL(url).href);
  await phone.callTool("swipe", { x1: 500, y1: 1800, x2: 500, y2: 600 });
  expect(phone.commands.findLast(([name]) => name === "input")).toEqual([
    "input",
    "swipe",
    "500",
    "1800",
    "500",
    "600",
    "300",
  ]);
});

test("a drag is one slow swipe, which stays on the screen and cannot end on a write control", async () => {
  const createView = (text, top) => ({ text, tap() {}, bounds: [0, top, 1000, top + 100] });
  using phone = await connectPhone(
    createScreen(createView("Nan", 200), createView("Yala", 600), createView("Delete", 900)),
  );
  const session = bridge.session((await phone.callTool("dump_ui")).session_id);
  await session.act({ action: "drag", name: "Nan", to: "Yala" }, { action: "drag", name: "Nan", dx: -900 });
  expect((await session.act({ action: "drag", name: "Nan", dy: 5000 })).code).toBe("invalid_arguments");
  expect((await session.act({ action: "drag", name: "Nan", to: "Delete" })).code).toBe("refused");
  expect(phone.commands.filter(([name]) => name === "input").map((command) => command.join(" "))).toEqual([
    "input swipe 500 250 500 650 1000",
    "input swipe 500 250 0 250 1000",
  ]);
});

test("a confirming button is refused on a transfer by ref, name and point, and works on a date picker", async () => {
  const confirmations = [];
  const createDialog = (title) =>
    createScreen(
      { text: title },
      createRow("ยืนยัน", () => confirmations.push(title)),
    );
  using phone = await connectPhone(createDialog("โอนเงิน 500 บาท"));
  const { session_id, elements } = await phone.callTool("dump_ui");
  const { ref, center } = elements.find(({ role }) => role === "button");
  const replies = [
    await phone.callTool("tap", { x: center[0], y: center[1] }),
    await bridge.session(session_id).act({ action: "click", ref }),
    await bridge.session(session_id).click("ยืนยัน"),
  ];
  expect(replies.map(({ kind }) => kind)).toEqual(["pay", "pay", "pay"]);
  phone.show(createDialog("เลือกวันที่"));
  await phone.callTool("dump_ui");
  await bridge.session(session_id).click("ยืนยัน");
  expect(confirmations).toEqual(["เลือกวันที่"]);
});

test("the read-only guard checks taps by ref and by point, short swipes, typing and Enter", async () => {
  const submissions = [];
  const recordSubmission = () => submissions.push(1);
  const post = {
    tap: recordSubmission,
    children: [
      { text: "A long story about the day", bounds: [0, 300, 800, 450] },
      { text: "ถูกใจ", bounds: [800, 300, 1080, 450] },
    ],
  };
  const views = [
    { tap: recordSubmission, children: [{ text: "Mua ngay" }, { class: "Button" }] },
    { id: "btn_like", tap: recordSubmission },
    post,
    createField("input", { hint: "Write a comment", enter: recordSubmission }),
    createField("note", { enter: recordSubmission }),
    createField("url_bar"),
    createField("pass", { password: true }),
  ];
  using phone = await connectPhone(createScreen(...views));
  const { elements } = await phone.callTool("dump_ui");
  const typeInto = async (index, text, submit) => {
    phone.focus = views[index];
    return phone.callTool("type_text", { text, submit });
  };
  const replies = [
    await phone.callTool("tap", { ref: elements[0].ref }),
    await phone.callTool("tap", { ref: elements[1].ref }),
    await phone.callTool("tap", { x: 500, y: 200 }),
    await phone.callTool("tap", { x: 900, y: 400 }),
    await phone.callTool("swipe", { x1: 500, y1: 70, x2: 502, y2: 72 }),
    await typeInto(3, "hello"),
    await phone.callTool("press_key", { key: 66 }),
    await typeInto(4, "hello", true),
    await typeInto(5, `localhost:${farm.port}/shell`, true),
    await typeInto(6, "123456"),
  ];
  expect(replies.map(({ kind }) => kind)).toEqual([
    "order",
    "order",
    "like",
    "like",
    "order",
    "comment",
    "comment",
    "message",
    "control_plane",
    "credential",
  ]);
  expect([submissions, phone.commands.filter(([name]) => name === "input")]).toEqual([[], []]);
});

test("a ref is tapped on its uncovered part, and a point outside a rotated screen is rejected", async () => {
  const [article, overlay] = [
    createRow("Article", () => {}),
    createRow("Advert", () => {}, { bounds: [200, 0, 1080, 150] }),
  ];
  using phone = await connectPhone(createScreen(article, overlay));
  const { ref } = findElement(await phone.callTool("dump_ui"), "Article");
  await phone.callTool("tap", { ref });
  expect(phone.taps).toEqual([article]);
  overlay.bounds = [0, 0, 1080, 150];
  expect(await phone.callTool("tap", { ref })).toMatchObject({ code: "covered", covered_by: "Advert" });
  phone.size = [2400, 1080];
  expect((await phone.callTool("tap", { x: 540, y: 2000 })).error).toContain("outside the 2400 × 1080 screen");
});

test("dumps are serialized, a failed dump never returns a stale screen, and Back still works", async () => {
  using phone = await connectPhone(createSettingsScreen());
  expect((await Promise.all([1, 2, 3].map(() => phone.callTool("dump_ui")))).map(({ ok }) => ok)).toEqual([
    true,
    true,
    true,
  ]);
  phone.dumpError = "ERROR: could not get idle state.";
  expect((await phone.callTool("dump_ui")).error).toContain("could not get idle state");
  expect((await phone.callTool("tap", { x: 5, y: 200 })).isError).toBe(true);
  expect((await phone.callTool("press_key", { key: "back" })).notes.join()).toContain("The input was sent");
  expect([phone.taps, (await phone.callTool("screenshot")).ok]).toEqual([[], true]);
});

test.each([undefined, "atx"])("a foldable's screenshot is of its active display (agent: %s)", async (agent) => {
  using phone = await connectPhone(createScreen({ text: "Home" }), { agent });
  phone.displays = [
    { id: "4619827259835644672", size: [220, 184] },
    { id: "4619827551948147201", size: [108, 209] },
  ];
  for (const activeDisplay of phone.displays.toReversed()) {
    for (const display of phone.displays) display.isActive = display === activeDisplay;
    const { screen } = await phone.callTool("screenshot");
    expect([screen.width, screen.height]).toEqual(activeDisplay.size);
  }
});
