import * as v from "valibot";
import { definePlugin, type Finding } from "../../src/runtime/index.ts";
import type { CallContext } from "../../src/util/index.ts";
import { gemlogin } from "../gemlogin/index.ts";
import { AllowedIds } from "./authorization.ts";
import { createBlocksTool } from "./blocks-tool.ts";
import { scanLibrary } from "./library.ts";
import { createRunTools } from "./run-tools.ts";

export const workflow = definePlugin({
  name: "workflow",
  config: v.strictObject({ library: v.optional(v.string()), allow: AllowedIds }),
  variables: { library: ["GEMLOGIN_SCRIPT_LIBRARY"] },
  approvalTools: ["jev_workflow_run", "jev_workflow_stop"],
  needs: { gemlogin },
  setup: (host, { library, allow }, needs) => ({
    tools: [createBlocksTool(library), ...createRunTools(host, needs.gemlogin, allow)],
    async check(call: CallContext): Promise<Finding[]> {
      if (!library) return [];
      const { workflows, unreadable } = await scanLibrary(library, call);
      const detail = `${workflows.length} files can be read, and ${unreadable.length} cannot`;
      return [{ level: unreadable.length > 0 ? "note" : "ok", subject: "Workflow library", detail }];
    },
  }),
});
