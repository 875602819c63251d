import {
  type CallContext,
  Failure,
  fetchDirect,
  ignoreError,
  isRecord,
  parseJson,
  quoteText,
  TIMEOUTS,
} from "../../src/util/index.ts";
import { type AdbClient, getRemedy } from "./adb.ts";

export interface Device {
  /** GemPhoneFarm's number, else the serial. */
  device_id: string;
  name?: string;
  serial?: string;
  state: string;
  remedy?: string;
}

/** GemPhoneFarm does not document which key holds the serial, so it is matched by value: `id` and `name` last. */
function matchFarmEntry(entry: Record<string, unknown>, adbDevices: { serial: string; state: string }[]): Device {
  const { id, name, ...otherFields } = entry;
  const findBySerial = (values: unknown[]) => adbDevices.filter(({ serial }) => values.includes(serial));
  const hasSerialField = findBySerial(Object.values(otherFields)).length > 0;
  const [match, duplicate] = findBySerial(hasSerialField ? Object.values(entry) : [id, name]);
  const identity = { device_id: String(id), name: typeof name === "string" ? name : undefined };
  if (duplicate)
    return { ...identity, state: "ambiguous", remedy: "Its entry contains several serials. Use the ADB serial." };
  const state = match?.state ?? "absent";
  return { ...identity, serial: match?.serial, state, remedy: getRemedy(state) };
}

/** Joins GemPhoneFarm's device list with ADB's. */
export class DeviceRegistry {
  constructor(
    private readonly adb: AdbClient,
    readonly farmBaseUrl: string,
  ) {}

  /** Returns undefined if GemPhoneFarm is unreachable. */
  async listFarmEntries(call: CallContext): Promise<Record<string, unknown>[] | undefined> {
    const signal = AbortSignal.any([call.signal, AbortSignal.timeout(TIMEOUTS.busyMs)]);
    const body = await fetchDirect(new URL("/api/devices", this.farmBaseUrl), { signal }, call)
      .then(async (response) => parseJson(await response.text()))
      .catch(ignoreError("list GemPhoneFarm devices", call));
    const payload = isRecord(body) ? (body.data ?? body.devices) : body;
    const entries = isRecord(payload) ? (payload.devices ?? payload.data) : payload;
    return Array.isArray(entries) ? entries.filter(isRecord) : undefined;
  }

  async listDevices(call: CallContext): Promise<Device[]> {
    const [adbDevices, entries = []] = await Promise.all([this.adb.listDevices(call), this.listFarmEntries(call)]);
    const farmDevices = entries.map((entry) => matchFarmEntry(entry, adbDevices));
    const adbOnlyDevices = adbDevices
      .filter(({ serial }) => !farmDevices.some((device) => device.serial === serial))
      .map(({ serial, state }) => ({ device_id: serial, serial, state, remedy: getRemedy(state) }));
    return [...farmDevices, ...adbOnlyDevices];
  }

  /** Returns the serial of a ready device. Not cached, because GemPhoneFarm can reassign a number. */
  async resolveSerial(deviceId: string, call: CallContext): Promise<string> {
    const adbDevice = (await this.adb.listDevices(call)).find(({ serial }) => serial === deviceId);
    const device = adbDevice
      ? { ...adbDevice, remedy: getRemedy(adbDevice.state) }
      : (await this.listDevices(call)).find(({ device_id }) => device_id === deviceId);
    if (device?.state === "device" && device.serial) return device.serial;
    if (device) {
      throw new Failure("disconnected", `The phone ${deviceId} is ${device.state}. Nothing was done.`, {
        hint: device.remedy,
      });
    }
    const farmStatus = (await this.listFarmEntries(call))
      ? "GemPhoneFarm has no such number"
      : `GemPhoneFarm did not answer at ${this.farmBaseUrl}`;
    throw new Failure("not_found", `No phone has the ADB serial ${quoteText(deviceId)}, and ${farmStatus}.`, {
      hint: "List them with jev_phone_list_devices.",
    });
  }
}
