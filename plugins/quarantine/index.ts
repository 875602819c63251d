import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { definePlugin, type Finding, findLegacyHomes, WebUrl } from "../../src/runtime/index.ts";
import { type CallContext, ignoreError } from "../../src/util/index.ts";
import { gemlogin } from "../gemlogin/index.ts";
import { createQuarantineGuard } from "./guard.ts";
import { type ReleaseSelector, releaseProfiles } from "./release.ts";
import { QuarantineStore } from "./store.ts";
import { createQuarantineTools } from "./tools.ts";

export type { QuarantineEntry } from "./store.ts";

const DATABASE_FILE = "quarantine.sqlite";

export const quarantine = definePlugin({
  name: "quarantine",
  config: v.strictObject({
    probe_url: v.optional(WebUrl, "https://example.com/"),
    facebook_hosts: v.optional(v.array(v.pipe(v.string(), v.toLowerCase())), ["facebook.com"]),
  }),
  approvalTools: ["jev_gemlogin_quarantine_apply", "jev_gemlogin_quarantine_release"],
  needs: { gemlogin },
  setup(host, settings, needs) {
    const databasePath = join(host.home, DATABASE_FILE);
    const legacyPaths = findLegacyHomes(host.env)
      .map((directory) => join(directory, DATABASE_FILE))
      .filter((path) => existsSync(path));
    const store = new QuarantineStore(databasePath, legacyPaths);
    // A packaged host cannot see the list in %APPDATA% behind its own, so any process that can must import it.
    if (legacyPaths.length > 0) void store.listEntries().catch(ignoreError("import quarantine lists"));
    return {
      guard: createQuarantineGuard(store, needs.gemlogin, settings),
      tools: createQuarantineTools(store, needs.gemlogin),
      listEntries: () => store.listEntries(),
      releaseProfiles: (selector: ReleaseSelector, call: CallContext) =>
        releaseProfiles(store, needs.gemlogin, selector, call),
      async check(): Promise<Finding[]> {
        // A query would create the database file.
        const entryCount = existsSync(databasePath) || legacyPaths.length > 0 ? (await store.listEntries()).length : 0;
        const fix =
          entryCount > 0 ? "See the reasons in the console, or with jev_gemlogin_quarantine_status." : undefined;
        return [
          { level: fix ? "note" : "ok", subject: "Quarantine", detail: `${entryCount} profiles are quarantined`, fix },
        ];
      },
      close: async () => store.close(),
    };
  },
});
