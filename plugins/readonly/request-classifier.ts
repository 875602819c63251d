import type { PageRequest } from "../../src/core/index.ts";
import { splitIdentifier, UNSPACED_SCRIPT } from "../../src/text/index.ts";
import { detectWriteInTokenUrl, findTokenParameter, isOrdinaryLink } from "./forgery-tokens.ts";
import { classifyGraphql } from "./graphql.ts";
import { detectWriteInParameters, detectWriteInUrl, getResourceKind } from "./identifiers.ts";
import { classifyInput, isNavigationLink } from "./input-classifier.ts";
import { getInputContext, type InputContext } from "./input-context.ts";
import { classifyOperations, isOperationField } from "./operations.ts";
import { type Payload, parsePayload } from "./payload.ts";
import { followsReadInput, hasReadShape, isPollingUrl, isQueryUrl } from "./read-evidence.ts";
import { storesPanelState, storesPreference } from "./view-state.ts";
import type { DetectedWrite } from "./write-kinds.ts";

const TEXT_FIELD =
  /(?:^| )(?:comments?|message|msg|body|text|content|reply|review|caption|note|post|tweet|wikitext|answer|feedback|bio|description|subject)(?: text| body| content)?$/;
const QUERY_FIELD =
  /(?:^| )(?:q|s|k|kw|wd|query|search\w*|keywords?|terms?|filters?|prefix|phrase|sort|title|name|url|referr?er|agent|ua)(?: |$)/;
const PAGINATION_FIELD = /^(?:page\w*|cursor|offset|limit|after|before|first|sort\w*|q|query|filters?|per_?page)$/i;
const TELEMETRY_WORD =
  /(?:^| )(?:log(?! (?:in|out))|logs|logger|logging|analytics|telemetry|track|tracking|collect|beacon|metrics?|events?|impressions?|stats?|ping|pixel|rum|bz|jot|gen 204|heartbeat|presence|seen|viewed|views?|visit(?:ed)?|mark\w* (?:\w+ ){0,2}read|read receipts?|recent\w*|consent)(?: |$)/;
const LAYOUT_PATH = /\/(?:layouts?|workspaces?|(?:ui|view)[-_]?state)(?:\/[^/]*)?$/i;
const MIN_PROSE_WORDS = 6;
const MIN_UNSPACED_PROSE_CHARS = 25;

export interface RequestWrite extends DetectedWrite {
  /** The action did not depend on the request. */
  incidental: boolean;
}

/** A request with the facts that its classification uses. */
interface ParsedRequest {
  request: PageRequest;
  url: URL;
  payload: Payload;
  context: InputContext;
  isAfterRead: boolean;
  /** Its operation or its URL says that it reads. */
  isQuery: boolean;
}

const isPostMethod = (method: string) => method !== "GET" && method !== "HEAD";

