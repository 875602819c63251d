import { afterAll } from "bun:test";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { toLinuxPath } from "../../scripts/windows/wine.ts";
import { getUnusedUrl, startSite } from "./site.ts";
import { createTempDirectory } from "./temp-directory.ts";

/** Set by `npm run test:windows`: a script that runs the Windows executable under Wine. */
const { TEST_WINDOWS_LAUNCHER } = process.env;

export const BINARY = TEST_WINDOWS_LAUNCHER ?? resolve(import.meta.dir, "../../dist/jev-bridge");

/** A path in a reply, as this process can open it. */
export const toLocalPath = (path) => (TEST_WINDOWS_LAUNCHER ? toLinuxPath(path) : path);

export { createTempDirectory };

/** Under Wine, the bridge finds the chrome.exe that the test script installed. */
const INHERITED_VARIABLES = [
  "PATH",
  "TMPDIR",
  ...(TEST_WINDOWS_LAUNCHER ? [] : ["JEV_BRIDGE_BROWSER", "TEST_CHROMIUM"]),
];

/** No test may reach a default port or a real service, so each endpoint defaults to a closed loopback port. */
export const createIsolatedEnv = (home, env = {}) => ({
  ...Object.fromEntries(
    INHERITED_VARIABLES.filter((name) => process.env[name]).map((name) => [name, process.env[name]]),
  ),
  HOME: home,
  JEV_BRIDGE_HOME: home,
  GEMLOGIN_BASE: getUnusedUrl(),
  GEMPHONEFARM_BASE: getUnusedUrl(),
  ANDROID_ADB_SERVER_PORT: new URL(getUnusedUrl()).port,
  JEV_BRIDGE_SEARCH_URL: `${getUnusedUrl()}/?q={query}`,
  ...env,
});

/** The variable that overrides entries of `TIMEOUTS`, such as `{ replyMs: 300 }`. */
export const createTimeoutEnv = (timeouts) => ({ JEV_BRIDGE_TEST_TIMEOUTS: JSON.stringify(timeouts) });

/** Resolves with the start-up line of `stderr`, and keeps draining it so that the server never blocks on a full pipe. */
async function readStartupLine(stderr) {
  const { promise, resolve, reject } = Promise.withResolvers();
  let text = "";
  const write = (chunk) => {
    text = (text + chunk).slice(-4000);
    if (/http:\S+\/mcp.*\n/.test(text)) resolve(text);
  };
  const rejectWithOutput = () => reject(new Error(`The bridge exited before it listened. stderr: ${text}`));
  stderr.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write })).then(rejectWithOutput, reject);
  return promise;
}

export async function startHttp({ env = {}, args = [], binary = BINARY, home }) {
  const child = Bun.spawn([binary, "--http", ...args], {
    env: createIsolatedEnv(home, { PORT: "0", ...env }),
    cwd: home,
    stderr: "pipe",
  });
  const startupText = await readStartupLine(child.stderr);
  const token = /Bearer (\S+)/.exec(startupText)?.[1] ?? env.JEV_BROWSER_AUTH_TOKEN;
  return {
    url: /http:\S+\/mcp/.exec(startupText)[0],
    headers: { authorization: `Bearer ${token}` },
    startupText,
    pid: child.pid,
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.exited;
    },
  };
}

