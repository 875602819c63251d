import type { LoadError, Observation } from "../../src/core/index.ts";
import { TIMEOUTS } from "../../src/util/index.ts";
import type { FrameObservation } from "./injected/index.ts";
import type { NavigationTracker } from "./navigation.ts";
import type { RequestTracker } from "./network/request-tracker.ts";

/** A proxy's own error page has no site navigation. */
const MAX_PROXY_PAGE_CONTROLS = 2;
const PROXY_ERROR_PATTERN = /PROXY|TUNNEL|SOCKS/;
const GATEWAY_STATUS_NAMES: Record<number, string> = { 502: "Bad Gateway", 504: "Gateway Timeout" };

export const STILL_LOADING_NOTE = "The page is still loading. Use a wait step for more.";

export type LoadState = Pick<Observation, "isLoading" | "hasPendingRequests" | "hasPendingScripts" | "loadError">;

export interface DocumentResponse {
  httpStatus?: number;
  /** The network error, if the browser shows its error page. */
  errorText?: string;
  /** The response came unencrypted through a proxy, which may therefore be its author. */
  isProxied?: boolean;
  controlCount: number;
  text: string;
}

export function classifyLoadError(response: DocumentResponse): LoadError | undefined {
  const { httpStatus = 0, errorText, isProxied, controlCount, text } = response;
  const hasSiteNavigation = !errorText && controlCount > MAX_PROXY_PAGE_CONTROLS;
  const isProxyPage = !hasSiteNavigation && (isProxied || (!errorText && /\bproxy\b/i.test(text)));
  if (httpStatus === 407) return { source: "proxy", reason: "The proxy requires authentication (HTTP 407)." };
  if (httpStatus === 402 && isProxyPage)
    return { source: "proxy", reason: "The proxy answered HTTP 402: its quota or its balance is probably used up." };
  const gatewayStatus = GATEWAY_STATUS_NAMES[httpStatus];
  if (gatewayStatus) {
    const reason = `A proxy or gateway answered HTTP ${httpStatus} (${gatewayStatus}): it did not reach the site.`;
    return { source: isProxyPage ? "proxy" : "site", reason };
  }
  if (httpStatus >= 500 && isProxyPage)
    return { source: "proxy", reason: `The proxy, or the site behind it, answered HTTP ${httpStatus}.` };
  if (httpStatus >= 500 || (errorText && httpStatus >= 400))
    return { source: "site", reason: `The site answered HTTP ${httpStatus}.` };
  if (!errorText) return undefined;
  return PROXY_ERROR_PATTERN.test(errorText)
    ? { source: "proxy", reason: `The connection through the proxy failed: ${errorText}.` }
    : { source: "network", reason: `This is the browser's error page: ${errorText}.` };
}

/** `frames` starts with the main frame. */
export function getLoadState(
  { navigation, requestTracker }: { navigation: NavigationTracker; requestTracker: RequestTracker },
  frames: FrameObservation[],
): LoadState {
  const [mainFrame] = frames;
  if (!mainFrame) return {};
  const isErrorPage = mainFrame.url.startsWith("chrome-error:");
  const loadError = classifyLoadError({
    httpStatus: navigation.httpStatus ?? mainFrame.httpStatus,
    errorText: navigation.error?.text ?? (isErrorPage ? "the page could not be loaded" : undefined),
    isProxied: navigation.isProxied,
    controlCount: mainFrame.pageSize.controls,
    text: `${mainFrame.title} ${mainFrame.heading} ${mainFrame.text}`,
  });
  if (loadError) return { loadError };
  const requestAgeMs = requestTracker.getUnfinishedRequestAgeMs();
  const isFetching = requestAgeMs < TIMEOUTS.loadMs;
  const isBlank = frames.every(({ pageSize }) => pageSize.controls + pageSize.lines === 0);
  const isLoading =
    navigation.isPending ||
    navigation.isReceiving ||
    mainFrame.loadingIndicator === "instead" ||
    (isFetching && frames.some(({ loadingIndicator }) => loadingIndicator)) ||
    (isBlank && (isFetching || navigation.isParsing));
  return {
    isLoading: isLoading || undefined,
    hasPendingScripts:
      (navigation.isParsing && performance.now() - navigation.committedAt < TIMEOUTS.slowOperationMs) || undefined,
    // An older request is more likely a long poll.
    hasPendingRequests: requestAgeMs < TIMEOUTS.slowOperationMs || undefined,
  };
}
