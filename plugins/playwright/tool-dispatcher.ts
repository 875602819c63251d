import { writeFile } from "node:fs/promises";
import type { Reply } from "../../src/core/index.ts";
import { describeConsequence, METADATA_ONLY, type PluginHost, RefusalFailure } from "../../src/runtime/index.ts";
import {
  type CallContext,
  Failure,
  hasFailureCode,
  logDuration,
  logIgnoredError,
  Queue,
  raceAbort,
} from "../../src/util/index.ts";
import type { Shield } from "../shield/index.ts";
import type { BrowserTarget } from "./browser-targets.ts";
import { openConnection, type PlaywrightConnection } from "./connection.ts";
import { GuardedToolCall } from "./guarded-tool-call.ts";
import { OutputDirectory } from "./output-directory.ts";
import { PAGE_EXIT_TOOLS, TOOL_POLICY } from "./policy.ts";
import { createUpstreamConfig, type PlaywrightSettings } from "./settings.ts";
import { getInlineSnapshot, getSnapshotPath, replaceInlineSnapshot, SnapshotDiffer } from "./snapshots.ts";
import type { ToolArguments, ToolMiddleware, UpstreamResult } from "./upstream-adapter.ts";

const TRIAGE_OBSERVE_OPTIONS = { controls: 40, textChars: 2000 };

/** The fraction of `timeout_action` that risk classification may use. */
const RISK_TIMEOUT_SHARE = 0.7;

const formatErrorSection = ({ message, hint }: Failure) => `### Error\n${[message, hint].filter(Boolean).join(" ")}`;

export const createErrorReply = (error: unknown): Reply => ({
  data: Failure.from(error).data,
  text: formatErrorSection(Failure.from(error)),
  isError: true,
});

/** Serializes upstream tool calls, and filters their replies and output files. */
export class ToolDispatcher {
  goal: { goal: string; setAt: string } | undefined;
  private connection: PlaywrightConnection | undefined;
  private readonly queue = new Queue();
  private readonly snapshotDiffer = new SnapshotDiffer();
  private readonly outputDirectory: OutputDirectory;

  constructor(
    private readonly host: PluginHost,
    private readonly settings: PlaywrightSettings,
    private readonly browserTarget: BrowserTarget,
    private readonly shield: Shield,
  ) {
    this.outputDirectory = new OutputDirectory(host.home, settings.output_dir);
  }

  async callTool(tool: string, rawInput: ToolArguments, call: CallContext): Promise<Reply> {
    if (TOOL_POLICY.blockTools.includes(tool)) {
      throw new Failure("refused", `${tool} is refused: its code would run inside the bridge, outside every guard.`, {
        hint: "Use the other browser tools.",
      });
    }
    const { filename } = rawInput;
    const input =
      typeof filename === "string" && filename
        ? { ...rawInput, filename: this.outputDirectory.resolveFile(filename) }
        : rawInput;
    const { host, browserTarget, outputDirectory, shield } = this;
    return this.queue.run(call, () =>
      browserTarget.useBrowser(call, tool === "browser_navigate", async (browser, target) => {
        await outputDirectory.prepareDirectory(call);
        if (this.connection?.browser !== browser) await this.closeConnection();
        if (this.connection) await host.sessions.assertUsable(this.connection.driver, target, call);
        const config = createUpstreamConfig(this.settings, outputDirectory.path);
        const connectionOptions = { host, browserTarget, config, maskLog: (text: string) => shield.maskByRule(text) };
        this.connection ??= await openConnection(connectionOptions, browser, target, call);
        const reply = await this.executeTool(this.connection, tool, input, call);
        if (tool === "browser_close") await this.close();
        return reply;
      }),
    );
  }

  async close(): Promise<void> {
    await this.closeConnection();
    await this.browserTarget.close();
  }

  private async closeConnection(): Promise<void> {
    const { connection } = this;
    this.connection = undefined;
    await connection?.close();
  }

