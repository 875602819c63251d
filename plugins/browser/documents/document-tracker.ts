import type { Protocol } from "devtools-protocol";
import type { RequestGuard } from "../../../src/core/index.ts";
import { BACKGROUND_CALL, finishesWithin, ignoreError, removeFragment, TIMEOUTS } from "../../../src/util/index.ts";
import type { Channel } from "../cdp/connection.ts";
import type { EventLog } from "../event-log.ts";
import type { Frame } from "../frame.ts";
import type { NavigationTracker } from "../navigation.ts";
import { type Download, formatDownloadNote } from "../network/downloads.ts";
import type { RequestInterceptor } from "../network/request-interceptor.ts";
import { readDisplayedText, readGeneratedFile } from "./body-sources.ts";
import { getDocumentType, getFilename, mayReturnDocument, PDF_TYPE, UnreadableDocumentError } from "./formats.ts";
import { OpenDocument } from "./open-document.ts";
import {
  abortResponse,
  type DocumentBody,
  type DocumentResponse,
  describeDownload,
  describeResponse,
  displayPdf,
  takeResponseBody,
} from "./response-capture.ts";

/** A larger PDF is read without being sent back to the browser. */
const MAX_DISPLAYED_PDF_BYTES = 16 * 1024 * 1024;

type PausedRequest = Protocol.Fetch.RequestPausedEvent;

interface TrackedTab {
  targetId: string;
  context: { isAuthenticated: boolean; eventLog: EventLog; requestGuard: RequestGuard };
  channel: Channel;
  url: string;
  mainFrame: Frame;
  navigation: NavigationTracker;
  interceptor: RequestInterceptor;
  isMainFrame(frameId: string | undefined): boolean;
}

/** Tracks the PDF, CSV, JSON or text document that a tab displays, and the attachment that an action returned. */
export class DocumentTracker {
  /** Reads return it instead of the page, until the next action. */
  attachment: OpenDocument | undefined;
  private displayed: OpenDocument | undefined;
  /** The last request of the main frame. */
  private request: { url: string; method: string; referrer?: string; response?: DocumentResponse } | undefined;
  /** The last document whose body was taken from its response. */
  private captured: OpenDocument | undefined;
  /** The redirects of a request keep its id. */
  private pausedNetworkId: string | undefined;
  /** A link with a `download` attribute has sent its request. It has no navigation or network events. */
  private isDownloadPending = false;
  private repeatedRequest: PromiseWithResolvers<DocumentBody> | undefined;

  /** An external client handles documents and downloads itself, so `isEnabled` is false for its tabs. */
  constructor(
    private readonly tab: TrackedTab,
    private readonly isEnabled: boolean,
    private readonly opener?: DocumentTracker,
  ) {
    if (!isEnabled) return;
    const { channel } = tab;
    channel.on("Network.requestWillBeSent", ({ type, frameId, request: { url, method, headers } }) => {
      if (type === "Document" && tab.isMainFrame(frameId)) this.request = { url, method, referrer: headers.Referer };
    });
    channel.on("Network.responseReceived", ({ type, frameId, response: { url, status, headers, mimeType } }) => {
      if (type !== "Document") return;
      if (mimeType === PDF_TYPE && !tab.isMainFrame(frameId))
        tab.context.eventLog.addNote(`The page embeds a PDF, whose text is omitted. To read it, navigate to ${url}`);
      if (!tab.isMainFrame(frameId) || !this.request) return;
      const response = describeResponse(
        url,
        status,
        Object.entries(headers).map(([name, value]) => ({ name, value })),
      );
      this.request.response = response;
      const isNewAttachment = response?.isAttachment && this.owner.attachment?.response.url !== url;
      if (isNewAttachment && tab.interceptor.isAttributing) this.setAttachment(this.openByRequest(response));
    });
    channel.on("Page.frameNavigated", ({ frame }) => {
      if (!frame.parentId) this.setMainFrame(frame);
    });
    channel.on("Page.downloadWillBegin", (download) => this.onDownload(download));
  }

  private get isBlankPopup(): boolean {
    return this.opener !== undefined && this.tab.navigation.documentCount === 0;
  }

  /** A popup whose first response is a download is closed, so its opener receives the attachment. */
  private get owner(): DocumentTracker {
    return this.opener && this.isBlankPopup ? this.opener : this;
  }

