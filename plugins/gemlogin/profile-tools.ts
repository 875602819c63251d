import * as v from "valibot";
import type { Tool } from "../../src/core/index.ts";
import {
  createIntegerSchema,
  createTextSchema,
  defineTool,
  Id,
  type PluginHost,
  withDescription,
} from "../../src/runtime/index.ts";
import { foldText } from "../../src/text/index.ts";
import { decodeCursor, formatRecords } from "../../src/tools/index.ts";
import {
  BACKGROUND_CALL,
  type CallContext,
  Failure,
  fitItems,
  getRemainingBytes,
  getUntruncatedLimit,
  MAX_HREF_CHARS,
  MAX_REPLY_BYTES,
} from "../../src/util/index.ts";
import type { GemLoginApi, Profile } from "./api.ts";
import { runForEachProfile, runForProfile } from "./batch-results.ts";
import type { CloseResult } from "./profile-browsers.ts";
import { OpenProfileId, ProfileId, ProfileSelector, type SelectedProfile } from "./profile-directory.ts";
import type { ProfileManager } from "./profile-manager.ts";

function formatGroups(groups: { id: string; name: string }[], profiles: Profile[], bytes: number) {
  const membersById = Map.groupBy(profiles, ({ group_id }) => group_id);
  const entries = groups.map(({ id, name }) => ({ id, name, profile_count: membersById.get(id)?.length ?? 0 }));
  const fitted = fitItems(entries, bytes);
  const note = `${groups.length - fitted.length} groups are omitted. Raise max_bytes for them.`;
  return { groups: fitted, notes: fitted.length < groups.length ? [note] : undefined };
}

const STOP_NOTES: Partial<Record<CloseResult, string>> = {
  opened_by_user: "The bridge did not start this profile, so it stays open.",
  in_other_bridge: "Another bridge is using this profile, so it stays open.",
};

export function createProfileTools(host: PluginHost, api: GemLoginApi, profileManager: ProfileManager): Tool[] {
  const { directory } = profileManager;
  const startProfile = async ({ resolve }: SelectedProfile, backgroundCall: CallContext) =>
    profileManager.describeSession(await profileManager.startProfile(await resolve(), backgroundCall));
  const listOpenIds = () => profileManager.connectedSessions.map(({ target }) => target);

  return [
    defineTool({
      title: "GemLogin status",
      name: "jev_gemlogin_status",
      description: "Whether GemLogin is reachable, which profiles are open, and whether a Jev key is set. No secrets.",
      readOnly: true,
      input: v.strictObject({}),
      async run(_, call) {
        const failure = await api.assertReachable(call).then(() => undefined, Failure.from);
        const data = {
          ok: true,
          gemlogin_base: api.baseUrl,
          gemlogin_reachable: !failure,
          open_profiles: listOpenIds(),
          plugins: host.plugins,
          ...host.status,
        };
        return { data: { ...data, ...failure?.data }, isError: failure && true };
      },
    }),
    defineTool({
      title: "List profiles",
      name: "jev_gemlogin_profiles",
      description: "List GemLogin profiles and groups, optionally by group or by part of the name.",
      readOnly: true,
      input: v.strictObject({
        group: v.optional(withDescription(Id, "A group's id or name.")),
        name: v.optional(createTextSchema(200)),
        cursor: v.optional(createTextSchema(4000)),
        max_bytes: v.optional(createIntegerSchema(2000, 1_000_000), MAX_REPLY_BYTES),
      }),
      async run(input, call) {
        const inputCursor = input.cursor ? decodeCursor(input.cursor) : undefined;
        // The cursor's query holds both filters, one per line.
        const [groupFilter = input.group, nameFilter = input.name] =
          inputCursor?.query?.split("\n").map((line) => line || undefined) ?? [];
        const [profiles, groups] = await Promise.all([api.listProfiles(call), api.listGroups(call)]);
        const group = groupFilter ? await api.resolveGroup(groupFilter, call) : undefined;
        const openIds = new Set(listOpenIds());
        const groupNamesById = new Map(groups.map(({ id, name }) => [id, name]));
        const records = profiles
          .filter(
            ({ group_id, name }) =>
              (!group || group_id === group.id) && foldText(name).includes(foldText(nameFilter ?? "")),
          )
          .map(({ id, name, group_id, raw_proxy }) => ({
            id,
            name,
            group: groupNamesById.get(group_id ?? ""),
            has_proxy: raw_proxy ? true : undefined,
            open: openIds.has(id) || undefined,
          }));
        const cursor = {
          format: "profiles",
          textOffset: 0,
          itemOffset: inputCursor?.itemOffset ?? 0,
          query: `${groupFilter ?? ""}\n${nameFilter ?? ""}`,
        };
        const groupFields =
          inputCursor || groupFilter || nameFilter ? {} : formatGroups(groups, profiles, input.max_bytes / 3);
        const page = formatRecords(records, cursor, getRemainingBytes(input.max_bytes, groupFields));
        return { data: { ok: true, total: records.length, ...page, ...groupFields }, maxBytes: input.max_bytes };
      },
    }),
    defineTool({
      title: "Start a profile",
      name: "jev_gemlogin_start",
      description: "Start a GemLogin profile, or attach to it if it is open, and get its session.",
      readOnly: false,
      input: v.strictObject({ profile_id: ProfileId }),
      async run({ profile_id }, call) {
        const resolve = () => profileManager.resolveProfile(profile_id, BACKGROUND_CALL);
        const data = await runForProfile(
          { label: profile_id, selectedAt: performance.now(), resolve },
          call,
          startProfile,
        );
        return { data, isError: !data.ok };
      },
    }),
    defineTool({
      title: "Start profiles",
      name: "jev_gemlogin_start_many",
      description: "Start several profiles, a few at a time. One result each.",
      readOnly: false,
      input: v.strictObject(ProfileSelector),
      run: async (input, call) => runForEachProfile(await directory.selectProfiles(input, call), call, startProfile),
    }),
    defineTool({
      title: "Stop a profile",
      name: "jev_gemlogin_stop",
      description:
        "Close a profile that the bridge started. One that the user opened, or another bridge uses, is only detached.",
      readOnly: false,
      input: v.strictObject({ profile_id: OpenProfileId }),
      async run({ profile_id }, call) {
        const id = profile_id && (await profileManager.resolveProfile(profile_id, call)).id;
        // A browser that a bridge started before this one needs no session.
        const isRecorded = id && profileManager.browsers.registry.findRecord(id)?.startedBy;
        const target = isRecorded ? id : (await profileManager.getAttachedSession(id, call)).target;
        const result = await profileManager.stopProfile(target, call);
        return {
          data: {
            ok: true,
            profile_id: target,
            status: "stopped",
            closed: result === "closed",
            note: STOP_NOTES[result],
          },
        };
      },
    }),
    defineTool({
      title: "List open profiles",
      name: "jev_gemlogin_sessions",
      description: "List the profiles that this bridge is attached to.",
      readOnly: true,
      input: v.strictObject({}),
      async run() {
        const sessions = profileManager.sessions.map((session) => ({
          ...profileManager.describeSession(session),
          status: session.connected ? (session.busy ? "busy" : "ready") : "disconnected",
          stop_closes: profileManager.willStopClose(session.target),
          url: session.url?.slice(0, MAX_HREF_CHARS),
        }));
        const data = { ok: true, sessions };
        return { data, maxBytes: getUntruncatedLimit(data) };
      },
    }),
  ];
}
