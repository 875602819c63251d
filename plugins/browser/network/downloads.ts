import { extname } from "node:path";
import type { Protocol } from "devtools-protocol";
import { truncateText } from "../../../src/text/index.ts";
import { quoteText } from "../../../src/util/index.ts";
import type { Channel } from "../cdp/connection.ts";

const MAX_URL_CHARS = 200;
/** Random, so that a page cannot report a download by logging it. */
const MARKER = crypto.randomUUID();

export type Download = Omit<Protocol.Page.DownloadWillBeginEvent, "guid">;

/** The prefix with which the injected script reports a download that it cancelled in that frame. */
export const getDownloadMarker = (frameId: string): string => MARKER + frameId;

export interface DownloadHost {
  root: Channel;
  /** The bridge caused the download, and may not write. */
  shouldCancel(): boolean;
  onDownload(note: string, wasCancelled: boolean): void;
  /** The injected script cancelled it, so the browser announces no download. */
  onGeneratedDownload(download: Download): void;
}

export interface DownloadInfo {
  url: string;
  type: string;
  filename: string;
}

export function formatDownloadNote({ url, type, filename }: DownloadInfo, wasCancelled: boolean): string {
  const outcome = wasCancelled ? "it was cancelled" : "the browser's download settings apply";
  return `That URL is a download (${quoteText(filename)}, type ${type}, from ${truncateText(url, MAX_URL_CHARS)}); ${outcome}.`;
}

/** Cancels downloads one by one: a browser-wide `deny` would also stop the user's own, and `Fetch` misses blobs. */
export function watchDownloads(channel: Channel, host: DownloadHost): void {
  let lastResponse: { url: string; mimeType: string } | undefined;
  function reportDownload(url: string, filename: string, wasCancelled: boolean): void {
    const mimeType = lastResponse?.url === url ? lastResponse.mimeType : /^data:([^;,]+)/.exec(url)?.[1];
    const type = mimeType || extname(filename).slice(1) || "unknown";
    host.onDownload(formatDownloadNote({ url, type, filename }, wasCancelled), wasCancelled);
  }
  channel.on("Network.responseReceived", ({ type, response }) => {
    if (type === "Document") lastResponse = response;
  });
  channel.on("Page.downloadWillBegin", ({ guid, url, suggestedFilename }) => {
    const shouldCancel = host.shouldCancel();
    if (shouldCancel) void host.root.sendIgnoringErrors("Browser.cancelDownload", { guid });
    reportDownload(url, suggestedFilename, shouldCancel);
  });
  channel.on("Console.messageAdded", ({ message: { text } }) => {
    const [, frameId, json] = (text.startsWith(MARKER) && /^(\w+)(\[.*)$/s.exec(text.slice(MARKER.length))) || [];
    if (!frameId || !json) return;
    const [url, suggestedFilename]: [string, string] = JSON.parse(json);
    host.onGeneratedDownload({ url, suggestedFilename, frameId });
    reportDownload(url, suggestedFilename, true);
  });
}
