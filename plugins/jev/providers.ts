import * as v from "valibot";
import { createIntegerSchema, parseConfig, ServiceUrl } from "../../src/runtime/index.ts";
import { Failure, isOnAnyHost, isRecord } from "../../src/util/index.ts";
import type { Question } from "./answers.ts";
import { completeNoulCriteria, stringifyDescriptions } from "./question-adapters.ts";

type Env = Record<string, string | undefined>;

/** A System One endpoint and its request limits. */
export interface Provider {
  name: string;
  url: string;
  key?: string;
  /** The environment variable that the hint names when the key is rejected. */
  keyVariable: string;
  /** False for an auto-detected general-purpose key, which is not consent to send it logged-in pages. */
  allowsAuthenticated: boolean;
  model: string;
  maxOptions: number;
  needsTwoOptions?: boolean;
  adaptQuestion?(question: Question): Question;
  /** The limit for the page text and the action options together. */
  budgetBytes: number;
  encodeRequest(body: { model: string; state: unknown; questions: unknown }): unknown;
  decodeResponse(response: unknown): unknown;
}

interface ProviderDefinition {
  keyVariables: string[];
  isKeyOptional?: boolean;
  getUrl(env: Env): string | undefined;
  getModelId(name: string): string;
  limits?: Pick<Provider, "maxOptions" | "needsTwoOptions" | "budgetBytes">;
  adaptQuestion?: Provider["adaptQuestion"];
  encodeRequest?(body: Parameters<Provider["encodeRequest"]>[0], env: Env): unknown;
  decodeResponse?: Provider["decodeResponse"];
}

const extractResult = (response: unknown): unknown =>
  isRecord(response) && !response.answers && response.result ? extractResult(response.result) : response;
const LOCAL_MODEL_LIMITS = { maxOptions: 24, needsTwoOptions: true, budgetBytes: 3000 };

/** In the order of automatic detection. */
const PROVIDERS = {
  typesafe: {
    keyVariables: ["TYPESAFE_API_KEY", "JEV_MCP_API_KEY"],
    getUrl: (env) =>
      env.TYPESAFE_ENDPOINT ||
      `${(env.TYPESAFE_BASE_URL || "https://api.typesafe.ai").replace(/\/+$/, "")}/v1/systemone`,
    getModelId: (name) => name,
  },
  openrouter: {
    keyVariables: ["JEV_DECISIONS_API_KEY", "OPENROUTER_API_KEY"],
    getUrl: (env) => env.JEV_DECISIONS_BASE_URL || "https://openrouter.ai/api/v1/systemone",
    getModelId: (name) =>
      name.includes("/")
        ? name
        : name.endsWith("latest")
          ? `~typesafe/${name}`
          : `typesafe/${name.replace(/^(jev-\d+\.\d+)\.0$/, "$1")}`,
    adaptQuestion: completeNoulCriteria,
  },
  cloudflare: {
    keyVariables: ["JEV_CLOUDFLARE_API_TOKEN", "CLOUDFLARE_API_TOKEN"],
    getUrl: ({ CLOUDFLARE_ACCOUNT_ID: id }) =>
      id && `https://api.cloudflare.com/client/v4/accounts/${encodeURIComponent(id)}/ai/run`,
    getModelId: (name) => (name.includes("/") ? name : "typesafe/jev"),
    encodeRequest: ({ model, ...input }) => ({ model, input }),
    decodeResponse: extractResult,
  },
  vercel: {
    keyVariables: ["AI_GATEWAY_API_KEY"],
    getUrl: () => "https://ai-gateway.vercel.sh/typesafe/v1/systemone",
    getModelId: (name) => (name.includes("/") ? name : "typesafe-ai/jev"),
    encodeRequest: (body, env) =>
      /^(?:1|true)$/i.test(env.JEV_VERCEL_ZERO_DATA_RETENTION ?? "")
        ? { ...body, providerOptions: { gateway: { zeroDataRetention: true } } }
        : body,
  },
  compatible: {
    keyVariables: ["JEV_API_KEY"],
    isKeyOptional: true,
    getUrl: (env) => env.JEV_API_BASE_URL || env.TYPESAFE_ENDPOINT,
    getModelId: (name) => name,
  },
  llamacpp: {
    keyVariables: ["JEV_API_KEY"],
    isKeyOptional: true,
    getUrl: (env) => env.JEV_API_BASE_URL,
    getModelId: (name) => name,
    limits: LOCAL_MODEL_LIMITS,
  },
  ollama: {
    keyVariables: ["JEV_API_KEY"],
    isKeyOptional: true,
    getUrl: (env) => env.JEV_API_BASE_URL || "http://localhost:11434/v1/systemone",
    getModelId: (name) => (name === "jev-latest" ? "nimble" : name),
    adaptQuestion: stringifyDescriptions,
    limits: LOCAL_MODEL_LIMITS,
  },
} satisfies Record<string, ProviderDefinition>;

