import { chmodSync } from "node:fs";
import { join, resolve } from "node:path";
import { $ } from "bun";

const WINE_DIRECTORY = resolve(import.meta.dir, "../../.cache/wine");
const ROOT = join(WINE_DIRECTORY, "root");
const RUN_IN_ROOT = join(import.meta.dir, "run-in-root.sh");
const WINE_ENV = {
  PATH: "/usr/sbin:/usr/bin:/sbin:/bin",
  LANG: "C.UTF-8",
  WINEPREFIX: "/prefix",
  WINEDEBUG: "-all",
  // Otherwise Wine offers to download Mono and Gecko.
  WINEDLLOVERRIDES: "mscoree=;mshtml=",
};

export const DRIVE_C = join(ROOT, WINE_ENV.WINEPREFIX, "drive_c");

/** Drive Z: is the root of the file system, of which Wine sees /tmp and /dev. */
export const toWindowsPath = (path: string) => `Z:${path.replaceAll("/", "\\")}`;
export const toLinuxPath = (path: string) =>
  path.replaceAll("\\", "/").replace(/^([CZ]):/i, (_, drive) => (/c/i.test(drive) ? DRIVE_C : ""));

const quoteShellWord = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** Writes a shell script that runs the Windows `command`, followed by the script's own arguments. */
export async function writeLauncher(path: string, command: string[], env: Record<string, string>) {
  const assignments = Object.entries({ ...WINE_ENV, ...env }).map(([name, value]) => `${name}=${value}`);
  // Debian's Wine aborts if TMPDIR is set.
  const words = [
    "/usr/bin/env",
    "--unset=TMPDIR",
    ...assignments,
    RUN_IN_ROOT,
    ROOT,
    "/usr/lib/wine/wine64",
    ...command,
  ];
  await Bun.write(path, `#!/bin/sh\nexec ${words.map(quoteShellWord).join(" ")} "$@"\n`);
  chmodSync(path, 0o755);
}

/** Installs Wine if necessary, and keeps its server running until the result is disposed. */
export async function startWine() {
  await $`${join(import.meta.dir, "setup-wine.sh")} ${WINE_DIRECTORY}`;
  const runProgram = async (program: string, ...args: string[]) => {
    // Wine's background processes would keep a pipe open.
    const options = { cwd: "/tmp", env: WINE_ENV, stdio: ["ignore", "ignore", "ignore"] } as const;
    const exitCode = await Bun.spawn([RUN_IN_ROOT, ROOT, `/usr/lib/wine/${program}`, ...args], options).exited;
    if (exitCode !== 0) throw new Error(`${[program, ...args].join(" ")} exited with code ${exitCode}.`);
  };
  await runProgram("wineserver64", "--persistent");
  await using stack = new AsyncDisposableStack();
  stack.defer(() => runProgram("wineserver64", "--kill"));
  await runProgram("wine64", "wineboot");
  return stack.move();
}
