import type { SecretStore } from "../../src/core/index.ts";
import { type CallContext, logDuration, sleep, TIMEOUTS } from "../../src/util/index.ts";
import { Screen } from "./screen.ts";
import type { ScreenCapture } from "./screen-capture.ts";
import { RefRegistry } from "./screen-elements.ts";

const SCREEN_CACHE_TTL_MS = 3000;

export type ScreenPredicate = (screen: Screen) => boolean;

/** Parses a phone's dumps. Dumps are slow, so one call reuses its latest dump until the next input. */
export class ScreenCache {
  private readonly refRegistry = new RefRegistry();
  private latest: { screen: Screen; signal: AbortSignal } | undefined;

  constructor(
    private readonly capture: ScreenCapture,
    private readonly secrets: SecretStore,
  ) {}

  /** Returns the latest screen if `call` captured it, whatever its age. */
  peekScreen(call: CallContext): Screen | undefined {
    return this.latest?.signal === call.signal ? this.latest.screen : undefined;
  }

  async getScreen(call: CallContext): Promise<Screen> {
    const screen = this.peekScreen(call);
    return screen?.elements.length && performance.now() - screen.capturedAt < SCREEN_CACHE_TTL_MS
      ? screen
      : this.captureScreen(call);
  }

  /** Returns the first new screen that satisfies `predicate`, or the last one captured within `timeoutMs`. */
  waitForScreen(predicate: ScreenPredicate, timeoutMs: number, call: CallContext): Promise<Screen> {
    return logDuration(
      "wait",
      { for: "phone screen", timeout_ms: timeoutMs },
      this.pollScreen(predicate, timeoutMs, call),
      call,
    );
  }

  private async pollScreen(predicate: ScreenPredicate, timeoutMs: number, call: CallContext): Promise<Screen> {
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      const screen = await this.captureScreen(call);
      if (predicate(screen) || performance.now() + TIMEOUTS.pollMs > deadline) return screen;
      await sleep(TIMEOUTS.pollMs, call);
    }
  }

  private async captureScreen(call: CallContext): Promise<Screen> {
    this.latest = undefined;
    const screen = new Screen(await this.capture.dumpHierarchy(call), this.refRegistry);
    for (const value of screen.secretValues) this.secrets.addObserved(value);
    this.latest = { screen, signal: call.signal };
    return screen;
  }
}
