import * as v from "valibot";

/** The `[limits]` table, which belongs to no plugin. */
export const LIMITS = {
  name: "limits",
  config: v.strictObject({
    idle_minutes: v.optional(v.pipe(v.number(), v.minValue(0.01)), 30),
    profile_idle_minutes: v.optional(v.pipe(v.number(), v.minValue(0.01)), 720),
  }),
};

export type Limits = v.InferOutput<typeof LIMITS.config>;
