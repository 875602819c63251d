import { spawn } from "node:child_process";
import { once } from "node:events";

const PROGRESS_INTERVAL_MS = 5000;

/** Runs a command with its output on stderr, and reports its elapsed time as it runs. Returns whether it succeeded. */
export async function runStep(description, [command, ...args], intervalMs = PROGRESS_INTERVAL_MS) {
  const startedAt = performance.now();
  const printElapsed = (state) =>
    console.error(`  ${description}: ${state} ${Math.round((performance.now() - startedAt) / 1000)} s`);
  console.error(`${description}...`);
  const timer = setInterval(printElapsed, intervalMs, "running for");
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const child = spawn(command, args, { stdio: ["inherit", 2, 2], env, shell: process.platform === "win32" });
  const [code] = await once(child, "exit").catch((error) => [void console.error(error.message)]);
  clearInterval(timer);
  printElapsed(code === 0 ? "finished in" : "failed after");
  return code === 0;
}
