import { Adb } from "@devicefarmer/adbkit";
import { startAdbServer, startFakeAdbd } from "../../test/fakes/adbd.ts";
import { connectBridge } from "../../test/support/bridge.ts";
import { getMedian, measureDuration } from "./samples.ts";

const ROW_COUNT = 333;

export function createScreenXml(revision: number, rowCount = ROW_COUNT) {
  const renderNode = (text, top, clickable, childrenXml = "") =>
    `<node index="0" text="${text}" resource-id="com.example:id/row" class="android.widget.TextView" package="com.example" content-desc="" checkable="false" checked="false" clickable="${clickable}" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[0,${top}][1080,${top + 7}]">${childrenXml}</node>`;
  const rows = Array.from({ length: rowCount }, (_, index) =>
    renderNode(
      "",
      index * 7,
      true,
      renderNode(`Row ${index}`, index * 7, false) +
        renderNode(index === 0 ? `Turn ${revision}` : `Detail ${index}`, index * 7, false),
    ),
  );
  return Buffer.from(
    `<hierarchy rotation="0"><node package="com.example" bounds="[0,0][1080,${Math.max(2400, rowCount * 7)}]">${rows.join("")}</node></hierarchy>`,
  );
}

/** Times a step on a fake phone with no latency, and the same tap and dump sent directly through the adb server. */
export async function measurePhoneStep(roundCount: number): Promise<string> {
  const STEP_COUNT = 10;
  const screens = [createScreenXml(0), createScreenXml(1)];
  let [tapCount, dumpCount] = [0, 0];
  const shell = async (command) => {
    if (command.startsWith("input tap")) tapCount++;
    return command.startsWith("uiautomator") && ++dumpCount ? screens[tapCount % 2] : Buffer.alloc(0);
  };
  await using server = await startAdbServer();
  const phone = await startFakeAdbd({ shell });
  await server.plug(phone);
  await using bridge = await connectBridge({ env: server.env });
  const { session_id, elements } = await bridge.call("jev_phone_dump_ui", {
    device_id: phone.serial,
    query: "Row 200",
  });
  const steps = Array(STEP_COUNT).fill({ action: "click", ref: elements.find(({ role }) => role === "button").ref });
  const stepDurations = [];
  dumpCount = 0;
  for (let round = 0; round < roundCount; round++) {
    const [durationMs, { ok }] = await measureDuration(() => bridge.call("jev_act", { session_id, steps }));
    if (!ok) throw new Error(`jev_act failed in round ${round}.`);
    stepDurations.push(durationMs / STEP_COUNT);
  }
  const dumpsPerStep = ((dumpCount - roundCount) / tapCount).toFixed(1);
  const device = Adb.createClient({ host: "127.0.0.1", port: Number(server.env.ANDROID_ADB_SERVER_PORT) }).getDevice(
    phone.serial,
  );
  const runShell = (command) => device.shell(command).then((stream) => stream.toArray());
  const baselineDurations = [];
  for (let round = 0; round < roundCount; round++)
    baselineDurations.push(
      (await measureDuration(() => runShell("input tap 1 1").then(() => runShell("uiautomator dump /dev/tty"))))[0],
    );
  phone.unplug();
  const [stepMs, baselineMs] = [getMedian(stepDurations), getMedian(baselineDurations)];
  return `A step on a ${ROW_COUNT * 3 + 1}-node screen takes ${stepMs.toFixed(1)} ms, of which ${(stepMs - baselineMs).toFixed(1)} ms are the bridge's, with ${dumpsPerStep} dumps a step.`;
}
