import type { Counts } from "../../views/index.ts";
import { formatIdentifier, formatNumber } from "../format.ts";
import { getTone } from "./status-badge.tsx";

/** Any other status goes between `done` and these, so that a bar fills from the left. */
const LAST_STATUSES = ["cancelled", "running", "queued"];
const getRank = (status: string) => (status === "done" ? -2 : LAST_STATUSES.indexOf(status));

export const sortCounts = (counts: Counts) =>
  Object.entries(counts).sort(([left], [right]) => getRank(left) - getRank(right) || left.localeCompare(right));
export const formatStatusCount = (status: string, count: number) =>
  `${formatNumber(count)} ${formatIdentifier(status)}`;
export const formatCounts = (counts: Counts) =>
  sortCounts(counts)
    .map(([status, count]) => formatStatusCount(status, count))
    .join(", ");

export const ProgressBar = ({ counts }: { counts: Counts }) => (
  <div class="progress" role="img" aria-label={formatCounts(counts)}>
    {sortCounts(counts).map(([status, count]) => (
      <span key={status} class={status === "queued" ? undefined : getTone(status)} style={{ flexGrow: count }} />
    ))}
  </div>
);
