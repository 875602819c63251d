/** A shorter match with one unique line may be a label that two posts share, such as an author. */
const MIN_CERTAIN_MATCH_CHARS = 60;

/** Consecutive lines that are equal in two views. */
interface Run {
  pairs: [index: number, seenIndex: number][];
  charCount: number;
  uniqueLineCount: number;
}

function indexUniqueLines(lines: string[]): Map<string, number | undefined> {
  const indexes = new Map<string, number | undefined>();
  for (const [index, line] of lines.entries()) indexes.set(line, indexes.has(line) ? undefined : index);
  return indexes;
}

const wrapIndex = (index: number, { length }: string[]) => (index + length) % length;

/** The runs around the lines that are unique in both views, longest first. A long page's view wraps around its end. */
function findRuns(lines: string[], seenLines: string[]): Run[] {
  const [indexes, seenIndexes] = [indexUniqueLines(lines), indexUniqueLines(seenLines)];
  const anchors = new Map<number, number>();
  for (const [line, index] of indexes) {
    const seenIndex = seenIndexes.get(line);
    if (index !== undefined && seenIndex !== undefined) anchors.set(index, seenIndex);
  }
  const runs: Run[] = [];
  for (const [index, seenIndex] of anchors) {
    const run: Run = { pairs: [], charCount: 0, uniqueLineCount: 0 };
    for (const step of [-1, 1]) {
      for (
        let offset = Math.min(0, step);
        run.pairs.length < Math.min(lines.length, seenLines.length);
        offset += step
      ) {
        const pair: [number, number] = [wrapIndex(index + offset, lines), wrapIndex(seenIndex + offset, seenLines)];
        if (lines[pair[0]] !== seenLines[pair[1]]) break;
        run.pairs.push(pair);
        run.charCount += lines[pair[0]]?.length ?? 0;
        if (anchors.delete(pair[0])) run.uniqueLineCount++;
      }
    }
    runs.push(run);
  }
  return runs.sort((a, b) => b.charCount - a.charCount);
}

/** The indexes of `lines` that `seenLines` has too. `isPrevious` is set for the view before `lines`, which must overlap it. */
function matchLines(lines: string[], seenLines: string[], isPrevious: boolean): Set<number> {
  const [matched, matchedSeen] = [new Set<number>(), new Set<number>()];
  // A short run just before the overlap is the header and footer of the page. One after it belongs to a new post.
  for (const { pairs, charCount, uniqueLineCount } of findRuns(lines, seenLines)) {
    const freePairs = pairs.filter(([index, seenIndex]) => !matched.has(index) && !matchedSeen.has(seenIndex));
    const precedesMatch = freePairs.some(([index]) => matched.has(wrapIndex(index + 1, lines)));
    const isCertain = charCount >= MIN_CERTAIN_MATCH_CHARS || uniqueLineCount > 1;
    if (!isCertain && !(isPrevious && (matched.size === 0 || precedesMatch))) continue;
    for (const [index, seenIndex] of freePairs) {
      matched.add(index);
      matchedSeen.add(seenIndex);
    }
  }
  return matched;
}

/** The lines of a view that are in none of `seenViews`. A line that several posts share is kept for each new post. */
export function findUnseenLines(lines: string[], seenViews: string[][], isUpward = false): string[] {
  if (isUpward)
    return findUnseenLines(
      lines.toReversed(),
      seenViews.map((view) => view.toReversed()),
    ).reverse();
  const text = lines.join("\n");
  if (seenViews.some((view) => view.join("\n") === text)) return [];
  const matches = seenViews.map((view, index) => matchLines(lines, view, index === seenViews.length - 1));
  return lines.filter((_, index) => !matches.some((matched) => matched.has(index)));
}
