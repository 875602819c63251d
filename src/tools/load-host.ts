import { loadPlugins, type Plugin, type PluginHost, type Settings } from "../runtime/index.ts";
import { createActTool } from "./act-tool.ts";
import { createContinueTool } from "./continue-tool.ts";
import { createReadTool } from "./read-tool.ts";

/** Loads the enabled plugins, and adds the tools that work with any driver. */
export function loadHost(available: Plugin[], settings: Settings): PluginHost {
  const host = loadPlugins(available, settings);
  if (host.drivers.length > 0) host.tools.push(createReadTool(host), createActTool(host), createContinueTool(host));
  return host;
}
