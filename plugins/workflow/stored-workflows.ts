import * as v from "valibot";
import { coerceToSchema } from "../../src/runtime/index.ts";
import { truncateText } from "../../src/text/index.ts";
import { type CallContext, Failure, quoteText } from "../../src/util/index.ts";
import { type GemLogin, StringOrNumber } from "../gemlogin/index.ts";

const Parameter = v.object({
  name: v.nullish(StringOrNumber, ""),
  label: v.nullish(StringOrNumber),
  type: v.nullish(v.string(), "string"),
  description: v.nullish(StringOrNumber),
  defaultValue: v.optional(v.unknown()),
  required: v.optional(v.unknown()),
  data: v.fallback(v.optional(v.object({ required: v.optional(v.unknown()) })), undefined),
});
const StoredWorkflows = v.array(
  v.object({ id: StringOrNumber, name: v.nullish(StringOrNumber, ""), parameters: v.fallback(v.array(Parameter), []) }),
);

const LAYOUT_PARAMETER_TYPES = ["divider", "label", "inline"];

/** Omits default values, because any parameter's default can be an API token. */
export async function listWorkflows({ api }: GemLogin, call: CallContext) {
  return (await api.getData("/api/scripts", StoredWorkflows, call)).map(({ id, name, parameters }) => ({
    id,
    name,
    parameters: parameters
      .filter(({ name, type }) => name && !LAYOUT_PARAMETER_TYPES.includes(type))
      .map(({ name, label, type, description, defaultValue, required, data }) => ({
        name,
        label: label && label !== name ? label : undefined,
        type,
        description: truncateText(description ?? "", 200) || undefined,
        required: Boolean(required ?? data?.required),
        has_default: (defaultValue ?? "") !== "",
      })),
  }));
}

export type Workflow = Awaited<ReturnType<typeof listWorkflows>>[number];

export async function getWorkflow(gemLogin: GemLogin, id: string, call: CallContext): Promise<Workflow> {
  const workflow = (await listWorkflows(gemLogin, call)).find((candidate) => candidate.id === id);
  if (workflow) return workflow;
  throw new Failure("not_found", `GemLogin has no workflow with the id ${quoteText(id)}. Nothing was done.`, {
    hint: "List them with jev_workflow_list.",
  });
}

/** Validates `input` against the workflow's declared parameters, and coerces each value to its declared type. */
export function parseParameters({ parameters }: Workflow, input: Record<string, unknown>): Record<string, unknown> {
  const createArgumentFailure = (problem: string) =>
    new Failure("invalid_arguments", `Bad arguments: ${problem}. Nothing was run.`, {
      hint: `This workflow's parameters: ${parameters.map(({ name, type }) => `${name} (${type})`).join(", ") || "none"}.`,
    });
  const missingParameter = parameters.find(
    ({ name, required, has_default }) => required && !has_default && (input[name] ?? "") === "",
  );
  if (missingParameter) throw createArgumentFailure(`parameters.${missingParameter.name} is missing`);
  return Object.fromEntries(
    Object.entries(input).map(([name, value]) => {
      const declaredType = parameters.find((parameter) => parameter.name === name)?.type;
      if (!declaredType) throw createArgumentFailure(`the workflow has no parameter ${quoteText(name)}`);
      if (declaredType === "json") return [name, value];
      const type = declaredType === "number" ? "number" : declaredType === "checkbox" ? "boolean" : "string";
      const coercedValue = coerceToSchema(value, { type });
      if (typeof coercedValue !== type) throw createArgumentFailure(`parameters.${name} must be a ${type}`);
      return [name, coercedValue];
    }),
  );
}
