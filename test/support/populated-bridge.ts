import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { chromium } from "playwright-core";
import { QuarantineStore } from "../../plugins/quarantine/store.ts";
import { startFakeGemLogin } from "../fakes/gemlogin.ts";
import { createTempDirectory, startHttp } from "./bridge.ts";
import { startChromium } from "./chromium.ts";
import { storeSampleTasks } from "./stored-tasks.ts";

export const TOKEN = "Console-Token-123";

async function quarantineProfiles(home, names) {
  const store = new QuarantineStore(join(home, "quarantine.sqlite"));
  for (const [index, name] of names.entries()) {
    const [issue_group, reason] =
      index === 0
        ? ["Issue-Facebook-Checkpoint", "Facebook asks for an identity check."]
        : ["Issue-Proxy", "The proxy refused the connection."];
    await store.addEntry({ profile_id: String(901 + index), name, issue_group, reason });
  }
  store.close();
}

/** A bridge in HTTP mode with stored tasks and quarantined profiles, and a browser for its console. */
export async function startPopulatedBridge({ profiles, quarantinedNames = [], env = {} }) {
  await using resources = new AsyncDisposableStack();
  const home = resources.use(createTempDirectory());
  const gemLogin = resources.use(startFakeGemLogin(profiles));
  const operatorBrowser = resources.use(await startChromium());
  const browser = resources.adopt(await chromium.connectOverCDP(operatorBrowser.url), (client) => client.close());
  const taskIds = await storeSampleTasks(home.path);
  await quarantineProfiles(home.path, quarantinedNames);
  await Bun.write(join(home.path, "jev-bridge.toml"), "[gemlogin]\nmax_parallel = 2\nstart_gap_ms = 0");

  const startServer = (token, port) =>
    startHttp({ env: { ...gemLogin.env, ...env, JEV_BROWSER_AUTH_TOKEN: token, PORT: port }, home: home.path });
  let server = await startServer(TOKEN, "0");
  const stopServer = () => server[Symbol.asyncDispose]();
  resources.defer(stopServer);
  const url = new URL(server.url);
  const client = resources.adopt(new Client({ name: "test", version: "0" }), (mcpClient) => mcpClient.close());
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers: server.headers } }));

  const ownedResources = resources.move();
  return {
    origin: url.origin,
    home: home.path,
    gemLogin,
    taskIds,
    call: async (name, input) => JSON.parse((await client.callTool({ name, arguments: input })).content[0].text),
    /** Opens the link that the bridge prints at start-up. */
    async openConsole(options = {}) {
      const page = await browser.newPage(options);
      await page.goto(`http://jev:${TOKEN}@${url.host}/`, { waitUntil: "commit" });
      await page.getByRole("heading", { level: 1 }).waitFor();
      return page;
    },
    stopServer,
    async restartServer(token = TOKEN) {
      await stopServer();
      server = await startServer(token, url.port);
    },
    [Symbol.asyncDispose]: () => ownedResources.disposeAsync(),
  };
}
