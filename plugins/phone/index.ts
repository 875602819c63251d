import * as v from "valibot";
import { createIntegerSchema, definePlugin, ServiceUrl } from "../../src/runtime/index.ts";
import type { CallContext } from "../../src/util/index.ts";
import { readonly } from "../readonly/index.ts";
import { AdbClient } from "./adb.ts";
import { DeviceRegistry } from "./device-registry.ts";
import { PhoneManager } from "./driver.ts";
import { checkPhones, probePhoneSystems } from "./health-checks.ts";
import { runTarget } from "./run-target.ts";
import { createPhoneTools } from "./tools.ts";

export const phone = definePlugin({
  name: "phone",
  config: v.strictObject({
    farm_base: v.optional(ServiceUrl, "http://localhost:1256"),
    adb_port: v.optional(createIntegerSchema(1, 65_535), 5037),
    adb: v.optional(v.string()),
  }),
  variables: { farm_base: ["GEMPHONEFARM_BASE"], adb_port: ["ANDROID_ADB_SERVER_PORT"] },
  runTarget,
  needs: { readonly },
  setup(host, settings) {
    host.controlPlanes.add("GemPhoneFarm's API", settings.farm_base);
    host.controlPlanes.add("the ADB server", `http://localhost:${settings.adb_port}`);
    const adb = new AdbClient(settings, host.env);
    const phoneManager = new PhoneManager(host, adb, new DeviceRegistry(adb, settings.farm_base));
    return {
      driver: phoneManager.driver,
      createTaskTarget: (deviceId: string) => phoneManager.createTaskTarget(deviceId),
      tools: createPhoneTools(host, phoneManager),
      check: (call: CallContext) => checkPhones(phoneManager, adb, call),
      probeSystem: (call: CallContext) => probePhoneSystems(phoneManager, adb, call),
    };
  },
});
