import { afterAll, expect, test } from "bun:test";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectBridge, createTempDirectory, runCli } from "../../support/bridge.ts";
import { startChromium } from "../../support/chromium.ts";
import { createHtmlResponse, startSite } from "../../support/site.ts";

const PASSWORD = "รหัส pass&word 42";
const COOKIE = "c00kie-value-9Zq4Wv8";

const site = startSite({
  "/": "<nav><a href=/guide>Guide</a></nav>",
  "/guide": `<main><h1>The guide</h1>${"<p>A line of the guide.</p>".repeat(600)}</main>`,
  "/account": ({ request }) =>
    request.headers.get("cookie") === `sid=${COOKIE}`
      ? `<h1>Account</h1><p>Session ${COOKIE}, password ${PASSWORD.replace("&", "&amp;")}</p><a href=/guide>Guide</a><button onclick="fetch('/x', {method: 'POST'})">Go on</button>`
      : "<h1>Sign in</h1><form method=post action=/session><input name=user aria-label=Username><input name=pass type=password aria-label=Password><button>Sign in</button></form>",
  "/session": ({ body }) =>
    new URLSearchParams(body).get("pass") === PASSWORD && body.includes("user=ann")
      ? new Response(null, { status: 303, headers: { location: "/account", "set-cookie": `sid=${COOKIE}` } })
      : createHtmlResponse(site.routes["/account"]({ request: new Request(site.url) })),
});
const directory = createTempDirectory();
const handoffDirectory = join(directory.path, "handoff");
mkdirSync(handoffDirectory, { mode: 0o700 });
const env = {
  JEV_BROWSER_PASSWORD_ORIGIN: site.url,
  JEV_BROWSER_HANDOFF_DIR: handoffDirectory,
  JEV_PASSWORD_SITE: PASSWORD,
  JEV_PASSWORD_WRONG: "wrong-one-1",
  JEV_COOKIE_SID: COOKIE,
};
const bridge = await connectBridge({ env });
afterAll(async () => {
  await bridge[Symbol.asyncDispose]();
  for (const resource of [site, directory]) resource[Symbol.dispose]();
});

