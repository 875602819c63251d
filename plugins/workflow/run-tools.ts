import * as v from "valibot";
import type { Tool } from "../../src/core/index.ts";
import { createTextSchema, defineTool, Id, type PluginHost, withDescription } from "../../src/runtime/index.ts";
import { decodeCursor, formatRecords } from "../../src/tools/index.ts";
import { Failure, hasFailureCode, MAX_REPLY_BYTES, TIMEOUTS } from "../../src/util/index.ts";
import { ApiRejection, type GemLogin, ProfileSelector, runForEachProfile } from "../gemlogin/index.ts";
import { createWorkflowRefusal, isWorkflowAllowed, requestRunConfirmation } from "./authorization.ts";
import { getWorkflow, listWorkflows, parseParameters } from "./stored-workflows.ts";

const RunFields = { workflow_id: withDescription(Id, "From jev_workflow_list."), ...ProfileSelector };
const CloseBrowser = v.optional(withDescription(v.boolean(), "Have GemLogin close each profile afterwards."), false);

const getScriptPath = (operation: string, workflowId: string) =>
  `/api/scripts/${operation}/${encodeURIComponent(workflowId)}`;

export function createRunTools(host: PluginHost, gemLogin: GemLogin, allowedIds: string[]): Tool[] {
  const { api, directory, profileManager, starter } = gemLogin;
  return [
    defineTool({
      title: "List workflows",
      name: "jev_workflow_list",
      description: "List GemLogin's stored workflows and their parameters.",
      readOnly: true,
      input: v.strictObject({ cursor: v.optional(createTextSchema(4000)) }),
      async run({ cursor }, call) {
        const workflows = (await listWorkflows(gemLogin, call)).map((workflow) => ({
          ...workflow,
          allowed: isWorkflowAllowed(allowedIds, workflow.id),
        }));
        const position = {
          format: "workflows",
          textOffset: 0,
          itemOffset: cursor ? decodeCursor(cursor).itemOffset : 0,
        };
        return { data: { ok: true, total: workflows.length, ...formatRecords(workflows, position, MAX_REPLY_BYTES) } };
      },
    }),
    defineTool({
      title: "Run a workflow",
      name: "jev_workflow_run",
      description:
        "Start a stored workflow on profiles, if it is allowed or the user confirms. It runs inside GemLogin, outside the read-only guard, and may post, buy or delete.",
      readOnly: false,
      destructive: true,
      input: v.strictObject({
        ...RunFields,
        parameters: v.optional(v.record(createTextSchema(200), v.unknown()), {}),
        close_browser: CloseBrowser,
      }),
      async run({ workflow_id, parameters: inputParameters, close_browser, ...selector }, call) {
        const isAllowed = isWorkflowAllowed(allowedIds, workflow_id);
        if (!isAllowed && !call.confirm) throw createWorkflowRefusal(allowedIds, workflow_id);
        const profiles = await directory.selectProfiles(selector, call);
        const labels = profiles.map(({ label }) => label);
        const workflow = await getWorkflow(gemLogin, workflow_id, call);
        const parameters = parseParameters(workflow, inputParameters);
        if (!isAllowed && !(await requestRunConfirmation(workflow, labels, parameters, call)))
          throw createWorkflowRefusal(allowedIds, workflow_id, true);
        const startedIds = new Set<string>();
        return runForEachProfile(profiles, call, async ({ resolve }, backgroundCall) => {
          const { id: profile_id } = await resolve();
          if (startedIds.has(profile_id)) return { profile_id, status: "listed twice, and started once" };
          startedIds.add(profile_id);
          await starter.waitForStartSlot(call);
          await host.sessions.assertUsable(profileManager.driver, profile_id, call);
          const body = { profileId: [profile_id], closeBrowser: close_browser, parameters };
          await api
            .postJson(getScriptPath("execute", workflow_id), body, backgroundCall, TIMEOUTS.externalJobMs)
            .catch((error) => {
              if (error instanceof ApiRejection || !hasFailureCode(error, "unreachable")) throw error;
              throw new Failure("unreachable", `${error.message} The workflow may or may not have started.`, {
                hint: "Call jev_workflow_status before you run it again.",
              });
            });
          return { profile_id, status: "started" };
        });
      },
    }),
    defineTool({
      title: "Workflow status",
      name: "jev_workflow_status",
      description: "Whether a workflow is running on each profile. GemLogin does not distinguish finished from failed.",
      readOnly: true,
      input: v.strictObject(RunFields),
      async run({ workflow_id, ...selector }, call) {
        const profiles = await directory.selectProfiles(selector, call);
        await getWorkflow(gemLogin, workflow_id, call);
        return runForEachProfile(profiles, call, async ({ resolve }) => {
          const { id: profile_id } = await resolve();
          const { is_running } = await api.postJson(
            getScriptPath("check-status", workflow_id),
            { profileId: profile_id },
            call,
          );
          if (typeof is_running === "boolean") return { profile_id, is_running };
          throw new Failure("unreachable", `GemLogin's response for profile ${profile_id} has no is_running field.`, {
            hint: "Check the workflow in GemLogin Desktop.",
          });
        });
      },
    }),
    defineTool({
      title: "Stop a workflow",
      name: "jev_workflow_stop",
      description: "Stop a running workflow on profiles.",
      readOnly: false,
      input: v.strictObject({ ...RunFields, close_browser: CloseBrowser }),
      async run({ workflow_id, close_browser, ...selector }, call) {
        const profiles = await directory.selectProfiles(selector, call);
        await getWorkflow(gemLogin, workflow_id, call);
        return runForEachProfile(profiles, call, async ({ resolve }) => {
          const { id: profile_id } = await resolve();
          const body = { profileId: profile_id, closeBrowser: close_browser };
          await api.postJson(getScriptPath("kill-execute", workflow_id), body, call);
          return { profile_id, status: "stopped" };
        });
      },
    }),
  ];
}