const isProse = (value: string) =>
  !/^[[{<]|^https?:/.test(value) &&
  (value.split(/\s+/, MIN_PROSE_WORDS).length >= MIN_PROSE_WORDS ||
    (UNSPACED_SCRIPT.test(value) && value.length >= MIN_UNSPACED_PROSE_CHARS));

/** Returns the name of the first field with free text other than `searchTerms`. */
function findFreeTextField({ fields }: Payload, searchTerms: string[], isPost: boolean): string | undefined {
  return fields.find(([key, value]) => {
    if (!/\p{L}/u.test(value) || /^(?:true|false|null)$/.test(value)) return false;
    // A field also sends its text while it is being typed.
    if (searchTerms.some((term) => term.startsWith(value.trim()))) return false;
    const name = splitIdentifier(key);
    if (QUERY_FIELD.test(name)) return false;
    // A single token in a text field is an id or a mode, as in post=p12 or content=full.
    if (TEXT_FIELD.test(name))
      return /^(?:comment|message|msg|reply|text|body)$/.test(name)
        ? !/^[\w-]*\d[\w-]*$/.test(value)
        : /[^\w-]/.test(value);
    return isPost && isProse(value);
  })?.[0];
}

function detectWriteInMethod({ method, headers }: PageRequest, payload: Payload, url: URL): DetectedWrite | undefined {
  const override = headers["x-http-method-override"] ?? payload.fields.find(([name]) => name === "_method")?.[1];
  const writeMethod = [method, override?.toUpperCase()].find(
    (candidate) => candidate && !/^(?:GET|HEAD|OPTIONS|POST|QUERY)$/.test(candidate),
  );
  if (!writeMethod) return undefined;
  const kind = writeMethod === "DELETE" ? "delete" : (getResourceKind(url) ?? "edit");
  return { kind, evidence: `its method is ${writeMethod}` };
}

function detectWriteInIdentifiers({ request, url, payload, isAfterRead, isQuery }: ParsedRequest) {
  const { type, method } = request;
  const isPost = isPostMethod(method);
  // A request for page 2 of the likes is posted to the same URL as a like.
  const isPagination = isAfterRead && payload.fields.some(([name]) => PAGINATION_FIELD.test(name));
  const urlUsage = isPost && !isPagination && !isQuery ? "post" : type === "data" ? "fetch" : "navigation";
  // A socket, and a framework that posts its view state, use one URL for all operations.
  const urlWrite = type === "socket" || payload.hasViewState ? undefined : detectWriteInUrl(url, urlUsage);
  if (urlWrite || !isPost || isQuery) return urlWrite;
  const parameters = payload.fields.filter(([name]) => !isOperationField(name));
  return detectWriteInParameters(parameters, !isPagination);
}

function detectFreeText({ request, url, payload, context, isAfterRead }: ParsedRequest): DetectedWrite | undefined {
  const isPost = isPostMethod(request.method);
  const hasTextInput =
    context.hasTypedText ||
    request.recentActions.some(
      ({ action, control }) => action.action === "type" || control?.traits.form?.fields.length,
    );
  if (!isPost && (isAfterRead || !hasTextInput)) return undefined;
  const fieldName = findFreeTextField(payload, isAfterRead ? context.searchTerms : [], isPost);
  if (fieldName === undefined) return undefined;
  return {
    kind: getResourceKind(url) ?? "post",
    evidence: `it contains free text${fieldName && ` in "${fieldName.slice(0, 40)}"`}`,
  };
}

/** Detects a write that the request's method, URL or payload names. */
function detectNamedWrite(parsed: ParsedRequest, operationWrite: DetectedWrite | undefined): DetectedWrite | undefined {
  const { request, url, payload, isQuery } = parsed;
  const methodWrite = detectWriteInMethod(request, payload, url);
  if (methodWrite) return methodWrite;
  if (payload.hasFile) return { kind: "upload", evidence: "it contains a file" };
  const write = detectWriteInIdentifiers(parsed) ?? operationWrite;
  return write || isQuery || request.type === "asset" ? write : detectFreeText(parsed);
}

function detectWriteInTokenRequest(parsed: ParsedRequest, pageUrl: string): DetectedWrite | undefined {
  const { request, url, payload, context, isQuery, isAfterRead } = parsed;
  const tokenName = request.onLoad || request.isRedirect ? undefined : findTokenParameter(url);
  if (!tokenName) return undefined;
  const write = detectWriteInTokenUrl(request, url);
  if (write) return write;
  // A link navigates whether or not its URL changes state, so only its label or its URL is evidence.
  const { action, control } = request.recentActions.at(-1) ?? {};
  const isLinkTarget =
    action && control && isNavigationLink(control, pageUrl) && URL.parse(control.href ?? "")?.pathname === url.pathname;
  const isRead = isLinkTarget
    ? isOrdinaryLink(request, url, payload, pageUrl) || classifyInput({ action, control }, pageUrl) === "read"
    : isAfterRead;
  if (isRead || isQuery || hasReadShape(request, url, payload, context)) return undefined;
  return {
    kind: "submit",
    evidence: `it has an anti-forgery token in "${tokenName}", and nothing shows that it reads`,
  };
}

function detectUnprovenWrite(parsed: ParsedRequest, pageUrl: string): DetectedWrite | undefined {
  const { request, url, payload, context, isQuery, isAfterRead } = parsed;
  if (!isPostMethod(request.method)) return detectWriteInTokenRequest(parsed, pageUrl);
  if (isAfterRead || isQuery || request.onLoad || hasReadShape(request, url, payload, context)) return undefined;
  return { kind: "submit", evidence: "neither its content nor the control before it shows that it reads" };
}

/** Pages store their view by themselves: while they load, and after a read. */
function detectViewStateWrite(parsed: ParsedRequest, namesWrite: boolean): RequestWrite | undefined {
  const { request, url, payload, isQuery } = parsed;
  if (request.type !== "data" || !isPostMethod(request.method) || (isQuery && !namesWrite)) return undefined;
  const subject = storesPreference(url, payload, namesWrite)
    ? "a preference"
    : storesPanelState(request, payload) && "a panel's state";
  return subject ? { kind: "edit", evidence: `it stores ${subject}`, incidental: true } : undefined;
}

function parseRequest(request: PageRequest, pageUrl: string) {
  const { type, method, body, headers } = request;
  const url = new URL(request.url);
  const payload = parsePayload(request, url);
  const context = getInputContext(request, payload, pageUrl);
  const graphqlClass = classifyGraphql(payload, url, headers);
  const operationClass =
    graphqlClass ??
    (isPostMethod(method) ? classifyOperations(payload, type === "socket" ? body : undefined) : "neutral");
  const isQuery = operationClass === "read" || method === "QUERY" || (type !== "socket" && isQueryUrl(url, payload));
  const isAfterRead = followsReadInput(request, url, payload, context);
  const operationWrite = typeof operationClass === "object" ? operationClass : undefined;
  const parsed: ParsedRequest = { request, url, payload, context, isAfterRead, isQuery };
  return { parsed, operationWrite, isMutation: typeof graphqlClass === "object" };
}

/**
 * Returns undefined if a request or socket frame may be sent. After the bridge's input, one that can change state
 * needs evidence that it reads: in its content, in the control that caused it, or in the page's earlier traffic.
 */
export function detectWriteInRequest(request: PageRequest, pageUrl: string): RequestWrite | undefined {
  const { method, type, recentActions, hasInput, onLoad, isRetry } = request;
  if (method === "OPTIONS") return undefined;
  if (isRetry && !hasInput) return { kind: "submit", evidence: "it repeats a refused request", incidental: true };
  const isUnprompted = !hasInput && recentActions.length === 0;
  // A page that the bridge opened may store a preference long after it loads.
  if (isUnprompted && (request.earlierActions.length === 0 || !isPostMethod(method))) return undefined;
  const { parsed, operationWrite, isMutation } = parseRequest(request, pageUrl);
  const { url, context, isAfterRead } = parsed;
  const namedWrite = isMutation ? operationWrite : detectNamedWrite(parsed, operationWrite);
  const viewStateWrite = detectViewStateWrite(parsed, namedWrite !== undefined);
  if (isUnprompted || (request.isBackgroundRequest && !isRetry && !context.hasTypedText)) return viewStateWrite;
  const write = namedWrite ?? detectUnprovenWrite(parsed, pageUrl);
  if (!write || (onLoad && viewStateWrite)) return viewStateWrite;

  // The evidence is matched for the operation or field name that it quotes, so its fixed text must not match.
  const names = splitIdentifier(`${type === "socket" ? "" : url.pathname} ${namedWrite?.evidence ?? ""}`);
  const isTelemetry = type !== "page" && !context.hasTypedText && (TELEMETRY_WORD.test(names) || isPollingUrl(url));
  // A frame can be discarded only with its document, which would undo the read.
  if (type === "socket") return isTelemetry && isAfterRead ? undefined : { ...write, incidental: onLoad };
  // Sites also track views with generic writes, which the action does not depend on.
  const isGeneric = write.kind === "edit" || (write.kind === "post" && !getResourceKind(url));
  const isPossibleTracking = isTelemetry || (type !== "page" && isGeneric);
  if (onLoad && isPossibleTracking) return undefined;
  // Applications save their layout after any click. Failing the click for that would undo a read.
  const maySaveValue = context.hasTypedText || (context.hasChangedValue && !LAYOUT_PATH.test(url.pathname));
  const maySaveView = viewStateWrite !== undefined || (isGeneric && /^(?:PUT|PATCH)$/.test(method));
  const savesView = request.isRoutineEndpoint && maySaveView && !maySaveValue;
  const lastInput = recentActions.at(-1);
  const isSentOnLeaving = request.isUnloading && (!lastInput?.control || lastInput.hasNavigated === true);
  const isUnrelated = type !== "page" && (isSentOnLeaving || (isRetry && context.cause !== "unknown"));
  return {
    ...write,
    incidental: isTelemetry || onLoad || savesView || isUnrelated || (isAfterRead && isPossibleTracking),
  };
}
