import type { Action } from "../../../src/core/index.ts";
import { METADATA_ONLY } from "../../../src/runtime/index.ts";
import {
  type CallContext,
  Failure,
  finishesWithin,
  logDuration,
  quoteText,
  sleep,
  TIMEOUTS,
} from "../../../src/util/index.ts";
import { getLoadState } from "../load-state.ts";
import { readFrameTree, retryIfDocumentReplaced } from "../observe.ts";
import type { Tab } from "../tab.ts";
import { waitForStability } from "./stability-wait.ts";
import { WAIT_PROFILES } from "./wait-policy.ts";

const readMetadata = (tab: Tab, call: CallContext) =>
  retryIfDocumentReplaced(() => readFrameTree(tab, (frame) => frame.invoke(call, "observePage", METADATA_ONLY), call));

async function isPageLoading(tab: Tab, call: CallContext): Promise<boolean> {
  const { isLoading, hasPendingRequests } = getLoadState(tab, await readMetadata(tab, call));
  return isLoading ?? hasPendingRequests ?? false;
}

function waitForPageEvent(tab: Tab, call: CallContext): Promise<unknown> {
  tab.renderKeepalive.keepRendering();
  const changes = tab.listResponsiveFrames().map((frame) => frame.invokeIgnoringErrors("waitForChange"));
  return finishesWithin(Promise.race([...changes, tab.waitForEvent()]), TIMEOUTS.recheckMs, call);
}

async function isTextVisible(tab: Tab, text: string, call: CallContext): Promise<boolean> {
  // The empty observation discovers new frames and closed shadow roots.
  await readMetadata(tab, call);
  const results = await Promise.all(tab.listResponsiveFrames().map((frame) => frame.invoke(call, "hasText", text)));
  return results.includes(true);
}

/** Without `timeoutMs`, the wait is longer while the page is loading. */
async function waitForText(tab: Tab, text: string, timeoutMs: number | undefined, call: CallContext): Promise<void> {
  const startedAt = performance.now();
  while (!(await retryIfDocumentReplaced(() => isTextVisible(tab, text, call)))) {
    const elapsedMs = performance.now() - startedAt;
    if (elapsedMs >= (timeoutMs ?? TIMEOUTS.requestMs)) {
      const isLoading = await isPageLoading(tab, call);
      const limitMs = timeoutMs ?? (isLoading ? TIMEOUTS.loadMs : TIMEOUTS.requestMs);
      // The page may have finished loading since the last check.
      if (!isLoading && (await retryIfDocumentReplaced(() => isTextVisible(tab, text, call)))) return;
      if (elapsedMs >= limitMs) {
        throw new Failure("not_found", `The text ${quoteText(text)} did not appear within ${limitMs / 1000} s.`, {
          hint: isLoading ? "The page is still loading. Wait again." : "Read the page for its current content.",
        });
      }
    }
    await waitForPageEvent(tab, call);
  }
}

/** Waits for a loading page to finish, or for the next change of any other page. */
async function waitForContent(tab: Tab, call: CallContext): Promise<unknown> {
  if (!(await isPageLoading(tab, call)))
    return waitForStability(tab, { timerWaitMs: TIMEOUTS.graceMs, firstChangeWaitMs: TIMEOUTS.graceMs }, call);
  const deadline = performance.now() + TIMEOUTS.loadMs;
  do await waitForPageEvent(tab, call);
  while (performance.now() < deadline && (await isPageLoading(tab, call)));
  return performance.now() < deadline && waitForStability(tab, WAIT_PROFILES.touch, call);
}

/** Executes a `wait` step: waits for `text`, else for `seconds`, else for content. */
export function executeWaitAction(
  tab: Tab,
  { text, seconds }: Extract<Action, { action: "wait" }>,
  call: CallContext,
): Promise<unknown> {
  const durationMs = seconds === undefined ? undefined : seconds * 1000;
  if (text) return logDuration("wait", { for: "text" }, waitForText(tab, text, durationMs, call), call);
  if (durationMs === undefined) return logDuration("wait", { for: "content" }, waitForContent(tab, call), call);
  tab.renderKeepalive.keepRendering(durationMs);
  return logDuration("wait", { for: "fixed duration" }, sleep(durationMs, call), call);
}
