import * as v from "valibot";
import { Id, withDescription } from "../../src/runtime/index.ts";
import { BACKGROUND_CALL, type CallContext, Failure, quoteText, raceAbort } from "../../src/util/index.ts";
import type { GemLoginApi, Profile } from "./api.ts";

const MAX_PROFILE_IDS = 500;
const MAX_GROUP_SIZE = 2000;
/** Up to this many ids are requested one by one, which is cheaper than the listing of a large account. */
const MAX_DIRECT_LOOKUPS = 8;

export const ProfileId = withDescription(Id, "A profile's id or exact name.");
export const OpenProfileId = v.optional(withDescription(Id, "Optional while exactly one profile is open."));
/** The input entries of a tool that takes several profiles. Exactly one of them is required. */
export const ProfileSelector = {
  profile_ids: v.optional(
    v.pipe(v.array(Id), v.minLength(1, "must name at least one profile"), v.maxLength(MAX_PROFILE_IDS)),
  ),
  group: v.optional(withDescription(Id, "Id or name; replaces profile_ids.")),
};

export type ProfileIdentity = Pick<Profile, "id" | "name">;

export interface SelectedProfile<Resolved = ProfileIdentity> {
  /** The id or name as the caller gave it. */
  label: string;
  /** The `performance.now()` at which the selection began. */
  selectedAt: number;
  resolve(): Promise<Resolved>;
}

type ProfileLookup = (idOrName: string) => Profile;

export const normalizeProfileName = (name: string): string => name.normalize("NFC").trim();

/** Throws unless exactly one of `values` is defined. */
export function assertOneArgument(values: Record<string, unknown>): void {
  const names = Object.keys(values);
  const [given, conflicting] = names.filter((name) => values[name] !== undefined);
  if (given && !conflicting) return;
  const problem = given ? `${given} does not go with ${conflicting}` : `${names[0]} is missing`;
  throw new Failure("invalid_arguments", `Bad arguments: ${problem}. Nothing was done.`, {
    hint: `Pass exactly one of: ${names.join(", ")}.`,
  });
}

/** An id match takes precedence over a name match. */
function createLookup(profiles: Profile[]): ProfileLookup {
  const profilesById = Map.groupBy(profiles, ({ id }) => id);
  const profilesByName = Map.groupBy(profiles, ({ name }) => normalizeProfileName(name));
  return (idOrName) => {
    const matches = profilesById.get(idOrName) ?? profilesByName.get(normalizeProfileName(idOrName)) ?? [];
    const [match, duplicate] = matches;
    if (match && !duplicate) return match;
    const label = quoteText(idOrName);
    const ids = matches.map(({ id }) => id).join(", ");
    throw match
      ? new Failure("ambiguous", `Several profiles are named ${label}: ids ${ids}.`, { hint: "Pass the id." })
      : new Failure("not_found", `GemLogin has no profile with the id or name ${label}. Nothing was started.`, {
          hint: "List them with jev_gemlogin_profiles.",
        });
  };
}

/** Resolves ids, names and groups to GemLogin's profiles. */
export class ProfileDirectory {
  private readonly namesById = new Map<string, string>();
  private pendingLookup: Promise<ProfileLookup> | undefined;

  constructor(private readonly api: GemLoginApi) {}

  /** Known once the profile has been resolved. */
  getName(id: string): string | undefined {
    return this.namesById.get(id);
  }

  async resolveProfile(idOrName: string, call: CallContext): Promise<Profile> {
    const idMatch = /^\d+$/.test(idOrName) ? await this.api.findProfile(idOrName, call) : undefined;
    return this.rememberName(idMatch ?? (await raceAbort(this.loadLookup(), call))(idOrName));
  }

  /** Only `group` is resolved at once. Many `profile_ids` share one listing, requested by the first `resolve`. */
  async selectProfiles(
    { profile_ids, group }: { profile_ids?: string[]; group?: string },
    call: CallContext,
  ): Promise<SelectedProfile<Profile>[]> {
    assertOneArgument({ profile_ids, group });
    const selectedAt = performance.now();
    if (group !== undefined) {
      const profiles = await this.listGroupMembers(group, call);
      return profiles.map((profile) => ({
        label: profile.id,
        selectedAt,
        resolve: async () => this.rememberName(profile),
      }));
    }
    const labels = profile_ids ?? [];
    const sharedCall = { ...BACKGROUND_CALL, logFields: call.logFields };
    let lookup: Promise<ProfileLookup> | undefined;
    const resolveLabel = async (label: string) => {
      if (labels.length <= MAX_DIRECT_LOOKUPS) return this.resolveProfile(label, sharedCall);
      lookup ??= this.loadLookup();
      return this.rememberName((await lookup)(label));
    };
    return labels.map((label) => ({ label, selectedAt, resolve: () => resolveLabel(label) }));
  }

  private async listGroupMembers(idOrName: string, call: CallContext): Promise<Profile[]> {
    const group = await this.api.resolveGroup(idOrName, call);
    const members = (await this.api.listProfiles(call)).filter(({ group_id }) => group_id === group.id);
    const subject = `The group ${quoteText(group.name)} has`;
    if (members.length === 0) {
      throw new Failure("not_found", `${subject} no profiles. Nothing was done.`, {
        hint: "See each profile's group with jev_gemlogin_profiles.",
      });
    }
    if (members.length <= MAX_GROUP_SIZE) return members;
    throw new Failure(
      "invalid_arguments",
      `${subject} ${members.length} profiles, and the limit is ${MAX_GROUP_SIZE}. Nothing was done.`,
      { hint: `Pass profile_ids, up to ${MAX_PROFILE_IDS} in each call.` },
    );
  }

  /** Concurrent lookups share one listing. */
  private loadLookup(): Promise<ProfileLookup> {
    this.pendingLookup ??= this.api
      .listProfiles(BACKGROUND_CALL)
      .then(createLookup)
      .finally(() => {
        this.pendingLookup = undefined;
      });
    return this.pendingLookup;
  }

  private rememberName(profile: Profile): Profile {
    this.namesById.set(profile.id, profile.name);
    return profile;
  }
}
