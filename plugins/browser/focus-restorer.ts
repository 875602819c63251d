import type { Protocol } from "devtools-protocol";
import { BACKGROUND_CALL, ignoreError, sleep, TIMEOUTS } from "../../src/util/index.ts";
import type { Browser } from "./browser.ts";

type TabWindow = Protocol.Browser.GetWindowForTargetResponse;

export const getTabWindow = ({ root }: Browser, targetId: string): Promise<TabWindow | undefined> =>
  root.send("Browser.getWindowForTarget", { targetId }).catch(ignoreError("Browser.getWindowForTarget"));

const isMinimized = (window: TabWindow | undefined) => window?.bounds.windowState === "minimized";

async function undoActivation(browser: Browser, popupId: string, openerWindow: TabWindow | undefined): Promise<void> {
  const { root } = browser;
  const [tabs, popupWindow] = await Promise.all([browser.listTabsByRecency(), getTabWindow(browser, popupId)]);
  const userTab = tabs.find(({ targetId }) => !browser.createdTabIds.has(targetId));
  if (userTab && tabs[0] !== userTab) {
    const userWindow = await getTabWindow(browser, userTab.targetId);
    if (!isMinimized(userWindow) || userWindow?.windowId === popupWindow?.windowId)
      await root.sendIgnoringErrors("Target.activateTarget", { targetId: userTab.targetId });
  }
  if (!isMinimized(openerWindow)) return;
  for (const windowId of new Set([openerWindow, popupWindow].flatMap((window) => window?.windowId ?? [])))
    await root.sendIgnoringErrors("Browser.setWindowBounds", { windowId, bounds: { windowState: "minimized" } });
}

/**
 * CDP cannot keep Chromium from activating a tab that a script or a form opens. This returns to the user's tab, and
 * minimizes the window again. `openerWindow` is the state before the input.
 */
export async function restoreFocus(browser: Browser, popupId: string, openerWindow: TabWindow | undefined) {
  await undoActivation(browser, popupId, openerWindow);
  // The target can be reported before its tab is shown, and a window manager applies a state asynchronously.
  await sleep(TIMEOUTS.recheckMs, BACKGROUND_CALL);
  const [frontTab] = await browser.listTabsByRecency();
  if (frontTab?.targetId === popupId || isMinimized(openerWindow)) await undoActivation(browser, popupId, openerWindow);
}
