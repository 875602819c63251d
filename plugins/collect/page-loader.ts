import type { Action, Observation } from "../../src/core/index.ts";
import type { PluginHost, Session } from "../../src/runtime/index.ts";
import {
  type CallContext,
  hasFailureCode,
  ignoreError,
  sleep,
  TIMEOUTS,
  throwIfAborted,
} from "../../src/util/index.ts";
import { actUnderOverlay, BLOCKER_OPTIONS } from "./page-checks.ts";

export interface LoadedPage {
  session: Session;
  page: Observation;
}

/** Loads pages in background sessions, which it reuses. The host's limiter bounds the loads of each origin. */
export class PageLoader {
  private readonly idleSessions: Session[] = [];
  private readonly openedSessions = new Set<Session>();
  private readonly loadsByUrl = new Map<string, Promise<LoadedPage>>();
  private readonly controller = new AbortController();
  private readonly call: CallContext;

  constructor(
    private readonly host: PluginHost,
    private readonly parent: Session,
    /** Nobody else uses the parent's tab, so it can load pages too. Opening a tab costs more than loading a page. */
    private readonly canReuseParent: boolean,
    call: CallContext,
  ) {
    this.call = { ...call, signal: AbortSignal.any([call.signal, this.controller.signal]) };
  }

  /** Performs `action`, which requests `url`. After a 429 response it waits and loads the URL again. */
  loadInSession(session: Session, url: string, action: Action = { action: "navigate", url }): Promise<Observation> {
    let nextAction = action;
    return this.host.loadLimiter.run(session, url, this.call, async () => {
      throwIfAborted(this.call);
      const { diff } = await actUnderOverlay(session, nextAction, BLOCKER_OPTIONS, this.call);
      nextAction = { action: "navigate", url: diff.url.startsWith("http") ? diff.url : url };
      return diff;
    });
  }

  /** The caller releases the session. */
  loadInBackground(url: string): Promise<LoadedPage> {
    const load = this.loadsByUrl.get(url) ?? this.startLoad(url);
    this.loadsByUrl.delete(url);
    return load;
  }

  /** Starts the loads that have not started, and discards those of other URLs. */
  prefetchPages(urls: string[]): void {
    for (const [url, load] of this.loadsByUrl) {
      if (urls.includes(url)) continue;
      this.loadsByUrl.delete(url);
      load.then(({ session }) => this.releaseSession(session), ignoreError("discard a prefetched page", this.call));
    }
    for (const url of urls) this.loadsByUrl.getOrInsertComputed(url, () => this.startLoad(url));
  }

  releaseSession(session: Session): void {
    if (this.openedSessions.has(session) || (session === this.parent && this.canReuseParent))
      this.idleSessions.push(session);
  }

  async close(): Promise<void> {
    this.controller.abort();
    await Promise.allSettled(this.loadsByUrl.values());
    await Promise.all(
      [...this.openedSessions].map((session) =>
        session.close().catch(ignoreError("close a background session", this.call)),
      ),
    );
  }

  private startLoad(url: string): Promise<LoadedPage> {
    const load = this.loadPage(url);
    load.catch(ignoreError("load a page in the background", this.call));
    return load;
  }

  private async loadPage(url: string): Promise<LoadedPage> {
    throwIfAborted(this.call);
    const session = this.idleSessions.pop() ?? this.parent.openBackground() ?? this.parent;
    if (session !== this.parent) this.openedSessions.add(session);
    try {
      const page = await this.loadInSession(session, url).catch((error) => {
        if (!hasFailureCode(error, "navigation_failed")) throw error;
      });
      if (page && ((page.httpStatus ?? 200) < 500 || page.retryAfter)) return { session, page };
      // One failure among hundreds of pages is usually transient.
      await sleep(TIMEOUTS.eventMs, this.call);
      return { session, page: await this.loadInSession(session, url) };
    } catch (error) {
      this.releaseSession(session);
      throw error;
    }
  }
}
