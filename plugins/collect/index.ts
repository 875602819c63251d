import { definePlugin } from "../../src/runtime/index.ts";
import { browse } from "../browse/index.ts";
import { jev } from "../jev/index.ts";
import { phone } from "../phone/index.ts";
import { steps } from "../steps/index.ts";
import { tasks } from "../tasks/index.ts";
import { collectCommand } from "./command.ts";
import { SpanChooser } from "./fields/span-chooser.ts";
import { createCollectTool } from "./tool.ts";

export const collect = definePlugin({
  name: "collect",
  needs: { browse, steps, tasks },
  optionalNeeds: { jev, phone },
  commands: [collectCommand],
  setup(host, _, needs) {
    const chooser = needs.jev?.client && new SpanChooser(needs.jev.client, needs.jev.maxTaskUsd);
    return { tools: () => [createCollectTool(host, needs.tasks.exporter, chooser, needs.phone?.createTaskTarget)] };
  },
});
