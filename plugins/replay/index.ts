import * as v from "valibot";
import { createIntegerSchema, definePlugin } from "../../src/runtime/index.ts";
import { createReplayDecider } from "./decider.ts";

export const replay = definePlugin({
  name: "replay",
  config: v.strictObject({
    max_situations: v.optional(createIntegerSchema(1, 100_000), 1000),
    keep_minutes: v.optional(createIntegerSchema(1, 10_080), 360),
  }),
  setup: (_host, config) => ({ decider: createReplayDecider(config.max_situations, config.keep_minutes * 60_000) }),
});
