let listenerController: AbortController | undefined;

export function allowGeneratedDownloads(): void {
  listenerController?.abort();
}

/**
 * Cancels each download of a `blob:` or `data:` link before it starts, and logs `marker` with its URL and file name.
 * The browser saves such a file faster than a CDP command can cancel it.
 */
export function cancelGeneratedDownloads(marker: string): void {
  allowGeneratedDownloads();
  listenerController = new AbortController();
  const cancelDownload = (event: NavigateEvent) => {
    const { downloadRequest, destination } = event;
    if (downloadRequest === null || !/^(?:blob|data):/.test(destination.url) || !event.cancelable) return;
    event.preventDefault();
    console.debug(marker + JSON.stringify([destination.url, downloadRequest]));
  };
  navigation.addEventListener("navigate", cancelDownload, { signal: listenerController.signal });
}
