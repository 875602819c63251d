import type { Reply } from "../../src/core/index.ts";
import { truncateText } from "../../src/text/index.ts";
import {
  BACKGROUND_CALL,
  type CallContext,
  Failure,
  finishesWithin,
  getRemainingBytes,
  getUntruncatedLimit,
  MAX_REPLY_BYTES,
  TIMEOUTS,
} from "../../src/util/index.ts";
import type { SelectedProfile } from "./profile-directory.ts";

const MAX_COMPACT_ERROR_CHARS = 80;

/** `backgroundCall` is never aborted, so work under it continues after a `pending` result. */
type ProfileOperation = (profile: SelectedProfile, backgroundCall: CallContext) => Promise<object>;

/** Returns the operation's result or failure as a record, or `pending` at `TIMEOUTS.replyMs` after the selection. */
export async function runForProfile(
  profile: SelectedProfile,
  call: CallContext,
  operation: ProfileOperation,
): Promise<{ ok: boolean } & Record<string, unknown>> {
  const { label, selectedAt } = profile;
  const result = operation(profile, { ...BACKGROUND_CALL, logFields: call.logFields }).then(
    (fields) => ({ ok: true, ...fields }),
    (error) => ({ profile_id: label, ...Failure.from(error).data, ok: false }),
  );
  if (await finishesWithin(result, selectedAt + TIMEOUTS.replyMs - performance.now(), call)) return result;
  return {
    ok: false,
    profile_id: label,
    status: "pending",
    error: `GemLogin did not finish within ${TIMEOUTS.replyMs / 1000} s. The operation continues.`,
    hint: "Check the profile's status later.",
  };
}

/** Returns one result per profile, in input order. A failure affects only its own profile. */
export async function runForEachProfile(
  profiles: SelectedProfile[],
  call: CallContext,
  operation: ProfileOperation,
): Promise<Reply> {
  const fullResults = await Promise.all(profiles.map((profile) => runForProfile(profile, call, operation)));
  const compactResults = fullResults.map(({ hint, name, error, ...fields }) => ({
    ...fields,
    error: typeof error === "string" ? truncateText(error, MAX_COMPACT_ERROR_CHARS) : undefined,
  }));
  const results = getRemainingBytes(MAX_REPLY_BYTES, fullResults) < 0 ? compactResults : fullResults;
  const succeeded = fullResults.filter(({ ok }) => ok).length;
  const data = { ok: succeeded > 0, succeeded, results };
  return { data, isError: succeeded === 0, maxBytes: getUntruncatedLimit(data) };
}
