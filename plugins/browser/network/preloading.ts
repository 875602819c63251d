import type { Channel } from "../cdp/connection.ts";
import { getWorldName } from "../cdp/isolated-world.ts";

/** Runs in an isolated world, before the page's scripts. */
function removeSpeculationRules(): void {
  const scripts = document.getElementsByTagName("script");
  const removeRules = () => {
    for (const script of [...scripts]) if (/speculationrules/i.test(script.type)) script.remove();
  };
  new MutationObserver(removeRules).observe(document, { childList: true, subtree: true });
}

/** Requests from speculation rules bypass the request guard. The rules are only a performance hint. */
export const disablePreloading = (channel: Channel, mainFrameId: string): Promise<void> =>
  channel.sendIgnoringErrors("Page.addScriptToEvaluateOnNewDocument", {
    // Reuses the injected script's world: each additional world costs 1 to 2 ms per document.
    worldName: getWorldName(mainFrameId),
    source: `(${removeSpeculationRules})()`,
  });
