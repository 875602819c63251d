import { definePlugin } from "../../src/runtime/index.ts";
import { chromium } from "../chromium/index.ts";
import { jev } from "../jev/index.ts";
import { readonly } from "../readonly/index.ts";
import { rules } from "../rules/index.ts";
import { steps } from "../steps/index.ts";
import { tasks } from "../tasks/index.ts";
import { researchCommand } from "./command.ts";
import { classifyObjective } from "./objective-hints.ts";
import { createPassageTable, readSourcesCursor, SOURCES_FORMAT } from "./reply.ts";
import { createResearchTool } from "./tool.ts";

export { ResearchResult } from "./command.ts";
export type { ResearchOptions } from "./tool.ts";

export const research = definePlugin({
  name: "research",
  commands: [researchCommand],
  needs: { chromium, readonly, steps, tasks },
  optionalNeeds: { jev, rules },
  setup(host, _config, needs) {
    needs.tasks.cursorReaders.set(SOURCES_FORMAT, (cursor, bytes) => readSourcesCursor(host, cursor, bytes));
    needs.tasks.exporter.tableFactoriesByTool.set("jev_research", createPassageTable);
    host.taskRegistry.getObjectiveHint = (objective, isNative) => {
      const kind = classifyObjective(objective);
      if (kind === "list" && host.tools.some(({ name }) => name === "jev_collect"))
        return "The objective asks for a list. jev_collect returns a page's items as rows, across its pages.";
      return kind && !isNative
        ? "The objective asks for an answer. jev_research returns cited passages from several pages."
        : undefined;
    };
    const jevOptions = needs.jev?.client && { client: needs.jev.client, maxCostUsd: needs.jev.maxTaskUsd };
    return { tools: () => [createResearchTool(host, needs.steps.searchEngine.urlTemplate, jevOptions)] };
  },
});
