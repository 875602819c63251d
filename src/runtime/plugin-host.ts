import type { Decider, Driver, Guard, Reply, StepInterpreter, Tool } from "../core/index.ts";
import { addLogRedactor, type CallContext, Failure, quoteText, TIMEOUTS, withDeadline } from "../util/index.ts";
import { AuditLog } from "./audit-log.ts";
import type { Extractor, HealthCheck, PluginContributions, Prompt, SystemProbe, WebHandler } from "./contributions.ts";
import { ControlPlanes } from "./control-planes.ts";
import type { Limits } from "./limits.ts";
import { LoadLimiter } from "./load-limiter.ts";
import { decodeUrlFields } from "./reply-urls.ts";
import { Secrets } from "./secrets.ts";
import { SessionArguments } from "./session-arguments.ts";
import { SessionRegistry } from "./session-registry.ts";
import { TaskRegistry } from "./task-registry.ts";
import { LayeredTaskStore } from "./task-store.ts";
import { TaskTargets } from "./task-targets.ts";
import { logToolCall } from "./tool-call-log.ts";

const MINUTE_MS = 60_000;

const createErrorReply = (error: unknown): Reply => ({ data: Failure.from(error).data, isError: true });

/** The plugins' contributions, and the services that they share. */
export class PluginHost {
  readonly plugins: string[] = [];
  readonly tools: Tool[] = [];
  readonly prompts: Prompt[] = [];
  readonly drivers: Driver[] = [];
  readonly deciders: Decider[] = [];
  readonly guards: Guard[] = [];
  readonly formats: Record<string, Extractor> = {};
  /** Plugins' configuration summaries, for status tools. No secrets. */
  readonly status: Record<string, unknown> = {};
  readonly secrets = new Secrets();
  readonly controlPlanes = new ControlPlanes();
  readonly sessions = new SessionRegistry(this.drivers, this.guards);
  readonly sessionArguments = new SessionArguments(this.sessions);
  readonly taskTargets = new TaskTargets(this.sessions);
  readonly loadLimiter = new LoadLimiter();
  readonly taskStore = new LayeredTaskStore();
  readonly taskRegistry = new TaskRegistry(this.taskStore, this.secrets);
  readonly auditLog = new AuditLog();
  /** Maps each check to the first plugin that added it. Two plugins may share one. */
  readonly checks = new Map<HealthCheck, string>();
  /** By plugin name. */
  readonly systemProbes = new Map<string, SystemProbe>();
  readonly webHandlerLoaders: (() => Promise<WebHandler>)[] = [];
  private interpreter: StepInterpreter | undefined;
  private readonly sweepTimer: ReturnType<typeof setInterval>;
  private readonly closeHandlers: (() => Promise<void>)[] = [];
  private readonly removeLogRedactor = addLogRedactor(this.secrets);

  /** `home` is the directory for stored state. */
  constructor(
    readonly env: Record<string, string | undefined>,
    readonly home: string,
    limits: Limits,
  ) {
    const idleMs = limits.idle_minutes * MINUTE_MS;
    const sweepIdle = () => {
      this.sessions.closeIdle(idleMs, limits.profile_idle_minutes * MINUTE_MS);
      this.taskRegistry.evictExpired(idleMs);
    };
    this.sweepTimer = setInterval(sweepIdle, Math.min(MINUTE_MS, idleMs / 2)).unref();
  }

  get stepInterpreter(): StepInterpreter {
    if (!this.interpreter) throw new Failure("invalid_settings", "No plugin supplies a stepInterpreter.");
    return this.interpreter;
  }

  addPlugin({ name, internal }: { name: string; internal?: boolean }, contributions: PluginContributions): void {
    const tools = typeof contributions.tools === "function" ? contributions.tools() : (contributions.tools ?? []);
    const { driver, decider, guard, check, web, close } = contributions;
    const duplicate = tools.find((tool) => this.tools.some((other) => other.name === tool.name));
    if (duplicate)
      throw new Failure("invalid_settings", `The plugin ${name} has a tool ${duplicate.name}, and so has another.`);
    if (!internal) this.plugins.push(name);
    this.tools.push(...tools);
    this.prompts.push(...(contributions.prompts ?? []));
    if (driver) this.drivers.push(driver);
    if (decider) this.deciders.push(decider);
    if (guard) this.guards.push(guard);
    this.interpreter ??= contributions.stepInterpreter;
    this.taskStore.persistent ??= contributions.taskStore;
    if (check && !this.checks.has(check)) this.checks.set(check, name);
    if (contributions.probeSystem) this.systemProbes.set(name, contributions.probeSystem);
    if (web) this.webHandlerLoaders.push(web);
    if (close) this.closeHandlers.push(close);
  }

  findTool(name: string): Tool | Failure {
    return (
      this.tools.find((tool) => tool.name === name) ??
      new Failure("not_found", `There is no tool named ${quoteText(name)}.`, {
        hint: `Enable its plugin, or use one of: ${this.tools.map((tool) => tool.name).join(", ")}.`,
      })
    );
  }

  /** The one boundary at which errors become replies and secrets are masked. Never throws. */
  call(toolName: string, input: unknown, call: CallContext): Promise<Reply> {
    return logToolCall(toolName, input, call, async (loggedCall) =>
      this.filterReply(toolName, await this.runTool(toolName, input, loggedCall).catch(createErrorReply), loggedCall),
    );
  }

  /** Releases what the bridge opened. Targets that it only attached to keep running. */
  async close(): Promise<void> {
    clearInterval(this.sweepTimer);
    this.taskRegistry.interruptAll();
    this.taskStore.close();
    await this.sessions.closeAll();
    await Promise.all(this.closeHandlers.map((close) => close()));
    this.removeLogRedactor();
  }

  private async runTool(name: string, input: unknown, call: CallContext): Promise<Reply> {
    const tool = this.findTool(name);
    if (tool instanceof Failure) throw tool;
    const createTimeoutFailure = () =>
      new Failure("timeout", `${name} timed out after ${TIMEOUTS.toolCallMs / 1000} s.`, {
        hint: "A task may be holding the session. Read the page for its current state.",
      });
    return withDeadline(call, TIMEOUTS.toolCallMs, createTimeoutFailure, (timedCall) => tool.run(input, timedCall));
  }

  private async filterReply(toolName: string, reply: Reply, call: CallContext): Promise<Reply> {
    let data = decodeUrlFields(this.secrets.redact(reply.data));
    // A task records its own refusal.
    if (!data.task_id) this.auditLog.recordOutcome(toolName, data);
    if (reply.text !== undefined) return { ...reply, data, text: this.secrets.maskKnown(reply.text) };
    try {
      for (const guard of this.guards) data = (await guard.onReply?.(data, call)) ?? data;
      return { ...reply, data };
    } catch (error) {
      return this.secrets.redact(createErrorReply(error));
    }
  }
}

/** For callers without an MCP host's timeout: polls a task until it is no longer running. */
export async function callUntilFinished(host: PluginHost, toolName: string, input: unknown, call: CallContext) {
  let reply = await host.call(toolName, input, call);
  // A tool that only reads may report the status of a task that it did not start.
  if (host.tools.find(({ name }) => name === toolName)?.readOnly) return reply;
  while (reply.data.status === "running")
    reply = await host.call("jev_continue", { task_id: reply.data.task_id }, call);
  return reply;
}
