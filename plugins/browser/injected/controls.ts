import type { Control } from "../../../src/core/index.ts";
import { truncateText } from "../../../src/text/index.ts";
import { getControlState } from "./control-state.ts";
import { collapseWhitespace } from "./flat-tree.ts";
import { getFieldKind } from "./roles.ts";
import { listOptionNames } from "./select-options.ts";
import type { SnapshotItem } from "./snapshot.ts";
import type { SnapshotIndex } from "./snapshot-index.ts";
import { TraitReader } from "./traits.ts";

const TIME_PATTERN = /\d+:\d+(?::\d+)?|\d+ ?\p{L}+ ago/gu;

interface Identity {
  /** The role, name and href. */
  key: string;
  /** The first context line, which distinguishes controls with equal keys. */
  rowText: string;
}

interface RefBinding extends Identity {
  ref: string;
  element: WeakRef<Element>;
}

const bindingsByRef = new Map<string, RefBinding>();
const bindingsByElement = new WeakMap<Element, RefBinding>();
const cleanupRegistry = new FinalizationRegistry<string>((ref) => bindingsByRef.delete(ref));
let refPrefix = "";
let refCount = 0;

export function setRefPrefix(prefix: string): void {
  refPrefix = prefix;
}

function getAbsoluteHref(element: Element): string | undefined {
  const href = element.getAttribute("href");
  return href === null ? undefined : truncateText(URL.parse(href, document.baseURI)?.href ?? href, 4000);
}

function getIdentity(item: SnapshotItem, page: SnapshotIndex, href = getAbsoluteHref(item.element)): Identity {
  const rowText = page.getContextLines(item)[0]?.replace(TIME_PATTERN, "") ?? "";
  return { key: `${item.role}|${page.getName(item)}|${href}`, rowText };
}

const isSameIdentity = (a: Identity, b: Identity) =>
  a.key === b.key && (!a.rowText || !b.rowText || a.rowText === b.rowText);

/** Pages recycle elements. One whose identity changed gets a new ref, and its old ref becomes stale. */
function getOrCreateRef(item: SnapshotItem, page: SnapshotIndex, href: string | undefined): string {
  const identity = getIdentity(item, page, href);
  const existing = bindingsByElement.get(item.element);
  if (existing && isSameIdentity(existing, identity)) {
    existing.rowText ||= identity.rowText;
    return existing.ref;
  }
  if (existing) bindingsByRef.delete(existing.ref);
  const binding = { ref: `${refPrefix}e${++refCount}`, element: new WeakRef(item.element), ...identity };
  bindingsByRef.set(binding.ref, binding);
  bindingsByElement.set(item.element, binding);
  cleanupRegistry.register(item.element, binding.ref);
  return binding.ref;
}

/** Does not verify the element's identity. */
export const getElementByRef = (ref: string): Element | undefined => bindingsByRef.get(ref)?.element.deref();

/** Returns undefined if the control was removed or its identity changed. */
export function getItemByRef(ref: string, page: SnapshotIndex): SnapshotItem | undefined {
  const binding = bindingsByRef.get(ref);
  const element = binding?.element.deref();
  const item = element && page.getItem(element);
  return binding && item && isSameIdentity(binding, getIdentity(item, page)) ? item : undefined;
}

/** The properties that change only with a DOM mutation, and can therefore be cached per snapshot. */
type StaticProperties = Pick<Control, "ref" | "role" | "name" | "context" | "href" | "placeholder">;

const cachesByPage = new WeakMap<
  SnapshotIndex,
  { properties: Map<SnapshotItem, StaticProperties>; traitReader: TraitReader }
>();

function readStaticProperties(item: SnapshotItem, page: SnapshotIndex): StaticProperties {
  const { element, role } = item;
  const [name, href] = [page.getName(item), getAbsoluteHref(element)];
  const placeholder = collapseWhitespace(element.getAttribute("placeholder") ?? "");
  return {
    ref: getOrCreateRef(item, page, href),
    role,
    name,
    context: page.getContext(item),
    href,
    placeholder: placeholder && placeholder !== name ? truncateText(placeholder, 100) : undefined,
  };
}

export function describeItem(item: SnapshotItem, page: SnapshotIndex, omitTraits = false): Control {
  const cache = cachesByPage.get(page) ?? {
    properties: new Map<SnapshotItem, StaticProperties>(),
    traitReader: new TraitReader(),
  };
  cachesByPage.set(page, cache);
  const { element } = item;
  const properties = cache.properties.get(item) ?? readStaticProperties(item, page);
  cache.properties.set(item, properties);
  return {
    ...properties,
    options: element instanceof HTMLSelectElement ? listOptionNames(element) : undefined,
    ...getControlState(item),
    traits: omitTraits
      ? { hints: "", ancestorLabels: "", field: getFieldKind(element) }
      : cache.traitReader.getTraits(item),
  };
}
