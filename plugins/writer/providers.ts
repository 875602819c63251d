import * as v from "valibot";
import { ServiceUrl } from "../../src/runtime/index.ts";
import { Failure, isOnAnyHost } from "../../src/util/index.ts";

/** All of these implement OpenAI's chat completions API. */
const PROVIDERS = {
  openai: { keyVariables: ["OPENAI_API_KEY"], baseUrl: "https://api.openai.com/v1", model: "gpt-6-luna" },
  openrouter: {
    keyVariables: ["OPENROUTER_API_KEY"],
    baseUrl: "https://openrouter.ai/api/v1",
    model: "google/gemini-3.5-flash-lite",
  },
  anthropic: {
    keyVariables: ["ANTHROPIC_API_KEY"],
    baseUrl: "https://api.anthropic.com/v1",
    model: "claude-haiku-5-5",
  },
  google: {
    keyVariables: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"],
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    model: "gemini-3.5-flash-lite",
  },
};

type ProviderName = keyof typeof PROVIDERS;
const PROVIDER_NAMES = Object.keys(PROVIDERS) as ProviderName[];

export const WriterSettings = v.strictObject({
  provider: v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist([...PROVIDER_NAMES, "compatible"]))),
  model: v.optional(v.string()),
  base_url: v.optional(ServiceUrl),
  api_key: v.optional(v.string()),
});

export interface Provider {
  name: string;
  url: string;
  key?: string;
  model: string;
  /** True if `writer.provider` is set, false if the provider was auto-detected. */
  isExplicit: boolean;
}

export const KEY_VARIABLES = Object.values(PROVIDERS).flatMap(({ keyVariables }) => keyVariables);

export function selectProvider(
  settings: v.InferOutput<typeof WriterSettings>,
  env: Record<string, string | undefined>,
): Provider | undefined {
  const findApiKey = (name: ProviderName) =>
    PROVIDERS[name].keyVariables.map((variable) => env[variable]?.trim()).find(Boolean);
  const name =
    settings.provider ??
    (settings.base_url ? "compatible" : settings.api_key ? "openrouter" : PROVIDER_NAMES.find(findApiKey));
  if (!name) return undefined;
  // A provider's API key is never sent to an auto-detected `compatible` endpoint.
  const defaults = name === "compatible" ? undefined : { ...PROVIDERS[name], key: findApiKey(name) };
  const baseUrl = settings.base_url ?? defaults?.baseUrl;
  const otherProviderUrls = PROVIDER_NAMES.filter((other) => other !== name).map((other) => PROVIDERS[other].baseUrl);
  // TEXT_MODEL_BASE_URL has its own key variable, and another tool may have set it.
  const isForeignEndpoint =
    isOnAnyHost(baseUrl, otherProviderUrls) ||
    (baseUrl === env.TEXT_MODEL_BASE_URL?.trim() &&
      !env.JEV_BROWSER_TYPE_BASE_URL &&
      !isOnAnyHost(baseUrl, [defaults?.baseUrl]));
  const key = settings.api_key ?? (isForeignEndpoint ? undefined : defaults?.key);
  if (!baseUrl || (!key && !settings.base_url)) {
    throw new Failure("invalid_settings", `The writer provider ${name} has no ${baseUrl ? "API key" : "base_url"}.`, {
      hint: `Set ${defaults ? defaults.keyVariables.join(" or ") : "JEV_BROWSER_TYPE_BASE_URL"}.`,
    });
  }
  const model = settings.model ?? defaults?.model ?? "default";
  return {
    name,
    url: `${baseUrl.replace(/\/+$/, "")}/chat/completions`,
    key,
    model,
    isExplicit: settings.provider !== undefined,
  };
}
