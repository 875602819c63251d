import * as v from "valibot";
import { definePlugin } from "../../src/runtime/index.ts";
import { blockers } from "../blockers/index.ts";
import { ControlPlaneFilter } from "./control-plane-filter.ts";
import { createReadonlyGuard } from "./guard.ts";
import { OriginPattern } from "./origins.ts";
import { WRITE_KINDS } from "./write-kinds.ts";

export { detectWriteInGoal } from "./goal-classifier.ts";

export const readonly = definePlugin({
  name: "readonly",
  config: v.strictObject({
    allow: v.optional(
      v.record(OriginPattern, v.array(v.pipe(v.string(), v.toLowerCase(), v.picklist(WRITE_KINDS)))),
      {},
    ),
    allow_origins: v.optional(v.array(OriginPattern), []),
    block_origins: v.optional(v.array(OriginPattern), []),
  }),
  // Every driver needs this plugin, so every driver gets blocker detection.
  needs: { blockers },
  setup(host, policy) {
    const { GEMLOGIN_BASE, GEMPHONEFARM_BASE, ANDROID_ADB_SERVER_PORT } = host.env;
    const configuredEndpoints = {
      "GemLogin's API": GEMLOGIN_BASE,
      "GemPhoneFarm's API": GEMPHONEFARM_BASE,
      "the ADB server": ANDROID_ADB_SERVER_PORT && `localhost:${ANDROID_ADB_SERVER_PORT}`,
    };
    for (const [label, endpoint = ""] of Object.entries(configuredEndpoints)) {
      const url = endpoint.includes("://") ? endpoint : `http://${endpoint}`;
      if (URL.canParse(url)) host.controlPlanes.add(label, url);
    }
    /** Origins on which the operator allows password entry. */
    const signInOrigins = new Set<string>();
    const controlPlaneFilter = new ControlPlaneFilter(() => host.controlPlanes.list());
    return { guard: createReadonlyGuard(policy, controlPlaneFilter, signInOrigins), signInOrigins };
  },
});
