// Installs the npm dependencies and, with the argument `demo` or `test`, the system packages of that command.
// It runs under Node, because Bun is one of the dependencies.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { runStep } from "./run-step.mjs";

const LOCK_HASH_FILE = "node_modules/.lock-hash";

const isOnPath = (program) =>
  (process.env.PATH ?? "").split(delimiter).some((directory) => existsSync(join(directory, program)));

/** Each Debian package, with a check of whether it or an equivalent is installed. */
const DEMO_PACKAGES = {
  chromium: () => Boolean(process.env.JEV_BRIDGE_BROWSER) || isOnPath("chromium"),
  "python3.11-doc": () => existsSync("/usr/share/doc/python3.11/html/index.html"),
};
const TEST_PACKAGES = {
  ...DEMO_PACKAGES,
  dokuwiki: () => existsSync("/usr/share/dokuwiki/doku.php"),
  "php-cli": () => isOnPath("php"),
  "php-xml": () => spawnSync("php", ["--ri", "xml"]).status === 0,
  shaarli: () => existsSync("/usr/share/shaarli/index.php"),
  adb: () => isOnPath("adb"),
  git: () => isOnPath("git"),
  openssl: () => isOnPath("openssl"),
  xvfb: () => isOnPath("Xvfb"),
  openbox: () => isOnPath("openbox"),
  xdotool: () => isOnPath("xdotool"),
  procps: () => isOnPath("pgrep"),
};

async function installDependencies() {
  const lockHash = createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");
  if (existsSync(LOCK_HASH_FILE) && readFileSync(LOCK_HASH_FILE, "utf8") === lockHash) return;
  const isInstalled = await runStep("Installing Bun and the npm dependencies", [
    "npm",
    "ci",
    "--include=dev",
    // A global install from git passes its settings to the scripts that it runs.
    "--global=false",
    "--prefix=.",
    "--dry-run=false",
    "--prefer-offline",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
  ]);
  if (!isInstalled) process.exit(1);
  // Bun's install script links its executable, and is the only install script that is needed.
  const { status } = spawnSync(process.execPath, ["install.js"], { cwd: "node_modules/bun", stdio: "inherit" });
  if (status !== 0) process.exit(1);
  writeFileSync(LOCK_HASH_FILE, lockHash);
}

/** Returns the names of the `packages` that are still missing. */
async function installSystemPackages(packages) {
  const listMissing = () => Object.keys(packages).filter((name) => !packages[name]());
  const missing = listMissing();
  if (missing.length === 0 || !existsSync("/etc/debian_version")) return missing;
  const apt = [...(process.getuid() === 0 ? [] : ["sudo"]), "apt-get", "-qq"];
  // Progress lines would overwrite sudo's password prompt.
  if (apt[0] === "sudo") {
    console.error(`Installing ${missing.join(", ")} needs sudo.`);
    spawnSync("sudo", ["apt-get", "--version"], { stdio: ["inherit", "ignore", 2] });
  }
  const installPackages = (...names) =>
    runStep(`Installing ${names.join(", ")}`, [...apt, "install", "-y", "--no-install-recommends", ...names]);
  // apt installs nothing if one package is unavailable, so each is then installed separately.
  if ((await runStep("Updating apt's package lists", [...apt, "update"])) && !(await installPackages(...missing)))
    for (const name of missing) await installPackages(name);
  return listMissing();
}

await installDependencies();

if (process.argv[2] === "demo") {
  const missing = await installSystemPackages(DEMO_PACKAGES);
  if (missing.length > 0)
    console.error(
      `Not installed: ${missing.join(", ")}. The demo falls back to an installed Chrome or Edge, and to a sample site.`,
    );
  console.error("Building dist/jev-bridge...");
}

if (process.argv[2] === "test") {
  const missing = await installSystemPackages(TEST_PACKAGES);
  if (missing.length > 0) {
    console.error(
      `Missing system packages: ${missing.join(", ")}. On Debian 12, run: sudo apt-get install ${missing.join(" ")}
"npm run test:unit" runs without them.`,
    );
    process.exit(1);
  }
}
