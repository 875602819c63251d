import type { Image } from "../../src/core/index.ts";
import { truncateText } from "../../src/text/index.ts";
import {
  type CallContext,
  Failure,
  ignoreError,
  isRecord,
  parseJson,
  Queue,
  sleep,
  TIMEOUTS,
} from "../../src/util/index.ts";
import { type AdbClient, quoteShell } from "./adb.ts";
import type { AgentClient, AgentRoute } from "./agent.ts";
import { parseDisplays } from "./displays.ts";
import { encodeScreenshot } from "./screenshot-encoder.ts";

const MAX_DUMP_ATTEMPTS = 3;
const PNG_SIGNATURE = Buffer.from("89504e47", "hex");
/** In order of preference. */
const DUMP_ROUTES = ["atx-agent", "uiautomator2", "uiautomator dump"] as const;

/** Returns the XML if `output` contains a complete hierarchy with at least one node. */
function extractHierarchyXml(output: unknown): string | undefined {
  if (typeof output !== "string") return undefined;
  const [start, end] = [output.indexOf("<hierarchy"), output.lastIndexOf("</hierarchy>")];
  return start >= 0 && end > start && output.includes("<node", start)
    ? output.slice(start, end + "</hierarchy>".length)
    : undefined;
}

/** Captures a phone's screen as a view hierarchy or a screenshot. */
export class ScreenCapture {
  private lastRoute: (typeof DUMP_ROUTES)[number] | undefined;
  private lastDumpError = "";
  private hasSingleDisplay = false;
  private readonly queue = new Queue();

  constructor(
    private readonly adb: AdbClient,
    private readonly serial: string,
    private readonly agent: AgentClient,
  ) {}

  /** The agent that returned the last dump, if any. */
  get agentRoute(): AgentRoute | undefined {
    return this.lastRoute === "uiautomator dump" ? undefined : this.lastRoute;
  }

  /** Android allows one UI Automator client at a time, so dumps are serialized and the shell command is tried last. */
  dumpHierarchy(call: CallContext): Promise<string> {
    return this.queue.run(call, async () => {
      const deadline = performance.now() + TIMEOUTS.loadMs;
      for (let attempt = 1; ; attempt++) {
        // The shell command and uiautomator2 are mutually exclusive, so the latter is skipped while the former works.
        const routes = DUMP_ROUTES.filter((route) => route !== "uiautomator2" || this.lastRoute !== "uiautomator dump");
        for (const route of routes) {
          const xml = await (route === "uiautomator dump" ? this.dumpViaShell(call) : this.dumpViaAgent(route, call));
          this.lastRoute = xml ? route : undefined;
          if (xml) return xml;
        }
        await this.adb.assertConnected(this.serial, call);
        if (attempt === MAX_DUMP_ATTEMPTS || performance.now() > deadline) {
          throw new Failure("unresponsive", `The phone's screen could not be read: ${this.lastDumpError}.`, {
            hint: "Pause any video or animation, or open the phone once in GemPhoneFarm's screen view to start its agent. A screenshot may still work.",
          });
        }
        await sleep(TIMEOUTS.recheckMs, call);
      }
    });
  }

  async takeScreenshot(call: CallContext): Promise<Image> {
    const displayId = await this.findActiveDisplayId(call);
    // The agent always captures the first display.
    const agentBytes = displayId ? undefined : await this.agent.requestAtx("/screenshot/0", call);
    const agentImage =
      agentBytes && (await encodeScreenshot(agentBytes).catch(ignoreError("decode agent screenshot", call)));
    if (agentImage) return agentImage;
    const output = await this.adb.readStream(
      this.serial,
      "screencap",
      (device) => (displayId ? device.shell(quoteShell`screencap -p -d ${displayId}`) : device.screencap()),
      call,
    );
    // `screencap` can print a warning before the image.
    return encodeScreenshot(output.subarray(Math.max(0, output.indexOf(PNG_SIGNATURE)))).catch((cause) => {
      throw new Failure("unresponsive", `The screenshot of phone ${this.serial} could not be decoded (${cause}).`, {
        hint: "Some apps block screenshots. Try jev_phone_dump_ui.",
        cause,
      });
    });
  }

  /** Undefined on a phone with one display. A foldable is asked each time, because folding it switches displays. */
  private async findActiveDisplayId(call: CallContext): Promise<string | undefined> {
    if (this.hasSingleDisplay) return undefined;
    const { count, activeId } = parseDisplays(await this.adb.runShell(this.serial, "dumpsys display", call));
    this.hasSingleDisplay = count === 1;
    return count > 1 ? activeId : undefined;
  }

  private async dumpViaAgent(route: AgentRoute, call: CallContext): Promise<string | undefined> {
    const params = [false, route === "atx-agent" ? null : 50];
    const xml = extractHierarchyXml(await this.agent.callMethod(route, "dumpWindowHierarchy", params, call));
    if (xml || route !== "atx-agent" || !(await this.agent.requestAtx("/version", call))) return xml;
    // When its service is stopped, atx-agent dumps to this file, and returns the stale file if the dump fails.
    await this.adb.runShell(this.serial, "rm -f /sdcard/window_dump.xml", call);
    const response = parseJson(String(await this.agent.requestAtx("/dump/hierarchy", call)));
    return extractHierarchyXml(isRecord(response) ? response.result : undefined);
  }

  /** `uiautomator dump` exits with 0 on failure, so its output is checked. A unique file name rules out a stale dump. */
  private async dumpViaShell(call: CallContext): Promise<string | undefined> {
    let output = await this.adb.runShell(this.serial, "uiautomator dump /dev/tty", call);
    if (!extractHierarchyXml(output) && !/idle state|null root|Killed|already registered/.test(output)) {
      const path = `/data/local/tmp/jev-${crypto.randomUUID()}.xml`;
      output = await this.adb.runShell(
        this.serial,
        quoteShell`uiautomator dump ${path}; cat ${path}; rm -f ${path}`,
        call,
      );
    }
    this.lastDumpError = /Killed|already registered/.test(output)
      ? "another automation client is connected to the phone"
      : truncateText(output.trim().split("\n")[0] || "the dump was empty", 200);
    return extractHierarchyXml(output);
  }
}
