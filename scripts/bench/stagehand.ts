/** Stagehand is a library, so it runs in the benchmark's process and pays for no MCP transport. */
export const STAGEHAND_BROWSER_FLAGS = ["--enable-unsafe-extension-debugging", "--remote-allow-origins=*"];

/** Uses only the methods that need no model. */
export async function connectStagehand(browser, modulePath: string) {
  const { localBrowser, Stagehand } = await import(modulePath);
  const connectedBrowser = await localBrowser.connect({ cdpUrl: browser.url });
  const stagehand = await Stagehand.create({ browser: connectedBrowser, logging: { level: "off" } });
  const [page] = await connectedBrowser.context.pages();
  let xpathsById = {};
  return {
    navigate: (url) => page.goto(url, { waitUntil: "domcontentloaded" }),
    async read() {
      const { formattedTree, xpathMap } = await page.snapshot();
      xpathsById = xpathMap;
      return formattedTree;
    },
    find(tree, label) {
      const isControl = (line) =>
        /\] (?:button|link|textbox|searchbox)\b/.test(line) && line.trim().endsWith(`: ${label}`);
      return `xpath=${xpathsById[/\[(.+?)\]/.exec(tree.split("\n").find(isControl))[1]]}`;
    },
    click: (selector) =>
      page
        .locator(selector)
        .click()
        .then(() => ""),
    fill: (selector, text) => page.locator(selector).fill(text),
    close: () => stagehand.close(),
  };
}
