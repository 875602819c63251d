import * as v from "valibot";
import type { Reply } from "../src/core/index.ts";
import { callUntilFinished, type Plugin, type Settings } from "../src/runtime/index.ts";
import { callForWholeReply, loadHost } from "../src/tools/index.ts";
import { BACKGROUND_CALL, Failure, type FailureCode } from "../src/util/index.ts";
import { blockers } from "./blockers/index.ts";
import { browse, type NavigateOptions, type NavigateResult } from "./browse/index.ts";
import { browser } from "./browser/index.ts";
import { chromium } from "./chromium/index.ts";
import { collect } from "./collect/index.ts";
import { operatorConsole } from "./console/index.ts";
import { gemlogin } from "./gemlogin/index.ts";
import { history } from "./history/index.ts";
import { jev } from "./jev/index.ts";
import { phone } from "./phone/index.ts";
import { playwright } from "./playwright/index.ts";
import { prompts } from "./prompts/index.ts";
import { quarantine } from "./quarantine/index.ts";
import { readonly } from "./readonly/index.ts";
import { replay } from "./replay/index.ts";
import { type ResearchOptions, ResearchResult, research as researchPlugin } from "./research/index.ts";
import { rules } from "./rules/index.ts";
import { shield } from "./shield/index.ts";
import { steps } from "./steps/index.ts";
import { tasks } from "./tasks/index.ts";
import { workflow } from "./workflow/index.ts";
import { writer } from "./writer/index.ts";

/** Deciders run in this order. */
export const builtIn: Plugin[] = [
  steps,
  blockers,
  readonly,
  browser,
  chromium,
  gemlogin,
  quarantine,
  workflow,
  phone,
  replay,
  rules,
  jev,
  writer,
  browse,
  collect,
  researchPlugin,
  shield,
  playwright,
  history,
  tasks,
  operatorConsole,
  prompts,
];

export type { Decider, Driver, Guard, Refusal, Surface, Tool } from "../src/core/index.ts";
export { definePlugin, defineTool, type Finding, type Plugin } from "../src/runtime/index.ts";
export type { CallContext } from "../src/util/index.ts";
export {
  chromium,
  Failure,
  gemlogin,
  jev,
  type NavigateOptions,
  type NavigateResult,
  phone,
  type ResearchOptions,
  type ResearchResult,
  readonly,
};

export interface BridgeOptions {
  /** Built-in plugins by name, and plugins of your own. Default: all built-in ones but `playwright`. */
  plugins?: (string | Plugin)[];
  /** The plugins' tables, as in jev-bridge.toml. */
  settings?: Settings["file"];
  /** Default: `process.env`. */
  env?: Settings["env"];
}

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?(message: string): void;
}

function assertTaskStarted({ status, code, error, hint }: Reply["data"]): void {
  if (!status) throw new Failure(code as FailureCode, String(error), { hint: String(hint) });
}

/** The tools, in this process. The browser stays open until `close`. */
export function createBridge({ plugins, settings, env = process.env }: BridgeOptions = {}) {
  const userPlugins = plugins?.filter((plugin) => typeof plugin !== "string") ?? [];
  const names = plugins?.map((plugin) => (typeof plugin === "string" ? plugin : plugin.name));
  const host = loadHost([...new Set([...builtIn, ...userPlugins])], { plugins: names, file: settings, env });

  const createContext = ({ signal = BACKGROUND_CALL.signal, onProgress }: CallOptions = {}) => ({
    signal,
    progress: (message: string) => onProgress?.(host.secrets.redact(message)),
  });

  /** Calls a tool and waits for its task to end. A failure is returned as a reply with `isError`. */
  const call = (tool: string, input: object = {}, options?: CallOptions): Promise<Reply> =>
    callUntilFinished(host, tool, input, createContext(options));

  return {
    call,
    /** `jev_navigate`, typed. It throws only when no task could start. */
    async navigate(
      input: NavigateOptions,
      options?: CallOptions,
    ): Promise<NavigateResult & { screenshot?: Uint8Array }> {
      const { data, image } = await call("jev_navigate", input, options);
      assertTaskStarted(data);
      return { ...(data as NavigateResult), screenshot: image && Buffer.from(image.base64, "base64") };
    },
    /** `jev_research`, typed, with every source. It throws only when no task could start. */
    async research(input: ResearchOptions, options?: CallOptions): Promise<ResearchResult> {
      const { data } = await callForWholeReply(host, { tool: "jev_research", input }, createContext(options));
      assertTaskStarted(data);
      return v.parse(ResearchResult, data);
    },
    close: () => host.close(),
  };
}

/** One task in a browser of its own. */
export async function navigate(input: NavigateOptions, options: BridgeOptions & CallOptions = {}) {
  const bridge = createBridge(options);
  return bridge.navigate(input, options).finally(bridge.close);
}

/** One question in a browser of its own. */
export async function research(input: ResearchOptions, options: BridgeOptions & CallOptions = {}) {
  const bridge = createBridge(options);
  return bridge.research(input, options).finally(bridge.close);
}
