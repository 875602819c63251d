import { foldText, type Label, type Query, scoreLabels, truncateText } from "../../../src/text/index.ts";
import { getAccessibleName } from "./accessible-name.ts";
import { getLabels } from "./document-indexes.ts";
import { collapseWhitespace } from "./flat-tree.ts";
import { getOptionGroupName } from "./select-options.ts";
import type { Block, Snapshot, SnapshotItem } from "./snapshot.ts";

const MAX_CONTEXT_CHARS = 140;
const MAX_CONTEXT_LINES = 8;
/** Up to this many linear searches cost less than building a map of thousands of controls. */
const MAX_LINEAR_LOOKUPS = 11;
/** Roles whose name comes from a label, not from their content. */
const LABELED_ROLE_PATTERN = /^(?:textbox|searchbox|combobox|listbox|spinbutton|slider)$/;

/** An item's position among the items with the same role and label. The indexes refer to `Snapshot.items`. */
interface DuplicateInfo {
  previousIndex: number;
  nextIndex: number;
  ordinal: number;
  count: number;
}

/** A snapshot, with the expensive properties of its items computed lazily. */
export class SnapshotIndex {
  readonly controls: SnapshotItem[];
  private readonly names = new Map<SnapshotItem, string>();
  private readonly contextLines = new Map<SnapshotItem, string[]>();
  private readonly duplicates = new Map<SnapshotItem, DuplicateInfo>();
  private readonly labelIndexesByRole = new Map<string, Map<string, number[]>>();
  private itemsByElement: Map<Element, SnapshotItem> | undefined;
  private lookupCount = 0;
  private rankingLabels: Label[] | undefined;
  private lastScores: { phrase: string; scores: Float64Array } | undefined;

  constructor(readonly snapshot: Snapshot) {
    this.controls = snapshot.items.filter((item) => item.role);
  }

  getItem(element: Element): SnapshotItem | undefined {
    if (++this.lookupCount <= MAX_LINEAR_LOOKUPS) return this.controls.find((item) => item.element === element);
    this.itemsByElement ??= new Map(this.controls.map((item) => [item.element, item]));
    return this.itemsByElement.get(element);
  }

  getName(item: SnapshotItem): string {
    let name = this.names.get(item);
    if (name === undefined) {
      name = getAccessibleName(item.element, LABELED_ROLE_PATTERN.test(item.role) ? "" : item.text);
      this.names.set(item, name);
    }
    return name;
  }

  /** Parallel to `controls`. Cached, because a task repeats its query on the same snapshot. */
  getScores(query: Query): Float64Array {
    this.rankingLabels ??= this.controls.map((item) => this.createRankingLabel(item));
    if (this.lastScores?.phrase !== query.phrase)
      this.lastScores = { phrase: query.phrase, scores: scoreLabels(query, this.rankingLabels) };
    return this.lastScores.scores;
  }

  /** The nearby text that distinguishes a control from its duplicates. Empty if its name is unique. */
  getContextLines(item: SnapshotItem): string[] {
    const lines = this.contextLines.get(item) ?? this.findContextLines(item);
    this.contextLines.set(item, lines);
    return lines;
  }

  /** The `context` of a control. If its text is not unique either, the group and the ordinal are appended. */
  getContext(item: SnapshotItem): string | undefined {
    const formatContext = (target: SnapshotItem) =>
      truncateText(this.getContextLines(target).join(" · "), MAX_CONTEXT_CHARS);
    const duplicate = this.getDuplicateInfo(item);
    const context = formatContext(item);
    if (!duplicate) return context || undefined;
    const neighbors = [duplicate.previousIndex, duplicate.nextIndex].flatMap(
      (index) => this.snapshot.items[index] ?? [],
    );
    if (context && neighbors.every((neighbor) => formatContext(neighbor) !== context)) return context;
    const group = item.element.closest("[aria-label]:not(a,button,input)")?.getAttribute("aria-label") ?? item.region;
    const ordinalText = `${duplicate.ordinal} of ${duplicate.count}`;
    return [context, group && truncateText(group, 60), ordinalText].filter(Boolean).join(" · ");
  }

  /** An approximation of the name that is cheap enough for every control of a large page. */
  private getLabel(item: SnapshotItem): string {
    item.cachedLabel ??= approximateName(item);
    return item.cachedLabel || this.getName(item);
  }

