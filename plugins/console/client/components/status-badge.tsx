import { formatIdentifier } from "../format.ts";

const STATUSES_BY_TONE = {
  success: ["done"],
  active: ["running", "busy"],
  neutral: ["queued", "cancelled", "idle", "stopped", "released"],
  failure: ["failed", "blocked", "disconnected", "quarantined"],
};

/** A class name. Any other status needs attention, a plugin's own included. */
export const getTone = (status: string) =>
  Object.entries(STATUSES_BY_TONE).find(([, statuses]) => statuses.includes(status))?.[0] ?? "attention";

export const StatusBadge = ({ status }: { status: string }) => (
  <span class={`badge ${getTone(status)}`}>{formatIdentifier(status)}</span>
);
