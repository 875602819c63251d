import * as v from "valibot";
import { BACKGROUND_CALL, finishesWithin, ignoreError, TIMEOUTS } from "../../src/util/index.ts";
import type { Browser } from "./browser.ts";
import type { Channel } from "./cdp/connection.ts";

/** Counters that the browser keeps for a tab whether or not a client is attached. */
export const TabActivity = v.object({
  /** Identifies the document. */
  timeOrigin: v.number(),
  /** Trusted key and pointer presses in the document, the bridge's included. */
  inputCount: v.number(),
  /** It carries over to the next document of the same site. */
  hasBeenActive: v.boolean(),
  historyPosition: v.string(),
});
export type TabActivity = v.InferOutput<typeof TabActivity>;

const ACTIVITY_EXPRESSION = `({
  timeOrigin: performance.timeOrigin,
  inputCount: performance.eventCounts.get("keydown") + performance.eventCounts.get("pointerdown"),
  hasBeenActive: navigator.userActivation.hasBeenActive,
})`;

async function queryActivity(channel: Channel): Promise<TabActivity> {
  const { frameTree } = await channel.send("Page.getFrameTree");
  const world = await channel.send("Page.createIsolatedWorld", { frameId: frameTree.frame.id });
  const [{ result }, { currentIndex, entries }] = await Promise.all([
    channel.send("Runtime.evaluate", {
      expression: ACTIVITY_EXPRESSION,
      contextId: world.executionContextId,
      returnByValue: true,
    }),
    channel.send("Page.getNavigationHistory"),
  ]);
  return v.parse(TabActivity, { ...result.value, historyPosition: `${currentIndex}/${entries.length}` });
}

/** Returns undefined if the tab does not respond. */
export async function readTabActivity({ root }: Browser, targetId: string): Promise<TabActivity | undefined> {
  const channel = await root.attach(targetId).catch(ignoreError("attach to read tab activity"));
  if (!channel) return undefined;
  const activity = queryActivity(channel).catch(ignoreError("read tab activity"));
  const hasResponded = await finishesWithin(activity, TIMEOUTS.renderMs, BACKGROUND_CALL);
  void root.detach(channel);
  return hasResponded ? activity : undefined;
}
