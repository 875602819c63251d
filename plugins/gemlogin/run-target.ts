import type { RunTarget } from "../../src/runtime/index.ts";

export const runTarget: RunTarget = {
  tool: "jev_gemlogin_task",
  selectors: ["profile", "group"],
  flags: {
    profile: { value: "ID", multiple: true, help: "Run on a GemLogin profile, by id or name; repeatable" },
    group: { value: "GROUP", help: "Run on every profile of a GemLogin group, by id or name" },
  },
  createInput: ({ goal }) => ({ objective: goal }),
  createTargetInput: ({ hasFlag, getValue, getValues }) => ({
    profile_ids: hasFlag("profile") ? getValues("profile") : undefined,
    group: getValue("group"),
  }),
};
