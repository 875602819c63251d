import type { ControlPlanes } from "../../src/runtime/index.ts";
import {
  type CallContext,
  Failure,
  finishesWithin,
  logDuration,
  logIgnoredError,
  Queue,
  sleep,
  TIMEOUTS,
} from "../../src/util/index.ts";
import { Browser } from "../browser/index.ts";
import { ApiRejection, type GemLoginApi } from "./api.ts";

const MAX_START_ATTEMPTS = 3;
/** Profile managers with a rate limit allow about one request per second. */
const RATE_LIMIT_INTERVAL_MS = 1100;
/** How long a detected rate limit is assumed to apply. */
const RATE_LIMIT_EXPIRY_MS = 5000;
/** No browser launches faster, so a faster response means that the profile was already open. */
const MIN_LAUNCH_DURATION_MS = 80;

interface StartedBrowser {
  browser: Browser;
  /** Whether the bridge's request launched the browser. False when that cannot be determined. */
  isLaunched: Promise<boolean>;
}

/** Limits the concurrency and rate of profile starts, because simultaneous starts can corrupt profiles. */
export class ProfileStarter {
  private readonly queue: Queue;
  private lastStartAt = -Infinity;
  private rateLimitedUntil = 0;

  constructor(
    private readonly api: GemLoginApi,
    private readonly controlPlanes: ControlPlanes,
    private readonly settings: { max_starting: number; start_gap_ms: number },
  ) {
    this.queue = new Queue(settings.max_starting);
  }

  async startProfile(id: string, call: CallContext): Promise<StartedBrowser> {
    const { connection } = await this.queue.run(call, async () => {
      const connection = this.startAndConnect(id, call);
      // A start that hangs releases its queue slot, and continues outside the queue.
      await finishesWithin(connection, TIMEOUTS.requestMs, call);
      return { connection };
    });
    return connection;
  }

  /** Reserves the next start time, and waits until then. */
  async waitForStartSlot(call: CallContext): Promise<void> {
    const now = performance.now();
    const intervalMs = Math.max(this.settings.start_gap_ms, this.isRateLimited ? RATE_LIMIT_INTERVAL_MS : 0);
    this.lastStartAt = Math.max(now, this.lastStartAt + intervalMs);
    if (this.lastStartAt > now)
      await logDuration("wait", { for: "start slot" }, sleep(this.lastStartAt - now, call), call);
  }

  private get isRateLimited(): boolean {
    return performance.now() < this.rateLimitedUntil;
  }

  private async startAndConnect(id: string, call: CallContext): Promise<StartedBrowser> {
    const { endpoint, requestedAt } = await this.requestStart(id, call);
    const connecting = this.connectWithRetry(id, endpoint, call);
    const browser = await logDuration("wait", { for: "CDP endpoint", profile_id: id }, connecting, call);
    const wasAlreadyOpen = performance.now() - requestedAt < MIN_LAUNCH_DURATION_MS;
    const isLaunched = wasAlreadyOpen ? Promise.resolve(false) : browser.hasStartedSince(requestedAt);
    // The first navigation resets a blank tab's age, so the age is read before it.
    if ((await browser.listTabs()).every(({ url }) => !url.startsWith("http")))
      await finishesWithin(isLaunched, TIMEOUTS.rendererMs, call);
    return { browser, isLaunched };
  }

  /** A rate limit has no distinct error message; only a successful retry identifies it. Starts are idempotent. */
  private async requestStart(id: string, call: CallContext) {
    for (let attempt = 1; ; attempt++) {
      await this.waitForStartSlot(call);
      const requestedAt = performance.now();
      const wasRateLimited = this.isRateLimited;
      try {
        const endpoint = await this.api.startProfile(id, call);
        if (attempt > 1 || wasRateLimited) this.rateLimitedUntil = performance.now() + RATE_LIMIT_EXPIRY_MS;
        return { endpoint, requestedAt };
      } catch (error) {
        const maxAttempts = this.isRateLimited ? 2 * MAX_START_ATTEMPTS : MAX_START_ATTEMPTS;
        if (!(error instanceof ApiRejection) || attempt >= maxAttempts) throw error;
        logIgnoredError("start profile", error, call);
        await sleep(RATE_LIMIT_INTERVAL_MS, call);
      }
    }
  }

  /** GemLogin can respond before the debugging port is open. */
  private async connectWithRetry(id: string, endpoint: string, call: CallContext): Promise<Browser> {
    const deadline = performance.now() + TIMEOUTS.loadMs;
    for (;;) {
      try {
        return await Browser.connect(endpoint, this.controlPlanes, call);
      } catch (cause) {
        if (performance.now() >= deadline) {
          throw new Failure(
            "unreachable",
            `GemLogin started profile ${id}, but its browser did not answer at ${endpoint}.`,
            {
              hint: "Close the profile in GemLogin Desktop, then start it again.",
              cause,
            },
          );
        }
        logIgnoredError("connect to profile", cause, call);
        await sleep(TIMEOUTS.pollMs, call);
      }
    }
  }
}
