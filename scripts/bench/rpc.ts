import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const REQUEST_TIMEOUT_MS = 120_000;

/** A minimal JSON-RPC client, so that the measurements exclude SDK overhead. */
export async function startServer(command: string[], env: Record<string, string | undefined>, cwd: string) {
  const startedAt = performance.now();
  const child = spawn(command[0], command.slice(1), { env, cwd, stdio: ["pipe", "pipe", "ignore"] });
  const pendingRequests = new Map();
  const exited = new Promise((resolve) => child.on("exit", resolve));
  let lastId = 0;
  createInterface({ input: child.stdout }).on("line", (line) => {
    const { id, result, error, method } = line.startsWith("{") ? JSON.parse(line) : {};
    if (!method) pendingRequests.get(id)?.(result ?? { isError: true, content: [{ text: error?.message }] });
  });
  const sendMessage = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const sendRequest = (method, params) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(
        reject,
        REQUEST_TIMEOUT_MS,
        new Error(`${command.join(" ")} timed out: method=${method}`),
      ).unref();
      pendingRequests.set(++lastId, (result) => {
        clearTimeout(timer);
        resolve(result);
      });
      sendMessage({ id: lastId, method, params });
    });

  await sendRequest("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "bench", version: "0" },
  });
  sendMessage({ method: "notifications/initialized" });
  const toolList = await sendRequest("tools/list", {});
  return {
    pid: child.pid,
    startMs: performance.now() - startedAt,
    listBytes: Buffer.byteLength(JSON.stringify(toolList)),
    getMemoryMb: () => Number(Bun.spawnSync(["ps", "-o", "rss=", "-p", String(child.pid)]).stdout.toString()) / 1024,
    /** The text of a tool's reply. */
    async call(name, input = {}) {
      const { content, isError } = await sendRequest("tools/call", { name, arguments: input });
      const text = content.map((block) => block.text ?? "").join("\n");
      if (isError) throw new Error(`${name}: ${text.slice(0, 400)}`);
      return text;
    },
    async stop() {
      child.stdin.end();
      const timer = setTimeout(() => child.kill("SIGKILL"), 3000);
      await exited;
      clearTimeout(timer);
    },
  };
}
