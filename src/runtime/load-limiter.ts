import QuickLRU from "quick-lru";
import type { Observation, ObserveOptions } from "../core/index.ts";
import { type CallContext, Failure, log, Queue, sleep, TIMEOUTS } from "../util/index.ts";
import type { Session } from "./session.ts";

export const MAX_LOADS_PER_ORIGIN = 3;
const MAX_RETRIES = 2;
const MAX_TRACKED_ORIGINS = 2000;
/** A site may ask for days. Beyond this, one request finds out whether it still does. */
const MAX_RETRY_AFTER_MS = 3_600_000;

type LoadResult = Pick<Observation, "httpStatus" | "retryAfter">;
type LoadTarget = Pick<Session, "target"> & { driver: { name: string } };

interface OriginState {
  loads: Queue;
  /** The loads that were delayed resume one at a time. */
  delayedLoads: Queue;
  /** A `Date.now()` value. */
  retryAt: number;
}

/** `Retry-After` holds seconds or an HTTP date (RFC 9110, section 10.2.3). */
export function parseRetryAfterMs(value: string | undefined, now = Date.now()): number | undefined {
  const text = value?.trim() ?? "";
  if (/^\d+$/.test(text)) return Number(text) * 1000;
  const delayMs = /^[a-z]{3}/i.test(text) ? Date.parse(text.endsWith("GMT") ? text : `${text} GMT`) - now : Number.NaN;
  return Number.isNaN(delayMs) ? undefined : Math.max(0, delayMs);
}

const isRateLimited = ({ httpStatus, retryAfter }: LoadResult) =>
  httpStatus === 429 || (httpStatus === 503 && retryAfter !== undefined);

/** Limits the concurrent page loads of each target to each origin, and delays them after a 429 response. */
export class LoadLimiter {
  private readonly statesByKey = new QuickLRU<string, OriginState>({ maxSize: MAX_TRACKED_ORIGINS });

  /** Navigates `session` to `url`, as `run` does. */
  navigate(session: Session, url: string, options: ObserveOptions, call: CallContext): Promise<Observation> {
    return this.run(
      session,
      url,
      call,
      async () => (await session.act({ action: "navigate", url }, options, call)).diff,
    );
  }

  /**
   * Runs `load`, which must be safe to repeat, and retries it after a 429 response. Returns that response if the
   * retries or the delay exceed their limits. While such a delay lasts, throws `busy` with `kind: "rate_limit"`.
   */
  async run<T extends LoadResult>(target: LoadTarget, url: string, call: CallContext, load: () => Promise<T>) {
    const origin = URL.parse(url)?.origin ?? url;
    const key = `${target.driver.name} ${target.target} ${origin}`;
    const state = this.statesByKey.get(key) ?? {
      loads: new Queue(MAX_LOADS_PER_ORIGIN),
      delayedLoads: new Queue(),
      retryAt: 0,
    };
    this.statesByKey.set(key, state);
    const attemptLoad = async (retryCount: number) => {
      await waitForRetryTime(state, origin, call);
      const result = await load();
      if (!isRateLimited(result)) return result;
      const delayMs = parseRetryAfterMs(result.retryAfter) ?? TIMEOUTS.effectMs * 2 ** retryCount;
      state.retryAt = Math.max(state.retryAt, Date.now() + Math.min(delayMs, MAX_RETRY_AFTER_MS));
      return result;
    };
    return state.loads.run(call, async () => {
      for (let retryCount = 0; ; retryCount++) {
        const isDelayed = retryCount > 0 || state.retryAt > Date.now();
        const result = await (isDelayed ? state.delayedLoads.run(call, () => attemptLoad(retryCount)) : attemptLoad(0));
        const canRetry = retryCount < MAX_RETRIES && state.retryAt - Date.now() <= TIMEOUTS.loadMs;
        if (!isRateLimited(result) || !canRetry) return result;
      }
    });
  }
}

async function waitForRetryTime(state: OriginState, origin: string, call: CallContext): Promise<void> {
  for (let delayMs = state.retryAt - Date.now(); delayMs > 0; delayMs = state.retryAt - Date.now()) {
    const seconds = Math.ceil(delayMs / 1000);
    if (delayMs > TIMEOUTS.loadMs) {
      throw new Failure(
        "busy",
        `${origin} is rate limited for another ${seconds} s (Retry-After). Nothing was loaded.`,
        {
          hint: "Try again after that time.",
          details: { kind: "rate_limit", retry_after_seconds: seconds },
        },
      );
    }
    log.debug("wait.rate_limit", { origin, delay_ms: delayMs }, call);
    call.progress(`Waiting ${seconds} s: ${origin} is rate limited.`);
    await sleep(delayMs, call);
  }
}
