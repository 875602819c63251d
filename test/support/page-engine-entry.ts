/** Bundled as a page script, so that a test can run the injected script without a CDP round trip for each call. */
import { api } from "../../plugins/browser/injected/api.ts";
import { markAsyncWork } from "../../plugins/browser/injected/diff.ts";
import { invalidateAll } from "../../plugins/browser/injected/mutation-tracker.ts";

// Each load of the bundle is a separate instance with its own cache.
globalThis.engines ??= [];
globalThis.engines.push({ ...api, invalidateAll, markAsyncWork });
