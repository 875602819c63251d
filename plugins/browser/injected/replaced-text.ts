import { findAssistiveFormula, linearizeFormula, readStackedFraction } from "./formulas.ts";
import { getIconSymbol, getIconText } from "./graphics.ts";
import type { ElementContext, TraversalContext } from "./traversal-context.ts";
import { isTextHidden } from "./visibility.ts";

/** Reversing such text cannot separate a combining mark from its base, or undo a right-to-left script. */
const REVERSIBLE_PATTERN = /^[ -~\p{Sc}]+$/u;

interface Placement {
  isInlineBox: boolean;
  isInCell: boolean;
  /** Text precedes the element in its line. */
  isInLine: boolean;
  /** A rule or inline style may reverse the text. */
  mayBeStyled: boolean;
}

/** Text that is stored backwards and drawn in reverse, as is done to numbers and addresses. */
function readReversedText({ element, style }: ElementContext): string {
  if (element.firstElementChild || !style.unicodeBidi.endsWith("override") || style.direction !== "rtl") return "";
  const text = element.textContent.trim();
  return REVERSIBLE_PATTERN.test(text) ? [...text].reverse().join("") : "";
}

function readDrawnText(context: ElementContext, { isInlineBox, mayBeStyled }: Placement): string {
  const { element, tag, attributes } = context;
  const formula = tag.name === "math" ? element : attributes.includes("aria-hidden") && findAssistiveFormula(element);
  if (formula) return linearizeFormula(formula);
  const fraction = isInlineBox && !tag.isLeaf && tag.name !== "button" && readStackedFraction(element);
  return fraction || (tag.name === "bdo" || (mayBeStyled && tag.isPhrase) ? readReversedText(context) : "");
}

/** The text of a formula, an icon or reversed text, which replaces the element's content. Empty for other elements. */
export function getReplacementText(context: ElementContext, parent: TraversalContext, placement: Placement): string {
  const { element, style, attributes, item } = context;
  const drawnText = readDrawnText(context, placement);
  if (drawnText) return isTextHidden(element, style, attributes) ? "" : drawnText;
  const label = getIconText(context, placement.isInCell);
  // An icon in a cell is read only if the cell has no text.
  if (!item) return label || (placement.isInCell ? "" : getIconSymbol(context));
  if (!label || (item.isImplicit && item === parent.item)) return label;
  // The icon of a control is already its name. A link can also wrap content.
  return item.role === "link" && (placement.isInLine || placement.isInCell || /\d/.test(label)) ? label : "";
}
