import { deflateSync } from "node:zlib";
import { startFakeAdbd } from "./adbd.ts";

const GBOARD = "com.google.android.inputmethod.latin/.LatinIME";
const ADB_KEYBOARD = "com.android.adbkeyboard/.AdbIME";
const ROW_HEIGHT_PX = 150;

/** Each shell function prints its arguments as a real `sh` split them. The fake then emulates the program. */
const SHELL_PRELUDE = `${[
  "input",
  "am",
  "monkey",
  "ime",
  "settings",
  "uiautomator",
  "screencap",
  "getprop",
  "wm",
  "dumpsys",
  "rm",
  "cat",
  "sleep",
]
  .map((name) => `${name}() { printf '\\001${name}'; printf '\\000%s' "$@"; printf '\\002'; }`)
  .join("\n")}\ngrep() { while IFS= read -r line || [ -n "$line" ]; do :; done; dumpsys; }\n`;

const escapeXml = (value) =>
  String(value).replace(/[&<>"\n\ud800-\udfff]/g, (character) => `&#${character.charCodeAt(0)};`);

const renderViewport = ({ id, isActive }) =>
  `DisplayViewport{type=INTERNAL, valid=true, isActive=${isActive}, displayId=${isActive ? 0 : 1}, uniqueId='local:${id}', logicalFrame=Rect(0, 0 - 1, 1)}`;

function createPng(width, height) {
  const createChunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([
      Buffer.from(Uint32Array.of(data.length).buffer).reverse(),
      body,
      Buffer.from(Uint32Array.of(Bun.hash.crc32(body)).buffer).reverse(),
    ]);
  };
  const size = Buffer.concat([Buffer.from(Uint32Array.of(height, width).buffer).reverse(), Buffer.of(8, 0, 0, 0, 0)]);
  const pixels = deflateSync(Buffer.alloc((width + 1) * height));
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    createChunk("IHDR", size),
    createChunk("IDAT", pixels),
    createChunk("IEND", Buffer.alloc(0)),
  ]);
}

/** A row whose label is in its child, as most are. */
export const createRow = (text, tap, rest = {}) => ({ tap, children: [{ text }], ...rest });
export const createField = (id, rest = {}) => ({ id, class: "EditText", ...rest });

/**
 * An Android phone. A screen is `{ app, views }`, laid out top to bottom unless a view has bounds; `browser` returns the
 * screen for a URL. `agent` is "atx" or "u2". The real quirks of `input text` and `uiautomator dump` are kept.
 */
