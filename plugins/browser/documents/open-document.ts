import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { ContentBlock, Observation, ObserveOptions } from "../../../src/core/index.ts";
import {
  createBlockOutline,
  findPassages,
  renderText,
  splitCodeBlocks,
  summarizePassages,
  type TextOutline,
  truncateText,
} from "../../../src/text/index.ts";
import { type CallContext, finishesWithin, logIgnoredError, TIMEOUTS } from "../../../src/util/index.ts";
import { type ParsedDocument, PDF_TYPE, UnreadableDocumentError } from "./formats.ts";
import type { DocumentBody, DocumentResponse } from "./response-capture.ts";

const PDF_SIGNATURE = "%PDF-";

/** The parsers are large, so they are imported on demand. */
async function parseDocument({ url, type }: DocumentResponse, { bytes, charset }: DocumentBody) {
  const hasPdfSignature = Buffer.from(bytes.subarray(0, PDF_SIGNATURE.length)).toString() === PDF_SIGNATURE;
  if (type === PDF_TYPE || hasPdfSignature) return (await import("./pdf.ts")).parsePdf(bytes, url);
  return (await import("./text-documents.ts")).parseTextDocument(bytes, type, charset);
}

/** A document that a tab displays or has received. Its body is loaded at the first read of its content. */
export class OpenDocument {
  readonly blocks: ContentBlock[] = [];
  text = "";
  private loading: Promise<void> | undefined;
  private parsed: ParsedDocument | undefined;
  private outline: (TextOutline & { blockCount: number }) | undefined;
  private pendingSection: Promise<void> | undefined;
  private isComplete = false;
  private errorNote: string | undefined;

  constructor(
    readonly response: DocumentResponse,
    private readonly loadBody: () => Promise<DocumentBody>,
  ) {}

  /**
   * Extracts sections until the document ends or the time is up. A later call continues.
   * The time is short once the text has `requiredChars` characters.
   */
  async extract(call: CallContext, requiredChars = Infinity): Promise<void> {
    this.loading ??= this.load().catch((error) => this.recordError(error, call));
    if (!(await finishesWithin(this.loading, TIMEOUTS.loadMs, call))) return;
    const startedAt = performance.now();
    while (this.parsed && !this.errorNote && !this.isComplete) {
      const timeoutMs = this.text.length > requiredChars ? TIMEOUTS.effectMs : TIMEOUTS.slowOperationMs;
      const remainingMs = startedAt + timeoutMs - performance.now();
      if (remainingMs <= 0) return;
      this.pendingSection ??= this.appendSection(this.parsed, call).finally(() => {
        this.pendingSection = undefined;
      });
      if (!(await finishesWithin(this.pendingSection, remainingMs, call))) return;
      // A text document is parsed synchronously, and other sessions have paused requests to answer.
      await yieldToEventLoop();
    }
  }

  async observe(options: ObserveOptions, call: CallContext): Promise<Observation> {
    const query = options.textChars > 0 ? (options.query?.trim() ?? "") : "";
    const isFiltered = query && !options.includeNonMatching;
    const requiredChars = isFiltered ? Infinity : (options.textOffset ?? 0) + options.textChars;
    // Metadata alone does not justify the extraction of further pages.
    if (options.textChars > 0 || !this.loading) await this.extract(call, requiredChars);
    const { url, type, filename } = this.response;
    const text = isFiltered ? findPassages(query, this.getOutline()).join("\n") : this.text;
    const title = truncateText(this.parsed?.title || filename, 500);
    const isLoading = !this.parsed && !this.errorNote;
    const notes = [this.errorNote ?? [], this.parsed?.listNotes() ?? []].flat();
    return {
      url,
      title,
      heading: title,
      contentType: type,
      text: truncateText(text.slice(options.textOffset), options.textChars),
      passages: query && !isFiltered ? summarizePassages(query, this.getOutline()) : undefined,
      controls: [],
      total: { controls: 0, textChars: text.length },
      fingerprint: `${url} ${this.text.length}`,
      isLoading: isLoading || undefined,
      frames: [],
      notes: isLoading ? [`The document at ${url} is still in transfer. Read it again later.`] : notes,
    };
  }

  private async load(): Promise<void> {
    this.parsed = await parseDocument(this.response, await this.loadBody());
  }

  private getOutline(): TextOutline {
    if (this.outline?.blockCount !== this.blocks.length)
      this.outline = { ...createBlockOutline(splitCodeBlocks(this.blocks)), blockCount: this.blocks.length };
    return this.outline;
  }

  private async appendSection({ sections }: ParsedDocument, call: CallContext): Promise<void> {
    try {
      const section = await sections.next();
      this.isComplete = section.done === true;
      const blocks = section.done ? [] : section.value;
      for (const block of blocks) this.blocks.push(block);
      if (blocks.length > 0) this.text += (this.text ? "\n" : "") + renderText(blocks);
    } catch (error) {
      this.recordError(error, call);
    }
  }

  private recordError(error: unknown, call: CallContext): void {
    logIgnoredError("read document", error, call);
    const reason = error instanceof UnreadableDocumentError ? error.message : "its transfer or its parsing failed";
    this.errorNote = `The document at ${this.response.url} could not be read${this.text ? " to its end" : ""}: ${reason}.`;
  }
}
