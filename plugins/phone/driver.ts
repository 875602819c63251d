import type { Driver } from "../../src/core/index.ts";
import type { PluginHost, Session, TaskTarget } from "../../src/runtime/index.ts";
import type { CallContext } from "../../src/util/index.ts";
import type { AdbClient } from "./adb.ts";
import { AgentClient } from "./agent.ts";
import type { DeviceRegistry } from "./device-registry.ts";
import { InputSender } from "./input-sender.ts";
import { ScreenCapture } from "./screen-capture.ts";

const SYSTEM_PROPERTIES = {
  manufacturer: "ro.product.manufacturer",
  model: "ro.product.model",
  android: "ro.build.version.release",
  sdk: "ro.build.version.sdk",
};

/** Provides the phone driver, and opens sessions by device id. */
export class PhoneManager {
  /** Shared by a device's successive sessions, so that their dumps never overlap. */
  private readonly capturesBySerial = new Map<string, ScreenCapture>();

  readonly driver: Driver = {
    name: "phone",
    authenticated: true,
    native: true,
    open: async (serial, requestGuard) => {
      // Loaded on demand, to keep the XML parser out of the startup time.
      const { PhoneSurface } = await import("./surface.ts");
      const inputSender = new InputSender(this.adb, serial, this.createAgentClient(serial));
      return new PhoneSurface(this.getScreenCapture(serial), inputSender, requestGuard);
    },
  };

  constructor(
    private readonly host: PluginHost,
    private readonly adb: AdbClient,
    readonly deviceRegistry: DeviceRegistry,
  ) {}

  async openSession(deviceId: string, call: CallContext): Promise<Session> {
    return this.host.sessions.open(this.driver, await this.deviceRegistry.resolveSerial(deviceId, call), call);
  }

  createTaskTarget(deviceId: string): TaskTarget {
    const scope = { driver: this.driver.name, target: deviceId };
    return { label: deviceId, labelField: "device_id", scope, open: (call) => this.openSession(deviceId, call) };
  }

  /** Has no side effects on the phone. */
  async getDeviceInfo(serial: string, call: CallContext) {
    const runShell = (command: string) => this.adb.runShell(serial, command, call);
    const agent = this.createAgentClient(serial);
    const getpropCommands = Object.values(SYSTEM_PROPERTIES).map((name) => `getprop ${name}`);
    const [propertyOutput, sizeOutput, focusOutput, keyboards, atxVersion, uiautomator2Info] = await Promise.all([
      runShell(getpropCommands.join("; ")),
      runShell("wm size"),
      runShell("dumpsys window | grep -E 'mCurrentFocus|mFocusedApp'"),
      new InputSender(this.adb, serial, agent).listUnicodeKeyboards(call),
      agent.requestAtx("/version", call),
      agent.callMethod("uiautomator2", "deviceInfo", [], call),
    ]);
    // `wm size` prints the override size, if any, after the physical size.
    const [, width, height] = [...sizeOutput.matchAll(/(\d+)x(\d+)/g)].at(-1) ?? [];
    const propertyValues = propertyOutput.split(/\r?\n/);
    return {
      serial,
      ...Object.fromEntries(Object.keys(SYSTEM_PROPERTIES).map((name, index) => [name, propertyValues[index]])),
      screen: width && { width: Number(width), height: Number(height) },
      foreground_app: / u\d+ ([\w.]+)\//.exec(focusOutput)?.[1],
      screen_route: atxVersion ? "atx-agent" : uiautomator2Info ? "uiautomator2" : "uiautomator dump",
      unicode_input: atxVersion || uiautomator2Info ? "agent" : (keyboards[0]?.id ?? "none"),
    };
  }

  private createAgentClient(serial: string): AgentClient {
    return new AgentClient(this.adb, serial, this.host.controlPlanes);
  }

  private getScreenCapture(serial: string): ScreenCapture {
    const capture =
      this.capturesBySerial.get(serial) ?? new ScreenCapture(this.adb, serial, this.createAgentClient(serial));
    this.capturesBySerial.set(serial, capture);
    return capture;
  }
}
