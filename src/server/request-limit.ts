import { Transform } from "node:stream";
import { parseJson } from "../util/index.ts";

const NEWLINE = 0x0a;
/** How much of each end of an oversized message is searched for its id. */
const EDGE_BYTES = 1024;
const ID = String.raw`"id"\s*:\s*(-?\d+|"(?:[^"\\]|\\.)*")\s*`;
const SHORT_MEMBER = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*`;
// `params` is the only large member, so the top-level id comes either before or after it.
const LEADING_ID = new RegExp(String.raw`^\s*\{\s*(?:${SHORT_MEMBER},\s*)*${ID}`);
const TRAILING_ID = new RegExp(String.raw`,\s*${ID}(?:,\s*${SHORT_MEMBER})*\}\s*$`);

function findRequestId(head: string, tail: string): string | number | undefined {
  const id = parseJson((LEADING_ID.exec(head) ?? TRAILING_ID.exec(tail))?.[1] ?? "");
  return typeof id === "string" || typeof id === "number" ? id : undefined;
}

/** Passes on whole lines of at most `maxBytes`. A longer one is discarded as it arrives, and reported with its id. */
export function createLineLimiter(
  maxBytes: number,
  onOversized: (id: string | number | undefined, byteCount: number) => void,
): Transform {
  let parts: Buffer[] = [];
  let byteCount = 0;
  let head: string | undefined;
  return new Transform({
    transform(chunk: Buffer, _, done) {
      for (let start = 0, end = 0; start < chunk.length; start = end) {
        end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
        parts.push(chunk.subarray(start, end));
        byteCount += end - start;
        if (byteCount > maxBytes) {
          const buffered = Buffer.concat(parts);
          head ??= buffered.toString("utf8", 0, EDGE_BYTES);
          parts = [buffered.subarray(-EDGE_BYTES)];
        }
        if (chunk[end - 1] !== NEWLINE) continue;
        const line = Buffer.concat(parts);
        if (head === undefined) this.push(line);
        else onOversized(findRequestId(head, line.toString()), byteCount);
        [parts, byteCount, head] = [[], 0, undefined];
      }
      done();
    },
  });
}
