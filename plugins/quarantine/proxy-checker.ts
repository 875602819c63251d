import QuickLRU from "quick-lru";
import { BACKGROUND_CALL, type CallContext, raceAbort, sleep, TIMEOUTS } from "../../src/util/index.ts";
import type { ProxyAddress } from "../gemlogin/index.ts";
import { CONNECTION_REFUSED, probeProxy } from "./proxy-probe.ts";

const MAX_PROXIES = 2000;
const RETRY_COUNT = 5;

interface ProxyCheck {
  error: Promise<string | undefined>;
  /** Infinity while the check is running. */
  endedAt: number;
  hasFailed: boolean;
}

/** Confirms a proxy error by retrying, and shares each check between the profiles that use the proxy. */
export class ProxyChecker {
  private readonly checksByProxy = new QuickLRU<string, ProxyCheck>({ maxSize: MAX_PROXIES });
  /** When the current run of failed probes began. A refused connection is shared by every account on that port. */
  private readonly failingSinceByKey: QuickLRU<string, number>;

  constructor(private readonly outageMs = TIMEOUTS.outageMs) {
    this.failingSinceByKey = new QuickLRU({ maxSize: MAX_PROXIES, maxAge: outageMs });
  }

  /** Describes the confirmed error, if any. A check that ended before `notBefore` is not reused. */
  findError(proxy: ProxyAddress, targetUrl: URL, notBefore: number, call: CallContext): Promise<string | undefined> {
    const key = JSON.stringify([proxy, targetUrl.origin]);
    const previous = this.checksByProxy.get(key);
    // A failure expires quickly, so that a proxy that recovers stops quarantining the rest of a long task.
    const maxAgeMs = previous?.hasFailed ? TIMEOUTS.eventMs : TIMEOUTS.externalJobMs;
    if (previous && previous.endedAt >= Math.max(notBefore, performance.now() - maxAgeMs))
      return raceAbort(previous.error, call);
    const sharedCall = { ...BACKGROUND_CALL, logFields: call.logFields };
    const error = this.probeUntilConfirmed(proxy, targetUrl, key, sharedCall).then((description) => {
      Object.assign(check, { endedAt: performance.now(), hasFailed: description !== undefined });
      return description;
    });
    const check: ProxyCheck = { error, endedAt: Infinity, hasFailed: false };
    this.checksByProxy.set(key, check);
    return raceAbort(error, call);
  }

  private async probeUntilConfirmed(proxy: ProxyAddress, targetUrl: URL, accountKey: string, call: CallContext) {
    const { failingSinceByKey, outageMs } = this;
    const portKey = `${proxy.host} ${proxy.port}`;
    for (let failingSince = Infinity; ;) {
      const error = await probeProxy(proxy, targetUrl, call);
      if (error !== CONNECTION_REFUSED) failingSinceByKey.delete(portKey);
      if (!error) return void failingSinceByKey.delete(accountKey);
      const key = error === CONNECTION_REFUSED ? portKey : accountKey;
      failingSince = Math.min(failingSince, failingSinceByKey.get(key) ?? performance.now());
      failingSinceByKey.set(key, failingSince);
      if (performance.now() - failingSince >= outageMs) return error;
      await sleep(outageMs / RETRY_COUNT, call);
    }
  }
}
