import type { Command, CommandArguments, CommandFlag, Plugin, RunTarget } from "../runtime/index.ts";
import { createTaskRenderer } from "../tools/index.ts";
import { createUsageFailure } from "./flags.ts";

/** These do nothing by themselves, so a script may pass them to every target. */
const IGNORED_BY_OTHER_TARGETS = ["no-screenshot", "password-origin"];

/** The flags of `run` that apply to every target. */
export const COMMON_RUN_FLAGS: Record<string, CommandFlag> = {
  value: { value: "NAME=TEXT", multiple: true, help: "Exact text for a field; repeatable" },
  "max-steps": { value: "N", help: "1 to 100 (default 24)" },
  "max-seconds": { value: "N", help: "10 to 600 (default 180)" },
};

export const listRunTargets = (plugins: Plugin[]): RunTarget[] => plugins.flatMap(({ runTarget }) => runTarget ?? []);

function selectTarget(targets: RunTarget[], { hasFlag }: CommandArguments): RunTarget | undefined {
  const selected = targets.find(({ selectors }) => selectors?.some(hasFlag));
  if (!selected) return targets.find(({ selectors }) => !selectors);
  const otherFlags = targets.filter((target) => target !== selected).flatMap((target) => Object.keys(target.flags));
  const conflict = otherFlags.find((name) => hasFlag(name) && !IGNORED_BY_OTHER_TARGETS.includes(name));
  if (conflict) throw createUsageFailure(`--${conflict} does not go with --${selected.selectors?.find(hasFlag)}.`);
  return selected;
}

export const createRunCommand = (targets: RunTarget[]): Command => ({
  name: "run",
  operands: ['"<task>"', "[url]"],
  help: "Run one task",
  flags: Object.assign({}, ...targets.map(({ flags }) => flags), COMMON_RUN_FLAGS),
  async createCall(args) {
    const [goal, url] = args.operands;
    const target = selectTarget(targets, args);
    if (!goal || !target || (!url && !target.selectors))
      throw createUsageFailure('Write: jev-bridge run "<task>" <url>');
    const input = {
      start_url: url,
      max_steps: args.getValue("max-steps"),
      max_seconds: args.getValue("max-seconds"),
      values: args.hasFlag("value") ? Object.fromEntries(args.getPairs("value", "=")) : undefined,
      ...target.createTargetInput?.(args),
      ...(await target.createInput({ ...args, goal })),
    };
    return { tool: target.tool, input };
  },
  render: (data, { hasFlag }) => createTaskRenderer(hasFlag("format") || hasFlag("max-chars"))(data),
});
