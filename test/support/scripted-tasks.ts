import * as v from "valibot";
import { builtIn } from "../../plugins/index.ts";
import { definePlugin, defineTool, Id, Task } from "../../src/runtime/index.ts";
import { formatBatchReply, loadHost, serializeReply } from "../../src/tools/index.ts";
import { BACKGROUND_CALL } from "../../src/util/index.ts";

const EMPTY_SURFACE = { connected: true, takeErrors: () => ({ errors: [], dropped: 0 }), close: async () => {} };

/** A user's plugin with targets that have no page, for tests of what happens to results. */
const createScriptedPlugin = (getJob) =>
  definePlugin({
    name: "scripted",
    setup(host) {
      const driver = { name: "scripted", authenticated: true, open: async () => EMPTY_SURFACE };
      const createTask = (label, { objective, perform, release }) =>
        new Task(host, {
          goal: objective,
          maxSteps: 1,
          maxMs: 60_000,
          label,
          labelField: "profile_id",
          name: `บัญชี ${label}`,
          scope: { driver: driver.name, target: label },
          open: (call) => host.sessions.open(driver, label, call),
          perform: async (task, session, call) =>
            (await perform(task, session, call)) ?? { status: "done", summary: "Read the page." },
          release,
        });
      const tool = defineTool({
        name: "scripted_task",
        description: "",
        readOnly: false,
        input: v.object({}),
        run(_, call) {
          const job = getJob();
          const createTasks = async () => (await job.labels).map((label) => createTask(label, job));
          const formatReply = async (view) => formatBatchReply(host, view);
          return host.taskRegistry.start(
            { tool: "scripted_task", objective: job.objective, createTasks, formatReply },
            call,
          );
        },
      });
      return { driver, tools: [tool], targetArgument: { name: "profile_id", schema: Id } };
    },
  });

export const createLabels = (count) => Array.from({ length: count }, (_, index) => String(index + 1));

export function setAnswer(task, text) {
  task.answer = text;
}

export const addPage = (task, url, text, links = []) =>
  task.evidence.add({
    url,
    title: "ร้านชา",
    heading: "",
    text,
    total: { textChars: text.length },
    controls: links.map((href) => ({ href, name: "ลิงก์" })),
  });

/** A host in this process. Replies are parsed from the text that an MCP host would read. */
export function startScriptedHost(home, { plugins = ["history"], settings = {} } = {}) {
  let job = {};
  const host = loadHost([createScriptedPlugin(() => job), ...builtIn], {
    plugins: ["scripted", ...plugins],
    file: settings,
    env: { JEV_BRIDGE_HOME: home, JEV_BRIDGE_LOG: "error" },
  });
  async function call(name, input = {}) {
    const text = serializeReply(await host.call(name, input, BACKGROUND_CALL));
    return Object.defineProperty(JSON.parse(text), "bytes", { value: Buffer.byteLength(text) });
  }
  return {
    host,
    call,
    runTask(options) {
      job = { objective: "Read the price", labels: ["1"], perform() {}, ...options };
      return call("scripted_task");
    },
    /** `first` and every reply behind its cursor. */
    async followCursor(first) {
      const replies = [first];
      while (replies.at(-1).cursor) replies.push(await call("jev_tasks", { cursor: replies.at(-1).cursor }));
      return replies;
    },
    [Symbol.asyncDispose]: () => host.close(),
  };
}
