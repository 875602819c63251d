import * as v from "valibot";
import type { Reply, Step, TraceEntry } from "../core/index.ts";
import {
  defineTool,
  type ExecutedAction,
  METADATA_ONLY,
  type PluginHost,
  RequestRefusalFailure,
  type Session,
  StepExecutor,
} from "../runtime/index.ts";
import { truncateText } from "../text/index.ts";
import { type CallContext, Failure, getRemainingBytes, MAX_REPLY_BYTES } from "../util/index.ts";
import { formatActionResult, REPLY_OBSERVE_OPTIONS } from "./page-reply.ts";
import { createFormatArgument, formatChanges } from "./result-format.ts";
import { combineResults } from "./result-merger.ts";
import { StepList, toStep } from "./step-schema.ts";

const MAX_REFUSED_DIFF_BYTES = 2000;

/** After a wait, the diffs may lack a late change, so the result is the whole page. */
async function summarizeResults(session: Session, results: ExecutedAction[], hasWaited: boolean, call: CallContext) {
  const last = results.at(-1);
  if (last && !hasWaited) return combineResults(session, results, last, call);
  const page = await session.observe(hasWaited ? REPLY_OBSERVE_OPTIONS : METADATA_ONLY, call);
  const notes = [...new Set([...results.flatMap(({ diff }) => (diff.isLoading ? [] : diff.notes)), ...page.notes])];
  const diff = { ...page, notes, ...(!hasWaited && { total: { controls: 0, textChars: 0 } }) };
  return { changed: hasWaited, navigated: results.some(({ navigated }) => navigated), removedText: "", diff };
}

/** Executes the steps in order, stops at the first failure, and replies with what changed. */
export function executeSteps(
  { stepInterpreter: interpreter }: PluginHost,
  session: Session,
  plan: Step[],
  call: CallContext,
  fields = {},
  formatResult = formatChanges,
): Promise<Reply> {
  return session.runExclusive(call, async () => {
    const history: TraceEntry[] = [];
    const results: ExecutedAction[] = [];
    const completedSteps: { did: string; changed: boolean }[] = [];
    const onAction = (entry: Omit<TraceEntry, "atMs">, result?: ExecutedAction) => {
      history.push({ ...entry, atMs: 0 });
      if (result) results.push(result);
    };
    const observeOptions = REPLY_OBSERVE_OPTIONS;
    const executor = new StepExecutor(
      { session, interpreter, observeOptions, getHistory: () => history, onAction },
      call,
    );
    let failure: Failure | undefined;
    try {
      for (const [index, step] of plan.entries()) {
        const historyOffset = history.length;
        const run = { step, previousSteps: plan.slice(0, index), attempt: { historyOffset }, decidedBy: "host" };
        await executor.perform(run);
        const verification = step.expect && (await executor.awaitExpectation(step.expect, run));
        if (verification?.status === "fail") {
          throw new Failure("expectation_failed", `steps.${index} was executed, but ${verification.evidence}`, {
            hint: "Read the page for its current state. Later steps were not executed.",
          });
        }
        const entries = history.slice(historyOffset);
        const did = entries.map(({ detail }) => detail).join(", ") || "nothing: already satisfied";
        completedSteps.push({ did: truncateText(did, 100), changed: entries.some(({ changed }) => changed) });
        if (plan.length > 1) call.progress(`${index + 1} of ${plan.length} steps done`);
      }
    } catch (error) {
      failure = Failure.from(error);
    }
    const header = { ok: true, session_id: session.id, ...fields, steps: plan.length > 1 ? completedSteps : undefined };
    if (failure) {
      const failed_step = plan.length > 1 ? completedSteps.length + 1 : undefined;
      const diff =
        failure instanceof RequestRefusalFailure && formatActionResult(failure.result, MAX_REFUSED_DIFF_BYTES);
      return { isError: true, data: { ...header, url: session.url, failed_step, ...failure.data, ...diff } };
    }
    const result = await summarizeResults(session, results, executor.hasWaited, call);
    const reply = await formatResult(session, result, getRemainingBytes(MAX_REPLY_BYTES, header), call);
    return { ...reply, data: { ...header, ...reply.data } };
  });
}

export function createActTool(host: PluginHost) {
  const { sessions, sessionArguments } = host;
  const formatArgument = createFormatArgument(host);
  return defineTool({
    title: "Act on a page",
    name: "jev_act",
    description:
      "Take steps in a session and get what changed. search uses the site's search box. Stops at the first step that fails. Without session_id, a first navigate opens a browser session. Writes (post, like, buy…) are refused.",
    readOnly: false,
    input: v.strictObject({
      ...sessionArguments.entries,
      steps: StepList,
      format: formatArgument.schema,
    }),
    async run({ steps, format, ...target }, call) {
      const plan = steps.map(toStep);
      const canOpen = plan[0]?.action === "navigate";
      const session = await sessionArguments.findSession(target, call, canOpen);
      if (!session && !canOpen) {
        throw new Failure("invalid_arguments", "There is no page to act on. Nothing was done.", {
          hint: `Pass a ${sessionArguments.names}, or begin with a navigate step.`,
        });
      }
      return executeSteps(
        host,
        session ?? (await sessions.openEphemeral(call)),
        plan,
        call,
        {},
        formatArgument.getFormatter(format),
      );
    },
  });
}