/** Connects the official MCP client to the compiled binary. `config` is the text of its jev-bridge.toml. */
export async function connectBridge({
  env = {},
  args = [],
  config = "",
  http = false,
  binary = BINARY,
  onElicit,
} = {}) {
  const home = createTempDirectory();
  await Bun.write(join(home.path, "jev-bridge.toml"), config);
  const server = http ? await startHttp({ env, args, binary, home: home.path }) : undefined;
  const transport = server
    ? new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } })
    : new StdioClientTransport({
        command: binary,
        args,
        env: createIsolatedEnv(home.path, env),
        cwd: home.path,
        stderr: "pipe",
      });
  /** Every tool reply and stderr chunk, for tests that search them for secrets. */
  const output = [];
  transport.stderr?.on("data", (chunk) => output.push(String(chunk)));
  const client = new Client({ name: "test", version: "0" }, { capabilities: onElicit && { elicitation: {} } });
  if (onElicit) client.setRequestHandler(ElicitRequestSchema, ({ params }) => onElicit(params));
  await client.connect(transport);

  async function call(name, input = {}, options = {}) {
    const { content, isError = false } = await client.callTool({ name, arguments: input }, undefined, options);
    output.push(content[0].text);
    const metadata = {
      isError: { value: isError },
      bytes: { value: Buffer.byteLength(content[0].text) },
      image: { value: content[1] },
    };
    return Object.defineProperties(JSON.parse(content[0].text), metadata);
  }

  /** For the `browser_*` tools, whose replies are Markdown. */
  async function callUpstream(name, input = {}) {
    const { content, isError = false } = await client.callTool({ name: `browser_${name}`, arguments: input });
    output.push(content[0].text);
    const snapshotPath = /\[Snapshot\]\((.+)\)/.exec(content[0].text)?.[1];
    const file = snapshotPath && (await Bun.file(resolve(home.path, snapshotPath)).text());
    return { text: content[0].text, isError, image: content[1], file };
  }

  function createSessionClient(session_id) {
    const act = (...steps) => call("jev_act", { session_id, steps });
    return {
      session_id,
      act,
      read: (input = {}) => call("jev_read", { session_id, ...input }),
      go: (url) => act({ action: "navigate", url }),
      click: (name, role) => act({ action: "click", name, role }),
      type: (name, text, submit) => act({ action: "type", name, text, submit }),
      [Symbol.asyncDispose]: () => call("jev_stop", { session_id }),
    };
  }

  return {
    client,
    call,
    callUpstream,
    home: home.path,
    session: createSessionClient,
    output,
    url: server?.url,
    pid: server?.pid ?? transport.pid,
    async open(url) {
      const first = await call("jev_act", { steps: [{ action: "navigate", url }] });
      return { ...createSessionClient(first.session_id), first };
    },
    async [Symbol.asyncDispose]() {
      await client.close();
      await server?.[Symbol.asyncDispose]();
      home[Symbol.dispose]();
    },
  };
}

/** Runs the binary until it exits. */
export async function runCli(args, { env = {}, stdin, cwd } = {}) {
  using home = createTempDirectory();
  const child = Bun.spawn([BINARY, ...args], {
    env: createIsolatedEnv(home.path, env),
    cwd: cwd ?? home.path,
    stdin: stdin === undefined ? "ignore" : Buffer.from(stdin),
    stderr: "pipe",
  });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr, code };
}

/** Runs the binary on a pseudo-terminal. `output` has stdout and stderr, with their escape codes. */
export async function runCliOnTerminal(args, { env = {}, columns = 80 } = {}) {
  using home = createTempDirectory();
  const chunks = [];
  const closed = Promise.withResolvers();
  const child = Bun.spawn([BINARY, ...args], {
    env: createIsolatedEnv(home.path, { TERM: "xterm-256color", ...env }),
    cwd: home.path,
    terminal: { cols: columns, data: (_, bytes) => chunks.push(Buffer.from(bytes)), exit: closed.resolve },
  });
  const [code] = await Promise.all([child.exited, closed.promise]);
  child.terminal.close();
  const output = Buffer.concat(chunks).toString().replaceAll("\r\n", "\n");
  return { code, output, text: Bun.stripANSI(output).replace(/^.*\r/gm, "") };
}

export const getElementNames = (reply) => reply.elements.map(({ name }) => name);
export const findElement = (reply, name) => reply.elements.find((element) => element.name === name);

/** One bridge and one site for a whole test file. `openPage` opens a page of that site in a new session. */
export async function createSharedFixture(options = {}) {
  const bridge = await connectBridge(options);
  const site = startSite({}, { directory: options.directory });
  let pageCount = 0;
  afterAll(async () => {
    await bridge[Symbol.asyncDispose]();
    site[Symbol.dispose]();
  });
  function openPage(body, routes = {}) {
    const path = `/page${++pageCount}`;
    Object.assign(site.routes, routes, { [path]: body });
    return bridge.open(site.url + path);
  }
  return { bridge, site, openPage };
}
