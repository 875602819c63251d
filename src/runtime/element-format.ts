import type { Control } from "../core/index.ts";
import { decodeUrl } from "../text/index.ts";
import { fitItems, MAX_HREF_CHARS } from "../util/index.ts";

const MAX_OPTIONS_BYTES = 1000;

/** Formats a control for a reply. A same-origin `href` is made relative. It is decoded here, so that more elements fit. */
export function formatElement({ traits: _, href, options, ...fields }: Control, pageUrl: string) {
  const origin = /^https?:\/\/[^/]+/.exec(pageUrl)?.[0];
  const shortHref = href && decodeUrl(origin && href.startsWith(`${origin}/`) ? href.slice(origin.length) : href);
  const fittedOptions = options && fitItems(options, MAX_OPTIONS_BYTES);
  return {
    ...fields,
    href: shortHref && shortHref.length <= MAX_HREF_CHARS ? shortHref : undefined,
    options: fittedOptions,
    more_options: (options?.length ?? 0) - (fittedOptions?.length ?? 0) || undefined,
  };
}