type ProviderName = keyof typeof PROVIDERS;
const PROVIDER_NAMES = Object.keys(PROVIDERS) as ProviderName[];

/** Other tools read these variables too, so their presence does not show that they were set for Jev. */
const GENERAL_PURPOSE_KEYS = ["OPENROUTER_API_KEY", "CLOUDFLARE_API_TOKEN", "AI_GATEWAY_API_KEY"];
const HOSTED_PROVIDER_NAMES: ProviderName[] = ["typesafe", "openrouter", "cloudflare", "vercel"];

export const KEY_VARIABLES = [...new Set(Object.values(PROVIDERS).flatMap(({ keyVariables }) => keyVariables))];

export const PROVIDER_VARIABLES = [
  ...KEY_VARIABLES,
  "JEV_PROVIDER",
  "TYPESAFE_ENDPOINT",
  "TYPESAFE_BASE_URL",
  "JEV_DECISIONS_BASE_URL",
  "JEV_API_BASE_URL",
  "CLOUDFLARE_ACCOUNT_ID",
  "JEV_VERCEL_ZERO_DATA_RETENTION",
];

export const JevSettings = v.strictObject({
  provider: v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist(["auto", ...PROVIDER_NAMES])), "auto"),
  api_key: v.optional(v.string()),
  endpoint: v.optional(ServiceUrl),
  model: v.optional(v.string(), "jev-latest"),
  max_options: v.optional(createIntegerSchema(8, 255)),
  max_parallel: v.optional(createIntegerSchema(1, 200), 16),
  timeout_ms: v.optional(createIntegerSchema(100, 120_000), 10_000),
  max_task_usd: v.optional(v.pipe(v.number(), v.minValue(0)), 0.05),
  min_probability: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(1)), 0.35),
});
export type JevSettings = v.InferOutput<typeof JevSettings>;

const findKeyVariable = (name: ProviderName, env: Env) =>
  PROVIDERS[name].keyVariables.find((variable) => env[variable]?.trim());

/** When `JEV_PROVIDER` overrides the file's provider, the file's key and endpoint belong to the overridden one. */
function applyProviderVariable(settings: JevSettings, env: Env): JevSettings {
  const table = { name: "jev", config: v.pick(JevSettings, ["provider"]), variables: { provider: ["JEV_PROVIDER"] } };
  const { provider } = env.JEV_PROVIDER?.trim() ? parseConfig(table, { env }) : settings;
  const isOverride = settings.provider !== "auto" && settings.provider !== provider;
  return { ...settings, provider, ...(isOverride && { api_key: undefined, endpoint: undefined }) };
}

/** The hosted provider on whose own host `url` is. */
const findProviderByHost = (url: string | undefined) =>
  HOSTED_PROVIDER_NAMES.find((name) => isOnAnyHost(url, [PROVIDERS[name].getUrl({ CLOUDFLARE_ACCOUNT_ID: "any" })]));

/** Settings that are specific to Jev take precedence over general-purpose keys. */
function detectProvider({ api_key, endpoint }: JevSettings, env: Env): ProviderName | undefined {
  if (endpoint) {
    const hasTypeSafeKey = api_key || (findKeyVariable("typesafe", env) && !findKeyVariable("compatible", env));
    return findProviderByHost(endpoint) ?? (hasTypeSafeKey ? "typesafe" : "compatible");
  }
  if (api_key) return "typesafe";
  const configuredNames = HOSTED_PROVIDER_NAMES.filter(
    (name) => findKeyVariable(name, env) && PROVIDERS[name].getUrl(env),
  );
  return (
    configuredNames.find((name) => !GENERAL_PURPOSE_KEYS.includes(findKeyVariable(name, env) ?? "")) ??
    (env.JEV_API_BASE_URL ? "compatible" : configuredNames[0])
  );
}

