import type { CompiledGoal, Decider, DecisionContext, Step } from "../../src/core/index.ts";
import { buildSearchUrl, isNonWebUrl, isSameSite } from "../steps/index.ts";
import { compileGoal } from "./goal-parser.ts";
import type { SiteRegistry } from "./site-registry.ts";

/** With `hostSteps`, the goal only names the site. */
export function inferStartUrl(
  goal: string,
  profileContext: string | undefined,
  sites: SiteRegistry,
  searchUrlTemplate: string,
  hostSteps?: Step[],
): string | undefined {
  const { steps, siteUrl } = compileGoal(goal, sites);
  const [first, second] = steps;
  const startUrl = first?.action === "navigate" ? first.url : (sites.findUrl(profileContext ?? "") ?? siteUrl);
  const firstOnSite = hostSteps?.[0] ?? (first?.action === "navigate" ? second : first);
  // Opening the results URL avoids typing, so it works in any language on any phone.
  return startUrl && firstOnSite?.action === "search" && isSameSite(startUrl, searchUrlTemplate)
    ? buildSearchUrl(searchUrlTemplate, firstOnSite.text)
    : startUrl;
}

function createPlan({ goal, values, page }: DecisionContext, sites: SiteRegistry): CompiledGoal {
  const { steps, unhandled } = compileGoal(goal, sites, values);
  const [first] = steps;
  const hasNoSite = isNonWebUrl(page.url) && (!page.url.startsWith("android-app:") || /launcher/.test(page.url));
  // A search engine's result list does not satisfy a goal, so a result is opened too.
  const needsResult = hasNoSite && steps.length === 1 && first?.action === "search" && unhandled.length === 0;
  return { steps: needsResult ? [first, { action: "open_result", clause: first.clause }] : steps, unhandled };
}

/** Compiles explicit instructions without a model. It proposes no action itself. */
export const createRulesDecider = (getSites: () => SiteRegistry, searchUrlTemplate: string): Decider => ({
  name: "rules",
  compile: (context) => createPlan(context, getSites()),
  getStartUrl: (goal, profileContext, steps) =>
    inferStartUrl(goal, profileContext, getSites(), searchUrlTemplate, steps),
});
