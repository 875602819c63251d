/** On-demand installation. Each function returns at once if its packages are installed. */
import { existsSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { runCommand } from "./server.ts";

const CACHE_DIRECTORY = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "jev-bridge-applications");
const INSTALL_TIMEOUT_MS = 900_000;

const runInstaller = (command) =>
  runCommand(command, { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" }, timeout: INSTALL_TIMEOUT_MS });

export async function installDebianPackages(...names) {
  const { stdout } = Bun.spawnSync(["dpkg-query", "--status", ...names]);
  if (String(stdout).match(/^Status: install ok installed$/gm)?.length === names.length) return;
  const aptGet = [...(process.getuid() === 0 ? [] : ["sudo"]), "apt-get", "-qq"];
  await runInstaller([...aptGet, "update"]);
  await runInstaller([...aptGet, "install", "-y", "--no-install-recommends", ...names]);
}

/** The marker file is written last, so an interrupted installation is repeated. */
async function installIntoCache(specifiers, createCommand) {
  const prefix = join(CACHE_DIRECTORY, specifiers[0].replace(/\W+/g, "-"));
  const markerPath = join(prefix, ".installed");
  if (!existsSync(markerPath)) {
    await runInstaller([...createCommand(prefix), ...specifiers]);
    writeFileSync(markerPath, specifiers.join("\n"));
  }
  return prefix;
}

/** Returns the environment's prefix. Requires `micromamba` on PATH. */
export const installCondaPackages = (...names) =>
  installIntoCache(names, (prefix) => [
    ..."micromamba create -qy --override-channels -c conda-forge -p".split(" "),
    prefix,
  ]);

/** Returns the `node_modules` directory. */
export async function installNpmPackages(...specifiers) {
  const createCommand = (prefix) => [
    ..."npm install --ignore-scripts --no-audit --no-fund --prefix".split(" "),
    prefix,
  ];
  return join(await installIntoCache(specifiers, createCommand), "node_modules");
}
