import type { Page } from "playwright-core";
import type { Driver } from "../../src/core/index.ts";
import type { PluginHost, Session } from "../../src/runtime/index.ts";
import {
  BACKGROUND_CALL,
  type CallContext,
  finishesWithin,
  ignoreError,
  type LogContext,
  logDuration,
  TIMEOUTS,
} from "../../src/util/index.ts";
import { type Browser, openSocket, SharedSession } from "../browser/index.ts";
import type { BrowserTarget } from "./browser-targets.ts";
import { PasswordMasker } from "./password-masker.ts";
import { getTargetId, startUpstream, type Upstream } from "./upstream-adapter.ts";

/** Resolves to false after `timeoutMs`. No tool call can cancel the wait. */
const waitForOperation = (name: string, operation: Promise<unknown>, timeoutMs: number, logContext: LogContext) =>
  logDuration("wait", { for: name }, finishesWithin(operation, timeoutMs, BACKGROUND_CALL), logContext);

/** Every upstream reply reads every tab's title, so one unresponsive tab would block all replies. */
function addTitleTimeout(page: Page, logContext: LogContext): void {
  const readTitle = page.title.bind(page);
  let lastTitle = "";
  let pendingRead: Promise<unknown> | undefined;
  page.title = async () => {
    if (pendingRead) return lastTitle;
    pendingRead = readTitle()
      .then((title) => {
        lastTitle = title;
      })
      .finally(() => {
        pendingRead = undefined;
      });
    await waitForOperation("page_title", pendingRead, TIMEOUTS.recheckMs, logContext);
    return lastTitle;
  };
}

/** Playwright and the page engine attached to the same tabs, through one guarded session. */
export interface PlaywrightConnection {
  browser: Browser;
  driver: Driver;
  session: Session;
  sharedSession: SharedSession;
  upstream: Upstream;
  passwords: PasswordMasker;
  /** Masks passwords and registered secrets; on a profile, also cookies and tokens. */
  maskSecrets(text: string): string;
  /** Returns a signal that aborts when the next dialog or file chooser opens. */
  createModalSignal(): AbortSignal;
  close(): Promise<void>;
}

interface ConnectionOptions {
  host: PluginHost;
  browserTarget: BrowserTarget;
  config: Parameters<typeof startUpstream>[0];
  maskLog(text: string): string;
}

export async function openConnection(
  connectionOptions: ConnectionOptions,
  browser: Browser,
  target: string,
  call: CallContext,
): Promise<PlaywrightConnection> {
  const { host, browserTarget, config } = connectionOptions;
  const isProfile = browserTarget.kind === "profile";
  const passwords = new PasswordMasker();
  const attachResolvers = new Map<string, () => void>();
  const sharedSessionReady = Promise.withResolvers<SharedSession>();
  const driver: Driver = {
    name: browserTarget.driverName,
    authenticated: browserTarget.kind !== "launched",
    writable: !isProfile,
    exclusive: true,
    async open(_id, requestGuard) {
      const sharedSession = new SharedSession(browser, await openSocket(browser.socketUrl), requestGuard, {
        authenticated: driver.authenticated,
        keepsTabsOpen: !isProfile,
        onPassword: (value) => passwords.addPassword(value),
        waitForHandover: (targetId) =>
          waitForOperation(
            "playwright_attach",
            new Promise<void>((resolve) => attachResolvers.set(targetId, resolve)),
            TIMEOUTS.renderMs,
            { logFields: { session_id: requestGuard.sessionId } },
          ),
      });
      sharedSessionReady.resolve(sharedSession);
      return sharedSession.surface;
    },
  };
  const [session, { chromium }] = await Promise.all([
    host.sessions.open(driver, target, call),
    import("playwright-core"),
  ]);
  const logContext = { logFields: { session_id: session.id } };
  try {
    const sharedSession = await sharedSessionReady.promise;
    // Playwright's defaults would change the download directory and media emulation of a user's browser.
    const connecting = chromium.connectOverCDP(sharedSession.proxy, { noDefaults: driver.authenticated });
    const client = await logDuration("playwright.connect", {}, connecting, logContext);
    let modalController = new AbortController();
    const configurePage = (page: Page) => {
      addTitleTimeout(page, logContext);
      // Masked before `browser_find` searches it; otherwise its matches would reveal the password.
      const takeSnapshot = page.ariaSnapshot.bind(page);
      page.ariaSnapshot = async (options) => passwords.maskText(await takeSnapshot(options));
      page.on("dialog", () => modalController.abort()).on("filechooser", () => modalController.abort());
      if (browserTarget.viewport)
        page.setViewportSize(browserTarget.viewport).catch(ignoreError("set viewport size", logContext));
      const targetId = getTargetId(page);
      attachResolvers.get(targetId)?.();
      attachResolvers.delete(targetId);
    };
    const [context] = client.contexts();
    if (!context) throw new Error("The browser has no default context.");
    context.on("page", configurePage);
    client.on("context", (isolatedContext) => isolatedContext.on("page", configurePage));
    const maskSecrets = (text: string) =>
      host.secrets.maskKnown(isProfile ? session.redact(passwords.maskText(text, true)) : passwords.maskText(text));
    const upstream = await startUpstream(
      { ...config, maskLog: (text) => connectionOptions.maskLog(maskSecrets(text)) },
      context,
    );
    await sharedSession.shareOpenTabs("current");
    return {
      ...{ browser, driver, session, sharedSession, upstream, passwords, maskSecrets },
      createModalSignal() {
        modalController = new AbortController();
        return modalController.signal;
      },
      async close() {
        await waitForOperation("playwright_dispose", upstream.dispose(), TIMEOUTS.eventMs, logContext);
        await host.sessions.close(session);
      },
    };
  } catch (error) {
    await host.sessions.close(session);
    throw error;
  }
}
