import { definePlugin } from "../../src/runtime/index.ts";

export { Browser, MIN_CHROMIUM_VERSION, type TabMonitor } from "./browser.ts";
export { openSocket } from "./cdp/connection.ts";
export { type ExternalAction, SharedSession, type SharedSessionOptions } from "./cdp/shared-session.ts";
export { createOutline, iterateAncestors, type MeasuredBlock, type Outline, type Section } from "./content/outline.ts";
export { getHintWords } from "./content/regions.ts";
export { warmUpRenderer } from "./renderer-warmup.ts";
export { BrowserSurface, type SurfaceOptions } from "./surface.ts";
export type { Tab } from "./tab.ts";
export { readTabActivity, TabActivity } from "./tab-activity.ts";
export type { ListedTab } from "./tab-stack.ts";

/** The page engine. It has no tools or state of its own: the browser drivers build their surfaces from its exports. */
export const browser = definePlugin({ name: "browser", internal: true, setup: () => ({}) });
