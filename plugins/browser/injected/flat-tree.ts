/** The flat tree: a shadow root replaces its host's children, and assigned nodes replace a slot's. */

const closedRootsByHost = new WeakMap<Element, ShadowRoot>();
/** `assignedSlot` is null for slots in closed roots, so assignments are recorded during traversal. */
const slotsByAssignedNode = new WeakMap<Node, HTMLSlotElement>();

// A form's named fields shadow its properties, so a field named "firstChild" must not be read as one.
const firstChildGetter = Object.getOwnPropertyDescriptor(Node.prototype, "firstChild")?.get;

export const registerClosedRoot = (root: ShadowRoot): unknown => closedRootsByHost.set(root.host, root);

export const getShadowRoot = (element: Element): ShadowRoot | undefined =>
  element.shadowRoot ?? closedRootsByHost.get(element);

export function getChildren(element: Element): Node[] {
  if (element instanceof HTMLSlotElement) {
    const assignedNodes = element.assignedNodes();
    for (const node of assignedNodes) slotsByAssignedNode.set(node, element);
    if (assignedNodes.length > 0) return assignedNodes;
  }
  const children: Node[] = [];
  let child: Node | null = firstChildGetter?.call(getShadowRoot(element) ?? element);
  for (; child; child = child.nextSibling) children.push(child);
  return children;
}

export function getParent(node: Node): Element | null {
  const parent = slotsByAssignedNode.get(node) ?? node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/** Yields `element` itself, then its ancestors, nearest first. */
export function* iterateAncestors(element: Element): Generator<Element> {
  for (let current: Element | null = element; current; current = getParent(current)) yield current;
}

export const containsElement = (ancestor: Element, element: Element): boolean =>
  iterateAncestors(element).some((current) => current === ancestor);

/** The innermost element at a point. A hit on slotted text reports the host, so each shadow root is queried too. */
export function getElementAtPoint(x: number, y: number): Element | null {
  let hit = document.elementFromPoint(x, y);
  for (let innerHit = hit ?? undefined; innerHit;) {
    hit = innerHit;
    const root = getShadowRoot(innerHit);
    innerHit = root?.elementsFromPoint(x, y).find((element) => element.getRootNode() === root);
  }
  return hit;
}

export function getFocusedElement(): Element | null {
  let focused = document.activeElement;
  for (let inner = focused; inner; inner = getShadowRoot(inner)?.activeElement ?? null) focused = inner;
  return focused === document.body ? null : focused;
}

const COLLAPSIBLE_PATTERN = /[^\S ]|^ | $| {2}|[\u200b\ue000-\uf8ff]/;

/** Private-use characters (icon fonts) count as whitespace. Zero-width spaces are removed, as they render as nothing. */
export const collapseWhitespace = (text: string): string =>
  COLLAPSIBLE_PATTERN.test(text)
    ? text
        .replaceAll("\u200b", "")
        .replace(/[\s\ue000-\uf8ff]+/g, " ")
        .trim()
    : text;
