import * as v from "valibot";
import { Failure } from "../util/index.ts";

const Offset = v.pipe(v.number(), v.integer(), v.minValue(0));
const CursorTuple = v.pipe(v.string(), v.parseJson(), v.tuple([v.string(), Offset, Offset, v.string()]));

/** Where a read continues. It is self-contained, so the server stores nothing. */
export interface Cursor {
  format: string;
  textOffset: number;
  itemOffset: number;
  query?: string;
}

export const encodeCursor = ({ format, textOffset, itemOffset, query = "" }: Cursor): string =>
  Buffer.from(JSON.stringify([format, textOffset, itemOffset, query])).toString("base64url");

export function decodeCursor(text: string): Cursor {
  const parsed = v.safeParse(CursorTuple, Buffer.from(text, "base64url").toString());
  if (!parsed.success) {
    throw new Failure("invalid_arguments", "Invalid cursor: it did not come from a reply.", {
      hint: "Pass it unchanged, or leave it out to read from the start.",
    });
  }
  const [format, textOffset, itemOffset, query] = parsed.output;
  return { format, textOffset, itemOffset, query: query || undefined };
}
