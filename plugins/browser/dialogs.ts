import type { Protocol } from "devtools-protocol";
import { quoteText } from "../../src/util/index.ts";
import type { Channel } from "./cdp/connection.ts";
import type { EventLog } from "./event-log.ts";

const MAX_DIALOGS_PER_CALL = 20;

interface DialogHost {
  /** The tab holds no user input, so `beforeunload` may be accepted. */
  isOwned: boolean;
  /** False while the user operates the tab: those dialogs are left open. */
  shouldHandleDialogs(): boolean;
  onNavigationCanceled(): void;
}

/** Handles JavaScript dialogs outside the action queue, because an open dialog blocks the renderer. */
export class DialogHandler {
  /** The dialog that is currently open. */
  open: Protocol.Page.JavascriptDialogOpeningEvent | undefined;
  /** An external client handles the dialogs. */
  isHandledExternally = false;
  private handledCount = 0;

  constructor(
    private readonly channel: Channel,
    private readonly eventLog: EventLog,
    private readonly host: DialogHost,
  ) {
    channel.on("Page.javascriptDialogOpening", (dialog) => {
      this.open = dialog;
      if (host.shouldHandleDialogs()) this.handleOpenDialog();
    });
    channel.on("Page.javascriptDialogClosed", () => {
      this.open = undefined;
    });
  }

  beginCall(): void {
    this.handledCount = 0;
    this.handleOpenDialog();
  }

  private handleOpenDialog(): void {
    if (!this.open || this.isHandledExternally || ++this.handledCount > MAX_DIALOGS_PER_CALL) return;
    const { eventLog, host } = this;
    const { type, message } = this.open;
    const accept = type === "alert" || (type === "beforeunload" && host.isOwned);
    if (type === "alert") eventLog.addNote(`The page showed an alert dialog, which was closed: ${quoteText(message)}`);
    else if (type !== "beforeunload")
      eventLog.addNote(`The page showed a ${type} dialog, which was cancelled: ${quoteText(message)}`);
    else if (accept) eventLog.addNote("The page showed a leave-page dialog, which was accepted.");
    else {
      eventLog.addNote("The page showed a leave-page dialog, which was cancelled to preserve its unsaved input.");
      host.onNavigationCanceled();
    }
    this.open = undefined;
    void this.channel.sendIgnoringErrors("Page.handleJavaScriptDialog", { accept });
  }
}
