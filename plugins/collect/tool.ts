import * as v from "valibot";
import {
  createIntegerSchema,
  createTextSchema,
  defineTool,
  Id,
  type PluginHost,
  Task,
  type TaskSpec,
  type TaskTarget,
  WebUrl,
  withDescription,
} from "../../src/runtime/index.ts";
import { type CallContext, Failure } from "../../src/util/index.ts";
import { EXPORT_FORMATS, type TaskExporter } from "../tasks/index.ts";
import type { Collection } from "./collection.ts";
import type { SpanChooser } from "./fields/span-chooser.ts";
import { formatCollectReply } from "./reply.ts";

const MAX_ITEMS = 100_000;
const MAX_PAGES = 5000;
/** The guards check a task's goal. This one does not vary, because a URL or a column name is no instruction. */
const GOAL = "Read the list on this page";

const createArgumentFailure = (problem: string, hint: string) =>
  new Failure("invalid_arguments", `Bad arguments: ${problem}. Nothing was done.`, { hint });

export const createCollectTool = (
  host: PluginHost,
  exporter: TaskExporter,
  chooser: SpanChooser | undefined,
  createPhoneTarget: ((deviceId: string) => TaskTarget) | undefined,
) =>
  defineTool({
    name: "jev_collect",
    title: "Collect a list",
    description:
      'Collect a page\'s list, feed, products or table as rows, with no selectors. Follows pages, load-more and scrolling. Use it for any list or "first N".',
    readOnly: false,
    input: v.strictObject({
      url: v.optional(withDescription(WebUrl, "Default: the current page or phone screen.")),
      type: v.optional(v.picklist(["items", "products", "table"]), "items"),
      fields: v.optional(
        withDescription(
          v.pipe(
            v.array(v.pipe(createTextSchema(100), v.regex(/[\p{L}\p{N}]/u, "must have a letter or digit"))),
            v.maxLength(50),
          ),
          "Further columns, named as the page labels them.",
        ),
      ),
      follow_links: v.optional(withDescription(v.boolean(), "Open each item's page to fill fields.")),
      max_items: v.optional(createIntegerSchema(1, MAX_ITEMS), 100),
      max_pages: v.optional(createIntegerSchema(1, MAX_PAGES), 20),
      max_seconds: v.optional(createIntegerSchema(1, 14_400), 1800),
      export: v.optional(v.picklist(EXPORT_FORMATS)),
      max_bytes: v.optional(createIntegerSchema(2000, 1_000_000)),
      ...host.taskTargets.entries,
      ...Object.fromEntries(createPhoneTarget ? [["device_id", v.optional(Id)]] : []),
    }),
    run(input, call) {
      if (input.follow_links && !input.fields?.length)
        throw createArgumentFailure("follow_links needs fields", 'Name the columns to fill, such as fields: ["sku"].');
      const deviceId = "device_id" in input ? String(input.device_id) : undefined;
      const otherTarget = Object.keys(host.taskTargets.entries).find((name) => name in input);
      if (deviceId && otherTarget)
        throw createArgumentFailure(`device_id does not go with ${otherTarget}`, "Pass only one of them.");
      const phoneTarget = deviceId && createPhoneTarget?.(deviceId);
      const createTask = (target: TaskTarget) => {
        const isOwnSession = input.session_id === undefined && target.scope.target === "";
        if (isOwnSession && !input.url)
          throw createArgumentFailure(
            "url is missing",
            "Pass the list's url, or the session_id of a page that shows it.",
          );
        let collection: Collection | undefined;
        const perform: TaskSpec["perform"] = async (task, session, taskCall) => {
          if (session.driver.native && (input.type !== "items" || input.follow_links))
            throw createArgumentFailure(
              "a phone supports only type=items, without follow_links",
              "Use fields for further columns.",
            );
          // Loaded on demand, because its patterns take time to compile.
          const { Collection } = await import("./collection.ts");
          collection ??= new Collection(host, task, input, chooser);
          return collection.run(session, taskCall);
        };
        const closeSession: TaskSpec["release"] = async (session, { isFinal }) =>
          isFinal && host.sessions.close(session);
        return new Task(host, {
          ...target,
          ...(isOwnSession && { release: closeSession }),
          goal: GOAL,
          startUrl: input.url,
          maxSteps: 0,
          maxMs: input.max_seconds * 1000,
          output: { row_count: 0, page_count: 0 },
          perform,
        });
      };
      const createTasks = async (batchCall: CallContext) =>
        (phoneTarget ? [phoneTarget] : await host.taskTargets.listTargets(input, batchCall)).map(createTask);
      return host.taskRegistry.start(
        {
          tool: "jev_collect",
          objective: `Collect ${input.type} from ${input.url ?? "the current page"}`,
          createTasks,
          formatReply: (view) => formatCollectReply(host, exporter, view, input),
        },
        call,
      );
    },
  });
