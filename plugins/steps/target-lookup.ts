import type { Control, NamedTarget, Operation, Step, StepContext, Target } from "../../src/core/index.ts";
import { getEquivalentRoles, LookupFailure } from "../../src/runtime/index.ts";
import { foldText, hasPhrase } from "../../src/text/index.ts";
import { quoteText, removeFragment } from "../../src/util/index.ts";
import { containsAllTerms, findBestMatches, type MatchMode } from "./label-matching.ts";
import { PERIPHERAL_REGION } from "./patterns.ts";

const MAX_RANKED_CONTROLS = 40;
/** An index needs every control with the name. */
const MAX_INDEXED_CONTROLS = 400;
const GENERIC_CONTAINER =
  /^(?:(?:top|bottom|left|right|main|side|nav\w*|sidebar|menu|footer|header|list|table|index|contents|page|site|this|dialog|form|toolbar|bar|of) ?)+$/i;

type ControlFilter = (control: Control) => boolean;

export interface Lookup {
  /** Several only if the name is ambiguous. */
  matches: Control[];
  /** The target that matched. */
  target?: Target;
  isExact?: boolean;
}

export const listParses = (step: Step): Operation[] => [step, ...(step.alternatives ?? [])];

export const listTargets = (step: Step): Target[] =>
  listParses(step).flatMap((parse) => ("target" in parse && parse.target) || []);

/** The names without a container or an index, which may therefore be the name of a page. */
export const listPlainNames = (step: Step): string[] =>
  listTargets(step).flatMap((target) => ("name" in target && !target.within && !target.index && target.name) || []);

/** The name without stop words. */
export const getShortestName = (step: Step): string =>
  listPlainNames(step).toSorted((a, b) => a.length - b.length)[0] ?? "";

/** `target` with the name and role that the page gives its control. */
export function toPageTarget({ role, name }: Control, target?: Target): NamedTarget {
  const namedTarget = target && "name" in target ? target : { name: "" };
  if (namedTarget.role === "textarea" && !namedTarget.name && (namedTarget.index || !name)) return namedTarget;
  return { ...namedTarget, role, name: namedTarget.index ? namedTarget.name : name || namedTarget.name };
}

export const getSingleItem = <T>(items: T[]): T | undefined => (items.length === 1 ? items[0] : undefined);
export const getAtPosition = <T>(items: T[], index: number): T | undefined => items.at(index > 0 ? index - 1 : index);

function haveSameDestination(controls: Control[]): boolean {
  const urls = controls.map(({ href = "" }) => (href.startsWith("http") && !href.endsWith("#") ? href : ""));
  // A link to a page and a link to one of its fragments open the same document.
  return urls.some((url) => url && urls.every((other) => other === url || removeFragment(other) === url));
}

const isParent = ({ traits: { hints } }: Control, child: Control) =>
  hints !== "" && child.traits.ancestorLabels.startsWith(hints.slice(0, 40));

function disambiguateMatches(matches: Control[], expectedRole: string | undefined): Control[] {
  const preferences: ControlFilter[] = [
    ({ role }) => role === expectedRole,
    ({ traits }) => traits.region === "dialog",
    ({ disabled }) => !disabled,
    // A tab or a menu item often wraps a link with the same name.
    ({ role }) => role !== "link" && matches.length === 2 && matches.some(({ href }) => href?.includes("#")),
    // A click on a button also reaches the header that wraps it.
    (control) =>
      matches.length === 2 && matches.some((other) => other.role !== control.role && isParent(other, control)),
  ];
  let preferred = matches;
  for (const isPreferred of preferences) if (preferred.some(isPreferred)) preferred = preferred.filter(isPreferred);
  if (!haveSameDestination(preferred)) return preferred;
  const primaryLink = preferred.find(({ traits }) => !PERIPHERAL_REGION.test(traits.region ?? ""));
  return primaryLink ? [primaryLink] : preferred.slice(0, 1);
}

async function listControls({ name, role, within, index }: NamedTarget, query: string, context: StepContext) {
  if (index || !name) {
    const roles = !name && role ? getEquivalentRoles(role === "textarea" ? "textbox" : role) : undefined;
    const options = { query: name || undefined, roles, inDocumentOrder: true, controls: MAX_INDEXED_CONTROLS };
    return (await context.observePage({ ...options, textChars: 0 })).controls;
  }
  const page = await context.getPage();
  // A page without a fingerprint was observed without traits.
  if (page.fingerprint && page.controls.length === page.total.controls) return page.controls;
  const options = { query: [query, within].filter(Boolean).join(" "), controls: MAX_RANKED_CONTROLS, textChars: 0 };
  return (await context.observePage(options)).controls;
}

