import type { RunTarget } from "../../src/runtime/index.ts";

export const runTarget: RunTarget = {
  tool: "jev_phone_task",
  selectors: ["device"],
  flags: { device: { value: "ID", help: "Run on a phone" } },
  createInput: ({ goal, getValues }) => ({ objective: goal, device_id: getValues("device")[0] }),
};
