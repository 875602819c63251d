import type { Finding, PluginHost } from "../../src/runtime/index.ts";
import { BACKGROUND_CALL, Failure, ignoreError } from "../../src/util/index.ts";
import { Browser } from "../browser/index.ts";
import { type Brand, findBrowser } from "./executable-lookup.ts";
import { type BrowserProcess, type LaunchSettings, launchBrowser } from "./launch.ts";

export interface BrowserSettings extends LaunchSettings {
  /** The path of the executable. */
  browser?: string;
  /** Restricts the executable lookup when `browser` is not set. */
  brand?: Brand;
  cdp_endpoint?: string;
}

/** Provides one browser to many sessions. It is launched on first use, and again after a crash. */
export class BrowserProvider {
  private connection: Promise<Browser> | undefined;
  private browserProcess: BrowserProcess | undefined;

  constructor(
    private readonly host: PluginHost,
    private readonly settings: BrowserSettings,
  ) {}

  async getBrowser(): Promise<Browser> {
    const previousConnection = this.connection;
    const browser = await previousConnection?.catch(ignoreError("reuse browser connection"));
    if (browser?.connected) return browser;
    if (!this.connection || this.connection === previousConnection) this.connection = this.connectBrowser();
    return this.connection;
  }

  /** Launches or connects to the browser, and reports its version for `doctor`. */
  async checkBrowser(): Promise<Finding[]> {
    const startedAt = performance.now();
    const browser = await this.getBrowser();
    const { product } = await browser.sendWithTimeout(browser.root.send("Browser.getVersion"));
    const source = this.browserProcess
      ? `started from ${this.browserProcess.executable}`
      : `answered at ${browser.socketUrl.host}`;
    const durationMs = Math.round(performance.now() - startedAt);
    return [{ level: "ok", subject: "Browser", detail: `${product} ${source} in ${durationMs} ms` }];
  }

  async close(): Promise<void> {
    (await this.connection?.catch(ignoreError("disconnect browser")))?.disconnect();
    await this.browserProcess?.terminate();
  }

  private async connectBrowser(): Promise<Browser> {
    const { browser: executable, brand, cdp_endpoint } = this.settings;
    await this.browserProcess?.terminate();
    this.browserProcess = cdp_endpoint
      ? undefined
      : await launchBrowser(executable ?? findBrowser(this.host.env, brand), this.settings);
    const endpoint = cdp_endpoint ?? this.browserProcess?.endpoint ?? "";
    try {
      return await Browser.connect(endpoint, this.host.controlPlanes, BACKGROUND_CALL);
    } catch (cause) {
      throw new Failure("unreachable", `No browser answered at ${new URL(endpoint).host} (${cause}).`, {
        hint: "Start the browser with --remote-debugging-port, and check --cdp-endpoint.",
        cause,
      });
    }
  }
}
