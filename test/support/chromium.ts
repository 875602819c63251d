import { spawn } from "node:child_process";
import { createTempDirectory } from "./bridge.ts";
import { waitUntil } from "./site.ts";

export const CHROMIUM_FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-component-extensions-with-background-pages",
  "--disable-default-apps",
  "--disable-breakpad",
  "--disable-sync",
  "--password-store=basic",
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,Translate,MediaRouter,OptimizationHints,AutofillServerCommunication",
  "--window-size=1280,800",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

const UNRESPONSIVE_AFTER_MS = 700;

/** The import is deferred because it bundles the injected script, which would slow the start of every test file. */
const getBrowserPath = async () =>
  process.env.JEV_BRIDGE_BROWSER ?? (await import("../../plugins/chromium/index.ts")).findBrowser(process.env);

/** Sends one CDP command to a target over a new WebSocket. */
function sendCommand(socketUrl, method, params) {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(socketUrl);
    socket.onopen = () => socket.send(JSON.stringify({ id: 1, method, params }));
    socket.onclose = () => reject(new Error(`The socket closed before the reply to ${method}`));
    socket.onmessage = ({ data }) => {
      const { id, result, error } = JSON.parse(data);
      if (id !== 1) return;
      resolve(result ?? { error });
      socket.close();
    };
  });
}

/** Starts a browser outside the bridge, with CDP helpers that act in it as its user would. It is headed on a `desktop`. */
export async function startChromium(startUrl = "about:blank", flags = [], desktop = undefined) {
  const baseFlags = CHROMIUM_FLAGS.filter((flag) => !desktop || flag !== "--headless");
  const directory = createTempDirectory("bridge-chromium-");
  const executable = await getBrowserPath();
  const child = spawn(
    executable,
    [...baseFlags, "--remote-debugging-port=0", ...flags, `--user-data-dir=${directory.path}`, startUrl],
    {
      stdio: ["ignore", "ignore", "pipe"],
      detached: true,
      env: desktop?.env ?? process.env,
    },
  );
  const exited = new Promise((resolve) => child.on("exit", resolve));
  const address = await new Promise((resolve, reject) => {
    child.stderr.on("data", (chunk) => {
      const match = /DevTools listening on ws:\/\/([^/]+)/.exec(chunk);
      if (match) resolve(match[1]);
    });
    exited.then(() => reject(new Error(`Chromium exited before it listened: executable=${executable}`)));
  });
  const url = `http://${address}`;
  const listTabs = async () => (await (await fetch(`${url}/json/list`)).json()).filter(({ type }) => type === "page");
  const send = (tab, method, params = {}) => sendCommand(tab.webSocketDebuggerUrl, method, params);
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const stop = async () => {
    if (isRunning()) process.kill(-child.pid, "SIGKILL");
    await exited;
    directory[Symbol.dispose]();
  };
  /** Waits until the tab shows a test page and no longer responds to CDP. */
  async function waitUntilUnresponsive({ id }) {
    const findLoadedTab = async () => (await listTabs()).find((tab) => tab.id === id && tab.title === "Test");
    await waitUntil(findLoadedTab);
    const tab = await findLoadedTab();
    const isResponsive = () =>
      send(tab, "Runtime.evaluate", { expression: "1" }).then(
        ({ error }) => !error,
        () => false,
      );
    await waitUntil(async () => !(await Promise.race([isResponsive(), Bun.sleep(UNRESPONSIVE_AFTER_MS)])));
  }
  const findTab = async (urlSubstring) => (await listTabs()).find((tab) => tab.url.includes(urlSubstring));
  const evaluate = async (tab, expression) =>
    (await send(tab, "Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true, userGesture: true }))
      .result?.value;
  return {
    /** A tab is listed under its URL before that page has loaded. */
    async waitUntilLoaded(urlSubstring) {
      const expression = `location.href.includes(${JSON.stringify(urlSubstring)}) && document.readyState === "complete"`;
      const isLoaded = async (tab) => tab && (await send(tab, "Runtime.evaluate", { expression })).result?.value;
      await waitUntil(async () => isLoaded(await findTab(urlSubstring)).catch(() => false));
    },
    waitUntilUnresponsive,
    freeze(tab) {
      send(tab, "Runtime.evaluate", { expression: "for (;;);" }).catch(() => {});
      return waitUntilUnresponsive(tab);
    },
    /** Stops the browser process until the result is disposed. */
    suspend() {
      child.kill("SIGSTOP");
      return { [Symbol.dispose]: () => void child.kill("SIGCONT") };
    },
    address,
    url,
    tabs: listTabs,
    send,
    running: isRunning,
    stop,
    findTab,
    openTab: async (tabUrl) => (await fetch(`${url}/json/new?${encodeURIComponent(tabUrl)}`, { method: "PUT" })).json(),
    closeTab: (tab) => fetch(`${url}/json/close/${tab.id}`),
    evaluate,
    [Symbol.asyncDispose]: stop,
  };
}