  get current(): OpenDocument | undefined {
    const { isReceiving, httpStatus = 200 } = this.tab.navigation;
    // An error response, and text that is still arriving, are read as pages.
    const isPage = httpStatus >= 400 || (isReceiving && this.displayed?.response.type !== PDF_TYPE);
    return this.attachment ?? (isPage ? undefined : this.displayed);
  }

  /** The request for `url` is a repeated one, or its file name is a document's. */
  expectsDocument(url: string): boolean {
    return this.repeatedRequest !== undefined || getDocumentType("", getFilename(url)) !== undefined;
  }

  /** Returns whether there was an attachment. */
  dismissAttachment(): boolean {
    const { attachment } = this;
    this.attachment = undefined;
    return attachment !== undefined;
  }

  setMainFrame({ url, mimeType }: Protocol.Page.Frame): void {
    const { captured } = this;
    this.attachment = this.displayed = this.captured = undefined;
    const type = this.isEnabled && mimeType ? getDocumentType(mimeType) : undefined;
    if (!type) return;
    const charset = this.request?.url === url ? this.request.response?.charset : undefined;
    const response = { url, type, filename: getFilename(url), charset, isAttachment: false };
    if (captured?.response.url === url && !captured.response.isAttachment) this.displayed = captured;
    else this.displayed = type === PDF_TYPE ? this.openByRequest(response) : this.openDisplayedText(response);
  }

  /** Whether the response to an allowed request must be paused and passed to `handleResponse`. */
  shouldPauseResponse({ resourceType, frameId, request, networkId }: PausedRequest): boolean {
    if (!this.isEnabled || resourceType !== "Document" || !this.tab.isMainFrame(frameId)) return false;
    const { interceptor, navigation } = this.tab;
    this.isDownloadPending =
      !networkId &&
      interceptor.isAttributing &&
      (this.isDownloadPending || (!navigation.isPending && !this.isBlankPopup));
    if (this.isDownloadPending) navigation.markPending(Infinity);
    const isRedirect = networkId !== undefined && networkId === this.pausedNetworkId;
    // A profile can save a small file before the download is cancelled, so none of its responses is exempt.
    const isRequired = this.tab.context.isAuthenticated || this.isDownloadPending || this.isBlankPopup;
    const shouldPause = interceptor.isAttributing && (isRequired || isRedirect || mayReturnDocument(request));
    if (shouldPause) this.pausedNetworkId = networkId;
    return shouldPause || this.repeatedRequest !== undefined || interceptor.mayFlushOnLeaving;
  }

  async handleResponse(channel: Channel, paused: PausedRequest): Promise<void> {
    const { requestId, responseStatusCode: status = 0 } = paused;
    if (status >= 300 && status < 400) return channel.sendIgnoringErrors("Fetch.continueRequest", { requestId });
    const { isDownloadPending } = this;
    this.isDownloadPending = false;
    await this.handleFinalResponse(channel, paused, isDownloadPending);
    if (isDownloadPending) this.tab.navigation.markIdle();
  }

  private async handleFinalResponse(channel: Channel, paused: PausedRequest, isDownload: boolean): Promise<void> {
    const { requestId, request, responseStatusCode: status = 0, responseHeaders = [], responseErrorReason } = paused;
    const response = describeResponse(request.url, status, responseHeaders);
    const { interceptor } = this.tab;
    // Displaying the document would unload a page that may then send a frame.
    if (response && (isDownload || interceptor.mayFlushOnLeaving)) response.isAttachment = true;
    const { repeatedRequest } = this;
    if (repeatedRequest && !response) {
      const outcome = responseErrorReason ? `failed (${responseErrorReason})` : `returned HTTP ${status} without it`;
      repeatedRequest.reject(new UnreadableDocumentError(`the request for it ${outcome}`));
      return abortResponse(channel, requestId);
    }
    const download = response ? undefined : describeDownload(paused, isDownload);
    if (download && !this.tab.context.requestGuard.isWritable()) {
      // Cancelling it later can leave a small file on disk. The browser announces a link's download by itself.
      if (!isDownload) this.tab.context.eventLog.addGuardNote(formatDownloadNote(download, true));
      return this.abortNavigation(channel, requestId);
    }
    if (!response && interceptor.deferNavigation(request)) return abortResponse(channel, requestId);
    if (!response || !(repeatedRequest || response.isAttachment || response.type === PDF_TYPE))
      return channel.sendIgnoringErrors("Fetch.continueRequest", { requestId });
    const body = takeResponseBody(channel, paused).then((bytes) => ({ bytes, charset: response.charset }));
    const document = new OpenDocument(response, () => body);
    if (!repeatedRequest) this.captured = document;
    if (!repeatedRequest && response.isAttachment) this.setAttachment(document);
    const bytes = (await body.catch(ignoreError("take response body", channel.logContext)))?.bytes;
    if (repeatedRequest) repeatedRequest.resolve(body);
    else if (!response.isAttachment) {
      if (bytes && bytes.length <= MAX_DISPLAYED_PDF_BYTES) return displayPdf(channel, requestId, bytes);
      this.setAttachment(document);
    }
    return this.abortNavigation(channel, requestId);
  }

