import * as v from "valibot";
import type { Driver } from "../../src/core/index.ts";
import {
  type BatchView,
  createIntegerSchema,
  defineTool,
  Goal,
  type PluginHost,
  Task,
  Values,
  WebUrl,
  withDescription,
} from "../../src/runtime/index.ts";
import { parseTaskSteps, TaskSteps } from "../../src/tools/index.ts";
import type { CallContext } from "../../src/util/index.ts";
import type { SessionOptions } from "../chromium/index.ts";
import { CredentialFields, type CredentialSources, resolveCredentials } from "./credentials.ts";
import { createNavigateReply } from "./navigate-reply.ts";
import { Recording } from "./recording.ts";
import { createSignInDecider } from "./sign-in.ts";

export const NavigateInput = v.object({
  task: Goal,
  steps: TaskSteps,
  start_url: WebUrl,
  values: Values,
  max_steps: v.optional(createIntegerSchema(1, 100), 24),
  max_seconds: v.optional(v.pipe(v.number(), v.minValue(10), v.maxValue(600)), 180),
  allow_typing: v.optional(v.boolean(), true),
  format: v.optional(v.picklist(["text", "markdown", "html", "aria"]), "text"),
  max_chars: v.optional(
    withDescription(createIntegerSchema(100, 1_000_000), "Maximum length of the final page's content."),
  ),
  screenshot: v.optional(v.picklist(["final", "none"]), "final"),
  ...CredentialFields,
});

export type NavigateOptions = v.InferInput<typeof NavigateInput>;

export const createNavigateTool = (
  host: PluginHost,
  createDriver: (options: SessionOptions) => Driver,
  credentialSources: CredentialSources,
  videoPath: string | undefined,
) =>
  defineTool({
    title: "Run a browser task",
    name: "jev_navigate",
    description: "Run a read-only task in a fresh browser, and return the final page, a screenshot and a trace.",
    readOnly: false,
    input: NavigateInput,
    async run(input, call) {
      const steps = parseTaskSteps(input.steps);
      const { cookies, password } = await resolveCredentials(input, input.start_url, credentialSources, call);
      // A video cannot be redacted, so it would expose the password.
      const recording = videoPath && !password ? new Recording(videoPath, call) : undefined;
      const driver = createDriver({ cookies, onTab: (tab) => recording?.recordTab(tab) });
      const task = new Task(host, {
        goal: input.task,
        steps,
        values: input.values,
        startUrl: input.start_url,
        maxSteps: input.max_steps,
        maxMs: input.max_seconds * 1000,
        allowTyping: input.allow_typing,
        scope: { driver: driver.name, target: "" },
        priorityDecider:
          password && credentialSources.passwordOrigin
            ? createSignInDecider(password, credentialSources.passwordOrigin)
            : undefined,
        async open(timedCall) {
          const session = await host.sessions.openEphemeral(timedCall, driver);
          if (password) session.registerSecret(password, true);
          for (const { value } of cookies) session.registerSecret(value);
          return session;
        },
      });
      const formatReply = async (_: BatchView, replyCall: CallContext) => {
        const reply = await createNavigateReply(task, input, replyCall);
        const videoFields = task.status === "running" ? undefined : await recording?.saveVideo();
        const videoErrorFields =
          videoPath && !recording ? { video_error: "A run with a password is not recorded." } : undefined;
        return { ...reply, data: { ...reply.data, video_path: null, ...videoFields, ...videoErrorFields } };
      };
      return host.taskRegistry.start(
        { tool: "jev_navigate", objective: input.task, createTasks: () => [task], formatReply },
        call,
      );
    },
  });
