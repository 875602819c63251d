import * as v from "valibot";
import type { Reply } from "../core/index.ts";
import { type PluginHost, type Session, withDescription } from "../runtime/index.ts";
import { type CallContext, Failure, getRemainingBytes, throwIfAborted } from "../util/index.ts";
import { formatActionResult, formatPageStatus } from "./page-reply.ts";
import { createFormatReader } from "./read-tool.ts";
import type { CombinedResult } from "./result-merger.ts";
import { formatStoredResult } from "./stored-result.ts";

/** Builds the part of a reply that shows the page after successful steps, in about `bytes`. */
export type ResultFormatter = (
  session: Session,
  result: CombinedResult,
  bytes: number,
  call: CallContext,
) => Promise<Reply>;

export const formatChanges: ResultFormatter = async (session, result, bytes) => {
  const { changed, navigated, diff, scrolled } = result;
  if (!scrolled) return { data: formatActionResult(result, bytes) };
  const status = { changed, navigated: navigated || undefined };
  return {
    data: { ...status, ...formatStoredResult(session, diff, scrolled.isPageLarger, getRemainingBytes(bytes, status)) },
  };
};

/** The `format` argument of a tool that acts. Call it once every plugin has been set up. */
export function createFormatArgument(host: PluginHost) {
  const { formatNames, readFormat } = createFormatReader(host);

  const createFormatter =
    (format: string): ResultFormatter =>
    async (session, { changed, navigated, diff }, bytes, call) => {
      const status = { changed, navigated: navigated || undefined, ...formatPageStatus(diff) };
      if (format === "none") return { data: status };
      const position = { format, textOffset: 0, itemOffset: 0 };
      // The steps were executed, so a failed read must not report them as failed.
      const reply = await readFormat(session, position, getRemainingBytes(bytes, status), call).catch(
        (error): Reply => {
          throwIfAborted(call);
          return {
            data: { notes: [`The steps were done, but format=${format} failed: ${Failure.from(error).message}`] },
          };
        },
      );
      const notes = [...new Set([status.notes ?? [], reply.data.notes ?? []].flat())];
      return { ...reply, data: { ...status, ...reply.data, notes: notes.length > 0 ? notes : undefined } };
    };

  return {
    schema: v.optional(
      withDescription(v.picklist([...formatNames, "none"]), "Reply with the whole page, as jev_read does."),
    ),
    getFormatter: (format: string | undefined) => (format ? createFormatter(format) : formatChanges),
  };
}

export type FormatArgument = ReturnType<typeof createFormatArgument>;
