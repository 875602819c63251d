import * as v from "valibot";
import type { Action, Tool } from "../../src/core/index.ts";
import {
  createIntegerSchema,
  createTextSchema,
  defineTool,
  Goal,
  Id,
  type PluginHost,
  Task,
  Values,
  WebUrl,
  withDescription,
} from "../../src/runtime/index.ts";
import {
  decodeCursor,
  executeSteps,
  formatPage,
  formatRecords,
  formatTaskResult,
  parseTaskSteps,
  TaskSteps,
  TypedText,
  toAction,
} from "../../src/tools/index.ts";
import { type CallContext, Failure, getRemainingBytes, MAX_REPLY_BYTES } from "../../src/util/index.ts";
import type { PhoneManager } from "./driver.ts";
import { parseKey } from "./keys.ts";

/** Android can interpret a shorter swipe as a tap or a long press. */
const TOUCH_SLOP_PX = 60;
/** Reserved for the `ok` and `device_id` fields of a task's reply. */
const TASK_REPLY_FIELDS_BYTES = 200;

const device_id = withDescription(Id, "GemPhoneFarm's number, or an ADB serial.");
const PixelCoordinate = v.pipe(v.number(), v.minValue(0), v.maxValue(20_000));
const PackageName = v.pipe(
  createTextSchema(255),
  v.check((name) => /^[A-Za-z]\w*(?:\.[A-Za-z]\w*)+$/.test(name), "must be a package name such as com.android.chrome"),
);

