import { ignoreError, removeFragment } from "../../src/util/index.ts";
import type { PopupRequestCheck } from "./browser.ts";
import type { Channel } from "./cdp/connection.ts";
import { getTabWindow, restoreFocus } from "./focus-restorer.ts";
import type { Frame } from "./frame.ts";
import type { NewTabLink } from "./injected/index.ts";
import type { TabState } from "./tab-context.ts";

interface PopupOptions<Popup> {
  /** Popups that no input caused are attached too. */
  attachesAll: boolean;
  /** A person may be using the browser, and no other client expects the popup to have an opener. */
  opensLinksInBackground: boolean;
  attach(targetId: string): Promise<Popup>;
  onChange(): void;
}

/** Attaches to the tabs that a tab opens, and keeps them from taking the user's focus. */
export class PopupTracker<Popup extends TabState> {
  /** The tabs that the bridge's input opened. */
  readonly attachments: Promise<Popup | undefined>[] = [];
  /** `Page.windowOpen` events whose target has not been created yet. */
  pendingCount = 0;
  /** The URLs of the windows that the bridge's input tried to open. */
  readonly openedUrls: string[] = [];
  /** Random, so that neither a page nor the console history of an earlier session can open a tab. */
  private readonly linkMarker = crypto.randomUUID();
  private windowBeforeInput: ReturnType<typeof getTabWindow> | undefined;

  constructor(
    private readonly tab: TabState,
    private readonly options: PopupOptions<Popup>,
  ) {}

  observeChannel(channel: Channel): void {
    channel.on("Page.windowOpen", ({ url }) => {
      if (!this.tab.interceptor.isAttributing) return;
      this.pendingCount++;
      this.openedUrls.push(url);
    });
    channel.on("Console.messageAdded", ({ message: { text } }) => {
      if (!text.startsWith(this.linkMarker)) return;
      const link: NewTabLink = JSON.parse(text.slice(this.linkMarker.length));
      this.openedUrls.push(link.url);
      this.attachments.push(this.openLink(link).catch(ignoreError("open link", this.tab.context.logContext)));
      this.options.onChange();
    });
  }

  /** Nothing here is awaited: the commands precede the input on the connection. */
  prepareForInput(frames: Frame[]): void {
    const { context, targetId } = this.tab;
    if (context.isAuthenticated) this.windowBeforeInput = getTabWindow(context.browser, targetId);
    if (!this.options.opensLinksInBackground) return;
    for (const frame of frames)
      if (frame.hasWorld) void frame.invokeIgnoringErrors("divertNewTabLinks", this.linkMarker);
  }

  /** For a target that the page opened. Returns undefined if it is not the bridge's concern. */
  attachPopup(popupId: string): PopupRequestCheck | undefined {
    const { isAttributing } = this.tab.interceptor;
    const { browser, logContext } = this.tab.context;
    if (!isAttributing && !this.options.attachesAll) return undefined;
    const attachment = this.options.attach(popupId).catch(ignoreError("attach popup", logContext));
    if (isAttributing) {
      this.attachments.push(attachment);
      browser.createdTabIds.add(popupId);
      this.windowBeforeInput
        ?.then((window) => restoreFocus(browser, popupId, window))
        .catch(ignoreError("restore focus", logContext));
    }
    this.pendingCount = 0;
    this.options.onChange();
    return async (root, request) => {
      const { requestId, responseStatusCode, responseErrorReason } = request;
      const popup = await attachment;
      if (popup && (responseStatusCode || responseErrorReason)) return popup.documents.handleResponse(root, request);
      if (popup) popup.firstRequestUrl ??= request.request.url;
      if (popup?.navigation.documentCount === 0) popup.navigation.markPending(Infinity);
      const isAllowed = (await popup?.interceptor.checkRequest(request)) ?? false;
      if (!isAllowed) popup?.navigation.markIdle();
      if (!isAllowed) return root.sendIgnoringErrors("Fetch.failRequest", { requestId, errorReason: "Aborted" });
      const interceptResponse = popup?.navigation.documentCount === 0 && popup.documents.shouldPauseResponse(request);
      return root.sendIgnoringErrors("Fetch.continueRequest", { requestId, interceptResponse });
    };
  }

  /** The new tab's own interceptor checks the request, with the inputs that it inherits from this one. */
  private async openLink({ url, referrer }: NewTabLink): Promise<Popup> {
    const { browser, logContext } = this.tab.context;
    const popup = await this.options.attach(await browser.createTab({ background: true }));
    // The renderer crashes if a navigation commits before it has answered the set-up commands.
    await popup.initialized;
    popup.firstRequestUrl = removeFragment(url);
    const parameters = {
      url,
      referrer,
      referrerPolicy: "strictOriginWhenCrossOrigin",
      transitionType: "link",
    } as const;
    popup.navigation.navigate(parameters, logContext);
    return popup;
  }
}
