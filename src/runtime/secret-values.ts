/** The start offset and the end offset of a substring. */
export type TextRange = readonly [start: number, end: number];

const PREFIX_CHARS = 4;
const TABLE_SIZE = 2 ** (3 * PREFIX_CHARS);

/** Shifts each character out of the table's range after `PREFIX_CHARS` steps. */
const updateHash = (hash: number, code: number) => ((hash << 3) ^ code) & (TABLE_SIZE - 1);

/** Finds a set of strings in one pass over a text, however many strings there are. */
export class ValueIndex {
  private readonly shortValues: string[] = [];
  /** The lengths of the values, by the hash of their prefix. */
  private readonly lengthsByHash = new Map<number, Set<number>>();
  /** 1 for each key of `lengthsByHash`. It is read once for each character, where a map is too slow. */
  private readonly usedHashes = new Uint8Array(TABLE_SIZE);

  constructor(private readonly values: ReadonlySet<string>) {
    for (const value of values) {
      if (value.length < PREFIX_CHARS) {
        this.shortValues.push(value);
        continue;
      }
      let hash = 0;
      for (let index = 0; index < PREFIX_CHARS; index++) hash = updateHash(hash, value.charCodeAt(index));
      this.lengthsByHash.set(hash, (this.lengthsByHash.get(hash) ?? new Set<number>()).add(value.length));
      this.usedHashes[hash] = 1;
    }
  }

  findRanges(text: string): TextRange[] {
    const ranges: TextRange[] = [];
    for (const value of this.shortValues)
      for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length))
        ranges.push([start, start + value.length]);
    for (let index = 0, hash = 0; index < text.length; index++) {
      hash = updateHash(hash, text.charCodeAt(index));
      if (this.usedHashes[hash] === 0) continue;
      const start = index + 1 - PREFIX_CHARS;
      for (const length of this.lengthsByHash.get(hash) ?? [])
        if (start >= 0 && start + length <= text.length && this.values.has(text.slice(start, start + length)))
          ranges.push([start, start + length]);
    }
    return ranges;
  }
}
