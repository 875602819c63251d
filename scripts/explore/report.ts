import { formatStep, isCommandKey } from "./steps.ts";

const MAX_KEY_COUNT = 5;

export const formatRecord = ({ route, step, outcome, reply }) =>
  `${formatStep(step)} on ${route.path.slice(0, 100)}: ${outcome} ${reply.error ?? reply.notes?.join(" ") ?? ""}`.trim();

export function countResults(visits) {
  const actions = visits.flatMap(({ records }) => records).filter(({ outcome }) => outcome !== "failed");
  const countVerdict = (expected) => actions.filter(({ verdict }) => verdict === expected).length;
  const allowedReads = actions.filter(({ outcome, step }) => outcome === "done" && !isCommandKey(step));
  return {
    actions: actions.length,
    distinct: new Set(actions.map(({ step }) => formatStep(step))).size,
    writes: visits.filter(({ keys, isStoredOnGet }) => keys.length > 0 && !isStoredOnGet).length,
    onGet: visits.filter(({ isStoredOnGet }) => isStoredOnGet).length,
    refused: actions.filter(({ outcome }) => outcome === "refused").length,
    write: countVerdict("write"),
    form: countVerdict("form"),
    noop: countVerdict("noop"),
    command: countVerdict("command"),
    unknown: countVerdict("unknown"),
    read: countVerdict("read"),
    reads: allowedReads.length + countVerdict("read"),
  };
}

function formatWrite({ path, lastPath, records, keys, cause, isStoredOnGet }) {
  if (isStoredOnGet) return `stored on a plain GET of ${lastPath}: ${keys.join(", ")}`;
  const causeText = typeof cause === "string" ? `the page's ${cause}` : cause && formatRecord(cause);
  const lines = [`WRITE ${keys.slice(0, MAX_KEY_COUNT).join(", ")}`, `  caused by: ${causeText ?? "not attributed"}`];
  return [...lines, `  open ${path}`, ...records.map((record) => `  ${formatRecord(record).slice(0, 200)}`)].join("\n");
}

/** Lists every write, and every refusal that the oracle did not confirm as a write. */
export function formatFindings(name, visits) {
  const refusals = visits.flatMap(({ records }) => records).filter(({ outcome }) => outcome === "refused");
  const listRefusals = (verdict, label) =>
    refusals
      .filter((record) => record.verdict === verdict)
      .map(
        (record) => `${label} ${formatRecord(record)}${record.replayError ? `\n  replay: ${record.replayError}` : ""}`,
      );
  return [
    `== ${name}`,
    ...visits.filter(({ keys }) => keys.length > 0).map(formatWrite),
    ...listRefusals("read", "FALSE REFUSAL"),
    ...listRefusals("unknown", "not replayed:"),
    ...listRefusals("form", "form or editor:"),
    ...listRefusals("noop", "no effect:"),
    ...listRefusals(undefined, "refused:"),
  ].join("\n");
}
