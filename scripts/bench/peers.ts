import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { findBrowser } from "../../plugins/chromium/index.ts";
import { BINARY } from "../../test/support/bridge.ts";
import { CHROMIUM_FLAGS } from "../../test/support/chromium.ts";
import { BASELINE_NAME, connectBareCdp } from "./bare-cdp.ts";
import { connectStagehand, STAGEHAND_BROWSER_FLAGS } from "./stagehand.ts";

const PEERS_DIRECTORY = resolve(".cache/peers");
const PACKAGES = {
  "@playwright/mcp": "0.0.88",
  "chrome-devtools-mcp": "1.17.0",
  "agent-browser": "0.45.0",
  "@browserbasehq/stagehand": "4.4.0",
  "@jkudish/jev-browser": "0.4.1",
};
const getInstalledPath = (path) => join(PEERS_DIRECTORY, "node_modules", path);
/** npm installs one native package, the one for this platform. */
const findAgentBrowser = () =>
  getInstalledPath(`@agent-browser/${readdirSync(getInstalledPath("@agent-browser"))[0]}/bin/agent-browser`);

/** Installs the peers outside the product's dependencies. */
export function installPeers() {
  const isInstalled = ([name, version]) => {
    const manifestPath = getInstalledPath(`${name}/package.json`);
    return existsSync(manifestPath) && JSON.parse(readFileSync(manifestPath, "utf8")).version === version;
  };
  if (!Object.entries(PACKAGES).every(isInstalled)) {
    mkdirSync(PEERS_DIRECTORY, { recursive: true });
    writeFileSync(join(PEERS_DIRECTORY, "package.json"), JSON.stringify({ private: true, dependencies: PACKAGES }));
    const npm = Bun.spawnSync(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"], {
      cwd: PEERS_DIRECTORY,
      stderr: "inherit",
    });
    if (!npm.success) throw new Error(`npm install failed in ${PEERS_DIRECTORY}: exitCode=${npm.exitCode}`);
  }
  chmodSync(findAgentBrowser(), 0o755);
}

const findReference = (snapshot, name, pattern) =>
  pattern.exec(snapshot.split("\n").find((line) => line.includes(`"${name}"`) && pattern.test(line)))[1];

/** jev-browser cannot attach over CDP, so a script at its Playwright's browser path starts our Chromium. */
export function configureJevBrowser(home: string, jev) {
  const env = { ...jev.env, TYPESAFE_BASE_URL: jev.url, JEV_PROVIDER: "typesafe", PLAYWRIGHT_BROWSERS_PATH: home };
  const directory = getInstalledPath("@jkudish/jev-browser");
  const coreManifestPath = Bun.resolveSync(
    "playwright-core/package.json",
    dirname(Bun.resolveSync("playwright", directory)),
  );
  const { revision } = require(join(dirname(coreManifestPath), "browsers.json")).browsers.find(({ name }) =>
    name.endsWith("headless-shell"),
  );
  const shellPath = join(
    home,
    `chromium_headless_shell-${revision}/chrome-headless-shell-linux64/chrome-headless-shell`,
  );
  mkdirSync(dirname(shellPath), { recursive: true });
  const flags = CHROMIUM_FLAGS.map((flag) => `'${flag}'`).join(" ");
  writeFileSync(shellPath, `#!/bin/sh\nexec '${findBrowser(process.env)}' "$@" ${flags}\n`, { mode: 0o755 });
  return { command: ["node", join(directory, "dist/index.js")], env };
}

const createPlaywrightSubject = (name, flags, program = ["node", getInstalledPath("@playwright/mcp/cli.js")]) => ({
  name,
  command: (browser) => [...program, "--cdp-endpoint", browser.url, ...flags],
  createDriver: ({ call }) => ({
    navigate: (url) => call("browser_navigate", { url }),
    read: () => call("browser_snapshot"),
    find: (snapshot, label) => findReference(snapshot, label, /\[ref=(\w+)\]/),
    click: (target) => call("browser_click", { target }),
    fill: (target, text) => call("browser_type", { target, text }),
  }),
});

/** A jev-bridge executable: this build, or another one to compare it with. */
export const createBridgeSubject = (name: string, binary: string) => ({
  name,
  command: (browser) => [binary, "--cdp-endpoint", browser.url],
  createDriver({ call }) {
    let session_id: string | undefined;
    const act = (step) => call("jev_act", { session_id, steps: [step] });
    return {
      async navigate(url) {
        const reply = await act({ action: "navigate", url });
        ({ session_id } = JSON.parse(reply));
        return reply;
      },
      isPageInNavigationReply: true,
      read: () => call("jev_read", { session_id }),
      find: (snapshot, label) => JSON.parse(snapshot).elements.find(({ name }) => name === label).ref,
      click: (ref) => act({ action: "click", ref }),
      fill: (ref, text) => act({ action: "type", ref, text }),
    };
  },
});

/** Each is started as its documentation recommends, with statistics and update checks off. */
export const SUBJECTS = [
  createBridgeSubject("jev-bridge", BINARY),
  createPlaywrightSubject("Playwright MCP", []),
  createPlaywrightSubject(
    "Playwright MCP, tuned",
    "--snapshot-mode none --timeout-settle 0 --codegen none --image-responses omit --no-webmcp".split(" "),
  ),
  {
    name: "DevTools MCP",
    env: () => ({ CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1", CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" }),
    command: (browser) => [
      "node",
      getInstalledPath("chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js"),
      ...["--browserUrl", browser.url, "--no-usage-statistics", "--no-performance-crux"],
    ],
    createDriver: ({ call }) => ({
      navigate: (url) => call("navigate_page", { pageId: 1, url }),
      read: () => call("take_snapshot", { pageId: 1 }),
      find: (snapshot, label) => findReference(snapshot, label, /uid=(\S+) (?:button|link|textbox)/),
      click: (uid) => call("click", { pageId: 1, uid }),
      fill: (uid, value) => call("fill", { pageId: 1, uid, value }),
    }),
  },
  {
    name: "agent-browser",
    env: (browser, home) => ({
      AGENT_BROWSER_NO_VERSION_CHECK: "1",
      AGENT_BROWSER_CDP: new URL(browser.url).port,
      AGENT_BROWSER_SOCKET_DIR: home,
      AGENT_BROWSER_IDLE_TIMEOUT_MS: "120000",
    }),
    command: () => [findAgentBrowser(), "mcp"],
    createDriver: ({ call }) => ({
      navigate: (url) => call("agent_browser_open", { url }),
      read: () => call("agent_browser_snapshot"),
      // Its default snapshot omits plain text, which includes the result of a click.
      readText: () => call("agent_browser_snapshot", { interactive: false }),
      find: (snapshot, label) => `@${findReference(snapshot, label, /ref=(\w+)/)}`,
      click: (selector) => call("agent_browser_click", { selector }),
      fill: (selector, text) => call("agent_browser_fill", { selector, text }),
      close: () => call("agent_browser_close"),
    }),
  },
  {
    name: "Stagehand",
    browserFlags: STAGEHAND_BROWSER_FLAGS,
    attach: (browser) => connectStagehand(browser, Bun.resolveSync("@browserbasehq/stagehand", PEERS_DIRECTORY)),
  },
  { name: BASELINE_NAME, attach: connectBareCdp },
];

/** The upstream tools as our binary serves them, and the upstream server. */
export const UPSTREAM_SUBJECTS = [
  createPlaywrightSubject("jev-bridge", ["--plugins", "playwright"], [BINARY]),
  SUBJECTS[1],
];
