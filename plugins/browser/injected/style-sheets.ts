/** Finds the selectors through which an element can be restyled although neither it nor an ancestor was mutated. */

/** Pseudo-classes that only a DOM mutation can change. The first group depends on other elements than ancestors. */
const STRUCTURAL_PATTERN = /^:(?:has|empty|(?:nth|first|last|only)-[a-z-]+)$/;
const LOCAL_PATTERN = /^:(?:not|is|where|root|scope|link|any-link|visited|lang)$/;
const LITERAL_PATTERN = /\\.|"(?:[^"\\]|\\.)*"/g;
const PSEUDO_ELEMENT_PATTERN = /(?<!\\)::[\w-]+(?:\([^()]*\))?/g;

export interface DynamicSelector {
  selector: string;
  /** The pseudo-classes in `selector` that can change without a mutation, such as `:hover`. */
  states: string[];
}

export interface StyleSheets {
  /** Changes with any edit through the CSSOM, which produces no mutation record. */
  text: string;
  selectorTexts: string[];
  /** `selectorTexts` does not describe every dependency: a sheet is cross-origin, or has nested or container rules. */
  isOpaque: boolean;
}

export function getRules(sheet: CSSStyleSheet): CSSRuleList | undefined {
  try {
    return sheet.cssRules;
  } catch {
    // A cross-origin sheet throws a SecurityError. The page cannot edit it either.
    return undefined;
  }
}

/** Returns undefined if the sheets of `roots` have more than `maxRules` rules. */
export function readStyleSheets(roots: DocumentOrShadowRoot[], maxRules: number): StyleSheets | undefined {
  const result: StyleSheets = { text: "", selectorTexts: [], isOpaque: false };
  const sheetIndexes = new Map<CSSStyleSheet, number>();
  const topLevelRules: CSSRuleList[] = [];
  let ruleCount = 0;

  const addRules = (rules: CSSRuleList) => {
    ruleCount += rules.length;
    for (let index = 0; index < rules.length && ruleCount <= maxRules; index++) {
      const rule = rules[index];
      if (rule instanceof CSSStyleRule) {
        result.selectorTexts.push(rule.selectorText);
        result.isOpaque ||= rule.cssRules.length > 0;
      } else if (rule instanceof CSSImportRule && rule.styleSheet) addSheet(rule.styleSheet);
      else if (rule instanceof CSSContainerRule || rule instanceof CSSScopeRule) result.isOpaque = true;
      else if (rule instanceof CSSGroupingRule) {
        if (rule instanceof CSSMediaRule) result.text += matchMedia(rule.conditionText).matches;
        addRules(rule.cssRules);
      }
    }
  };
  const addSheet = (sheet: CSSStyleSheet) => {
    // Components share one adopted sheet between many roots.
    if (!sheetIndexes.has(sheet)) {
      sheetIndexes.set(sheet, sheetIndexes.size);
      const rules = getRules(sheet);
      result.text += `${sheet.disabled}${sheet.media.mediaText}`;
      result.isOpaque ||= !rules;
      if (rules) {
        topLevelRules.push(rules);
        addRules(rules);
      }
    }
    result.text += `${sheetIndexes.get(sheet)},`;
  };

  for (const { styleSheets, adoptedStyleSheets } of roots) {
    for (const sheet of [...styleSheets, ...adoptedStyleSheets]) addSheet(sheet);
    result.text += ";";
  }
  if (ruleCount > maxRules) return undefined;
  for (const rules of topLevelRules) for (const { cssText } of rules) result.text += cssText;
  return result;
}

/** Replaces escapes and strings with filler of the same length, so that their characters are not read as syntax. */
const maskLiterals = (selector: string) => selector.replace(LITERAL_PATTERN, (literal) => "_".repeat(literal.length));

function splitSelectorList(selectorText: string): string[] {
  const selectors: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: character, index } of maskLiterals(`${selectorText},`).matchAll(/[(),]/g)) {
    if (character !== ",") depth += character === "(" ? 1 : -1;
    else if (depth === 0) {
      selectors.push(selectorText.slice(start, index).trim());
      start = index + 1;
    }
  }
  return selectors;
}

/** A pseudo-element is replaced by its originating element, which `querySelectorAll` can return. */
export function findDynamicSelectors(selectorTexts: string[]): DynamicSelector[] {
  const selectors = selectorTexts
    .filter((selectorText) => /[:+~]/.test(selectorText))
    .flatMap(splitSelectorList)
    .map((selector) => selector.replace(PSEUDO_ELEMENT_PATTERN, ":where(*)"));
  return [...new Set(selectors)].flatMap((selector) => {
    const syntax = maskLiterals(selector);
    const pseudoClasses = syntax.match(/:(?:state|dir)\([\w-]+\)|:[\w-]+/g) ?? [];
    const nonLocal = pseudoClasses.filter((pseudoClass) => !LOCAL_PATTERN.test(pseudoClass));
    const states = nonLocal.filter((pseudoClass) => !STRUCTURAL_PATTERN.test(pseudoClass));
    return nonLocal.length > 0 || /[+~] /.test(syntax) ? [{ selector, states }] : [];
  });
}
