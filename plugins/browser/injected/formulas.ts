import { truncateText } from "../../../src/text/index.ts";
import { collapseWhitespace } from "./flat-tree.ts";

const MAX_FORMULA_CHARS = 1000;
const MAX_FRACTION_PART_CHARS = 8;

const groupTerm = (text: string) => (/^(?:[−-]?[\d.]+|\p{L}|.|\([^()]*\))$/u.test(text) ? text : `(${text})`);

/** A space keeps a term from merging with a preceding number, exponent or denominator. */
function joinTerms(terms: string[]): string {
  return terms.reduce((text, term) => {
    const wouldMerge =
      (/\d$/.test(text) && /^\d/.test(term)) || (/[\^_/√][−-]?[\p{L}\d.]+$/u.test(text) && /^[\p{L}\d]/u.test(term));
    return wouldMerge ? `${text} ${term}` : text + term;
  }, "");
}

function linearizeNode(element: Element): string {
  const tag = element.localName;
  if (tag.startsWith("annotation") || !element.checkVisibility({ visibilityProperty: true })) return "";
  // U+2061 to U+2064 are invisible operators.
  if (!element.firstElementChild) return element.textContent.replace(/[\u2061-\u2064]/g, "").trim();
  const terms = [...element.children].map(linearizeNode);
  const [base = "", second = "", third = ""] = terms;
  switch (tag) {
    case "mfrac":
      return /^0\D*$/.test(element.getAttribute("linethickness") ?? "")
        ? `${base}, ${second}`
        : `${groupTerm(base)}/${groupTerm(second)}`;
    case "msup":
    case "mover":
      return `${/^\p{L}+$|\)$/u.test(base) ? base : groupTerm(base)}^${groupTerm(second)}`;
    case "msub":
    case "munder":
      return `${base}_${groupTerm(second)}`;
    case "msubsup":
    case "munderover":
      return `${base}_${groupTerm(second)}^${groupTerm(third)}`;
    case "msqrt":
      return `√${groupTerm(joinTerms(terms))}`;
    case "mroot":
      return `${groupTerm(base)}^(1/${groupTerm(second)})`;
    case "mfenced":
      return `(${terms.join(", ")})`;
    case "mtable":
      return terms.join("; ");
    case "mtr":
      return terms.join(", ");
    default:
      return joinTerms(terms);
  }
}

/** MathML in linear notation, such as `(a+1)/2` or `x^2`. */
export const linearizeFormula = (math: Element): string =>
  truncateText(collapseWhitespace(linearizeNode(math)), MAX_FORMULA_CHARS);

/** Typesetters draw a formula in an `aria-hidden` element, next to its visually hidden MathML. */
export function findAssistiveFormula(element: Element): Element | undefined {
  return (
    [element.previousElementSibling, element.nextElementSibling]
      .map((sibling) => sibling?.firstElementChild ?? undefined)
      .find((math) => math?.localName === "math" && (math.parentElement?.getBoundingClientRect().height ?? 0) <= 1) ??
    (element.localName === "mjx-math" || element.parentElement?.localName === "mjx-container"
      ? (element.parentElement?.querySelector("math") ?? undefined)
      : undefined)
  );
}

/** A fraction that is drawn as two stacked boxes with a rule between them. Empty for any other element. */
export function readStackedFraction(element: Element): string {
  const [top, bottom] = [element.firstElementChild, element.lastElementChild];
  if (!top || !bottom || top.nextElementSibling !== bottom || top.firstElementChild || bottom.firstElementChild)
    return "";
  const parts = [top.textContent.trim(), bottom.textContent.trim()];
  if (!parts.every((part) => part && part.length <= MAX_FRACTION_PART_CHARS && !/\p{L}{3}/u.test(part))) return "";
  const hasRule =
    getComputedStyle(top).borderBottomStyle !== "none" || getComputedStyle(bottom).borderTopStyle !== "none";
  const isStacked = hasRule && top.getBoundingClientRect().bottom <= bottom.getBoundingClientRect().top + 2;
  return isStacked ? parts.map(groupTerm).join("/") : "";
}
