import type { TIMEOUTS as BRIDGE_TIMEOUTS } from "../../../src/util/index.ts";

/** The bridge's own table, which the page carries. */
export const TIMEOUTS: typeof BRIDGE_TIMEOUTS = JSON.parse(document.documentElement.dataset.timeouts ?? "{}");
