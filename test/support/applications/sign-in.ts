import { waitUntil } from "../site.ts";

const PAGE_TIMEOUT_MS = 90_000;

export const USERNAME = "somchai";
export const PASSWORD = "correct-horse-7-staple";

/**
 * Opens `url` in the browser's first tab, fills `fields` (values by selector), submits their form, and waits for
 * `readySelector`. An application without accounts has no `fields`.
 */
export async function signInWithForm(browser, { url, fields = {}, readySelector }) {
  await waitUntil(async () => (await browser.tabs()).length > 0, PAGE_TIMEOUT_MS);
  const [tab] = await browser.tabs();
  const toQuery = (selector) => `document.querySelector(${JSON.stringify(selector)})`;
  const waitForSelector = (selector) =>
    waitUntil(
      async () =>
        (await browser.evaluate(tab, `document.readyState === "complete" && !!${toQuery(selector)}`)) || Bun.sleep(100),
      PAGE_TIMEOUT_MS,
    ).catch((cause) => {
      throw new Error(`Sign-in failed: url=${url} selector=${selector}`, { cause });
    });
  await browser.send(tab, "Page.navigate", { url });
  for (const [selector, text] of Object.entries(fields)) {
    await waitForSelector(selector);
    await browser.evaluate(tab, `${toQuery(selector)}.select(); ${toQuery(selector)}.focus()`);
    await browser.send(tab, "Input.insertText", { text });
  }
  if (Object.keys(fields).length > 0) {
    const enterKey = { key: "Enter", text: "\r", windowsVirtualKeyCode: 13 };
    for (const type of ["keyDown", "keyUp"]) await browser.send(tab, "Input.dispatchKeyEvent", { type, ...enterKey });
  }
  await waitForSelector(readySelector);
}
