import type { Observation, RenderFormat } from "../core/index.ts";
import type { Session } from "../runtime/index.ts";
import { createMarkdownOutline, findPassages } from "../text/index.ts";
import type { CallContext } from "../util/index.ts";

interface PageTextOptions {
  query?: string;
  format?: RenderFormat;
  /** The previous rendering is reused, so that offsets into it stay valid. */
  isContinuation?: boolean;
}

/** The whole page in `format`, or with `query` its matching passages, best first. */
export async function renderPageText(
  session: Session,
  { query, format = "text", isContinuation }: PageTextOptions,
  call: CallContext,
): Promise<{ page: Observation; text: string }> {
  if (query && format === "text") {
    // The page ranks its own text, which saves its transfer.
    const page = await session.observe({ query, controls: 0, textChars: Number.MAX_SAFE_INTEGER }, call);
    return { page, text: page.text };
  }
  const { page, content } = await session.render(format, call, isContinuation);
  if (!query) return { page, text: content };
  const outline = format === "markdown" ? createMarkdownOutline(content) : { lines: content.split("\n") };
  return { page, text: findPassages(query, outline).join("\n") };
}
