import { expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { QuarantineStore } from "../../plugins/quarantine/store.ts";
import { migrateSettings } from "../../src/cli/home-migration.ts";
import { findLegacyHomes, getConfigDirectory } from "../../src/runtime/index.ts";
import { createLegacyRow, REDIRECTED_HOME, SHARED_HOME, writeLegacyList } from "../support/legacy-home.ts";
import { createFileTree } from "../support/temp-directory.ts";

function createProfile(files = {}) {
  const directory = createFileTree(files);
  const env = { USERPROFILE: directory.path };
  const home = getConfigDirectory(env, "win32");
  const databasePath = join(home, "quarantine.sqlite");
  return {
    ...directory,
    env,
    home,
    databasePath,
    writeList: (legacyHome, rows) => writeLegacyList(join(directory.path, legacyHome), rows),
    migrateSettings: () => migrateSettings(home, findLegacyHomes(env, "win32")),
    readHomeFiles: (pattern) =>
      readdirSync(home).flatMap((name) => (pattern.test(name) ? readFileSync(join(home, name), "utf8") : [])),
    /** Opens the list as a new process would. */
    async useStore(legacyPaths, action = (store) => store.listEntries()) {
      const store = new QuarantineStore(databasePath, legacyPaths);
      return action(store).finally(() => store.close());
    },
  };
}

test("only the default home on Windows has earlier locations", () => {
  using profile = createProfile({ [`${SHARED_HOME}/file`]: "", [`${REDIRECTED_HOME}/file`]: "" });
  expect(profile.home).toBe(join(profile.path, ".jev-bridge"));
  const expected = [SHARED_HOME, REDIRECTED_HOME].map((path) => join(profile.path, path));
  expect(findLegacyHomes(profile.env, "win32")).toEqual(expected);
  expect(findLegacyHomes({ ...profile.env, JEV_BRIDGE_HOME: profile.path }, "win32")).toEqual([]);
  expect(findLegacyHomes(profile.env, "linux")).toEqual([]);
  expect(getConfigDirectory({ HOME: "/u" }, "linux")).toBe("/u/.config/jev-bridge");
  expect(getConfigDirectory({ HOME: "/u" }, "darwin")).toBe("/u/Library/Application Support/jev-bridge");
});

test("every row of both lists is kept, and the originals are unchanged", async () => {
  using profile = createProfile();
  const [first, second, third] = [
    createLegacyRow(1, { moved_to: "Issue-Proxy" }),
    createLegacyRow(2),
    createLegacyRow(3),
  ];
  const laterSecond = createLegacyRow(2, { issue_group: "Issue-Unknown", since: "2026-12-02T00:00:00.000Z" });
  const paths = [
    profile.writeList(SHARED_HOME, [first, laterSecond]),
    profile.writeList(REDIRECTED_HOME, [second, third]),
  ];
  const originals = paths.map((path) => readFileSync(path));
  expect(await profile.useStore(paths)).toEqual([first, second, third]);
  using database = new DatabaseSync(profile.databasePath);
  expect(database.prepare("SELECT * FROM imported ORDER BY since, profile_id").all()).toEqual([
    first,
    second,
    third,
    laterSecond,
  ]);
  expect(paths.map((path) => readFileSync(path))).toEqual(originals);
});

test("a released profile stays released, while a list or row that appears later is imported", async () => {
  using profile = createProfile();
  const redirectedPath = profile.writeList(REDIRECTED_HOME, [createLegacyRow(1)]);
  expect(await profile.useStore([redirectedPath], (store) => store.removeEntries(["1"]))).toHaveLength(1);
  profile.writeList(REDIRECTED_HOME, [createLegacyRow(2)]);
  const sharedPath = profile.writeList(SHARED_HOME, [createLegacyRow(3)]);
  expect(await profile.useStore([sharedPath, redirectedPath])).toEqual([createLegacyRow(2), createLegacyRow(3)]);
});

test("a damaged earlier list stops every profile, and the error names it", async () => {
  using profile = createProfile({ [`${SHARED_HOME}/quarantine.sqlite`]: "not a database, but long enough to be read" });
  const path = join(profile.path, SHARED_HOME, "quarantine.sqlite");
  await expect(profile.useStore([path])).rejects.toThrow(`no profile may run: the earlier list ${path}`);
});

test("the newer of two configurations takes effect, the other is kept, and a deleted file is not copied again", () => {
  using profile = createProfile({
    [`${SHARED_HOME}/jev-bridge.toml`]: "# older",
    [`${SHARED_HOME}/http-token`]: "token",
    [`${REDIRECTED_HOME}/jev-bridge.toml`]: "# newer",
  });
  utimesSync(join(profile.path, SHARED_HOME, "jev-bridge.toml"), 1, 1);
  profile.migrateSettings();
  expect([/^jev-bridge.toml$/, /unmerged/, /token/].map(profile.readHomeFiles)).toEqual([
    ["# newer"],
    ["# older"],
    ["token"],
  ]);

  for (const name of readdirSync(profile.home)) if (/unmerged|token/.test(name)) rmSync(join(profile.home, name));
  writeFileSync(join(profile.home, "jev-bridge.toml"), "# edited");
  profile.migrateSettings();
  expect(profile.readHomeFiles(/toml|token/)).toEqual(["# edited"]);
});