  private createRankingLabel(item: SnapshotItem): Label {
    const label = this.getLabel(item);
    const visibleText = item.text === label ? "" : item.text || (item.element.getAttribute("placeholder") ?? "");
    return { own: foldText(label), around: foldText(`${visibleText} ${this.getContextLines(item).join(" ")}`) };
  }

  private findContextLines(item: SnapshotItem): string[] {
    const duplicate = this.getDuplicateInfo(item);
    const label = this.getLabel(item);
    if (!duplicate && label) return [];
    const groupName = item.role === "option" ? getOptionGroupName(item.element) : "";
    if (groupName) return [groupName];
    const { lines, headingLines, items } = this.snapshot;
    const sliceWithoutLabel = (start: number, end: number) =>
      lines
        .slice(start, end)
        .map((line) => collapseWhitespace(line.slice(0, 600).replace(label, "")).replace(/^[| ]+|[| ]+$/g, ""))
        .filter(Boolean);

    // The largest block that contains this control and none of its duplicates is its row or card.
    const isRowCandidate = ({ firstItem, endItem, firstLine, endLine }: Block) =>
      (!duplicate || (firstItem > duplicate.previousIndex && endItem <= duplicate.nextIndex)) &&
      endLine - firstLine <= MAX_CONTEXT_LINES;
    let row: Block | undefined;
    for (let block: Block | undefined = item.block; block && isRowCandidate(block); block = block.parent) {
      row = block;
      if (!duplicate && block.endLine > block.firstLine) break;
    }
    const rowLines = row ? sliceWithoutLabel(row.firstLine, row.endLine) : [];
    if (rowLines.length > 0) return rowLines;

    const lineAfterPrevious = (items[duplicate?.previousIndex ?? -1]?.lineIndex ?? -1) + 1;
    const headingLine = findFloor(headingLines, item.lineIndex);
    const startLine = Math.min(item.lineIndex, Math.max(lineAfterPrevious, item.lineIndex - 2));
    const shouldAddHeading = duplicate && headingLine >= 0 && headingLine < startLine;
    const heading = shouldAddHeading ? sliceWithoutLabel(headingLine, headingLine + 1) : [];
    return [...heading, ...sliceWithoutLabel(startLine, item.lineIndex + 1)];
  }

  private getDuplicateInfo(item: SnapshotItem): DuplicateInfo | undefined {
    const { items } = this.snapshot;
    if (this.duplicates.has(item)) return this.duplicates.get(item);
    const itemIndexes = this.getLabelIndex(item.role).get(this.getLabel(item)) ?? [];
    if (itemIndexes.length < 2) return undefined;
    itemIndexes.forEach((itemIndex, offset) => {
      this.duplicates.set(items[itemIndex] ?? item, {
        previousIndex: itemIndexes[offset - 1] ?? -1,
        nextIndex: itemIndexes[offset + 1] ?? items.length,
        ordinal: offset + 1,
        count: itemIndexes.length,
      });
    });
    return this.duplicates.get(item);
  }

  /** Maps each label to the indexes of the items that have it and `role`. */
  private getLabelIndex(role: string): Map<string, number[]> {
    const cached = this.labelIndexesByRole.get(role);
    if (cached) return cached;
    const labelIndex = new Map<string, number[]>();
    this.snapshot.items.forEach((item, itemIndex) => {
      if (item.role !== role) return;
      const label = this.getLabel(item);
      if (!labelIndex.get(label)?.push(itemIndex)) labelIndex.set(label, [itemIndex]);
    });
    this.labelIndexesByRole.set(role, labelIndex);
    return labelIndex;
  }
}

/** Empty if the full accname algorithm is required. */
function approximateName({ element, role, text, attributes }: SnapshotItem): string {
  if (attributes.includes("aria-labelledby")) return "";
  const ariaLabel = attributes.includes("aria-label") && element.getAttribute("aria-label")?.trim();
  if (ariaLabel) return ariaLabel;
  if (!(element instanceof HTMLInputElement)) return LABELED_ROLE_PATTERN.test(role) ? "" : text;
  const labelTexts = getLabels(element).map(({ textContent }) => textContent);
  return collapseWhitespace(labelTexts.join(" ") || (attributes.includes("title") ? "" : element.placeholder));
}

/** Binary search for the greatest value that is at most `limit`. Returns -1 if there is none. */
function findFloor(sortedValues: number[], limit: number): number {
  let [low, high] = [0, sortedValues.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sortedValues[middle] ?? 0) <= limit) low = middle + 1;
    else high = middle;
  }
  return sortedValues[low - 1] ?? -1;
}
