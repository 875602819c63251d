import * as v from "valibot";
import {
  createIntegerSchema,
  createTextSchema,
  defineTool,
  type PluginHost,
  Task,
  type TaskTarget,
  WebUrl,
  withDescription,
} from "../../src/runtime/index.ts";
import { type CallContext, Failure } from "../../src/util/index.ts";
import { buildSearchUrl } from "../steps/index.ts";
import type { JevOptions } from "./judge.ts";
import { formatResearchReply } from "./reply.ts";
import type { ResearchRequest } from "./research.ts";

const MAX_TASK_SECONDS = 180;

const QueryText = v.pipe(v.string(), v.trim(), createTextSchema(500));

const ENTRIES = {
  question: QueryText,
  queries: v.optional(
    withDescription(
      v.pipe(v.array(QueryText), v.maxLength(10)),
      "Search terms, in the pages' language. Default: from the question.",
    ),
  ),
  start_url: v.optional(withDescription(WebUrl, "Search this site. Default: the search engine.")),
  urls: v.optional(withDescription(v.pipe(v.array(WebUrl), v.maxLength(50)), "Read these pages or PDFs instead.")),
  max_sources: v.optional(createIntegerSchema(1, 50), 5),
};

export type ResearchOptions = v.InferInput<v.ObjectSchema<typeof ENTRIES, undefined>> & {
  session_id?: string;
  profile_ids?: string[];
  group?: string;
};

export const createResearchTool = (host: PluginHost, engineUrl: string | undefined, jev: JevOptions | undefined) =>
  defineTool({
    name: "jev_research",
    title: "Research a question",
    description:
      "Answer a question with cited, verbatim passages. Searches a site or the web, and reads the best results in background tabs.",
    readOnly: false,
    input: v.strictObject({ ...ENTRIES, ...host.taskTargets.entries }),
    run(input, call) {
      const { question, start_url: startUrl, urls = [], max_sources: maxSources } = input;
      const queries = input.queries?.length ? input.queries : undefined;
      const usesEngine = !startUrl && urls.length === 0;
      const firstUrl = startUrl ?? urls[0] ?? (engineUrl && buildSearchUrl(engineUrl, queries?.[0] ?? question));
      if (!firstUrl) {
        throw new Failure("invalid_arguments", "There is no search engine, because the rules plugin is off.", {
          hint: "Pass start_url or urls, or enable that plugin.",
        });
      }
      const createTask = (target: TaskTarget) => {
        const ownsSession = !input.session_id && !target.scope.target;
        const request: ResearchRequest = {
          question,
          queries,
          startUrl,
          urls,
          engineUrl: usesEngine ? engineUrl : undefined,
          maxSources,
          jev,
          ownsSession,
          cache: new Map(),
        };
        return new Task(host, {
          ...target,
          goal: question,
          startUrl: firstUrl,
          maxSteps: Infinity,
          maxMs: MAX_TASK_SECONDS * 1000,
          perform: async (...args) => (await import("./research.ts")).performResearch(host, request, ...args),
          async release(session, end, releaseCall) {
            // Another run would find the same nothing.
            const isFinal = end.isFinal || end.status === "stuck";
            if (isFinal) request.cache.clear();
            if (isFinal && ownsSession) await host.sessions.close(session);
            await target.release?.(session, end, releaseCall);
          },
        });
      };
      const createTasks = async (batchCall: CallContext) =>
        (await host.taskTargets.listTargets(input, batchCall)).map(createTask);
      return host.taskRegistry.start(
        {
          tool: "jev_research",
          objective: question,
          createTasks,
          formatReply: async (view) => formatResearchReply(host, view),
        },
        call,
      );
    },
  });
