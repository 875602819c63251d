import type { Guard, GuardScope, PageRequest, Refusal, ResolvedAction } from "../../src/core/index.ts";
import { describeAction, isCredentialAction } from "../../src/runtime/index.ts";
import type { LogContext } from "../../src/util/index.ts";
import { classifyAction, isWrite } from "./action-classifier.ts";
import type { ControlPlaneFilter } from "./control-plane-filter.ts";
import { TOKEN_IMAGE_PATTERNS, TOKEN_SCRIPT_PATTERNS } from "./forgery-tokens.ts";
import { detectWriteInGoal } from "./goal-classifier.ts";
import { classifyInput, isValueChange } from "./input-classifier.ts";
import { checkOrigin, matchesOrigin, toSocketPattern } from "./origins.ts";
import { detectWriteInRequest } from "./request-classifier.ts";
import { createWriteRefusal, WRITE_KINDS, type WriteKind } from "./write-kinds.ts";

export interface ReadonlyPolicy {
  allow: Record<string, WriteKind[]>;
  allow_origins: string[];
  block_origins: string[];
}

/** Some sites send a write as an image request. */
const IMAGE_WRITE_PATTERNS = [
  "like",
  "vote",
  "follow",
  "subscribe",
  "delete",
  "remove",
  "logout",
  "cart",
  "action=",
].map((word) => `*${word}*`);
const NON_SITE_URL = /^(?:$|about:(?:blank|srcdoc)|(?:chrome|edge):\/\/new-?tab|chrome-(?:search|error):|android-app:)/;
const INLINE_CONTENT_URL = /^(?:data|blob):/i;
const CLIPBOARD_KEY = /(?:ctrl|control|meta|cmd)\+(?:shift\+)?[vcx]$|shift\+insert$/i;
const FOCUS_KEY = /^(?:shift\+)?(?:esc|escape|tab)$/i;
/** Kinds that a request gets when it is a write with no more specific evidence. */
const GENERIC_KINDS = new Set<WriteKind>(["submit", "edit", "post"]);

/** Any of these kinds allows typing into an editor. */
const TEXT_KINDS: WriteKind[] = ["edit", "post", "comment", "message", "submit"];
const IRREVERSIBLE_INPUT_ERRORS = {
  user_tab: {
    cause: "this is a person's tab, where a change could not be discarded",
    hint: "Navigate to this page's URL, which opens it in the bridge's own tab, and repeat the step there.",
  },
  open_socket: {
    cause: "the page has an open socket whose frames this browser cannot hold",
    hint: "Use a link, a search box, a tab or paging instead. Chromium 142 and later can hold a page's frames.",
  },
};

const isHttpUrl = (url: URL) => /^https?:$/.test(url.protocol);

function checkSecretInput({ action, control }: ResolvedAction): Refusal | undefined {
  const key = action.action === "press" ? action.key : undefined;
  if (key && CLIPBOARD_KEY.test(key)) {
    return {
      kind: "credential",
      reason: `${key} was refused: the user's clipboard may contain a secret.`,
      hint: "Use a type step.",
    };
  }
  const isTextInput = action.action === "type" || (key && !FOCUS_KEY.test(key));
  if (control?.traits.field !== "secret" || !isTextInput) return undefined;
  return {
    kind: "credential",
    reason: "Typing into a password, card or one-time-code field was refused.",
    hint: "Have a person sign in, or pass jev_navigate a password by file or environment variable.",
  };
}

const isEnterPress = ({ action }: ResolvedAction) => action.action === "press" && /enter|return/i.test(action.key);

/** Returns the text that the action types or submits in a browser's address bar, or "". */
function getAddressBarText(resolvedAction: ResolvedAction): string {
  const { action, control } = resolvedAction;
  if (!control?.traits.isAddressBar) return "";
  if (action.action === "type") return action.text.trim();
  return isEnterPress(resolvedAction) ? (control.value ?? "").trim() : "";
}

