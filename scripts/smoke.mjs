// Runs an executable as a new user would: node scripts/smoke.mjs FILE. It needs only Node and an installed browser.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const directory = mkdtempSync(join(tmpdir(), "smoke โฟลเดอร์ "));
const binary = join(directory, `jev-bridge${extname(process.argv[2]) === ".exe" ? ".exe" : ""}`);
copyFileSync(process.argv[2], binary);
chmodSync(binary, 0o755);
writeFileSync(join(directory, "custom.ts"), 'export default { name: "custom", setup: (): object => ({}) };');
writeFileSync(join(directory, "jev-bridge.toml"), '\ufeffplugins = ["browse", "rules", "custom.ts"]\r\n');

const site = createServer(({ url }, response) =>
  response
    .setHeader("content-type", "text/html; charset=utf-8")
    .end(url === "/guide" ? "<h1>คู่มือ</h1>" : "<a href=/guide>คู่มือ</a>"),
).listen(0, "127.0.0.1");
await once(site, "listening");
const url = `http://127.0.0.1:${site.address().port}/`;
const options = { cwd: directory, env: { ...process.env, JEV_BRIDGE_HOME: directory }, timeout: 90_000 };
const runBinary = async (...args) => (await promisify(execFile)(binary, args, options)).stdout;

assert.match(await runBinary("doctor"), /Plugins: .*custom[\s\S]*Nothing failed/);
assert.equal(JSON.parse(await runBinary("run", "เปิดหน้าคู่มือ", url)).final_url, `${url}guide`);

const { command, args } = JSON.parse(await runBinary("setup", "cursor", "--jev-mode", "all", "--headless")).mcpServers
  .jev;
const server = spawn(command, args, { ...options, stdio: ["pipe", "pipe", "inherit"] });
const params = { name: "browser_navigate", arguments: { url } };
server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`);
assert.match((await once(createInterface({ input: server.stdout }), "line"))[0], /Page URL/);
server.stdin.end();
assert.deepEqual(await once(server, "exit"), [0, null]);

site.close();
rmSync(directory, { recursive: true, force: true, maxRetries: 10 });
console.log("The executable works.");
