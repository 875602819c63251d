import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import type { Duplex } from "node:stream";
import type { Client, DeviceClient } from "@devicefarmer/adbkit";
import {
  type CallContext,
  Failure,
  ignoreError,
  type LogFields,
  logDuration,
  raceAbort,
  TIMEOUTS,
  throwIfAborted,
  withDeadline,
} from "../../src/util/index.ts";

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

type Env = Record<string, string | undefined>;
type StreamOpener = (device: DeviceClient) => Promise<Duplex>;

/** A template tag that quotes each interpolated value for the device's shell. */
export const quoteShell = (parts: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw(
    { raw: parts },
    ...values.map((value) => (typeof value === "number" ? Math.round(value) : `'${value.replaceAll("'", "'\\''")}'`)),
  );

/** Prefers GemPhoneFarm's executable, because GemPhoneFarm restarts a server of any other version. */
function findAdbExecutable(env: Env): string {
  const fileName = process.platform === "win32" ? "adb.exe" : "adb";
  const sdkDirectories = [
    env.ANDROID_HOME,
    join(homedir(), "Library/Android/sdk"),
    env.LOCALAPPDATA && join(env.LOCALAPPDATA, "Android/Sdk"),
  ];
  const directories = [
    join(homedir(), ".GemPhoneFarm/app/adb-tool"),
    ...(env.PATH?.split(delimiter).filter(Boolean) ?? []),
    ...sdkDirectories.flatMap((directory) => (directory ? join(directory, "platform-tools") : [])),
    "/opt/homebrew/bin",
    "/usr/local/bin",
  ];
  return directories.map((directory) => join(directory, fileName)).find(existsSync) ?? fileName;
}

/** Returns the user's next step for an ADB device state, or undefined for a ready device. */
export function getRemedy(state: string): string | undefined {
  if (state === "device") return undefined;
  if (/authoriz/.test(state)) return "Unlock the phone and accept the USB debugging prompt.";
  return state === "absent"
    ? "Connect the phone and enable USB debugging."
    : "Reconnect its cable, or disable and re-enable USB debugging.";
}

/** A client for the ADB server's socket. It starts a server only if none is listening, and never stops one. */
export class AdbClient {
  private client: Promise<Client> | undefined;

  constructor(
    private readonly settings: { adb_port: number; adb?: string },
    private readonly env: Env,
  ) {}

  get port(): number {
    return this.settings.adb_port;
  }

  isListening(): Promise<boolean> {
    const socket = process
      .getBuiltinModule("node:net")
      .connect({ host: "127.0.0.1", port: this.port, timeout: TIMEOUTS.requestMs });
    return new Promise<boolean>((resolve) => {
      socket.on("connect", () => resolve(true));
      for (const event of ["error", "timeout"]) socket.on(event, () => resolve(false));
    }).finally(() => socket.destroy());
  }

  listDevices(call: CallContext): Promise<{ serial: string; state: string }[]> {
    return this.runWithTimeout({ command: "devices" }, call, async () => {
      const devices = await (await this.getClient()).listDevices().catch((cause) => {
        throw new Failure(
          "unreachable",
          `No ADB server is listening on port ${this.port}, and none could be started.`,
          {
            hint: "Open GemPhoneFarm, or set adb under [phone] to the adb executable.",
            cause,
          },
        );
      });
      return devices.map(({ id, type }) => ({ serial: id, state: type }));
    });
  }

  async runShell(serial: string, command: string, call: CallContext): Promise<string> {
    // Only the program name is logged: the arguments can contain typed text.
    const logName = `shell:${command.split(" ", 1)}`;
    return (await this.readStream(serial, logName, (device) => device.shell(command), call)).toString();
  }

  /** Opens a stream on the device, writes `request` to it if set, and reads it to the end. */
  readStream(
    serial: string,
    logName: string,
    openStream: StreamOpener,
    call: CallContext,
    request?: string,
  ): Promise<Buffer> {
    return this.runOnDevice(serial, logName, call, async (device, { signal }) => {
      const stream = await openStream(device);
      signal.addEventListener("abort", () => stream.destroy(), { once: true });
      if (request) stream.write(request);
      const chunks: Buffer[] = [];
      let byteCount = 0;
      for await (const chunk of stream) {
        byteCount += chunk.length;
        if (byteCount > MAX_OUTPUT_BYTES) throw new Error(`the output exceeds ${MAX_OUTPUT_BYTES} bytes`);
        chunks.push(chunk);
      }
      return Buffer.concat(chunks);
    });
  }

  /** Returns the local port that another program has forwarded to `remotePort` on the device, if any. */
  findForwardedPort(serial: string, remotePort: number, call: CallContext): Promise<number | undefined> {
    return this.runOnDevice(serial, "list-forward", call, async (device) => {
      // The server returns the forwards of all devices.
      const forwards = await device.listForwards();
      const match = forwards.find((forward) => forward.serial === serial && forward.remote === `tcp:${remotePort}`);
      return Number(/^tcp:(\d+)$/.exec(match?.local ?? "")?.[1]) || undefined;
    });
  }

  /** Needed because a stream ends identically when its command finishes and when the device disconnects. */
  async assertConnected(serial: string, call: CallContext): Promise<void> {
    const devices = await this.listDevices(call).catch(ignoreError("list ADB devices", call));
    const state = devices?.find((device) => device.serial === serial)?.state ?? "absent";
    if (state === "device") return;
    throw new Failure(
      "disconnected",
      `The phone ${serial} is ${state}. An action in progress may or may not have been executed.`,
      { hint: getRemedy(state) },
    );
  }

  private runOnDevice<T>(
    serial: string,
    logName: string,
    call: CallContext,
    operation: (device: DeviceClient, call: CallContext) => Promise<T>,
  ): Promise<T> {
    return this.runWithTimeout({ command: logName, serial }, call, async (commandCall) => {
      try {
        return await operation((await this.getClient()).getDevice(serial), commandCall);
      } catch (cause) {
        await this.assertConnected(serial, commandCall);
        throw new Failure("unreachable", `The ADB request ${logName} to phone ${serial} failed (${cause}).`, { cause });
      }
    });
  }

  private runWithTimeout<T>(
    logFields: LogFields,
    call: CallContext,
    operation: (call: CallContext) => Promise<T>,
  ): Promise<T> {
    const createTimeoutFailure = () =>
      new Failure("unresponsive", `ADB did not answer within ${TIMEOUTS.commandMs / 1000} s.`, {
        hint: "Check the phone and its cable.",
      });
    return withDeadline(call, TIMEOUTS.commandMs, createTimeoutFailure, (commandCall) => {
      throwIfAborted(commandCall);
      return logDuration("adb.command", logFields, raceAbort(operation(commandCall), commandCall), call);
    });
  }

  private getClient(): Promise<Client> {
    this.client ??= import("@devicefarmer/adbkit").then(({ Adb }) =>
      Adb.createClient({ host: "127.0.0.1", port: this.port, bin: this.settings.adb ?? findAdbExecutable(this.env) }),
    );
    return this.client;
  }
}
