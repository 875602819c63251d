import * as v from "valibot";
import type { Tool } from "../../src/core/index.ts";
import { createTextSchema, defineTool, Id, withDescription } from "../../src/runtime/index.ts";
import { decodeCursor, formatRecords } from "../../src/tools/index.ts";
import { Failure, getUntruncatedLimit, MAX_REPLY_BYTES, quoteText } from "../../src/util/index.ts";
import { type GemLogin, ProfileId, ProfileSelector, runForEachProfile } from "../gemlogin/index.ts";
import { moveToGroup } from "./group-move.ts";
import { createEntryLookup, createNotQuarantinedFailure, releaseProfiles } from "./release.ts";
import { IssueGroup, type QuarantineStore } from "./store.ts";

export const createQuarantineTools = (store: QuarantineStore, gemLogin: GemLogin): Tool[] => [
  defineTool({
    title: "Quarantine status",
    name: "jev_gemlogin_quarantine_status",
    description: "List the profiles that were quarantined for a proxy or account error.",
    readOnly: true,
    input: v.strictObject({ cursor: v.optional(createTextSchema(4000)) }),
    async run({ cursor }) {
      const entries = await store.listEntries();
      const position = { format: "profiles", textOffset: 0, itemOffset: cursor ? decodeCursor(cursor).itemOffset : 0 };
      return { data: { ok: true, total: entries.length, ...formatRecords(entries, position, MAX_REPLY_BYTES) } };
    },
  }),
  defineTool({
    title: "Apply quarantine",
    name: "jev_gemlogin_quarantine_apply",
    description:
      "Move quarantined profiles into an existing GemLogin group, keeping proxy and user agent. Ask the user first.",
    readOnly: false,
    input: v.strictObject({
      ...ProfileSelector,
      group_name: withDescription(Id, "The destination, such as Issue-Proxy."),
    }),
    async run(input, call) {
      const selection = await gemLogin.directory.selectProfiles(input, call);
      const destination = await gemLogin.api.resolveGroup(input.group_name, call);
      const findEntry = createEntryLookup(await store.listEntries());
      const profiles = input.group ? selection.filter(({ label }) => findEntry(label)) : selection;
      if (input.group && profiles.length === 0) {
        throw new Failure(
          "not_found",
          `The group ${quoteText(input.group)} has no quarantined profile. Nothing was done.`,
          {
            hint: "See jev_gemlogin_quarantine_status for the ids.",
          },
        );
      }
      return runForEachProfile(profiles, call, async ({ label }, backgroundCall) => {
        const profile_id = findEntry(label)?.profile_id;
        if (profile_id === undefined) throw createNotQuarantinedFailure([label]);
        await moveToGroup(gemLogin, profile_id, destination.id, backgroundCall);
        await store.markMoved(profile_id, destination.name);
        return { profile_id, moved_to: destination.name };
      });
    },
  }),
  defineTool({
    title: "Release from quarantine",
    name: "jev_gemlogin_quarantine_release",
    description: "Let quarantined profiles run again. Pass one argument. Ask the user first. No group is changed.",
    readOnly: false,
    input: v.strictObject({
      profile_id: v.optional(ProfileId),
      ...ProfileSelector,
      issue_group: v.optional(IssueGroup),
    }),
    async run(input, call) {
      const { released, unmatched } = await releaseProfiles(store, gemLogin, input, call);
      const [first] = released;
      if (!first && unmatched.length > 0) throw createNotQuarantinedFailure(unmatched);
      if (first && input.profile_id !== undefined)
        return { data: { ok: true, profile_id: first.profile_id, released: true, issue_group: first.issue_group } };
      const data = {
        ok: true,
        released_count: released.length,
        profile_ids: released.map(({ profile_id }) => profile_id),
        not_quarantined: unmatched.length > 0 ? unmatched : undefined,
      };
      return { data, maxBytes: getUntruncatedLimit(data) };
    },
  }),
];
