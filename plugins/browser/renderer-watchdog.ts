import {
  addTimeoutCause,
  type CallContext,
  createStallFailure,
  finishesWithin,
  logDuration,
  quoteText,
  TIMEOUTS,
} from "../../src/util/index.ts";
import type { Browser } from "./browser.ts";
import type { Channel } from "./cdp/connection.ts";
import type { DialogHandler } from "./dialogs.ts";
import type { Frame } from "./frame.ts";
import { createSiteTimeoutFailure, type NavigationTracker } from "./navigation.ts";

/** The fraction of one core above which a renderer counts as running. */
const MIN_CPU_UTILIZATION = 0.02;
/** On a loaded machine, a running renderer can go without CPU time for one check. */
const MAX_IDLE_CHECKS = 3;
const RECOVERY_HINT = "Call again to keep waiting, or navigate to continue in a new tab.";

interface MonitoredTab {
  channel: Channel;
  navigation: NavigationTracker;
  dialogs: DialogHandler;
  /** The tab has not responded since it was attached, so it may have a dialog open that sent no event. */
  mayHaveUnreportedDialog: boolean;
}

/** Waits for a busy renderer, and names the cause if it does not respond. A crash closes the channel instead. */
export class RendererWatchdog {
  private pendingCount = 0;

  constructor(
    private readonly tab: MonitoredTab,
    private readonly browser: Browser,
  ) {}

  get hasPendingOperations(): boolean {
    return this.pendingCount > 0;
  }

  async waitForResponse<T>(operation: Promise<T>, frame: Frame, call: CallContext): Promise<T> {
    this.pendingCount++;
    try {
      if (!(await finishesWithin(operation, TIMEOUTS.rendererMs, call))) {
        frame.channel.suspendTimeoutsDuring(operation);
        await logDuration("wait", { for: "busy renderer" }, this.waitWhileBusy(operation, frame, call), call).catch(
          (error) => {
            frame.markStalledDuring(operation);
            throw addTimeoutCause(error, this.tab.navigation.isPending ? "site" : "busy");
          },
        );
      }
      return await operation;
    } finally {
      this.pendingCount--;
    }
  }

  private async waitWhileBusy(operation: Promise<unknown>, frame: Frame, call: CallContext): Promise<void> {
    const { tab, browser } = this;
    // A frame in another process, often an advertisement, must not delay the rest of the page.
    if (frame.channel !== tab.channel && !frame.isTargeted)
      throw createStallFailure("busy", "The frame does not respond: it is busy.", RECOVERY_HINT);
    const deadline = performance.now() + TIMEOUTS.stallMs - TIMEOUTS.rendererMs;
    using reports = new DisposableStack();
    for (let idleCount = 0, isReported = false; ;) {
      const cpuTimesBefore = tab.mayHaveUnreportedDialog ? await browser.getRendererCpuTimes(call) : undefined;
      if (await finishesWithin(operation, TIMEOUTS.eventMs, call)) return;
      await browser.checkResponsive(call);
      const { open: dialog } = tab.dialogs;
      const isIdle =
        cpuTimesBefore && !tab.navigation.isPending && !(await this.hasRunningRenderer(cpuTimesBefore, call));
      // The response may have arrived during the checks.
      if (await finishesWithin(operation, 0, call)) return;
      idleCount = isIdle ? idleCount + 1 : 0;
      if (dialog || idleCount >= MAX_IDLE_CHECKS) {
        const cause = dialog
          ? `it keeps opening dialogs (${quoteText(dialog.message)})`
          : "it probably has a dialog open";
        const hint = "Navigate to continue in a new tab, or ask the user to check this one.";
        throw createStallFailure("dialog", `The tab does not respond: ${cause}.`, hint);
      }
      if (performance.now() < deadline || isReported) continue;
      if (tab.navigation.isPending) throw createSiteTimeoutFailure();
      const message = `The tab does not respond: it has been busy for ${TIMEOUTS.stallMs / 1000} s. It has not crashed.`;
      if (!call.reportStall) throw createStallFailure("busy", message, RECOVERY_HINT);
      call.reportStall(`${message} The task waits until it times out.`);
      reports.defer(() => call.reportStall?.(undefined));
      isReported = true;
    }
  }

  /** CDP does not map a tab to its process, so this can only rule out that the tab is busy. */
  private async hasRunningRenderer(cpuTimesBefore: Map<number, number>, call: CallContext): Promise<boolean> {
    const cpuTimes = await this.browser.getRendererCpuTimes(call);
    const minCpuMs = TIMEOUTS.eventMs * MIN_CPU_UTILIZATION;
    return cpuTimes.entries().some(([processId, cpuMs]) => cpuMs - (cpuTimesBefore.get(processId) ?? 0) > minCpuMs);
  }
}
