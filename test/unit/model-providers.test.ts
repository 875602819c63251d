import { expect, test } from "bun:test";
import * as v from "valibot";
import { classifyHttpError } from "../../plugins/jev/http-errors.ts";
import { JevSettings, selectProvider } from "../../plugins/jev/providers.ts";
import { selectProvider as selectWriterProvider, WriterSettings } from "../../plugins/writer/providers.ts";

// Selection only computes a URL; these tests send no request.
const selectJev = (env, settings = {}) => selectProvider(v.parse(JevSettings, settings), env);
const selectWriter = (env, settings = {}) => selectWriterProvider(v.parse(WriterSettings, settings), env);

test.each([
  [{ TYPESAFE_API_KEY: "k", OPENROUTER_API_KEY: "k" }, "https://api.typesafe.ai/v1/systemone", "jev-latest"],
  [{ OPENROUTER_API_KEY: "k" }, "https://openrouter.ai/api/v1/systemone", "~typesafe/jev-latest"],
  [
    { CLOUDFLARE_API_TOKEN: "k", CLOUDFLARE_ACCOUNT_ID: "a1" },
    "https://api.cloudflare.com/client/v4/accounts/a1/ai/run",
    "typesafe/jev",
  ],
  [
    { AI_GATEWAY_API_KEY: "k", CLOUDFLARE_API_TOKEN: "no account" },
    "https://ai-gateway.vercel.sh/typesafe/v1/systemone",
    "typesafe-ai/jev",
  ],
])("the variables %j select the Jev endpoint %s", (env, url, model) => {
  expect(selectJev(env)).toMatchObject({ url, model, key: "k" });
});

test.each([
  ["openrouter", "jev-1.14.0", "typesafe/jev-1.14"],
  ["openrouter", "vendor/model", "vendor/model"],
  ["ollama", "jev-latest", "nimble"],
  ["llamacpp", "jev-latest", "jev-latest"],
])("Jev provider %s maps model %s to %s", (provider, model, expectedModel) => {
  const settings = { provider, model, api_key: "k", endpoint: "http://jev.invalid/v1/systemone" };
  expect(selectJev({}, settings).model).toBe(expectedModel);
});

test.each([
  [{}, "openrouter", "has no API key"],
  [{ TYPESAFE_API_KEY: "two words" }, "auto", "contains whitespace"],
  [{ CLOUDFLARE_API_TOKEN: "k" }, "cloudflare", "has no HTTP(S) endpoint URL"],
  [{ JEV_API_BASE_URL: "ftp://jev.invalid" }, "compatible", "has no HTTP(S) endpoint URL"],
])("the variables %j are rejected for jev.provider=%s", (env, provider, message) => {
  expect(() => selectJev(env, { provider })).toThrow(message);
});

test("no provider is selected without a key or an endpoint", () => {
  expect([selectJev({}), selectWriter({})]).toEqual([undefined, undefined]);
});

test.each([
  [{ OPENAI_API_KEY: "a", GEMINI_API_KEY: "b" }, {}, { name: "openai", key: "a", isExplicit: false }],
  [
    { OPENAI_API_KEY: "a", GEMINI_API_KEY: "b" },
    { provider: "google" },
    { name: "google", key: "b", isExplicit: true },
  ],
  [{}, { api_key: "c" }, { name: "openrouter", key: "c", isExplicit: false }],
  [
    { OPENAI_API_KEY: "a" },
    { base_url: "http://writer.invalid/v1/" },
    { name: "compatible", key: undefined, url: "http://writer.invalid/v1/chat/completions" },
  ],
])("the variables %j and settings %j select a writer provider", (env, settings, expected) => {
  expect(selectWriter(env, settings)).toMatchObject(expected);
});

test.each([
  ["anthropic", "has no API key"],
  ["compatible", "has no base_url"],
])("writer.provider=%s alone is rejected", (provider, message) => {
  expect(() => selectWriter({}, { provider })).toThrow(message);
});

const CUSTOM_URL = "http://jev.invalid/v1/systemone";

test.each([
  [{ OPENROUTER_API_KEY: "k" }, {}, false],
  [{ CLOUDFLARE_API_TOKEN: "k", CLOUDFLARE_ACCOUNT_ID: "a" }, {}, false],
  [{ AI_GATEWAY_API_KEY: "k" }, {}, false],
  [{ OPENROUTER_API_KEY: "k" }, { provider: "openrouter" }, true],
  [{ OPENROUTER_API_KEY: "k", JEV_PROVIDER: "OpenRouter" }, {}, true],
  [{ JEV_DECISIONS_API_KEY: "k" }, {}, true],
  [{ OPENROUTER_API_KEY: "k", JEV_CLOUDFLARE_API_TOKEN: "k", CLOUDFLARE_ACCOUNT_ID: "a" }, {}, true],
  [{ TYPESAFE_API_KEY: "k" }, {}, true],
])("with the variables %j and settings %j, allowsAuthenticated is %p", (env, settings, expected) => {
  expect(selectJev(env, settings).allowsAuthenticated).toBe(expected);
});

