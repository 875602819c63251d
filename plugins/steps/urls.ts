const HOME_PATH = /^(?:\/[a-z]{2}(?:-[a-z]{2})?)?(?:\/home)?$/i;
const TRACKING_PARAMETER = /^(?:utm_\w+|ref|from|source|highlight|[fg]b?clid)$/;

export const isNonWebUrl = (url: string): boolean => !url.startsWith("http");

export const buildSearchUrl = (urlTemplate: string, query: string): string =>
  urlTemplate.replace("{query}", encodeURIComponent(query.toWellFormed()));

const getSiteHost = (url: string | undefined) => URL.parse(url ?? "")?.host.replace(/^(?:www|m)\./, "");

export const isSameSite = (firstUrl: string | undefined, secondUrl: string | undefined): boolean =>
  getSiteHost(firstUrl) === getSiteHost(secondUrl);

/** Unlike `decodeURIComponent`, it accepts a malformed escape. */
export const decodeUrl = (url: string): string => new URLSearchParams(`u=${url.replaceAll("&", " ")}`).get("u") ?? "";

const getPath = ({ pathname }: URL) => pathname.replace(/(?:\/index\.\w+|\.html?|\/)$/, "");
const listParameters = (url: URL) => [...url.searchParams].filter(([name]) => !TRACKING_PARAMETER.test(name));

export function isHomeUrl(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && HOME_PATH.test(getPath(url)) && listParameters(url).length === 0 && url.hash.length <= 2;
}

/** Whether `pageUrl` is `href`, apart from a redirect that only adds a locale, a slug or parameters. */
export function isDestination(href: string, pageUrl: string): boolean {
  const [link, page] = [URL.parse(href), URL.parse(pageUrl)];
  if (!link || !page || !isSameSite(href, pageUrl)) return false;
  const [linkPath, pagePath] = [getPath(link), getPath(page)];
  const hasPath = linkPath ? `${pagePath}/`.includes(`${linkPath}/`) : HOME_PATH.test(pagePath) || isHomeUrl(href);
  return hasPath && listParameters(link).every(([name, value]) => page.searchParams.has(name, value));
}
