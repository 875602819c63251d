/** Caches of document-wide queries, cleared by mutations that could change their results. */

type TextField = HTMLInputElement | HTMLTextAreaElement;

const INDEXED_ATTRIBUTES = new Set(["id", "for", "type"]);
const TEXT_FIELD_SELECTOR = 'textarea,input:not([type="checkbox" i],[type="radio" i],[type="hidden" i])';

let labelsByRoot = new WeakMap<Node, Map<Element, HTMLLabelElement[]>>();
let textFieldsByRoot = new WeakMap<Node, TextField[]>();

export function clearIndexes(): void {
  labelsByRoot = new WeakMap();
  textFieldsByRoot = new WeakMap();
}

export const invalidatesIndexes = ({ attributeName, addedNodes, removedNodes }: MutationRecord): boolean =>
  INDEXED_ATTRIBUTES.has(attributeName ?? "") ||
  [...addedNodes, ...removedNodes].some((node) => node instanceof Element);

function buildLabelIndex(root: Document | ShadowRoot): Map<Element, HTMLLabelElement[]> {
  const index = new Map<Element, HTMLLabelElement[]>();
  for (const label of root.querySelectorAll("label")) {
    const { control } = label;
    if (control) index.set(control, [...(index.get(control) ?? []), label]);
  }
  return index;
}

/** The native `labels` property scans the whole document on every access. */
export function getLabels(element: Element): HTMLLabelElement[] {
  const root = element.getRootNode();
  if (!labelsByRoot.has(root) && (root instanceof Document || root instanceof ShadowRoot))
    labelsByRoot.set(root, buildLabelIndex(root));
  return labelsByRoot.get(root)?.get(element) ?? [];
}

/** Includes invisible fields. */
export function getTextFields(root: Document | ShadowRoot): TextField[] {
  const fields = textFieldsByRoot.get(root) ?? [...root.querySelectorAll<TextField>(TEXT_FIELD_SELECTOR)];
  textFieldsByRoot.set(root, fields);
  return fields;
}
