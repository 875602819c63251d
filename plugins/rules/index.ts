import * as v from "valibot";
import { definePlugin, WebUrl } from "../../src/runtime/index.ts";
import { steps } from "../steps/index.ts";
import { createRulesDecider } from "./decider.ts";
import { DEFAULT_SITES, SiteRegistry } from "./site-registry.ts";

export const rules = definePlugin({
  name: "rules",
  config: v.strictObject({
    search_url: v.optional(
      v.pipe(
        WebUrl,
        v.check((url) => url.includes("{query}"), "must contain the {query} placeholder"),
      ),
      "https://www.google.com/search?q={query}",
    ),
    sites: v.optional(v.record(v.pipe(v.string(), v.minLength(1)), WebUrl), {}),
  }),
  variables: { search_url: ["JEV_BRIDGE_SEARCH_URL"] },
  needs: { steps },
  setup(_host, config, needs) {
    needs.steps.searchEngine.urlTemplate = config.search_url;
    let sites: SiteRegistry | undefined;
    // The registry compiles large patterns, so it is created on first use.
    const getSites = () => {
      sites ??= new SiteRegistry({ ...DEFAULT_SITES, ...config.sites });
      return sites;
    };
    return { decider: createRulesDecider(getSites, config.search_url) };
  },
});
