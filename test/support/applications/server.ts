import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { getUnusedUrl, waitUntil } from "../site.ts";
import { createTempDirectory } from "../temp-directory.ts";

const START_TIMEOUT_MS = 120_000;

/** Returns the command's stdout, or throws with its output. */
export async function runCommand(command, options = {}) {
  const child = Bun.spawn(command, { timeout: START_TIMEOUT_MS, stderr: "pipe", ...options });
  const [stdout, stderr, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (exitCode !== 0) throw new Error(`${command.join(" ")} failed: exitCode=${exitCode}\n${stdout}${stderr}`);
  return stdout;
}

/** Returns the response, or throws if its status is an error. `json` is the body of a POST unless `method` is given. */
export async function fetchOk(url, { json, ...init } = {}) {
  const headers = { ...(json && { "content-type": "application/json" }), ...init.headers };
  const response = await fetch(url, {
    ...(json && { method: "POST", body: JSON.stringify(json) }),
    signal: AbortSignal.timeout(START_TIMEOUT_MS),
    ...init,
    headers,
  });
  if (response.status >= 400) throw new Error(`${url} failed: status=${response.status} ${await response.text()}`);
  return response;
}

/** A temporary directory, a free loopback port and the processes that use them. Disposal removes all three. */
function createSandbox() {
  const stack = new AsyncDisposableStack();
  const { path: directory } = stack.use(createTempDirectory("bridge-application-"));
  const url = getUnusedUrl();
  // A proxy on a closed port makes the server's own outgoing requests fail locally.
  const proxyUrl = getUnusedUrl();
  const proxyEnv = Object.fromEntries(
    ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"].map((name) => [name, proxyUrl]),
  );
  const baseEnv = { PATH: process.env.PATH, HOME: directory, TMPDIR: directory, LANG: "C.UTF-8", ...proxyEnv };
  const resolvePath = (...parts) => join(directory, ...parts);

  const logPath = resolvePath("server.log");

  /** Returns a function that tells whether the process is running. */
  function spawnServer(command, { env, cwd = directory } = {}) {
    const log = openSync(logPath, "a");
    const options = { cwd, env: { ...baseEnv, ...env }, stdio: ["ignore", log, log], detached: true };
    const child = spawn(command[0], command.slice(1), options);
    closeSync(log);
    const exited = new Promise((resolve) => child.on("close", resolve));
    const isRunning = () => child.exitCode === null && child.signalCode === null;
    stack.defer(async () => {
      if (isRunning()) process.kill(-child.pid, "SIGKILL");
      await exited;
    });
    return isRunning;
  }

  /** Resolves when the process answers at `url`. */
  async function startServer(command, options) {
    const isRunning = spawnServer(command, options);
    await waitUntil(async () => {
      if (!isRunning()) throw new Error(`${command[0]} exited during startup:\n${readFileSync(logPath, "utf8")}`);
      const response = await fetch(url, { redirect: "manual" }).catch(() => Bun.sleep(100));
      return response?.status < 500;
    }, START_TIMEOUT_MS);
  }

  return {
    url,
    port: new URL(url).port,
    resolvePath,
    spawnServer,
    startServer,
    run: (command, { env, ...options } = {}) =>
      runCommand(command, { cwd: directory, env: { ...baseEnv, ...env }, ...options }),
    /** `files` maps relative paths to contents. */
    writeFiles(files) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(resolvePath(path)), { recursive: true });
        writeFileSync(resolvePath(path), content);
      }
    },
    startPhpServer(documentRoot, env = {}) {
      const settings = [`session.save_path=${directory}`, "opcache.enable_cli=1", "sendmail_path=true"];
      const command = ["php", ...settings.flatMap((setting) => ["-d", setting]), "-S", new URL(url).host];
      return startServer(command, { cwd: documentRoot, env: { PHP_CLI_SERVER_WORKERS: "3", ...env } });
    },
    stack,
  };
}

/** Wraps `setUp(sandbox)` as a launcher. The sandbox is disposed with the application, or when `setUp` throws. */
export const defineLauncher = (setUp) => async () => {
  const sandbox = createSandbox();
  const dispose = () => sandbox.stack.disposeAsync();
  try {
    return { url: sandbox.url, ...(await setUp(sandbox)), [Symbol.asyncDispose]: dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
};
