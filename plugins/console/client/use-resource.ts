import { useEffect, useState } from "preact/hooks";
import { ApiError, formatQuery, getResource, type Parameters } from "./api.ts";
import { TIMEOUTS } from "./timeouts.ts";

const REFRESH_EVENT = "console:refresh";

export interface Resource<T> {
  data?: T;
  error?: ApiError;
}

/** Makes every mounted resource poll now. */
export const refreshResources = () => void document.dispatchEvent(new Event(REFRESH_EVENT));

/**
 * Polls a view while the tab is visible, less often once it `isSettled`. The last data stays through an error and
 * through a change of `parameters`, so that the elements that have the focus or a selection stay mounted.
 */
export function useResource<T>(path: string, parameters: Parameters = {}, isSettled?: (data: T) => boolean) {
  const [resource, setResource] = useState<Resource<T>>({});
  const url = path + formatQuery(parameters);

  useEffect(() => {
    let controller = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    let etag: string | null = null;
    let intervalMs = TIMEOUTS.eventMs;

    async function load(signal: AbortSignal): Promise<void> {
      const response = await getResource(url, etag, signal);
      if (response.status === 304) return;
      const data: T = await response.json();
      if (signal.aborted) return;
      etag = response.headers.get("etag");
      intervalMs = isSettled?.(data) ? TIMEOUTS.busyMs : TIMEOUTS.eventMs;
      setResource({ data });
    }

    function stopPolling(): void {
      controller.abort();
      clearTimeout(timer);
    }

    async function poll(): Promise<void> {
      stopPolling();
      controller = new AbortController();
      const { signal } = controller;
      await load(signal).catch((error) => {
        if (signal.aborted) return;
        // The next success must not be a 304, which would leave the error in place.
        etag = null;
        intervalMs = TIMEOUTS.eventMs;
        setResource(({ data }) => ({ data, error: ApiError.from(error) }));
      });
      if (!signal.aborted && !document.hidden) timer = setTimeout(poll, intervalMs);
    }

    const listeners = new AbortController();
    for (const type of [REFRESH_EVENT, "visibilitychange"])
      document.addEventListener(type, poll, { signal: listeners.signal });
    void poll();
    return () => {
      listeners.abort();
      stopPolling();
    };
  }, [url, isSettled]);

  return resource;
}
