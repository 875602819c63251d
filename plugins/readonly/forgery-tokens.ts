/** A site protects a GET with an anti-forgery token when the GET changes state, unless it puts the token on every URL. */
import type { PageRequest } from "../../src/core/index.ts";
import { splitIdentifier } from "../../src/text/index.ts";
import { isReadLabel, matchLabelVerb } from "./control-predicates.ts";
import { detectWriteInUrl, isStaticFile } from "./identifiers.ts";
import type { Payload } from "./payload.ts";
import { addressesItem } from "./read-evidence.ts";
import type { DetectedWrite } from "./write-kinds.ts";

const TOKEN_PARAMETER =
  /[cx]srf|nonce|dtsg|forgery|^(?:(?:authenticity|form|security|request verification|link|action) )?token$|^(?:sess ?key|sectok|form ?(?:key|hash)|auth|crumb)$/;
const TOKEN_VALUE = /^[\w+/=:.\\-]{8,}$/;
/** Parameters that select or track a view, as opposed to assigning a value. */
const VIEW_PARAMETER =
  /(?:^| )(?:ids?|page|p|cursor|offset|sort|order|tab|view|q|lang|locale|ref\w*|from|source|utm)(?: |$)/;
const MAX_COMMAND_WORDS = 3;

/** Some sites send such a GET as an image request. */
export const TOKEN_IMAGE_PATTERNS = ["*token=*", "*srf*=*", "*nonce=*"];
/** Or as JSONP. A `token` alone may be the signature of a script's URL on a CDN. */
export const TOKEN_SCRIPT_PATTERNS = ["*srf*=*", "*callback=*token=*", "*token=*callback=*"];

/** Returns the name of the query parameter that holds an anti-forgery token. */
export function findTokenParameter(url: URL): string | undefined {
  if (isStaticFile(url.pathname)) return undefined;
  return [...url.searchParams].find(
    ([name, value]) => TOKEN_PARAMETER.test(splitIdentifier(name)) && TOKEN_VALUE.test(value),
  )?.[0];
}

/** With a token, any verb in the URL or in the link's label names a write. */
export function detectWriteInTokenUrl({ recentActions }: PageRequest, url: URL): DetectedWrite | undefined {
  const control = recentActions.at(-1)?.control;
  const isCommandLink =
    control?.href && control.name.split(" ").length <= MAX_COMMAND_WORDS && !isReadLabel(control.name);
  const kind = isCommandLink ? matchLabelVerb(control.name) : undefined;
  return (
    detectWriteInUrl(url, "token") ?? (kind && { kind, evidence: "by its link's label and its anti-forgery token" })
  );
}

/** The request is the destination of the clicked link, and the site puts the same token on URLs that only read. */
export function isOrdinaryLink(request: PageRequest, url: URL, payload: Payload, pageUrl: string): boolean {
  const { control } = request.recentActions.at(-1) ?? {};
  const tokenName = findTokenParameter(url) ?? "";
  if (!control || URL.parse(control.href ?? "")?.pathname !== url.pathname) return false;
  const isCommonToken =
    request.backgroundParameters.includes(tokenName) ||
    control.traits.commonParameters?.includes(tokenName) ||
    URL.parse(pageUrl)?.searchParams.has(tokenName);
  const assignsValue = [...url.searchParams.keys()].some(
    (name) => name !== tokenName && !name.startsWith("_") && !VIEW_PARAMETER.test(splitIdentifier(name)),
  );
  return isCommonToken === true && !(assignsValue && addressesItem(url, payload));
}
