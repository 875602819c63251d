import * as v from "valibot";
import { type CallContext, Failure } from "../util/index.ts";
import { SessionId } from "./arguments.ts";
import type { TargetArgument } from "./contributions.ts";
import type { Session } from "./session.ts";
import type { SessionRegistry } from "./session-registry.ts";

type SessionInput = Record<string, unknown>;

/** The arguments that select a session: `session_id`, and the target argument of each driver. */
export class SessionArguments {
  readonly targets: TargetArgument[] = [];

  constructor(private readonly sessions: SessionRegistry) {}

  /** The entries for a tool's input schema. They are complete once every plugin has been set up. */
  get entries() {
    const targetEntries = Object.fromEntries(this.targets.map(({ name, schema }) => [name, v.optional(schema)]));
    return { session_id: v.optional(SessionId), ...targetEntries };
  }

  /** For messages: "session_id or profile_id". */
  get names(): string {
    return Object.keys(this.entries).join(" or ");
  }

  /** Returns undefined if `input` selects no session. With `canOpen`, a target that has no session gets one. */
  async findSession(input: SessionInput, call: CallContext, canOpen = false): Promise<Session | undefined> {
    const [target, secondTarget] = this.targets.filter(({ name }) => input[name] !== undefined);
    const session = typeof input.session_id === "string" ? this.sessions.get(input.session_id) : undefined;
    if (!target) return session;
    // Replies have both arguments, so a caller may pass both back.
    const targetSession = secondTarget
      ? undefined
      : await target.getSession(String(input[target.name]), canOpen && !session, call);
    if (targetSession && targetSession === (session ?? targetSession)) return targetSession;
    const conflictingName = secondTarget?.name ?? "session_id";
    throw new Failure(
      "invalid_arguments",
      `Bad arguments: ${target.name} and ${conflictingName} select different sessions. Nothing was done.`,
      {
        hint: "Pass only one of them.",
      },
    );
  }

  async getSession(input: SessionInput, call: CallContext): Promise<Session> {
    const session = await this.findSession(input, call);
    if (session) return session;
    throw new Failure("invalid_arguments", `Bad arguments: ${this.names} is required. Nothing was done.`, {
      hint: "Add it and call again.",
    });
  }
}
