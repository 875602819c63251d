import type { Control, Refusal, ResolvedAction } from "../../src/core/index.ts";
import { describeAction } from "../../src/runtime/index.ts";
import { type CallContext, isRecord, quoteText } from "../../src/util/index.ts";
import type { Shield } from "../shield/index.ts";
import type { PlaywrightConnection } from "./connection.ts";
import { FOCUSED_TARGET, TOOL_POLICY } from "./policy.ts";
import { getOpenDialog, type ToolArguments, type UpstreamTab } from "./upstream-adapter.ts";

/** Dialogs and file choosers are not page controls, so guards receive an equivalent button click. */
const createButtonClick = (name: string, field?: Control["traits"]["field"]): ResolvedAction => ({
  action: { action: "click", target: FOCUSED_TARGET },
  control: { ref: "", role: "button", name, traits: { hints: "", ancestorLabels: "", field } },
});

const isTyping = ({ action, control }: ResolvedAction) =>
  action.action === "type" || (action.action === "press" && control?.traits.field && !/enter/i.test(action.key));

export interface ToolCallDependencies {
  connection: PlaywrightConnection;
  shield: Shield;
  isProfile: boolean;
  /** The timeout of risk classification. It must expire before Playwright's action timeout. */
  riskTimeoutMs: number;
}

/** Checks one call's inputs: by Jev's risk classification, and by the guards on a profile or when Jev fails. */
export class InputGuard {
  readonly insights: string[] = [];
  readonly isRiskChecked: boolean;
  /** True once this call has used its single Jev request. */
  hasRequestedJev = false;
  private riskCheck: Promise<Refusal | undefined> | undefined;

  /** `title` is the title of the current page. */
  constructor(
    private readonly dependencies: ToolCallDependencies,
    private readonly tool: string,
    private readonly input: ToolArguments,
    private readonly title: string,
    private readonly call: CallContext,
  ) {
    const { shield, connection } = dependencies;
    const maySendPage = shield.classifier.allowsAuthenticated || !connection.driver.authenticated;
    this.isRiskChecked = shield.isRiskCheckEnabled && maySendPage && TOOL_POLICY.gateTools.includes(tool);
  }

  /** Checks actions that the tool performs by script, which produce no input event in the CDP proxy. */
  async checkScriptedActions(
    currentTab: UpstreamTab,
    isActionAllowed: (resolvedAction: ResolvedAction) => Promise<boolean>,
  ) {
    const { input } = this;
    const dialog = getOpenDialog(currentTab);
    if (this.tool === "browser_handle_dialog")
      return (
        !dialog ||
        dialog.type() === "alert" ||
        !input.accept ||
        isActionAllowed(createButtonClick(`OK to ${quoteText(dialog.message())}`))
      );
    if (this.tool === "browser_file_upload")
      return !input.paths || isActionAllowed(createButtonClick(`Upload ${input.paths}`, "file"));
    const fields = Array.isArray(input.fields) ? input.fields.filter(isRecord) : [];
    const selectInputs =
      this.tool === "browser_select_option" ? [input] : fields.filter(({ type }) => type === "combobox");
    for (const { target, values, value } of currentTab.modalStates().length > 0 ? [] : selectInputs) {
      await (await currentTab.targetLocator({ target })).locator.focus({ timeout: this.dependencies.riskTimeoutMs });
      if (
        !(await isActionAllowed({
          action: { action: "select", target: FOCUSED_TARGET, option: String(values ?? value) },
        }))
      )
        return false;
    }
    return true;
  }

  async checkAction(resolvedAction: ResolvedAction): Promise<Refusal | undefined> {
    const { connection, isProfile } = this.dependencies;
    const isSecretField = resolvedAction.control?.traits.field === "secret";
    if (isSecretField)
      connection.passwords.addPassword(
        resolvedAction.action.action === "type" ? resolvedAction.action.text : String(this.input.text ?? ""),
      );
    const checkByRule = () =>
      this.tool === "browser_handle_dialog"
        ? { kind: "submit", reason: "Read-only: accepting a dialog was refused, because it may confirm a write." }
        : connection.session.checkAction(resolvedAction, this.call);
    const refusal = isProfile ? await checkByRule() : undefined;
    if (refusal || !this.isRiskChecked) return refusal;
    this.riskCheck ??= this.checkRisk(resolvedAction);
    const riskRefusal = await this.riskCheck;
    const hasJevFailed = !isProfile && !connection.driver.writable;
    return riskRefusal ?? (hasJevFailed && !isTyping(resolvedAction) ? checkByRule() : undefined);
  }

  /** Sends the target control to Jev, but never the typed text. */
  private async checkRisk({ action, control }: ResolvedAction): Promise<Refusal | undefined> {
    const { connection, shield, riskTimeoutMs } = this.dependencies;
    const { input } = this;
    // With `slowly`, a line break is sent as the Enter key.
    const submit = input.submit === true || (input.slowly === true && /[\r\n]/.test(String(input.text)));
    const resolvedAction: ResolvedAction = {
      control,
      action: isTyping({ action, control }) ? { action: "type", target: FOCUSED_TARGET, text: "…", submit } : action,
    };
    const omitTypedText = (key: string, value: unknown) =>
      /^(?:target|text|value|promptText|key)$/.test(key) ? undefined : value;
    const initialRequestCount = shield.classifier.usage.calls + shield.classifier.failureCount;
    const page = { url: connection.session.url ?? "", title: this.title };
    const risk = await shield.classifyRisk(
      resolvedAction,
      `${this.tool} ${JSON.stringify(input, omitTypedText)}`,
      page,
      riskTimeoutMs,
      this.call,
    );
    this.hasRequestedJev = shield.classifier.usage.calls + shield.classifier.failureCount > initialRequestCount;
    if (!risk) {
      connection.driver.writable = false;
      this.insights.push(`risk: checked by the read-only rules. ${shield.classifier.lastFailure}`);
      return undefined;
    }
    if (risk.level !== "safe")
      this.insights.push(`risk: ${risk.level} (p=${risk.destructiveProbability.toFixed(2)} of being destructive)`);
    if (!risk.isBlocked) return undefined;
    return {
      kind: "destructive",
      reason: `The action to ${describeAction(resolvedAction)} was blocked as destructive.`,
      hint: "A person must perform this action. Only the operator can change --jev-mode or --jev-destructive-threshold.",
    };
  }
}
