/** For callers that cannot follow a cursor themselves. */
import type { Reply } from "../core/index.ts";
import { callUntilFinished, type PluginHost, type ToolCall } from "../runtime/index.ts";
import { type CallContext, isRecord } from "../util/index.ts";

type Fields = Reply["data"];

const TASKS_TOOL = "jev_tasks";
const MAX_PAGE_BYTES = 1_000_000;
/** Every page repeats these lists. */
const REPEATED_FIELDS = ["columns", "notes"];

/** The first item of a reply may continue the last one of the previous reply: a result, or a page of its evidence. */
function appendItems(key: string, items: unknown[], [first, ...others]: unknown[]): void {
  const last = items.at(-1);
  if (isRecord(first) && isRecord(last) && first.continued) appendFields(last, { ...first, continued: undefined });
  else if (isRecord(first) && isRecord(last) && key === "pages" && last.url === first.url)
    last.text = `${last.text}${first.text}`;
  else if (first !== undefined) items.push(first);
  for (const item of others) items.push(item);
}

function appendFields(target: Fields, source: Fields): void {
  for (const [key, value] of Object.entries(source)) {
    const existing = target[key];
    if (Array.isArray(existing) && Array.isArray(value) && !REPEATED_FIELDS.includes(key))
      appendItems(key, existing, value);
    else if (isRecord(existing) && isRecord(value)) appendFields(existing, value);
    else target[key] ??= value;
  }
}

/** Calls a tool, waits for its task, and merges the replies to its cursors into the first reply. */
export async function callForWholeReply(
  host: PluginHost,
  { tool, input }: ToolCall,
  call: CallContext,
): Promise<Reply> {
  const getProperties = (name: string) => host.tools.find((other) => other.name === name)?.inputSchema.properties ?? {};
  const sizeInput = "max_bytes" in getProperties(tool) ? { max_bytes: MAX_PAGE_BYTES } : {};
  const reply = await callUntilFinished(host, tool, { ...sizeInput, ...input }, call);
  const cursorTool = "cursor" in getProperties(tool) ? tool : TASKS_TOOL;
  // The cursor of a task's last page is for `jev_read`, and that page's length is the caller's choice.
  const hasPages = cursorTool === tool || ["rows", "results", "sources"].some((key) => key in reply.data);
  if (!hasPages || !reply.data.cursor) return reply;
  const max_bytes = "max_bytes" in getProperties(cursorTool) ? MAX_PAGE_BYTES : undefined;
  let { cursor, left_out: _, ...data } = structuredClone(reply.data);
  while (cursor) {
    const page = await host.call(cursorTool, { cursor, max_bytes }, call);
    if (page.isError) return { ...reply, data: { ...data, ...page.data }, isError: true };
    const { cursor: nextCursor, left_out: _omitted, ...fields } = page.data;
    appendFields(data, fields);
    cursor = nextCursor;
  }
  return { ...reply, data };
}
