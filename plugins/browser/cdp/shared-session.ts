import type { Action, Refusal, RequestGuard, ResolvedAction } from "../../../src/core/index.ts";
import { RefusalFailure } from "../../../src/runtime/index.ts";
import { BACKGROUND_CALL, type CallContext, finishesWithin, ignoreError, TIMEOUTS } from "../../../src/util/index.ts";
import { endAction, resolvePopup, sendInputAndWait, takeBlockingRefusal } from "../actions/act.ts";
import { runGuarded } from "../actions/guarded-action.ts";
import { WAIT_PROFILES } from "../actions/wait-policy.ts";
import { type Browser, isBlankUrl } from "../browser.ts";
import { BrowserSurface } from "../surface.ts";
import { Tab } from "../tab.ts";
import { CdpProxy } from "./proxy.ts";

export interface SharedSessionOptions {
  authenticated: boolean;
  /** Tabs that the external client opened stay open after the session closes. */
  keepsTabsOpen: boolean;
  onPassword(value: string): void;
  /** Resolves with whether the external client has attached to the tab. */
  waitForHandover(targetId: string): Promise<boolean>;
  release?(): Promise<void>;
}

/** One action of the external client. */
export interface ExternalAction {
  /** A placeholder, until the client's input identifies the actual action. */
  action: Action;
  waitProfile: keyof typeof WAIT_PROFILES;
  /** Checks each input against the control that it targets. */
  checkAction?(resolvedAction: ResolvedAction): Promise<Refusal | undefined>;
  /** Ends the wait for the action's effects, for example when a dialog opens. */
  interrupted: AbortSignal;
  /** `checkScriptedAction` checks an action that the client performs by script, without input events. */
  run(checkScriptedAction: (resolvedAction: ResolvedAction) => Promise<boolean>): Promise<void>;
}

/** Shares a surface's tabs with an external CDP client. The request guard and the stability wait still apply. */
export class SharedSession {
  readonly surface: BrowserSurface;
  readonly proxy: CdpProxy;
  private readonly tabs = new Map<string, Tab>();
  private readonly pendingHandovers = new Map<string, Promise<unknown>>();
  /** Target ids with an unanswered liveness check. */
  private readonly pendingLivenessChecks = new Set<string>();

  constructor(
    private readonly browser: Browser,
    socket: WebSocket,
    requestGuard: RequestGuard,
    private readonly options: SharedSessionOptions,
  ) {
    const { authenticated, onPassword } = options;
    const onPopup = (tab: Tab) => void this.shareTab(tab, true).catch(ignoreError("share popup", tab.logContext));
    const release = async () => {
      this.proxy.close();
      await options.release?.();
    };
    const externalClient = { onPassword, onPopup };
    this.surface = new BrowserSurface(browser, requestGuard, { authenticated, externalClient, release });
    this.proxy = new CdpProxy(socket, async (targetId) =>
      this.shareTab(await Tab.attach(this.surface.context, targetId, true), true),
    );
  }

  /** Shares the user's most recently used tab, or all tabs. Returns the number of unresponsive ones. */
  async shareOpenTabs(scope: "current" | "all"): Promise<number> {
    const { browser } = this;
    const openTabs = scope === "all" ? await browser.listTabs() : [(await browser.getCurrentTab()) ?? []].flat();
    const candidates = openTabs.filter(
      ({ targetId, url }) =>
        !this.tabs.has(targetId) &&
        (url.startsWith("http") || isBlankUrl(url)) &&
        browser.lockTab(targetId, isBlankUrl(url)),
    );
    const liveness = await Promise.all(candidates.map(({ targetId }) => this.isResponsive(targetId)));
    const responsiveTabs = candidates.filter((_, index) => liveness[index]);
    for (const { targetId, url } of responsiveTabs)
      await this.shareTab(await Tab.attach(this.surface.context, targetId, isBlankUrl(url)), false);
    await Promise.all(this.pendingHandovers.values());
    return candidates.length - responsiveTabs.length;
  }

  /** Makes a shared tab the surface's active tab. */
  switchToTab(targetId: string): Tab | undefined {
    const tab = this.tabs.get(targetId);
    if (tab) this.surface.tabs.activate(tab, false);
    return tab;
  }

