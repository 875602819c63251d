import { getRules } from "./style-sheets.ts";
import type { TagInfo } from "./tags.ts";

/** Beyond this, scanning the rules costs more than sampling the elements. */
const MAX_SCANNED_RULES = 1200;
/** A smaller sheet is scanned in each traversal, because scripts can edit a rule in place. */
const MIN_CACHED_RULES = 100;
const MAX_NUMBER_CHARS = 24;
const TEXT_BLOCK_PATTERN = /^(?:p|li|td|th|dd)$/;
const TEXT_STYLE_PATTERN = /line-through|-override|text-decoration[^;]*var\(/;
const PSEUDO_PATTERN = /::(?:before|after|marker)/g;
/** Empty strings and icon font glyphs. */
const TEXTLESS_CONTENT_PATTERN = /^(?:|none|normal|"[\s\ue000-\uf8ff]*"|url\([^)]*\))$/;
/** `Element.matches` cannot evaluate these as the style sheet does. */
const CONTEXTUAL_SELECTOR_PATTERN = /&|:scope|:host|::slotted|::part|\|/;

interface SheetScan {
  topLevelCount: number;
  ruleCount: number;
  hasTextStyles: boolean;
  /** Undefined if the sheet is unreadable, too large, or has a contextual selector. */
  selectors: string[] | undefined;
}

const scansBySheet = new WeakMap<CSSStyleSheet, SheetScan>();

function scanRules(rules: CSSRuleList | undefined, scan: SheetScan): void {
  scan.ruleCount += rules?.length ?? 0;
  if (!rules || scan.ruleCount > MAX_SCANNED_RULES) scan.selectors = undefined;
  for (let index = 0, rule = rules?.[0]; rule && scan.selectors; rule = rules?.[++index]) {
    if (rule instanceof CSSImportRule) scanRules(rule.styleSheet ? getRules(rule.styleSheet) : undefined, scan);
    scan.hasTextStyles ||= TEXT_STYLE_PATTERN.test(rule.cssText);
    if (rule instanceof CSSStyleRule) {
      const { selectorText } = rule;
      if (selectorText.includes("::") && !TEXTLESS_CONTENT_PATTERN.test(rule.style.content)) {
        if (CONTEXTUAL_SELECTOR_PATTERN.test(selectorText)) scan.selectors = undefined;
        else scan.selectors?.push(selectorText.replace(PSEUDO_PATTERN, ":where(*)"));
      }
    }
    if ((rule instanceof CSSGroupingRule || rule instanceof CSSStyleRule) && rule.cssRules.length > 0)
      scanRules(rule.cssRules, scan);
  }
}

function scanSheet(sheet: CSSStyleSheet): SheetScan {
  const rules = getRules(sheet);
  const topLevelCount = rules?.length ?? 0;
  const cached = scansBySheet.get(sheet);
  if (cached?.topLevelCount === topLevelCount && cached.ruleCount >= MIN_CACHED_RULES) return cached;
  const scan: SheetScan = { topLevelCount, ruleCount: 0, hasTextStyles: false, selectors: [] };
  scanRules(rules, scan);
  scansBySheet.set(sheet, scan);
  return scan;
}

const hasPseudoText = (element: Element) =>
  ["::before", "::after"].some((pseudo) => !TEXTLESS_CONTENT_PATTERN.test(getComputedStyle(element, pseudo).content));

/**
 * Finds the elements that may have generated text. Reading the pseudo-element styles of every element would double the
 * cost of a traversal, so the style sheets' selectors are matched instead. Where a sheet cannot be scanned, one element
 * of each kind is sampled.
 */
export class PseudoRules {
  /** If false, only markup and inline styles can strike text through or reverse it. */
  mayHaveTextStyles = false;
  private readonly scannedSheets = new Set<CSSStyleSheet>();
  private readonly selectors = new Set<string>();
  private readonly samplesByKind = new Map<string, boolean>();
  private selectorList = "";
  private ruleCount = 0;
  private isIncomplete = false;

  addRoot(root: Document | ShadowRoot): void {
    const selectorCount = this.selectors.size;
    for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) {
      if (this.scannedSheets.has(sheet)) continue;
      this.scannedSheets.add(sheet);
      const scan = this.ruleCount > MAX_SCANNED_RULES ? undefined : scanSheet(sheet);
      this.ruleCount += scan?.selectors ? scan.ruleCount : 0;
      this.isIncomplete ||= !scan?.selectors;
      this.mayHaveTextStyles ||= this.isIncomplete || scan?.hasTextStyles === true;
      for (const selector of scan?.selectors ?? []) this.selectors.add(selector);
    }
    // `:is` ignores a selector that is invalid without its pseudo-element.
    if (this.selectors.size > selectorCount) this.selectorList = `:is(${[...this.selectors].join()})`;
  }

  /** Menus hold most of a page's kinds of element, and no values, so `isInMenu` skips the sampling. */
  mayHaveText(element: Element, tag: TagInfo, isInMenu = false): boolean {
    if (tag.name === "q" || (this.selectorList && element.matches(this.selectorList))) return true;
    // A custom element can style itself from a shadow root that has not been added yet.
    if (isInMenu || (!this.isIncomplete && !tag.isCustom)) return false;
    const isWrapper = element.firstElementChild !== null;
    if (
      isWrapper &&
      !tag.isPhrase &&
      !tag.isHeading &&
      !tag.isCustom &&
      !TEXT_BLOCK_PATTERN.test(tag.name) &&
      !isNumber(element)
    )
      return false;
    const kind = getElementKind(element, tag.name, !isWrapper && /\d/.test(element.textContent));
    const hasText = this.samplesByKind.get(kind) ?? hasPseudoText(element);
    this.samplesByKind.set(kind, hasText);
    return hasText;
  }
}

/** Whether a wrapper holds nothing but a number, as in `<div><b>3.2</b>%</div>`. */
function isNumber(wrapper: Element): boolean {
  if (wrapper.childElementCount > 1 || wrapper.firstElementChild?.firstElementChild) return false;
  const text = wrapper.textContent.trim();
  return text.length <= MAX_NUMBER_CHARS && /\d/.test(text);
}

/** What selectors usually test. A sign or unit changes a number, so an element with digits is told apart further. */
function getElementKind(element: Element, tagName: string, hasDigits: boolean): string {
  const parent = element.parentElement;
  const className = element.getAttribute("class");
  let kind = `${tagName} ${className}`;
  if (hasDigits || className === null) kind += ` ${parent?.getAttribute("class")}`;
  if (hasDigits) kind += ` ${parent?.parentElement?.getAttribute("class")}`;
  if (element instanceof HTMLTableCellElement) kind += element.cellIndex;
  for (const name of element.getAttributeNames()) {
    if (!name.startsWith("data-")) continue;
    const value = element.getAttribute(name) ?? "";
    kind += /^\D{0,16}$/.test(value) && tagName !== "a" ? ` ${name}=${value}` : ` ${name}`;
  }
  return kind;
}
