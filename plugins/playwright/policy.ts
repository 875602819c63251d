import type { Action } from "../../src/core/index.ts";
import type { ExternalAction } from "../browser/index.ts";
import type { ToolArguments } from "./upstream-adapter.ts";

const parseToolNames = (names: string) => names.split(" ").map((name) => `browser_${name}`);

export const TOOL_POLICY = {
  annotateTools: parseToolNames(
    "snapshot navigate navigate_back wait_for find network_requests network_request evaluate console_messages click hover",
  ),
  pruneTools: parseToolNames("snapshot"),
  gateTools: parseToolNames("click type fill_form select_option press_key file_upload handle_dialog mouse_click_xy"),
  blockTools: parseToolNames("run_code_unsafe"),
};

/** Tools that can run when the current tab is unresponsive, or when a guard refuses to observe its page. */
export const PAGE_EXIT_TOOLS = parseToolNames("navigate tabs close");

export const FOCUSED_TARGET = { focused: true } as const;
const CLICK_ACTION: Action = { action: "click", target: FOCUSED_TARGET };
const HOVER_ACTION: Action = { action: "hover", target: FOCUSED_TARGET };
const TYPE_ACTION: Action = { action: "type", target: FOCUSED_TARGET, text: "" };

/** Adds the scheme that the upstream `browser_navigate` would add to `url`. */
const addDefaultScheme = (url: string) =>
  /^(?:[a-z][a-z\d+.-]*:\/\/|(?:about|data|blob|javascript):)/i.test(url)
    ? url
    : `${/^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])/.test(url) ? "http" : "https"}://${url}`;

/** Returns the action that `tool` performs and its wait profile, or undefined for a read-only tool. */
export function getToolAction(
  tool: string,
  input: ToolArguments,
): Pick<ExternalAction, "action" | "waitProfile"> | undefined {
  switch (tool.replace("browser_", "")) {
    case "navigate":
      return { action: { action: "navigate", url: addDefaultScheme(String(input.url)) }, waitProfile: "none" };
    case "tabs":
      return input.action === "new" && input.url ? getToolAction("navigate", input) : undefined;
    case "navigate_back":
      return { action: { action: "back" }, waitProfile: "touch" };
    case "click":
    case "mouse_click_xy":
      return { action: CLICK_ACTION, waitProfile: "press" };
    case "type":
      return { action: TYPE_ACTION, waitProfile: input.submit ? "press" : input.slowly ? "touch" : "none" };
    case "fill_form":
      return { action: TYPE_ACTION, waitProfile: "none" };
    case "press_key":
      return { action: CLICK_ACTION, waitProfile: input.key === "Enter" ? "press" : "none" };
    case "hover":
    case "mouse_move_xy":
    case "mouse_wheel":
      return { action: HOVER_ACTION, waitProfile: "touch" };
    case "select_option":
    case "drag":
    case "drop":
    case "evaluate":
    case "file_upload":
    case "handle_dialog":
    case "mouse_down":
    case "mouse_up":
    case "mouse_drag_xy":
      return { action: CLICK_ACTION, waitProfile: "touch" };
    default:
      return undefined;
  }
}

/** Returns the reason to refuse the call on a profile, where the guards must check every action. */
export function getProfileRefusalReason(tool: string, input: ToolArguments): string | undefined {
  if (tool === "browser_evaluate") return "the read-only guard cannot check a script";
  if (/drag|_drop|mouse_(?:down|up)/.test(tool)) return "the read-only guard cannot classify a drag or a drop";
  return input.isolatedContext ? "a new context would not have the profile's identity" : undefined;
}
