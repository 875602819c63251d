/**
 * Scripts cannot see closed shadow roots or event listeners. A probe finds them through CDP and registers them here.
 * This module alone decides whether the document needs one.
 */

import { elementsWithClickListener, mayDelegateClicks } from "./delegation.ts";
import { getShadowRoot, registerClosedRoot } from "./flat-tree.ts";
import { invalidateElement } from "./mutation-tracker.ts";
import type { SnapshotIndex } from "./snapshot-index.ts";

/** With more possible hosts than this, only empty and custom elements are probed. */
const MAX_HOSTS_FOR_FULL_PROBE = 100;
const MAX_HOST_CANDIDATES = 1500;
const MAX_INLINE_HANDLER_ELEMENTS = 300;

/** The next observation must be preceded by a probe. */
export let isProbeRequired = true;
/** A shadow root can be attached later, which shows as a change of the host's height. */
const probedHeights = new WeakMap<Element, number>();
const knownHosts = new WeakSet<Element>();
const reportedInlineHandlers = new WeakSet<Element>();
const probedPages = new WeakSet<SnapshotIndex>();
let probedElementCount = -1;
let probedReadyState = "";

export function requireProbe(): void {
  isProbeRequired = true;
}

function findHostCandidates({ snapshot: { possibleHosts } }: SnapshotIndex): Element[] {
  const shouldProbeAll = possibleHosts.length <= MAX_HOSTS_FOR_FULL_PROBE;
  const isLikelyHost = (element: Element) => !element.firstChild || element.localName.includes("-");
  return possibleHosts
    .filter((element) => (shouldProbeAll || isLikelyHost(element)) && !getShadowRoot(element))
    .filter((element) => {
      const probedHeight = probedHeights.get(element);
      if (probedHeight !== undefined && !isLikelyHost(element)) return false;
      const { height } = element.getBoundingClientRect();
      return height > 0 && height !== probedHeight;
    })
    .slice(0, MAX_HOST_CANDIDATES);
}

/** Whether the document has changed since the last probe in a way that may have added roots or listeners. */
export function isProbeOutdated(page: SnapshotIndex): boolean {
  // Many pages add their listeners on load.
  if (document.readyState !== probedReadyState) return true;
  if (probedPages.has(page)) return false;
  const { visitedElements, possibleHosts } = page.snapshot;
  const isOutdated =
    visitedElements.length !== probedElementCount ||
    possibleHosts.some((element) => !knownHosts.has(element)) ||
    findHostCandidates(page).length > 0;
  if (!isOutdated) probedPages.add(page);
  return isOutdated;
}

/** The traversal already detects `onclick`. Reporting these elements saves one `DOM.resolveNode` command for each. */
function takeInlineHandlerElements(): Element[] {
  const elements = [...document.querySelectorAll("[onclick]")]
    .filter((element) => !reportedInlineHandlers.has(element) && !getShadowRoot(element))
    .slice(0, MAX_INLINE_HANDLER_ELEMENTS);
  for (const element of elements) reportedInlineHandlers.add(element);
  return elements;
}

/** Starts a probe: returns the elements to inspect through CDP, and marks the document as probed. */
export function takeProbeCandidates(page: SnapshotIndex): Element[] {
  const hosts = findHostCandidates(page);
  for (const host of hosts) probedHeights.set(host, host.getBoundingClientRect().height);
  for (const host of page.snapshot.possibleHosts) knownHosts.add(host);
  probedElementCount = page.snapshot.visitedElements.length;
  probedReadyState = document.readyState;
  probedPages.add(page);
  isProbeRequired = false;
  return [...new Set([...hosts, ...takeInlineHandlerElements()])];
}

/** `nodes` are closed shadow roots and elements with click listeners. Returns whether the snapshot was invalidated. */
export function registerProbeResults(nodes: Node[], page: SnapshotIndex): boolean {
  let hasNewNodes = false;
  for (const node of nodes) {
    if (node instanceof ShadowRoot) {
      registerClosedRoot(node);
      invalidateElement(node.host, true);
    } else if (node instanceof Element && node.ownerDocument === document) {
      elementsWithClickListener.add(node);
      // A listener on a container makes its rows controls.
      const isContainer = mayDelegateClicks(node);
      if (!isContainer && page.getItem(node)) continue;
      invalidateElement(node, isContainer);
    } else continue;
    hasNewNodes = true;
  }
  return hasNewNodes;
}
