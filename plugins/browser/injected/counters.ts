/** List markers and CSS counters, whose values the browser does not expose to scripts. */

const BULLET_STYLE_PATTERN = /^(?:none|disc|circle|square|disclosure-\w+)$/;
const ROMAN_NUMERALS = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const LATIN_LETTERS = "abcdefghijklmnopqrstuvwxyz";
const GREEK_LETTERS = "αβγδεζηθικλμνξοπρστυφχψω";
const THAI_DIGITS = "๐๑๒๓๔๕๖๗๘๙";

function formatRoman(value: number): string {
  const [numeral, amount] = ROMAN_NUMERALS.find(([, amount]) => amount <= value) ?? [];
  return numeral && amount ? numeral + formatRoman(value - amount) : "";
}

const formatAlphabetic = (value: number, letters: string): string =>
  value > 0
    ? formatAlphabetic(Math.floor((value - 1) / letters.length), letters) + letters.charAt((value - 1) % letters.length)
    : "";

/** Any other `counterStyle` is written in decimal. */
export function formatCounter(value: number, counterStyle = "decimal"): string {
  let text = `${value}`;
  if (counterStyle === "decimal" || value < 1) return text;
  if (counterStyle === "decimal-leading-zero") return text.padStart(2, "0");
  if (counterStyle === "thai") return text.replace(/\d/g, (digit) => THAI_DIGITS.charAt(Number(digit)));
  if (counterStyle.endsWith("-roman") && value < 4000) text = formatRoman(value);
  else if (/^(?:lower|upper)-(?:alpha|latin|greek)$/.test(counterStyle))
    text = formatAlphabetic(value, counterStyle.endsWith("greek") ? GREEK_LETTERS : LATIN_LETTERS);
  return counterStyle.startsWith("upper") ? text.toUpperCase() : text;
}

export const isBulletStyle = (listStyleType: string): boolean => BULLET_STYLE_PATTERN.test(listStyleType);

/** The amount that a `counter-reset`, `counter-set` or `counter-increment` value gives for `name`. */
function getCounterAmount(declaration: string, name: string): number | undefined {
  const words = declaration.split(" ");
  return words.includes(name) ? Number(words[words.indexOf(name) + 1]) : undefined;
}

/** Computes the counters of one traversal. Each list and each counter is evaluated once. */
export class Counters {
  private readonly ordinals = new Map<Element, number>();
  /** By counter name and pseudo-element: the nested instances of the counter at each element. */
  private readonly valuesByName = new Map<string, Map<Element, Record<string, number[]>>>();

  getOrdinal(item: Element): number {
    if (this.ordinals.has(item)) return this.ordinals.get(item) ?? 1;
    const list = item.parentElement?.closest("ol,ul,menu") ?? item.parentElement;
    const listItems = (parent: Element): Element[] =>
      [...parent.children].flatMap((child) => {
        const { display } = getComputedStyle(child);
        if (display.includes("list-item")) return child;
        return display === "none" || child.matches("ol,ul,menu") ? [] : listItems(child);
      });
    const items = list ? listItems(list) : [];
    const step = list instanceof HTMLOListElement && list.reversed ? -1 : 1;
    const parseAttribute = (element: Element | null, name: string) =>
      Number.parseInt(element?.getAttribute(name) ?? "", 10);
    let ordinal = parseAttribute(list, "start");
    if (Number.isNaN(ordinal)) ordinal = step < 0 ? items.length : 1;
    for (const listItem of items) {
      const value = parseAttribute(listItem, "value");
      if (!Number.isNaN(value)) ordinal = value;
      this.ordinals.set(listItem, ordinal);
      ordinal += step;
    }
    return this.ordinals.get(item) ?? 1;
  }

  /** The instances of counter `name` at a pseudo-element, outermost first. */
  getValues(name: string, element: Element, pseudo: string, hasPseudo: (element: Element) => boolean): number[] {
    if (name === "list-item") return [this.getOrdinal(element.closest("li") ?? element)];
    const values = this.valuesByName.get(name) ?? evaluateCounter(name, hasPseudo);
    this.valuesByName.set(name, values);
    return values.get(element)?.[pseudo] ?? [];
  }
}

/** Applies the document's counter properties in tree order. An instance lasts until the end of its creator's parent. */
function evaluateCounter(name: string, hasPseudo: (element: Element) => boolean) {
  const valuesByElement = new Map<Element, Record<string, number[]>>();
  const instances: { value: number; scope: Element | null }[] = [];
  const applyStyle = ({ counterReset, counterIncrement, counterSet }: CSSStyleDeclaration, scope: Element | null) => {
    const [reset, increment, set] = [counterReset, counterIncrement, counterSet].map((declaration) =>
      declaration === "none" ? undefined : getCounterAmount(declaration, name),
    );
    if (reset !== undefined && instances.at(-1)?.scope === scope) instances.pop();
    if (reset !== undefined || (instances.length === 0 && (increment ?? set) !== undefined))
      instances.push({ value: reset ?? 0, scope });
    const instance = instances.at(-1);
    if (instance) instance.value = set ?? instance.value + (increment ?? 0);
  };
  const visitElement = (element: Element) => {
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    applyStyle(style, element.parentElement);
    const values: Record<string, number[]> | undefined = hasPseudo(element) ? {} : undefined;
    const visitPseudo = (pseudo: string) => {
      if (!values) return;
      const pseudoStyle = getComputedStyle(element, pseudo);
      if (pseudoStyle.content !== "none" && pseudoStyle.display !== "none") applyStyle(pseudoStyle, element);
      values[pseudo] = instances.map(({ value }) => value);
      valuesByElement.set(element, values);
    };
    visitPseudo("::marker");
    visitPseudo("::before");
    for (let child = element.firstElementChild; child; child = child.nextElementSibling) visitElement(child);
    visitPseudo("::after");
    while (instances.at(-1)?.scope === element) instances.pop();
  };
  visitElement(document.documentElement);
  return valuesByElement;
}
