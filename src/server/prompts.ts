import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { GetPromptRequestSchema, ListPromptsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import type { Prompt } from "../runtime/index.ts";
import { quoteText } from "../util/index.ts";
import { InvalidParamsError } from "./rpc-errors.ts";

export function servePrompts(server: Server, prompts: Prompt[]): void {
  server.setRequestHandler(ListPromptsRequestSchema, () => ({
    prompts: prompts.map(({ tool, createText, ...listing }) => listing),
  }));
  server.setRequestHandler(GetPromptRequestSchema, ({ params }) => {
    const prompt = prompts.find(({ name }) => name === params.name);
    if (!prompt) {
      const names = prompts.map(({ name }) => name).join(", ");
      throw new InvalidParamsError(`There is no prompt named ${quoteText(params.name)}. Valid prompts: ${names}.`);
    }
    // Hosts send an empty string for a form field that was left blank.
    const values = Object.fromEntries(
      prompt.arguments.map(({ name }) => [name, params.arguments?.[name]?.trim() || undefined]),
    );
    const missing = prompt.arguments.find(({ name, required }) => required && !values[name]);
    if (missing) throw new InvalidParamsError(`The prompt ${prompt.name} needs the argument ${missing.name}.`);
    const content = { type: "text", text: prompt.createText(values) };
    return { description: prompt.description, messages: [{ role: "user", content }] };
  });
}
