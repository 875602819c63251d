import type * as v from "valibot";
import type { Decider, Driver, Guard, StepInterpreter, Tool } from "../core/index.ts";
import type { CallContext } from "../util/index.ts";
import type { Session } from "./session.ts";
import type { TaskStore } from "./task-record.ts";
import type { TaskTargetProvider } from "./task-targets.ts";

export type Extractor = (session: Session, call: CallContext) => Promise<object[]>;

/** One line of `doctor`'s report. */
export interface Finding {
  level: "ok" | "note" | "fail";
  subject: string;
  detail: string;
  fix?: string;
}

export type HealthCheck = (call: CallContext) => Promise<Finding[]>;
export type SystemProbe = (call: CallContext) => Promise<unknown>;
export type WebHandler = (request: Request) => Response | Promise<Response>;

/** An argument that names one of a driver's targets. Tools that take a `session_id` accept it instead. */
export interface TargetArgument {
  name: string;
  schema: v.GenericSchema<unknown, string>;
  /** `canOpen` is true if the call begins with a navigation, and may therefore start the target. */
  getSession(value: string, canOpen: boolean, call: CallContext): Promise<Session>;
}

/** An MCP prompt: a request that a user picks from the host's menu. */
export interface Prompt {
  name: string;
  title: string;
  description: string;
  /** The prompt is listed only if this tool is. */
  tool: string;
  arguments: { name: string; description: string; required?: boolean }[];
  createText(values: Record<string, string | undefined>): string;
}

/** What a plugin's `setup` returns. Any other property is for the plugins that need it. */
export interface PluginContributions {
  /** A function is called after every plugin's `setup`, when `host.sessionArguments` and `host.formats` are complete. */
  tools?: Tool[] | (() => Tool[]);
  prompts?: Prompt[];
  driver?: Driver;
  targetArgument?: TargetArgument;
  taskTargets?: TaskTargetProvider;
  /** Keeps task records beyond this process. */
  taskStore?: TaskStore;
  decider?: Decider;
  guard?: Guard;
  /** Resolves and verifies steps. One `required` plugin supplies it. */
  stepInterpreter?: StepInterpreter;
  /** Additional formats for `jev_read`, each a list of records. */
  formats?: Record<string, Extractor>;
  /** For `doctor`. It has no side effects, and a Failure that it throws is reported as a finding. */
  check?: HealthCheck;
  /** Throws a Failure if the plugin's outside system is absent. `jev-bridge setup` then offers to leave it out. */
  probeSystem?: SystemProbe;
  /** Loads a handler for the other paths of HTTP mode. It has the access checks of `/mcp`, and defers with a 404. */
  web?(): Promise<WebHandler>;
  close?(): Promise<void>;
}
