/** Parses CSV, JSON and plain text. */
import { isUtf8 } from "node:buffer";
import { getBOMEncoding, legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { parse } from "csv-parse/sync";
import type { ContentBlock } from "../../../src/core/index.ts";
import { type ParsedDocument, UnreadableDocumentError } from "./formats.ts";

const SAMPLE_LENGTH = 64_000;
const DELIMITERS = [",", ";", "\t", "|"];
const CSV_OPTIONS = {
  relax_column_count: true,
  relax_quotes: true,
  skip_empty_lines: true,
  record_delimiter: ["\r\n", "\n", "\r"],
};
const MIN_SPLIT_JSON_LINE_CHARS = 2000;
const JSON_STRING_OR_RECORD_END = /"[^"\\]*(?:\\.[^"\\]*)*"|\},(?=\s*[{"])/g;

/** Excel exports Thai in windows-874 without a declaration. Other encodings give misplaced Thai marks. */
function guessLegacyEncoding(bytes: Uint8Array): string {
  const sample = legacyHookDecode(bytes.subarray(0, SAMPLE_LENGTH), "windows-874");
  const countMatches = (pattern: RegExp) => sample.match(pattern)?.length ?? 0;
  const errorCount = countMatches(/(?<![ก-ฮ\p{Mn}])\p{Mn}|\ufffd|[a-z][ก-ฮ][a-z]/gu);
  return countMatches(/[ก-ฮ]\p{Mn}|[เ-ไ][ก-ฮ]|[ก-ฮ]า/gu) > errorCount * 10 ? "windows-874" : "windows-1252";
}

/** A byte-order mark overrides `charset`. */
export function decodeText(bytes: Uint8Array, charset = ""): { text: string; guessedEncoding?: string } {
  const knownEncoding = getBOMEncoding(bytes) ?? normalizeEncoding(charset) ?? (isUtf8(bytes) ? "utf-8" : undefined);
  const encoding = knownEncoding ?? guessLegacyEncoding(bytes);
  return { text: legacyHookDecode(bytes, encoding), guessedEncoding: knownEncoding ? undefined : encoding };
}

/** Returns the delimiter that gives the most rows of the first row's length. Ties favour more columns. */
function detectDelimiter(text: string): string {
  const scoreDelimiter = (delimiter: string) => {
    const options = { ...CSV_OPTIONS, delimiter, to: 20, skip_records_with_error: true };
    const lengths = parse(text.slice(0, SAMPLE_LENGTH), options).map((row) => row.length);
    const [columnCount = 0] = lengths.filter((length) => length > 1);
    return lengths.filter((length) => length === columnCount).length + columnCount / 1000;
  };
  return DELIMITERS.map((delimiter) => ({ delimiter, score: scoreDelimiter(delimiter) })).reduce((best, candidate) =>
    candidate.score > best.score ? candidate : best,
  ).delimiter;
}

function parseCsv(text: string, delimiter: string): ContentBlock[] {
  try {
    return parse(text, { ...CSV_OPTIONS, delimiter }).map((row, index) => ({
      type: "row",
      cells: row.map((cell) => ({ text: cell.replace(/\s*[\r\n]\s*/g, " ").trim() })),
      isHeader: index === 0,
    }));
  } catch {
    // After an unclosed quotation mark the columns are unknown, but the text is still complete.
    return [{ type: "code", text, language: "csv" }];
  }
}

/** The source is not parsed, because that would round large integers. The result is equivalent JSON. */
function formatJson(source: string): string {
  const text = source.replace(/\\\\|(?:\\u(?!00[0-9])[\da-f]{4})+/gi, (escapes) => {
    const characters: string = JSON.parse(`"${escapes}"`);
    return /^[\p{L}\p{M}\p{N}\p{S}\p{P}]+$/u.test(characters) && characters !== "\\" ? characters : escapes;
  });
  // A query selects lines, so minified JSON gets one line for each record.
  const splitRecords = (line: string) =>
    line.replace(JSON_STRING_OR_RECORD_END, (token) => (token === "}," ? "},\n" : token));
  return text
    .split("\n")
    .map((line) => (line.length < MIN_SPLIT_JSON_LINE_CHARS ? line : splitRecords(line)))
    .join("\n");
}

function createBlocks(text: string, type: string): ContentBlock[] {
  if (type === "text/csv") return parseCsv(text, detectDelimiter(text));
  if (type === "text/tab-separated-values") return parseCsv(text, "\t");
  const lines = text.replace(/\r\n?/g, "\n").trimEnd();
  return [
    type.includes("json") ? { type: "code", text: formatJson(lines), language: "json" } : { type: "code", text: lines },
  ];
}

export function parseTextDocument(bytes: Uint8Array, type: string, charset?: string): ParsedDocument {
  const { text, guessedEncoding } = decodeText(bytes, charset);
  if (text.slice(0, SAMPLE_LENGTH).includes("\0")) throw new UnreadableDocumentError(`it is binary data, not ${type}`);
  const notes = guessedEncoding
    ? [`The document declares no charset and is not UTF-8. It was decoded as ${guessedEncoding}.`]
    : [];
  return { sections: [createBlocks(text, type)].values(), listNotes: () => notes };
}
