import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { toLinuxPath } from "../../scripts/windows/wine.ts";

/** Only Linux's Chromium creates these dangling symbolic links, which Wine cannot delete. */
function removeLockLinks(args) {
  const directory = /--user-data-dir=(.*)/.exec(args.join("\n"))[1];
  for (const name of ["SingletonLock", "SingletonSocket", "SingletonCookie"])
    rmSync(join(directory, name), { force: true });
}

/** Runs a Chromium for each connection of chrome-stub.ts, for as long as that connection lasts. */
export async function startBrowserRelay(executable) {
  const server = createServer((socket) => {
    // The bridge kills the stub, which resets the connection.
    const lines = createInterface({ input: socket }).on("error", () => {});
    lines.once("line", (line) => {
      const args = JSON.parse(line).map((text) => text.replace(/(?<=^--user-data-dir=).*/, toLinuxPath));
      // Wine runs as root, where Chromium has no sandbox.
      const browser = spawn(executable, ["--no-sandbox", ...args], {
        stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
        detached: true,
      });
      browser.stderr.on("data", (chunk) => {
        if (chunk.includes("DevTools listening")) removeLockLinks(args);
        socket.write(chunk);
      });
      socket.on("close", () => {
        if (browser.exitCode === null && browser.signalCode === null) process.kill(-browser.pid, "SIGKILL");
      });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: server.address().port, [Symbol.dispose]: () => void server.close() };
}
