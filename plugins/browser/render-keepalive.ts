import { TIMEOUTS } from "../../src/util/index.ts";
import type { Channel } from "./cdp/connection.ts";

/** A screencast that never emits a frame. */
const EMPTY_SCREENCAST = { format: "jpeg", quality: 0, maxWidth: 2, maxHeight: 2, everyNthFrame: 1_000_000 } as const;

/**
 * A background tab renders only a few frames per second, even with focus emulation, and after each input its scripts
 * are deferred until the next frame. A screencast restores the full frame rate without activating the tab.
 */
export class RenderKeepalive {
  private stopTimer: ReturnType<typeof setTimeout> | undefined;
  private flushTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly channel: Channel,
    private isEnabled: boolean,
  ) {}

  /** Rendering costs CPU time, so this is only for waits on the page. */
  keepRendering(durationMs = TIMEOUTS.graceMs): void {
    this.cancelFlush();
    if (!this.isEnabled) return;
    if (!this.stopTimer) void this.channel.sendIgnoringErrors("Page.startScreencast", EMPTY_SCREENCAST);
    clearTimeout(this.stopTimer);
    this.stopTimer = setTimeout(() => this.stopRendering(), durationMs).unref();
  }

  /** Pending frames delay those of the next input, so they are rendered once the tab is idle. */
  scheduleFlush(): void {
    this.cancelFlush();
    this.flushTimer = setTimeout(() => this.keepRendering(TIMEOUTS.pollMs), TIMEOUTS.frameMs).unref();
  }

  cancelFlush(): void {
    clearTimeout(this.flushTimer);
  }

  stopRendering(): void {
    if (this.stopTimer) void this.channel.sendIgnoringErrors("Page.stopScreencast");
    clearTimeout(this.stopTimer);
    this.stopTimer = undefined;
  }

  /** For callers that start a real screencast: a tab supports only one, and it has the same effect. */
  disable(): void {
    this.isEnabled = false;
    this.stopRendering();
  }
}
