import * as v from "valibot";
import {
  createIntegerSchema,
  createTextSchema,
  defineTool,
  Goal,
  type PluginHost,
  Task,
  type TaskTarget,
  Values,
  WebUrl,
  withDescription,
} from "../../src/runtime/index.ts";
import { formatBatchReply, parseTaskSteps, TaskSteps } from "../../src/tools/index.ts";
import { type CallContext, Failure, quoteText } from "../../src/util/index.ts";
import { createPageInspector, createReadSchema } from "./last-page.ts";
import { ProfileSelector } from "./profile-directory.ts";
import type { ProfileTargets } from "./task-targets.ts";

const listAliases = ({ label, scope, name }: TaskTarget) => [label, scope.target, name].flatMap((alias) => alias ?? []);

function assertKnownKeys(contexts: Map<string, string>, targets: TaskTarget[]): void {
  // The key may be the name of a profile that could not be resolved.
  if (targets.some(({ name }) => name === undefined)) return;
  const aliases = new Set(targets.flatMap(listAliases));
  const unknownKey = contexts.keys().find((key) => !aliases.has(key));
  if (unknownKey === undefined) return;
  throw new Failure(
    "invalid_arguments",
    `profile_contexts has the key ${quoteText(unknownKey)}, which is not a selected profile. Nothing was done.`,
    { hint: "Use a profile's id or name as each key." },
  );
}

export const createTaskTool = (host: PluginHost, profileTargets: ProfileTargets) =>
  defineTool({
    title: "Run a task on profiles",
    name: "jev_gemlogin_task",
    description:
      "Pursue a read-only objective on profiles in parallel, starting them if needed. Returns counts, and a status and evidence for each. To ask what each profile sees, add read.",
    readOnly: false,
    input: v.strictObject({
      ...ProfileSelector,
      objective: Goal,
      steps: TaskSteps,
      read: v.optional(createReadSchema(host)),
      profile_contexts: v.optional(
        withDescription(
          v.record(createTextSchema(200), v.pipe(v.string(), v.maxLength(2000))),
          "A note for each profile, such as its site.",
        ),
      ),
      start_url: v.optional(
        withDescription(WebUrl, "Default: the site that the objective names, else the current tab."),
      ),
      values: Values,
      max_steps: v.optional(createIntegerSchema(1, 100), 24),
      max_seconds: v.optional(createIntegerSchema(10, 600), 180),
      close_after: v.optional(
        withDescription(v.boolean(), "Close each profile that this task started, once it is done."),
      ),
    }),
    run(input, call) {
      const { objective, profile_contexts = {} } = input;
      const steps = parseTaskSteps(input.steps);
      const contexts = new Map(Object.entries(profile_contexts).map(([key, context]) => [key.trim(), context]));
      const inspect = createPageInspector(host, input.read);
      const createTask = (target: TaskTarget) =>
        new Task(host, {
          ...target,
          goal: objective,
          steps,
          inspect,
          output: { signed_in: null },
          context: listAliases(target)
            .map((alias) => contexts.get(alias))
            .find(Boolean),
          values: input.values,
          startUrl: input.start_url,
          maxSteps: input.max_steps,
          maxMs: input.max_seconds * 1000,
        });
      const createTasks = async (batchCall: CallContext) => {
        const targets = await profileTargets.listTargets(input, batchCall);
        assertKnownKeys(contexts, targets);
        return targets.map(createTask);
      };
      return host.taskRegistry.start(
        {
          tool: "jev_gemlogin_task",
          objective,
          createTasks,
          formatReply: async (view) => formatBatchReply(host, view),
        },
        call,
      );
    },
  });
