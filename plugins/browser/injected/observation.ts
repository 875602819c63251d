import type { Control, ObserveOptions } from "../../../src/core/index.ts";
import {
  decodeUrl,
  findPassages,
  parseQuery,
  type Query,
  summarizePassages,
  type TextOutline,
  truncateText,
} from "../../../src/text/index.ts";
import { getByline } from "./byline.ts";
import { getStateSignature } from "./control-state.ts";
import { describeItem } from "./controls.ts";
import { getTextFields } from "./document-indexes.ts";
import { collapseWhitespace } from "./flat-tree.ts";
import { getFrameKey } from "./frames.ts";
import { findLoadingIndicator, type IndicatorPlacement } from "./loading-indicators.ts";
import { isProbeOutdated } from "./probes.ts";
import { getFieldKind } from "./roles.ts";
import type { Snapshot, SnapshotItem } from "./snapshot.ts";
import type { SnapshotIndex } from "./snapshot-index.ts";
import { findToggles } from "./toggles.ts";

const CONTROL_JSON_OVERHEAD_CHARS = '{"ref":"","role":"","name":""},'.length;
/** The minimum score of a close match, as a fraction of the best score. */
const CLOSE_MATCH_RATIO = 0.5;
/** With `includeNonMatching`, the fraction of the controls that is ordered by score. */
const RANKED_CONTROL_RATIO = 0.6;
const NEXT_LINK_SELECTOR = ':is(link,a)[rel~="next" i][href]';
const LONG_PAGE_CHARS = 5000;
const LONG_PREAMBLE_CHARS = 1000;

/** One frame's part of an observation. */
export interface FrameObservation {
  url: string;
  title: string;
  heading: string;
  author?: string;
  published?: string;
  nextUrl?: string;
  /** The number of hidden elements whose text may appear on scrolling. */
  unrevealedCount?: number;
  text: string;
  passages?: string;
  controls: Control[];
  /** Parallel to `controls`. Frames are merged in ascending order of these keys. */
  sortKeys: number[];
  total: { controls: number; textChars: number };
  fingerprint: string;
  frames: { key: number; url: string }[];
  httpStatus?: number;
  /** Of the whole document, whatever the query or the diff selects. */
  pageSize: { controls: number; lines: number };
  loadingIndicator?: IndicatorPlacement;
  scroll: { y: number; height: number };
  secrets: string[];
  isPartial: boolean;
  /** There may be controls that only a probe can find. */
  needsProbe: boolean;
}

/** The key is the negated score of a match, or else the item's priority. */
export type SortEntry = [item: SnapshotItem, sortKey: number];

export let lastObservedPage: SnapshotIndex | undefined;
const charCounts = new WeakMap<string[], number>();
const passageSummaries = new WeakMap<SnapshotIndex, { query: string; text: string }>();
const textHashes = new WeakMap<SnapshotIndex, number>();

/** Includes one separator per line. */
function countChars(lines: string[]): number {
  const charCount = charCounts.get(lines) ?? lines.reduce((sum, line) => sum + line.length + 1, 0);
  charCounts.set(lines, charCount);
  return charCount;
}

/** Dialog lines come first. A long page starts at the viewport or the main content, and wraps around to its top. */
function getLinesInReadingOrder(snapshot: Snapshot): string[] {
  const { lines, firstViewportLine, firstMainLine } = snapshot;
  const dialogLines = new Set(snapshot.dialogLines);
  const contentStart = countChars(lines.slice(0, firstMainLine)) > LONG_PREAMBLE_CHARS ? firstMainLine : 0;
  const startIndex = countChars(lines) > LONG_PAGE_CHARS ? firstViewportLine || contentStart : 0;
  if (startIndex === 0 && dialogLines.size === 0) return lines;
  const sliceOutsideDialogs = (start: number, end: number) =>
    lines.slice(start, end).filter((_, index) => !dialogLines.has(start + index));
  // A long dialog that has been scrolled starts at the viewport too.
  const dialogStart = dialogLines.has(startIndex) ? startIndex : 0;
  return [
    ...lines.filter((_, index) => index >= dialogStart && dialogLines.has(index)),
    ...lines.filter((_, index) => index < dialogStart && dialogLines.has(index)),
    ...sliceOutsideDialogs(startIndex, lines.length),
    ...sliceOutsideDialogs(0, startIndex),
  ];
}

