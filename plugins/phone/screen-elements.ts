import QuickLRU from "quick-lru";
import { getContextLabel, getName, isControl, isEditable } from "./controls.ts";
import { hasArea, type ViewNode } from "./hierarchy.ts";

const MAX_REFS = 20_000;

/** Views have no stable id across dumps, so a ref is assigned to a key built from class, resource id, name and context. */
export class RefRegistry {
  private readonly refsByKey = new QuickLRU<string, string>({ maxSize: MAX_REFS });
  private refCount = 0;

  getRef(identityKey: string): string {
    const existingRef = this.refsByKey.get(identityKey);
    if (existingRef) return existingRef;
    const ref = `e${++this.refCount}`;
    this.refsByKey.set(identityKey, ref);
    return ref;
  }
}

/** A view that a reply can list: a control, or static text. */
export interface ScreenElement {
  node: ViewNode;
  ref: string;
  name: string;
  context?: string;
  isOperable: boolean;
  /** Differs between two dumps if the view was added or changed. */
  stateKey: string;
}

function createStateKey(ref: string, { attributes, children }: ViewNode): string {
  let stateKey = `${ref},${attributes.text},${attributes.checked},${attributes.selected},${attributes.enabled},${attributes.focused}`;
  for (const child of children) {
    stateKey += `,${child.attributes.checked}`;
    for (const grandchild of child.children) stateKey += `,${grandchild.attributes.checked}`;
  }
  return stateKey;
}

function findDuplicates(values: string[]): Set<string> {
  const [visited, duplicates] = [new Set<string>(), new Set<string>()];
  for (const value of values) (visited.has(value) ? duplicates : visited).add(value);
  return duplicates;
}

export function collectElements(nodes: ViewNode[], refRegistry: RefRegistry): ScreenElement[] {
  const controls = new Set(nodes.filter(isControl));
  const namedNodes = nodes
    .filter((node) => controls.has(node) || (node.label && hasArea(node)))
    .map((node) => ({ node, name: getName(node), isOperable: controls.has(node) }));
  const duplicateNames = findDuplicates(namedNodes.filter(({ isOperable }) => isOperable).map(({ name }) => name));
  const keyedNodes = namedNodes.map(({ node, name, isOperable }) => {
    const context = isOperable && (!name || duplicateNames.has(name)) ? getContextLabel(node) : undefined;
    const { package: packageName, class: className, "resource-id": resourceId } = node.attributes;
    const identityKey = [packageName, className, resourceId, isEditable(node) ? "" : name, context].join("\n");
    return { node, name, isOperable, context, identityKey };
  });
  const duplicateKeys = findDuplicates(keyedNodes.map(({ identityKey }) => identityKey));
  return keyedNodes.map(({ node, name, isOperable, context, identityKey }) => {
    const ref = refRegistry.getRef(duplicateKeys.has(identityKey) ? `${identityKey}${node.bounds}` : identityKey);
    return { node, ref, name, context, isOperable, stateKey: createStateKey(ref, node) };
  });
}