export async function startFakePhone(homeScreen, { agent, keyboard = false, browser, apps = {}, authorized } = {}) {
  const phone = {
    screen: homeScreen,
    history: [],
    commands: [],
    taps: [],
    dumps: 0,
    ime: GBOARD,
    size: [1080, 2400],
    dumpError: "",
    denyInput: false,
  };
  let [layout, isDumping] = [[], false];
  phone.show = (screen) => {
    phone.history.push(phone.screen);
    Object.assign(phone, { screen, focus: undefined });
  };

  function renderHierarchy() {
    layout = [];
    const renderView = (view, defaultBounds) => {
      const bounds = view.bounds ?? defaultBounds;
      layout.push({ view, bounds });
      const isEditable = view.class === "EditText";
      const attributes = {
        text: view.text || view.hint || "",
        hint: view.hint ?? "",
        "resource-id": view.id ? `${phone.screen.app}:id/${view.id}` : "",
        class: `android.widget.${view.class ?? "View"}`,
        package: phone.screen.app,
        "content-desc": view.desc ?? "",
        clickable: isEditable || view.tap !== undefined,
        enabled: true,
        focused: phone.focus === view,
        password: view.password ?? false,
        bounds: `[${bounds.slice(0, 2)}][${bounds.slice(2)}]`,
      };
      const childrenXml = (view.children ?? []).map((child) => renderView(child, bounds)).join("");
      return `<node ${Object.entries(attributes)
        .map(([name, value]) => `${name}="${escapeXml(value)}"`)
        .join(" ")}>${childrenXml}</node>`;
    };
    const rows = phone.screen.views.map((view, index) =>
      renderView(view, [0, index * ROW_HEIGHT_PX, phone.size[0], (index + 1) * ROW_HEIGHT_PX]),
    );
    return `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0"><node package="${phone.screen.app}" bounds="[0,0][${phone.size}]">${rows.join("")}</node></hierarchy>`;
  }

  function dumpHierarchy() {
    phone.dumps++;
    return phone.screen.xml ?? renderHierarchy();
  }

  const appendText = (text) => phone.focus && Object.assign(phone.focus, { text: (phone.focus.text ?? "") + text });

  function runInput(verb, ...args) {
    if (phone.denyInput)
      return "java.lang.SecurityException: Injecting to another application requires INJECT_EVENTS permission";
    if (verb === "text" && (args.length !== 1 || /[^ -~]/.test(args[0]))) return "java.lang.NullPointerException";
    if (verb === "text") appendText(args[0].replaceAll("%s", " "));
    for (const code of verb === "keyevent" ? args : []) {
      if (code === "4") phone.screen = phone.history.pop() ?? phone.screen;
      if (code === "66") phone.focus?.enter?.(phone);
      if (code === "67" && phone.focus) phone.focus.text = [...(phone.focus.text ?? "")].slice(0, -1).join("");
    }
    if (verb !== "tap") return "";
    phone.beforeTap?.();
    renderHierarchy();
    const [x, y] = args.map(Number);
    const { view } =
      layout.findLast(
        ({ view, bounds: [left, top, right, bottom] }) =>
          (view.tap || view.class === "EditText") && x >= left && x < right && y >= top && y < bottom,
      ) ?? {};
    phone.taps.push(view);
    if (view?.class === "EditText") phone.focus = view;
    view?.tap?.(phone);
    return "";
  }

  const programs = {
    input: runInput,
    am(verb, ...args) {
      if (verb === "start") phone.show(browser(new URL(args.at(-1))));
      if (verb === "force-stop") phone.show(homeScreen);
      if (verb === "broadcast" && phone.ime === ADB_KEYBOARD) appendText(Buffer.from(args.at(-1), "base64").toString());
      return verb === "broadcast" ? "Broadcast completed: result=0" : "";
    },
    monkey: (_, name) =>
      apps[name] ? (phone.show(apps[name]) ?? "Events injected: 1") : "** No activities found to run, monkey aborted.",
    ime: (verb, id) =>
      verb === "set"
        ? Object.assign(phone, { ime: id }) && ""
        : verb === "list"
          ? `${GBOARD}\n${keyboard ? ADB_KEYBOARD : ""}`
          : "",
    settings: () => phone.ime,
    async uiautomator() {
      if (agent || isDumping) return "Killed";
      isDumping = true;
      await Bun.sleep(2);
      isDumping = false;
      return phone.dumpError || `${dumpHierarchy()}UI hierchary dumped to: /dev/tty`;
    },
    screencap(...args) {
      const { displays = [] } = phone;
      const display = args.includes("-d") && displays.find(({ id }) => id === args[args.indexOf("-d") + 1]);
      if (display || displays.length < 2) return createPng(...(display?.size ?? phone.size));
      return Buffer.concat([Buffer.from("[Warning] Multiple displays were found\n"), createPng(...displays[0].size)]);
    },
    getprop: (name) => `${{ "ro.product.model": "StandIn", "ro.build.version.release": "15" }[name] ?? ""}\n`,
    wm: () => "Physical size: 1440x3200\nOverride size: 1080x2400",
    dumpsys: (service) =>
      service === "display"
        ? `  mViewports=[${(phone.displays ?? [{ id: "0", isActive: true }]).map(renderViewport).join(", ")}]`
        : `  mCurrentFocus=Window{1f u0 ${phone.screen.app}/.Main}`,
  };

  async function runShell(command) {
    const child = Bun.spawn(["/bin/sh", "-c", SHELL_PRELUDE + command], { env: { PATH: "" }, stderr: "pipe" });
    const outputs = [];
    for (const part of (await child.stdout.text()).split("\u0002")) {
      const [plainOutput, invocation] = part.split("\u0001");
      const [name, ...args] = invocation?.split("\0") ?? [];
      if (name) phone.commands.push([name, ...args]);
      outputs.push(plainOutput, (await programs[name]?.(...args)) ?? "");
    }
    return Buffer.concat([...outputs, await child.stderr.text()].map((output) => Buffer.from(output)));
  }

  const service = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname } = new URL(request.url);
      if (pathname === "/version") return new Response("0.10.0");
      // The real agent serves its PNG as image/jpeg.
      if (pathname === "/screenshot/0")
        return new Response(createPng(...phone.size), { headers: { "content-type": "image/jpeg" } });
      if (pathname === "/dump/hierarchy") return Response.json({ jsonrpc: "2.0", result: dumpHierarchy() });
      if (phone.serviceStopped) return new Response("", { status: 502 });
      const { method, params } = await request.json();
      const result =
        method === "setText"
          ? Boolean(phone.focus && Object.assign(phone.focus, { text: params[1] }))
          : method === "dumpWindowHierarchy"
            ? dumpHierarchy()
            : {};
      return Response.json({ jsonrpc: "2.0", id: 1, result });
    },
  });
  const device = await startFakeAdbd({
    shell: runShell,
    authorized,
    ports: agent ? { [agent === "atx" ? 7912 : 9008]: service.port } : {},
  });
  return Object.assign(phone, device, { [Symbol.dispose]: () => [device.unplug(), service.stop(true)] });
}