/** Lower is first: dialog, viewport, below the viewport, above it. A search box never ranks last. */
function getPriority({ region, position, role }: SnapshotItem): number {
  if (region === "dialog") return 1;
  if (position === 0) return 2;
  return position > 0 || role === "searchbox" ? 3 : 4;
}

function sortControls(page: SnapshotIndex, query: Query | undefined, options: ObserveOptions): SortEntry[] {
  if (options.togglesOf) return findToggles(page, options).map((item) => [item, 0]);
  const scores = query && page.getScores(query);
  const roles = options.roles && new Set(options.roles);
  const compareEntries = (a: SortEntry, b: SortEntry) => a[1] - b[1];
  let entries: SortEntry[] = [];
  page.controls.forEach((item, index) => {
    const score = scores?.[index] ?? 0;
    if (roles?.has(item.role) === false || (scores && !score && !options.includeNonMatching)) return;
    entries.push([item, score ? -score : options.inDocumentOrder ? 1 : getPriority(item)]);
  });
  if (options.controls > 0) entries.sort(compareEntries);
  const bestKey = entries[0]?.[1] ?? 0;
  if (options.closeMatchesOnly && bestKey < 0)
    entries = entries.filter(([, sortKey]) => sortKey <= bestKey * CLOSE_MATCH_RATIO);
  if (!options.includeNonMatching) return entries;
  // Thousands of weak matches must not displace the dialog, the fields and the viewport's controls.
  const rankedCount = Math.ceil(options.controls * RANKED_CONTROL_RATIO);
  const isField = ({ role }: SnapshotItem) => role.endsWith("box") && role !== "checkbox";
  const remainder = entries
    .slice(rankedCount)
    .map(([item]): SortEntry => [item, isField(item) ? 1.5 : getPriority(item)]);
  return [...entries.slice(0, rankedCount), ...remainder.sort(compareEntries)];
}

function getHeading({ headingLines, firstMainLine, lines }: Snapshot): string {
  const target = location.hash ? document.querySelector(":target") : null;
  const targetHeading = target?.matches("section,div,article") ? target.querySelector("h1,h2,h3,h4,h5,h6") : target;
  const firstHeadingLine = headingLines.find((lineIndex) => lineIndex >= firstMainLine) ?? -1;
  return truncateText(collapseWhitespace(targetHeading?.textContent ?? "") || (lines[firstHeadingLine] ?? ""), 200);
}

function hashTexts(texts: string[], initialHash = 0): number {
  let hash = initialHash;
  for (const text of texts) {
    for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  }
  return hash;
}

/** The URL and the fields' values can change while the snapshot stays valid, so only the text's hash is cached. */
function getFingerprint(page: SnapshotIndex): string {
  const { firstViewportLine, lines } = page.snapshot;
  const textHash = textHashes.get(page) ?? hashTexts(lines, firstViewportLine);
  textHashes.set(page, textHash);
  const statefulItems = page.controls.filter(({ role }) => role !== "link").slice(0, 500);
  return hashTexts([location.href, ...statefulItems.map(getStateSignature)], textHash).toString(36);
}

/** The values of all secret fields, including invisible ones, so that the bridge can redact them everywhere. */
function getSecretValues({ shadowRoots }: Snapshot): string[] {
  return [document, ...shadowRoots]
    .flatMap(getTextFields)
    .filter((field) => field.value && getFieldKind(field) === "secret")
    .slice(0, 50)
    .map(({ value }) => value);
}

/** Names are expensive, so this stops once a lower bound of the controls' size exceeds `replyBudget`. */
function describeWithinBudget(
  entries: SortEntry[],
  page: SnapshotIndex,
  { replyBudget, omitTraits }: ObserveOptions,
  textChars: number,
): Control[] {
  const controls: Control[] = [];
  const { bytes = Infinity, textShare = 1, maxHrefChars = 0 } = replyBudget ?? {};
  let remainingBytes = bytes - Math.min(textChars, bytes * textShare);
  for (const [item] of entries) {
    if (remainingBytes < 0) break;
    const control = describeItem(item, page, omitTraits);
    const { ref, role, name, context = "", href = "" } = control;
    const hrefLength = decodeUrl(href).length;
    const hrefChars = hrefLength > maxHrefChars ? 0 : Math.max(0, hrefLength - location.origin.length);
    remainingBytes -= CONTROL_JSON_OVERHEAD_CHARS + ref.length + role.length + name.length + context.length + hrefChars;
    controls.push(control);
  }
  return controls;
}