const callNavigate = (input) => bridge.call("jev_navigate", { task: "Open Guide", start_url: site.url, ...input });
const accountInput = { start_url: `${site.url}/account` };
function writeSecretFile(path, text) {
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

test.each([
  ["markdown", "# The guide"],
  ["html", "<h1>The guide</h1>"],
  ["aria", 'heading "The guide" [level=1]'],
])("jev_navigate returns the final page as %s", async (format, expectedContent) => {
  const result = await callNavigate({ format, max_chars: "200", screenshot: "none", an_unknown_argument: 1 });
  expect(result).toMatchObject({
    status: "done",
    format,
    max_chars: 200,
    page: { truncated: true, content: expect.stringContaining(expectedContent) },
  });
  expect([result.page.content.length, result.image]).toEqual([200, undefined]);
});

test("the default reply has truncated text and a screenshot, and its cursor returns the remainder", async () => {
  const { page, bytes, cursor, session_id, image } = await callNavigate({});
  expect([page.content, image.mimeType]).toEqual([expect.stringContaining("The guide\nA line"), "image/jpeg"]);
  expect(bytes).toBeLessThan(10_240);
  const remainder = await bridge.session(session_id).read({ cursor, max_bytes: 50_000 });
  expect(page.content.length + remainder.text.length).toBe(page.true_length);
});

test("jev_browse opens a session, jev_status returns its current page, and jev_stop ends it", async () => {
  const result = await bridge.call("jev_browse", { url: site.url, goal: "Open Guide", max_steps: 999 });
  expect(result).toMatchObject({
    ok: true,
    created: true,
    status: "done",
    steps_executed: 1,
    recent_actions: [{ kind: "click", page_changed: true }],
  });
  const { session_id } = result;
  await bridge.session(session_id).act({ action: "back" });
  expect(await bridge.call("jev_status", { session_id })).toMatchObject({
    page: { url: `${site.url}/` },
    visible_elements: [{ label: "Guide", operations: ["CLICK"] }],
  });
  expect((await bridge.call("jev_stop", { session_id })).status).toBe("stopped");
  expect((await bridge.call("jev_status", { session_id })).code).toBe("not_found");
});

test("a seed cookie authenticates only its own session", async () => {
  expect((await callNavigate({ ...accountInput, cookie_env: [{ name: "sid", env: "JEV_COOKIE_SID" }] })).status).toBe(
    "done",
  );
  expect(await callNavigate(accountInput)).toMatchObject({ status: "blocked", kind: "login" });
});

test("a password by reference signs in once, is redacted everywhere, and allows no other write", async () => {
  const password_file = writeSecretFile(join(handoffDirectory, "password"), `\ufeff${PASSWORD}\r\n`);
  const result = await callNavigate({ ...accountInput, task: "Log in as ann, then open Guide", password_file });
  expect(result).toMatchObject({
    status: "done",
    final_url: `${site.url}/guide`,
    password_filled: true,
    screenshot_suppressed: "credential-fill",
  });
  expect([existsSync(password_file), result.image]).toEqual([false, undefined]);
  const tab = bridge.session(result.session_id);
  expect((await tab.act({ action: "back" })).text).toContain("Session [redacted], password [redacted]");
  expect((await tab.click("Go on")).code).toBe("refused");
  expect(bridge.output.join()).not.toMatch(/word 42|c00kie/);
});

test("a wrong password is submitted once, and no password is sent to another origin", async () => {
  const initialCount = site.getRequests("/session").length;
  const signInInput = { task: "Sign in", values: { Username: "ann" } };
  expect((await callNavigate({ ...accountInput, ...signInInput, password_env: "JEV_PASSWORD_WRONG" })).status).toBe(
    "blocked",
  );
  expect(
    (
      await callNavigate({
        ...signInInput,
        start_url: `${site.crossSiteUrl}/account`,
        password_env: "JEV_PASSWORD_SITE",
      })
    ).status,
  ).not.toBe("done");
  expect(site.getRequests("/session")).toHaveLength(initialCount + 1);
  expect((await callNavigate({ ...accountInput, ...signInInput, password_env: "JEV_PASSWORD_SITE" })).status).toBe(
    "done",
  );
});

test("an invalid credential reference is a tool error", async () => {
  expect(await callNavigate({ password_env: "JEV_PASSWORD_UNSET" })).toMatchObject({
    ok: false,
    code: "invalid_settings",
  });
});

test("the run command prints JSON and progress, and saves a screenshot and a video", async () => {
  const [screenshotPath, videoPath] = ["shot.jpg", "run.webm"].map((name) => join(directory.path, name));
  const { stdout, stderr, code } = await runCli([
    "run",
    "Open Guide",
    site.url,
    "--format",
    "markdown",
    "--screenshot",
    screenshotPath,
    "--record",
    videoPath,
  ]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('1. click link "Guide"')]);
  expect(JSON.parse(stdout)).toMatchObject({
    status: "done",
    video_path: videoPath,
    page: { content: expect.stringContaining("# The guide") },
  });
  const readHexPrefix = async (path, length) =>
    Buffer.from(await Bun.file(path).slice(0, length).bytes()).toString("hex");
  expect([await readHexPrefix(screenshotPath, 2), await readHexPrefix(videoPath, 4)]).toEqual(["ffd8", "1a45dfa3"]);
  expect(Bun.file(videoPath).size).toBeGreaterThan(1000);
});

test("the run command reads a password from stdin and a cookie from a file, and exits nonzero on invalid input", async () => {
  await using browser = await startChromium();
  const runArgs = ["run", "Open Guide", accountInput.start_url, "--cdp-endpoint", browser.url];
  const passwordRun = await runCli(
    [...runArgs, "--value", "Username=ann", "--password-file", "-", "--password-origin", site.url],
    { stdin: `${PASSWORD}\n` },
  );
  const cookieRun = await runCli([
    ...runArgs,
    "--cookie-file",
    `sid=@${writeSecretFile(join(directory.path, "cookie"), `${COOKIE}\n`)}`,
  ]);
  expect([passwordRun, cookieRun].map(({ stdout }) => JSON.parse(stdout).status)).toEqual(["done", "done"]);
  const invalidArgLists = [
    ["run", "Open Guide"],
    [...runArgs, "--max-steps", "0"],
    [...runArgs, "--bogus"],
    [...runArgs, "--password-file", "-"],
  ];
  expect(await Promise.all(invalidArgLists.map(async (args) => (await runCli(args, { stdin: "x" })).code))).toEqual([
    1, 1, 1, 2,
  ]);
});
