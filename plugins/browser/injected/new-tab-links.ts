export interface NewTabLink {
  url: string;
  referrer?: string;
}

let listenerController: AbortController | undefined;

export function stopDivertingNewTabLinks(): void {
  listenerController?.abort();
}

/** Only a link whose new tab would have no opener, so that the bridge can open an equivalent one. */
function describeLink(link: HTMLAnchorElement): NewTabLink | undefined {
  const target = link.target || document.querySelector<HTMLBaseElement>("base[target]")?.target;
  const isPlain = /^https?:/.test(link.href) && !link.hasAttribute("download") && !link.relList.contains("opener");
  if (target?.toLowerCase() !== "_blank" || !isPlain) return undefined;
  const policy = link.referrerPolicy || document.querySelector<HTMLMetaElement>("meta[name=referrer i]")?.content;
  const omitsReferrer =
    link.relList.contains("noreferrer") ||
    policy === "no-referrer" ||
    (policy === "same-origin" && link.origin !== location.origin);
  return { url: link.href, referrer: omitsReferrer ? undefined : location.href };
}

/**
 * Chromium raises its window for every tab that a page opens. This cancels the next click on a link to a new tab, after
 * the page's own listeners, and logs `marker` and the link, which the bridge then opens in the background.
 */
export function divertNewTabLinks(marker: string): void {
  stopDivertingNewTabLinks();
  listenerController = new AbortController();
  const { signal } = listenerController;
  const watchClick = (click: MouseEvent) => {
    const path = click.composedPath();
    const link = path.find((node) => node instanceof HTMLAnchorElement);
    if (!link || !click.isTrusted || click.ctrlKey || click.metaKey || click.shiftKey || click.altKey) return;
    const divertClick = (event: Event) => {
      const isLastListener = event.cancelBubble || event.currentTarget === window;
      const newTabLink = event === click && isLastListener && !event.defaultPrevented && describeLink(link);
      if (!newTabLink) return;
      event.preventDefault();
      stopDivertingNewTabLinks();
      console.debug(marker + JSON.stringify(newTabLink));
    };
    // A listener may stop the propagation at any node.
    for (const node of path) node.addEventListener("click", divertClick, { signal });
  };
  addEventListener("click", watchClick, { capture: true, signal });
}
