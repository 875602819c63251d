/** Finds the control that shows a hidden link or button: its tab, section header, folder or parent menu item. */
import type { ObserveOptions } from "../../../src/core/index.ts";
import { foldText } from "../../../src/text/index.ts";
import { collapseWhitespace, getParent, iterateAncestors } from "./flat-tree.ts";
import type { SnapshotItem } from "./snapshot.ts";
import type { SnapshotIndex } from "./snapshot-index.ts";

const MAX_HIDDEN_MATCHES = 20;
const CLICKABLE_SELECTOR = "a,button,label,li,summary,[role],[onclick]";
const TOGGLE_SELECTOR = '[aria-expanded="false"],[aria-haspopup],h1,h2,h3,h4,h5,h6,dt';

const isVisible = (element: Element) =>
  element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === "contents";

function* findHiddenElements(root: Node, hasExpectedText: (text: string) => boolean): Generator<Element> {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const element = node.parentElement;
    if (!element || !hasExpectedText(node.textContent ?? "") || isVisible(element)) continue;
    if (element.closest(CLICKABLE_SELECTOR) || getComputedStyle(element).cursor === "pointer") yield element;
  }
}

/** The elements that the markup relates to `container`, most certain first. */
function listToggleCandidates(container: Element): (Element | null | undefined)[] {
  const [parent, sibling] = [getParent(container), container.previousElementSibling];
  const id = CSS.escape(container.id);
  const references = `[aria-controls~="${id}"],[popovertarget="${id}"],[href="#${id}"],[data-target="#${id}"],[data-bs-target="#${id}"]`;
  const isNestedList =
    parent?.matches('li,[role="treeitem"]') && container.matches('ul,ol,[role="group"],[role="menu"]');
  return [
    parent?.matches("details") ? parent.querySelector("summary") : undefined,
    ...(id ? document.querySelectorAll(references) : []),
    document.getElementById(container.getAttribute("aria-labelledby") ?? ""),
    ...(isNestedList || sibling?.matches(TOGGLE_SELECTOR) ? [sibling, sibling?.querySelector("a,button")] : []),
    isNestedList ? parent : undefined,
  ];
}

export function findToggles(page: SnapshotIndex, { query = "", togglesOf }: ObserveOptions): SnapshotItem[] {
  const normalize = togglesOf === "exact" ? collapseWhitespace : foldText;
  const expected = normalize(query);
  // Folding every text of a large page would be slow.
  const hasExpectedText = (text: string) => text.length < expected.length + 200 && normalize(text) === expected;
  return [document.body, ...page.snapshot.shadowRoots]
    .values()
    .flatMap((root) => findHiddenElements(root, hasExpectedText))
    .take(MAX_HIDDEN_MATCHES)
    .flatMap((element) => {
      const container = iterateAncestors(element).find((ancestor) => isVisible(getParent(ancestor) ?? ancestor));
      const candidates = container ? listToggleCandidates(container) : [];
      return candidates.flatMap((candidate) => (candidate && page.getItem(candidate)) ?? []).slice(0, 1);
    })
    .toArray();
}
