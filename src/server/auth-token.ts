import { randomBytes } from "node:crypto";
import { chmodSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { createFileOnce, Failure } from "../util/index.ts";

const TOKEN_FILE = "http-token";
const OWNER_ONLY_MODE = 0o600;

/** Returns the token in the home directory, and generates it on first use. */
export function loadAuthToken(home: string): string {
  const path = join(home, TOKEN_FILE);
  let token: string;
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    createFileOnce(path, `${randomBytes(32).toString("hex")}\n`);
    if (statSync(path).mode & 0o077) chmodSync(path, OWNER_ONLY_MODE);
    token = readFileSync(path, "utf8").trim();
  } catch (cause) {
    throw new Failure("invalid_settings", `Cannot store the HTTP token in ${path}: ${String(cause)}.`, {
      hint: "Set JEV_BRIDGE_HOME to a writable directory, or set JEV_BROWSER_AUTH_TOKEN.",
      cause,
    });
  }
  if (/^[\w-]{16,}$/.test(token)) return token;
  throw new Failure("invalid_settings", `${path} does not contain a token of 16 or more letters and digits.`, {
    hint: "Delete the file, and the next start generates a token.",
  });
}
