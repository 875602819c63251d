import * as v from "valibot";
import { truncateText } from "../../src/text/index.ts";
import { type CallContext, Failure, quoteText } from "../../src/util/index.ts";
import type { Workflow } from "./stored-workflows.ts";

const WILDCARD = "*";
const MAX_PARAMETER_CHARS = 300;

export const AllowedIds = v.optional(
  v.pipe(
    v.union([v.array(v.string()), v.literal(WILDCARD)], 'must be a list of workflow ids, or "*"'),
    v.transform((ids) => [ids].flat()),
  ),
  [],
);

export const isWorkflowAllowed = (allowedIds: string[], workflowId: string): boolean =>
  allowedIds.includes(WILDCARD) || allowedIds.includes(workflowId);

export function createWorkflowRefusal(allowedIds: string[], workflowId: string, wasUserAsked = false): Failure {
  const allowLine = `allow = [${[...allowedIds, workflowId].map((id) => JSON.stringify(id)).join(", ")}]`;
  const confirmation = wasUserAsked ? "the user did not confirm it" : "this client cannot ask the user to confirm it";
  return new Failure(
    "refused",
    `The workflow ${quoteText(workflowId)} is not in workflow.allow, and ${confirmation}. Nothing was run.`,
    { hint: `Only the operator can allow it, with this line under [workflow] in jev-bridge.toml: ${allowLine}` },
  );
}

/** The arguments may come from page text, so each value is quoted and cannot imitate the rest of the message. */
export async function requestRunConfirmation(
  { id, name }: Workflow,
  profileIds: string[],
  parameters: Record<string, unknown>,
  call: CallContext,
): Promise<boolean> {
  const formatParameter = ([key, value]: [string, unknown]) => {
    const json = JSON.stringify(value);
    return `${key} = ${truncateText(json, MAX_PARAMETER_CHARS)}${json.length > MAX_PARAMETER_CHARS ? "… (truncated)" : ""}`;
  };
  const lines = [
    `Run the GemLogin workflow ${JSON.stringify(name)} (id ${id})?`,
    "It runs outside the read-only guard, and may post, buy or delete.",
    `Profiles (${profileIds.length}): ${profileIds.map((profileId) => JSON.stringify(profileId)).join(", ")}`,
    ...Object.entries(parameters).map(formatParameter),
  ];
  return (await call.confirm?.(lines.join("\n"))) ?? false;
}
