import { type CallContext, Failure, quoteText } from "../../src/util/index.ts";
import { assertOneArgument, type GemLogin, normalizeProfileName } from "../gemlogin/index.ts";
import type { QuarantineEntry, QuarantineStore } from "./store.ts";

export interface ReleaseSelector {
  profile_id?: string;
  profile_ids?: string[];
  issue_group?: string;
  group?: string;
}

export interface ReleaseResult {
  released: QuarantineEntry[];
  /** The given ids or names that match no single entry. */
  unmatched: string[];
}

/** Matches the entries instead of GemLogin's listing, so that a deleted profile can also be released. */
export function createEntryLookup(entries: QuarantineEntry[]): (idOrName: string) => QuarantineEntry | undefined {
  const entriesById = new Map(entries.map((entry) => [entry.profile_id, entry]));
  const entriesByName = Map.groupBy(entries, ({ name }) => normalizeProfileName(name));
  return (idOrName) => {
    const [nameMatch, duplicate] = entriesByName.get(normalizeProfileName(idOrName)) ?? [];
    return entriesById.get(idOrName) ?? (duplicate ? undefined : nameMatch);
  };
}

export const createNotQuarantinedFailure = (idsOrNames: string[]): Failure =>
  new Failure(
    "not_found",
    `No quarantined profile has the id or unique name ${idsOrNames.slice(0, 5).map(quoteText).join(", ")}${idsOrNames.length > 5 ? ", …" : ""}. Nothing was done.`,
    { hint: "See jev_gemlogin_quarantine_status for the ids." },
  );

export async function releaseProfiles(
  store: QuarantineStore,
  { directory }: GemLogin,
  { profile_id, profile_ids, issue_group, group }: ReleaseSelector,
  call: CallContext,
): Promise<ReleaseResult> {
  assertOneArgument({ profile_id, profile_ids, issue_group, group });
  if (group !== undefined) {
    const members = await directory.selectProfiles({ group }, call);
    return { released: await store.removeEntries(members.map(({ label }) => label)), unmatched: [] };
  }
  const entries = await store.listEntries();
  const findEntry = createEntryLookup(entries);
  const labels =
    profile_ids ??
    (profile_id === undefined
      ? entries.filter((entry) => entry.issue_group === issue_group).map((entry) => entry.profile_id)
      : [profile_id]);
  const ids = labels.flatMap((label) => findEntry(label)?.profile_id ?? []);
  return { released: await store.removeEntries(ids), unmatched: labels.filter((label) => !findEntry(label)) };
}
