import { decodeUrl } from "../text/index.ts";
import { isRecord } from "../util/index.ts";

const URL_FIELD_PATTERN = /(?:^|_)url$|^href$/;

function decodeValue(value: unknown, fieldName: string): unknown {
  if (typeof value === "string") return URL_FIELD_PATTERN.test(fieldName) ? decodeUrl(value) : value;
  if (Array.isArray(value)) return value.map((item) => decodeValue(item, fieldName));
  return isRecord(value) && Object.getPrototypeOf(value) === Object.prototype ? decodeUrlFields(value) : value;
}

/** Decodes each `href`, `url` and `*_url` field of a reply, at any depth. */
export const decodeUrlFields = (data: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(data).map(([name, value]) => [name, decodeValue(value, name)]));
