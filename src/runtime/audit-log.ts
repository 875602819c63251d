import { truncateText } from "../text/index.ts";

const MAX_REFUSALS = 30;

/** The most recent refusals, and the model usage since startup. */
export class AuditLog {
  readonly refusals: { at: string; source: string; kind: string; reason: string }[] = [];
  modelCalls = 0;
  costUsd = 0;

  /** Takes the data of a reply or a failure, and records it if it is a refusal. */
  recordOutcome(source: string, { code, kind = "refused", error }: Record<string, unknown>): void {
    if (code !== "refused") return;
    const entry = {
      at: new Date().toISOString(),
      source,
      kind: String(kind),
      reason: truncateText(String(error), 400),
    };
    if (this.refusals.push(entry) > MAX_REFUSALS) this.refusals.shift();
  }
}
