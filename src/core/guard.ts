import type { CallContext } from "../util/index.ts";
import type { ResolvedAction } from "./action.ts";
import type { Observation, ObservePage } from "./observation.ts";
import type { Reply } from "./tool.ts";

export interface Refusal {
  /** One word for what was refused: `like`, `order`, `control_plane`… */
  kind: string;
  /** A sentence that says what was refused and why. */
  reason: string;
  hint?: string;
  /** Additional reply fields. */
  details?: Record<string, unknown>;
  /** The action did not depend on the refused request, so it only produces a note. */
  incidental?: boolean;
  /** The refused request would have changed data, so the page may hold that change and retry it. */
  isWrite?: boolean;
  /** For a refused request or frame that may reach the site after all: a sentence that says so. */
  consequence?: string;
  /** Makes `kind` the status of a task that ends with this refusal, instead of `blocked`, and adds `details` to it. */
  isTaskStatus?: boolean;
}

/** A page that only a person may get past. */
export interface Blocker {
  kind: "login" | "captcha" | "rate_limit" | "paywall" | "access_denied";
  evidence: string;
  provider?: string;
}

/** Where the guarded operation runs. */
export interface GuardScope {
  driver: string;
  /** The driver's id for the target; empty for an ephemeral session. */
  target: string;
  /** The current page's URL, or the task's start URL. */
  url?: string;
  /** Set while a task is running there. */
  task?: { initialUrl?: string };
  /** The operator enabled tools that may write there. */
  writable?: boolean;
  /** Set if the effects of an input could be neither stopped nor discarded there. */
  irreversible?: "user_tab" | "open_socket";
}

/** An action whose input was sent. */
export interface SentInput extends ResolvedAction {
  /** Its control is a link, and the page navigated or changed its route. */
  hasNavigated?: boolean;
  /** The input was a click, and the page changed its route without loading a document. */
  hasChangedRoute?: boolean;
}

export interface PageRequest {
  url: string;
  method: string;
  /** `page` and `frame` load a document; `data` is fetch, XHR or a beacon; `socket` is a WebSocket frame. */
  type: "page" | "frame" | "data" | "asset" | "socket";
  headers: Record<string, string>;
  body: string;
  /** The bridge's actions that may have caused the request, newest last. */
  recentActions: SentInput[];
  /** The bridge's other actions on the document, newest last. */
  earlierActions: SentInput[];
  /** The time since the last action's input. */
  inputAgeMs: number;
  /** The document has received the bridge's input, other than a navigation, and none from a person since. */
  hasInput: boolean;
  /** The page has sent equivalent requests without any input, as it does when polling. */
  isBackgroundRequest: boolean;
  /** The names of the token-like parameters in such requests. */
  backgroundParameters: string[];
  /** The tab has used this method and path by itself, or in a request that no action depended on. */
  isRoutineEndpoint: boolean;
  /** It repeats a write that was refused. */
  isRetry: boolean;
  isRedirect: boolean;
  /** Its document is being replaced, or has been. */
  isUnloading: boolean;
  /** Its document has received no input since it loaded. */
  onLoad: boolean;
  /** False when a person has taken over the tab. */
  ours: boolean;
}

/** URL patterns with `*` wildcards. */
export interface WatchedAssets {
  anyAsset: string[];
  images: string[];
  scripts?: string[];
  /** A WebSocket handshake cannot be intercepted, so these are blocked without a check. */
  blockedSockets: string[];
  /** If not empty, every other socket is blocked too. */
  allowedSockets?: string[];
}

export type Verdict = Refusal | undefined | Promise<Refusal | undefined>;

/** Can only refuse or redact. An exception counts as a refusal. */
export interface Guard {
  /** Runs before a named target is opened, or is used by an external job. */
  beforeUse?(scope: GuardScope, call: CallContext): Verdict;
  beforeTask?(goal: string, scope: GuardScope, call: CallContext): Verdict;
  beforeAction?(resolvedAction: ResolvedAction, scope: GuardScope, call: CallContext): Verdict;
  /** Receives every document and data request, and the assets that match `watchedAssets`. */
  beforeRequest?(request: PageRequest, scope: GuardScope): Verdict;
  /** Receives each outgoing WebSocket frame. Refusing one reloads the page, which alone discards it. */
  beforeSocketFrame?(frame: PageRequest, scope: GuardScope): Verdict;
  /** True if the input may leave a change in the page, which must then be discarded before the tab is released. */
  mayLeaveChange?(input: SentInput, scope: GuardScope): boolean;
  /** Intercepting every asset would slow page loads. */
  watchedAssets?(): WatchedAssets;
  onObservation?(observation: Observation, scope: GuardScope, call: CallContext): Promise<Observation | Refusal>;
  /** Runs before each step of a task. A blocker ends the task. */
  detectBlocker?(page: Observation, goal: string, observePage: ObservePage): Promise<Blocker | undefined>;
  /** Classifies a page before its first part is returned to the MCP host. */
  appraise?(page: Observation, observePage: ObservePage): Promise<Observation["appraisal"]>;
  /** Receives each JSON reply after secret redaction. */
  onReply?(data: Reply["data"], call: CallContext): Promise<Reply["data"]>;
}

/** Values that must not appear in any output. */
export interface SecretStore {
  /** For a value from the configuration or the caller. It is never evicted. */
  add(value: string, evenIfPlain?: boolean): void;
  /** For a value from a page, which can produce any number of them. The least recently seen are evicted. */
  addObserved(value: string): void;
  /** Returns a copy with every string masked. */
  redact<T>(value: T): T;
}

/** The guards of one session, as its surface calls them. */
export interface RequestGuard {
  /** For log entries. */
  sessionId: string;
  checkRequest(request: PageRequest, pageUrl: string): Promise<Refusal | undefined>;
  mayLeaveChange(input: SentInput, pageUrl: string): boolean;
  isWritable(): boolean;
  watchedAssets(): WatchedAssets;
  secrets: SecretStore;
}
