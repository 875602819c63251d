import * as v from "valibot";
import { type CallContext, Failure, type Queue } from "../util/index.ts";
import { SessionId } from "./arguments.ts";
import type { Session } from "./session.ts";
import type { SessionRegistry } from "./session-registry.ts";

/** Where a task runs. */
export interface TaskTarget {
  /** For the guards that run before a session is open. */
  scope: { driver: string; target: string };
  /** The caller's name for the target, and the reply field that holds it. */
  label?: string;
  labelField?: string;
  /** The target's display name. */
  name?: string;
  /** Limits concurrency. Time in this queue, in `open` or in `throttle` does not count against `maxMs`. */
  workers?: Queue;
  /** May delay the loop once the session is open. */
  throttle?: Pick<Queue, "run">;
  open(call: CallContext): Promise<Session>;
  /**
   * Runs after each run, before the worker slot is released. `isFinal` is true once: when the task cannot be resumed,
   * which may be later, when the host cancels it or judges it done.
   */
  release?(session: Session, end: { status: string; isFinal: boolean }, call: CallContext): Promise<unknown>;
}

type TargetInput = Record<string, unknown>;

/** Arguments that select several of a driver's targets. */
export interface TaskTargetProvider {
  /** Optional entries for a tool's input schema. */
  entries: v.ObjectEntries;
  /** A target that cannot be resolved is still returned, and its `open` rejects. */
  listTargets(input: TargetInput, call: CallContext): Promise<TaskTarget[]>;
}

/** The targets of a task tool that works with any browser: a session, a provider's targets, or the default browser. */
export class TaskTargets {
  readonly providers: TaskTargetProvider[] = [];

  constructor(private readonly sessions: SessionRegistry) {}

  /** The entries for a tool's input schema. They are complete once every plugin has been set up. */
  get entries() {
    const providerEntries = Object.fromEntries(this.providers.flatMap(({ entries }) => Object.entries(entries)));
    return { session_id: v.optional(SessionId), ...providerEntries };
  }

  async listTargets(input: TargetInput, call: CallContext): Promise<TaskTarget[]> {
    const provider = this.providers.find(({ entries }) => Object.keys(entries).some((key) => input[key] !== undefined));
    if (provider && input.session_id !== undefined) {
      const names = Object.keys(provider.entries).join(" or ");
      throw new Failure("invalid_arguments", `Bad arguments: session_id does not go with ${names}. Nothing was done.`, {
        hint: "Pass only one of them.",
      });
    }
    if (provider) return provider.listTargets(input, call);
    if (typeof input.session_id !== "string")
      return [{ scope: { driver: "chromium", target: "" }, open: (openCall) => this.sessions.openEphemeral(openCall) }];
    const session = this.sessions.get(input.session_id);
    return [{ scope: { driver: session.driver.name, target: session.target }, open: async () => session }];
  }
}
