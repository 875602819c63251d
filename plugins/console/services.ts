import type { PluginHost } from "../../src/runtime/index.ts";
import type { GemLogin } from "../gemlogin/index.ts";
import type { quarantine } from "../quarantine/index.ts";
import type { TaskExporter } from "../tasks/index.ts";

export interface Services {
  host: PluginHost;
  exporter: TaskExporter;
  /** Absent if their plugin is disabled. */
  gemlogin?: GemLogin;
  quarantine?: ReturnType<typeof quarantine.setup>;
}
