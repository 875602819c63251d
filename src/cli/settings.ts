import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import * as v from "valibot";
import {
  createIntegerSchema,
  findLegacyHomes,
  getConfigDirectory,
  getEnabledNames,
  type Plugin,
  parseConfig,
  type Settings,
} from "../runtime/index.ts";
import { readConfig } from "./config-file.ts";
import { readEnv } from "./env-file.ts";
import { createUsageFailure, type EarlyFlags, type Flags } from "./flags.ts";
import { isPluginFile, loadPluginFiles } from "./plugin-files.ts";

/** What the package exports. The user's plugin files import the same. */
export interface Library {
  builtIn: Plugin[];
}

const HTTP = {
  name: "http",
  config: v.strictObject({
    transport: v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist(["stdio", "http"])), "stdio"),
    host: v.optional(v.string(), "127.0.0.1"),
    port: v.optional(createIntegerSchema(0, 65_535), 8080),
    auth_token: v.optional(v.pipe(v.string(), v.minLength(1))),
    max_concurrency: v.optional(createIntegerSchema(1, 1000), 16),
    allowed_hosts: v.optional(v.array(v.pipe(v.string(), v.toLowerCase())), []),
  }),
  variables: {
    transport: ["JEV_BROWSER_TRANSPORT"],
    host: ["HOST"],
    port: ["PORT"],
    auth_token: ["JEV_BROWSER_AUTH_TOKEN"],
    max_concurrency: ["JEV_BROWSER_MAX_CONCURRENCY"],
  },
};

/** The settings that the plugins' flags set, and the plugins that they enable. */
function parsePluginFlags(flags: Record<string, unknown>, available: Plugin[], enabledNames: string[] | undefined) {
  const passedFlags = available.flatMap((plugin) =>
    Object.entries(plugin.flags ?? {}).flatMap(([name, flag]) =>
      flags[name] === undefined ? [] : { plugin, name, ...flag },
    ),
  );
  const enabledByFlags = passedFlags.filter(({ chooses }) => chooses).map(({ plugin }) => plugin.name);
  const plugins = enabledByFlags.length > 0 ? [...(enabledNames ?? []), ...enabledByFlags] : enabledNames;
  const tables: NonNullable<Settings["flags"]> = {};
  for (const { plugin, name, sets } of passedFlags) {
    if (plugin.optIn && !getEnabledNames(available, { plugins }).includes(plugin.name))
      throw createUsageFailure(`--${name} needs --plugins ${plugin.name}.`);
    const [table = "", key = ""] = sets.split(".");
    const values = [flags[name]].flat();
    if (values.length > 1) throw createUsageFailure(`--${name} can be given only once here.`);
    tables[table] = { ...tables[table], [key]: values[0] };
  }
  return { plugins, flags: tables };
}

const listVariables = ({ variables = {}, otherVariables = [] }: Pick<Plugin, "variables" | "otherVariables">) => [
  ...Object.values(variables).flat(),
  ...otherVariables,
];

/** Reads the environment, the configuration file and the plugin files. */
export async function readSources(flags: EarlyFlags, library: Library) {
  const knownNames = [HTTP, ...library.builtIn].flatMap(listVariables);
  const env = await readEnv(flags.envFile, ["JEV_BRIDGE_HOME", "JEV_BRIDGE_LOG", ...knownNames]);
  const legacyHomes = findLegacyHomes(env);
  if (legacyHomes.length > 0)
    (await import("./home-migration.ts")).migrateSettings(getConfigDirectory(env), legacyHomes);
  const config = await readConfig(flags.config, env);
  const configDirectory = dirname(config.path ?? "");
  // The plugin files of a migrated configuration stay beside the original, with whatever they import.
  const baseDirectories = configDirectory === getConfigDirectory(env) ? [configDirectory, ...legacyHomes] : [];
  const resolvePluginPath = (path: string) =>
    resolve(baseDirectories.find((directory) => existsSync(resolve(directory, path))) ?? configDirectory, path);
  const flagEntries = flags.plugins?.split(",").filter((name) => name.trim());
  const configPaths = (config.plugins ?? []).filter(isPluginFile).map(resolvePluginPath);
  const paths = [...configPaths, ...(flagEntries ?? []).filter(isPluginFile).map((path) => resolve(path.trim()))];
  // The configuration's plugin files load regardless of --plugins, since they may be guards that the operator relies on.
  const filePlugins = await loadPluginFiles([...new Set(paths)], library);
  const listedNames = (flagEntries ?? config.plugins)?.filter((name) => !isPluginFile(name));
  const builtIn = filePlugins.length > 0 && !listedNames?.length ? getEnabledNames(library.builtIn, {}) : listedNames;
  return {
    env,
    config,
    available: [...library.builtIn, ...filePlugins],
    enabledNames: builtIn && [...builtIn, ...filePlugins.map(({ name }) => name)],
  };
}

export function resolveSettings(
  flags: Flags,
  { env, config, available, enabledNames }: Awaited<ReturnType<typeof readSources>>,
) {
  const { http, ...file } = config.tables;
  const settings: Settings = { file, env, ...parsePluginFlags(flags, available, enabledNames) };
  const mayUseHttp = flags.http || env.JEV_BROWSER_TRANSPORT || http?.transport;
  // Shells set HOST and PORT for other purposes, so they are read only in HTTP mode.
  const httpSources = {
    env: mayUseHttp ? env : {},
    file: { http },
    flags: { http: { transport: flags.http ? "http" : undefined } },
  };
  return { settings, http: parseConfig(HTTP, httpSources) };
}
