import { suggestSpelling } from "../text/index.ts";
import { Failure, LOG_LEVELS, quoteText, setLogLevel } from "../util/index.ts";
import { getConfigDirectory } from "./config-directory.ts";
import type { PluginContributions } from "./contributions.ts";
import { LIMITS } from "./limits.ts";
import type { Plugin } from "./plugin.ts";
import { PluginHost } from "./plugin-host.ts";
import { parseConfig, type Settings } from "./settings.ts";

/** Overrides the contributions of a plugin that is loaded only through `hidesNeeds`. */
const HIDDEN_CONTRIBUTIONS: PluginContributions = {
  tools: [],
  driver: undefined,
  decider: undefined,
  check: undefined,
};

export const getEnabledNames = (available: Plugin[], { plugins }: Pick<Settings, "plugins">): string[] =>
  plugins?.map(
    (input) => available.find(({ name }) => name.toLowerCase() === input.trim().toLowerCase())?.name ?? input,
  ) ?? available.filter(({ optIn }) => !optIn).map(({ name }) => name);

export const listWithVisibleNeeds = (plugin: Plugin): Plugin[] => [
  plugin,
  ...(plugin.hidesNeeds ? [] : Object.values(plugin.needs ?? {}).flatMap(listWithVisibleNeeds)),
];

function assertValidNames(available: Plugin[], requestedNames: string[]): void {
  const names = available.map(({ name }) => name);
  const duplicate = names.find((name, index) => names.indexOf(name) < index);
  if (duplicate)
    throw new Failure("invalid_settings", `Two plugins are named ${quoteText(duplicate)}.`, { hint: "Rename yours." });
  const unknown = requestedNames.find((name) => !names.includes(name));
  if (unknown === undefined) return;
  const suggestion = suggestSpelling(unknown, [...names, LIMITS.name, "http"]);
  throw new Failure("invalid_settings", `There is no plugin named ${quoteText(unknown)}.${suggestion}`, {
    hint: `Valid plugins: ${available.flatMap(({ name, internal }) => (internal ? [] : name)).join(", ")}.`,
  });
}

function applyLogLevel({ JEV_BRIDGE_LOG = "" }: Settings["env"]): void {
  const level = LOG_LEVELS.find((name) => name === (JEV_BRIDGE_LOG.trim().toLowerCase() || "warn"));
  if (!level) {
    throw new Failure("invalid_settings", `Bad setting: JEV_BRIDGE_LOG=${quoteText(JEV_BRIDGE_LOG)}.`, {
      hint: `Valid levels: ${LOG_LEVELS.join(", ")}.`,
    });
  }
  setLogLevel(level);
}

/** Sets up the enabled plugins and their needs. Deciders and guards keep the order of `available`. */
export function loadPlugins(available: Plugin[], settings: Settings): PluginHost {
  applyLogLevel(settings.env);
  const enabledNames = getEnabledNames(available, settings);
  const tableNames = Object.keys(settings.file ?? {}).filter((name) => name !== LIMITS.name);
  assertValidNames(available, [...enabledNames, ...tableNames]);

  const host = new PluginHost(settings.env, getConfigDirectory(settings.env), parseConfig(LIMITS, settings));
  const loaded = new Map<Plugin, PluginContributions>();
  const loadPlugin = (plugin: Plugin): PluginContributions =>
    loaded.getOrInsertComputed(plugin, () => {
      const enabledOptions = Object.entries(plugin.optionalNeeds ?? {}).filter(([, other]) => visible.includes(other));
      const dependencies = [...Object.entries(plugin.needs ?? {}), ...enabledOptions];
      const needs = dependencies.map(([name, dependency]) => [name, loadPlugin(dependency)]);
      return plugin.setup(host, parseConfig(plugin, settings), Object.fromEntries(needs));
    });
  const visible = available
    .filter(({ name, required }) => required || enabledNames.includes(name))
    .flatMap(listWithVisibleNeeds);
  for (const plugin of visible) loadPlugin(plugin);
  // These are part of the input schemas of other plugins' tools.
  for (const [plugin, { targetArgument, taskTargets, formats }] of loaded) {
    Object.assign(host.formats, formats);
    if (targetArgument && visible.includes(plugin)) host.sessionArguments.targets.push(targetArgument);
    if (taskTargets && visible.includes(plugin)) host.taskTargets.providers.push(taskTargets);
  }
  for (const plugin of available) {
    const contributions = loaded.get(plugin);
    if (contributions)
      host.addPlugin(plugin, { ...contributions, ...(!visible.includes(plugin) && HIDDEN_CONTRIBUTIONS) });
    // An error in a disabled plugin's table would otherwise appear only when the plugin is enabled.
    else if (tableNames.includes(plugin.name)) parseConfig(plugin, { ...settings, env: {} });
  }
  return host;
}
