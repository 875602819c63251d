import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import type { Reply, Tool, ToolMetadata } from "../core/index.ts";
import type { CallContext } from "../util/index.ts";
import { parseArguments } from "./arguments.ts";

export function toInputJsonSchema(schema: v.GenericSchema): JsonSchema {
  const { $schema: _, ...json } = toJsonSchema(schema, {
    typeMode: "input",
    ignoreActions: ["trim", "check", "to_lower_case"],
    // MCP hosts reject tools that use `propertyNames`, and length limits only lengthen the list that every model reads.
    overrideSchema: ({
      valibotSchema,
      jsonSchema: { propertyNames, maxLength, minLength, maxProperties, ...schemaFields },
    }) => {
      // The converter stops at a transformation, and would miss a description after it.
      const description = v.getDescription(valibotSchema);
      return description ? { ...schemaFields, description } : schemaFields;
    },
    overrideAction: ({ jsonSchema: { maxLength, minLength, maxProperties, ...schemaFields } }) => schemaFields,
  });
  return json;
}

/** One schema gives a tool its validation, its JSON Schema and its reference page. */
export function defineTool<S extends v.GenericSchema>(
  definition: ToolMetadata & { input: S; run(input: v.InferOutput<S>, call: CallContext): Promise<Reply> },
): Tool {
  const { input, run, ...metadata } = definition;
  const inputSchema = toInputJsonSchema(input);
  return { ...metadata, inputSchema, run: async (raw, call) => run(parseArguments(input, inputSchema, raw), call) };
}
