import { definePlugin } from "../../src/runtime/index.ts";
import { createStepInterpreter } from "./interpreter.ts";
import type { SearchEngine } from "./search.ts";

export { findNextPageAction, getDeclaredNextUrl, isLoadMoreControl, selectNextPageControl } from "./next-page.ts";
export { findDismissControl } from "./overlay-dismissal.ts";
export { EDITOR_URL } from "./patterns.ts";
export { findNoResultsMessage, findResults, listRecords, observeContent } from "./search-results.ts";
export { buildSearchUrl, isNonWebUrl, isSameSite } from "./urls.ts";

export const steps = definePlugin({
  name: "steps",
  internal: true,
  required: true,
  setup() {
    const searchEngine: SearchEngine = {};
    return { stepInterpreter: createStepInterpreter(searchEngine), searchEngine };
  },
});
