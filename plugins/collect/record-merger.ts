/** Tells the records of a new read from those of the last one, without taking two equal records for one. */
import type { ListRecord } from "./list-view.ts";

/** Bounds the pairs that are compared in a long run of equal records. */
const MAX_COMPARED_RECORDS = 200;

interface Entry {
  signature: string;
  nodeId: number | undefined;
  position: number | undefined;
  /** In pixels, or the index of a record that has no layout. */
  top: number;
  left: number;
  tolerance: number;
}

type Mergeable = Pick<ListRecord, "signature" | "layout">;

const createEntry = ({ signature, layout }: Mergeable, index: number): Entry => ({
  signature,
  nodeId: layout?.nodeId || undefined,
  position: layout?.position,
  top: layout?.top ?? index,
  left: layout?.left ?? 0,
  tolerance: Math.max(layout?.height ?? 0, 1) / 2,
});

const isAt = (previous: Entry, current: Entry, shift: number) =>
  Math.abs(current.top - shift - previous.top) < Math.min(previous.tolerance, current.tolerance) &&
  Math.abs(current.left - previous.left) < 8;

/**
 * How far the records have moved since the last read, or undefined if the reads do not overlap. A list that keeps its
 * records' offsets has the shift 0, which resolves a run of equal records.
 */
function findShift(previous: Entry[], current: Entry[], hasStableOffsets: boolean): number | undefined {
  const tail = previous.slice(-MAX_COMPARED_RECORDS);
  const currentBySignature = Map.groupBy(current, ({ signature }) => signature);
  const listShifts = (entry: Entry) =>
    (currentBySignature.get(entry.signature) ?? []).map(({ top }) => top - entry.top);
  const shifts = [...new Set([0, ...tail.slice(-8).reverse().flatMap(listShifts)])]
    .sort((a, b) => Math.abs(a) - Math.abs(b))
    .slice(0, MAX_COMPARED_RECORDS);
  const scoreShift = (shift: number) => {
    const [start, end] = [(tail[0]?.top ?? 0) + shift, (tail.at(-1)?.top ?? 0) + shift];
    const overlap = current.filter(({ top, tolerance }) => top > start - tolerance && top < end + tolerance);
    const getVote = (entry: Entry) => {
      const other = tail.find((candidate) => isAt(candidate, entry, shift));
      return other ? (other.signature === entry.signature ? 1 : -0.5) : 0;
    };
    return overlap.reduce((sum, entry) => sum + getVote(entry), 0);
  };
  if (hasStableOffsets && scoreShift(0) > 0) return 0;
  const [best] = shifts.map((shift) => ({ shift, score: scoreShift(shift) })).sort((a, b) => b.score - a.score);
  return best && best.score > 0 ? best.shift : undefined;
}

export class RecordMerger {
  private previous: Entry[] = [];

  /** `hasStableOffsets` is false for a native list, whose offsets are relative to the screen. */
  constructor(private readonly hasStableOffsets: boolean) {}

  /** Declares that `records`, the start of the last read, have been collected. */
  commitRecords(records: Mergeable[]): void {
    if (records.length > 0) this.previous = records.map(createEntry);
  }

  /** The indexes of the records that have not been collected. `isAligned` if the read overlaps the last one. */
  findNewRecords(records: Mergeable[]): { indexes: number[]; isAligned: boolean } {
    const { previous } = this;
    const current = records.map(createEntry);
    const initialShift = previous.length > 0 ? findShift(previous, current, this.hasStableOffsets) : undefined;
    if (initialShift === undefined) return { indexes: this.listUnaligned(current), isAligned: false };

    const indexesBySignature = Map.groupBy(previous.keys(), (index) => previous[index]?.signature);
    const currentCounts = Map.groupBy(current, ({ signature }) => signature);
    const { top: lastTop = 0, tolerance: lastTolerance = 0 } = previous.at(-1) ?? {};
    const indexes: number[] = [];
    // The overlap is at the end of the last read, and offsets drift as images load, so the walk is backward.
    let [shift, nextIndex] = [initialShift, previous.length - 1];
    for (let index = current.length - 1; index >= 0; index--) {
      const entry = current[index];
      if (!entry) continue;
      const equalIndexes = indexesBySignature.get(entry.signature) ?? [];
      const isUnique = equalIndexes.length === 1 && currentCounts.get(entry.signature)?.length === 1;
      const isInOverlap = entry.top - shift < lastTop + lastTolerance;
      const expected = previous[nextIndex];
      // A record whose counter or text was updated keeps its offset.
      const isExpected =
        expected &&
        isAt(expected, entry, shift) &&
        (expected.signature === entry.signature || equalIndexes.length === 0);
      const matchIndex = isExpected
        ? nextIndex
        : equalIndexes.findLast((other) => {
            const candidate = previous[other];
            return other <= nextIndex && candidate && ((isUnique && isInOverlap) || isAt(candidate, entry, shift));
          });
      const match = matchIndex === undefined ? undefined : previous[matchIndex];
      if (match && matchIndex !== undefined) [shift, nextIndex] = [entry.top - match.top, matchIndex - 1];
      else if (
        nextIndex >= 0 &&
        !(isInOverlap && equalIndexes.length > 0) &&
        entry.top - shift > (previous[0]?.top ?? 0) - entry.tolerance
      )
        indexes.push(index);
    }
    return { indexes: indexes.reverse(), isAligned: true };
  }

  /** Without equal content, only a stated position shows that a record is one that was collected. */
  private listUnaligned(current: Entry[]): number[] {
    const getKey = ({ position, nodeId }: Entry) => position && `${position} ${nodeId}`;
    const keys = new Set(this.previous.map(getKey));
    return current.flatMap((entry, index) => (entry.position && keys.has(getKey(entry)) ? [] : index));
  }
}
