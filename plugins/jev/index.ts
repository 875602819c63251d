import type { Decider } from "../../src/core/index.ts";
import { definePlugin } from "../../src/runtime/index.ts";
import type { CallContext } from "../../src/util/index.ts";
import { checkJev } from "./check.ts";
import { JevClient } from "./client.ts";
import { createDecideTool } from "./decide-tool.ts";
import { createJevDecider } from "./decider.ts";
import {
  getConsentHint,
  JevSettings,
  KEY_VARIABLES,
  PROVIDER_VARIABLES,
  type Provider,
  selectProvider,
} from "./providers.ts";

export { type Answers, getChoice, type Question } from "./answers.ts";
export { KeyRejectedFailure } from "./http-errors.ts";
export type { JevClient };

/** Defers on logged-in pages, with one warning for each task, unless the provider may receive them. */
const requireConsent = (decider: Decider, provider: Provider): Decider => ({
  ...decider,
  verify: async (context, call) =>
    !context.authenticated || provider.allowsAuthenticated ? decider.verify?.(context, call) : undefined,
  async decide(context, call) {
    const { authenticated, usage, history } = context;
    if (!authenticated || provider.allowsAuthenticated) return decider.decide?.(context, call);
    const code = "provider_not_named";
    if (!usage.warnings.some((warning) => warning.code === code))
      usage.warnings.push({ code, step: history.length + 1, message: getConsentHint(provider) });
    return undefined;
  },
});

export const jev = definePlugin({
  name: "jev",
  config: JevSettings,
  variables: {
    model: ["TYPESAFE_MODEL", "JEV_BROWSER_MODEL", "JEV_DECISIONS_MODEL", "JEV_MCP_MODEL"],
    timeout_ms: ["JEV_MCP_TIMEOUT_MS"],
    max_task_usd: ["JEV_BRIDGE_MAX_TASK_USD"],
  },
  otherVariables: PROVIDER_VARIABLES,
  variableHelp: {
    TYPESAFE_API_KEY: "The key for Jev; optional",
    JEV_PROVIDER: "The provider of Jev (default: by key)",
  },
  setup(host, settings) {
    for (const key of [settings.api_key, ...KEY_VARIABLES.map((variable) => host.env[variable])])
      if (key) host.secrets.add(key.trim());
    const provider = selectProvider(settings, host.env);
    const client = provider && new JevClient(provider, settings, host.secrets, host.auditLog);
    Object.assign(host.status, {
      jev_key_configured: provider?.key !== undefined,
      jev_provider: provider?.name,
      jev_model: provider?.model,
      jev_note: provider && !provider.allowsAuthenticated ? getConsentHint(provider) : undefined,
    });
    return {
      client,
      timeoutMs: settings.timeout_ms,
      maxTaskUsd: settings.max_task_usd,
      check: (call: CallContext) => checkJev(client, call),
      decider: client && requireConsent(createJevDecider(client, settings), client.provider),
      tools: [createDecideTool(host, client)],
    };
  },
});