  private async executeTool(
    connection: PlaywrightConnection,
    tool: string,
    input: ToolArguments,
    call: CallContext,
  ): Promise<Reply> {
    const { shield, browserTarget, settings } = this;
    const dependencies = {
      connection,
      shield,
      isProfile: browserTarget.kind === "profile",
      riskTimeoutMs: settings.timeout_action * RISK_TIMEOUT_SHARE,
    };
    const toolCall = new GuardedToolCall(dependencies, tool, call);
    let failure: Failure | undefined;
    const middleware: ToolMiddleware = (validatedInput, runHandler) =>
      toolCall.runTool(validatedInput, runHandler).catch((error) => {
        if (error instanceof Failure) failure = error;
        throw error;
      });
    const pendingResult = connection.upstream.runTool(tool, input, middleware, call.signal);
    const upstreamResult = await raceAbort(
      logDuration("playwright.tool", { tool, session_id: connection.session.id }, pendingResult, call),
      call,
    );
    const result = failure ? { text: formatErrorSection(failure), isError: true, files: new Map() } : upstreamResult;
    const { texts, insights } = await this.filterResult(
      connection,
      toolCall,
      tool,
      input,
      result,
      failure !== undefined,
      call,
    );
    const [text = "", ...fileContents] = texts;
    await Promise.all(
      [...result.files.keys()].map((path, index) => writeFile(path, fileContents[index] ?? "", { mode: 0o600 })),
    );

    const { requestRefusal, notes } = toolCall;
    const requestFailure =
      requestRefusal &&
      new RefusalFailure(requestRefusal, describeConsequence(requestRefusal, "The request was not sent."));
    const insightLines = [...insights, ...(toolCall.inputGuard?.insights ?? []), shield.takeBudgetNote() ?? []].flat();
    const sections = [
      requestFailure && formatErrorSection(requestFailure),
      text,
      notes.length > 0 && ["### Notes", ...new Set(notes.map((note) => `- ${note}`))].join("\n"),
      insightLines.length > 0 && ["<jev-insights>", ...insightLines, "</jev-insights>"].join("\n"),
    ];
    const isError = result.isError || requestRefusal !== undefined;
    return {
      data: (failure ?? requestFailure)?.data ?? {},
      text: sections.filter(Boolean).join("\n"),
      image: failure ? undefined : upstreamResult.image,
      isError,
    };
  }

  /** Returns the reply text followed by each file's content, with secrets and injections masked. */
  private async filterResult(
    connection: PlaywrightConnection,
    toolCall: GuardedToolCall,
    tool: string,
    input: ToolArguments,
    result: UpstreamResult,
    hasFailed: boolean,
    call: CallContext,
  ) {
    const { shield } = this;
    const shouldAnnotate = shield.isAnnotationEnabled && TOOL_POLICY.annotateTools.includes(tool) && !result.isError;
    // This observation also registers passwords for masking, and throws if a guard refuses the page.
    const observation =
      hasFailed || tool === "browser_close"
        ? undefined
        : await toolCall.observeCurrentTab(shouldAnnotate ? TRIAGE_OBSERVE_OPTIONS : METADATA_ONLY).catch((error) => {
            const hasNoPageContent = PAGE_EXIT_TOOLS.includes(tool) && result.files.size === 0;
            if (!hasNoPageContent && !hasFailureCode(error, "not_found")) throw error;
            return logIgnoredError("observe tab after tool call", error, call);
          });
    const [text = "", ...files] = [result.text, ...result.files.values()].map(connection.maskSecrets);
    const [inlineSnapshotText, path] = [getInlineSnapshot(text), getSnapshotPath(text)];
    const fullInlineSnapshot = input.depth || input.boxes || input.target ? undefined : inlineSnapshotText;
    const fileSnapshot = tool === "browser_snapshot" ? undefined : files[[...result.files.keys()].indexOf(path ?? "")];
    const snapshot = fullInlineSnapshot ?? fileSnapshot;
    const diffSection = observation && snapshot ? this.snapshotDiffer.diffSnapshot(observation.url, snapshot) : "";
    const goal =
      inlineSnapshotText && !input.target && TOOL_POLICY.pruneTools.includes(tool) ? this.goal?.goal : undefined;
    const { texts, insights } = await shield.filterReply(
      {
        texts: [
          inlineSnapshotText ?? "",
          replaceInlineSnapshot(text, "") + (fileSnapshot ? diffSection : ""),
          ...files,
        ],
        goal,
        page:
          shouldAnnotate && observation
            ? { observation, observePage: (options) => connection.session.observe(options, call) }
            : undefined,
        canRequest:
          !toolCall.inputGuard?.hasRequestedJev &&
          (shield.classifier.allowsAuthenticated || !connection.driver.authenticated),
      },
      call,
    );
    const [filteredSnapshot = "", filteredText = "", ...fileContents] = texts;
    return { insights, texts: [replaceInlineSnapshot(filteredText, filteredSnapshot), ...fileContents] };
  }
}
