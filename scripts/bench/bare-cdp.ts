import { Connection, openSocket } from "../../plugins/browser/cdp/connection.ts";

export const BASELINE_NAME = "Bare CDP";

const LIST_CONTROLS_SCRIPT = `JSON.stringify((globalThis.found = [...document.querySelectorAll("a,button,input,select,textarea")]
  .filter((element) => element.checkVisibility()))
  .map((element) => [element.localName, element.ariaLabel ?? (element.localName === "input" ? element.parentElement : element).textContent.trim()]))`;

/** The baseline: the minimum CDP commands per operation, with no roles, frames, hit test, guards, waits or MCP. */
export async function connectBareCdp(browser) {
  const connection = new Connection(await openSocket(new URL((await browser.tabs())[0].webSocketDebuggerUrl)));
  const page = connection.root;
  let loaded = Promise.withResolvers();
  page.on("Page.domContentEventFired", () => loaded.resolve());
  await page.send("Page.enable");
  const evaluate = async (expression) =>
    (await page.send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true })).result.value;
  return {
    async navigate(url) {
      loaded = Promise.withResolvers();
      await Promise.all([page.send("Page.navigate", { url }), loaded.promise]);
    },
    read: () => evaluate(LIST_CONTROLS_SCRIPT),
    readPage: () => evaluate("document.body.innerText"),
    readText: () => evaluate("out.textContent"),
    find: (controlsJson, label) => JSON.parse(controlsJson).findIndex(([, name]) => name === label),
    async click(index) {
      const [x, y, isLink] = await evaluate(
        `{ const { x, y, width, height } = found[${index}].getBoundingClientRect(); [x + width / 2, y + height / 2, "href" in found[${index}]] }`,
      );
      loaded = Promise.withResolvers();
      const sendMouseEvent = (type) =>
        page.send("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
      await Promise.all([sendMouseEvent("mousePressed"), sendMouseEvent("mouseReleased"), isLink && loaded.promise]);
      return "";
    },
    async fill(index, text) {
      await evaluate(`found[${index}].focus()`);
      await page.send("Input.insertText", { text });
    },
    screenshot: () => page.send("Page.captureScreenshot", { format: "jpeg", optimizeForSpeed: true }),
    close: () => connection.close(),
  };
}
