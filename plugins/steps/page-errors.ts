import type { StepContext } from "../../src/core/index.ts";
import { normalizeText } from "../../src/text/index.ts";
import { quoteText } from "../../src/util/index.ts";
import { containsAllTerms } from "./label-matching.ts";
import { EDITOR_LABEL, EDITOR_URL, MISSING_PAGE_TEXT, NOT_FOUND_TEXT } from "./patterns.ts";

const MAX_ERROR_HEADING_CHARS = 80;
/** A longer page that mentions a missing page is an article about the subject. */
const MAX_MISSING_PAGE_CHARS = 3000;

/** Returns the reason why the page cannot satisfy any step. */
export async function findPageError({ getPage, history }: StepContext): Promise<string | undefined> {
  const { loadError, httpStatus = 200, isLoading, total, heading, url } = await getPage();
  if (loadError) return loadError.reason;
  if (httpStatus >= 400) return `The site responded with HTTP ${httpStatus}.`;
  if (isLoading) return "The page is still loading.";
  if (total.controls + total.textChars === 0 && !/\.(?:png|jpe?g|gif|webp|svg|pdf)$/i.test(url))
    return "The page is empty.";
  // A link to an article about HTTP 404 has the heading's words in its own name.
  const wasNamed = history.some(({ resolvedAction }) => containsAllTerms(resolvedAction?.control?.name ?? "", heading));
  const isNotFound = heading.length < MAX_ERROR_HEADING_CHARS && NOT_FOUND_TEXT.test(normalizeText(heading));
  return isNotFound && !wasNamed ? `The page's heading is ${quoteText(heading)}.` : undefined;
}

/** A wiki answers a link to a missing page with a notice or an editor, and HTTP 200. `linkName` may ask for that. */
export async function findMissingPageError(linkName: string, context: StepContext): Promise<string | undefined> {
  if (EDITOR_LABEL.test(linkName)) return undefined;
  const { url, title, heading, text, total } = await context.getPage();
  const lines = total.textChars < MAX_MISSING_PAGE_CHARS ? text.split("\n") : [];
  const notice = lines.find((line) => MISSING_PAGE_TEXT.test(normalizeText(line)));
  if (notice) return `The page does not exist: ${quoteText(notice)}.`;
  if (!EDITOR_URL.test(url) && !EDITOR_LABEL.test(heading || title)) return undefined;
  const { controls } = await context.observePage({ roles: ["textbox"], controls: 20, textChars: 0 });
  const hasEditor = controls.some(({ traits }) => traits.field === "multiline");
  // An article about editing has content of its own, and may have a comment field.
  const isEditor = hasEditor && (EDITOR_URL.test(url) || total.textChars < MAX_MISSING_PAGE_CHARS);
  return isEditor ? `The link opened a form that creates or edits a page: ${quoteText(heading || title)}.` : undefined;
}
