import * as v from "valibot";
import type { RenderFormat, Reply } from "../core/index.ts";
import {
  createIntegerSchema,
  createTextSchema,
  defineTool,
  type Extractor,
  type PluginHost,
  type Session,
  withDescription,
} from "../runtime/index.ts";
import {
  type CallContext,
  createReplyBudget,
  Failure,
  fitPageOfItems,
  fitText,
  getRemainingBytes,
  MAX_REPLY_BYTES,
} from "../util/index.ts";
import { type Cursor, decodeCursor, encodeCursor } from "./cursor.ts";
import { formatPage, formatPageHeader } from "./page-reply.ts";
import { renderPageText } from "./page-text.ts";
import { readStoredResult, STORED_RESULT_FORMAT } from "./stored-result.ts";

const RENDER_FORMATS = ["text", "markdown", "html", "aria"] as const;
const MIN_ELEMENT_BYTES = 90;

type Data = Reply["data"];

export async function readControls(
  session: Session,
  position: Omit<Cursor, "format">,
  bytes: number,
  call: CallContext,
) {
  const options = {
    query: position.query,
    omitTraits: true,
    replyBudget: createReplyBudget(bytes),
    controls: Math.ceil(bytes / MIN_ELEMENT_BYTES),
    controlOffset: position.itemOffset,
    textChars: bytes,
    textOffset: position.textOffset,
  };
  return formatPage(await session.observe(options, call), options, bytes);
}

async function readRendering(
  session: Session,
  format: RenderFormat,
  position: Cursor,
  bytes: number,
  call: CallContext,
): Promise<Data> {
  const options = { format, query: position.query, isContinuation: position.textOffset > 0 };
  const { page, text: fullText } = await renderPageText(session, options, call);
  const header = { ...formatPageHeader(page), format, notes: page.notes[0] && page.notes };
  const remainingBytes = getRemainingBytes(bytes, header, encodeCursor(position), 100);
  const fitted = fitText(fullText.slice(position.textOffset), remainingBytes);
  const textOffset = position.textOffset + fitted.length;
  const continuation = {
    left_out: { text_chars: fullText.length - textOffset },
    cursor: encodeCursor({ ...position, textOffset }),
  };
  return { ...header, text: fitted, ...(textOffset < fullText.length ? continuation : {}) };
}

export function formatRecords(records: object[], position: Cursor, bytes: number): Data {
  const fitted = fitPageOfItems(records.slice(position.itemOffset), getRemainingBytes(bytes, 500));
  const itemOffset = position.itemOffset + fitted.length;
  const continuation = {
    left_out: { [position.format]: records.length - itemOffset },
    cursor: encodeCursor({ ...position, itemOffset }),
  };
  return { [position.format]: fitted, ...(itemOffset < records.length ? continuation : {}) };
}

const extractEvidence: Extractor = async ({ lastTask }) => {
  if (lastTask) return lastTask.evidence.listRecords();
  throw new Failure("not_found", "No task has run in this session, so it has no evidence.", {
    hint: "Read the page itself with another format.",
  });
};

/** The formats of `jev_read`, and the function that reads a session in one of them. */
export function createFormatReader({ formats }: PluginHost) {
  const extractors: Record<string, Extractor> = { ...formats, evidence: extractEvidence };

  async function readFormat(session: Session, position: Cursor, bytes: number, call: CallContext): Promise<Reply> {
    if (position.format === STORED_RESULT_FORMAT) return { data: readStoredResult(session, position, bytes) };
    const renderFormat = RENDER_FORMATS.find((format) => format === position.format);
    if (renderFormat) return { data: await readRendering(session, renderFormat, position, bytes, call) };
    const extract = Object.hasOwn(extractors, position.format) ? extractors[position.format] : undefined;
    if (extract) return { data: { ...formatRecords(await extract(session, call), position, bytes), url: session.url } };
    if (position.format !== "screenshot") return { data: await readControls(session, position, bytes, call) };
    const { page, image } = await session.screenshot(call);
    return {
      image,
      data: { url: page?.url, title: page?.title, width: image.width, height: image.height, screen: image.screen },
    };
  }

  return { formatNames: ["controls", ...RENDER_FORMATS, "screenshot", ...Object.keys(extractors)], readFormat };
}

export function createReadTool(host: PluginHost) {
  const { formatNames, readFormat } = createFormatReader(host);
  return defineTool({
    title: "Read a page",
    name: "jev_read",
    description: "Read a session's page. With query, only the matching text and elements, best first.",
    readOnly: true,
    input: v.strictObject({
      ...host.sessionArguments.entries,
      query: v.optional(
        withDescription(v.pipe(v.string(), v.trim(), v.maxLength(500)), "Words to look for in the page."),
      ),
      format: v.optional(v.picklist(formatNames)),
      cursor: v.optional(withDescription(createTextSchema(4000), "From an earlier reply, for what it left out.")),
      max_bytes: v.optional(
        withDescription(createIntegerSchema(2000, 1_000_000), "Raises the 10 KiB bound on the reply."),
      ),
    }),
    async run({ query, format = "controls", cursor, max_bytes = MAX_REPLY_BYTES, ...target }, call) {
      const session = await host.sessionArguments.getSession(target, call);
      const position = cursor
        ? decodeCursor(cursor)
        : { format, query: query || undefined, textOffset: 0, itemOffset: 0 };
      const reply = await session.runExclusive(call, () => readFormat(session, position, max_bytes, call));
      return { ...reply, maxBytes: max_bytes, data: { ok: true, session_id: session.id, ...reply.data } };
    },
  });
}
