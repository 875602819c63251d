import { afterAll, expect, test } from "bun:test";
import { chmodSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { resolveCredentials } from "../../plugins/browse/credentials.ts";
import { BACKGROUND_CALL } from "../../src/util/index.ts";
import { createTempDirectory } from "../support/bridge.ts";

const ORIGIN = "https://shop.invalid";
const directory = createTempDirectory();
const handoffDirectory = join(directory.path, "handoff");
mkdirSync(handoffDirectory, { mode: 0o700 });
afterAll(() => directory[Symbol.dispose]());

function writeSecretFile(path, text, mode = 0o600) {
  writeFileSync(path, text);
  chmodSync(path, mode);
  return path;
}

const outsideFile = writeSecretFile(join(directory.path, "outside"), "x");
const validFile = writeSecretFile(join(handoffDirectory, "valid"), "cookie-value");
symlinkSync(outsideFile, join(handoffDirectory, "link"));
writeSecretFile(join(handoffDirectory, "readable"), "x", 0o644);
writeSecretFile(join(handoffDirectory, "empty"), "");
const env = { OTHER_SECRET: "x", JEV_COOKIE_SID: "cookie-value", JEV_COOKIE_INVALID: "a;b" };
const sources = { env, handoffDirectory, passwordOrigin: ORIGIN };

test.each([
  ["a variable without the prefix", { password_env: "OTHER_SECRET" }, "must begin with JEV_PASSWORD_"],
  ["an unset variable", { password_env: "JEV_PASSWORD_UNSET" }, "is not set"],
  [
    "an outside path",
    { password_file: outsideFile, cookie_file: [{ name: "sid", file: validFile }] },
    "not in the handoff directory",
  ],
  ["a parent-relative path", { password_file: "../outside" }, "not in the handoff directory"],
  ["a symbolic link", { password_file: "link" }, "is a link"],
  ["a world-readable file", { password_file: "readable" }, "Other users can read"],
  ["an empty file", { password_file: "empty" }, "has 0 bytes"],
  [
    "a cross-site cookie",
    { cookie_env: [{ name: "sid", env: "JEV_COOKIE_SID", domain: "other.invalid" }] },
    "does not match start_url",
  ],
  ["a cookie value with a semicolon", { cookie_env: [{ name: "sid", env: "JEV_COOKIE_INVALID" }] }, "semicolon"],
])("%s is rejected, and no file is deleted", async (_, references, message) => {
  await expect(resolveCredentials(references, ORIGIN, sources, BACKGROUND_CALL)).rejects.toThrow(message);
  expect([existsSync(outsideFile), existsSync(validFile)]).toEqual([true, true]);
});
