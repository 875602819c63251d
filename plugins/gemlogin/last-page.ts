/** What a profile's result reports about its last page, besides the evidence. */
import * as v from "valibot";
import { type PluginHost, type TaskSpec, withDescription } from "../../src/runtime/index.ts";
import { createFormatReader } from "../../src/tools/index.ts";
import { Failure } from "../../src/util/index.ts";
import { detectSignInState } from "../blockers/index.ts";

const MAX_ANSWER_BYTES = 5000;
const TEXT_FORMATS = ["text", "markdown", "aria", "html"];

export const createReadSchema = ({ formats }: PluginHost) =>
  withDescription(
    v.strictObject({
      query: v.optional(v.pipe(v.string(), v.trim(), v.maxLength(500))),
      format: v.optional(v.picklist([...TEXT_FORMATS, ...Object.keys(formats)]), "text"),
    }),
    "Read each profile's last page as jev_read does. Equal answers are grouped.",
  );

export function createPageInspector(
  host: PluginHost,
  read: v.InferOutput<ReturnType<typeof createReadSchema>> | undefined,
): TaskSpec["inspect"] {
  const { readFormat } = createFormatReader(host);
  return async (task, session, { blocker }, call) => {
    task.answer = undefined;
    task.output.read_error = undefined;
    task.output.signed_in = blocker?.kind === "login" ? false : null;
    // A blocker's text is no answer.
    if (blocker) return;
    if (read) {
      const position = { format: read.format, query: read.query || undefined, textOffset: 0, itemOffset: 0 };
      try {
        const { data } = await readFormat(session, position, MAX_ANSWER_BYTES, call);
        const text = typeof data.text === "string" ? data.text : JSON.stringify(data[read.format]);
        task.answer = data.cursor ? `${text}…` : text;
      } catch (error) {
        task.output.read_error = Failure.from(error).message;
      }
    }
    task.output.signed_in = await detectSignInState((options) => session.observe(options, call));
  };
}
