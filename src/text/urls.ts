const NON_ASCII_ESCAPES_PATTERN =
  /(?:%[CD][\dA-F]%[89AB][\dA-F]|%E[\dA-F](?:%[89AB][\dA-F]){2}|%F[0-4](?:%[89AB][\dA-F]){3})+/g;
/** A reader could not see these, or would take them for the end of the URL. */
const INVISIBLE_PATTERN = /[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\ufffd]/gu;
const ABSOLUTE_LINK_PATTERN = /(?<=\]\(|- \/url: "?)https?:\/\/\S+/g;

function decodeEscapes(escapes: string): string {
  try {
    return decodeURIComponent(escapes).replace(INVISIBLE_PATTERN, encodeURIComponent);
  } catch {
    // The bytes are not UTF-8.
    return escapes;
  }
}

/**
 * Decodes the non-ASCII characters of a URL, where a URL parser restores exactly the same escapes. ASCII and lowercase
 * escapes therefore stay, and so does a URL that Unicode normalization would change.
 */
export function decodeUrl(url: string): string {
  if (!url.includes("%")) return url;
  const decoded = url.replace(NON_ASCII_ESCAPES_PATTERN, decodeEscapes);
  return decoded === decoded.normalize() ? decoded : url;
}

/** Decodes the link destinations in Markdown or in an ARIA snapshot. */
export const decodeLinkUrls = (content: string): string => content.replace(ABSOLUTE_LINK_PATTERN, decodeUrl);
