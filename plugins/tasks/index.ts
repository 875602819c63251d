import * as v from "valibot";
import { createTextSchema, definePlugin } from "../../src/runtime/index.ts";
import { tasksCommand } from "./command.ts";
import { TaskExporter } from "./export.ts";
import { type CursorReaders, createTasksTool } from "./tool.ts";

export { EXPORT_FORMATS, type ExportFormat } from "./export.ts";
export type { TaskExporter };

/** Reads and exports the task store. It is listed after every driver, because only drivers run tasks. */
export const tasks = definePlugin({
  name: "tasks",
  required: true,
  internal: true,
  config: v.strictObject({ export_directory: v.optional(createTextSchema(4000)) }),
  variables: { export_directory: ["JEV_BRIDGE_EXPORT_DIRECTORY"] },
  commands: [tasksCommand],
  setup(host, { export_directory }) {
    const exporter = new TaskExporter(host, export_directory);
    const cursorReaders: CursorReaders = new Map();
    const isUseful = () => host.drivers.length > 0 || host.taskStore.persistent !== undefined;
    return {
      exporter,
      cursorReaders,
      tools: () => (isUseful() ? [createTasksTool(host, exporter, cursorReaders)] : []),
    };
  },
});
