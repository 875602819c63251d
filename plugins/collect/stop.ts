import type { Blocker } from "../../src/core/index.ts";
import { Failure } from "../../src/util/index.ts";

export type StopReason = "end" | "max_items" | "max_pages" | "blocked" | "timeout";

/** Ends a collection from any depth. `message` completes "Stopped: …". */
export class CollectionStop extends Error {
  constructor(
    readonly reason: StopReason,
    message: string,
    readonly blocker?: Blocker,
  ) {
    super(message);
  }
}

export const createBlockerStop = (blocker: Blocker, url: string): CollectionStop =>
  new CollectionStop("blocked", `${url} is blocked (${blocker.kind}: ${blocker.evidence}).`, blocker);

/** The limiter refuses a load while a long `Retry-After` lasts. */
export function toCollectionStop(error: unknown): CollectionStop | undefined {
  if (error instanceof CollectionStop) return error;
  if (!(error instanceof Failure) || error.details.kind !== "rate_limit") return undefined;
  return new CollectionStop("blocked", error.message, { kind: "rate_limit", evidence: "HTTP 429" });
}
