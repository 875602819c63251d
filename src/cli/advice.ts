/** A reply's advice is written for an MCP host. A command's session and task end with its process. */
import type { Reply } from "../core/index.ts";
import type { Command } from "../runtime/index.ts";
import { isRecord } from "../util/index.ts";

const ADVICE_FIELDS = ["next_step", "hint"];
const SESSION_TOOL = /\bjev_(?:continue|read|act)\b/;
const REWORD_ADVICE =
  'Name each step, as in "Search for X, then open Y", or run the task from an MCP host, which decides such steps.';
const RERUN_ADVICE: Record<string, string> = {
  escalated: REWORD_ADVICE,
  stuck: REWORD_ADVICE,
  max_steps: "Run it again with a higher --max-steps.",
  timeout: "Run it again with a higher --max-seconds.",
};

export interface AdviceContext {
  commands: Command[];
  command: Command;
  /** The tool that `command` called. */
  calledTool: string;
}

function rewriteAdvice(advice: string, status: unknown, context: AdviceContext): string | undefined {
  const { commands, command, calledTool } = context;
  if (advice.includes(" like {")) return `See jev-bridge ${command.name} --help.`;
  const rerunAdvice = RERUN_ADVICE[String(status)];
  // The advice on rerunning names the flags of `run`.
  if (rerunAdvice && command.name === "run" && SESSION_TOOL.test(advice)) return rerunAdvice;
  const sentences = advice
    .replace(/then call jev_continue[^.]*/, "then run the command again")
    .replace(/, or [^.]*\bjev_(?:continue|read|act)\b[^.]*/, "")
    .split(/(?<=\.) /);
  const describeTool = (tool: string) => {
    const name = tool === calledTool ? command.name : commands.find(({ replacesTool }) => replacesTool === tool)?.name;
    return name ? `"jev-bridge ${name}"` : `${tool} (in an MCP host)`;
  };
  const applicable = sentences.filter((sentence) => !SESSION_TOOL.test(sentence) && !/\bcursor\b/.test(sentence));
  return applicable.join(" ").replace(/\bjev_[a-z_]+/g, describeTool) || undefined;
}

export function adaptAdvice(data: Reply["data"], context: AdviceContext): Reply["data"] {
  const adapted = { ...data };
  for (const field of ADVICE_FIELDS) {
    const advice = data[field];
    if (typeof advice === "string") adapted[field] = rewriteAdvice(advice, data.status, context);
  }
  if (Array.isArray(data.results))
    adapted.results = data.results.map((result) => (isRecord(result) ? adaptAdvice(result, context) : result));
  return adapted;
}