async function filterByContainer(matches: Control[], within: string, { observePage }: StepContext) {
  const contained = matches.filter(({ context = "", traits }) =>
    hasPhrase(foldText(`${context} ${traits.ancestorLabels} ${traits.region}`), foldText(within)),
  );
  const match = getSingleItem(matches);
  if (contained.length > 0 || !match) return contained;
  // A control with a unique name has no `context`, so the container is looked up in the page's text.
  const { text, title } = await observePage({ query: within, controls: 0, textChars: 1000 });
  const hasContainer =
    GENERIC_CONTAINER.test(within) || (!match.context && containsAllTerms(`${title} ${text}`, within));
  return hasContainer ? matches : [];
}

/** The pseudo-role `textarea` is a multi-line field. A `textbox` is one only if the page has no single-line field. */
function matchByRole(controls: Control[], role: string | undefined): Control[] {
  if (role === "textarea") return controls.filter(({ traits }) => traits.field === "multiline");
  const matches = controls.filter((control) => control.role === role);
  const singleLineMatches = matches.filter(({ traits }) => traits.field !== "multiline");
  return [singleLineMatches, matches].find(({ length }) => length > 0) ?? controls;
}

function matchByName(controls: Control[], { name, role }: NamedTarget, mode: MatchMode): Control[] {
  if (!name) return matchByRole(controls, role);
  const matches = findBestMatches(controls, (control) => control.name, name, mode);
  // An unnamed control is matched by its adjacent text.
  const getOtherLabel = (control: Control) =>
    control.placeholder ?? (control.name ? "" : (control.context?.split(" · ")[0] ?? ""));
  return matches.length > 0 ? matches : findBestMatches(controls, getOtherLabel, name, "exact");
}

/** An exact match of any target precedes a fuzzy one. */
export async function findControls(
  targets: Target[],
  context: StepContext,
  mode: MatchMode,
  isEligible: ControlFilter = () => true,
): Promise<Lookup> {
  const [first] = targets;
  if (first && "ref" in first) {
    const { controls } = await context.observePage({ controls: Infinity, textChars: 0 });
    return { matches: controls.filter((control) => control.ref === first.ref && isEligible(control)), target: first };
  }
  const namedTargets = targets.filter((target) => "name" in target);
  const shortestFirst = namedTargets.filter(({ name }) => name).sort((a, b) => a.name.length - b.name.length);
  for (const passMode of mode === "fuzzy" ? (["exact", "fuzzy"] as const) : [mode]) {
    for (const target of namedTargets) {
      // Variants that differ only in stop words share one observation.
      const core = shortestFirst.find((other) => target.name.includes(other.name) && other.within === target.within);
      const controls = await listControls(target, core?.name ?? "", context);
      let matches = matchByName(controls.filter(isEligible), target, passMode);
      if (target.within) matches = await filterByContainer(matches, target.within, context);
      if (target.index) matches = [getAtPosition(matches, target.index) ?? []].flat();
      if (matches.length > 0)
        return { matches: disambiguateMatches(matches, target.role), target, isExact: passMode === "exact" };
    }
  }
  return { matches: [] };
}

/** Returns the only match, or throws `not_found` or `ambiguous`. */
export function requireUniqueMatch({ matches }: Lookup, step: Step): Control {
  const [match, duplicate] = matches;
  const [first] = listTargets(step);
  const name = getShortestName(step) || (first && "name" in first ? first.name || first.role : undefined);
  const description = quoteText(name ?? JSON.stringify(first ?? ""));
  if (!match) throw new LookupFailure("not_found", `No control on this page matches ${description}.`);
  if (duplicate) throw new LookupFailure("ambiguous", `Several controls match ${description}.`, matches);
  return match;
}

/** Returns the current state of a control that an action used. */
export async function refreshControl({ ref, role, name }: Control, { observePage }: StepContext) {
  const options = { query: name || undefined, includeNonMatching: true, roles: [role], controls: 100, textChars: 0 };
  const { controls } = await observePage(options);
  return controls.find((control) => control.ref === ref) ?? getSingleItem(controls.filter((c) => c.name === name));
}
