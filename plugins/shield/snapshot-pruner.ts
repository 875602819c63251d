import { foldText, parseQuery, scoreLabels } from "../../src/text/index.ts";
import { fitText } from "../../src/util/index.ts";
import { extractLineText } from "./injection-scan.ts";

const MAX_REGIONS = 40;
const SUBTREE_CHARS = { min: 200, max: 1200 };
/** The output size: `share` of the snapshot, clamped to `min` and `max`. */
const RETAINED_CHARS = { share: 1 / 16, min: 4000, max: 12_000 };
const TOP_MATCH_COUNT = 3;
/** Nodes that are retained regardless of the goal. */
const ESSENTIAL_NODE = /^\s*- '?(?:dialog|alertdialog|alert|status|searchbox|search)\b|\[level=1\]|^ +- .*\[active\]/m;

/** A subtree that is retained or pruned as a whole: the lines from `startLine` up to, but excluding, `endLine`. */
interface Subtree {
  startLine: number;
  endLine: number;
  charCount: number;
  ancestorLines: number[];
  plainText: string;
  isRetained: boolean;
}

/** Reduces an ARIA snapshot to the subtrees relevant to `goal`. Retained lines are unchanged, so refs stay valid. */
export class SnapshotPruner {
  /** Consecutive subtrees that keyword matching did not retain, for Jev to classify. */
  readonly regions: { summary: string; subtrees: Subtree[] }[] = [];
  private readonly subtrees: Subtree[] = [];
  private readonly charCount: number;
  private remainingChars: number;

