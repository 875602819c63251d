/** Lowers the cost of browsers and temporary files in `bun test`. The benchmark and the demo do not load this file. */
import { afterAll } from "bun:test";
import { existsSync, mkdtempSync, readFileSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const TMPFS_DIRECTORY = "/dev/shm";
const MIN_TMPFS_BYTES = 4 * 2 ** 30;
const LAUNCHER = join(import.meta.dir, "chromium-launcher.sh");
const DEBIAN_CHROMIUM = "/usr/bin/chromium";

/** Containers often mount it small, or `noexec`, and some tests run executables from a temporary directory. */
function isTmpfsUsable() {
  // Under Wine, Bun resolves no package below /dev.
  if (process.env.TEST_WINDOWS_LAUNCHER) return false;
  if (process.platform !== "linux" || !existsSync(TMPFS_DIRECTORY)) return false;
  const { bavail, bsize } = statfsSync(TMPFS_DIRECTORY);
  return bavail * bsize >= MIN_TMPFS_BYTES && !/ \/dev\/shm .*noexec/.test(readFileSync("/proc/mounts", "utf8"));
}

// One parent directory also collects the files that killed processes leave behind.
const systemTempDirectory = tmpdir();
const tempDirectory = mkdtempSync(join(isTmpfsUsable() ? TMPFS_DIRECTORY : systemTempDirectory, "bridge-"));
process.env.TMPDIR = tempDirectory;
afterAll(() => {
  process.env.TMPDIR = systemTempDirectory;
  rmSync(tempDirectory, { recursive: true, force: true, maxRetries: 5 });
});

const browser = process.env.JEV_BRIDGE_BROWSER ?? DEBIAN_CHROMIUM;
if (browser !== LAUNCHER && existsSync(browser))
  Object.assign(process.env, { TEST_CHROMIUM: browser, JEV_BRIDGE_BROWSER: LAUNCHER });
