import type { Control, ResolvedAction, TraceEntry } from "../core/index.ts";
import { describeControl, type LogFields, quoteText } from "../util/index.ts";

export const acceptsText = ({ traits, readonly }: Control): boolean =>
  (traits.field === "line" || traits.field === "multiline") && !readonly;

export const createClickAction = (control: Control): ResolvedAction => ({
  action: { action: "click", target: { ref: control.ref } },
  control,
});

export const createHoverAction = (control: Control): ResolvedAction => ({
  action: { action: "hover", target: { ref: control.ref } },
  control,
});

export const createTypeAction = (control: Control, text: string, submit = false): ResolvedAction => ({
  action: { action: "type", target: { ref: control.ref }, text, submit },
  control,
});

export const createSelectAction = (control: Control, option: string): ResolvedAction => ({
  action: { action: "select", target: { ref: control.ref }, option },
  control,
});

export const createPressAction = (key: string, control?: Control): ResolvedAction => ({
  action: { action: "press", target: control ? { ref: control.ref } : { focused: true }, key },
  control,
});

export const createNavigateAction = (url: string): ResolvedAction => ({ action: { action: "navigate", url } });

/** Typing, with the text still to be set, for a text field; a click for any other control. */
export const createDefaultAction = (control: Control): ResolvedAction =>
  acceptsText(control) ? createTypeAction(control, "") : createClickAction(control);

export const isCredentialAction = ({ action }: ResolvedAction): boolean =>
  action.action === "type" && action.credential === true;

export const isCredentialEntry = ({ resolvedAction, failure }: TraceEntry): boolean =>
  resolvedAction !== undefined && isCredentialAction(resolvedAction) && !failure;

/** The actions that need no control, by the names that MCP hosts and models use for them. */
export const PAGE_ACTIONS = {
  scroll_down: { action: { action: "scroll", direction: "down" } },
  scroll_up: { action: { action: "scroll", direction: "up" } },
  back: { action: { action: "back" } },
  wait: { action: { action: "wait" } },
} satisfies Record<string, ResolvedAction>;

export function describeAction({ action, control, destination }: ResolvedAction): string {
  const target = control ? describeControl(control) : "the page";
  switch (action.action) {
    case "navigate":
      return `go to ${action.url}`;
    case "type":
      return `type ${action.credential ? "the password" : quoteText(action.text)} into ${target}${action.submit ? " and press Enter" : ""}`;
    case "select":
      return `choose ${quoteText(action.option)} in ${target}`;
    case "press":
      return `press ${action.key} on ${target}`;
    case "scroll":
      return `scroll ${action.direction}`;
    case "drag":
      return `drag ${target}${destination ? ` to ${describeControl(destination)}` : ""}`;
    case "swipe":
      return `swipe${control ? ` on ${target}` : ""}`;
    case "app":
      return `${action.start ? "start" : "stop"} ${action.package}`;
    case "back":
      return "go back";
    case "wait":
      return action.text ? `wait for ${quoteText(action.text)}` : "wait";
    default:
      return `${action.action} ${target}`;
  }
}

/** Omits typed text and keys. */
export const getActionLogFields = ({ action, control }: ResolvedAction): LogFields => ({
  action: action.action,
  url: action.action === "navigate" ? action.url : undefined,
  role: control?.role,
  name: control?.name,
  ref: control?.ref,
});