/** Returns the URL that the action would open. */
function getDestinationUrl(resolvedAction: ResolvedAction, addressBarText: string): URL | null {
  const { action, control } = resolvedAction;
  if (action.action === "navigate") return URL.parse(action.url);
  if (/^\S+$/.test(addressBarText))
    return URL.parse(/^[a-z]+:(?!\d)/i.test(addressBarText) ? addressBarText : `http://${addressBarText}`);
  return action.action === "click" || isEnterPress(resolvedAction) ? URL.parse(control?.href ?? "") : null;
}

export function createReadonlyGuard(
  policy: ReadonlyPolicy,
  controlPlaneFilter: ControlPlaneFilter,
  signInOrigins: Set<string>,
): Guard {
  function isKindAllowed(kind: WriteKind, pageUrl: string | undefined): boolean {
    const url = URL.parse(pageUrl ?? "");
    // A task that starts on the current tab has no URL yet. Its actions are checked later, with their URL.
    return Object.entries(policy.allow).some(
      ([pattern, kinds]) => kinds.includes(kind) && (!url || matchesOrigin(pattern, url)),
    );
  }

  const checkUrl = async (url: URL, logContext?: LogContext) =>
    checkOrigin(url, policy.allow_origins, policy.block_origins) ?? controlPlaneFilter.checkUrl(url, logContext);

  async function checkDestination(
    resolvedAction: ResolvedAction,
    logContext: LogContext,
  ): Promise<Refusal | undefined> {
    const addressBarText = getAddressBarText(resolvedAction);
    if (/^javascript:/i.test(addressBarText))
      return { kind: "scheme", reason: "A script in the address bar was refused." };
    const url = getDestinationUrl(resolvedAction, addressBarText);
    if (!url || (url.protocol === "javascript:" && resolvedAction.action.action !== "navigate")) return undefined;
    if (isHttpUrl(url)) return checkUrl(url, logContext);
    return {
      kind: "scheme",
      reason: `A ${url.protocol} URL was refused: only HTTP(S) pages are opened.`,
      hint: "Read the URL from the element instead.",
    };
  }

  /** Signing in is the only write that a configured password allows, and the next input ends it. */
  const isSignInRequest = (request: PageRequest, kind: WriteKind) =>
    (kind === "account" || GENERIC_KINDS.has(kind)) &&
    request.recentActions.slice(-1).some(isCredentialAction) &&
    signInOrigins.has(new URL(request.url.replace(/^ws/, "http")).origin);

  function isRequestAllowed(request: PageRequest, kind: WriteKind, pageUrl: string | undefined) {
    const { url, type, onLoad, recentActions, earlierActions } = request;
    const isNavigation = recentActions.at(-1)?.action.action === "navigate" && (type === "page" || onLoad);
    const policyUrl = isNavigation ? url : pageUrl;
    if (isKindAllowed(kind, policyUrl)) return true;
    // A request with a generic kind inherits the kind of the control that caused it.
    const lastChange = earlierActions.filter((input) => classifyInput(input, pageUrl ?? "") === "unknown").slice(-1);
    const causes = recentActions.length > 0 ? recentActions : lastChange;
    const controlWrite = causes.map((resolvedAction) => classifyAction(resolvedAction, pageUrl)).find(isWrite);
    return GENERIC_KINDS.has(kind) && controlWrite !== undefined && isKindAllowed(controlWrite.kind, policyUrl);
  }

  function checkTraffic(request: PageRequest, scope: GuardScope): Refusal | undefined {
    const write = scope.writable ? undefined : detectWriteInRequest(request, scope.url ?? "");
    if (!write || isSignInRequest(request, write.kind) || isRequestAllowed(request, write.kind, scope.url))
      return undefined;
    const { host, pathname } = new URL(request.url);
    const noun = request.type === "socket" ? "socket frame" : request.method;
    const refusal = createWriteRefusal(`the page's ${noun} to ${host}${pathname.slice(0, 120)}`, write);
    return { ...refusal, incidental: write.incidental, isWrite: true };
  }

  function isWriteAllowed({ action, control }: ResolvedAction, kind: WriteKind, pageUrl: string | undefined): boolean {
    const isEditorInput = kind === "edit" && control?.traits.field === "multiline";
    const policyUrl = action.action === "navigate" ? action.url : pageUrl;
    return (isEditorInput ? TEXT_KINDS : [kind]).some((candidate) => isKindAllowed(candidate, policyUrl));
  }

  /** Where a change could be neither stopped nor discarded, only recognized controls receive input. */
  function checkIrreversibleInput(input: ResolvedAction, { irreversible, url = "" }: GuardScope): Refusal | undefined {
    if (!irreversible || classifyInput(input, url) !== "unknown" || isKindAllowed("submit", url)) return undefined;
    const isFormInput = input.action.action === "type" || input.control?.traits.form !== undefined;
    const isSignInStep = signInOrigins.has(URL.parse(url)?.origin ?? "") && isFormInput;
    // An allowed write may need its fields filled first.
    if (isSignInStep || (isValueChange(input) && WRITE_KINDS.some((kind) => isKindAllowed(kind, url))))
      return undefined;
    const { cause, hint } = IRREVERSIBLE_INPUT_ERRORS[irreversible];
    const reason = `Read-only: the step to ${describeAction(input)} was refused, because nothing shows that it only reads, and ${cause}.`;
    return { kind: "submit", reason, hint };
  }

  return {
    async beforeTask(goal, scope, call) {
      const write = detectWriteInGoal(goal);
      if (write && !isKindAllowed(write.kind, scope.url)) return createWriteRefusal("this goal", write);
      return scope.url ? checkUrl(new URL(scope.url), call) : undefined;
    },

    async beforeAction(resolvedAction, scope, call) {
      const { action } = resolvedAction;
      if (scope.writable)
        return action.action === "navigate" && !INLINE_CONTENT_URL.test(action.url)
          ? checkDestination(resolvedAction, call)
          : undefined;
      const origin = URL.parse(scope.url ?? "")?.origin ?? "";
      if (isCredentialAction(resolvedAction) && signInOrigins.has(origin)) return undefined;
      const refusal = checkSecretInput(resolvedAction) ?? (await checkDestination(resolvedAction, call));
      if (refusal) return refusal;
      const actionClass = classifyAction(resolvedAction, scope.url);
      if (!isWrite(actionClass)) return checkIrreversibleInput(resolvedAction, scope);
      if (isWriteAllowed(resolvedAction, actionClass.kind, scope.url)) return undefined;
      return createWriteRefusal(`the step to ${describeAction(resolvedAction)}`, actionClass);
    },

    async beforeRequest(request, scope) {
      const { type, ours, onLoad, recentActions } = request;
      const url = new URL(request.url);
      if (!isHttpUrl(url) || (type === "page" && !ours)) return undefined;
      const urlRefusal = await (ours ? checkUrl(url) : controlPlaneFilter.checkUrl(url));
      if (urlRefusal) {
        const incidental = type !== "page" && (onLoad || type !== "data" || recentActions.length === 0);
        return { ...urlRefusal, incidental };
      }
      return checkTraffic(request, scope);
    },

    beforeSocketFrame: checkTraffic,

    mayLeaveChange(input, { writable, url = "" }) {
      // The guard has let a recognized write pass only if the operator allows it.
      if (writable || isWrite(classifyAction(input, url))) return false;
      return /^(?:passive|unknown)$/.test(classifyInput(input, url));
    },

    watchedAssets: () => ({
      anyAsset:
        policy.allow_origins.length + policy.block_origins.length > 0 ? ["*"] : controlPlaneFilter.getAssetPatterns(),
      images: [...IMAGE_WRITE_PATTERNS, ...TOKEN_IMAGE_PATTERNS],
      scripts: TOKEN_SCRIPT_PATTERNS,
      blockedSockets: [...controlPlaneFilter.getSocketPatterns(), ...policy.block_origins.map(toSocketPattern)],
      allowedSockets: policy.allow_origins.map(toSocketPattern),
    }),

    async onObservation(observation, scope, call) {
      const url = URL.parse(observation.url);
      if (!url || NON_SITE_URL.test(observation.url) || (scope.writable && INLINE_CONTENT_URL.test(observation.url)))
        return observation;
      if (isHttpUrl(url)) return (await checkUrl(url, call)) ?? observation;
      return {
        kind: "scheme",
        reason: `This tab shows a ${url.protocol} page, and only HTTP(S) pages are read.`,
        hint: "Navigate to a site.",
      };
    },
  };
}
