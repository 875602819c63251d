import type * as v from "valibot";
import type { Command, RunTarget } from "./command.ts";
import type { PluginContributions } from "./contributions.ts";
import type { PluginHost } from "./plugin-host.ts";

export interface Flag {
  /** The table and key that it sets, such as `table.key`. */
  sets: `${string}.${string}`;
  /** The value's placeholder in `--help`. A boolean flag has none. */
  value?: string;
  help: string;
  /** Passing the flag enables the plugin. */
  chooses?: boolean;
}

type ContributionsOf<Plugins extends Record<string, Plugin>> = {
  [Name in keyof Plugins]: ReturnType<Plugins[Name]["setup"]>;
};

export interface Plugin<
  Config extends v.GenericSchema = v.GenericSchema,
  Needs extends Record<string, Plugin> = { [name: string]: Plugin },
  Contributions extends PluginContributions = PluginContributions,
  OptionalNeeds extends Record<string, Plugin> = { [name: string]: Plugin },
> {
  name: string;
  /** The schema of the plugin's table in `jev-bridge.toml`. */
  config?: Config;
  /** For each setting, the environment variables that set it; the first that is defined wins. */
  variables?: Record<string, string[]>;
  /** Variables that the plugin reads directly, listed so that a misspelling can be reported. */
  otherVariables?: string[];
  /** Command-line flags, by name. */
  flags?: Record<string, Flag>;
  /** Descriptions of the most important of `otherVariables`, for `--help`. */
  variableHelp?: Record<string, string>;
  runTarget?: RunTarget;
  commands?: Command[];
  needs?: Needs;
  /** Plugins that `setup` receives only if they are enabled anyway. */
  optionalNeeds?: OptionalNeeds;
  /** The guards of `needs` apply, but their tools are listed only if those plugins are enabled too. */
  hidesNeeds?: boolean;
  /** Tools that a host must ask about, even where `setup` turns its approval prompts off. */
  approvalTools?: string[];
  /** It loads only when it is named. */
  optIn?: boolean;
  /** It loads whichever plugins are named. */
  required?: boolean;
  /** It exists for other plugins, so status replies and `--help` do not list it. */
  internal?: boolean;
  /** Must not use the network or the disk: the tool list waits for it. */
  setup(
    host: PluginHost,
    config: v.InferOutput<Config>,
    needs: ContributionsOf<Needs> & Partial<ContributionsOf<OptionalNeeds>>,
  ): Contributions;
}

export const definePlugin = <
  Config extends v.GenericSchema,
  Contributions extends PluginContributions,
  Needs extends Record<string, Plugin> = Record<never, never>,
  OptionalNeeds extends Record<string, Plugin> = Record<never, never>,
>(
  plugin: Plugin<Config, Needs, Contributions, OptionalNeeds>,
) => plugin;
