#!/usr/bin/env node
// The npm package's command. It runs under Node, and starts the bridge on the Bun that the package depends on.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { BUN_TARGET, findBun } from "./bun-lookup.mjs";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const entry = join(root, "dist", "library", "jev-bridge.js");
const bun = findBun();

if (!bun || !existsSync(entry)) {
  const problem = bun ? `${entry} was not built` : `Bun is not installed for ${BUN_TARGET}`;
  console.error(`jev-bridge: ${problem}. Install the package again, with its scripts and optional dependencies.`);
  process.exit(2);
}

// Bun would otherwise load the working directory's .env and run its bunfig.toml.
const flags = ["--no-env-file", "--no-install", `--config=${join(root, "bunfig.toml")}`];
const child = spawn(bun, [...flags, entry, ...process.argv.slice(2)], { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code) => process.exit(code ?? 1));
