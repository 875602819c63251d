import { listWithVisibleNeeds, type Plugin, type PluginHost } from "../../runtime/index.ts";
import { BACKGROUND_CALL, Failure, TIMEOUTS, withDeadline } from "../../util/index.ts";

export interface AbsentSystem {
  reason: string;
  /** The system's plugin, and the plugins that need it. */
  pluginNames: string[];
}

/** Probes the outside system of each of the `enabled` plugins. */
export async function findAbsentSystems(host: PluginHost, enabled: Plugin[]): Promise<AbsentSystem[]> {
  const probes = enabled.map(async (plugin) => {
    const probeSystem = host.systemProbes.get(plugin.name);
    if (!probeSystem) return [];
    const createTimeoutFailure = () => new Failure("timeout", `The system of ${plugin.name} did not answer in time.`);
    try {
      await withDeadline(BACKGROUND_CALL, TIMEOUTS.requestMs, createTimeoutFailure, probeSystem);
      return [];
    } catch (error) {
      const dependents = enabled.filter((other) => listWithVisibleNeeds(other).includes(plugin));
      return { reason: Failure.from(error).message, pluginNames: dependents.map(({ name }) => name) };
    }
  });
  return (await Promise.all(probes)).flat();
}
