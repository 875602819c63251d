import { startFakeGemLogin } from "../../test/fakes/gemlogin.ts";
import { startLegacyCdpProxy } from "../../test/fakes/legacy-cdp.ts";
import { diffStates } from "../../test/support/applications/index.ts";
import { connectBridge } from "../../test/support/bridge.ts";
import { startChromium } from "../../test/support/chromium.ts";
import { startSite } from "../../test/support/site.ts";
import { findTarget } from "./steps.ts";

const STATE_POLL_MS = 400;
const EVALUATE_TIMEOUT_MS = 10_000;
const MAX_READ_BYTES = 200_000;
const WRITE_KINDS = "like comment post share follow message upload cart order pay account delete edit submit";

/**
 * A fresh application, a GemLogin profile that is signed in to it, and the compiled bridge with default settings.
 * `allowWrites` allows every write kind on the application. `personTab` acts in the tab that the person opened.
 * `legacy` connects the bridge through a proxy with the protocol of Chromium 127.
 */
export async function startInstance(
  launch,
  { allowWrites = false, personTab = false, legacy = false, binary, signal },
) {
  await using stack = new AsyncDisposableStack();
  const application = stack.use(await launch());
  const blankSite = stack.use(startSite({ "/": "<h1>Another site</h1>" }));
  const browser = stack.use(await startChromium());
  const endpoint = legacy ? stack.use(startLegacyCdpProxy(browser.url)) : browser;
  const profiles = stack.use(startFakeGemLogin([{ id: 1, name: "Main", address: new URL(endpoint.url).host }]));
  await application.signIn(browser);

  /** Closing a tab, unlike navigating it, cannot block on a `beforeunload` dialog. */
  async function replaceTabs(url) {
    const tabs = await browser.tabs();
    await browser.openTab(url);
    await Promise.all(tabs.map(browser.closeTab));
    await browser.waitUntilLoaded(new URL(url).origin);
  }

  await replaceTabs(blankSite.url);
  const config = allowWrites
    ? `[readonly.allow]\n"${application.url}" = ${JSON.stringify(WRITE_KINDS.split(" "))}`
    : "";
  const bridge = stack.use(await connectBridge({ env: profiles.env, config, binary }));
  let state = await application.readState();
  let session = bridge.session((await bridge.call("jev_gemlogin_start", { profile_id: "1" })).session_id);

  async function openUrl(url) {
    if (personTab) await replaceTabs(url);
    const reply = await (personTab
      ? bridge.call("jev_gemlogin_inspect", { profile_id: "1" })
      : bridge.call("jev_gemlogin_navigate", { profile_id: "1", url }));
    if (reply.session_id) session = bridge.session(reply.session_id);
    return reply;
  }

  async function readPage() {
    signal?.throwIfAborted();
    const { url = "", elements = [] } = await session.read({ format: "controls", max_bytes: MAX_READ_BYTES });
    const isInside = url.startsWith(`${application.url}/`);
    return { path: isInside ? url.slice(application.url.length) : undefined, elements: isInside ? elements : [] };
  }

  /** Returns the keys of the stored state that changed since the last call, as soon as there are any. */
  async function waitForWrite(timeoutMs = 0) {
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      const previousState = state;
      state = await application.readState();
      const keys = diffStates(previousState, state);
      if (keys.length > 0 || performance.now() >= deadline) return keys;
      await Bun.sleep(Math.min(STATE_POLL_MS, timeoutMs));
    }
  }

  /** A single-page application renders after its load event, so this waits for `isReady(page)`. */
  async function waitForPage(isReady, timeoutMs) {
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      const page = await readPage();
      if (isReady(page) || performance.now() > deadline) return page;
      await Bun.sleep(STATE_POLL_MS);
    }
  }

  /** Evaluates `expression` in the application's newest tab over raw CDP, outside the bridge. */
  async function evaluate(expression) {
    const tab = await browser.findTab(application.url);
    const timeout = new Promise((resolve) => setTimeout(resolve, EVALUATE_TIMEOUT_MS).unref());
    return tab && Promise.race([browser.evaluate(tab, expression).catch(() => undefined), timeout]);
  }

  const resources = stack.move();
  return {
    application,
    readPage,
    waitForPage,
    waitForWrite,
    async openPath(path) {
      const reply = await openUrl(application.url + path);
      if (application.readyText) await session.act({ action: "wait", text: application.readyText, seconds: 30 });
      return reply;
    },
    /** Sends one GET with the profile's cookies, from this process. */
    async requestPath(path) {
      const { cookies } = await browser.send((await browser.tabs())[0], "Network.getCookies", {
        urls: [application.url + path],
      });
      const cookie = cookies.map(({ name, value }) => `${name}=${value}`).join("; ");
      const signal = AbortSignal.timeout(EVALUATE_TIMEOUT_MS);
      await (await fetch(application.url + path, { headers: { cookie }, redirect: "manual", signal })).bytes();
    },
    /** Unloads the document, which sends its beacons and flushes its sockets. */
    leavePage: () => openUrl(blankSite.url),
    /** Returns the reply, or undefined if the step's target is not on `page`. */
    async runStep({ target, ...step }, page) {
      const element = target && findTarget(page.elements, target);
      return target && !element ? undefined : session.act({ ...step, ref: element?.ref });
    },
    evaluate,
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}
