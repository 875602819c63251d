import type { Expectation, StepContext, StepInterpreter, Verification } from "../core/index.ts";
import { normalizeText } from "../text/index.ts";
import { quoteText } from "../util/index.ts";

const MAX_PAGE_CHARS = 2_000_000;

/** A caller writes `q=ชา` or `q=red mug` for a URL that has them percent-encoded. */
function containsUrlPart(url: string, part: string): boolean {
  const decoded = new URLSearchParams(`url=${url.replaceAll("&", "%26").replaceAll("+", "%2B")}`).get("url") ?? "";
  return [url, decoded, decoded.replaceAll("+", " ")].some((variant) => variant.includes(part));
}

/** Checks `expectation` once. The evidence of a `fail` names the first unmet field. */
export async function checkExpectation(
  { url, text, absentText, minItems }: Expectation,
  context: StepContext,
  interpreter: StepInterpreter,
): Promise<Verification> {
  const page = await context.observePage({ controls: 0, textChars: text || absentText ? MAX_PAGE_CHARS : 0 });
  const pageText = normalizeText(page.text);
  const hasText = (expected: string) => pageText.includes(normalizeText(expected));
  const fail = (evidence: string): Verification => ({ status: "fail", evidence });
  if (url && !containsUrlPart(page.url, url))
    return fail(`expect.url=${quoteText(url)} is not in the URL ${quoteText(page.url)}.`);
  if (text && !hasText(text)) return fail(`expect.text=${quoteText(text)} is not on the page.`);
  if (absentText && hasText(absentText)) return fail(`expect.absent_text=${quoteText(absentText)} is on the page.`);
  if (absentText && !text && page.isLoading)
    return fail(`expect.absent_text=${quoteText(absentText)} cannot be checked: the page is still loading.`);
  const itemCount = minItems ? await interpreter.countItems(context) : 0;
  if (minItems && itemCount < minItems) return fail(`expect.min_items=${minItems}, but the page lists ${itemCount}.`);
  const observed = [
    url && `${quoteText(url)} in its URL`,
    text && `the text ${quoteText(text)}`,
    absentText && `no ${quoteText(absentText)}`,
    minItems && `${itemCount} items`,
  ];
  return { status: "pass", evidence: `The page has ${observed.filter(Boolean).join(", ")}.` };
}
