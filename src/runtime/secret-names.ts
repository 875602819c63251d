/** Decides from a name and a value whether a URL parameter or a cookie is a credential. */
import { splitIdentifier } from "../text/index.ts";

const SECRET_NAME =
  /token|secret|passw|pwd|api[-_]?key|access[-_]?key|credential|signature|session|sessid|csrf|xsrf|jwt|bearer|authoriz|dtsg|sectok|(?:^|[-_.])(?:auth|sid|sig|pass|otp|pin|cvv|cvc)(?:$|[-_.])/i;
/** The words of a name whose value is secret whatever its form. */
const CREDENTIAL_WORDS =
  /token\b|secret\b|passw|pwd|(?:api|access) ?key|[cx]srf|jwt|bearer|dtsg|sectok|\b(?:authorization|pass|otp|pin|cvv|cvc)$/;
/** These names hold ordinary values too, so only a value that looks generated is masked. */
const AMBIGUOUS_NAME = /^(?:code|key|ticket|nonce|state|hash)$/i;
const PAGINATION_TOKEN_WORDS = /\b(?:page|paging|pagination|next|prev|continuation|cursor) ?token$/;
/** The words of a cookie that stores what the user viewed or chose. */
const CONTENT_WORDS =
  /\b(?:last|recent(?:ly)?|viewed|visited|history|products?|items?|sku|model|orders?|category|compare|search|query|page|url|path|referr?er|lang(?:uage)?|locale|country|currency|timezone|theme)\b/;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
const CHARACTER_CLASS_CHANGE = /\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])/g;
const WORD_SEGMENT = /(?<![A-Za-z\d])(?:[A-Za-z][a-z]{2,14}|[A-Z]{3,15})(?![A-Za-z\d])/g;
const MIN_TOKEN_CHARS = 8;
const MIN_GENERATED_CHARS = 16;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

const countMatches = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** True if words make up a third of `value`, as in `iphone-15-pro-max`. */
const isSlug = (value: string) => (value.match(WORD_SEGMENT) ?? []).join("").length * 3 >= value.length;

/** Random values alternate between letters, cases and digits more often than product codes and order numbers do. */
export function isLikelyGenerated(value: string): boolean {
  if (value.length < MIN_GENERATED_CHARS) return false;
  if (UUID.test(value) || /[\da-f]{32}/i.test(value)) return true;
  return countMatches(value, CHARACTER_CLASS_CHANGE) >= Math.max(5, Math.min(value.length / 5, 12)) && !isSlug(value);
}

/** A short value, a record number or a slug. */
const isOrdinaryValue = (value: string) => value.length < MIN_TOKEN_CHARS || /^\d{1,15}$/.test(value) || isSlug(value);

export function isSecretParameter(name: string, value: string): boolean {
  if (AMBIGUOUS_NAME.test(name)) return isLikelyGenerated(value);
  if (!isSecretName(name)) return false;
  const words = splitIdentifier(name);
  return CREDENTIAL_WORDS.test(words) ? !PAGINATION_TOKEN_WORDS.test(words) : !isOrdinaryValue(value);
}

/** A secret cookie's value is masked wherever it occurs, so a false positive destroys page content. */
export function isSecretCookie({ name, value, httpOnly }: { name: string; value: string; httpOnly: boolean }): boolean {
  if (value.length < MIN_TOKEN_CHARS || /^(?:https?(?::|%3A)|\/\w+\/|%2F\w+%2F)/i.test(value)) return false;
  const words = splitIdentifier(name);
  if (CREDENTIAL_WORDS.test(words)) return true;
  if (CONTENT_WORDS.test(words)) return isSecretName(name) && isLikelyGenerated(value);
  if (isSecretName(name)) return true;
  return isLikelyGenerated(value) || (httpOnly && value.length >= MIN_GENERATED_CHARS && !isOrdinaryValue(value));
}
