import type { Protocol } from "devtools-protocol";
import { BACKGROUND_CALL, finishesWithin, removeFragment, TIMEOUTS } from "../../../src/util/index.ts";
import type { Channel } from "../cdp/connection.ts";

export interface DiscardedTab {
  url: string;
  channel: Channel;
  navigation: { documentCount: number; markPending(timeoutMs: number): void };
  listChannels(): Channel[];
  waitForEvent(): Promise<void>;
}

/** A form's POST that has passed the guard. `postData` is in base64. */
interface FormSubmission {
  url: string;
  form: { postData: string; headers: Protocol.Network.Headers };
}

/** What to load in place of a discarded document. */
export type Replacement = "reload" | "none" | { url: string; referrer?: string } | FormSubmission;

/** The placeholder has the discarded document's URL, so its POST has the same origin and cookies as the original. */
const SUBMIT_EMPTY_FORM = `(action) => {
  const form = Object.assign(document.createElement("form"), { method: "post", action });
  (document.documentElement ?? document).appendChild(form).submit();
}`;

/** The back/forward cache keeps only responses with status 200, so the placeholder is never restored. */
const PLACEHOLDER_RESPONSE = {
  responseCode: 203,
  responseHeaders: [
    { name: "Content-Type", value: "text/html" },
    { name: "Cache-Control", value: "no-store" },
  ],
  body: btoa("<!doctype html>"),
};

/**
 * Discards a document with its unsent changes and held socket frames. Navigating away or closing the tab would send
 * them. A reload with scripts disabled does not; it loads an empty placeholder, so the site sees only one request.
 */
export class DocumentDiscarder {
  /** Resolves with whether the document was discarded. Set until its replacement has been requested. */
  pending: Promise<boolean> | undefined;
  /** The tab shows the placeholder. */
  private placeholderDocumentCount: number | undefined;
  private isAwaitingRequest = false;
  private wasPosted = false;
  private submission: FormSubmission | undefined;

  /** `onDiscard` runs before the reload, during which the document's `pagehide` handlers may still run. */
  constructor(
    private readonly tab: DiscardedTab,
    private readonly onDiscard: () => void,
  ) {}

  get isPlaceholderShown(): boolean {
    return this.placeholderDocumentCount === this.tab.navigation.documentCount;
  }

  discard(replacement: Replacement): Promise<boolean> {
    this.pending ??= this.replaceDocument(replacement).finally(() => {
      this.pending = undefined;
    });
    return this.pending;
  }

  /** Answers the main frame's request during a discard. Returns undefined at any other time. */
  servePlaceholder(channel: Channel, requestId: string, method: string): Promise<void> | undefined {
    if (!this.isAwaitingRequest) return undefined;
    this.wasPosted = method !== "GET";
    return channel.sendIgnoringErrors("Fetch.fulfillRequest", { requestId, ...PLACEHOLDER_RESPONSE });
  }

  /** Returns the overrides that turn the placeholder's empty POST into the deferred one. */
  takeForm({ url, method }: Protocol.Network.Request) {
    const { submission } = this;
    this.submission = undefined;
    if (submission?.url !== url || method !== "POST" || !this.isPlaceholderShown) return undefined;
    const { postData, headers } = submission.form;
    return { postData, headers: Object.entries(headers).map(([name, value]) => ({ name, value })) };
  }

  /** With scripts disabled, closing the tab runs no `pagehide` handler. */
  async setScriptsDisabled(value: boolean): Promise<void> {
    const responses = this.tab
      .listChannels()
      .map((channel) => channel.sendIgnoringErrors("Emulation.setScriptExecutionDisabled", { value }));
    await finishesWithin(Promise.all(responses), TIMEOUTS.eventMs, BACKGROUND_CALL);
  }

  loadReplacement(replacement: Exclude<Replacement, "none">): void {
    const { channel, navigation, url } = this.tab;
    navigation.markPending(TIMEOUTS.eventMs);
    if (replacement !== "reload" && "form" in replacement) {
      this.submission = replacement;
      const expression = `(${SUBMIT_EMPTY_FORM})(${JSON.stringify(replacement.url)})`;
      void channel.sendIgnoringErrors("Runtime.evaluate", { expression });
    } else if (replacement !== "reload") void channel.sendIgnoringErrors("Page.navigate", replacement);
    // A reload would submit the form again.
    else if (this.wasPosted) void channel.sendIgnoringErrors("Page.navigate", { url: removeFragment(url) });
    else void channel.sendIgnoringErrors("Page.reload", {});
  }

  private async replaceDocument(replacement: Replacement): Promise<boolean> {
    const { tab } = this;
    const { documentCount } = tab.navigation;
    const deadline = performance.now() + TIMEOUTS.slowOperationMs;
    this.onDiscard();
    await this.setScriptsDisabled(true);
    this.isAwaitingRequest = true;
    void tab.channel.sendIgnoringErrors("Page.reload", {});
    const isReplaced = () => tab.navigation.documentCount !== documentCount;
    while (!isReplaced() && !tab.channel.closeReason && performance.now() < deadline)
      await finishesWithin(tab.waitForEvent(), TIMEOUTS.recheckMs, BACKGROUND_CALL);
    this.isAwaitingRequest = false;
    await this.setScriptsDisabled(false);
    if (!isReplaced()) return false;
    this.placeholderDocumentCount = tab.navigation.documentCount;
    if (replacement !== "none") this.loadReplacement(replacement);
    return true;
  }
}
