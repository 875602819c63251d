import type { ContentBlock } from "../../../src/core/index.ts";
import { TIMEOUTS } from "../../../src/util/index.ts";
import { type ParsedDocument, UnreadableDocumentError } from "./formats.ts";

const MAX_LISTED_PAGES = 20;
const MAX_PAGE_TIMEOUTS = 2;

export async function parsePdf(bytes: Uint8Array, url: string): Promise<ParsedDocument> {
  // A dynamic import gives the module a file of its own in a bundle, which its worker needs.
  const worker = new (await import("./pdf-worker.ts")).PdfWorker(bytes);
  const info = (await worker.readInfo()) ?? { error: `it did not open in ${TIMEOUTS.slowOperationMs / 1000} s` };
  if ("error" in info) {
    worker.stop();
    throw new UnreadableDocumentError(info.error);
  }
  const { title, pageCount } = info;
  const timeoutProblem = `takes more than ${TIMEOUTS.requestMs / 1000} s to parse`;
  const pageNumbersByProblem = new Map<string, number[]>();
  let readPageCount = 0;

  async function* iteratePages(): AsyncGenerator<ContentBlock[]> {
    while (readPageCount < pageCount) {
      if (pageNumbersByProblem.get(timeoutProblem)?.length === MAX_PAGE_TIMEOUTS)
        throw new UnreadableDocumentError(`${MAX_PAGE_TIMEOUTS} of its pages timed out`);
      const result = (await worker.readPage(readPageCount)) ?? timeoutProblem;
      if (++readPageCount === pageCount) worker.stop();
      if (typeof result === "string") pageNumbersByProblem.getOrInsert(result, []).push(readPageCount);
      const heading: ContentBlock = { type: "heading", level: 2, text: `Page ${readPageCount} of ${pageCount}` };
      yield typeof result === "string" || result.length === 0 ? [] : [heading, ...result];
    }
  }

  function listNotes(): string[] {
    const notes = [...pageNumbersByProblem].map(([problem, numbers]) => {
      if (numbers.length === pageCount) return `The PDF at ${url} could not be read: every page ${problem}.`;
      const list = numbers.slice(0, MAX_LISTED_PAGES).join(", ") + (numbers.length > MAX_LISTED_PAGES ? ", …" : "");
      return `${numbers.length} of the ${pageCount} pages of ${url} are omitted (${list}): each ${problem}.`;
    });
    if (readPageCount === pageCount || pageNumbersByProblem.get(timeoutProblem)?.length === MAX_PAGE_TIMEOUTS)
      return notes;
    return [...notes, `Only pages 1 to ${readPageCount} of ${pageCount} have been extracted. The next read continues.`];
  }

  return { title, sections: iteratePages(), listNotes };
}
