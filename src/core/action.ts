import type { Control } from "./observation.ts";

export interface Point {
  x: number;
  y: number;
}

/** A target that needs no lookup by name. */
export type LocatedTarget = { ref: string } | Point | { focused: true };
export interface NamedTarget {
  role?: string;
  name: string;
  /** Text of the row or section that contains the control. */
  within?: string;
  /** The one-based position among the matches; -1 is the last. */
  index?: number;
}
export type Target = LocatedTarget | NamedTarget;
export type Direction = "down" | "up" | "left" | "right" | "top" | "bottom";

export type Action =
  | { action: "navigate"; url: string }
  | { action: "click" | "hover"; target: Target }
  | { action: "type"; target: Target; text: string; submit?: boolean; credential?: boolean }
  | { action: "select"; target: Target; option: string }
  | { action: "press"; target?: Target; key: string }
  /** `anchor` is a `ContainerLayout.nodeId`. Its scroll container moves, and `down` moves at least as far as the node. */
  | { action: "scroll"; target?: Target; direction: Direction; anchor?: number }
  | { action: "swipe"; target?: Target; from: Point; to: Point; durationMs: number }
  | { action: "drag"; target: Target; to?: Target; offset?: Point }
  | { action: "app"; package: string; start: boolean }
  | { action: "back" }
  | { action: "wait"; text?: string; seconds?: number };

/** An action with the control that its target resolved to. */
export interface ResolvedAction {
  action: Action;
  control?: Control;
  /** The control on which a drag ends. */
  destination?: Control;
}

/** Why a control cannot receive an action. */
export interface ActionabilityError {
  errorCode: "stale" | "covered" | "not_operable" | "not_found" | "ambiguous";
  detail: string;
  /** For `ambiguous`: a distinct name for each match. */
  candidates?: { role: string; name: string; context?: string }[];
}
