import * as v from "valibot";
import type { Tool } from "../../src/core/index.ts";
import { definePlugin, defineTool, Goal, withDescription } from "../../src/runtime/index.ts";
import { isRecord } from "../../src/util/index.ts";
import { browser } from "../browser/index.ts";
import { chromium } from "../chromium/index.ts";
import { gemlogin } from "../gemlogin/index.ts";
import { quarantine } from "../quarantine/index.ts";
import { type Shield, shield } from "../shield/index.ts";
import { selectBrowserTarget } from "./browser-targets.ts";
import { getListingsJson } from "./listings.macro.ts" with { type: "macro" };
import { TOOL_POLICY } from "./policy.ts";
import { FLAGS, PlaywrightSettings, rejectUnsupportedVariables, VARIABLES } from "./settings.ts";
import { createErrorReply, ToolDispatcher } from "./tool-dispatcher.ts";
import type { ToolListing } from "./upstream-adapter.ts";

function createUpstreamTools(dispatcher: ToolDispatcher, caps: string): Tool[] {
  // The macro's promise is resolved at build time.
  const listings: (ToolListing & { capability: string })[] = JSON.parse(String(getListingsJson()));
  return listings
    .filter(({ capability }) => capability.startsWith("core") || caps.includes(capability))
    .map(({ capability: _, ...listing }) => ({
      ...listing,
      readOnly: listing.annotations.readOnlyHint,
      run: (input, call) => dispatcher.callTool(listing.name, isRecord(input) ? input : {}, call),
    }));
}

const createGoalTool = (dispatcher: ToolDispatcher) =>
  defineTool({
    title: "Set the goal",
    name: "browser_set_goal",
    description: "Set the current goal. browser_snapshot then omits content that is irrelevant to it.",
    readOnly: true,
    input: v.strictObject({
      goal: withDescription(Goal, "The task in a sentence, using the page's terms if possible."),
    }),
    async run({ goal }) {
      dispatcher.goal = { goal, setAt: new Date().toISOString() };
      return { data: {}, text: `Goal set: ${goal}` };
    },
  });

const createStatusTool = (dispatcher: ToolDispatcher, shield: Shield) =>
  defineTool({
    title: "Jev status",
    name: "browser_jev_status",
    description: "The judgment layer's mode, key, goal, spending and tool policy.",
    readOnly: true,
    input: v.strictObject({}),
    async run() {
      const { settings, classifier } = shield;
      const { calls, costUsd, inputTokens } = classifier.usage;
      const status = {
        mode: settings.mode,
        enabled: classifier.isConfigured && settings.mode !== "off",
        key: classifier.keyStatus,
        lastFailure: classifier.lastFailure,
        goal: dispatcher.goal ?? null,
        stats: { calls, failures: classifier.failureCount, costUsd, inputTokens, cacheHits: classifier.cacheHits },
        budgetUsd: settings.budget_usd,
        budgetConsumedPercent: settings.budget_usd ? Math.round((1000 * costUsd) / settings.budget_usd) / 10 : 100,
        budgetExhausted: classifier.isBudgetExhausted,
        gateActive: shield.isRiskCheckEnabled,
        annotateActive: shield.isAnnotationEnabled,
        // The region size scales with the page, so no region is dropped before classification.
        pruneDroppedBeforeBatching: 0,
        toolPolicy: TOOL_POLICY,
      };
      return { data: {}, text: JSON.stringify(status, null, 2) };
    },
  });

export const playwright = definePlugin({
  name: "playwright",
  optIn: true,
  config: PlaywrightSettings,
  variables: VARIABLES,
  flags: FLAGS,
  needs: { browser, chromium, gemlogin, quarantine, shield },
  hidesNeeds: true,
  setup(host, settings, needs) {
    rejectUnsupportedVariables(host.env);
    const browserTarget = selectBrowserTarget(host, settings, needs.chromium.settings, needs.gemlogin);
    const dispatcher = new ToolDispatcher(host, settings, browserTarget, needs.shield.shield);
    const tools = [
      ...createUpstreamTools(dispatcher, settings.caps),
      createGoalTool(dispatcher),
      createStatusTool(dispatcher, needs.shield.shield),
    ];
    return {
      tools: tools.map(
        (tool): Tool => ({ ...tool, run: (input, call) => tool.run(input, call).catch(createErrorReply) }),
      ),
      check: browserTarget.check,
      close: () => dispatcher.close(),
    };
  },
});
