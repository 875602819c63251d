import { ignoreError, TIMEOUTS } from "../../src/util/index.ts";
import { type Browser, warmUpRenderer } from "../browser/index.ts";

/** An empty browser context with its first tab. */
export interface BrowserContext {
  browserContextId: string;
  targetId: string;
}

async function createContext(browser: Browser): Promise<BrowserContext> {
  const { root } = browser;
  const { browserContextId } = await browser.sendWithTimeout(
    root.send("Target.createBrowserContext", { disposeOnDetach: true }),
  );
  void root.sendIgnoringErrors("Browser.setDownloadBehavior", { behavior: "deny", browserContextId });
  const { targetId } = await browser.sendWithTimeout(
    root.send("Target.createTarget", { url: "about:blank", browserContextId }),
  );
  return { browserContextId, targetId };
}

/** Provides unused contexts. Creating one takes as long as a page load, so the next is preallocated while idle. */
export class ContextPool {
  private preallocated: { browser: Browser; context: Promise<BrowserContext | undefined> } | undefined;
  private idleTimer: ReturnType<typeof setInterval> | undefined;

  constructor(private readonly isIdle: () => boolean) {}

  async acquireContext(browser: Browser, shouldPreallocate: boolean): Promise<BrowserContext> {
    const { preallocated } = this;
    this.preallocated = undefined;
    clearInterval(this.idleTimer);
    const context =
      (preallocated?.browser === browser && (await preallocated.context)) || (await createContext(browser));
    if (shouldPreallocate) this.schedulePreallocation(browser);
    return context;
  }

  private async preallocateContext(browser: Browser): Promise<BrowserContext> {
    const context = await createContext(browser);
    // If a caller has already acquired the context, the warm-up would only delay it.
    if (this.preallocated) await warmUpRenderer(browser, context.targetId);
    return context;
  }

  private schedulePreallocation(browser: Browser): void {
    clearInterval(this.idleTimer);
    this.idleTimer = setInterval(() => {
      if (!this.isIdle()) return;
      clearInterval(this.idleTimer);
      this.preallocated ??= {
        browser,
        context: this.preallocateContext(browser).catch(ignoreError("preallocate context")),
      };
    }, TIMEOUTS.frameMs).unref();
  }
}
