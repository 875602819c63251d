import { BASELINE_NAME } from "./bare-cdp.ts";

export const getQuantile = (values: number[], fraction: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil(fraction * values.length) - 1];
export const getMedian = (values: number[]) => getQuantile(values, 0.5);

export const formatNumber = (value: number | undefined) =>
  value === undefined ? "–" : value.toFixed(value < 20 ? 1 : 0);

export const formatMarkdownTable = (header: string[], rows: string[][]) =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

/** Samples by operation and by subject. The first subject is the bridge. */
export class SampleTable {
  private readonly rows = new Map<string, Map<string, number[]>>();

  add(operation: string, subject: string, value: number) {
    const row = this.rows.get(operation) ?? new Map();
    this.rows.set(operation, row.set(subject, [...(row.get(subject) ?? []), value]));
  }

  /** The medians of each operation: the bridge's, each subject's, the best peer's and the baseline's. */
  summarize(subjects: string[]) {
    return [...this.rows].map(([operation, row]) => {
      const medians = subjects.map((name) => getMedian(row.get(name) ?? []));
      const peerMedians = medians.filter(
        (value, index) => index > 0 && value !== undefined && subjects[index] !== BASELINE_NAME,
      );
      const p95 = getQuantile(row.get(subjects[0]) ?? [], 0.95);
      return {
        operation,
        bridgeMedian: medians[0],
        p95,
        medians,
        bestPeerMedian: Math.min(...peerMedians),
        baselineMedian: getMedian(row.get(BASELINE_NAME) ?? []),
      };
    });
  }

  /** A Markdown table of medians, with the bridge's p95 and ratios. */
  formatTable(subjects: string[]): string {
    const [bridgeName, ...otherNames] = subjects;
    const hasBaseline = subjects.includes(BASELINE_NAME);
    const formatRatio = (bridgeMedian, divisor) =>
      Number.isFinite(divisor) ? (bridgeMedian / divisor).toFixed(2) : "–";
    return formatMarkdownTable(
      ["Operation", `${bridgeName} (p95)`, ...otherNames, "÷ best peer", ...(hasBaseline ? ["÷ baseline"] : [])],
      this.summarize(subjects).map(({ operation, bridgeMedian, p95, medians, bestPeerMedian, baselineMedian }) => [
        operation,
        `${formatNumber(bridgeMedian)} (${formatNumber(p95)})`,
        ...medians.slice(1).map(formatNumber),
        formatRatio(bridgeMedian, bestPeerMedian),
        ...(hasBaseline ? [formatRatio(bridgeMedian, baselineMedian)] : []),
      ]),
    );
  }
}

export async function measureDuration(operation) {
  const startedAt = performance.now();
  const result = await operation();
  return [performance.now() - startedAt, result];
}
