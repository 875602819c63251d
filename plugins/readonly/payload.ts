import type { PageRequest } from "../../src/core/index.ts";
import { isRecord, parseJson } from "../../src/util/index.ts";

const MAX_FIELDS = 2000;
const MAX_DEPTH = 12;
/** Livewire's fields. They hold the page's earlier content, so they say nothing about the operation. */
const VIEW_STATE_FIELD = /^(?:snapshot|serverMemo|fingerprint)$/;

const VIEW_STATE_MARKER = "(view state)";

type Field = [name: string, value: string];

/** A request's query string and body as a flat list of fields, independent of their encoding. */
export interface Payload {
  fields: Field[];
  /** The body contains a file or binary data. */
  hasFile: boolean;
  /** The body returns a server-rendered component's state, which `fields` omits. */
  hasViewState: boolean;
}

function appendFields(name: string, value: unknown, fields: Field[], depth: number): void {
  if (fields.length >= MAX_FIELDS || depth > MAX_DEPTH) return;
  const parsed = typeof value === "string" && /^\s*[[{]/.test(value) ? (parseJson(value) ?? value) : value;
  if (VIEW_STATE_FIELD.test(name) && isRecord(parsed) && ("checksum" in parsed || "method" in parsed))
    fields.push([VIEW_STATE_MARKER, ""]);
  else if (Array.isArray(parsed)) for (const item of parsed) appendFields(name, item, fields, depth + 1);
  else if (isRecord(parsed)) {
    fields.push([name, ""]);
    for (const [key, item] of Object.entries(parsed)) appendFields(key, item, fields, depth + 1);
  } else fields.push([name, String(parsed ?? "")]);
}

function parseBody(body: string, contentType: string): Field[] {
  const boundary = /boundary="?([^";]+)/.exec(contentType)?.[1];
  if (boundary) {
    return body.split(`--${boundary}`).flatMap((part): Field[] => {
      const [partHeaders = "", ...content] = part.split("\r\n\r\n");
      const name = /\bname="([^"]*)"/.exec(partHeaders)?.[1];
      return name === undefined ? [] : [[name, content.join("\n").trim()]];
    });
  }
  if (/^\s*[[{]/.test(body)) return [["", body]];
  const isUrlEncoded = contentType.includes("urlencoded") || /^[\w.%[\]-]+=\S*$/.test(body);
  return isUrlEncoded ? [...new URLSearchParams(body)] : [["", body]];
}

/** Socket protocols wrap JSON in a packet type or a binary header. */
function parseFrame(body: string): Field[] {
  const start = body.search(/[[{]\s*["[{\dn]/);
  const json = body.slice(start, Math.max(body.lastIndexOf("}"), body.lastIndexOf("]")) + 1);
  if (start >= 0 && parseJson(json) !== undefined) return [["", json]];
  const pairs = body.matchAll(/"(\w{1,40})":\s*"([^"]*)"/g).map(([, name = "", value = ""]): Field => [name, value]);
  return [...pairs.take(MAX_FIELDS), ...(/[\0-\b]/.test(body) ? [] : parseBody(body, ""))];
}

export function parsePayload({ type, body, headers }: PageRequest, url: URL): Payload {
  const contentType = headers["content-type"] ?? "";
  const fields: Field[] = [];
  const entries =
    type === "socket" ? parseFrame(body) : [...url.searchParams, ...(body ? parseBody(body, contentType) : [])];
  for (const [name, value] of entries) appendFields(name, value, fields, 0);
  const hasFile =
    /; ?filename="[^"]/.test(body) ||
    /^(?:image|video|audio)\/|^application\/(?:octet-stream|pdf|zip)/.test(contentType) ||
    fields.some(([, value]) => /^data:[\w/.+-]+;base64,.{100}/.test(value));
  return { fields, hasFile, hasViewState: fields.some(([name]) => name === VIEW_STATE_MARKER) };
}
