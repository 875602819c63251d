import { expect, test } from "bun:test";
import { join } from "node:path";
import { startFakeJev } from "../../fakes/jev.ts";
import { connectBridge, createTempDirectory, createTimeoutEnv, runCli } from "../../support/bridge.ts";
import { respondNever } from "../../support/site.ts";

const ELEMENTS = [
  { index: 1, role: "link", label: "Home" },
  { index: 2, role: "textbox", label: "Search" },
];

const connectWithShortBackoff = (env, config) =>
  connectBridge({ args: ["--plugins", "jev"], env: { ...env, ...createTimeoutEnv({ recheckMs: 2 }) }, config });
/** Relay mode sends one Jev request, and needs no browser. */
const callRelay = (bridge) => bridge.call("jev_decide", { goal: "Find socks", elements: JSON.stringify(ELEMENTS) });
const createErrorResponse = (status, headers = {}) => Response.json({}, { status, headers });

test.each([
  ["openrouter", "OPENROUTER_API_KEY"],
  ["cloudflare", "CLOUDFLARE_API_TOKEN"],
  ["vercel", "AI_GATEWAY_API_KEY"],
])("jev_decide relays elements through %s", async (provider, keyVariable) => {
  using jev = startFakeJev(() => ({ operation: "TYPE_TEXT", type_text_target: /Search/ }));
  const config = `[jev]\nprovider = "${provider}"\nendpoint = "${jev.endpoint}"`;
  await using bridge = await connectWithShortBackoff({ [keyVariable]: jev.key }, config);
  expect(await callRelay(bridge)).toMatchObject({
    mode: "relay",
    answers: { operation: { choice: "TYPE_TEXT" }, type_text_target: { choice: "2" } },
  });
  expect(Object.keys(jev.requests[0].questions.operation.criteria)).toEqual(["CLICK", "TYPE_TEXT", "DONE", "BLOCKED"]);
  expect("input" in jev.requests[0].sent).toBe(provider === "cloudflare");
});

test("a transient error is retried, and a persistent one is reported with its cause", async () => {
  const responses = [];
  using jev = startFakeJev(() => responses.shift() ?? {});
  await using bridge = await connectWithShortBackoff(jev.env);
  for (const [statuses, expected, requestCount] of [
    [[429, 529], { ok: true }, 3],
    [[402], { error: expect.stringContaining("no credit") }, 1],
    [[529, 529, 529, 529], { error: expect.stringContaining("overloaded") }, 4],
  ]) {
    jev.requests.length = 0;
    responses.push(...statuses.map((status) => createErrorResponse(status, { "retry-after-ms": "5" })));
    expect(await callRelay(bridge)).toMatchObject(expected);
    expect(jev.requests).toHaveLength(requestCount);
  }
});

test("an untrusted certificate is named, with a fix that works", async () => {
  using directory = createTempDirectory();
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => Bun.file(join(directory.path, name)));
  await Bun.$`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout ${key.name} -out ${cert.name}`.quiet();
  const fetch = () => Response.json({ answers: { sky: { noul: 1 } } });
  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, tls: { key, cert }, fetch });
  const env = { TYPESAFE_API_KEY: "fake-key-0123", TYPESAFE_ENDPOINT: server.url.href };
  const runDoctor = (extraEnv) => runCli(["doctor", "--plugins", "jev"], { env: { ...env, ...extraEnv } });
  expect((await runDoctor()).stdout).toMatch(
    /TLS certificate of 127.* not trusted .*SELF_SIGNED.*\n.*NODE_EXTRA_CA_CERTS/,
  );
  expect((await runDoctor({ NODE_EXTRA_CA_CERTS: cert.name })).code).toBe(0);
});

test("a long Retry-After also applies to later calls", async () => {
  using jev = startFakeJev(() => createErrorResponse(429, { "retry-after": "90" }));
  await using bridge = await connectWithShortBackoff(jev.env);
  expect((await callRelay(bridge)).hint).toMatch(/in (89|90) s/);
  expect((await callRelay(bridge)).error).toContain("429");
  expect(jev.requests).toHaveLength(1);
});

test("a request without a response times out", async () => {
  using jev = startFakeJev(respondNever);
  await using bridge = await connectWithShortBackoff({ ...jev.env, JEV_MCP_TIMEOUT_MS: "100" });
  expect((await callRelay(bridge)).error).toContain("timed out after 100 ms");
});

test("an error inside a 200 response is classified by its code", async () => {
  using jev = startFakeJev(() => Response.json({ error: { code: 402, message: "Insufficient credits" } }));
  await using bridge = await connectWithShortBackoff(jev.env);
  expect((await callRelay(bridge)).error).toMatch(/no credit.*Insufficient credits/);
});

test("ollama is not sent a choice with one option", async () => {
  using jev = startFakeJev(() => ({ operation: "TYPE_TEXT" }), { keyless: true, minOptions: 2 });
  await using bridge = await connectWithShortBackoff({ JEV_PROVIDER: "ollama", JEV_API_BASE_URL: jev.endpoint });
  const reply = await bridge.call("jev_decide", { goal: "Find socks", elements: ELEMENTS.slice(1) });
  expect(reply.answers).toMatchObject({ operation: { choice: "TYPE_TEXT" }, click_target: { choice: "2" } });
  expect(jev.requests[0].questions).not.toHaveProperty("click_target");
});

test("jev_decide reports a missing API key", async () => {
  await using bridge = await connectWithShortBackoff({});
  expect((await callRelay(bridge)).error).toContain("needs a Jev key");
});

test("an explicit provider without an API key fails at startup", async () => {
  const { code, stderr } = await runCli([], { env: { JEV_PROVIDER: "openrouter" } });
  expect([code, stderr]).toEqual([2, expect.stringContaining("OPENROUTER_API_KEY")]);
});
