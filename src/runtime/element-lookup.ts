import type { Control } from "../core/index.ts";
import { foldText, hasPhrase, normalizeText } from "../text/index.ts";
import { describeControl, Failure } from "../util/index.ts";
import { formatElement } from "./element-format.ts";

const MAX_CANDIDATES = 10;
/** Callers cannot distinguish these, so a lookup of one matches the others. */
const TEXT_ROLES = ["textbox", "searchbox", "combobox", "spinbutton"];

export function getEquivalentRoles(role: string): string[] {
  const lowerCaseRole = role.toLowerCase();
  return TEXT_ROLES.includes(lowerCaseRole) ? TEXT_ROLES : [lowerCaseRole];
}

/** True for one control, and for links that have the same URL. */
export function areInterchangeable(controls: Control[]): boolean {
  const href = controls[0]?.href;
  if (controls.length === 1) return true;
  return href !== undefined && /^https?:/.test(href) && !href.endsWith("#") && controls.every((c) => c.href === href);
}

/** An unnamed control is matched by its adjacent text. */
const getLabels = ({ name, context = "", placeholder }: Control): string[] =>
  [name || (context.split(" · ")[0] ?? ""), placeholder].filter((label) => label !== undefined);

/** From strictest to loosest: exact, normalized, without accents, without spaces, a part of the label. */
function createLabelMatchers(name: string): ((label: string) => boolean)[] {
  if (!name) return [() => true];
  const normalized = normalizeText(name);
  return [
    (label) => label === name.trim(),
    (label) => normalizeText(label) === normalized,
    (label) => foldText(label) === foldText(normalized),
    (label) => normalizeText(label).replaceAll(" ", "") === normalized.replaceAll(" ", ""),
    (label) => hasPhrase(normalizeText(label), normalized),
  ];
}

/** No control, or more than one, matches a step's target. */
export class LookupFailure extends Failure {
  constructor(
    code: "ambiguous" | "not_found",
    message: string,
    readonly candidates: Control[] = [],
    pageUrl = "",
  ) {
    super(code, message, {
      hint:
        code === "ambiguous"
          ? "Pass the ref of the one you mean."
          : "Pick one of the candidates by ref, or search the page with jev_read and a query.",
      details: { candidates: candidates.slice(0, MAX_CANDIDATES).map((control) => formatElement(control, pageUrl)) },
    });
  }
}

/** Returns the one control that matches `target`, or throws `ambiguous` or `not_found` with candidates. */
export function findControlByName(controls: Control[], target: { role?: string; name: string }, url: string): Control {
  const roles = target.role ? getEquivalentRoles(target.role) : undefined;
  const roleMatches = controls.filter((control) => roles?.includes(control.role) ?? true);
  for (const matchesLabel of createLabelMatchers(target.name)) {
    const nameMatches = roleMatches.filter((control) => getLabels(control).some(matchesLabel));
    const exactRoleMatches = nameMatches.filter((control) => control.role === target.role);
    const matches = exactRoleMatches.length > 0 ? exactRoleMatches : nameMatches;
    if (!matches[0]) continue;
    if (areInterchangeable(matches)) return matches[0];
    throw new LookupFailure(
      "ambiguous",
      `More than one control matches ${describeControl(target)}. Nothing was done.`,
      matches,
      url,
    );
  }
  throw new LookupFailure(
    "not_found",
    `The page has no visible ${describeControl(target)}. Nothing was done.`,
    controls,
    url,
  );
}
