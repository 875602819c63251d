import type { Services } from "../services.ts";

export async function getQuarantineView({ quarantine }: Services) {
  const entries = (await quarantine?.listEntries()) ?? [];
  const profiles = entries.map(({ profile_id, name, issue_group, reason, since, moved_to }) => ({
    // A profile that is quarantined again gets a new row.
    key: `${profile_id} ${since}`,
    profileId: profile_id,
    name: name || profile_id,
    issueGroup: issue_group,
    reason,
    since,
    movedTo: moved_to,
  }));
  return { isEnabled: quarantine !== undefined, profiles };
}

export type QuarantineView = Awaited<ReturnType<typeof getQuarantineView>>;
export type QuarantinedProfile = QuarantineView["profiles"][number];
