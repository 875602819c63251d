import type { Blocker, Observation, ObserveOptions } from "../../src/core/index.ts";
import { type LoadLimiter, RefusalFailure, type Session } from "../../src/runtime/index.ts";
import { type CallContext, Failure, hasFailureCode, sleep, TIMEOUTS, withDeadline } from "../../src/util/index.ts";
import type { TabPool } from "./tab-pool.ts";

/** Enough for blocker detection. */
export const PAGE_OPTIONS: ObserveOptions = { controls: 0, textChars: 3000 };
/** After this many blockers in a row, further loads from an origin would only put the account at risk. */
const MAX_CONSECUTIVE_BLOCKERS = 3;

const BLOCKER_NAMES: Record<Blocker["kind"], string> = {
  login: "login page",
  captcha: "captcha",
  rate_limit: "rate limit",
  paywall: "paywall",
  access_denied: "access denied",
};

/** Why a page was not read. */
export interface Skip {
  reason: string;
  blocker?: Blocker;
  /** The page could not be loaded, so it may hold the answer. */
  isError?: boolean;
}

const createBlockerSkip = (blocker: Blocker): Skip => ({
  reason: `blocked: ${BLOCKER_NAMES[blocker.kind]} (${blocker.evidence})`,
  blocker,
});

export const navigateTab = async (tab: Session, url: string, call: CallContext): Promise<Observation> =>
  (await tab.act({ action: "navigate", url }, PAGE_OPTIONS, call)).diff;

/** Waits for a page whose content has not arrived, or which a script has yet to render. */
export async function waitForContent(tab: Session, page: Observation, call: CallContext): Promise<Observation> {
  const isAppShell = page.total.textChars < 200 && (page.hasPendingRequests || page.hasPendingScripts);
  if (!page.isLoading && !isAppShell) return page;
  await tab.act({ action: "wait" }, PAGE_OPTIONS, call);
  return tab.observe(PAGE_OPTIONS, call);
}

/** Loads pages in a pool's tabs, within the limits of each origin. */
export class PageLoader {
  private readonly blockersByOrigin = new Map<string, Blocker[]>();

  constructor(
    private readonly session: Session,
    private readonly tabs: TabPool,
    private readonly limiter: LoadLimiter,
    private readonly call: CallContext,
  ) {}

  /** Runs `read` on the page that `open` reaches from `url`. Throws only an error that ends the whole task. */
  async loadPage<T extends object>(
    url: string,
    open: (tab: Session, call: CallContext) => Promise<Observation>,
    read: (tab: Session, page: Observation, call: CallContext) => Promise<T | Skip>,
  ): Promise<T | Skip> {
    const { origin } = new URL(url);
    const visitPage = async (tab: Session, call: CallContext) => {
      const { page, blocker } = await this.passChallenge(
        tab,
        await waitForContent(tab, await open(tab, call), call),
        call,
      );
      this.blockersByOrigin.set(origin, blocker ? [blocker, ...(this.blockersByOrigin.get(origin) ?? [])] : []);
      const { httpStatus = 200, retryAfter, loadError } = page;
      const error = loadError?.reason ?? (httpStatus >= 400 && `HTTP ${httpStatus}`);
      const skip = blocker ? createBlockerSkip(blocker) : error && { reason: `not loaded: ${error}`, isError: true };
      return { httpStatus, retryAfter, result: skip || (await read(tab, page, call)) };
    };
    const createTimeoutFailure = () => new Failure("timeout", `It took more than ${TIMEOUTS.loadMs / 1000} s.`);
    const attemptLoad = async (): Promise<{ httpStatus?: number; result: T | Skip }> => {
      const blockers = this.blockersByOrigin.get(origin) ?? [];
      if (blockers[0] && blockers.length >= MAX_CONSECUTIVE_BLOCKERS)
        return {
          result: createBlockerSkip({ ...blockers[0], evidence: `on ${blockers.length} other pages of the site` }),
        };
      return this.tabs.run(this.call, (tab) =>
        withDeadline(this.call, TIMEOUTS.loadMs, createTimeoutFailure, (call) => visitPage(tab, call)),
      );
    };
    return this.limiter.run(this.session, url, this.call, attemptLoad).then(
      ({ result }) => result,
      (error) => this.convertError(error),
    );
  }

  /** A provider's challenge often completes without input in a real browser. */
  private async passChallenge(tab: Session, firstPage: Observation, call: CallContext) {
    const deadline = performance.now() + TIMEOUTS.busyMs;
    for (let page = firstPage; ; page = await tab.observe(PAGE_OPTIONS, call)) {
      const blocker = await tab.detectBlocker(page, "", call);
      if (blocker?.kind !== "captcha" || !blocker.provider || performance.now() > deadline) return { page, blocker };
      await sleep(TIMEOUTS.recheckMs, call);
    }
  }

  private convertError(error: unknown): Skip {
    const endsTask =
      this.call.signal.aborted ||
      hasFailureCode(error, "invalid_arguments") ||
      !this.session.connected ||
      (error instanceof RefusalFailure && error.refusal.isTaskStatus);
    if (endsTask) throw error;
    const { code, message, details } = Failure.from(error);
    if (details.kind === "rate_limit") return createBlockerSkip({ kind: "rate_limit", evidence: message });
    return code === "refused" ? { reason: `refused: ${message}` } : { reason: `not loaded: ${message}`, isError: true };
  }
}
