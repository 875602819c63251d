/** The only module that uses Playwright's undocumented tool bundle. Review it on each `playwright-core` upgrade. */
import type { JsonSchema } from "@valibot/to-json-schema";
import type { BrowserContext, Dialog, Locator, Page } from "playwright-core";

export type ToolArguments = Record<string, unknown>;

export interface UpstreamTab {
  page: Page;
  crashed: boolean;
  modalStates(): { type: "dialog" | "fileChooser"; dialog?: Dialog }[];
  targetLocator(target: ToolArguments): Promise<{ locator: Locator }>;
}

/** The upstream server's tab list. */
export interface UpstreamTabs {
  currentTab(): UpstreamTab | undefined;
  tabs(): UpstreamTab[];
  ensureBrowserContext(): Promise<unknown>;
  ensureTab(): Promise<UpstreamTab>;
  newTab(isolatedContext?: string): Promise<UpstreamTab>;
}

export interface UpstreamResult {
  text: string;
  image?: { base64: string; mimeType: string };
  isError?: boolean;
  /** The text files that the tool would have written, by path. The caller masks and writes them. */
  files: Map<string, string>;
}

export interface ToolListing {
  name: string;
  description: string;
  inputSchema: JsonSchema;
  annotations: { title: string; readOnlyHint: boolean; destructiveHint: boolean; openWorldHint: boolean };
}

/** Wraps a tool's handler. Runs after argument validation, and before the reply and snapshot are created. */
export type ToolMiddleware = (input: ToolArguments, runHandler: ToolHandler) => Promise<void>;
/** If `openedTab` is passed, a tool that would open a tab uses it instead. */
export type ToolHandler = (openedTab?: UpstreamTab) => Promise<void>;

interface UpstreamResponse {
  _writeFile(file: { fileName: string }, data: string | Buffer): Promise<void>;
}

interface ToolDefinition {
  capability: string;
  schema: {
    name: string;
    title: string;
    description: string;
    type: string;
    inputSchema: { toJSONSchema(): JsonSchema };
  };
  handle(tabs: UpstreamTabs, input: ToolArguments, response: UpstreamResponse, signal?: AbortSignal): Promise<void>;
}

interface UpstreamBackend {
  _context: UpstreamTabs;
  initialize(client: { cwd: string }): Promise<void>;
  dispose(): Promise<void>;
  callTool(
    name: string,
    input: ToolArguments,
    signal: AbortSignal,
  ): Promise<{ content: { text?: string; data?: string; mimeType?: string }[]; isError?: boolean }>;
}

interface UpstreamConfig {
  capabilities: string[];
  /** Masks an entry before it is written to the console log file. */
  maskLog?(text: string): string;
  [upstreamSetting: string]: unknown;
}

interface TabClass {
  prototype: {
    context: { config: UpstreamConfig };
    waitForCompletion(runHandler: () => Promise<void>): Promise<void>;
    _handleConsoleMessage(message: object): void;
  };
}

interface CoreBundle {
  tools: {
    Tab: TabClass;
    BrowserBackend: new (config: UpstreamConfig, context: BrowserContext, tools: ToolDefinition[]) => UpstreamBackend;
    filteredTools(config: UpstreamConfig): ToolDefinition[];
  };
}

function patchBundle({ tools }: CoreBundle): CoreBundle["tools"] {
  const { prototype } = tools.Tab;
  // Upstream sleeps twice for 500 ms. The page engine's stability wait wraps the whole tool instead.
  prototype.waitForCompletion = (runHandler) => runHandler();
  const handleConsoleMessage = prototype._handleConsoleMessage;
  prototype._handleConsoleMessage = function (message) {
    handleConsoleMessage.call(this, {
      ...message,
      toString: () => this.context.config.maskLog?.(String(message)) ?? String(message),
    });
  };
  return tools;
}

let bundlePromise: Promise<CoreBundle["tools"]> | undefined;

/** Loading takes 120 ms and 40 MB, so it is deferred until the first tool call. */
function loadBundle(): Promise<CoreBundle["tools"]> {
  // @ts-expect-error: the bundle ships no types.
  bundlePromise ??= import("playwright-core/lib/coreBundle").then(patchBundle);
  return bundlePromise;
}

/** Returns the upstream tool listings, each with the `--caps` value that enables it. */
export async function listUpstreamTools(capabilities: string[]): Promise<(ToolListing & { capability: string })[]> {
  return (await loadBundle()).filteredTools({ capabilities }).map(({ capability, schema }) => {
    const { name, title, description, type, inputSchema } = schema;
    const readOnlyHint = type === "readOnly" || type === "assertion";
    const annotations = { title, readOnlyHint, destructiveHint: !readOnlyHint, openWorldHint: true };
    return { capability, name, description, inputSchema: inputSchema.toJSONSchema(), annotations };
  });
}

export const getOpenDialog = (tab: UpstreamTab | undefined): Dialog | undefined =>
  tab?.modalStates().find(({ dialog }) => dialog)?.dialog;

export function getTargetId(page: Page): string {
  const { _connection } = page as Page & { _connection: { toImpl(page: Page): { delegate: { _targetId: string } } } };
  return _connection.toImpl(page).delegate._targetId;
}

/** Starts the upstream tools on `context`. Calls must not overlap. */
export async function startUpstream(config: UpstreamConfig, context: BrowserContext) {
  const { filteredTools, BrowserBackend } = await loadBundle();
  let currentCall: { middleware: ToolMiddleware; files: UpstreamResult["files"] } | undefined;
  const wrappedTools = filteredTools(config).map(
    (tool): ToolDefinition => ({
      ...tool,
      async handle(tabs, input, response, signal) {
        const activeCall = currentCall;
        const writeFile = response._writeFile.bind(response);
        response._writeFile = async (file, data) =>
          typeof data === "string" ? void activeCall?.files.set(file.fileName, data) : writeFile(file, data);
        const overrideNewTab = (openedTab: UpstreamTab): UpstreamTabs =>
          Object.create(tabs, { newTab: { value: async () => openedTab } });
        await activeCall?.middleware(input, (openedTab) =>
          tool.handle(openedTab ? overrideNewTab(openedTab) : tabs, input, response, signal),
        );
      },
    }),
  );
  const backend = new BrowserBackend(config, context, wrappedTools);
  await backend.initialize({ cwd: process.cwd() });
  await backend._context.ensureBrowserContext();
  return {
    tabs: backend._context,
    dispose: () => backend.dispose(),
    async runTool(
      name: string,
      input: ToolArguments,
      middleware: ToolMiddleware,
      signal: AbortSignal,
    ): Promise<UpstreamResult> {
      const files = new Map<string, string>();
      currentCall = { middleware, files };
      // `_meta` would let a caller change the workspace directory.
      const { content, isError } = await backend.callTool(name, { ...input, _meta: undefined }, signal);
      const { data, mimeType } = content.find((block) => block.data) ?? {};
      const image = data && mimeType ? { base64: data, mimeType } : undefined;
      return { text: content[0]?.text ?? "", image, isError, files };
    },
  };
}

export type Upstream = Awaited<ReturnType<typeof startUpstream>>;
