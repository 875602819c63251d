import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { builtIn } from "../../plugins/index.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const ROOT = join(import.meta.dir, "../..");
const PLUGIN_LAYERS = ["util", "text", "core", "runtime", "tools"];
const ALLOWED_LAYERS = {
  util: [],
  text: [],
  core: ["util"],
  runtime: ["util", "text", "core"],
  tools: ["util", "text", "core", "runtime"],
  server: PLUGIN_LAYERS,
  cli: [...PLUGIN_LAYERS, "server"],
};

const listDirectories = (parent) =>
  readdirSync(join(ROOT, parent), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name);
const getLayerIndex = (name) => `src/${name}/index.ts`;
const getPluginIndex = ({ name }) => `plugins/${name}/index.ts`;
const getNeeds = (plugin) => Object.values({ ...plugin.needs, ...plugin.optionalNeeds });
const getTransitiveNeeds = (plugin) => getNeeds(plugin).flatMap((need) => [need, ...getTransitiveNeeds(need)]);

const DIRECTORIES = ["src", "plugins"].flatMap((parent) => listDirectories(parent).map((name) => `${parent}/${name}`));
const TARGETS = ["plugins/index.ts", ...DIRECTORIES.flatMap((path) => [`${path}/index.ts`, `${path}/internal.ts`])];
const IMPORTERS = [...DIRECTORIES, "plugins/browser/cdp", "plugins/browser/injected", "plugins/unlisted", "bin"];

/** Every target outside `directory`. A sample file in it imports them all, one per line. */
const listTargets = (directory) => TARGETS.filter((target) => !target.startsWith(`${directory}/`));

/** Lints `files` under the project's biome.json, in one Biome run. */
async function lintFiles(files) {
  using project = createTempDirectory();
  const config = { ...(await Bun.file(join(ROOT, "biome.json")).json()), vcs: { enabled: false } };
  for (const [path, text] of Object.entries({ ...files, "biome.json": JSON.stringify(config) }))
    await Bun.write(join(project.path, path), text);
  const command = [join(ROOT, "node_modules/.bin/biome"), "lint", "--reporter=json", "--max-diagnostics=none"];
  return (await Bun.spawn(command, { cwd: project.path, stderr: "ignore" }).stdout.json()).diagnostics;
}

const createSample = (directory) =>
  listTargets(directory)
    .map((target, index) => `export type { T as T${index} } from "${relative(directory, target)}";`)
    .join("\n");

const diagnostics = await lintFiles({
  ...Object.fromEntries(IMPORTERS.map((directory) => [`${directory}/sample.ts`, createSample(directory)])),
  "src/util/dynamic.ts": 'await import("../cli/index.ts");',
  "src/util/value-a.ts": 'import { b } from "./value-b.ts";\nexport const a = () => b;',
  "src/util/value-b.ts": 'import { a } from "./value-a.ts";\nexport const b = () => a;',
  "src/util/type-a.ts": 'import type { B } from "./type-b.ts";\nexport type A = { b: B };',
  "src/util/type-b.ts": 'import type { A } from "./type-a.ts";\nexport type B = { a: A };',
});

const getErrorLines = (path, rule) =>
  diagnostics
    .filter(
      ({ severity, category, location }) => severity === "error" && category.endsWith(rule) && location.path === path,
    )
    .map(({ location }) => location.start.line);

function getAllowedTargets(directory) {
  const errorLines = getErrorLines(`${directory}/sample.ts`, "noRestrictedImports");
  return new Set(listTargets(directory).filter((_, index) => !errorLines.includes(index + 1)));
}

test.each(listDirectories("src"))("src/%s imports only the index.ts of lower layers", (layer) => {
  expect(getAllowedTargets(`src/${layer}`)).toEqual(new Set(ALLOWED_LAYERS[layer].map(getLayerIndex)));
});

test.each(listDirectories("plugins"))("the import rule of plugins/%s agrees with its needs", (directory) => {
  const plugin = builtIn.find(({ name }) => name === directory);
  const allowed = getAllowedTargets(`plugins/${directory}`);
  const required = new Set([...PLUGIN_LAYERS.map(getLayerIndex), ...getNeeds(plugin).map(getPluginIndex)]);
  const loaded = new Set(getTransitiveNeeds(plugin).map(getPluginIndex));
  expect({
    missing: [...required.difference(allowed)],
    extra: [...allowed.difference(required.union(loaded))],
  }).toEqual({
    missing: [],
    extra: [],
  });
});

test.each([
  ["plugins/unlisted", PLUGIN_LAYERS.map(getLayerIndex)],
  ["plugins/browser/cdp", [...PLUGIN_LAYERS.map(getLayerIndex), "plugins/browser/internal.ts"]],
  ["plugins/browser/injected", ["text", "core"].map(getLayerIndex)],
  ["bin", ["src/cli/index.ts", "plugins/index.ts"]],
])("%s imports only its allowed targets", (directory, expected) => {
  expect(getAllowedTargets(directory)).toEqual(new Set(expected));
});

test.each([
  ["a forbidden dynamic import", "src/util/dynamic.ts", "noRestrictedImports"],
  ["an import cycle", "src/util/value-a.ts", "noImportCycles"],
  ["a type-only import cycle", "src/util/type-a.ts", "noImportCycles"],
])("Biome rejects %s", (_, path, rule) => {
  expect(getErrorLines(path, rule)).toEqual([1]);
});
