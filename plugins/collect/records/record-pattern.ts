import type { Section } from "../../browser/index.ts";
import type { RecordRange } from "./list-page.ts";
import { type PageStructure, REGION_WEIGHTS } from "./page-structure.ts";

export const MAX_SAMPLED_RECORDS = 40;
/** Records that share a class need less structure in common than those that only share a position. */
const MIN_SIMILARITY = { class: 0.25, path: 0.4 };

/** What identifies the records of one list, on any of its pages. */
export interface RecordPattern {
  /** A key of `PageStructure.groups`. */
  key: string;
  /** A record includes the siblings that follow its first element. */
  includesSiblings: boolean;
  /** The structure that most records have. */
  features: string[];
  /** The weight of the list's region. A match in a lesser region belongs to another list. */
  regionWeight: number;
  isInDialog: boolean;
}

export function getSimilarity(structure: PageStructure, range: RecordRange, features: string[]): number {
  const ownFeatures = structure.getFeatures(range);
  return features.filter((feature) => ownFeatures.has(feature)).length / features.length;
}

/** The last record of a parent must not absorb what follows the list, such as its pager. */
function trimLastRanges(structure: PageStructure, ranges: RecordRange[]): void {
  const listSiblingShapes = ({ section, start, end }: RecordRange) =>
    structure.page.outline.blocks.slice(start, end).map((block) => {
      let sibling: Section = block.section;
      while (sibling !== section.parent && sibling.parent && sibling.parent !== section.parent)
        sibling = sibling.parent;
      return structure.getInfo(sibling)?.shape;
    });
  const isLast = ({ section, end }: RecordRange) => end === section.parent?.end;
  const samples = ranges.filter((range) => !isLast(range)).slice(0, MAX_SAMPLED_RECORDS);
  if (samples.length === 0) return;
  const knownShapes = new Set(samples.flatMap(listSiblingShapes));
  const maxLength = Math.max(...samples.map(({ start, end }) => end - start));
  for (const range of ranges.filter(isLast)) {
    const length = listSiblingShapes(range).findIndex((shape) => !knownShapes.has(shape));
    const limit = maxLength <= 3 ? range.start + maxLength : range.end;
    range.end = Math.max(range.section.end, Math.min(limit, length < 0 ? range.end : range.start + length));
  }
}

/** A record ends where the next begins, so a comment excludes its nested replies. */
export function listRanges(structure: PageStructure, key: string, includesSiblings: boolean): RecordRange[] {
  const sections = (structure.groups.get(key) ?? []).toSorted((a, b) => a.start - b.start);
  const ranges = sections.map((section, index) => {
    const end = includesSiblings ? (section.parent ?? section).end : section.end;
    return { section, start: section.start, end: Math.min(end, sections[index + 1]?.start ?? end) };
  });
  if (includesSiblings) trimLastRanges(structure, ranges);
  return ranges.filter(({ start, end }) => end > start);
}

export function listRecords(structure: PageStructure, pattern: RecordPattern): RecordRange[] {
  const { key, includesSiblings, features } = pattern;
  const getWeight = ({ section }: RecordRange) => structure.getInfo(section)?.regionWeight ?? 1;
  const minSimilarity = key.startsWith("class") ? MIN_SIMILARITY.class : MIN_SIMILARITY.path;
  const isMatch = (range: RecordRange) =>
    structure.getInfo(range.section)?.isInDialog === pattern.isInDialog &&
    getSimilarity(structure, range, features) >= minSimilarity;
  const ranges = listRanges(structure, key, includesSiblings).filter(isMatch);
  // A class hint is judged by its element's share of the page, which differs between reads.
  const minWeight = Math.min(
    pattern.regionWeight,
    Math.max(REGION_WEIGHTS.peripheralHint, ...new Set(ranges.map(getWeight))),
  );
  return ranges.filter((range) => getWeight(range) >= minWeight);
}
