/** Types only: this directory runs in the page, and `cdp/bundle.macro.ts` bundles it from `main.ts`. */
export type { PageApi, PointerUse } from "./api.ts";
export type { FrameContent } from "./content-blocks.ts";
export type { FrameDiff } from "./diff.ts";
export type { TypedValue } from "./fields.ts";
export type { EntryPoint, PageCall } from "./main.ts";
export type { NewTabLink } from "./new-tab-links.ts";
export type { FrameObservation } from "./observation.ts";
export type { PageActivity, SampleOptions } from "./page-activity.ts";
export type { SliderState } from "./sliders.ts";