test.each([
  [{ OPENROUTER_API_KEY: "other" }, { endpoint: CUSTOM_URL }, undefined],
  [{ JEV_DECISIONS_API_KEY: "other" }, { endpoint: CUSTOM_URL }, undefined],
  [{ AI_GATEWAY_API_KEY: "other", JEV_API_KEY: "own" }, { endpoint: CUSTOM_URL }, "own"],
  [{ TYPESAFE_API_KEY: "other", JEV_API_KEY: "own" }, { endpoint: CUSTOM_URL }, "own"],
  [{ TYPESAFE_API_KEY: "other" }, { endpoint: CUSTOM_URL, api_key: "own" }, "own"],
  [{ TYPESAFE_API_KEY: "own" }, { endpoint: CUSTOM_URL }, "own"],
  [{ OPENROUTER_API_KEY: "other", JEV_API_BASE_URL: CUSTOM_URL }, {}, undefined],
  [{ JEV_API_KEY: "other", TYPESAFE_ENDPOINT: CUSTOM_URL }, { provider: "compatible" }, undefined],
])("with the variables %j and settings %j, a custom Jev endpoint gets the key %p", (env, settings, key) => {
  expect(selectJev(env, settings)).toMatchObject({ url: CUSTOM_URL, key });
});

test("JEV_PROVIDER does not inherit the endpoint or the key of the file's provider", () => {
  const settings = { provider: "ollama", endpoint: CUSTOM_URL, api_key: "local" };
  expect(selectJev({ JEV_PROVIDER: "openrouter", OPENROUTER_API_KEY: "k" }, settings)).toMatchObject({
    url: "https://openrouter.ai/api/v1/systemone",
    key: "k",
  });
  expect(() => selectJev({ JEV_PROVIDER: "openrouter" }, settings)).toThrow("has no API key");
});

test("a key is not sent to another provider's host", () => {
  const settings = { provider: "typesafe", endpoint: "https://openrouter.ai/api/v1/systemone" };
  expect(() => selectJev({ TYPESAFE_API_KEY: "k" }, settings)).toThrow("has an endpoint of openrouter");
  for (const base_url of ["https://openrouter.ai/api/v1", CUSTOM_URL]) {
    const env = { OPENAI_API_KEY: "k", TEXT_MODEL_BASE_URL: CUSTOM_URL };
    expect(selectWriter(env, { provider: "openai", base_url }).key).toBeUndefined();
  }
});

const FIREWALL_PAGE = "<!DOCTYPE html><html><head><title>Attention Required!</title></head><body>API key</body></html>";

test.each([
  [403, FIREWALL_PAGE, /^RequestBlockedFailure: A firewall.*: Attention Required!\.$/],
  [403, { error: { code: 403, message: FIREWALL_PAGE } }, /^RequestBlockedFailure/],
  [403, { error: { code: 403, message: "Input was flagged by moderation" } }, /^RequestBlockedFailure/],
  [403, { detail: { error_type: "authentication_error", message: "No key." } }, /^KeyRejectedFailure.*: No key\.$/],
  [401, { success: false, errors: [{ code: 10000, message: "Authentication error" }] }, /^KeyRejectedFailure.*Authen/],
  [403, { error: { message: "Add a credit card first" } }, /^Failure: .*rejected the request.*credit card/],
  [404, { error: 'model "nimble" not found, try pulling it first' }, /^Failure: .*try pulling/],
  [400, { detail: { error_type: "max_tokens_exceeded" } }, /^RequestTooLargeFailure/],
  [400, { error: "criteria must contain 2–26 candidates" }, /^RequestTooLargeFailure/],
  [400, { error: "prompt 0 has 2488 tokens; expected 1–2050 (input is never truncated)" }, /^RequestTooLargeFailure/],
  [422, { detail: [{ msg: "Should have at most 255 items" }] }, /^RequestTooLargeFailure/],
  [500, { error: { message: "input (900 tokens) is too large to process" } }, /^RequestTooLargeFailure/],
  [400, { error: "This key exceeds its quota" }, /^Failure: /],
  [503, "Too many requests", /^overloaded \(HTTP 503\): Too many requests$/],
  [500, { error: "too many open files" }, /^server error/],
  [504, "The request took too long", /^server error/],
  [429, "", /^rate limited \(HTTP 429\)$/],
])("HTTP %d with the body %j is classified", (status, body, expected) => {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const result = classifyHttpError({ name: "typesafe", keyVariable: "KEY" }, status, text);
  expect(typeof result === "string" ? result : `${result.constructor.name}: ${result.message}`).toMatch(expected);
});

test.each([
  ["openrouter", { type: "noul", criteria: { true: "Met" } }, { true: "Met", false: "No" }],
  ["ollama", { type: "choice", criteria: { a: { price: 1 }, b: null } }, { a: '{"price":1}', b: null }],
  ["ollama", { type: "score", criteria: ["Low", ["High"]] }, ["Low", '["High"]']],
])("%s gets criteria that it accepts for %j", (provider, question, criteria) => {
  expect(selectJev({}, { provider, api_key: "k" }).adaptQuestion(question).criteria).toEqual(criteria);
});
