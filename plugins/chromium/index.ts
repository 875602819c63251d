import type { Protocol } from "devtools-protocol";
import * as v from "valibot";
import type { Driver } from "../../src/core/index.ts";
import { definePlugin, ServiceUrl } from "../../src/runtime/index.ts";
import { raceAbort } from "../../src/util/index.ts";
import { BrowserSurface, browser as pageEngine, type SurfaceOptions } from "../browser/index.ts";
import { readonly } from "../readonly/index.ts";
import { BrowserProvider } from "./browser-provider.ts";
import { ContextPool } from "./context-pool.ts";
import { findBrowser } from "./executable-lookup.ts";

export { BrowserProvider, findBrowser };

/** Applied to a session before its first navigation. */
export interface SessionOptions {
  cookies?: Protocol.Network.CookieParam[];
  onTab?: SurfaceOptions["onTab"];
}

export const chromium = definePlugin({
  name: "chromium",
  config: v.strictObject({
    browser: v.optional(v.string()),
    cdp_endpoint: v.optional(ServiceUrl),
    headed: v.optional(v.boolean(), false),
    flags: v.optional(v.array(v.string()), []),
  }),
  variables: { browser: ["JEV_BRIDGE_BROWSER"], headed: ["JEV_BROWSER_HEADED"] },
  flags: {
    "cdp-endpoint": {
      sets: "chromium.cdp_endpoint",
      value: "URL",
      help: "Use a running browser instead of starting one",
    },
  },
  needs: { browser: pageEngine, readonly },
  setup(host, settings) {
    const provider = new BrowserProvider(host, settings);
    const contextPool = new ContextPool(() => !host.sessions.list().some(({ busy }) => busy));
    // An external browser may hold logged-in accounts.
    const isExternalBrowser = settings.cdp_endpoint !== undefined;
    if (settings.cdp_endpoint)
      host.controlPlanes.addTransient("a browser's debugging port", new URL(settings.cdp_endpoint));

    const createDriver = ({ cookies = [], onTab }: SessionOptions): Driver => ({
      name: "chromium",
      authenticated: isExternalBrowser,
      ephemeral: true,
      async open(_targetId, requestGuard, call) {
        const browser = await raceAbort(provider.getBrowser(), call);
        if (isExternalBrowser && cookies.length === 0)
          return new BrowserSurface(browser, requestGuard, { authenticated: isExternalBrowser, onTab });
        const { root } = browser;
        // A preallocated context would show as an extra window in a visible browser.
        const { browserContextId, targetId } = await contextPool.acquireContext(
          browser,
          !isExternalBrowser && !settings.headed,
        );
        if (cookies.length > 0)
          await browser.sendWithTimeout(root.send("Storage.setCookies", { cookies, browserContextId }));
        const release = () => root.sendIgnoringErrors("Target.disposeBrowserContext", { browserContextId });
        return new BrowserSurface(browser, requestGuard, {
          authenticated: false,
          browserContextId,
          firstTab: targetId,
          onTab,
          release,
        });
      },
    });
    return {
      driver: createDriver({}),
      prepared: createDriver,
      settings,
      check: () => provider.checkBrowser(),
      probeSystem: async () => settings.cdp_endpoint ?? settings.browser ?? findBrowser(host.env),
      close: () => provider.close(),
    };
  },
});
