/** Finds a page's main list: the group of similar elements that holds the most content. */
import { getHintWords, type Section } from "../../browser/index.ts";
import type { RecordRange } from "./list-page.ts";
import { type PageStructure, REGION_WEIGHTS } from "./page-structure.ts";
import { getSimilarity, listRanges, listRecords, MAX_SAMPLED_RECORDS, type RecordPattern } from "./record-pattern.ts";

/** Beyond this, a longer record is no more evidence of a list. */
const MAX_RECORD_CHARS = 1500;
const MIN_SCORE = 2;
const MAX_CHOICE_CHARS = 40;
/** With this many features in common, elements are alike whatever their own classes. */
const MIN_RICH_FEATURES = 6;
const DIALOG_WEIGHT = 50;
const RECORD_TAG_PATTERN = /^(?:li|tr|article|listitem|row)$/;
const LIST_HINT_PATTERN = /\b(?:results|list|items|feed|posts|comments|commentlist|products)\b/;

interface Candidate {
  pattern: RecordPattern;
  records: RecordRange[];
  score: number;
  /** From 0 to 1: how alike the records' structures are. */
  regularity: number;
}

const getMean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / Math.max(1, values.length);
const isRecordTag = ({ role, tag }: Section) => RECORD_TAG_PATTERN.test(role ?? tag);

function sampleRanges(ranges: RecordRange[]): RecordRange[] {
  const step = Math.ceil(ranges.length / MAX_SAMPLED_RECORDS);
  return ranges.filter((_, index) => index % step === 0);
}

/** Whether most of `sections` are followed by siblings of another kind, as a `dt` is by its `dd`. */
function isInterleaved(structure: PageStructure, sections: Section[]): boolean {
  const isFollowedByOtherKind = (section: Section, index: number) => {
    const next = sections[index + 1];
    const gap = { section, start: section.end, end: next?.start ?? 0 };
    if (next?.parent !== section.parent || structure.page.listBlocks(gap).length === 0) return false;
    // Alternating rows have different classes and the same structure.
    const features = structure.getFeatures({ section, start: section.start, end: section.end });
    const gapFeatures = structure.getFeatures(gap);
    return features.intersection(gapFeatures).size < Math.max(features.size - 1, gapFeatures.size - 1, 2) * 0.8;
  };
  const count = sections.slice(0, MAX_SAMPLED_RECORDS).filter(isFollowedByOtherKind).length;
  return count > 0 && count >= Math.min(sections.length - 1, MAX_SAMPLED_RECORDS) * 0.7;
}

function createPattern(structure: PageStructure, key: string, includesSiblings: boolean): RecordPattern {
  const samples = sampleRanges(listRanges(structure, key, includesSiblings));
  const occurrences = Map.groupBy(
    samples.flatMap((range) => [...structure.getFeatures(range)]),
    (feature) => feature,
  );
  const minCount = Math.min(samples.length, Math.max(2, samples.length / 2));
  const features = [...occurrences].flatMap(([feature, { length }]) => (length >= minCount ? feature : []));
  const infos = samples.flatMap(({ section }) => structure.getInfo(section) ?? []);
  const regionWeight = infos.map((info) => info.regionWeight).sort()[infos.length >> 1] ?? 1;
  const isInDialog = infos.filter((info) => info.isInDialog).length * 2 > infos.length;
  return { key, includesSiblings, features, regionWeight, isInDialog };
}

function evaluatePattern(structure: PageStructure, pattern: RecordPattern): Candidate | undefined {
  const { key, features, regionWeight, includesSiblings } = pattern;
  const records = listRecords(structure, pattern);
  const samples = sampleRanges(records);
  if (records.length < 2 || regionWeight < REGION_WEIGHTS.peripheralHint) return undefined;
  // The shape of a record's text varies freely, so extra features count for less than missing ones.
  const regularity = getMean(
    samples.map((range) => {
      const similarity = getSimilarity(structure, range, features);
      return similarity * Math.sqrt((similarity * features.length) / structure.getFeatures(range).size);
    }),
  );
  const hasRecordTags = samples.every(({ section }) => isRecordTag(section));
  const shapeCount = new Set(samples.map(({ section }) => structure.getInfo(section)?.shape)).size;
  // The parts of a page's layout are siblings too, but each has its own class.
  const isMixed =
    key.startsWith("path") && shapeCount * 2 > samples.length + Number(shapeCount === 1) && !hasRecordTags;
  if (isMixed && (features.length < MIN_RICH_FEATURES || regularity < 0.7)) return undefined;
  const meanChars = getMean(samples.map((range) => structure.countChars(range)));
  const isInForm = samples.every(({ section }) => structure.getInfo(section)?.isInForm);
  // Short entries in a form or a menu are choices.
  const isChoiceList =
    (isInForm || regionWeight < REGION_WEIGHTS.content) &&
    meanChars < MAX_CHOICE_CHARS &&
    !features.includes("date") &&
    !features.includes("cells");
  if (isChoiceList && (records.length < 10 || !features.includes("lines"))) return undefined;
  const texts = new Set(
    samples.map((range) =>
      structure.page
        .listBlocks(range)
        .map(({ text }) => text)
        .join(),
    ),
  );
  const score =
    getMean(samples.map((range) => Math.min(MAX_RECORD_CHARS, structure.countChars(range)) ** 0.8)) *
    (records.length - 1) ** 0.9 *
    regularity ** 2 *
    Math.log2(1 + Math.min(features.length, 16)) *
    Math.max(0.3, texts.size / samples.length) *
    regionWeight *
    (features.includes("date") ? 2 : 1) *
    (features.includes("lines") || features.includes("link") || hasRecordTags ? 1 : 0.4) *
    (includesSiblings ? 0.75 : 1);
  return { pattern, records, score, regularity };
}

