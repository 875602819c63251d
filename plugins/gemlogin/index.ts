import { join } from "node:path";
import * as v from "valibot";
import { createIntegerSchema, definePlugin, ServiceUrl, type TargetArgument } from "../../src/runtime/index.ts";
import { createFormatArgument } from "../../src/tools/index.ts";
import { type CallContext, Queue } from "../../src/util/index.ts";
import { blockers } from "../blockers/index.ts";
import { browser as pageEngine } from "../browser/index.ts";
import { readonly } from "../readonly/index.ts";
import { GemLoginApi } from "./api.ts";
import { BrowserLimit } from "./browser-limit.ts";
import { BrowserRegistry } from "./browser-registry.ts";
import { CpuThrottle } from "./cpu-throttle.ts";
import { createPageTools } from "./page-tools.ts";
import { ProfileBrowsers } from "./profile-browsers.ts";
import { ProfileDirectory, ProfileId } from "./profile-directory.ts";
import { ProfileManager } from "./profile-manager.ts";
import { ProfileStarter } from "./profile-starter.ts";
import { createProfileTools } from "./profile-tools.ts";
import { profilesCommand } from "./profiles-command.ts";
import { runTarget } from "./run-target.ts";
import { ProfileTargets } from "./task-targets.ts";
import { createTaskTool } from "./task-tool.ts";
import { checkGemLogin } from "./version-check.ts";

export { ApiRejection, StringOrNumber } from "./api.ts";
export { runForEachProfile } from "./batch-results.ts";
export { assertOneArgument, normalizeProfileName, ProfileId, ProfileSelector } from "./profile-directory.ts";
export { type ProxyAddress, parseProxy } from "./proxy-address.ts";

/** The services that this plugin provides to its dependents. */
export interface GemLogin {
  api: GemLoginApi;
  directory: ProfileDirectory;
  profileManager: ProfileManager;
  starter: ProfileStarter;
  taskTargets: ProfileTargets;
}

export const gemlogin = definePlugin({
  name: "gemlogin",
  config: v.strictObject({
    base: v.optional(ServiceUrl, "http://localhost:1010"),
    max_parallel: v.optional(createIntegerSchema(1, 200), 8),
    max_open_browsers: v.optional(createIntegerSchema(1, 10_000), 16),
    max_starting: v.optional(createIntegerSchema(1, 50), 4),
    start_gap_ms: v.optional(createIntegerSchema(0, 60_000), 150),
  }),
  variables: { base: ["GEMLOGIN_BASE"] },
  runTarget,
  commands: [profilesCommand],
  needs: { blockers, browser: pageEngine, readonly },
  setup(host, settings) {
    host.controlPlanes.add("GemLogin's API", settings.base);
    const api = new GemLoginApi(settings.base, host.secrets);
    const directory = new ProfileDirectory(api);
    const starter = new ProfileStarter(api, host.controlPlanes, settings);
    const registry = new BrowserRegistry(join(host.home, "browsers.sqlite"), settings.base);
    const browsers = new ProfileBrowsers(api, starter, registry, host.controlPlanes);
    const profileManager = new ProfileManager(host, directory, browsers);
    const limit = new BrowserLimit(profileManager, Math.max(settings.max_open_browsers, settings.max_parallel));
    const taskTargets = new ProfileTargets(profileManager, limit, new Queue(settings.max_parallel), new CpuThrottle());
    const tools = () => [
      ...createProfileTools(host, api, profileManager),
      ...createPageTools(host, profileManager, createFormatArgument(host)),
      createTaskTool(host, taskTargets),
    ];
    const targetArgument: TargetArgument = {
      name: "profile_id",
      schema: ProfileId,
      getSession: (idOrName, canOpen, call) => profileManager.getSession(idOrName, canOpen, call),
    };
    return {
      driver: profileManager.driver,
      targetArgument,
      taskTargets,
      tools,
      check: (call: CallContext) => checkGemLogin(api, browsers, call),
      close: async () => registry.close(),
      starter,
      probeSystem: (call: CallContext) => api.assertReachable(call),
      api,
      directory,
      profileManager,
    };
  },
});