/** Pairs the endpoint with a key that was configured for it. */
function resolveEndpoint(name: ProviderName, { api_key, endpoint }: JevSettings, env: Env) {
  const hasEndpointVariable = name === "typesafe" && (env.TYPESAFE_ENDPOINT || env.TYPESAFE_BASE_URL);
  const usesFileEndpoint = endpoint !== undefined && !hasEndpointVariable;
  const url = usesFileEndpoint ? endpoint : PROVIDERS[name].getUrl(env);
  const urlOwner = findProviderByHost(url) ?? name;
  // A key that is specific to Jev may go to the URL in its own provider's variable, such as a gateway's.
  const mayUseAnyHost =
    !HOSTED_PROVIDER_NAMES.includes(name) ||
    !(usesFileEndpoint || GENERAL_PURPOSE_KEYS.includes(findKeyVariable(name, env) ?? ""));
  const usesTypeSafeEndpoint = name === "compatible" && !usesFileEndpoint && !env.JEV_API_BASE_URL;
  const acceptsKeyVariable = !usesTypeSafeEndpoint && (urlOwner === name || mayUseAnyHost);
  // The file's own key stays with the file's custom endpoint.
  const hasFilePair = usesFileEndpoint && api_key && !findProviderByHost(endpoint);
  const keyVariable = acceptsKeyVariable && !hasFilePair ? findKeyVariable(name, env) : undefined;
  return { url, urlOwner, keyVariable, key: env[keyVariable ?? ""]?.trim() || api_key };
}

export function selectProvider(fileSettings: JevSettings, env: Env): Provider | undefined {
  const settings = applyProviderVariable(fileSettings, env);
  const name = settings.provider === "auto" ? detectProvider(settings, env) : settings.provider;
  if (!name) return undefined;
  const definition: ProviderDefinition = PROVIDERS[name];
  const { url, urlOwner, key, keyVariable } = resolveEndpoint(name, settings, env);
  const createSettingsFailure = (problem: string, hint: string) =>
    new Failure("invalid_settings", `The Jev provider ${name} ${problem}.`, { hint });
  if (!key && !definition.isKeyOptional && urlOwner !== name)
    throw createSettingsFailure(
      `has an endpoint of ${urlOwner}, which must not receive its key`,
      `Set JEV_PROVIDER=${urlOwner}, or correct the endpoint.`,
    );
  if (!key && !definition.isKeyOptional)
    throw createSettingsFailure("has no API key", `Set ${definition.keyVariables.join(" or ")}.`);
  if (key && /[^!-~]/.test(key))
    throw createSettingsFailure(
      "has an API key that contains whitespace or a non-ASCII character",
      `Copy ${keyVariable ?? "api_key"} again.`,
    );
  if (!url || !/^https?:$/.test(URL.parse(url)?.protocol ?? "")) {
    throw createSettingsFailure(
      "has no HTTP(S) endpoint URL",
      name === "cloudflare" ? "Set CLOUDFLARE_ACCOUNT_ID." : "Set the full URL, including /v1/systemone.",
    );
  }
  const limits = definition.limits ?? { maxOptions: 255, budgetBytes: 7000 };
  return {
    name,
    url,
    key,
    keyVariable: keyVariable ?? definition.keyVariables[0] ?? "",
    allowsAuthenticated: settings.provider !== "auto" || !GENERAL_PURPOSE_KEYS.includes(keyVariable ?? ""),
    model: definition.getModelId(settings.model),
    ...limits,
    adaptQuestion: definition.adaptQuestion,
    maxOptions: settings.max_options ?? limits.maxOptions,
    encodeRequest: (body) => definition.encodeRequest?.(body, env) ?? body,
    decodeResponse: definition.decodeResponse ?? ((response) => response),
  };
}

export const getConsentHint = ({ name, keyVariable }: Provider): string =>
  `${keyVariable} is a general-purpose key, so Jev is not used on profiles, phones or --cdp-endpoint. To send those pages to ${name}, set JEV_PROVIDER=${name}.`;
