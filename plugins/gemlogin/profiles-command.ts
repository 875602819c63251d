import * as v from "valibot";
import { type Command, createRenderer } from "../../src/runtime/index.ts";

const Listing = v.object({
  profiles: v.array(
    v.object({ id: v.string(), name: v.string(), group: v.optional(v.string()), has_proxy: v.optional(v.boolean()) }),
  ),
  groups: v.optional(v.array(v.object({ id: v.string(), name: v.string(), profile_count: v.number() })), []),
});

export const profilesCommand: Command = {
  name: "profiles",
  help: "List GemLogin's profiles and groups",
  replacesTool: "jev_gemlogin_profiles",
  flags: {
    group: { value: "GROUP", help: "Only this group's, by id or name" },
    name: { value: "TEXT", help: "Only those whose name contains this" },
  },
  createCall: ({ getValue }) => ({
    tool: "jev_gemlogin_profiles",
    input: { group: getValue("group"), name: getValue("name") },
  }),
  render: createRenderer(Listing, ({ profiles, groups }) => [
    profiles.length === 0
      ? "No profile was found."
      : {
          columns: ["ID", "Profile", "Group", "Proxy"],
          rows: profiles.map(({ id, name, group, has_proxy }) => [id, name, group, has_proxy && "yes"]),
        },
    ...(groups.length === 0
      ? []
      : [
          "",
          {
            columns: ["ID", "Group", "Profiles"],
            rows: groups.map(({ id, name, profile_count }) => [id, name, profile_count]),
          },
        ]),
  ]),
};