  constructor(
    private readonly lines: string[],
    goal: string,
    threshold: number,
  ) {
    this.charCount = lines.reduce((sum, line) => sum + line.length + 1, 0);
    this.remainingChars = Math.min(
      RETAINED_CHARS.max,
      Math.max(RETAINED_CHARS.min, this.charCount * RETAINED_CHARS.share),
    );
    this.splitSubtrees(Math.min(SUBTREE_CHARS.max, Math.max(SUBTREE_CHARS.min, this.charCount / 8)));
    const { subtrees } = this;
    const scores = scoreLabels(
      parseQuery(goal),
      subtrees.map(({ plainText }) => ({ own: foldText(plainText) })),
    );
    const topScore = scores.reduce((maxScore, score) => Math.max(maxScore, score), 0);
    const matchingIndexes = [...subtrees.keys()]
      .filter((index) => topScore > 0 && (scores[index] ?? 0) >= topScore * threshold)
      .sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0));
    // In a flat snapshot, a control is adjacent to the text that labels it.
    const topMatchIndexes = matchingIndexes
      .slice(0, TOP_MATCH_COUNT)
      .flatMap((index) => [
        index,
        ...[1, -1, 2, 3].map((offset) => index + offset).filter((neighborIndex) => this.isLeaf(neighborIndex)),
      ]);
    const essentialSubtrees = subtrees
      .filter(({ startLine, endLine }) => ESSENTIAL_NODE.test(lines.slice(startLine, endLine).join("\n")))
      .slice(0, 6);
    this.retainSubtrees([...topMatchIndexes.flatMap((index) => subtrees[index] ?? []), ...essentialSubtrees]);
    // Half of `remainingChars` is reserved for the regions that Jev classifies as relevant.
    this.retainSubtrees(
      matchingIndexes.flatMap((index) => subtrees[index] ?? []),
      this.remainingChars / 2,
    );
    const remainingSubtrees = subtrees.filter(({ isRetained, plainText }) => !isRetained && plainText);
    const regionSize = Math.ceil(remainingSubtrees.length / MAX_REGIONS);
    for (let index = 0; index < remainingSubtrees.length; index += regionSize) {
      const regionSubtrees = remainingSubtrees.slice(index, index + regionSize);
      const summary = fitText(
        regionSubtrees
          .slice(0, 20)
          .map(({ plainText }) => plainText)
          .join(" | "),
        Math.max(160, 6000 / remainingSubtrees.length),
      );
      this.regions.push({ summary, subtrees: regionSubtrees });
    }
  }

  /** `regionRelevance` has one entry per region. An unclassified region is retained if it fits. */
  pruneLines(regionRelevance: (boolean | undefined)[], lines: string[]): { text: string; prunedLineCount: number } {
    for (const relevance of [true, undefined])
      this.retainSubtrees(
        this.regions.filter((_, index) => regionRelevance[index] === relevance).flatMap(({ subtrees }) => subtrees),
      );
    const outputLines: string[] = [];
    const emittedAncestors = new Set<number>();
    let [prunedLineCount, prunedSubtrees] = [0, [] as Subtree[]];
    const emitPlaceholder = (nextLine: number | undefined) => {
      if (prunedSubtrees.length === 0) return;
      const lineCount = prunedSubtrees.reduce((sum, { startLine, endLine }) => sum + endLine - startLine, 0);
      const indent = /^ */.exec(lines[nextLine ?? -1] ?? "")?.[0];
      const sample =
        lines.slice(prunedSubtrees[0]?.startLine, prunedSubtrees[0]?.endLine).map(extractLineText).find(Boolean) ?? "";
      outputLines.push(
        `${indent}- text: ${JSON.stringify(`[${lineCount} lines pruned, from: ${fitText(sample, 40)}]`)}`,
      );
      [prunedLineCount, prunedSubtrees] = [prunedLineCount + lineCount, []];
    };
    for (const subtree of this.subtrees) {
      if (!subtree.isRetained) {
        prunedSubtrees.push(subtree);
        continue;
      }
      const ancestorLines = subtree.ancestorLines.filter((line) => !emittedAncestors.has(line));
      emitPlaceholder(ancestorLines[0] ?? subtree.startLine);
      for (const line of ancestorLines) emittedAncestors.add(line);
      outputLines.push(
        ...ancestorLines.map((line) => lines[line] ?? ""),
        ...lines.slice(subtree.startLine, subtree.endLine),
      );
    }
    emitPlaceholder(undefined);
    return { text: outputLines.join("\n"), prunedLineCount };
  }

  private isLeaf(index: number): boolean {
    const subtree = this.subtrees[index];
    return subtree !== undefined && subtree.endLine - subtree.startLine <= 2;
  }

  private retainSubtrees(subtrees: Subtree[], reservedChars = 0): void {
    for (const subtree of subtrees) {
      // Each pruned range adds a placeholder line.
      const costChars = subtree.charCount + (this.charCount > RETAINED_CHARS.min ? 20 : 0);
      if (subtree.isRetained || costChars > this.remainingChars - reservedChars) continue;
      subtree.isRetained = true;
      this.remainingChars -= costChars;
    }
  }

  private splitSubtrees(maxSubtreeChars: number): void {
    const { lines } = this;
    const indents = lines.map((line) => line.length - line.trimStart().length);
    const ancestorLines: number[] = [];
    for (let startLine = 0; startLine < lines.length;) {
      const indent = indents[startLine] ?? 0;
      while (ancestorLines.length > 0 && (indents[ancestorLines.at(-1) ?? 0] ?? 0) >= indent) ancestorLines.pop();
      let [endLine, charCount] = [startLine + 1, (lines[startLine]?.length ?? 0) + 1];
      const isNextLineNested = () => (indents[endLine] ?? -1) > indent;
      while (isNextLineNested() && charCount <= maxSubtreeChars) charCount += (lines[endLine++]?.length ?? 0) + 1;
      // A link stays in the same subtree as its `/url` line.
      if (isNextLineNested() && !/^\s*- \//.test(lines[startLine + 1] ?? "")) ancestorLines.push(startLine++);
      else {
        while (isNextLineNested()) charCount += (lines[endLine++]?.length ?? 0) + 1;
        const textLines = lines.slice(startLine, endLine).filter((line) => !/^\s*- \/url:/.test(line));
        const plainText = textLines.map(extractLineText).filter(Boolean).join(" ");
        this.subtrees.push({
          startLine,
          endLine,
          charCount,
          ancestorLines: [...ancestorLines],
          plainText,
          isRetained: false,
        });
        startLine = endLine;
      }
    }
  }
}
