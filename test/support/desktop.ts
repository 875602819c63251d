import { spawn } from "node:child_process";
import { once } from "node:events";
import { waitUntil } from "./site.ts";

/** An X server on an unused display, with a window manager, for headed browsers. */
export async function startDesktop() {
  const server = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp", "-noreset"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [displayNumber] = await once(server.stdout, "data");
  const env = { ...process.env, DISPLAY: `:${String(displayNumber).trim()}` };
  const windowManager = spawn("openbox", ["--sm-disable"], { env, stdio: "ignore" });
  /** Resolves with the command's output, which is empty if it failed. */
  const runXdotool = async (...args) =>
    (await Bun.spawn(["xdotool", ...args], { env, stderr: "ignore" }).stdout.text()).trim();
  await waitUntil(() => runXdotool("get_num_desktops"), 20_000);
  return {
    env,
    runXdotool,
    async [Symbol.asyncDispose]() {
      windowManager.kill("SIGKILL");
      server.kill();
      await once(server, "exit");
    },
  };
}
