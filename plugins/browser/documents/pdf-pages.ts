/** Runs in the worker of `pdf-worker.ts`. */
import type { ContentBlock } from "../../../src/core/index.ts";
import { readGlyphs } from "./pdf-glyphs.ts";
import { createPageBlocks } from "./pdf-layout.ts";
import { Pdfium } from "./pdfium.ts";

/** FPDF_ERR_PASSWORD and FPDF_ERR_SECURITY. */
const ENCRYPTION_ERROR_CODES = [4, 5];
const MAX_UNMAPPED_RATIO = 0.5;

export type PdfInfo = { title: string; pageCount: number } | { error: string };
/** A page's blocks, or the reason why it has none. */
export type PdfPage = ContentBlock[] | string;

/** The values of a filled form are annotations, not page content. */
function readFormValues(pdfium: Pdfium, page: number): ContentBlock[] {
  const { api } = pdfium;
  return Array.from({ length: api.FPDFPage_GetAnnotCount(page) }).flatMap((_, index) => {
    const annotation = api.FPDFPage_GetAnnot(page, index);
    const [label, name, value] = ["TU", "T", "V"].map((key) =>
      pdfium.readString((address, maxBytes) => api.FPDFAnnot_GetStringValue(annotation, key, address, maxBytes)),
    );
    api.FPDFPage_CloseAnnot(annotation);
    return value ? { type: "paragraph", text: `${label || name || "Form field"}: ${value}` } : [];
  });
}

function readPage(pdfium: Pdfium, document: number, pageIndex: number): PdfPage {
  const { api } = pdfium;
  const page = api.FPDF_LoadPage(document, pageIndex);
  if (!page) return "is damaged";
  const glyphs = readGlyphs(pdfium, page);
  const blocks = [...createPageBlocks(glyphs, api.FPDF_GetPageWidthF(page)), ...readFormValues(pdfium, page)];
  const isBlank = api.FPDFPage_CountObjects(page) === 0;
  api.FPDF_ClosePage(page);
  const unmappedCount = glyphs.filter(({ text }) => text === "\ufffd").length;
  if (unmappedCount > glyphs.length * MAX_UNMAPPED_RATIO) return "has fonts without a Unicode mapping";
  return blocks.length > 0 || isBlank ? blocks : "has no text layer (scanned or drawn; there is no OCR)";
}

function readInfo(pdfium: Pdfium, document: number): PdfInfo {
  const { api } = pdfium;
  if (!document) {
    const isEncrypted = ENCRYPTION_ERROR_CODES.includes(api.FPDF_GetLastError());
    return { error: isEncrypted ? "it is encrypted, and needs a password" : "it is damaged, or not a valid PDF" };
  }
  const title = pdfium.readString((address, maxBytes) => api.FPDF_GetMetaText(document, "Title", address, maxBytes));
  return { title: title.trim().toWellFormed(), pageCount: api.FPDF_GetPageCount(document) };
}

export async function openPdf(bytes: Uint8Array) {
  const pdfium = await Pdfium.load();
  const document = pdfium.api.FPDF_LoadMemDocument(pdfium.copyBytes(bytes), bytes.length, "");
  return { info: readInfo(pdfium, document), readPage: (pageIndex: number) => readPage(pdfium, document, pageIndex) };
}
