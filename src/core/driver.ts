import type { CallContext } from "../util/index.ts";
import type { LocatedTarget, ResolvedAction } from "./action.ts";
import type { ContentOptions, PageContent } from "./content.ts";
import type { GuardScope, Refusal, RequestGuard } from "./guard.ts";
import type { Control, Image, Observation, ObserveOptions, PageError, RenderFormat, Rendering } from "./observation.ts";

export interface ActionResult {
  /** The surface shows another document. */
  navigated: boolean;
  changed: boolean;
  /** After a navigation, the new page; otherwise only the text and controls that were added or changed. */
  diff: Observation;
  removedText: string;
  /** The page has pending timers or requests, so it may change again. */
  hasPendingWork?: boolean;
  /** A request that the action depended on was refused. */
  requestRefusal?: Refusal;
}

/** A browser tab or an application's screen. */
export interface Surface {
  observe(options: ObserveOptions, call: CallContext): Promise<Observation>;
  /** Returns the control's current state. Only `focused` can resolve to undefined. */
  locate(target: LocatedTarget, call: CallContext): Promise<Control | undefined>;
  /** Rechecks the control, sends the input once, and waits for its effects. Never retried. */
  act(resolvedAction: ResolvedAction, options: ObserveOptions, call: CallContext): Promise<ActionResult>;
  render(format: RenderFormat, call: CallContext): Promise<string | Rendering>;
  /** Follows an observation of the same page. Without it, each line of the text rendering is a paragraph. */
  readContent?(options: ContentOptions, call: CallContext): Promise<PageContent>;
  /** Another surface with the same cookies and request guard, which is never brought to the front. */
  createBackground?(): Surface;
  screenshot(call: CallContext): Promise<Image>;
  /** Returns and clears the collected errors. */
  takeErrors(): { errors: PageError[]; dropped: number };
  /** After the attached tab was closed, attaches to the user's current one. */
  reattach?(): void;
  readonly irreversible?: GuardScope["irreversible"];
  /** False once the connection is permanently closed. */
  readonly connected: boolean;
  close(): Promise<void>;
}

export interface Driver {
  name: string;
  /** Its surfaces hold a user's logged-in accounts. */
  authenticated: boolean;
  /** Its surfaces are native application screens: requests are not observable, and an observation can fail. */
  native?: boolean;
  /** It opens a new surface without a target id. */
  ephemeral?: boolean;
  /** The read-only rules do not apply to its surfaces while this is true. */
  writable?: boolean;
  /** Only the tools of its own plugin may use its sessions. */
  exclusive?: boolean;
  open(targetId: string, requestGuard: RequestGuard, call: CallContext): Promise<Surface>;
}