  isOwnTab(targetId: string): boolean {
    return this.tabs.get(targetId)?.isOwned ?? false;
  }

  /** Runs `externalAction` and waits for its effects. Returns the refusal of a request that it depended on. */
  async runExternalAction(tab: Tab, externalAction: ExternalAction, call: CallContext): Promise<Refusal | undefined> {
    const run = async () => ({ requestRefusal: await this.sendExternalInput(tab, externalAction, call) });
    return (await runGuarded(tab, run, call)).refusal;
  }

  private async sendExternalInput(tab: Tab, externalAction: ExternalAction, call: CallContext) {
    const { traffic } = tab.interceptor;
    let inputCount = 0;
    let failure: unknown;
    let isFinished = false;
    const checkInput = async (input: ResolvedAction | undefined) => {
      if (failure || !input || !externalAction.checkAction) return !failure;
      try {
        const { action, control } = input;
        const target = "target" in action && action.target && !("name" in action.target) ? action.target : undefined;
        const resolvedAction = { action, control: control ?? (target && (await this.surface.locate(target, call))) };
        const refusal = await externalAction.checkAction(resolvedAction);
        if (refusal)
          throw new RefusalFailure(refusal, inputCount > 0 ? "The preceding input was sent." : "Nothing was done.");
        // The placeholder action sent no input, so no request is attributed to it.
        if (inputCount++ === 0) traffic.cancelInput();
        if (!isFinished) traffic.beginInput(resolvedAction);
      } catch (error) {
        failure = error;
        if (inputCount === 0) traffic.cancelInput();
      }
      return !failure && !isFinished;
    };
    const sendInput = async () => {
      await externalAction.run(checkInput).catch((error) => {
        failure ??= error;
      });
      if (failure) throw failure;
      return WAIT_PROFILES[externalAction.waitProfile];
    };
    const interruptibleCall = { ...call, signal: AbortSignal.any([call.signal, externalAction.interrupted]) };
    this.proxy.checkInput = externalAction.checkAction && ((action) => checkInput(action && { action }));
    try {
      await sendInputAndWait(tab, { action: externalAction.action }, sendInput, interruptibleCall);
      const { refusal = takeBlockingRefusal(tab) } = await resolvePopup(tab, interruptibleCall);
      await Promise.all(this.pendingHandovers.values());
      return refusal;
    } catch (error) {
      const refusal = takeBlockingRefusal(tab);
      if (refusal || (!failure && externalAction.interrupted.aborted)) return refusal;
      throw error;
    } finally {
      isFinished = true;
      endAction(tab);
    }
  }

  private async shareTab(tab: Tab, isOpenedByClient: boolean): Promise<void> {
    const { targetId } = tab;
    for (const [id, { channel }] of this.tabs) if (channel.closeReason) this.tabs.delete(id);
    this.tabs.set(targetId, tab);
    this.surface.tabs.addInactive(tab, isOpenedByClient && !this.options.keepsTabsOpen);
    const handover = this.options.waitForHandover(targetId).then((isClientAttached) => {
      tab.dialogs.isHandledExternally = isClientAttached;
      this.pendingHandovers.delete(targetId);
    });
    this.pendingHandovers.set(targetId, handover);
    await this.browser.sendWithTimeout(tab.interceptionEnabled);
    await this.proxy.exposeTarget(targetId);
  }

  /** False for a tab that is frozen or has a dialog open. */
  private async isResponsive(targetId: string): Promise<boolean> {
    if (this.pendingLivenessChecks.has(targetId)) return false;
    this.pendingLivenessChecks.add(targetId);
    const { root } = this.browser;
    const pingTab = async () => {
      const channel = await root.attach(targetId);
      await channel.send("Page.getFrameTree").finally(() => root.detach(channel));
    };
    const response = pingTab().finally(() => this.pendingLivenessChecks.delete(targetId));
    const onError = ignoreError("check tab liveness", this.surface.context.logContext);
    return (await finishesWithin(response, TIMEOUTS.graceMs, BACKGROUND_CALL).catch(onError)) ?? false;
  }
}
