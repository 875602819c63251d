import type { RequestGuard } from "../../src/core/index.ts";
import type { LogContext } from "../../src/util/index.ts";
import type { Browser } from "./browser.ts";
import type { Channel } from "./cdp/connection.ts";
import type { DocumentTracker } from "./documents/document-tracker.ts";
import type { EventLog } from "./event-log.ts";
import type { NavigationTracker } from "./navigation.ts";
import type { RequestInterceptor } from "./network/request-interceptor.ts";
import type { RequestTracker } from "./network/request-tracker.ts";

/** State that the tabs of one session share. */
export interface SessionContext {
  browser: Browser;
  requestGuard: RequestGuard;
  eventLog: EventLog;
  logContext: LogContext;
  /** A user's logged-in profile, where sites must not be able to detect the debugger. */
  isAuthenticated: boolean;
  /** The tabs are never in front, even in the bridge's own browser. */
  isBackground?: boolean;
  createRefPrefix(): string;
}

/** A tab, as its channels and its popup tracker see it. */
export interface TabState {
  readonly context: SessionContext;
  readonly targetId: string;
  readonly channel: Channel;
  readonly url: string;
  readonly interceptor: RequestInterceptor;
  readonly initialized: Promise<unknown>;
  readonly requestTracker: RequestTracker;
  readonly navigation: NavigationTracker;
  readonly documents: DocumentTracker;
  /** For a popup, the URL that it was opened with, before any redirect. */
  firstRequestUrl: string | undefined;
  isMainFrame(frameId: string | undefined): boolean;
}
