/** Compares two lists of lines in linear time. */

export interface LineDiff {
  /** The lines that are new, and every line of a range whose order changed, in their current order. */
  addedLines: string[];
  removedLines: string[];
}

function countLines(lines: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** The multiset difference, in the order of `lines`. */
function subtractLines(lines: string[], otherLines: string[]): string[] {
  const unmatchedCounts = countLines(otherLines);
  return lines.filter((line) => {
    const count = unmatchedCounts.get(line) ?? 0;
    unmatchedCounts.set(line, count - 1);
    return count <= 0;
  });
}

/** Most changes are contiguous, so removing the common prefix and suffix leaves few lines to compare. */
function trimCommonAffixes(a: string[], b: string[]): [string[], string[]] {
  const maxLength = Math.min(a.length, b.length);
  let [prefixLength, suffixLength] = [0, 0];
  while (prefixLength < maxLength && a[prefixLength] === b[prefixLength]) prefixLength++;
  while (suffixLength < maxLength - prefixLength && a[a.length - 1 - suffixLength] === b[b.length - 1 - suffixLength])
    suffixLength++;
  return [a.slice(prefixLength, a.length - suffixLength), b.slice(prefixLength, b.length - suffixLength)];
}

/** The index pairs of the lines that occur once in each list and have not moved past another such line. */
function findAnchors(oldLines: string[], newLines: string[]): [oldIndex: number, newIndex: number][] {
  const [oldCounts, newCounts] = [countLines(oldLines), countLines(newLines)];
  const oldIndexes = new Map(oldLines.map((line, index) => [line, index]));
  const pairs = newLines.flatMap((line, newIndex): [number, number][] =>
    oldCounts.get(line) === 1 && newCounts.get(line) === 1 ? [[oldIndexes.get(line) ?? 0, newIndex]] : [],
  );
  let [maxEarlierIndex, minLaterIndex] = [-1, Infinity];
  const followsAllEarlier = pairs.map(([oldIndex]) => {
    maxEarlierIndex = Math.max(maxEarlierIndex, oldIndex);
    return oldIndex === maxEarlierIndex;
  });
  const precedesAllLater = pairs.toReversed().map(([oldIndex]) => {
    minLaterIndex = Math.min(minLaterIndex, oldIndex);
    return oldIndex === minLaterIndex;
  });
  return pairs.filter((_, index) => followsAllEarlier[index] && precedesAllLater[pairs.length - 1 - index]);
}

function isSubsequence(lines: string[], otherLines: string[]): boolean {
  let matchCount = 0;
  for (const line of otherLines) if (line === lines[matchCount]) matchCount++;
  return matchCount === lines.length;
}

/** A moved line means little without its neighbors, so a reordered range is returned whole. */
function findAddedLines(oldLines: string[], newLines: string[]): string[] {
  const [oldSet, newSet] = [new Set(oldLines), new Set(newLines)];
  const [oldCommon, newCommon] = [
    oldLines.filter((line) => newSet.has(line)),
    newLines.filter((line) => oldSet.has(line)),
  ];
  const isInOrder = isSubsequence(oldCommon, newCommon) || isSubsequence(newCommon, oldCommon);
  return isInOrder ? subtractLines(newLines, oldLines) : newLines;
}

export function diffLines(allOldLines: string[], allNewLines: string[]): LineDiff {
  const [oldLines, newLines] = trimCommonAffixes(allOldLines, allNewLines);
  const anchors = [...findAnchors(oldLines, newLines), [oldLines.length, newLines.length] as const];
  const ranges = anchors.map(([oldEnd, newEnd], index) => {
    const [oldAnchor, newAnchor] = anchors[index - 1] ?? [-1, -1];
    return trimCommonAffixes(oldLines.slice(oldAnchor + 1, oldEnd), newLines.slice(newAnchor + 1, newEnd));
  });
  return {
    addedLines: ranges.flatMap(([oldRange, newRange]) => findAddedLines(oldRange, newRange)),
    removedLines: ranges.flatMap(([oldRange, newRange]) => subtractLines(oldRange, newRange)),
  };
}
