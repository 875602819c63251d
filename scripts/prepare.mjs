// npm runs this before it packs the project, and twice when it installs it from git.
import { execFileSync, execSync } from "node:child_process";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { findBun } from "../bin/bun-lookup.mjs";

const {
  _PACOTE_NO_PREPARE_: isGitInstall,
  npm_config_global: globalSetting,
  npm_config_global_prefix: prefix = "",
} = process.env;
const stdio = ["ignore", 2, 2];
const target = resolve(prefix, process.platform === "win32" ? "" : "lib", "node_modules", "jev-bridge");
/** Tells the second run that the first has built everything. */
const PREPARED_MARKER = "dist/prepared-for-global-install";

const isTargetLinkedToClone = () =>
  existsSync(target) && lstatSync(target).isSymbolicLink() && realpathSync(target) === realpathSync(".");
const removeDirectory = (path) => rmSync(path, { recursive: true, force: true, maxRetries: 5 });

/**
 * With --global, npm prepares a git clone by linking it over the package that it is installing, and then deletes the
 * clone. So the symlink is replaced by a directory, and the package's dependencies are reinstalled in it. The build
 * needs no others: nothing can import a global package, so its types are left out.
 */
function prepareGlobalInstall() {
  rmSync(target);
  // npm is still extracting into the target's node_modules, so this one is filled elsewhere and then renamed.
  const stagingDirectory = join(target, "staging");
  mkdirSync(stagingDirectory, { recursive: true });
  // It may go on extracting after the rename, so both trees must have the same versions. npm resolves its own without
  // the lock file and the development dependencies, and so does this.
  const { devDependencies: _, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
  writeFileSync(join(stagingDirectory, "package.json"), JSON.stringify(manifest));
  const flags =
    "--no-package-lock --include=optional --ignore-scripts --global=false --prefix=. --prefer-offline --no-audit --no-fund";
  execSync(`npm install ${flags}`, { cwd: stagingDirectory, stdio });

  removeDirectory("node_modules");
  symlinkSync(join(stagingDirectory, "node_modules"), "node_modules", "junction");
  execFileSync(findBun(), ["scripts/build.ts", "library", "no-types"], { stdio });
  rmSync("node_modules");
  writeFileSync(PREPARED_MARKER, "");

  const targetModules = join(target, "node_modules");
  if (existsSync(targetModules)) renameSync(targetModules, join(stagingDirectory, "incomplete"));
  renameSync(join(stagingDirectory, "node_modules"), targetModules);
  removeDirectory(stagingDirectory);
}

function preparePackage() {
  // A plain `npm install` has already installed the build tools.
  if (process.env.npm_command === "pack" || !existsSync("node_modules/typescript"))
    execSync("node scripts/setup.mjs", { stdio });
  execSync("bun scripts/build.ts library", { stdio });
}

if (isGitInstall && globalSetting === "true" && isTargetLinkedToClone()) prepareGlobalInstall();
else if (!existsSync(PREPARED_MARKER)) preparePackage();