/** The records of `inner` that are inside those of `outer`, and their share of its text. */
function measureContainment(structure: PageStructure, inner: Candidate, outer: Candidate) {
  const countChars = (ranges: RecordRange[]) => ranges.reduce((sum, range) => sum + structure.countChars(range), 0);
  const [start, end] = [outer.records[0]?.start ?? 0, outer.records.at(-1)?.end ?? 0];
  const records = inner.records.filter((range) => range.start >= start && range.end <= end);
  return {
    countRatio: records.length / outer.records.length,
    charShare: countChars(records) / countChars(outer.records),
  };
}

/** Whether `candidate` divides the content of `best` into the right records. */
function isBetterDivision(structure: PageStructure, candidate: Candidate, best: Candidate): boolean {
  const { features, includesSiblings } = candidate.pattern;
  if (includesSiblings && candidate.records.length < best.records.length) {
    // A record that consists of a title row and a detail row.
    const { countRatio, charShare } = measureContainment(structure, best, candidate);
    return countRatio >= 1.8 && countRatio <= 3 && charShare >= 0.9 && candidate.regularity > best.regularity + 0.1;
  }
  // A grid's rows, a feed's batches and a calendar's days only group the records.
  const { countRatio, charShare } = measureContainment(structure, candidate, best);
  const isLinkList = features.includes("link") && candidate.records.every(({ section }) => isRecordTag(section));
  return (
    countRatio >= 1.5 &&
    candidate.regularity >= 0.75 &&
    (features.includes("lines") || isLinkList) &&
    (features.includes("date") === best.pattern.features.includes("date") || (charShare >= 0.9 && countRatio >= 3)) &&
    charShare >= 0.85
  );
}

/** The only record of an element that its markup declares to be a list. */
function findSinglePattern(structure: PageStructure): RecordPattern | undefined {
  const isOnlyRecord = (section: Section) => {
    const { parent } = section;
    const isInList =
      parent &&
      (/^(?:ul|ol|list|feed)$/.test(parent.role ?? parent.tag) || LIST_HINT_PATTERN.test(getHintWords(parent)));
    if (!isInList || parent.chars !== section.chars) return false;
    const features = structure.getFeatures({ section, start: section.start, end: section.end });
    return (
      features.has("link") &&
      features.has("lines") &&
      structure.getInfo(section)?.regionWeight === REGION_WEIGHTS.content
    );
  };
  const [best] = [...structure.groups]
    .flatMap(([key, [section, other]]) => (section && !other && isOnlyRecord(section) ? { key, section } : []))
    .sort((a, b) => b.section.chars - a.section.chars);
  return best && createPattern(structure, best.key, false);
}

/** Undefined if the page has no list. `prefersDialog` if the caller may have opened the list in a dialog. */
export function findRecordPattern(structure: PageStructure, prefersDialog = false): RecordPattern | undefined {
  const getScore = ({ score, pattern }: Candidate) => score * (pattern.isInDialog && prefersDialog ? DIALOG_WEIGHT : 1);
  const candidates = [...structure.groups]
    .filter(([, sections]) => sections.length > 1)
    .flatMap(([key, sections]) =>
      (isInterleaved(structure, sections) ? [false, true] : [false]).map((includesSiblings) =>
        createPattern(structure, key, includesSiblings),
      ),
    )
    .flatMap((pattern) => evaluatePattern(structure, pattern) ?? [])
    .sort((a, b) => getScore(b) - getScore(a));
  let [best] = candidates;
  if (!best || best.score < MIN_SCORE) return findSinglePattern(structure);
  for (const candidate of candidates.slice(1, 20))
    if (candidate.score > best.score * 0.25 && isBetterDivision(structure, candidate, best)) best = candidate;
  return best.pattern;
}
