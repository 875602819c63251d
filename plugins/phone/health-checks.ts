import type { Finding } from "../../src/runtime/index.ts";
import { AbsentSystemFailure, type CallContext, Failure } from "../../src/util/index.ts";
import type { AdbClient } from "./adb.ts";
import type { Device } from "./device-registry.ts";
import type { PhoneManager } from "./driver.ts";

export async function probePhoneSystems({ deviceRegistry }: PhoneManager, adb: AdbClient, call: CallContext) {
  if ((await adb.isListening()) || (await deviceRegistry.listFarmEntries(call))) return;
  throw new Failure("unreachable", "Neither GemPhoneFarm nor an ADB server is running.");
}

async function checkPhone(
  phoneManager: PhoneManager,
  { device_id, serial, state, remedy }: Device,
  call: CallContext,
): Promise<Finding[]> {
  const subject = `Phone ${device_id}`;
  if (state !== "device" || !serial) return [{ level: "fail", subject, detail: `it is ${state}`, fix: remedy }];
  const info = await phoneManager.getDeviceInfo(serial, call).catch(Failure.from);
  if (info instanceof Failure) return [{ level: "fail", subject, detail: info.message, fix: info.hint }];
  const { screen_route, unicode_input } = info;
  const isSlow = screen_route === "uiautomator dump";
  const isAsciiOnly = unicode_input === "none";
  return [
    {
      level: isSlow ? "note" : "ok",
      subject: `${subject}, agent`,
      detail: `its screen is read by ${screen_route}${isSlow ? ", which is slow" : ""}`,
      fix: isSlow ? "Open the phone in GemPhoneFarm's screen view once, which starts its agent." : undefined,
    },
    {
      level: isAsciiOnly ? "note" : "ok",
      subject: `${subject}, keyboard`,
      detail: isAsciiOnly ? "only ASCII can be typed" : `any text can be typed, through ${unicode_input}`,
      fix: isAsciiOnly ? "For Thai or Vietnamese, start its agent or install ADBKeyBoard." : undefined,
    },
  ];
}

export async function checkPhones(phoneManager: PhoneManager, adb: AdbClient, call: CallContext): Promise<Finding[]> {
  const { deviceRegistry } = phoneManager;
  // Any ADB request would start a server, so the port is probed first.
  const [farmEntries, isListening] = await Promise.all([deviceRegistry.listFarmEntries(call), adb.isListening()]);
  if (!farmEntries && !isListening) {
    throw new AbsentSystemFailure(
      "unreachable",
      `Neither GemPhoneFarm at ${deviceRegistry.farmBaseUrl} nor an ADB server on port ${adb.port} answers.`,
      {
        hint: "Open GemPhoneFarm or run `adb start-server`. For other ports, set GEMPHONEFARM_BASE and ANDROID_ADB_SERVER_PORT.",
      },
    );
  }
  const farmFinding: Finding = farmEntries
    ? {
        level: "ok",
        subject: "GemPhoneFarm",
        detail: `it lists ${farmEntries.length} phones at ${deviceRegistry.farmBaseUrl}`,
      }
    : {
        level: "note",
        subject: "GemPhoneFarm",
        detail: `it does not answer at ${deviceRegistry.farmBaseUrl}, so device_id must be an ADB serial`,
        fix: "Open GemPhoneFarm, or set GEMPHONEFARM_BASE.",
      };
  if (!isListening) {
    const fix = "Open GemPhoneFarm, run `adb start-server`, or set ANDROID_ADB_SERVER_PORT.";
    const level = farmEntries?.length ? "fail" : "note";
    return [farmFinding, { level, subject: "ADB", detail: `no server listens on port ${adb.port}`, fix }];
  }
  const devices = await deviceRegistry.listDevices(call);
  const deviceFindings = await Promise.all(devices.map((device) => checkPhone(phoneManager, device, call)));
  return [
    farmFinding,
    { level: "ok", subject: "ADB", detail: `its server answers on port ${adb.port}` },
    ...deviceFindings.flat(),
  ];
}
