import type { ListRecord } from "./list-view.ts";

const getLines = ({ values }: ListRecord) => String(values.get("text")).split("\n");

/** Appends the lines of `rest` that follow the last line of `start`. Undefined if `rest` does not continue it. */
function joinParts(start: ListRecord, rest: ListRecord): ListRecord | undefined {
  const [lines, restLines] = [getLines(start), getLines(rest)];
  const index = restLines.indexOf(lines.at(-1) ?? "");
  if (index < 0) return undefined;
  const text = [...lines, ...restLines.slice(index + 1)].join("\n");
  return { ...rest, values: new Map([...rest.values, ...start.values, ["text", text]]), signature: text };
}

/** A native list has only the views that are on screen, so a record at either edge may lack some of its text. */
export class ClippedRecordFilter {
  /** The record at the end of the last screen, which was withheld. */
  private pending: ListRecord | undefined;
  private lastKey: string | undefined;

  /** Returns the records that are whole, in this screen or together with the last one. */
  selectWholeRecords(records: ListRecord[]): ListRecord[] {
    const key = records.map(({ signature, layout }) => `${signature} ${layout?.top}`).join();
    const { pending, lastKey } = this;
    const [first, ...others] = records;
    const isPendingWhole =
      pending &&
      others.some((record) => String(record.values.get("text")).startsWith(String(pending.values.get("text"))));
    const isFirstClipped = lastKey !== undefined && first?.layout?.isClippedAtStart;
    const wholeFirst = isFirstClipped ? pending && !isPendingWhole && joinParts(pending, first) : first;
    const selected = wholeFirst ? [wholeFirst, ...others] : others;
    // A screen that a swipe did not move is the end of the list, so its last record is whole.
    this.pending = key !== lastKey && selected.at(-1)?.layout?.isClippedAtEnd ? selected.pop() : undefined;
    this.lastKey = key;
    return selected;
  }
}
