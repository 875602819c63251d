import QuickLRU from "quick-lru";
import type { Observation, PageError } from "../../src/core/index.ts";
import { truncateText } from "../../src/text/index.ts";
import type { Channel } from "./cdp/connection.ts";

const MAX_ERRORS = 200;
const MAX_NOTES = 8;
const MAX_TRACKED_REQUESTS = 500;

/** A session's events other than content changes: notes for the next reply, and errors for the trace. */
export class EventLog {
  private errors: PageError[] = [];
  private droppedErrorCount = 0;
  private readonly notes = new Set<string>();
  private readonly guardNotes = new Set<string>();
  private readonly urlsByRequestId = new QuickLRU<string, string>({ maxSize: MAX_TRACKED_REQUESTS });

  /** `redact` runs before the final truncation, because a truncated secret would no longer match. */
  constructor(private readonly redact: (text: string) => string) {}

  observeChannel(channel: Channel, getPageUrl: () => string): void {
    const recordError = (type: PageError["type"], message: string) => {
      if (this.errors.length >= MAX_ERRORS) this.droppedErrorCount++;
      else {
        const text = truncateText(this.redact(truncateText(message, 5000)), 300);
        this.errors.push({ type, text, page: truncateText(getPageUrl(), 300) });
      }
    };
    channel.on("Console.messageAdded", ({ message: { level, text } }) => {
      if (level === "error" || level === "warning") recordError(`console_${level}`, text);
    });
    channel.on("Runtime.exceptionThrown", ({ exceptionDetails: { exception, text } }) =>
      recordError("page_error", exception?.description?.split("\n")[0] ?? text),
    );
    channel.on("Network.requestWillBeSent", ({ requestId, request }) =>
      this.urlsByRequestId.set(requestId, truncateText(request.url, 1000)),
    );
    channel.on("Network.responseReceived", ({ response: { status, url } }) => {
      if (status >= 400 && !url.endsWith("/favicon.ico")) recordError("request_failed", `HTTP ${status} ${url}`);
    });
    channel.on("Network.loadingFailed", ({ requestId, errorText, canceled }) => {
      if (!canceled) recordError("request_failed", `${errorText} ${this.urlsByRequestId.peek(requestId) ?? ""}`);
    });
  }

  addNote(text: string): void {
    if (this.notes.size < MAX_NOTES) this.notes.add(truncateText(this.redact(text), 400));
  }

  /** For something that a guard stopped. */
  addGuardNote(text: string): void {
    if (this.guardNotes.size < MAX_NOTES) this.guardNotes.add(truncateText(this.redact(text), 600));
  }

  takeNotes(): Pick<Observation, "notes" | "guardNotes"> {
    const guardNotes = [...this.guardNotes];
    const notes = [...this.notes, ...guardNotes];
    this.notes.clear();
    this.guardNotes.clear();
    return { notes, guardNotes };
  }

  takeErrors(): { errors: PageError[]; dropped: number } {
    const result = { errors: this.errors, dropped: this.droppedErrorCount };
    this.errors = [];
    this.droppedErrorCount = 0;
    return result;
  }
}
