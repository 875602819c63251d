import { afterAll, describe, expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { createTempDirectory, createTimeoutEnv, runCli, startHttp } from "../../support/bridge.ts";
import { respondNever, startSite, waitUntil } from "../../support/site.ts";

const TOKEN = "a-token-for-the-tests";
const home = createTempDirectory();
const site = startSite({ "/": "<h1>Hello</h1>" });
afterAll(() => [home, site].map((resource) => resource[Symbol.dispose]()));

const createToolCall = (name, input = {}) => ({ method: "tools/call", params: { name, arguments: input } });
const createNavigateCall = (url) => createToolCall("jev_act", { steps: [{ action: "navigate", url }] });
const postMessage = (server, message, headers = {}, signal = undefined) =>
  fetch(server.url, {
    method: "POST",
    signal,
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...server.headers,
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, ...message }),
  });
const parseResult = async (response) => JSON.parse(/^data: (.+)$/m.exec(await response.text())[1]).result;

test("a stateless client needs no handshake, and its sessions outlive each request", async () => {
  await using server = await startHttp({ home: home.path });
  const { session_id } = JSON.parse(
    (await parseResult(await postMessage(server, createNavigateCall(site.url)))).content[0].text,
  );
  expect(session_id).toMatch(/^s_[\da-f]{32}$/);
  const readResult = await parseResult(await postMessage(server, createToolCall("jev_read", { session_id })));
  expect(JSON.parse(readResult.content[0].text).text).toBe("Hello");
});

test("foreign hosts and origins, wrong tokens, and oversized or malformed bodies are rejected", async () => {
  await using server = await startHttp({ home: home.path, env: { JEV_BROWSER_AUTH_TOKEN: TOKEN } });
  const authorization = `Bearer ${TOKEN}`;
  const getStatus = async (headers, params) =>
    (await postMessage({ url: server.url }, { method: "ping", params }, headers)).status;
  expect(server.startupText).not.toContain(TOKEN);
  expect(await getStatus({ authorization })).toBe(200);
  expect(await getStatus({})).toBe(401);
  expect(await getStatus({ authorization: `${authorization}x` })).toBe(401);
  expect(await getStatus({ authorization, host: "rebound.example" })).toBe(403);
  for (const origin of ["https://other.example", "null", site.url])
    expect(await getStatus({ authorization, origin })).toBe(403);
  expect(await getStatus({ authorization, "mcp-session-id": "gone" })).toBe(404);
  expect((await fetch(server.url, { method: "POST", headers: { authorization }, body: "{" })).status).toBe(400);
  expect((await fetch(new URL("/health", server.url))).status).toBe(200);
  expect(await getStatus({ authorization }, { pad: "x".repeat(5_000_000) })).toBe(413);
});

test("a private token is generated on first use, and the start-up line and setup hand it over", async () => {
  using parent = createTempDirectory();
  const env = { JEV_BRIDGE_HOME: join(parent.path, "new") };
  const startServer = () => startHttp({ home: parent.path, env });
  const [first, second] = await Promise.all([startServer(), startServer()]);
  await using server = first;
  await using otherServer = second;
  expect(otherServer.headers).toEqual(server.headers);
  expect(statSync(join(env.JEV_BRIDGE_HOME, "http-token")).mode & 0o777).toBe(0o600);
  expect((await postMessage({ url: server.url }, { method: "ping" })).status).toBe(401);

  const { username, password, origin } = new URL(/Console: (\S+)/.exec(server.startupText)[1]);
  expect((await fetch(origin)).status).toBe(401);
  const authorization = `Basic ${btoa(`${username}:${password}`)}`;
  expect((await fetch(origin, { headers: { authorization } })).status).toBe(200);

  for (const [host, parseEntry] of [
    ["claude-code", (text) => JSON.parse(text).mcpServers.jev],
    ["vscode", (text) => JSON.parse(text).servers.jev],
    ["codex", (text) => Bun.TOML.parse(text).mcp_servers.jev],
  ]) {
    const { stdout } = await runCli(["setup", host, "--http"], { env: { ...env, PORT: new URL(server.url).port } });
    const { url, http_headers, headers = http_headers } = parseEntry(stdout);
    expect(url).toBe(server.url);
    expect((await postMessage({ url, headers }, { method: "ping" })).status).toBe(200);
  }
});

test("an empty token file stops the start", async () => {
  using directory = createTempDirectory();
  await Bun.write(join(directory.path, "http-token"), "");
  const { code, stderr } = await runCli(["--http"], { env: { JEV_BRIDGE_HOME: directory.path, PORT: "0" } });
  expect([code, stderr]).toEqual([2, expect.stringContaining("http-token")]);
});

test("a non-loopback host requires a token", async () => {
  const { code, stderr } = await runCli(["--http"], { env: { HOST: "0.0.0.0", PORT: "0" } });
  expect([code, stderr]).toEqual([2, expect.stringContaining("JEV_BROWSER_AUTH_TOKEN")]);
});

test("calls above max_concurrency get 429, and a disconnect releases the slot", async () => {
  using gemLogin = startSite({ "*": respondNever });
  await using server = await startHttp({
    home: home.path,
    env: { JEV_BROWSER_MAX_CONCURRENCY: "1", GEMLOGIN_BASE: gemLogin.url, ...createTimeoutEnv({ requestMs: 120_000 }) },
  });
  const controller = new AbortController();
  postMessage(server, createToolCall("jev_gemlogin_profiles"), {}, controller.signal)
    .then((response) => response.text())
    .catch(() => {});
  await waitUntil(() => gemLogin.requests.length > 0);
  expect((await postMessage(server, createToolCall("jev_gemlogin_sessions"))).status).toBe(429);
  expect((await postMessage(server, { method: "ping" })).status).toBe(200);
  controller.abort();
  await waitUntil(async () => (await postMessage(server, createToolCall("jev_gemlogin_sessions"))).status === 200);
});

describe("MCP conformance", async () => {
  const server = await startHttp({ home: home.path });
  // The runner has no option for a header, so a proxy adds the token and forwards the other headers unchanged.
  const proxy = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const headers = { ...request.headers.toJSON(), ...server.headers };
      const body = request.method === "POST" ? await request.text() : undefined;
      return fetch(server.url, { method: request.method, headers, body });
    },
  });
  afterAll(() => Promise.all([proxy.stop(true), server[Symbol.asyncDispose]()]));
  const runner = resolve(import.meta.dir, "../../../node_modules/@modelcontextprotocol/conformance/dist/index.js");

  // The other scenarios need resources, prompts, sampling or the suite's own fixture tools.
  test.each(["server-initialize", "ping", "tools-list", "dns-rebinding-protection", "server-sse-multiple-streams"])(
    "%s",
    async (scenario) => {
      const child = Bun.spawn(
        [process.execPath, runner, "server", "--url", `${proxy.url}mcp`, "--scenario", scenario],
        {
          cwd: home.path,
        },
      );
      const output = await child.stdout.text();
      expect(output).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
      expect(await child.exited).toBe(0);
    },
  );
});
