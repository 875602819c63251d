import type { Reply } from "../core/index.ts";
import type { Command, PluginHost, ToolCall } from "../runtime/index.ts";
import { callForWholeReply } from "../tools/index.ts";
import { Failure } from "../util/index.ts";
import { adaptAdvice } from "./advice.ts";
import type { Invocation } from "./commands.ts";
import { createProgressPrinter } from "./progress.ts";
import { formatBlocks, sanitizeLine } from "./terminal.ts";

const DEFAULT_TERMINAL_WIDTH = 80;

async function saveScreenshot({ image }: Reply, path: string | undefined): Promise<object> {
  if (!image || !path) return {};
  return Bun.write(path, Buffer.from(image.base64, "base64")).then(
    () => ({ screenshot_path: path }),
    (error) => ({ screenshot_error: Failure.from(error).message }),
  );
}

function formatJson(data: Reply["data"]): string {
  // The session ends with this process.
  const omitTransientIds = (key: string, value: unknown) => (/^(?:session_id|cursor)$/.test(key) ? undefined : value);
  // JSON.stringify leaves DEL and the C1 controls, which some terminals execute.
  return JSON.stringify(data, omitTransientIds, 2).replace(
    /[\x7f-\x9f]/g,
    (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
  );
}

async function callWithProgress(host: PluginHost, toolCall: ToolCall): Promise<Reply> {
  using printer = createProgressPrinter();
  const progress = (text: string) => printer.printStep(host.secrets.redact(text));
  return await callForWholeReply(host, toolCall, { signal: new AbortController().signal, progress });
}

/** Prints the result, and returns the exit code. */
export async function runInvocation(host: PluginHost, { command, args, toolCall }: Invocation, commands: Command[]) {
  if (host.findTool(toolCall.tool) instanceof Failure) {
    throw new Failure("not_found", `The command ${command.name} needs ${toolCall.tool}, whose plugin is not enabled.`, {
      hint: "Add the plugin to --plugins, or to plugins in jev-bridge.toml.",
    });
  }
  const reply = await callWithProgress(host, toolCall);
  const screenshotFields = await saveScreenshot(reply, args.getValue("screenshot"));
  const data = adaptAdvice({ ...reply.data, ...screenshotFields }, { commands, command, calledTool: toolCall.tool });
  const { render } = command;
  if (!render || !process.stdout.isTTY || args.hasFlag("json")) {
    await Bun.write(Bun.stdout, `${formatJson(data)}\n`);
    if (reply.isError && data.error) console.error(sanitizeLine(`jev-bridge: ${data.error}`));
  } else if (reply.isError && data.error) {
    console.error(sanitizeLine(`jev-bridge: ${data.error} ${data.hint ?? data.next_step ?? ""}`));
  } else {
    const text = formatBlocks(render(data, args), process.stdout.columns || DEFAULT_TERMINAL_WIDTH);
    await Bun.write(Bun.stdout, `${text}\n`);
  }
  if (data.code === "invalid_settings") return 2;
  return reply.isError || "screenshot_error" in screenshotFields ? 1 : 0;
}
