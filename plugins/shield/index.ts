import { definePlugin } from "../../src/runtime/index.ts";
import { blockers } from "../blockers/index.ts";
import { jev } from "../jev/index.ts";
import { Classifier } from "./classifier.ts";
import { Shield, ShieldSettings } from "./shield.ts";

export { InjectionScan } from "./injection-scan.ts";
export type { Shield };

const createThresholdFlag = (key: string, help: string) => ({ sets: `shield.${key}` as const, value: "P", help });

export const shield = definePlugin({
  name: "shield",
  config: ShieldSettings,
  variables: Object.fromEntries(
    Object.keys(ShieldSettings.entries).map((key) => [key, [`JEV_MCP_${key.toUpperCase()}`]]),
  ),
  flags: {
    "jev-budget-usd": { sets: "shield.budget_usd", value: "USD", help: "Spending after which annotation stops (1)" },
    "jev-model": { sets: "jev.model", value: "NAME", help: "The Jev model (jev-latest)" },
    "jev-injection-threshold": createThresholdFlag("injection_threshold", "Mask passages from this probability (0.5)"),
    "jev-prune-keep-threshold": createThresholdFlag("prune_keep_threshold", "Keep regions from this relevance (0.35)"),
    "jev-destructive-threshold": createThresholdFlag(
      "destructive_threshold",
      "Block actions from this probability (0.6)",
    ),
    "jev-no-cache": { sets: "shield.no_cache", help: "Do not cache Jev's classifications" },
  },
  needs: { blockers, jev },
  hidesNeeds: true,
  setup(host, settings, { jev: { client, timeoutMs, check } }) {
    const shield = new Shield(settings, new Classifier(client, settings), timeoutMs);
    const isAnonymousSession = (sessionId: unknown) =>
      host.sessions.all.some(({ id, driver }) => id === sessionId && !driver.authenticated);
    return { shield, guard: shield.createGuard(isAnonymousSession), check };
  },
});
