import { allowGeneratedDownloads } from "./generated-downloads.ts";

let listenerController: AbortController | undefined;

export function stopWatchingUserInput(): void {
  listenerController?.abort();
}

/** Logs `marker` at a person's next input. The page can see neither this world's listeners nor its console calls. */
export function watchUserInput(marker: string): void {
  stopWatchingUserInput();
  listenerController = new AbortController();
  const reportInput = ({ isTrusted }: Event) => {
    if (!isTrusted) return;
    stopWatchingUserInput();
    allowGeneratedDownloads();
    // Unlike a binding, the Console domain needs no Runtime.enable, which a site can detect.
    console.debug(marker);
  };
  for (const type of ["pointerdown", "keydown"])
    addEventListener(type, reportInput, { capture: true, passive: true, signal: listenerController.signal });
}