  private abortNavigation(channel: Channel, requestId: string): Promise<void> {
    // The browser would close such a popup too.
    if (this.isBlankPopup) return channel.sendIgnoringErrors("Target.closeTarget", { targetId: this.tab.targetId });
    return abortResponse(channel, requestId);
  }

  private setAttachment(document: OpenDocument): void {
    this.owner.attachment = document;
  }

  onDownload(download: Download): void {
    const { url } = download;
    if (!this.isEnabled || !this.tab.interceptor.isAttributing || this.owner.attachment) return;
    const captured = this.captured?.response.url === url ? this.captured : undefined;
    // The browser also announces a download that was aborted. A PDF is downloaded if the profile's viewer is off.
    const document = captured?.response.isAttachment ? undefined : (captured ?? this.openDownload(download));
    if (document) this.setAttachment(document);
  }

  private openDownload({ url, suggestedFilename: filename, frameId }: Download): OpenDocument | undefined {
    const type = (this.request?.url === url && this.request.response?.type) || getDocumentType("", filename);
    if (!type) return undefined;
    if (url.startsWith("http")) return this.openByRequest({ url, type, filename, isAttachment: true });
    const { mainFrame } = this.tab;
    // Not deferred to the first read, because pages revoke such URLs soon.
    const body = readGeneratedFile(mainFrame.listFrames().find(({ id }) => id === frameId) ?? mainFrame, url);
    body.catch(ignoreError("read generated file", this.tab.channel.logContext));
    return new OpenDocument({ url: this.tab.url, type, filename, isAttachment: true }, () => body);
  }

  private openByRequest(response: DocumentResponse): OpenDocument {
    const { request } = this;
    const { method = "GET", referrer = this.tab.url } = request?.url === response.url ? request : {};
    return new OpenDocument(response, async () => {
      if (method === "GET") return this.owner.repeatRequest(response.url, referrer);
      throw new UnreadableDocumentError(`it is the response to a ${method} request, which is never repeated`);
    });
  }

  private openDisplayedText(response: DocumentResponse): OpenDocument {
    const isRepeatable = this.request?.method !== "POST";
    return new OpenDocument(response, async () => {
      const body = await readDisplayedText(this.tab.mainFrame);
      if (body.isEncodingCertain || response.charset || !isRepeatable) return body;
      return this.repeatRequest(response.url).catch(() => body);
    });
  }

  /**
   * Starts a navigation and aborts it after its response, so the page stays. Unlike a request from outside the
   * page, a navigation has the profile's cookies and proxy, and the guards check each of its redirects.
   */
  private async repeatRequest(url: string, referrer?: string): Promise<DocumentBody> {
    const { channel, interceptor } = this.tab;
    const repeatedRequest = Promise.withResolvers<DocumentBody>();
    repeatedRequest.promise.catch(ignoreError("repeat request", channel.logContext));
    this.repeatedRequest = repeatedRequest;
    interceptor.traffic.beginInput({ action: { action: "navigate", url } });
    try {
      const params = { url: removeFragment(url), referrer: referrer?.startsWith("http") ? referrer : undefined };
      const navigation = channel.send("Page.navigate", params);
      const hasEnded = await finishesWithin(navigation, TIMEOUTS.externalJobMs, BACKGROUND_CALL);
      if (!hasEnded) void channel.sendIgnoringErrors("Page.stopLoading");
      repeatedRequest.reject(
        new UnreadableDocumentError(`the request for it ${hasEnded ? "was cancelled" : "timed out"}`),
      );
      return await repeatedRequest.promise;
    } finally {
      this.repeatedRequest = undefined;
      interceptor.traffic.endInput(false);
    }
  }
}
