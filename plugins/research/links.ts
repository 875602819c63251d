import type { ContentBlock, InlineText } from "../../src/core/index.ts";
import { getBlockText } from "../../src/text/index.ts";

const TRACKING_PARAMETER = /^(?:utm_\w+|[fg]b?clid|msclkid|mc_[ce]id|highlight)$/;
const PRIVATE_HOST =
  /^(?:[^.]+|.+\.(?:localhost|local|internal|lan)|(?:0|10|127|169\.254|192\.168|172\.(?:1[6-9]|2\d|3[01]))(?:\.\d+)+)$/;

export interface Link {
  url: string;
  name: string;
}

export function listLinks(block: ContentBlock): Link[] {
  const parts: InlineText[] = block.type === "row" ? block.cells : [block];
  return parts.flatMap(({ text, marks = [] }) =>
    marks.flatMap(({ type, start, end, value: url = "" }) =>
      type === "link" && /^https?:/.test(url) ? { url, name: text.slice(start, end) } : [],
    ),
  );
}

/** The share of the block's text that is in links. */
export const getLinkRatio = (block: ContentBlock): number =>
  listLinks(block).reduce((sum, { name }) => sum + name.length, 0) / Math.max(1, getBlockText(block).length);

/** Equal for the URLs of one page. A fragment counts only as a route of a single-page application. */
export function getPageKey(text: string): string {
  const url = URL.parse(text);
  if (!url) return text;
  const parameters = [...url.searchParams].filter(([name]) => !TRACKING_PARAMETER.test(name));
  const path = url.pathname.replace(/\/(?:index\.html?)?$/, "");
  const route = /^#[!/]/.test(url.hash) ? url.hash : "";
  return `${url.host.replace(/^www\./, "")}${path}?${new URLSearchParams(parameters.sort())}${route}`;
}

/** A search engine's link can be a redirect on its own site, with the destination in a parameter. */
export function unwrapRedirect(href: string, engineUrl: string): string {
  const url = URL.parse(href);
  const engineHost = `.${URL.parse(engineUrl)?.host}`;
  if (!url || !engineHost.endsWith(`.${url.host.replace(/^www\./, "")}`)) return href;
  const destination = ["url", "q", "uddg", "u"].map((name) => url.searchParams.get(name) ?? "");
  return destination.find((value) => /^https?:\/\//.test(value) && URL.canParse(value)) ?? href;
}

const isPrivateUrl = (url: string) => PRIVATE_HOST.test(URL.parse(url)?.hostname ?? "");

/** A public page must not lead the browser to a router or an intranet. */
export const entersPrivateNetwork = (href: string, pageUrl: string): boolean =>
  isPrivateUrl(href) && !isPrivateUrl(pageUrl);
