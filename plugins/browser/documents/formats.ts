/** Decides which responses are read as documents instead of as pages. */
import { unescape as unescapeUrl } from "node:querystring";
import type { ContentBlock } from "../../../src/core/index.ts";

export const MAX_DOCUMENT_BYTES = 64 * 1024 * 1024;
export const PDF_TYPE = "application/pdf";

const TYPES_BY_EXTENSION = new Map(
  Object.entries({
    pdf: PDF_TYPE,
    csv: "text/csv",
    tsv: "text/tab-separated-values",
    json: "application/json",
    jsonl: "application/jsonl",
    ndjson: "application/jsonl",
    txt: "text/plain",
    log: "text/plain",
    md: "text/markdown",
  }),
);
const TYPE_ALIASES = new Map([
  ["application/x-pdf", PDF_TYPE],
  ["application/csv", "text/csv"],
  ["text/x-csv", "text/csv"],
  ["text/comma-separated-values", "text/csv"],
  ["text/json", "application/json"],
  ["application/x-ndjson", "application/jsonl"],
]);
/** Servers send these for any file. Windows reports CSV files as Excel's. */
const GENERIC_TYPE_PATTERN = /^$|octet-stream$|download$|^application\/(?:binary|unknown|vnd\.ms-excel)$/;
const DOCUMENT_URL_PATTERN =
  /\b(?:pdf|[ct]sv|jsonl?|txt|files?|blob)\b|download|export|attach|report|invoice|token|signature|[?&]sig=|[\da-f]{24}/i;

/** The blocks of a document, which a PDF yields page by page. */
export interface ParsedDocument {
  title?: string;
  sections: Iterator<ContentBlock[]> | AsyncIterator<ContentBlock[]>;
  /** Describes what the sections that were consumed so far omit. */
  listNotes(): string[];
}

/** Its message completes the sentence "The document at <URL> could not be read: …". */
export class UnreadableDocumentError extends Error {}

/** Returns the media type under which a response is read, or undefined if it is not a supported document. */
export function getDocumentType(contentType: string, filename = ""): string | undefined {
  const declaredType = contentType.split(";")[0]?.trim().toLowerCase() ?? "";
  const type = TYPE_ALIASES.get(declaredType) ?? declaredType;
  const typeOfExtension = TYPES_BY_EXTENSION.get(/\.(\w+)$/.exec(filename)?.[1]?.toLowerCase() ?? "");
  if (GENERIC_TYPE_PATTERN.test(type)) return typeOfExtension;
  return type.endsWith("+json") || TYPES_BY_EXTENSION.values().some((known) => known === type) ? type : undefined;
}

/** The name from a `Content-Disposition` header, else the last segment of `url`. */
export function getFilename(url: string, contentDisposition = ""): string {
  const match =
    /filename\*=[^']*'[^']*'([^;]+)/i.exec(contentDisposition) ?? /filename="?([^";]+)/i.exec(contentDisposition);
  return unescapeUrl((match?.[1] ?? URL.parse(url)?.pathname.split("/").at(-1) ?? "").trim());
}

/**
 * Pausing a response costs a round trip, so in a browser that denies downloads it is reserved for requests that probably return a document, or that
 * cannot be repeated. Any other document is requested a second time.
 */
export const mayReturnDocument = ({ method, url }: { method: string; url: string }): boolean =>
  method !== "GET" || DOCUMENT_URL_PATTERN.test(url.replace(/^\w+:\/\/[^/]*/, ""));
