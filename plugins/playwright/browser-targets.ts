import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Finding, findLegacyHomes, type PluginHost } from "../../src/runtime/index.ts";
import { type CallContext, Failure, raceAbort } from "../../src/util/index.ts";
import type { Browser } from "../browser/index.ts";
import { BrowserProvider, type chromium } from "../chromium/index.ts";
import type { GemLogin } from "../gemlogin/index.ts";
import type { PlaywrightSettings } from "./settings.ts";

const PROFILE_DIRECTORY = "playwright-profile";

/** A profile in an earlier home directory is used where it is: it is large, and a browser may have it open. */
function findProfileDirectory({ home, env }: PluginHost): string {
  const paths = [home, ...findLegacyHomes(env)].map((directory) => join(directory, PROFILE_DIRECTORY));
  return paths.find((path) => existsSync(path)) ?? join(home, PROFILE_DIRECTORY);
}

/** The browser that the upstream tools operate on. */
export interface BrowserTarget {
  kind: "launched" | "endpoint" | "profile";
  /** The driver name that guards receive in their scope. */
  driverName: string;
  viewport?: { width: number; height: number };
  /** Opens the browser if necessary and runs `operation` in it. `canRestart` allows restarting a closed profile. */
  useBrowser<T>(
    call: CallContext,
    canRestart: boolean,
    operation: (browser: Browser, target: string) => Promise<T>,
  ): Promise<T>;
  check(call: CallContext): Promise<Finding[]>;
  /** Closes the browser if the bridge launched it. */
  close(): Promise<void>;
}

type ChromiumSettings = ReturnType<typeof chromium.setup>["settings"];

function createProfileTarget({ profileManager }: GemLogin, profile: string): BrowserTarget {
  return {
    kind: "profile",
    driverName: profileManager.driver.name,
    async useBrowser(call, canRestart, operation) {
      const { id, name } = await profileManager.resolveProfile(profile, call);
      const existingSession = canRestart ? undefined : profileManager.sessions.find(({ target }) => target === id);
      const session = existingSession ?? (await profileManager.startProfile({ id, name }, call));
      const browser = profileManager.getBrowser(id);
      if (!browser) {
        throw new Failure("disconnected", `The browser of profile ${id} was closed or crashed.`, {
          hint: "browser_navigate starts it again.",
        });
      }
      return session.runExclusive(call, () => operation(browser, session.target));
    },
    async check(call) {
      const { id } = await profileManager.resolveProfile(profile, call);
      return [{ level: "ok", subject: "Playwright tools", detail: `GemLogin profile ${id} exists` }];
    },
    close: async () => {},
  };
}

function createChromiumTarget(
  host: PluginHost,
  settings: PlaywrightSettings,
  chromiumSettings: ChromiumSettings,
): BrowserTarget {
  const { cdp_endpoint } = chromiumSettings;
  const hasDisplay = process.platform !== "linux" || Boolean(host.env.DISPLAY || host.env.WAYLAND_DISPLAY);
  const headless = settings.headless ?? !hasDisplay;
  const flags = {
    "--disable-blink-features": "AutomationControlled",
    "--user-agent": settings.user_agent,
    "--proxy-server": settings.proxy_server,
    "--proxy-bypass-list": settings.proxy_bypass,
    "--ignore-certificate-errors": settings.ignore_https_errors,
    "--no-sandbox": settings.no_sandbox,
  };
  const launchSettings = {
    cdp_endpoint,
    browser: settings.executable_path ?? chromiumSettings.browser,
    brand: settings.browser,
    headed: !headless,
    user_data_dir: settings.isolated ? undefined : resolve(settings.user_data_dir ?? findProfileDirectory(host)),
    flags: [
      ...Object.entries(flags).flatMap(([flag, value]) => (value ? (value === true ? flag : `${flag}=${value}`) : [])),
      ...chromiumSettings.flags,
    ],
  };
  const browserProvider = new BrowserProvider(host, launchSettings);
  return {
    kind: cdp_endpoint ? "endpoint" : "launched",
    driverName: "playwright",
    viewport: settings.viewport_size ?? (headless && !cdp_endpoint ? { width: 1280, height: 720 } : undefined),
    useBrowser: async (call, _canRestart, operation) =>
      operation(await raceAbort(browserProvider.getBrowser(), call), "playwright"),
    async check() {
      const probeProvider = new BrowserProvider(host, { ...launchSettings, headed: false, user_data_dir: undefined });
      return probeProvider.checkBrowser().finally(() => probeProvider.close());
    },
    close: () => browserProvider.close(),
  };
}

export function selectBrowserTarget(
  host: PluginHost,
  settings: PlaywrightSettings,
  chromiumSettings: ChromiumSettings,
  gemlogin: GemLogin,
): BrowserTarget {
  if (!settings.profile) return createChromiumTarget(host, settings, chromiumSettings);
  if (!chromiumSettings.cdp_endpoint) return createProfileTarget(gemlogin, settings.profile);
  throw new Failure("invalid_settings", `--profile=${settings.profile} and --cdp-endpoint are mutually exclusive.`, {
    hint: "Remove one of them.",
  });
}
