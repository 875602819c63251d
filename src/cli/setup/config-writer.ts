import {
  accessSync,
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding.js";
import { Failure, isRecord, parseJson } from "../../util/index.ts";
import { mergeConfig } from "./config-formats.ts";
import type { McpHost } from "./hosts.ts";
import { SERVER_NAME, type ServerEntry } from "./server-entry.ts";

const OWNER_ONLY_MODE = 0o600;

function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error("it is not valid UTF-8. Save it as UTF-8 (in Notepad: File, Save as, Encoding).", { cause });
  }
}

/** Returns the backup's path. An earlier backup is never overwritten. */
function backUpFile(path: string): string {
  const timestamp = new Date().toISOString().replace(/[:.]/g, "-");
  const backupPath = `${path}.${timestamp}.bak`;
  copyFileSync(path, backupPath, constants.COPYFILE_EXCL);
  return backupPath;
}

/** The host may be running, and must never read half a file. */
function replaceFile(path: string, contents: Uint8Array, mode: number): void {
  mkdirSync(dirname(path), { recursive: true });
  const temporaryPath = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(temporaryPath, contents, { mode, flush: true });
    chmodSync(temporaryPath, mode);
    renameSync(temporaryPath, path);
  } finally {
    rmSync(temporaryPath, { force: true });
  }
}

function updateFile(host: McpHost, path: string, entry: ServerEntry): string[] {
  const originalBytes = existsSync(path) ? readFileSync(path) : undefined;
  const { text, previousEntry } = mergeConfig(host, originalBytes ? decodeText(originalBytes) : "", entry);
  const warnings =
    host.format === "json" && parseJson(text) === undefined
      ? [`The file has comments or a trailing comma. They were kept, but ${host.title} expects plain JSON.`]
      : [];
  // Always UTF-8 without a byte-order mark, which every host reads.
  const bytes = Buffer.from(text);
  if (originalBytes?.equals(bytes)) return [`${path} is already up to date.`, ...warnings];
  if (!originalBytes) {
    replaceFile(path, bytes, OWNER_ONLY_MODE);
    return [`Created ${path}`];
  }
  // A rename would succeed even on a read-only file.
  accessSync(path, constants.W_OK);
  const backupPath = backUpFile(path);
  const hasToken = "url" in entry.connection;
  // A symbolic link, as in a dotfiles repository, stays one.
  replaceFile(realpathSync(path), bytes, hasToken ? OWNER_ONLY_MODE : statSync(path).mode & 0o777);
  const previousArgs = isRecord(previousEntry) && Array.isArray(previousEntry.args) ? previousEntry.args : [];
  const args = [entry.connection.args].flat();
  if (previousArgs.some((argument) => !args.includes(argument)))
    warnings.push("The previous entry had other arguments. To keep them, pass them to setup; the backup has them.");
  const action = previousEntry ? `Updated "${SERVER_NAME}" in` : `Added "${SERVER_NAME}" to`;
  return [`${action} ${path}`, `Backup: ${backupPath}`, ...warnings];
}

/** Merges `entry` into the file at `path`, and returns the lines of a report. A failure leaves the file unchanged. */
export function writeConfig(host: McpHost, path: string, entry: ServerEntry): string[] {
  try {
    return updateFile(host, path, entry);
  } catch (cause) {
    const problem = (cause instanceof Error ? cause.message : String(cause)).replace(/\.?$/, ".");
    throw new Failure("invalid_settings", `${path} was not changed: ${problem}`, {
      hint: `Correct it and run this again, or merge the output of "jev-bridge setup ${host.name}" by hand.`,
      cause,
    });
  }
}