export function createPhoneTools(host: PluginHost, phoneManager: PhoneManager): Tool[] {
  const { deviceRegistry } = phoneManager;
  const executeAction = async (id: string, action: Action, call: CallContext) =>
    executeSteps(host, await phoneManager.openSession(id, call), [action], call, { device_id: id });
  const createAppTool = (verb: "start" | "stop") =>
    defineTool({
      title: verb === "start" ? "Start an app" : "Stop an app",
      name: `jev_phone_${verb}_app`,
      description:
        verb === "start"
          ? "Start an app by its package name, and read its screen."
          : "Force-stop an app by its package name.",
      readOnly: false,
      input: v.strictObject({ device_id, package: PackageName }),
      run: (input, call) =>
        executeAction(input.device_id, { action: "app", package: input.package, start: verb === "start" }, call),
    });

  return [
    defineTool({
      title: "Phone status",
      name: "jev_phone_status",
      description: "Whether ADB and GemPhoneFarm are reachable, and how many phones are ready.",
      readOnly: true,
      input: v.strictObject({}),
      async run(_, call) {
        const [farmEntries, devices] = await Promise.all([
          deviceRegistry.listFarmEntries(call),
          deviceRegistry.listDevices(call).catch(Failure.from),
        ]);
        const statusFields = {
          ok: true,
          gemphonefarm_base: deviceRegistry.farmBaseUrl,
          gemphonefarm_reachable: farmEntries !== undefined,
          ...host.status,
        };
        if (devices instanceof Failure)
          return { data: { ...statusFields, adb_reachable: false, ...devices.data }, isError: true };
        return {
          data: {
            ...statusFields,
            adb_reachable: true,
            devices: devices.length,
            ready: devices.filter(({ state }) => state === "device").length,
          },
        };
      },
    }),
    defineTool({
      title: "List phones",
      name: "jev_phone_list_devices",
      description: "List the phones with their state, and the remedy for one that is not ready.",
      readOnly: true,
      input: v.strictObject({ cursor: v.optional(createTextSchema(4000)) }),
      async run({ cursor }, call) {
        const position = { format: "devices", textOffset: 0, itemOffset: cursor ? decodeCursor(cursor).itemOffset : 0 };
        return {
          data: { ok: true, ...formatRecords(await deviceRegistry.listDevices(call), position, MAX_REPLY_BYTES) },
        };
      },
    }),
    defineTool({
      title: "Phone details",
      name: "jev_phone_device_info",
      description: "A phone's model, screen size, foreground app, and how it can be read and typed on.",
      readOnly: true,
      input: v.strictObject({ device_id }),
      run: async (input, call) => ({
        data: {
          ok: true,
          ...input,
          ...(await phoneManager.getDeviceInfo(await deviceRegistry.resolveSerial(input.device_id, call), call)),
        },
      }),
    }),
    defineTool({
      title: "Phone screenshot",
      name: "jev_phone_screenshot",
      description: "A screenshot of a phone, with the image size and the screen size.",
      readOnly: true,
      input: v.strictObject({ device_id }),
      async run(input, call) {
        const session = await phoneManager.openSession(input.device_id, call);
        const { image } = await session.screenshot(call);
        return {
          image,
          data: { ok: true, session_id: session.id, width: image.width, height: image.height, screen: image.screen },
        };
      },
    }),
    defineTool({
      title: "Read a phone screen",
      name: "jev_phone_dump_ui",
      description:
        "Read a phone's screen: each node's ref, text, description, resource id, bounds, center and selector.",
      readOnly: true,
      input: v.strictObject({
        device_id,
        query: v.optional(withDescription(createTextSchema(500), "Search terms.")),
        cursor: v.optional(createTextSchema(4000)),
      }),
      async run(input, call) {
        const session = await phoneManager.openSession(input.device_id, call);
        const { query = input.query, itemOffset = 0, textOffset = 0 } = input.cursor ? decodeCursor(input.cursor) : {};
        const options = {
          query,
          includeAllNodes: true,
          controls: 100,
          controlOffset: itemOffset,
          textChars: 2000,
          textOffset,
        };
        const observation = await session.runExclusive(call, () => session.observe(options, call));
        return { data: { ok: true, session_id: session.id, ...formatPage(observation, options) } };
      },
    }),
    defineTool({
      title: "Tap on a phone",
      name: "jev_phone_tap",
      description: "Tap a node by ref, or a point in screen pixels, and get what changed. Writes are refused.",
      readOnly: false,
      input: v.strictObject({
        device_id,
        x: v.optional(PixelCoordinate),
        y: v.optional(PixelCoordinate),
        ref: v.optional(Id),
      }),
      run: ({ device_id: id, ...target }, call) => executeAction(id, toAction({ action: "click", ...target }), call),
    }),
    defineTool({
      title: "Swipe on a phone",
      name: "jev_phone_swipe",
      description: "Swipe from one point to another, in screen pixels.",
      readOnly: false,
      input: v.strictObject({
        device_id,
        x1: PixelCoordinate,
        y1: PixelCoordinate,
        x2: PixelCoordinate,
        y2: PixelCoordinate,
        duration_ms: v.optional(createIntegerSchema(1, 10_000), 300),
      }),
      run({ device_id: id, x1, y1, x2, y2, duration_ms }, call) {
        const from = { x: x1, y: y1 };
        // Only a long vertical swipe is certain to scroll. Any other can activate the control at its start point.
        const isScroll = Math.abs(y2 - y1) > Math.max(TOUCH_SLOP_PX, Math.abs(x2 - x1));
        return executeAction(
          id,
          { action: "swipe", from, to: { x: x2, y: y2 }, durationMs: duration_ms, target: isScroll ? undefined : from },
          call,
        );
      },
    }),
    defineTool({
      title: "Press a phone key",
      name: "jev_phone_press_key",
      description: "Press a key: Back, Home, Enter, AppSwitch, Tab, Backspace, ArrowDown…",
      readOnly: false,
      input: v.strictObject({ device_id, key: createTextSchema(40) }),
      run: (input, call) =>
        executeAction(input.device_id, toAction({ action: "press", key: parseKey(input.key) }), call),
    }),
    defineTool({
      title: "Type on a phone",
      name: "jev_phone_type_text",
      description: "Replace the text of the focused field, or of a field by ref, in any language.",
      readOnly: false,
      input: v.strictObject({ device_id, text: TypedText, ref: v.optional(Id), submit: v.optional(v.boolean()) }),
      run: ({ device_id: id, ref, text, submit }, call) =>
        executeAction(id, { action: "type", target: ref ? { ref } : { focused: true }, text, submit }, call),
    }),
    createAppTool("start"),
    createAppTool("stop"),
    defineTool({
      title: "Run a task on a phone",
      name: "jev_phone_task",
      description: "Pursue a read-only objective on a phone, such as a Google search and opening a result.",
      readOnly: false,
      input: v.strictObject({
        device_id,
        objective: Goal,
        steps: TaskSteps,
        values: Values,
        start_url: v.optional(WebUrl),
        max_steps: v.optional(createIntegerSchema(1, 100), 24),
        max_seconds: v.optional(createIntegerSchema(10, 600), 180),
      }),
      run({ device_id: id, objective, steps, values, start_url, max_steps, max_seconds }, call) {
        const task = new Task(host, {
          goal: objective,
          steps: parseTaskSteps(steps),
          values,
          startUrl: start_url,
          maxSteps: max_steps,
          maxMs: max_seconds * 1000,
          ...phoneManager.createTaskTarget(id),
        });
        const formatReply = async () => {
          const isError = task.status === "failed" || (!task.session && task.status !== "running");
          return {
            data: {
              ok: !isError,
              device_id: id,
              ...formatTaskResult(task, getRemainingBytes(MAX_REPLY_BYTES, TASK_REPLY_FIELDS_BYTES)),
            },
            isError,
          };
        };
        return host.taskRegistry.start(
          { tool: "jev_phone_task", objective, createTasks: () => [task], formatReply },
          call,
        );
      },
    }),
  ];
}
