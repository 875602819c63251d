import { readFile } from "node:fs/promises";
import { type Context, Hono } from "hono";
import { etag } from "hono/etag";
import * as v from "valibot";
import { explainIssue, Id } from "../../src/runtime/index.ts";
import { Failure, parseJson } from "../../src/util/index.ts";
import { EXPORT_FORMATS } from "../tasks/index.ts";
import { cancelTask, releaseProfiles, stopProfile } from "./actions.ts";
import type { Services } from "./services.ts";
import {
  getOverviewView,
  getQuarantineView,
  getRefusalsView,
  getRowsView,
  getSessionsView,
  getTaskListView,
  getTaskView,
} from "./views/index.ts";

const Text = v.optional(v.pipe(v.string(), v.trim(), v.maxLength(200)));
const Index = v.pipe(v.string(), v.regex(/^\d{1,9}$/, "must be an integer from 0 to 999999999"), v.toNumber());
const Offset = v.optional(Index, "0");

const TaskListQuery = v.object({ query: Text, status: Text, before: Text });
const TaskQuery = v.object({
  query: Text,
  status: Text,
  answer: v.optional(Index),
  offset: Offset,
  answerOffset: Offset,
  sourceOffset: Offset,
});
const RowsQuery = v.object({ resultIndex: v.optional(Index), offset: Offset });
const ExportBody = v.object({ format: v.picklist(EXPORT_FORMATS) });
const ReleaseBody = v.object({ profileIds: v.pipe(v.array(Id), v.minLength(1)) });

function parseInput<Schema extends v.GenericSchema>(schema: Schema, input: unknown): v.InferOutput<Schema> {
  const { success, output, issues } = v.safeParse(schema, input);
  if (success) return output;
  throw new Failure("invalid_arguments", `Bad request: ${explainIssue(issues[0])}.`);
}

const parseQuery = <Schema extends v.GenericSchema>(schema: Schema, { req }: Context) =>
  parseInput(schema, req.query());
const parseBody = async <Schema extends v.GenericSchema>(schema: Schema, { req }: Context) =>
  parseInput(schema, parseJson(await req.text()));

/** A 404 would pass the request on to the next plugin, so a missing task is 410. */
const getErrorStatus = ({ code }: Failure) => (code === "invalid_arguments" ? 400 : code === "not_found" ? 410 : 503);

/** The JSON routes of the console's client. They are not a public interface. */
export function createApi(services: Services) {
  const { host, exporter } = services;
  const respond = (context: Context, data: object) => context.json(host.secrets.redact(data));
  return new Hono()
    .onError((error, context) => {
      const failure = Failure.from(error);
      // The other hints name tools, which an operator cannot call.
      const hint = failure.hint?.includes("jev_") ? undefined : failure.hint;
      return context.json(host.secrets.redact({ error: failure.message, hint }), getErrorStatus(failure));
    })
    .get("*", etag())
    .get("/overview", async (context) => respond(context, await getOverviewView(services)))
    .get("/refusals", (context) => respond(context, getRefusalsView(host)))
    .get("/sessions", (context) => respond(context, getSessionsView(services)))
    .get("/quarantine", async (context) => respond(context, await getQuarantineView(services)))
    .get("/tasks", (context) => respond(context, getTaskListView(host, parseQuery(TaskListQuery, context))))
    .get("/tasks/:id", (context) =>
      respond(context, getTaskView(host, context.req.param("id"), parseQuery(TaskQuery, context))),
    )
    .get("/tasks/:id/rows", (context) =>
      respond(context, getRowsView(host, context.req.param("id"), parseQuery(RowsQuery, context))),
    )
    .post("/tasks/:id/export", async (context) => {
      const path = await exporter.exportTask(context.req.param("id"), (await parseBody(ExportBody, context)).format);
      const headers = { "Content-Type": "application/octet-stream", "X-Export-Path": encodeURIComponent(path) };
      return context.body(await readFile(path), 200, headers);
    })
    .post("/tasks/:id/cancel", async (context) =>
      respond(context, { message: await cancelTask(host, context.req.param("id")) }),
    )
    .post("/sessions/:id/stop", async (context) =>
      respond(context, { message: await stopProfile(services, context.req.param("id")) }),
    )
    .post("/quarantine/release", async (context) =>
      respond(context, {
        message: await releaseProfiles(services, (await parseBody(ReleaseBody, context)).profileIds),
      }),
    );
}