/** Applies the limits of `options` to `lines` and `entries`, and describes only the remaining controls. */
export function buildObservation(
  page: SnapshotIndex,
  lines: string[],
  entries: SortEntry[],
  options: ObserveOptions,
  totalControls = entries.length,
): FrameObservation {
  lastObservedPage = page;
  const { snapshot } = page;
  const { controlOffset = 0, textOffset = 0 } = options;
  const selectedEntries = entries.slice(controlOffset, controlOffset + options.controls);
  const text = options.textChars > 0 ? truncateText(lines.join("\n").slice(textOffset), options.textChars) : "";
  const controls = describeWithinBudget(selectedEntries, page, options, text.length);
  return {
    url: location.href,
    title: truncateText(document.title, 500),
    heading: getHeading(snapshot),
    text,
    controls,
    sortKeys: selectedEntries.slice(0, controls.length).map(([, sortKey]) => sortKey),
    total: { controls: totalControls, textChars: Math.max(0, countChars(lines) - 1) },
    // Only the task loop compares fingerprints.
    fingerprint: options.omitTraits || options.controls === 0 ? "" : getFingerprint(page),
    frames: snapshot.frames.map((frame) => ({
      key: getFrameKey(frame),
      url: truncateText(frame.getAttribute("src") ?? "", 300),
    })),
    httpStatus: (performance.getEntriesByType("navigation")[0] as PerformanceNavigationTiming | undefined)
      ?.responseStatus,
    pageSize: { controls: page.controls.length, lines: snapshot.lines.length },
    loadingIndicator: findLoadingIndicator(page),
    scroll: { y: Math.round(scrollY), height: document.scrollingElement?.scrollHeight ?? 0 },
    secrets: getSecretValues(snapshot),
    isPartial: snapshot.isPartial,
    needsProbe: isProbeOutdated(page),
  };
}

const getOutline = ({ lines, headingLines, lineDetails }: Snapshot): TextOutline => ({
  lines,
  headingLevels: new Map(headingLines.map((lineIndex) => [lineIndex, 1])),
  isRow: (lineIndex) => lineDetails[lineIndex]?.cells !== undefined,
});

/** Cached, because a task repeats its query on the same snapshot. */
function getPassageSummary(page: SnapshotIndex, { query, includeNonMatching, textChars }: ObserveOptions) {
  if (!query || !includeNonMatching || textChars <= 0) return undefined;
  if (passageSummaries.get(page)?.query !== query)
    passageSummaries.set(page, { query, text: summarizePassages(query, getOutline(page.snapshot)) });
  return passageSummaries.get(page)?.text;
}

function selectLines(snapshot: Snapshot, query: Query | undefined, options: ObserveOptions): string[] {
  if (options.textChars <= 0) return snapshot.lines;
  if (options.inDocumentOrder && !query) return snapshot.lines;
  return query && !options.includeNonMatching
    ? findPassages(options.query ?? "", getOutline(snapshot))
    : getLinesInReadingOrder(snapshot);
}

export function observePage(page: SnapshotIndex, options: ObserveOptions): FrameObservation {
  const query = options.query?.trim() ? parseQuery(options.query) : undefined;
  const lines = selectLines(page.snapshot, query, options);
  const observation =
    options.controls === 0 && !query && !options.roles
      ? buildObservation(page, lines, [], options, page.controls.length)
      : buildObservation(page, lines, sortControls(page, query, options), options);
  return {
    ...observation,
    ...getByline(page.snapshot),
    nextUrl: options.includeNextUrl ? document.querySelector<HTMLLinkElement>(NEXT_LINK_SELECTOR)?.href : undefined,
    passages: getPassageSummary(page, options),
    unrevealedCount: page.snapshot.unrevealedElements.length,
  };
}
