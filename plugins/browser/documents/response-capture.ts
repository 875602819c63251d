/** Takes a document's body from the browser's own response, before the browser can save it. */
import type { Protocol } from "devtools-protocol";
import { BACKGROUND_CALL, finishesWithin, TIMEOUTS } from "../../../src/util/index.ts";
import type { Channel } from "../cdp/connection.ts";
import type { DownloadInfo } from "../network/downloads.ts";
import { getDocumentType, getFilename, MAX_DOCUMENT_BYTES, PDF_TYPE, UnreadableDocumentError } from "./formats.ts";

/** The browser displays these few `application` types, or sniffs their content, and saves the others. */
const UNDISPLAYABLE_TYPE =
  /^(?:application|binary)\/(?!(?:.*\+)?(?:xml|json)$|(?:x-)?(?:java|ecma)script$|pdf$|ogg$|unknown$)/i;
const CHUNK_BYTES = 2 * 1024 * 1024;

export interface DocumentBody {
  bytes: Uint8Array;
  charset?: string;
}

export interface DocumentResponse {
  url: string;
  type: string;
  filename: string;
  charset?: string;
  /** The browser would download it, not display it. */
  isAttachment: boolean;
}

export const createSizeError = () =>
  new UnreadableDocumentError(`it exceeds the size limit of ${MAX_DOCUMENT_BYTES / 1024 / 1024} MB`);

/** Returns undefined unless the response is a success and has a supported type. */
export function describeResponse(
  url: string,
  status: number,
  headers: Protocol.Fetch.HeaderEntry[],
): DocumentResponse | undefined {
  const [contentType = "", disposition = ""] = ["content-type", "content-disposition"].map((name) =>
    findHeader(headers, name),
  );
  const filename = getFilename(url, disposition);
  const type = getDocumentType(contentType, filename);
  if (!type || status < 200 || status >= 300 || status === 204) return undefined;
  const isDisplayable = contentType.toLowerCase().startsWith(type) && /pdf|json$|plain|markdown/.test(type);
  const charset = /charset="?([^";\s]+)/i.exec(contentType)?.[1];
  return { url, type, filename, charset, isAttachment: /^\s*attachment/i.test(disposition) || !isDisplayable };
}

/** Returns undefined unless the browser would save the response to disk. `isForced` is for a `download` link. */
export function describeDownload(
  paused: Protocol.Fetch.RequestPausedEvent,
  isForced: boolean,
): DownloadInfo | undefined {
  const { request, responseStatusCode, responseHeaders = [] } = paused;
  const type = findHeader(responseHeaders, "content-type")?.split(";")[0]?.trim() || "unknown";
  const disposition = findHeader(responseHeaders, "content-disposition") ?? "";
  const isSaved = isForced || /^\s*attachment/i.test(disposition) || UNDISPLAYABLE_TYPE.test(type);
  if (!isSaved || responseStatusCode !== 200) return undefined;
  return { url: request.url, type, filename: getFilename(request.url, disposition) };
}

const findHeader = (headers: Protocol.Fetch.HeaderEntry[], name: string) =>
  headers.find((header) => header.name.toLowerCase() === name)?.value;

/** Afterwards the paused request can only be failed or fulfilled. */
export async function takeResponseBody(
  channel: Channel,
  { requestId, responseHeaders = [] }: Protocol.Fetch.RequestPausedEvent,
) {
  const declaredBytes = Number(findHeader(responseHeaders, "content-length") ?? 0);
  if (declaredBytes > MAX_DOCUMENT_BYTES) throw createSizeError();
  const { stream: handle } = await channel.send("Fetch.takeResponseBodyAsStream", { requestId });
  const deadline = performance.now() + TIMEOUTS.externalJobMs;
  const chunks: Buffer[] = [];
  let byteCount = 0;
  try {
    for (let isFinished = false; !isFinished;) {
      const read = channel.send("IO.read", { handle, size: CHUNK_BYTES });
      if (!(await finishesWithin(read, deadline - performance.now(), BACKGROUND_CALL)))
        throw new UnreadableDocumentError(`its transfer took more than ${TIMEOUTS.externalJobMs / 1000} s`);
      const { data, base64Encoded, eof } = await read;
      const chunk = Buffer.from(data, base64Encoded ? "base64" : "utf8");
      chunks.push(chunk);
      byteCount += chunk.length;
      if (byteCount > MAX_DOCUMENT_BYTES) throw createSizeError();
      isFinished = eof;
    }
  } finally {
    void channel.sendIgnoringErrors("IO.close", { handle });
  }
  if (byteCount < declaredBytes && !findHeader(responseHeaders, "content-encoding"))
    throw new UnreadableDocumentError(`its transfer ended after ${byteCount} of ${declaredBytes} bytes`);
  return Buffer.concat(chunks);
}

/** An aborted navigation keeps the current page. */
export const abortResponse = (channel: Channel, requestId: string) =>
  channel.sendIgnoringErrors("Fetch.failRequest", { requestId, errorReason: "Aborted" });

/** Lets the browser display a PDF whose body was taken. */
export const displayPdf = (channel: Channel, requestId: string, bytes: Uint8Array) =>
  channel.sendIgnoringErrors("Fetch.fulfillRequest", {
    requestId,
    responseCode: 200,
    responseHeaders: [{ name: "content-type", value: PDF_TYPE }],
    body: bytes.toBase64(),
  });
