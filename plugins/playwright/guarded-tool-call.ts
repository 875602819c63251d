import type { Observation, ObserveOptions, Refusal } from "../../src/core/index.ts";
import { METADATA_ONLY, RefusalFailure } from "../../src/runtime/index.ts";
import { type CallContext, Failure } from "../../src/util/index.ts";
import type { ExternalAction, Tab } from "../browser/index.ts";
import { InputGuard, type ToolCallDependencies } from "./input-guard.ts";
import { getProfileRefusalReason, getToolAction, PAGE_EXIT_TOOLS } from "./policy.ts";
import {
  getOpenDialog,
  getTargetId,
  type ToolArguments,
  type ToolHandler,
  type UpstreamTab,
} from "./upstream-adapter.ts";

/** Runs one upstream tool call with the guards, the risk check and the page engine's stability wait. */
export class GuardedToolCall {
  readonly notes: string[] = [];
  /** Set if a guard refused a request that the action depended on. */
  requestRefusal: Refusal | undefined;
  inputGuard: InputGuard | undefined;
  private initialObservation: Observation | undefined;

  constructor(
    private readonly dependencies: ToolCallDependencies,
    private readonly tool: string,
    private readonly call: CallContext,
  ) {}

  /** Observes the current tab through the guards. Returns undefined if it has crashed or has an open dialog. */
  async observeCurrentTab(options: ObserveOptions): Promise<Observation | undefined> {
    const { upstream, sharedSession, session } = this.dependencies.connection;
    const currentTab = upstream.tabs.currentTab();
    const tab = currentTab && !currentTab.crashed ? sharedSession.switchToTab(getTargetId(currentTab.page)) : undefined;
    // Playwright and the page engine receive the dialog event on separate sockets, in either order.
    if (!tab || tab.dialogs.open || getOpenDialog(currentTab)) return undefined;
    const observation = await session.observe(options, this.call);
    this.notes.push(...(observation.guardNotes ?? []));
    return observation;
  }

  async runTool(input: ToolArguments, runHandler: ToolHandler): Promise<void> {
    const { connection, isProfile } = this.dependencies;
    const { tool, call } = this;
    connection.driver.writable = !isProfile;
    const refusalReason = isProfile && (getProfileRefusalReason(tool, input) ?? this.checkUserTabClose(input));
    if (refusalReason)
      throw new Failure("refused", `${tool} was refused on a GemLogin profile: ${refusalReason}. Nothing was done.`);
    const toolAction = getToolAction(tool, input);
    if (toolAction?.action.action === "navigate" && toolAction.action.url !== "about:blank") {
      const refusal = await connection.session.checkAction(toolAction, call);
      if (refusal) throw new RefusalFailure(refusal, "Nothing was done.");
    }
    if (tool === "browser_close") return runHandler();
    if (tool === "browser_tabs" && !toolAction) return this.runWithSharedTabs(input, runHandler);
    const [currentTab, tab] = await this.prepareTab(input);
    // While a dialog is open, the upstream tools only report the modal state.
    if (!toolAction || (getOpenDialog(currentTab) && tool !== "browser_handle_dialog")) return runHandler();
    const inputGuard = new InputGuard(this.dependencies, tool, input, this.initialObservation?.title ?? "", call);
    this.inputGuard = inputGuard;
    const isGuarded = inputGuard.isRiskChecked || isProfile;
    // Typed input is always intercepted, so that passwords are registered for masking.
    const shouldCheckInput = isGuarded || toolAction.action.action === "type";
    const externalAction: ExternalAction = {
      ...toolAction,
      interrupted: connection.createModalSignal(),
      checkAction: shouldCheckInput ? (resolvedAction) => inputGuard.checkAction(resolvedAction) : undefined,
      run: async (isActionAllowed) => {
        if (isGuarded && !(await inputGuard.checkScriptedActions(currentTab, isActionAllowed))) return;
        // The new tab is opened in advance, so that its first request is attributed to this action.
        await runHandler(tool === "browser_tabs" ? currentTab : undefined);
      },
    };
    this.requestRefusal = await connection.sharedSession.runExternalAction(tab, externalAction, call);
  }

  private checkUserTabClose({ action, index }: ToolArguments): string | undefined {
    const { upstream, sharedSession } = this.dependencies.connection;
    const tab = typeof index === "number" ? upstream.tabs.tabs()[index] : upstream.tabs.currentTab();
    const isClosingUserTab =
      this.tool === "browser_tabs" && action === "close" && tab && !sharedSession.isOwnTab(getTargetId(tab.page));
    return isClosingUserTab ? "the user opened that tab, and it may contain unsaved data" : undefined;
  }

  /** The user's other tabs are attached only when `browser_tabs` is called. */
  private async runWithSharedTabs(input: ToolArguments, runHandler: ToolHandler): Promise<void> {
    const omittedTabCount =
      input.action === "new" ? 0 : await this.dependencies.connection.sharedSession.shareOpenTabs("all");
    if (omittedTabCount > 0)
      this.notes.push(`Tabs omitted because they are unresponsive or have an open dialog: ${omittedTabCount}.`);
    await runHandler();
  }

  private async prepareTab(input: ToolArguments): Promise<[UpstreamTab, Tab]> {
    const { connection, isProfile } = this.dependencies;
    const { tabs } = connection.upstream;
    let currentTab = await tabs.ensureTab();
    if (!PAGE_EXIT_TOOLS.includes(this.tool)) this.initialObservation = await this.observeCurrentTab(METADATA_ONLY);
    else {
      const isUserTab = isProfile && !connection.sharedSession.isOwnTab(getTargetId(currentTab.page));
      const sharedTab = connection.sharedSession.switchToTab(getTargetId(currentTab.page));
      if (this.tool === "browser_tabs" || isUserTab || !(await sharedTab?.isResponsive(this.call)))
        currentTab = await tabs.newTab(typeof input.isolatedContext === "string" ? input.isolatedContext : undefined);
    }
    const tab = connection.sharedSession.switchToTab(getTargetId(currentTab.page));
    if (!tab) throw new Failure("not_found", "The tab was closed. Nothing was done.");
    return [currentTab, tab];
  }
}
