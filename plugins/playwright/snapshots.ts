const MAX_DIFF_CHARS = 4000;
const INLINE_SNAPSHOT_PATTERN = /^(### Snapshot\n```yaml\n)(.*?)(?=\n```(?:\n|$))/ms;
const SNAPSHOT_LINK_PATTERN = /^### Snapshot\n- \[Snapshot\]\((.+)\)$/m;

export const getInlineSnapshot = (reply: string): string | undefined => INLINE_SNAPSHOT_PATTERN.exec(reply)?.[2];
export const replaceInlineSnapshot = (reply: string, snapshot: string): string =>
  reply.replace(INLINE_SNAPSHOT_PATTERN, (_, header) => header + snapshot);
export const getSnapshotPath = (reply: string): string | undefined => SNAPSHOT_LINK_PATTERN.exec(reply)?.[1];

/** Focus changes with every action, so it is excluded from the diff. */
const removeFocusMarker = (line: string) => line.replace(" [active]", "");

function subtractLines(lines: string[], otherLines: string[]): string[] {
  const unmatchedCounts = new Map<string, number>();
  for (const line of otherLines.map(removeFocusMarker)) unmatchedCounts.set(line, (unmatchedCounts.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const unmatchedCount = unmatchedCounts.get(removeFocusMarker(line)) ?? 0;
    unmatchedCounts.set(removeFocusMarker(line), unmatchedCount - 1);
    return unmatchedCount <= 0;
  });
}

/** Upstream writes an action's snapshot to a file, so the reply includes a diff if the diff is small. */
export class SnapshotDiffer {
  private lastSnapshot: { url: string; lines: string[] } | undefined;

  /** Stores a full-page `snapshot`, and returns a reply section with its diff, or an empty string. */
  diffSnapshot(url: string, snapshot: string): string {
    const [previous, lines] = [this.lastSnapshot, snapshot.split("\n")];
    this.lastSnapshot = { url, lines };
    if (previous?.url !== url) return "";
    const removedLines = subtractLines(previous.lines, lines).map((line) => `- ${line}`);
    const diff = [...removedLines, ...subtractLines(lines, previous.lines).map((line) => `+ ${line}`)].join("\n");
    return diff && diff.length <= MAX_DIFF_CHARS ? `\n### Snapshot changes\n\`\`\`diff\n${diff}\n\`\`\`` : "";
  }
}
